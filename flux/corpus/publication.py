"""Writing the files of a new snapshot from what the shards hold."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from flux.corpus.account import write_account
from flux.corpus.catalogue import is_intact, write_catalogue
from flux.corpus.curation import Curation, CurationSummary, decisions_by_shard, has_noted
from flux.corpus.current import current_snapshot, next_number
from flux.corpus.decisions import DECISIONS, Decision, count_lost_decisions, read_decisions
from flux.corpus.former_writers import remember_former_writers
from flux.corpus.snapshot import PUBLISHED, ShardFiles, Snapshot, StoredFile
from flux.engine import Engine
from flux.errors import DamagedCorpus
from flux.progress import Progress, silent
from flux.store.database import commit_stamp
from flux.store.folder import CorpusFolder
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
        number=next_number(root),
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
