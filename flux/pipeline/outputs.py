"""The stages that need no network: from the archive to posts, and from posts to the outputs."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from flux.clean.verdicts import select
from flux.corpus.current import collect_garbage, commit
from flux.corpus.publication import prepare_snapshot
from flux.corpus.tei_files import is_written, validation_results, write_shard
from flux.crawl.completeness import check_completeness
from flux.engine import Engine
from flux.errors import FluxError
from flux.posts.extract_shard import extract_shard, extraction_method
from flux.progress import Progress
from flux.report.subcorpus_report import discard_subcorpus_reports
from flux.store.database import commit_stamp
from flux.store.folder import CorpusFolder
from flux.store.posts import GarbledPost, PostStore
from flux.store.shard import Shard
from flux.text.language_model import language_model

log = logging.getLogger(__name__)

_EXTRACTED = "extracted"  # a note in a shard's posts: by which code, and from which state


def extract_and_select(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    try:
        _make_posts(corpus, engine, progress)
    except GarbledPost as error:
        _extract_garbled(corpus, error, engine, progress)


def _make_posts(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    method = extraction_method(corpus)
    shards = [n for n in corpus.state_shards() if not _is_extracted(corpus, n, method)]
    for stage, task in (("Extracting", extract_shard), ("Checking", _judge)):
        _for_shards(stage, partial(task, corpus.path), shards, engine, progress)
    for number in filter(corpus.has_posts, shards):
        with PostStore(corpus.posts_path(number), write=True) as store, store.database:
            store.set_note(_EXTRACTED, _extraction_note(corpus, number, method))
    select(corpus, engine, progress)


def _is_extracted(corpus: CorpusFolder, number: int, method: str) -> bool:
    """Whether nothing has happened in a shard since its posts were last extracted."""
    if not corpus.has_posts(number):
        return False
    # Opening the shard indexes what a killed run has downloaded.
    with Shard(corpus, number) as shard, PostStore(corpus.posts_path(number), write=True) as store:
        shard.checkpoint()
        is_noted = store.note(_EXTRACTED) == _extraction_note(corpus, number, method)
        return is_noted and not store.has_unfinished_blogs()


def _extraction_note(corpus: CorpusFolder, number: int, method: str) -> str:
    return f"{method} {commit_stamp(corpus.state_path(number))}"


def _judge(corpus_path: Path, number: int) -> None:
    language_model.cache_clear()  # only extraction needs it, and the outputs need the room
    check_completeness(corpus_path, number)


def _extract_garbled(
    corpus: CorpusFolder, found: GarbledPost, engine: Engine, progress: Progress
) -> None:
    log.warning("%s. Such posts are extracted again.", found.cause)
    list(engine.map(_drop_garbled, map(corpus.posts_path, corpus.post_shards())))
    _make_posts(corpus, engine, progress)


def _drop_garbled(path: Path) -> None:
    with PostStore(path, write=True) as store:
        store.drop_garbled()


def publish(
    corpus: CorpusFolder, engine: Engine, progress: Progress, *, thorough: bool = False
) -> None:
    """End a run: show readers what the shards hold now, and bring the outputs up to it.

    A `thorough` run also looks for each TEI file that an earlier one has written.
    """
    # These load Arrow, which would only delay the crawl and take memory from it.
    from flux.report.report_files import write_report
    from flux.search.index import update_index
    from flux.search.index_files import delete_unused_segments
    from flux.search.part_tags import keep_annotated

    try:
        snapshot = prepare_snapshot(corpus, engine, progress)
    except GarbledPost as error:
        _extract_garbled(corpus, error, engine, progress)
        snapshot = prepare_snapshot(corpus, engine, progress)
    keep_annotated(snapshot, engine, progress)
    update_index(snapshot, engine, progress, is_erased=True)
    commit(snapshot)
    shards = [shard for shard in snapshot.shards if thorough or not is_written(snapshot, shard)]
    task = partial(write_shard, snapshot, thorough=thorough)
    _for_shards("Writing TEI", task, shards, engine, progress)
    discard_subcorpus_reports(snapshot)
    write_report(snapshot, engine, progress)
    if collect_garbage(corpus):
        log.info("An older state of the corpus is still being read. The next run deletes it.")
    delete_unused_segments(snapshot)
    corpus.mark_finished()
    if invalid := validation_results(snapshot).invalid:
        raise FluxError(f"{invalid} TEI files are invalid. `flux validate {corpus.path}` says why.")


def _for_shards(
    stage: str, task: Callable[[int], object], shards: list[int], engine: Engine, progress: Progress
) -> None:
    progress(stage, 0, len(shards))
    for done, outcome in enumerate(engine.run(task, shards), 1):
        outcome.unwrap()
        progress(stage, done, len(shards))
