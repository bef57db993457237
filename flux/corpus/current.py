"""Making a snapshot the current one by a single rename, and deleting what no reader needs.

Each snapshot is a small numbered file that names all others. A reader holds a shared lock on it,
which never makes anyone wait: a writer that cannot get the lock leaves the files for a later run.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

from flux.corpus.curation import CurationSummary
from flux.corpus.snapshot import DERIVED, PUBLISHED, ShardFiles, Snapshot, StoredFile
from flux.errors import DamagedCorpus, UsageError
from flux.files import atomic_write, delete_file, once_free, sync_folder
from flux.settings import Settings
from flux.store.folder import FORMAT, CorpusFolder


def commit(snapshot: Snapshot) -> None:
    """Make this snapshot the one that readers see."""
    path = snapshot.root / PUBLISHED / f"{snapshot.number:08}.snapshot"
    if path.exists():
        return
    stored: dict[str, object] = {"settings": asdict(snapshot.settings), "sources": snapshot.sources}
    stored["curation"] = asdict(snapshot.curation)
    stored |= {"format": FORMAT, "shard_count": snapshot.shard_count, "flux": snapshot.flux}
    with atomic_write(path) as stream:
        sync_folder(path.parent)  # the files that it names must outlast a power cut as well
        stream.write(json.dumps(stored | {"shards": snapshot.shards}).encode())
    sync_folder(path.parent)


@contextmanager
def current_snapshot(corpus_path: Path, root: Path) -> Iterator[Snapshot | None]:
    """The newest snapshot, if there is any. Its files stay for as long as the block lasts."""
    while descriptions := _descriptions(root):
        try:
            stream = once_free(descriptions[-1], lambda: descriptions[-1].open("rb"))
        except FileNotFoundError:  # a writer has just replaced it
            continue
        with stream:
            if _lock(stream, exclusive=False) and descriptions[-1].exists():
                yield _load(corpus_path, descriptions[-1], stream.read())
                return
    yield None


def collect_garbage(corpus: CorpusFolder) -> int:
    """Delete what only older snapshots need. Returns how many of those are still being read."""
    descriptions = _descriptions(corpus.path)
    in_use = [path for path in descriptions[:-1] if not _delete_unless_read(path)]
    needed = set()
    for path in in_use + descriptions[-1:]:
        needed.add(path.stem)
        snapshot = _load(corpus.path, path, path.read_bytes())
        needed.update(_stem(file.name) for files in snapshot.shards.values() for file in files)
        needed.update(part.name for part in snapshot.parts())
    for folder in (PUBLISHED, *DERIVED):
        for path in (corpus.path / folder).glob("[0-9]*"):
            if _stem(path.name) not in needed:
                delete_file(path)
    return len(in_use)


def has_snapshot(corpus: CorpusFolder) -> bool:
    return bool(_descriptions(corpus.path))


def has_older_snapshots(corpus: CorpusFolder) -> bool:
    return len(_descriptions(corpus.path)) > 1


def next_number(root: Path) -> int:
    return max(map(_number, _descriptions(root)), default=0) + 1


def _stem(name: str) -> str:
    return name.partition(".")[0]


def _descriptions(root: Path) -> list[Path]:
    found = (root / PUBLISHED).glob("*.snapshot")
    return sorted((path for path in found if path.stem.isdecimal()), key=_number)


def _number(description: Path) -> int:
    return int(description.stem)


def _load(corpus_path: Path, description: Path, content: bytes) -> Snapshot:
    try:
        stored = json.loads(content)
        return Snapshot(
            path=corpus_path,
            root=description.parent.parent,
            number=_number(description),
            settings=Settings.from_stored(stored["settings"]),
            sources=tuple(stored["sources"]),
            curation=CurationSummary(
                tuple(stored["curation"]["columns"]),
                tuple(map(tuple, stored["curation"]["counts"])),
            ),
            shard_count=int(stored["shard_count"]),
            flux=stored["flux"],
            shards={
                int(shard): ShardFiles(*(StoredFile(*file) for file in files))
                for shard, files in stored["shards"].items()
            },
        )
    except (ValueError, KeyError, TypeError, AttributeError, UsageError):
        raise DamagedCorpus(corpus_path, f"{PUBLISHED}/{description.name} is damaged") from None


def _delete_unless_read(description: Path) -> bool:
    if sys.platform == "win32":  # which refuses to delete a file that is open
        with suppress(PermissionError):
            description.unlink()
    else:
        with description.open("r+b") as stream:
            if _lock(stream, exclusive=True):
                description.unlink()
    return not description.exists()


def _lock(stream: BinaryIO, *, exclusive: bool) -> bool:
    """Try to lock a file. The lock ends when the file is closed, or its holder dies."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True
