"""Rebuilding, without the network, what a check has found damaged. Safe to repeat after a kill."""

import logging
import os
from contextlib import suppress

from flux.clean.candidates import candidates_path
from flux.corpus.snapshot import DERIVED, PUBLISHED, Snapshot
from flux.corpus.tei_files import ledger_path
from flux.crawl.crawl_state import CrawlState
from flux.engine import Engine
from flux.errors import DamagedCorpus
from flux.files import delete_file
from flux.pipeline.check.restore import restore_crawl_states, restore_state
from flux.pipeline.check.verification import CorpusHealth
from flux.pipeline.check.verify_outputs import STRAY
from flux.pipeline.check.verify_shard import ShardHealth, Stretch, verify_shard
from flux.pipeline.finishing import finish_offline
from flux.pipeline.migration import migrate
from flux.pipeline.outputs import extract_and_select
from flux.progress import Progress
from flux.report.totals import totals_path
from flux.store.captures import CaptureEntry
from flux.store.database import delete_database
from flux.store.folder import FORMAT, CorpusFolder
from flux.store.posts import PostStore
from flux.store.removals import enter_removals, list_removals
from flux.store.shard import Shard
from flux.store.state import Skip
from flux.warc.writer import blank_record

log = logging.getLogger(__name__)


def repair_corpus(
    corpus: CorpusFolder, health: CorpusHealth, engine: Engine, progress: Progress, *, discard: bool
) -> None:
    """Mend the state and the archive, then make the rest again. The caller holds the lock."""
    was_running, awaited = corpus.is_unfinished(), []
    delete_database(candidates_path(corpus.path))  # so that every verdict is given anew
    delete_database(totals_path(corpus.path))
    for done, shard in enumerate(health.shards, 1):
        # The posts cite responses by the state's ids. A migration replaces old databases anyway.
        if (shard.state_fault or shard.posts_fault) and corpus.format == FORMAT:
            delete_database(corpus.posts_path(shard.number))
        if shard.state_fault:
            restore_state(corpus, health.snapshot, shard.number, torn=bool(shard.rubble))
            shard = verify_shard(corpus, None, shard.number)
        if _mend_archive(corpus, shard, discard=discard):
            awaited.append(shard.number)
        progress("Repairing", done, len(health.shards))
    migrate(corpus, engine, progress)
    corpus = CorpusFolder(corpus)
    corpus.mark_unfinished()
    list_removals(corpus)
    enter_removals(corpus)
    extract_and_select(corpus, engine, progress)
    for number in (shard.number for shard in health.shards if shard.state_fault):
        restore_crawl_states(corpus, number)
    if lost := sum(_posts_lost(corpus, health.snapshot, number) for number in awaited):
        log.warning("%d posts are whole only in the snapshot, which stays until an update.", lost)
        return
    _delete_damaged_outputs(corpus, health)
    finish_offline(corpus, engine, progress, partly=not was_running)


def _mend_archive(corpus: CorpusFolder, health: ShardHealth, *, discard: bool) -> bool:
    """Clear a shard's damaged records. Returns whether a visit must fetch any again."""
    if not (health.damaged or health.rubble or health.marked):
        return False
    for stretch in health.rubble:
        _clear(corpus, stretch)
    awaited = set()
    with Shard(corpus, health.number) as shard:
        for key, entry in health.damaged:
            if key is None or shard.captures.has_twin(entry):
                shard.captures.erase([entry])
            elif discard:
                _discard_record(shard, key, entry)
            else:
                shard.state.mark_damaged(key, entry.url, entry.place)
                awaited.add(key)
        damaged = {key for key, _ in health.damaged}
        for key in health.marked - awaited:
            if discard or key in damaged:
                shard.state.clear_damage(key)
            else:
                awaited.add(key)
    return bool(awaited)


def _clear(corpus: CorpusFolder, rubble: Stretch) -> None:
    """Blank bytes that are no record, since no removal could find the text that they hold."""
    with (corpus.path / rubble.file).open("r+b") as stream:
        if stream.seek(0, os.SEEK_END) == rubble.offset + rubble.length:
            stream.truncate(rubble.offset)
        else:
            stream.seek(rubble.offset)
            stream.write(blank_record(rubble.length))


def _discard_record(shard: Shard, key: str, entry: CaptureEntry) -> None:
    """Discard a damaged record. Should the blog answer again, an update still fetches it."""
    if (stored := shard.state.crawl_state(key)) and (blog := shard.state.blog(f"http://{key}")):
        crawl_state = CrawlState.load(stored)
        crawl_state.mark_damaged(entry.url, blog.url)
        shard.state.save_crawl_state(key, crawl_state.dump())
    shard.state.add_skips(key, "crawl", [Skip(entry.url, "discarded", entry.place)])
    shard.captures.erase([entry])


def _posts_lost(corpus: CorpusFolder, snapshot: Snapshot | None, shard: int) -> int:
    """How many published posts the shard lacks now, or has with fewer comments."""
    if not snapshot or shard not in snapshot.shards:
        return 0
    with (
        suppress(DamagedCorpus),
        snapshot.catalogue(shard) as catalogue,
        PostStore(corpus.posts_path(shard), write=True) as store,
    ):
        return sum(
            not (post := store.extracted(identifier)) or len(post.comments) < comments
            for identifier, comments in catalogue.execute("SELECT id, comments FROM posts")
        )
    return 0


def _delete_damaged_outputs(corpus: CorpusFolder, health: CorpusHealth) -> None:
    """Delete damaged outputs for publishing to make again. A shard's TEI goes by its ledger."""
    for shard, findings in health.outputs.items():
        if any(finding.file.startswith(("tei/", "posts/")) for finding in findings):
            delete_file(ledger_path(corpus.path, shard))
    for finding in health.findings(corpus):
        if finding.fault == STRAY or finding.file.rpartition("/")[0] in (PUBLISHED, *DERIVED):
            delete_file(corpus.path / finding.file)
