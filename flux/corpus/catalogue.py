"""Cutting a shard's posts into parts, and writing those that are new, with their catalogue."""

import hashlib
import json
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from extract.record import from_stored, to_stored
from flux.corpus.curation import Curation, Verdict
from flux.corpus.snapshot import StoredFile
from flux.files import atomic_write, draft_of
from flux.store.database import connect, connect_immutable

_SCHEMA = """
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
    doubts TEXT              -- with spaces between them; NULL if there are none
);
CREATE INDEX IF NOT EXISTS posts_in_order ON posts (blog, date, id);
CREATE INDEX IF NOT EXISTS posts_by_part ON posts (part, offset);
CREATE INDEX IF NOT EXISTS dropped_posts ON posts (verdict, id) WHERE verdict NOT NULL;
CREATE INDEX IF NOT EXISTS doubtful_posts ON posts (id) WHERE doubts NOT NULL;
CREATE TABLE IF NOT EXISTS parts (
    name TEXT PRIMARY KEY, place INTEGER, kept INTEGER, size INTEGER, checksum INTEGER
);
CREATE TABLE IF NOT EXISTS tallies (
    part TEXT, blog TEXT, verdict TEXT, posts INTEGER, comments INTEGER
);
CREATE INDEX IF NOT EXISTS tallies_by_part ON tallies (part);
CREATE TABLE IF NOT EXISTS writers (  -- for pseudonyms: the names before and after the decisions
    blog TEXT, name TEXT, part TEXT, PRIMARY KEY (blog, name, part)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS writers_by_part ON writers (part)
"""
# A part ends at a post whose id says so, so a change moves no other part's bounds.
_SMALLEST, _ODDS, _LARGEST = 500, 500, 3000

Rows = list[Verdict]


def write_catalogue(
    posts: Curation | None, shard: int, folder: Path, previous: StoredFile | None
) -> StoredFile:
    """The catalogue of a shard's posts. Only parts that `previous` lacks are read or written."""
    names = [_name(shard, rows) for rows in _parts(posts)]
    path = folder / f"{shard:03}-{_digest([_SCHEMA, *names])}.catalogue"
    reusable = _parts_in(previous, folder) if previous else set()
    if (
        previous
        and previous.is_whole(folder)
        and (previous.name, reusable) == (path.name, {*names})
    ):
        return previous
    with draft_of(path, sync=True) as draft:
        if previous and reusable:
            shutil.copyfile(folder / previous.name, draft)
        with closing(connect(draft, _SCHEMA)) as catalogue, catalogue:
            catalogue.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            _keep_only(catalogue, reusable.intersection(names))
            for place, (name, rows) in enumerate(zip(names, _parts(posts), strict=True)):
                if posts and name not in reusable:
                    _add_part(catalogue, posts, folder / f"{name}.records", rows)
                catalogue.execute("UPDATE parts SET place = ? WHERE name = ?", (place, name))
    return StoredFile.of(path)


def _parts(posts: Curation | None) -> Iterator[Rows]:
    part: Rows = []
    for row in posts.verdicts() if posts else ():
        part.append(row)
        may_end = len(part) >= _SMALLEST and zlib.crc32(row["id"].encode()) % _ODDS == 0
        if may_end or len(part) == _LARGEST:
            yield part
            part = []
    if part:
        yield part


def _name(shard: int, rows: Rows) -> str:
    return f"{shard:03}-{_digest([[*row.values()] for row in rows])}"


def _digest(values: object) -> str:
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=10).hexdigest()


def _parts_in(catalogue: StoredFile, folder: Path) -> set[str]:
    """The names of a catalogue's parts whose files are there, and of the right size."""
    if not catalogue.is_whole(folder):
        return set()
    with closing(connect_immutable(folder / catalogue.name)) as database:
        sizes = dict(database.execute("SELECT name, size FROM parts"))
    paths = {name: folder / f"{name}.records" for name in sizes}
    return {n for n, path in paths.items() if path.exists() and path.stat().st_size == sizes[n]}


def _keep_only(catalogue: sqlite3.Connection, names: set[str]) -> None:
    for (name,) in catalogue.execute("SELECT name FROM parts").fetchall():
        if name not in names:
            catalogue.execute("DELETE FROM posts WHERE part = ?", (name,))
            catalogue.execute("DELETE FROM tallies WHERE part = ?", (name,))
            catalogue.execute("DELETE FROM writers WHERE part = ?", (name,))
            catalogue.execute("DELETE FROM parts WHERE name = ?", (name,))


def _add_part(catalogue: sqlite3.Connection, posts: Curation, path: Path, rows: Rows) -> None:
    store = posts.store
    writers: set[tuple[str, str]] = set()
    with atomic_write(path) as stream:
        for row in rows:
            record = store.packed(row["id"])
            try:
                post = json.loads(zlib.decompress(record))
            except (zlib.error, ValueError):
                raise store.garbled(row["id"]) from None
            writers.update((row["blog"], name) for name in _writers(post))
            if posts.changes(row["blog"], row["id"]):
                post = to_stored(posts.apply(from_stored(post)))
                writers.update((row["blog"], name) for name in _writers(post))
                record = zlib.compress(json.dumps(post, ensure_ascii=False).encode(), 1)
            values = row | {name: post[name] for name in ("url", "title", "author")}
            values |= {"part": path.stem, "offset": stream.tell(), "length": len(record)}
            values |= {
                "language": post["language"],
                "comments": len(post["comments"]),
                "doubts": " ".join(post["doubts"]) or None,
            }
            columns, marks = ", ".join(values), ", :".join(values)
            catalogue.execute(f"INSERT INTO posts ({columns}) VALUES (:{marks})", values)
            stream.write(record)
    catalogue.executemany(
        "INSERT INTO writers VALUES (?, ?, ?)", ((*each, path.stem) for each in sorted(writers))
    )
    _, size, checksum = StoredFile.of(path)
    kept = sum(row["verdict"] is None for row in rows)
    catalogue.execute(
        "INSERT INTO parts VALUES (?, NULL, ?, ?, ?)", (path.stem, kept, size, checksum)
    )
    catalogue.execute(
        """INSERT INTO tallies SELECT part, blog, verdict, count(*), sum(comments) FROM posts
        WHERE part = ? GROUP BY blog, verdict""",
        (path.stem,),
    )


def _writers(post: dict[str, Any]) -> Iterator[str]:
    """The names in a stored post. The author of a pingback is the title of a page, and no name."""
    commenters = (each["author"] for each in post["comments"] if each["type"] != "pingback")
    return filter(None, (*(post["authors"] or [post["author"]]), *commenters))
