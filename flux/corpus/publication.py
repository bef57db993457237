"""Making a snapshot the current one by a single rename, and deleting what no reader needs.

Each snapshot is a small numbered file that names all others. A reader holds a shared lock on it,
which never makes anyone wait: a writer that cannot get the lock leaves the files for a later run.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from flux.corpus.account import write_account
from flux.corpus.catalogue import is_intact, write_catalogue
from flux.corpus.curation import Curation, CurationSummary, decisions_by_shard, has_noted
from flux.corpus.decisions import DECISIONS, Decision, count_lost_decisions, read_decisions
from flux.corpus.former_writers import remember_former_writers
from flux.corpus.snapshot import DERIVED, PUBLISHED, ShardFiles, Snapshot, StoredFile
from flux.engine import Engine
from flux.errors import DamagedCorpus, UsageError
from flux.files import atomic_write, delete_file, once_free, sync_folder
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.store.database import commit_stamp
from flux.store.folder import FORMAT, CorpusFolder
from flux.store.posts import PostStore
from flux.version import FLUX_VERSION

_CATALOGUE = "catalogue"  # a note in a shard's posts: the last that was made from them
_ACCOUNT = "account"  # another: the last account, and the stamp of the state that it copies


class _ShardToPrepare(NamedTuple):
    number: int
    previous: ShardFiles | None
    decisions: list[Decision]


def prepare_snapshot(corpus: CorpusFolder, engine: Engine, progress: Progress = silent) -> Snapshot:
    """Write the files of what the shards hold now. No reader sees them before `commit`."""
    root = corpus.path
    previous = None
    with suppress(DamagedCorpus), current_snapshot(corpus.path, root) as current:
        previous = current  # it outlasts the block: only the corpus's one writer deletes files
    shards = corpus.state_shards()
    old = previous.shards if previous else {}
    decisions = decisions_by_shard(corpus)
    items = [_ShardToPrepare(shard, old.get(shard), decisions[shard]) for shard in shards]
    files = {item.number: each for item in items if (each := _unchanged_files(corpus, item))}
    due = [item for item in items if item.number not in files]
    for item, prepared in zip(due, engine.map(partial(_prepare_shard, root), due), strict=True):
        files[item.number] = prepared
        progress("Storing", len(files), len(shards))
    snapshot = Snapshot(
        path=corpus.path,
        root=root,
        number=max(map(_number, _descriptions(root)), default=0) + 1,
        settings=corpus.settings,
        sources=corpus.sources,
        curation=CurationSummary.of(read_decisions(corpus.path)),
        shard_count=corpus.shards,
        flux=FLUX_VERSION,
        shards=dict(sorted(files.items())),
    )
    remember_former_writers(previous, snapshot)
    unchanged = previous and replace(previous, number=snapshot.number) == snapshot
    return previous if previous and unchanged else snapshot


def _unchanged_files(corpus: CorpusFolder, shard: _ShardToPrepare) -> ShardFiles | None:
    """The shard's files in the last snapshot, if nothing has happened to it since."""
    if not (shard.previous and corpus.has_posts(shard.number)):
        return None
    folder, catalogue = corpus.path / PUBLISHED, shard.previous.catalogue
    with PostStore(corpus.posts_path(shard.number), write=True) as store:
        account = _unchanged_account(corpus, shard, store)
        is_unchanged = (
            store.note(_CATALOGUE) == catalogue.name
            and not store.has_unpublished()
            and has_noted(store, shard.decisions)
        )
    if account and is_unchanged and is_intact(catalogue, folder):
        return ShardFiles(catalogue.renewed(folder), account)
    return None


def _unchanged_account(
    corpus: CorpusFolder, shard: _ShardToPrepare, store: PostStore
) -> StoredFile | None:
    if not shard.previous:
        return None
    folder, account = corpus.path / PUBLISHED, shard.previous.account
    note = _account_note(corpus, shard.number, account)
    is_unchanged = store.note(_ACCOUNT) == note and account.is_whole(folder)
    return account.renewed(folder) if is_unchanged else None


def _account_note(corpus: CorpusFolder, shard: int, account: StoredFile) -> str:
    return f"{account.name} {commit_stamp(corpus.state_path(shard))}"


def _prepare_shard(path: Path, shard: _ShardToPrepare) -> ShardFiles:
    corpus, number, folder = CorpusFolder(path), shard.number, path / PUBLISHED
    old, state = shard.previous.catalogue if shard.previous else None, corpus.state_path(number)
    if not corpus.has_posts(number):
        catalogue = write_catalogue(None, number, folder, old, knows_changes=False)
        return ShardFiles(catalogue, write_account(state, number, folder))
    with PostStore(corpus.posts_path(number), write=True) as store:
        account = _unchanged_account(corpus, shard, store) or write_account(state, number, folder)
        posts = Curation(shard.decisions, store)
        posts.note_changes()
        knows_changes = old is not None and store.note(_CATALOGUE) == old.name
        catalogue = write_catalogue(posts, number, folder, old, knows_changes=knows_changes)
        store.set_note(_ACCOUNT, _account_note(corpus, number, account))
        store.mark_published(_CATALOGUE, catalogue.name)
    return ShardFiles(catalogue, account)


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


def lost_decisions(corpus: CorpusFolder) -> int:
    """How many decisions were taken that curation.jsonl no longer has."""
    published = 0
    with suppress(DamagedCorpus), current_snapshot(corpus.path, corpus.path) as snapshot:
        published = snapshot.curation.total if snapshot else 0
    return count_lost_decisions(corpus.path, published)


def require_decisions(corpus: CorpusFolder) -> None:
    """Stop a run that would publish again what lost decisions have excluded."""
    if lost := lost_decisions(corpus):
        raise DamagedCorpus(corpus.path, f"{DECISIONS} has lost decisions ({lost:,})")


def has_snapshot(corpus: CorpusFolder) -> bool:
    return bool(_descriptions(corpus.path))


def has_older_snapshots(corpus: CorpusFolder) -> bool:
    return len(_descriptions(corpus.path)) > 1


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
