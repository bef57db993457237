"""From corpus format 1, which had no snapshots, to the present one.

Nothing but caches is deleted, and the format's number is raised last, so a kill loses nothing.
"""

import logging
from contextlib import closing, suppress
from dataclasses import replace

from flux.corpus.publication import commit, prepare_snapshot
from flux.corpus.tei_files import ledger_path
from flux.engine import Engine
from flux.store.database import connect
from flux.store.folder import FORMAT, UNFINISHED, CorpusFolder
from flux.store.posts import PostStore
from flux.store.removals import list_removals
from flux.store.shard import read_state
from flux.store.state import BlogState

log = logging.getLogger(__name__)

_FROM_FORMAT_1 = b"interrupted in format 1"


def migrate(corpus: CorpusFolder) -> None:
    """The caller holds the corpus's lock. An interrupted run is left for the next to finish."""
    if corpus.format == FORMAT:
        return
    log.info("Migrating %s from corpus format %d to %d.", corpus.path, corpus.format, FORMAT)
    if is_finished(corpus):
        commit(replace(prepare_snapshot(corpus, Engine()), flux=""))
    else:
        (corpus.path / UNFINISHED).write_bytes(_FROM_FORMAT_1)
    list_removals(corpus)
    if (update := corpus.path / "state" / "update-started").exists():
        corpus.mark_unfinished()  # what it has downloaded counts once a run ends
        update.unlink()
    for cache in corpus.path.glob("posts/*.report"):  # where no removal would reach
        cache.unlink()
    CorpusFolder.create(corpus.path, corpus.settings, corpus.shards, corpus.sources)


def awaits_finishing(corpus: CorpusFolder) -> bool:
    """Whether a run of format 1 was interrupted, and none has ended since."""
    if corpus.format < FORMAT:
        return not is_finished(corpus)
    with suppress(FileNotFoundError):
        return (corpus.path / UNFINISHED).read_bytes() == _FROM_FORMAT_1
    return False


def is_finished(corpus: CorpusFolder) -> bool:
    """Whether the stored posts are those of a run that ended, as the TEI files' ledger has them."""
    return bool(corpus.post_shards()) and all(
        _is_finished(corpus, shard) for shard in range(corpus.shards)
    )


def _is_finished(corpus: CorpusFolder, shard: int) -> bool:
    written, visited = set(), set()
    if (ledger := ledger_path(corpus.path, shard)).exists():
        with closing(connect(ledger)) as database:
            rows = database.execute("SELECT id, ifnull(stamp, '') FROM files")
            written = {(identifier, stamp.partition(" ")[0]) for identifier, stamp in rows}
    if corpus.has_state(shard):
        with read_state(corpus, shard) as state:
            visited = {blog.url for blog in state.blogs() if blog.state == BlogState.DONE}
            if state.unerased():
                return False
    if not corpus.has_posts(shard):
        return not (written or visited)
    with PostStore(corpus.posts_path(shard)) as store:
        extracted = store.stamps().keys()
        return corpus.has_state(shard) and visited <= extracted and written == {*store.revisions()}
