"""Which posts a corpus keeps: filters, then duplicates, then sampling.

Shards are read and written by parallel tasks. What needs the whole corpus is decided in between,
in a scratch database. Nothing depends on earlier verdicts, so a killed run is simply run again.
A run is skipped if it would be given what the last one was, and that one's verdicts still stand;
so it is after the removal of posts on which no other's verdict rests.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from hashlib import blake2b
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import numpy as np

from extract.model import Drop, Post
from flux.clean import minhash
from flux.clean.duplicates import drop_loners, find_copies
from flux.clean.filters import Traits, check_filters, objection
from flux.editions import edition
from flux.files import atomic_write
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.store.database import connect
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore, Sketch
from flux.text.words import DICTIONARIES

if TYPE_CHECKING:
    from flux.engine import Engine

# The code that makes sketches and verdicts.
_MODULES = ("extract.model", "flux.clean", "flux.responses.signals", "flux.text")
_LIBRARIES = ("babel", "icu4py", "regex", "rensa")
# The settings that count after the filters.
_COMPARING = ("keep_all", "keep_duplicates", "similarity", "seed", "sample", "max_posts_per_blog")
_SCRATCH = """
CREATE TABLE candidates (  -- the posts that passed the filters
    id TEXT, blog TEXT, shard INTEGER, time TEXT, lot BLOB, digest BLOB, signature BLOB
);
CREATE TABLE texts (number INTEGER PRIMARY KEY, candidate INTEGER, digest BLOB, signature BLOB);
CREATE TABLE verdicts (
    shard INTEGER, id TEXT, verdict TEXT, detail TEXT, duplicate_of TEXT, PRIMARY KEY (shard, id)
) WITHOUT ROWID
"""
_UNDECIDED = """
    candidates AS c WHERE NOT EXISTS (SELECT 1 FROM verdicts WHERE shard = c.shard AND id = c.id)
"""


class _Filtered(NamedTuple):
    """All that the rest of the selection asks of a post."""

    id: str
    blog: str
    date: str | None
    objection: tuple[Drop, str] | None
    digest: bytes
    signature: bytes | None


def select(corpus: CorpusFolder, engine: "Engine", progress: Progress = silent) -> None:
    """Give every post of `corpus` the verdict that its settings call for."""
    check_filters(settings := corpus.settings)
    if not (paths := [corpus.posts_path(shard) for shard in corpus.post_shards()]):
        return
    hashes, verdicts = bytearray(), []
    for of_posts, of_verdicts in engine.map(partial(_sketch_shard, settings), paths):
        hashes += of_posts
        verdicts.append(of_verdicts)
        progress("Comparing", len(verdicts), len(paths))
    choices = [_edition(), *(getattr(settings, name) for name in _COMPARING)]
    last_run = corpus.path / "posts" / "selected"  # a digest of choices and verdicts, then `hashes`
    scratch = corpus.path / "posts" / ".select.part"
    scratch.unlink(missing_ok=True)
    before = last_run.read_bytes() if last_run.exists() else b""
    if before == (stamp := _digest([choices, verdicts])) + hashes:
        return
    is_sampled = settings.sample or settings.max_posts_per_blog
    earlier = before.removeprefix(stamp)
    if is_sampled or earlier == before or not _only_lost_posts(earlier, hashes, paths):
        try:
            _decide(scratch, paths, settings, progress)
            verdicts.clear()
            for of_verdicts in engine.map(partial(_apply, scratch), list(enumerate(paths))):
                verdicts.append(of_verdicts)
                progress("Selecting", len(verdicts), len(paths))
        finally:
            scratch.unlink(missing_ok=True)
    with atomic_write(last_run, sync=False) as stream:
        stream.write(_digest([choices, verdicts]) + hashes)


def _only_lost_posts(before: bytes, now: bytearray, paths: list[Path]) -> bool:
    """Whether nothing has happened but that posts went, of which no other is a copy."""
    old, new = (np.frombuffer(each, np.uint64, len(each) // 8) for each in (before, now))
    if not np.isin(new, old).all():
        return False
    originals: set[str] = set()
    for path in paths:
        with PostStore(path) as store:
            originals.update(original for *_, original in store.dropped() if original)
    for path in paths:
        with PostStore(path) as store:
            originals.difference_update(identifier for identifier, _ in store.revisions())
    return not originals


def sketch_posts(store: PostStore) -> None:
    store.update_sketches(_edition(), _sketch)


def _edition() -> str:
    return edition(_MODULES, _LIBRARIES, [DICTIONARIES])


def _sketch_shard(settings: Settings, path: Path) -> tuple[bytes, bytes]:
    """Returns 8 bytes of hash for each post that selection is given, and a digest of verdicts."""
    with PostStore(path, write=True) as store:
        sketch_posts(store)
        posts = _filtered(store, settings)
        given = ((*post[:-1], post.signature and crc32(post.signature)) for post in posts)
        hashes = (blake2b(repr(row).encode(), digest_size=8).digest() for row in given)
        return b"".join(hashes), _digest(store.dropped())


def _digest(rows: Iterable[object]) -> bytes:
    digest = blake2b(digest_size=16)
    for row in rows:
        digest.update(repr(row).encode())
    return digest.hexdigest().encode()


def _sketch(post: Post) -> Sketch:
    text = post.text
    return Sketch(json.dumps(Traits.of(post)), minhash.digest(text), minhash.signature(text))


def _decide(scratch: Path, paths: list[Path], settings: Settings, progress: Progress) -> None:
    with closing(connect(scratch, _SCRATCH)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        for shard, path in enumerate(paths):
            with PostStore(path) as store:
                _filter(database, shard, store, settings)
            progress("Filtering", shard + 1, len(paths))
        if not (settings.keep_all or settings.keep_duplicates):
            _drop_copies(database, settings.similarity, progress)
        _sample(database, settings)
        database.commit()


def _filtered(store: PostStore, settings: Settings) -> Iterator[_Filtered]:
    for identifier, blog, date, sketch in store.sketches():
        traits = Traits(*json.loads(sketch.traits))
        # Every "Open thread" has the same text, and is kept for another.
        signature = sketch.signature if traits.words >= settings.min_words else None
        yield _Filtered(
            identifier, blog, date, objection(traits, settings), sketch.digest, signature
        )


def _filter(database: Connection, shard: int, store: PostStore, settings: Settings) -> None:
    for post in _filtered(store, settings):
        if post.objection:
            values = (shard, post.id, *post.objection)
            database.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, NULL)", values)
            continue
        # A post's lot is its own, so a sample changes little when the corpus grows.
        lot = blake2b(f"{settings.seed} {post.id}".encode(), digest_size=8).digest()
        database.execute(
            "INSERT INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?)",
            (post.id, post.blog, shard, _time(post.date), lot, post.digest, post.signature),
        )


def _time(date: str | None) -> str:
    """A key to order posts by: UTC where the offset is known, vague dates last in their span."""
    if date and "T" in date:
        try:
            moment = datetime.fromisoformat(date)
            return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()[:19]
        except (ValueError, OverflowError):
            pass
    return f"{date or ''}~"


def _drop_copies(database: Connection, similarity: float, progress: Progress) -> None:
    database.execute("CREATE INDEX candidates_in_order ON candidates (time, id)")
    database.execute(
        """INSERT INTO texts SELECT NULL, rowid, digest, signature FROM candidates
        WHERE signature IS NOT NULL ORDER BY time, id"""
    )
    total = drop_loners(database, similarity)
    for done, copy in enumerate(find_copies(database, similarity), 1):
        if copy:
            database.execute(
                """INSERT INTO verdicts SELECT copy.shard, copy.id, ?3, ?4, original.id
                FROM candidates AS copy, candidates AS original
                WHERE copy.rowid = (SELECT candidate FROM texts WHERE number = ?1)
                AND original.rowid = (SELECT candidate FROM texts WHERE number = ?2)""",
                copy,
            )
        if done % 1000 == 0 or done == total:
            progress("Finding duplicates", done, total)


def _sample(database: Connection, settings: Settings) -> None:
    limits = [
        (settings.max_posts_per_blog, "PARTITION BY blog", "from one blog"),
        (settings.sample, "", "in the sample"),
    ]
    for limit, scope, where in limits:
        if limit is None:
            continue
        database.execute(
            f"""INSERT INTO verdicts SELECT shard, id, ?, ?, NULL FROM (
                SELECT shard, id, row_number() OVER ({scope} ORDER BY lot, id) AS place
                FROM {_UNDECIDED}
            ) WHERE place > ?""",
            (Drop.SAMPLED_OUT, f"at most {limit} posts {where}", limit),
        )
    # Copies share their original's lot, so that `duplicate_of` always names a kept post.
    database.execute(
        """UPDATE verdicts SET verdict = ?1, detail = 'as was its original', duplicate_of = NULL
        WHERE duplicate_of IN (SELECT id FROM verdicts WHERE verdict = ?1)""",
        (Drop.SAMPLED_OUT,),
    )


def _apply(scratch: Path, numbered: tuple[int, Path]) -> bytes:
    shard, path = numbered
    query = "SELECT id, verdict, detail, duplicate_of FROM verdicts WHERE shard = ?"
    with closing(connect(scratch)) as database, PostStore(path, write=True) as store:
        store.set_verdicts(database.execute(query, (shard,)))
        return _digest(store.dropped())
