"""The stages that need no network: from the archive to posts, and from posts to the outputs."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from flux.clean.verdicts import select
from flux.corpus.publication import collect_garbage, commit, prepare_snapshot
from flux.corpus.tei_files import validation_results, write_shard
from flux.crawl.completeness import check_completeness
from flux.engine import Engine
from flux.errors import FluxError
from flux.posts.extract_shard import extract_shard
from flux.progress import Progress
from flux.report.subcorpus_report import discard_subcorpus_reports
from flux.store.folder import CorpusFolder
from flux.store.posts import GarbledPost, PostStore
from flux.text.language_model import language_model

log = logging.getLogger(__name__)


def extract_and_select(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    try:
        _make_posts(corpus, engine, progress)
    except GarbledPost as error:
        _extract_garbled(corpus, error, engine, progress)


def _make_posts(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    for stage, task in (("Extracting", extract_shard), ("Checking", _judge)):
        _for_shards(stage, partial(task, corpus.path), corpus.state_shards(), engine, progress)
    select(corpus, engine, progress)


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


def publish(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    """End a run: show readers what the shards hold now, and bring the outputs up to it."""
    # These load Arrow, which would only delay the crawl and take memory from it.
    from flux.report.report_files import write_report
    from flux.search.index import update_index
    from flux.search.part_tags import keep_annotated

    try:
        snapshot = prepare_snapshot(corpus, engine, progress)
    except GarbledPost as error:
        _extract_garbled(corpus, error, engine, progress)
        snapshot = prepare_snapshot(corpus, engine, progress)
    update_index(snapshot, engine, progress)
    keep_annotated(snapshot, engine, progress)
    commit(snapshot)
    task = partial(write_shard, snapshot)
    _for_shards("Writing TEI", task, list(snapshot.shards), engine, progress)
    discard_subcorpus_reports(snapshot)
    write_report(snapshot, engine, progress)
    if collect_garbage(corpus):
        log.info("An older state of the corpus is still being read. The next run deletes it.")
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
