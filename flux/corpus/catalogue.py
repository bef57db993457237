"""Cutting a shard's posts into parts, and writing those that are new, with their catalogue."""

import hashlib
import json
import shutil
import sqlite3
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from detect.urls import url_key
from extract.model import Post
from extract.record import stored_json
from flux.corpus.appearances import APPEARANCES_SCHEMA, PartAppearances
from flux.corpus.curation import Curation, Verdict
from flux.corpus.snapshot import StoredFile
from flux.files import atomic_write, draft_of
from flux.store.compression import compressed
from flux.store.database import connect, connect_immutable
from flux.store.posts import Position, unpack_post

_SCHEMA = f"""{APPEARANCES_SCHEMA}
CREATE TABLE IF NOT EXISTS posts (
    id TEXT PRIMARY KEY,
    blog TEXT NOT NULL,
    date TEXT,
    revision TEXT NOT NULL,  -- hash of the record
    verdict TEXT,            -- why it is dropped; NULL if it is kept
    detail TEXT,
    duplicate_of TEXT,
    part TEXT NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    url TEXT,                -- this and the rest serve lists of posts, which then read no record
    title TEXT,
    author TEXT,
    language TEXT,
    comments INTEGER NOT NULL,
    has_comments INTEGER,    -- other than pingbacks and reactions
    marks TEXT,              -- with commas between them
    doubts TEXT,             -- with spaces between them; NULL if there are none
    address INTEGER,         -- the `short_hash` of its URL's key
    lot INTEGER NOT NULL     -- that of its id, which puts the posts in a random order
);
CREATE INDEX IF NOT EXISTS posts_in_order ON posts (blog, date, id);
CREATE INDEX IF NOT EXISTS posts_by_part ON posts (part, offset);
CREATE INDEX IF NOT EXISTS dropped_posts ON posts (verdict, id) WHERE verdict NOT NULL;
CREATE INDEX IF NOT EXISTS copies ON posts (duplicate_of) WHERE duplicate_of NOT NULL;
CREATE INDEX IF NOT EXISTS posts_by_address ON posts (address);
CREATE INDEX IF NOT EXISTS posts_by_lot ON posts (verdict, lot);
CREATE INDEX IF NOT EXISTS doubtful_posts ON posts (id) WHERE doubts NOT NULL;
CREATE TABLE IF NOT EXISTS parts (
    name TEXT PRIMARY KEY, place INTEGER, kept INTEGER, size INTEGER, checksum INTEGER,
    last TEXT                -- the `Position` of its last post, in JSON
);
CREATE TABLE IF NOT EXISTS tallies (
    part TEXT, blog TEXT, verdict TEXT, posts INTEGER, comments INTEGER
);
CREATE INDEX IF NOT EXISTS tallies_by_part ON tallies (part);
CREATE INDEX IF NOT EXISTS tallies_by_blog ON tallies (blog);
CREATE TABLE IF NOT EXISTS writers (  -- for pseudonyms: the names before and after the decisions
    blog TEXT, name TEXT, part TEXT, PRIMARY KEY (blog, name, part)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS writers_by_part ON writers (part)
"""
# A part ends at a post whose id says so, so a change moves no other part's bounds.
_SMALLEST, _ODDS, _LARGEST = 500, 500, 3000

Rows = list[Verdict]


class _PartPlan(NamedTuple):
    name: str
    last: Position


def short_hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest)


def is_intact(catalogue: StoredFile, folder: Path) -> bool:
    """Whether a catalogue and its parts are there, and are what today's code would write."""
    if not _is_usable(catalogue, folder):
        return False
    with closing(connect_immutable(folder / catalogue.name)) as database:
        return not _lost_parts(database, folder)


def write_catalogue(
    posts: Curation | None,
    shard: int,
    folder: Path,
    previous: StoredFile | None,
    *,
    knows_changes: bool,
) -> StoredFile:
    """The catalogue of a shard's posts. Only parts that `previous` lacks are written.

    `knows_changes` says that the store's unpublished posts are all that differs from `previous`.
    Then only their parts are looked at.
    """
    reusable: set[str] = set()
    unchanged: dict[Position | None, _PartPlan] = {}
    if previous and _is_usable(previous, folder):
        with closing(connect_immutable(folder / previous.name)) as old:
            reusable = {name for (name,) in old.execute("SELECT name FROM parts")}
            reusable -= _lost_parts(old, folder)
            if posts and knows_changes:
                unchanged = _unchanged_parts(old, reusable, posts)
    plans = list(_plan_parts(posts, shard, unchanged)) if posts else []
    names = [plan.name for plan in plans]
    path = folder / f"{shard:03}-{_digest(names)}{_schema_digest()}.catalogue"
    if previous and previous.name == path.name and is_intact(previous, folder):
        return previous.renewed(folder)
    with draft_of(path, sync=True) as draft:
        if previous and reusable:
            shutil.copyfile(folder / previous.name, draft)
        with closing(connect(draft, _SCHEMA)) as catalogue, catalogue:
            catalogue.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            _keep_only(catalogue, reusable.intersection(names))
            after = None
            for place, (name, last) in enumerate(plans):
                if posts and name not in reusable:
                    _add_part(catalogue, posts, folder / f"{name}.records", _cut(posts, after))
                catalogue.execute("UPDATE parts SET place = ? WHERE name = ?", (place, name))
                after = last
    return StoredFile.of(path)


def _is_usable(catalogue: StoredFile, folder: Path) -> bool:
    is_of_today = catalogue.name.endswith(f"{_schema_digest()}.catalogue")
    return is_of_today and catalogue.is_whole(folder)


def _schema_digest() -> str:
    return _digest(_SCHEMA)[:6]


def _unchanged_parts(
    old: sqlite3.Connection, reusable: set[str], posts: Curation
) -> dict[Position | None, _PartPlan]:
    """The parts that no changed post has left or joins, by the position after which they begin."""
    rows = old.execute("SELECT name, last FROM parts ORDER BY place")
    plans = [_PartPlan(name, Position(*json.loads(last))) for name, last in rows]
    ends = [plan.last for plan in plans]
    unchanged = set(reusable)
    for identifier, position in posts.store.unpublished() if plans else ():
        for (part,) in old.execute("SELECT part FROM posts WHERE id = ?", (identifier,)):
            unchanged.discard(part)
        if position:
            unchanged.discard(plans[min(bisect_left(ends, position), len(plans) - 1)].name)
    starts = zip([None, *ends], plans, strict=False)
    return {after: plan for after, plan in starts if plan.name in unchanged}


def _plan_parts(
    posts: Curation, shard: int, unchanged: dict[Position | None, _PartPlan]
) -> Iterator[_PartPlan]:
    after = None
    while True:
        plan = unchanged.get(after)
        if plan is None:
            if not (rows := _cut(posts, after)):
                return
            plan = _PartPlan(_name(shard, rows), _position(rows[-1]))
        yield plan
        after = plan.last


def _cut(posts: Curation, after: Position | None) -> Rows:
    """The posts of the part that begins after this position."""
    rows: Rows = []
    for row in posts.verdicts(after):
        rows.append(row)
        may_end = len(rows) >= _SMALLEST and zlib.crc32(row["id"].encode()) % _ODDS == 0
        if may_end or len(rows) == _LARGEST:
            break
    return rows


def _position(row: Verdict) -> Position:
    return Position(row["blog"], row["date"] or "", row["id"])


def _name(shard: int, rows: Rows) -> str:
    return f"{shard:03}-{_digest([[*row.values()] for row in rows])}"


def _digest(values: object) -> str:
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=10).hexdigest()


def _lost_parts(catalogue: sqlite3.Connection, folder: Path) -> set[str]:
    """The names of the parts whose files are missing, or of the wrong size."""
    sizes = dict(catalogue.execute("SELECT name, size FROM parts"))
    paths = {name: folder / f"{name}.records" for name in sizes}
    return {n for n, path in paths.items() if not path.exists() or path.stat().st_size != sizes[n]}


def _keep_only(catalogue: sqlite3.Connection, names: set[str]) -> None:
    for (name,) in catalogue.execute("SELECT name FROM parts").fetchall():
        if name not in names:
            for table in ("posts", "tallies", "writers", "owners", "appearances"):
                catalogue.execute(f"DELETE FROM {table} WHERE part = ?", (name,))
            catalogue.execute("DELETE FROM parts WHERE name = ?", (name,))


def _add_part(catalogue: sqlite3.Connection, posts: Curation, path: Path, rows: Rows) -> None:
    store = posts.store
    writers: set[tuple[str, str]] = set()
    appearances = PartAppearances(path.stem)
    with atomic_write(path) as stream:
        for row in rows:
            record = store.packed(row["id"])
            try:
                post = unpack_post(record)
            except ValueError:
                raise store.garbled(row["id"]) from None
            writers.update((row["blog"], name) for name in _writers(post))
            if posts.changes(row["blog"], row["id"]):
                post = posts.apply(post)
                writers.update((row["blog"], name) for name in _writers(post))
                record = compressed(stored_json(post))
            appearances.add(row["blog"], post, row["verdict"])
            values = row | {"url": post.url, "title": post.title, "author": post.author}
            values |= {"part": path.stem, "offset": stream.tell(), "length": len(record)}
            values |= {
                "language": post.language,
                "comments": len(post.comments),
                "has_comments": any(each.type == "comment" for each in post.comments),
                "marks": ",".join(post.marks) or None,
                "doubts": " ".join(post.doubts) or None,
                "address": post.url and short_hash(url_key(post.url)),
                "lot": short_hash(row["id"]),
            }
            columns, marks = ", ".join(values), ", :".join(values)
            catalogue.execute(f"INSERT INTO posts ({columns}) VALUES (:{marks})", values)
            stream.write(record)
    catalogue.executemany(
        "INSERT INTO writers VALUES (?, ?, ?)", ((*each, path.stem) for each in sorted(writers))
    )
    appearances.insert_into(catalogue)
    file, last = StoredFile.of(path), json.dumps(_position(rows[-1]))
    kept = sum(row["verdict"] is None for row in rows)
    catalogue.execute(
        "INSERT INTO parts VALUES (?, NULL, ?, ?, ?, ?)",
        (path.stem, kept, file.size, file.checksum, last),
    )
    catalogue.execute(
        """INSERT INTO tallies SELECT part, blog, verdict, count(*), sum(comments) FROM posts
        WHERE part = ? GROUP BY blog, verdict""",
        (path.stem,),
    )


def _writers(post: Post) -> Iterator[str]:
    """The names in a post. The author of a pingback is the title of a page, and no name."""
    commenters = (each.author for each in post.comments if each.type != "pingback")
    return filter(None, (*(post.authors or [post.author]), *commenters))
