"""The one way in which a reader opens a corpus."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from flux.corpus.migration import is_finished, migrate
from flux.corpus.publication import current_snapshot, prepare_snapshot
from flux.corpus.snapshot import PUBLISHED, Snapshot
from flux.engine import Engine
from flux.errors import CorpusError, DamagedCorpus, UnfinishedCorpus
from flux.store.folder import FORMAT, LOCK, CorpusFolder
from flux.store.lock import exclusive

CorpusLike = CorpusFolder | str | os.PathLike[str]


@contextmanager
def open_snapshot(corpus: CorpusLike) -> Iterator[Snapshot]:
    """The last finished state of a corpus. Whatever a writer does, it stays until the block ends.

    Raises `UnfinishedCorpus` if there has never been one, and `DamagedCorpus`.
    """
    corpus = CorpusFolder(corpus)
    if corpus.format < FORMAT and not is_finished(corpus):
        raise UnfinishedCorpus(corpus.path)
    if corpus.format < FORMAT and not _try_to_migrate(corpus):
        with TemporaryDirectory() as scratch:
            yield prepare_snapshot(corpus, Engine(), root=Path(scratch))
        return
    with current_snapshot(corpus.path, corpus.path) as snapshot:
        if snapshot is None and corpus.is_unfinished():
            raise UnfinishedCorpus(corpus.path)
        if snapshot is None:
            raise DamagedCorpus(corpus.path, f"{PUBLISHED}/ is missing or has no snapshot")
        yield snapshot


@contextmanager
def snapshot_of(corpus: CorpusLike | Snapshot) -> Iterator[Snapshot]:
    """Like `open_snapshot`, for functions whose caller may have one open already."""
    with nullcontext(corpus) if isinstance(corpus, Snapshot) else open_snapshot(corpus) as snapshot:
        yield snapshot


def _try_to_migrate(corpus: CorpusFolder) -> bool:
    """That fails if the folder is read-only, or another process has it."""
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusive(corpus.path / LOCK, str(corpus.path)))
        except (CorpusError, OSError):
            return False
        migrate(CorpusFolder(corpus))
    return True
