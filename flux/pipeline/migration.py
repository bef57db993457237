"""Bringing a corpus of an older format to the present one, without the network.

The WARC files, the state, the removals, the decisions, the pseudonym key and the audit stay.
Today's stages make everything else again. Each step is safe to repeat, and the file `MIGRATING`
stays until the last has ended, so after a kill the next command goes on.
"""

import atexit
import logging
import os
import shutil
import sqlite3
from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp

from flux.corpus.decisions import copy_decisions
from flux.corpus.publication import require_decisions
from flux.corpus.snapshot import PUBLISHED
from flux.engine import Engine
from flux.errors import DamagedCorpus, FluxError
from flux.files import atomic_write, remove_drafts
from flux.pipeline.finishing import finish_offline
from flux.pipeline.old_comment_keys import has_old_comments, note_old_comments, rename_old_comments
from flux.pipeline.old_formats import convert_own_files, convert_shard, last_snapshot
from flux.pipeline.outputs import extract_and_select
from flux.progress import Progress, silent
from flux.store.database import is_corruption
from flux.store.folder import DESCRIPTION, FORMAT, LOCK, MIGRATING, SERVE, CorpusFolder
from flux.store.lock import exclusive
from flux.store.pseudonym_key import note_key
from flux.store.removals import enter_removals, list_removals

log = logging.getLogger(__name__)

_HAD_READERS = b"publish even if a download has not ended"  # in the file `MIGRATING`
_NOT_COPIED = {"tei", "report", SERVE, LOCK, f"{LOCK}.holder"}


def migrate(corpus: CorpusFolder, engine: Engine, progress: Progress = silent) -> None:
    """Migrate the corpus if it needs that. The caller holds its lock."""
    corpus = CorpusFolder(corpus)
    if not corpus.needs_migration():
        return
    log.info(
        "Migrating %s to corpus format %d. Its posts are extracted again.", corpus.path, FORMAT
    )
    _require_sources(corpus)
    remove_drafts(corpus.path)
    try:
        if corpus.format < FORMAT:
            corpus = _convert(corpus, engine, progress)
        _make_again(corpus, engine, progress)
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
        raise DamagedCorpus(corpus.path, "a database in state/ or posts/ is corrupt") from error


def migrate_for_reading(
    corpus: CorpusFolder, jobs: int | None = 1, progress: Progress = silent
) -> Path:
    """Migrate a corpus, and return the folder that has its snapshot.

    A read-only corpus stays as it is. That folder is then a copy, which lasts as long as the
    process. Raises `CorpusInUse` while another process has the corpus.
    """
    if not os.access(corpus.path, os.W_OK):
        return _copy_for_reading(corpus.path)
    with Engine(jobs) as engine, exclusive(corpus.path / LOCK, str(corpus.path)):
        migrate(corpus, engine, progress)
    return corpus.path


def _require_sources(corpus: CorpusFolder) -> None:
    """Raise before the first change, unless all is there from which the corpus is made again."""
    corpus.rule_texts()
    require_decisions(corpus)
    snapshot = last_snapshot(corpus.path)
    if snapshot.get("shard_count", corpus.shards) != corpus.shards:
        raise DamagedCorpus(corpus.path, f"{DESCRIPTION} has the wrong number of shards")
    for shard in range(corpus.shards):
        is_used = corpus.has_data(shard) or str(shard) in snapshot.get("shards", ())
        if is_used and not corpus.has_state(shard):
            raise DamagedCorpus(corpus.path, f"state/{shard:03}.sqlite is missing or empty")


def _convert(corpus: CorpusFolder, engine: Engine, progress: Progress) -> CorpusFolder:
    """Convert what is kept, and then raise the format. No old snapshot is needed after that."""
    shards = corpus.state_shards()
    for done, _ in enumerate(engine.map(partial(convert_shard, corpus.path), shards), 1):
        progress("Migrating", done, len(shards))
    convert_own_files(corpus)
    note_old_comments(corpus)
    copy_decisions(corpus.path)
    list_removals(corpus)
    note_key(corpus.path)
    had_readers = corpus.format == 1 or last_snapshot(corpus.path) or not corpus.is_unfinished()
    with atomic_write(corpus.path / MIGRATING) as stream:
        stream.write(_HAD_READERS if had_readers else b"")
    return CorpusFolder.create(corpus.path, corpus.settings, corpus.shards, corpus.sources)


def _make_again(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    """Run today's stages, from extraction to the report."""
    marker = corpus.path / MIGRATING
    corpus.mark_unfinished()
    for file in (corpus.path / PUBLISHED).glob("[0-9]*"):
        file.unlink()
    enter_removals(corpus)
    if has_old_comments(corpus):
        extract_and_select(corpus, engine, progress)
        rename_old_comments(corpus)
    try:
        finish_offline(corpus, engine, progress, partly=marker.read_bytes() == _HAD_READERS)
    except FluxError as error:
        if corpus.is_unfinished():
            raise
        log.warning("%s", error)  # such as invalid TEI, which must not keep the corpus shut
    marker.unlink()


@cache
def _copy_for_reading(folder: Path) -> Path:
    log.warning(
        "%s is read-only and of an older format, so each command migrates a temporary copy. "
        "Copy it to a folder that you can write to, and that is needed only once.",
        folder,
    )
    return migrated_copy(folder)


def migrated_copy(folder: Path) -> Path:
    """A migrated copy of a corpus, which lasts as long as the process."""
    copy = Path(mkdtemp(prefix="flux-migrated-")).resolve()
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    for entry in (entry for entry in folder.iterdir() if entry.name not in _NOT_COPIED):
        for file in filter(Path.is_file, [entry, *entry.rglob("*")]):
            target = copy / file.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)  # without its permissions, unlike `copytree`
    migrate(CorpusFolder(copy), Engine())
    return copy
