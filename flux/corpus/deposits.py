"""A deposit as a corpus.

A deposit keeps its posts as lines of JSON, which any later program can read. The snapshot and the
index that flux needs are made from those when it is first opened. They lie in the user's cache,
because nothing is ever written into a deposit.
"""

import csv
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from extract.model import Comment, Post
from extract.record import from_stored, to_stored
from flux.corpus.curation import CurationSummary
from flux.corpus.current import commit, current_snapshot
from flux.corpus.publication import prepare_snapshot
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.text import Text
from flux.editions import edition
from flux.engine import Engine
from flux.errors import CorpusError
from flux.lines import json_line
from flux.progress import Progress, silent
from flux.store.deposit_note import BLOGS, POSTS
from flux.store.folder import DESCRIPTION, CorpusFolder
from flux.store.lock import exclusive
from flux.store.posts import PostStore
from flux.store.shard import Shards
from flux.store.state import Blog, BlogState

_ORIGIN = "origin"  # a file that is written last, with the path of the deposit
_UNPACKING = ("extract.model", "extract.record", "flux.corpus", "flux.store")
_PATIENCE = 24 * 3600  # seconds to wait for another process that unpacks the same deposit


def deposited_post(texts: Sequence[Text]) -> Post:
    """A post with only these of its texts. They keep the place that they had in their thread."""
    post = texts[0].post
    comments = tuple(text.source for text in texts if isinstance(text.source, Comment))
    places = {text.id: text.place_in_thread() for text in texts}
    if texts[0].kind == "comment":  # the post stays only as the heading of its comments
        left_out = ("author", "authors", "modified", "body", "links", "licence", "language")
        post = replace(post, **{name: getattr(Post(), name) for name in left_out})
    provenance = post.provenance and replace(post.provenance, file="", offset=0)
    return replace(post, comments=comments, deposited=places, provenance=provenance)


def post_line(post: Post) -> str:
    return json_line(to_stored(post))


def unpacked_folder(deposit: CorpusFolder, progress: Progress = silent) -> Path:
    """The folder with the deposit's snapshot. It is made if the cache lacks it."""
    cache = user_cache_path("flux", appauthor=False) / "deposits"
    folder = cache / _cache_name(deposit.path)
    if not (folder / _ORIGIN).exists():
        with exclusive(folder.with_suffix(".lock"), "The deposit", patience=_PATIENCE):
            if not (folder / _ORIGIN).exists():
                shutil.rmtree(folder, ignore_errors=True)
                _unpack(deposit, folder, progress)
                (folder / _ORIGIN).write_bytes(os.fsencode(deposit.path))
    _forget_lost_deposits(cache)
    return folder


@contextmanager
def temporary_snapshot(deposit: CorpusFolder, progress: Progress = silent) -> Iterator[Snapshot]:
    """The deposit's snapshot, made anew from its posts. It leaves nothing behind."""
    with TemporaryDirectory(prefix="flux-", ignore_cleanup_errors=True) as scratch:
        _unpack(deposit, Path(scratch).resolve(), progress)
        with current_snapshot(deposit.path, Path(scratch).resolve()) as snapshot:
            assert snapshot is not None
            yield replace(snapshot, deposit=deposit.deposit)


def _cache_name(deposit: Path) -> str:
    """The description has the checksum of the posts. Their size and time show a later change."""
    posts = (deposit / POSTS).stat() if (deposit / POSTS).exists() else None
    state = posts and (posts.st_size, posts.st_mtime_ns)
    return edition(_UNPACKING, values=map(ascii, [deposit, state, _description(deposit)]))


def _description(deposit: Path) -> bytes | None:
    return (deposit / DESCRIPTION).read_bytes() if (deposit / DESCRIPTION).exists() else None


def _forget_lost_deposits(cache: Path) -> None:
    """Delete the copies of deposits that have since been deleted, moved or replaced."""
    for origin in cache.glob(f"*/{_ORIGIN}"):
        with suppress(OSError):  # another process may be deleting it, or on Windows reading it
            if _cache_name(Path(os.fsdecode(origin.read_bytes()))) != origin.parent.name:
                origin.unlink()
                shutil.rmtree(origin.parent)


def _unpack(deposit: CorpusFolder, folder: Path, progress: Progress) -> None:
    corpus = CorpusFolder.create(folder, deposit.settings, deposit.shards)
    try:
        columns = _store_posts(corpus, _read_posts(deposit, progress))
        _store_blogs(corpus, deposit.path / BLOGS)
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        shutil.rmtree(folder)
        cause = f"it lacks {error.filename}" if isinstance(error, OSError) else error
        raise CorpusError(f"The deposit {deposit.path.parent} is damaged: {cause}.") from None
    snapshot = prepare_snapshot(corpus, Engine(), progress)
    commit(replace(snapshot, curation=CurationSummary(tuple(sorted(columns)))))
    shutil.rmtree(folder / "posts", ignore_errors=True)  # the snapshot has them


def _read_posts(deposit: CorpusFolder, progress: Progress) -> Iterator[Post]:
    assert deposit.deposit is not None
    path = deposit.path / POSTS
    with path.open("rb") as lines:
        if hashlib.file_digest(lines, "sha256").hexdigest() != deposit.deposit.posts_sha256:
            raise ValueError(f"{POSTS} does not match its checksum")
        size = lines.tell()
        lines.seek(0)
        for line in lines:
            yield from_stored(line)
            progress("Opening the deposit", lines.tell(), size)


def _store_posts(corpus: CorpusFolder, posts: Iterable[Post]) -> set[str]:
    """Returns the names of the makers' own columns."""
    columns: set[str] = set()
    stores: dict[int, PostStore] = {}
    with ExitStack() as stack:
        for post in posts:
            shard = corpus.shard_of(post.blog or "")
            if shard not in stores:
                stores[shard] = stack.enter_context(PostStore(corpus.posts_path(shard), write=True))
                stack.enter_context(stores[shard].database)
            stores[shard].put(post.blog or "", post)
            stores[shard].commit_if_due()
            columns.update(post.attributes)
    return columns


def _store_blogs(corpus: CorpusFolder, table: Path) -> None:
    with table.open(encoding="utf-8-sig", newline="") as stream, Shards(corpus) as shards:
        for row in csv.DictReader(stream):
            blog = Blog(url=row["url"], state=BlogState.DONE)
            blog.completeness = row["completeness"] or blog.completeness
            shards.of(blog.url).state.save_blog(blog)
