"""Selection: decides which posts a corpus keeps, by filters, then duplicates, then sampling.

Shards are read and written by parallel tasks. What needs the whole corpus is decided in between,
in a scratch database. Nothing depends on earlier verdicts, so a killed run is simply run again.

The file posts/selected records the input and the result of the last run. If neither has changed,
the deciding is skipped. In a corpus without sampling it is also skipped if posts were only removed,
and none of them was the original of a duplicate.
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
from flux.files import atomic_write, delete_file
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
_LIBRARIES = ("babel", "icu4py", "regex")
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
    """A post after the filters, with what the search for duplicates and the sampling need."""

    id: str
    blog: str
    date: str | None
    objection: tuple[Drop, str] | None
    digest: bytes
    signature: bytes | None


def select(corpus: CorpusFolder, engine: "Engine", progress: Progress = silent) -> None:
    """Give every post of `corpus` the verdict that its settings call for."""
    settings = corpus.settings
    check_filters(settings)
    paths = [corpus.posts_path(shard) for shard in corpus.post_shards()]
    if not paths:
        return
    post_hashes = bytearray()
    verdict_digests = []  # one for each shard
    for hashes, digest in engine.map(partial(_sketch_shard, settings), paths):
        post_hashes += hashes
        verdict_digests.append(digest)
        progress("Comparing", len(verdict_digests), len(paths))
    choices = [_edition(), *(getattr(settings, name) for name in _COMPARING)]
    last_run = corpus.path / "posts" / "selected"  # a stamp, and then the posts' hashes
    scratch = corpus.path / "posts" / ".select.part"
    delete_file(scratch)
    before = last_run.read_bytes() if last_run.exists() else b""
    stamp = _digest([choices, verdict_digests])
    if before == stamp + post_hashes:
        return
    is_sampled = settings.sample or settings.max_posts_per_blog
    verdicts_still_hold = (
        not is_sampled
        and before.startswith(stamp)
        and _posts_were_only_removed(before.removeprefix(stamp), post_hashes, paths)
    )
    if not verdicts_still_hold:
        try:
            _decide(scratch, paths, settings, progress)
            verdict_digests.clear()
            for digest in engine.map(partial(_write_verdicts, scratch), list(enumerate(paths))):
                verdict_digests.append(digest)
                progress("Selecting", len(verdict_digests), len(paths))
        finally:
            delete_file(scratch)
    with atomic_write(last_run, sync=False) as stream:
        stream.write(_digest([choices, verdict_digests]) + post_hashes)


def _posts_were_only_removed(before: bytes, now: bytearray, paths: list[Path]) -> bool:
    """Whether no post is new or changed, and the original of each duplicate is still there."""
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
    """Sketch a shard's posts. Returns an 8-byte hash of each post, and a digest of the verdicts."""
    with PostStore(path, write=True) as store:
        sketch_posts(store)
        hashes = b"".join(_hash(post) for post in _filtered(store, settings))
        return hashes, _digest(store.dropped())


def _hash(post: _Filtered) -> bytes:
    """Changes with anything about the post that selection looks at."""
    checksum = post.signature and crc32(post.signature)  # far shorter to print
    row = (post.id, post.blog, post.date, post.objection, post.digest, checksum)
    return blake2b(repr(row).encode(), digest_size=8).digest()


def _digest(rows: Iterable[object]) -> bytes:
    digest = blake2b(digest_size=16)
    for row in rows:
        digest.update(repr(row).encode())
    return digest.hexdigest().encode()


def _sketch(post: Post) -> Sketch:
    text = post.text
    return Sketch(json.dumps(Traits.of(post)), minhash.digest(text), minhash.signature(text))


def _decide(scratch: Path, paths: list[Path], settings: Settings, progress: Progress) -> None:
    """Work out the verdicts of all shards, in the database `scratch`."""
    with closing(connect(scratch, _SCRATCH)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        for shard, path in enumerate(paths):
            with PostStore(path) as store:
                _add_candidates(database, shard, store, settings)
            progress("Filtering", shard + 1, len(paths))
        if not (settings.keep_all or settings.keep_duplicates):
            _drop_copies(database, settings.similarity, progress)
        _sample(database, settings)
        database.commit()


def _filtered(store: PostStore, settings: Settings) -> Iterator[_Filtered]:
    for identifier, blog, date, sketch in store.sketches():
        traits = Traits(*json.loads(sketch.traits))
        # A short post is kept for its comments, so it is no duplicate of other "Open thread"s.
        signature = sketch.signature if traits.words >= settings.min_words else None
        yield _Filtered(
            identifier, blog, date, objection(traits, settings), sketch.digest, signature
        )


def _add_candidates(database: Connection, shard: int, store: PostStore, settings: Settings) -> None:
    for post in _filtered(store, settings):
        if post.objection:
            values = (shard, post.id, *post.objection)
            database.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, NULL)", values)
            continue
        # The lot is the post's place in a random order. It depends on no other post, so a
        # sample changes little when the corpus grows.
        lot = blake2b(f"{settings.seed} {post.id}".encode(), digest_size=8).digest()
        database.execute(
            "INSERT INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?)",
            (post.id, post.blog, shard, _time_order(post.date), lot, post.digest, post.signature),
        )


def _time_order(date: str | None) -> str:
    """A key to order posts by: UTC where the offset is known, vague dates last in their span."""
    if date and "T" in date:
        try:
            moment = datetime.fromisoformat(date)
            return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()[:19]
        except (ValueError, OverflowError):
            pass
    return f"{date or ''}~"  # ~ sorts after every character of a date


def _drop_copies(database: Connection, similarity: float, progress: Progress) -> None:
    database.execute("CREATE INDEX candidates_in_order ON candidates (time, id)")
    database.execute(
        """INSERT INTO texts SELECT NULL, rowid, digest, signature FROM candidates
        WHERE signature IS NOT NULL ORDER BY time, id"""
    )
    total = drop_loners(database, similarity)
    for done, copy in enumerate(find_copies(database, similarity), 1):
        if copy:
            number, original, verdict, detail = copy
            database.execute(
                """INSERT INTO verdicts SELECT copy.shard, copy.id, :verdict, :detail, original.id
                FROM candidates AS copy, candidates AS original
                WHERE copy.rowid = (SELECT candidate FROM texts WHERE number = :copy)
                AND original.rowid = (SELECT candidate FROM texts WHERE number = :original)""",
                {"copy": number, "original": original, "verdict": verdict, "detail": detail},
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
            f"""INSERT INTO verdicts SELECT shard, id, :verdict, :detail, NULL FROM (
                SELECT shard, id, row_number() OVER ({scope} ORDER BY lot, id) AS place
                FROM {_UNDECIDED}
            ) WHERE place > :limit""",
            {
                "verdict": Drop.SAMPLED_OUT,
                "detail": f"at most {limit} posts {where}",
                "limit": limit,
            },
        )
    # Copies share their original's lot, so that `duplicate_of` always names a kept post.
    database.execute(
        """UPDATE verdicts
        SET verdict = :verdict, detail = 'as was its original', duplicate_of = NULL
        WHERE duplicate_of IN (SELECT id FROM verdicts WHERE verdict = :verdict)""",
        {"verdict": Drop.SAMPLED_OUT},
    )


def _write_verdicts(scratch: Path, numbered: tuple[int, Path]) -> bytes:
    """Copy one shard's verdicts from `scratch` into its store, and return their digest."""
    shard, path = numbered
    query = "SELECT id, verdict, detail, duplicate_of FROM verdicts WHERE shard = ?"
    with closing(connect(scratch)) as database, PostStore(path, write=True) as store:
        store.set_verdicts(database.execute(query, (shard,)))
        return _digest(store.dropped())
