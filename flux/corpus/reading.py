"""The one way in which a reader opens a corpus."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from flux.corpus.current import current_snapshot
from flux.corpus.snapshot import PUBLISHED, Snapshot
from flux.errors import DamagedCorpus, UnfinishedCorpus
from flux.progress import Progress, silent
from flux.store.folder import CorpusFolder

CorpusLike = CorpusFolder | str | os.PathLike[str]

# A migration runs every stage, so it lies above all readers, and none of them can import it.
_MIGRATION = "flux.pipeline.migration:migrate_for_reading"


@contextmanager
def open_snapshot(corpus: CorpusLike) -> Iterator[Snapshot]:
    """The last finished state of a corpus. Whatever a writer does, it stays until the block ends.

    A corpus of an older format is migrated first.
    Raises `UnfinishedCorpus` if there has never been one, and `DamagedCorpus`.
    """
    corpus = CorpusFolder(corpus)
    with current_snapshot(corpus.path, outputs_folder(corpus)) as snapshot:
        if snapshot is None and corpus.is_unfinished():
            raise UnfinishedCorpus(corpus.path)
        if snapshot is None:
            raise DamagedCorpus(corpus.path, f"{PUBLISHED}/ is missing or has no snapshot")
        yield replace(snapshot, deposit=corpus.deposit)


def outputs_folder(corpus: CorpusFolder, progress: Progress = silent) -> Path:
    """Where the snapshots, the index and the report are. A deposit has them outside itself."""
    if corpus.deposit:
        from flux.corpus.deposits import unpacked_folder  # which other corpora need not load

        return unpacked_folder(corpus, progress)
    return resolve_name(_MIGRATION)(corpus) if corpus.needs_migration() else corpus.path


@contextmanager
def snapshot_of(corpus: CorpusLike | Snapshot) -> Iterator[Snapshot]:
    """Like `open_snapshot`, for functions whose caller may have one open already."""
    with nullcontext(corpus) if isinstance(corpus, Snapshot) else open_snapshot(corpus) as snapshot:
        yield snapshot
