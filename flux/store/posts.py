"""The writer's database of one shard's posts, kept and dropped alike.

Readers never open it: they see the snapshot that is published from it.

A post's *verdict* is why it is dropped. A *flaw* is a verdict that extraction gave, such as
`truncated`, which no setting changes. Selection gives the verdicts of the posts without a flaw.
"""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from sqlite3 import Row
from typing import NamedTuple, Self

from extract.model import Post
from extract.record import from_stored, to_stored
from flux.errors import DamagedCorpus
from flux.store import extraction_tables
from flux.store.database import connect

_SCHEMA = """
CREATE TABLE IF NOT EXISTS posts (  -- narrow, so that filters can scan it quickly
    id TEXT PRIMARY KEY,
    blog TEXT NOT NULL,
    date TEXT,
    revision TEXT NOT NULL,  -- hash of the record
    verdict TEXT,            -- why it is dropped; NULL if it is kept
    detail TEXT,
    duplicate_of TEXT,
    flaw TEXT,               -- the verdict of extraction, which no setting changes
    flaw_detail TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS posts_in_order ON posts (blog, date, id);
CREATE TABLE IF NOT EXISTS records (id TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS sketches (  -- outlive a new extraction that gives the same post
    id TEXT PRIMARY KEY,
    blog TEXT NOT NULL,
    revision TEXT NOT NULL,
    version TEXT NOT NULL,   -- of the algorithms that made it
    traits TEXT NOT NULL,
    digest BLOB NOT NULL,
    signature BLOB
);
CREATE INDEX IF NOT EXISTS sketches_by_blog ON sketches (blog);
CREATE TABLE IF NOT EXISTS blogs (blog TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID
"""
_SELECT_POSTS = (
    "SELECT id, record, verdict, detail, duplicate_of FROM posts JOIN records USING (id)"
)
_SKETCHES_PER_COMMIT = 1000
_MOST_UNCOMMITTED = 16_000_000  # bytes of records and pieces, which wait in memory


class GarbledPost(DamagedCorpus):
    """A record in the writer's database is not as it was written. It can be extracted again."""


class Sketch(NamedTuple):
    """A post's traits and hashes, with which selection can run without reading the text again."""

    traits: str  # for the filters, in JSON
    digest: bytes  # of the text, to find exact copies
    signature: bytes | None  # its MinHash, to find near copies


class PostStore:
    """One file of posts/, as a context manager. Only the shard's owner may pass `write`."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.path = path
        self.database = connect(path, f"{_SCHEMA}; {extraction_tables.SCHEMA}" if write else None)
        # Changes wait in memory, up to 48 MB, so that as a rule only a commit locks the file.
        self.database.execute("PRAGMA cache_spill = 12000")
        self.uncommitted = 0  # bytes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def stamps(self) -> dict[str, str]:
        """For each blog, a stamp of the input of its last extraction; empty while unfinished."""
        return dict(self.database.execute("SELECT blog, stamp FROM blogs"))

    def commit_if_due(self) -> None:
        """Commit if much is waiting. Call this only where a killed run could be resumed."""
        if self.uncommitted > _MOST_UNCOMMITTED:
            self.database.commit()
            self.uncommitted = 0

    def set_stamp(self, blog: str, stamp: str) -> None:
        self.database.execute("REPLACE INTO blogs VALUES (?, ?)", (blog, stamp))

    def put(self, blog: str, post: Post) -> None:
        """Add or replace a post by its `id`. Its verdict stays, unless its flaw changes."""
        record = json.dumps(to_stored(post), ensure_ascii=False).encode()
        revision = hashlib.blake2b(record, digest_size=8).hexdigest()
        packed = zlib.compress(record, 1)
        if packed == self.packed(post.id or ""):
            return
        values = {
            "id": post.id,
            "blog": blog,
            "date": post.date,
            "revision": revision,
            "flaw": post.drop,
            "detail": post.drop_detail,
        }
        update = """UPDATE posts SET (blog, date, revision) = (:blog, :date, :revision)
            WHERE id = :id AND (flaw, flaw_detail) IS (:flaw, :detail)"""
        insert = """REPLACE INTO posts
            (id, blog, date, revision, verdict, detail, duplicate_of, flaw, flaw_detail)
            VALUES (:id, :blog, :date, :revision, :flaw, :detail, NULL, :flaw, :detail)"""
        if self.database.execute(update, values).rowcount == 0:
            self.database.execute(insert, values)
        self.database.execute("REPLACE INTO records VALUES (?, ?)", (post.id, packed))
        self.database.execute(
            "DELETE FROM sketches WHERE id = :id AND revision != :revision", values
        )
        self.uncommitted += len(packed)

    def delete(self, identifiers: Iterable[str]) -> None:
        rows = [(identifier,) for identifier in identifiers]
        for table in ("posts", "records", "sketches"):
            self.database.executemany(f"DELETE FROM {table} WHERE id = ?", rows)

    def identifiers(self, blog: str) -> set[str]:
        rows = self.database.execute("SELECT id FROM posts WHERE blog = ?", (blog,))
        return {row[0] for row in rows}

    def remove_blog(self, blog: str) -> None:
        with self.database:
            self.delete(self.identifiers(blog))
            extraction_tables.forget_extraction(self.database, blog)

    def drop_garbled(self) -> None:
        """Delete the posts that cannot be read, so that the next extraction makes them again."""
        with self.database:
            for identifier, blog in self.database.execute("SELECT id, blog FROM posts").fetchall():
                if not self.extracted(identifier):
                    self.delete([identifier])
                    self.set_stamp(blog, "")

    def extracted(self, identifier: str) -> Post | None:
        """A post as extraction gave it, without a verdict; None if it is missing or garbled."""
        try:
            return from_stored(json.loads(zlib.decompress(self.packed(identifier))))
        except (zlib.error, ValueError):
            return None

    def garbled(self, identifier: str) -> GarbledPost:
        """The error to raise for a post whose record cannot be read."""
        cause = f"posts/{self.path.name} is damaged where it holds {identifier}"
        return GarbledPost(self.path.parent.parent, cause)

    def posts(self, *, dropped: bool = False, blog: str | None = None) -> Iterator[Post]:
        """The kept posts, and on request the dropped ones too, by blog and then by date."""
        where = "TRUE" if dropped else "verdict IS NULL"
        if blog:
            where += " AND blog = :blog"
        query = f"{_SELECT_POSTS} WHERE {where} ORDER BY blog, date, id"
        return map(self._post, self.database.execute(query, {"blog": blog}))

    def revisions(self) -> Iterator[tuple[str, str]]:
        """The id and revision of each kept post, in the order of `posts`."""
        query = "SELECT id, revision FROM posts WHERE verdict IS NULL ORDER BY blog, date, id"
        return ((row["id"], row["revision"]) for row in self.database.execute(query))

    def verdicts(self) -> Iterator[Row]:
        """Of every post, in order: blog, id, date, revision, verdict, detail, and duplicate_of."""
        columns = "blog, id, date, revision, verdict, detail, duplicate_of"
        return self.database.execute(f"SELECT {columns} FROM posts ORDER BY blog, date, id")

    def get(self, identifier: str) -> Post | None:
        row = self.database.execute(f"{_SELECT_POSTS} WHERE id = ?", (identifier,)).fetchone()
        return self._post(row) if row else None

    def _post(self, row: Row) -> Post:
        try:
            return unpack_post(row["record"], row)
        except (zlib.error, ValueError, TypeError):
            raise self.garbled(row["id"]) from None

    def packed(self, identifier: str) -> bytes:
        """The record of a post as it is stored; empty if it is missing."""
        query = "SELECT record FROM records WHERE id = ?"
        row = self.database.execute(query, (identifier,)).fetchone()
        return row[0] if row and isinstance(row[0], bytes) else b""

    def update_sketches(self, version: str, sketch: Callable[[Post], Sketch]) -> None:
        """Sketch each flawless post that has no sketch of this revision and version."""
        missing = """
            SELECT id, blog, revision FROM posts WHERE id > :after AND flaw IS NULL AND NOT EXISTS (
                SELECT 1 FROM sketches
                WHERE id = posts.id AND revision = posts.revision AND version = :version
            ) ORDER BY id LIMIT :limit"""
        after = ""
        while True:
            values = {"after": after, "version": version, "limit": _SKETCHES_PER_COMMIT}
            batch = self.database.execute(missing, values).fetchall()
            if not batch:
                return
            with self.database as database:
                for identifier, blog, revision in batch:
                    post = self.extracted(identifier)
                    if post is None:
                        raise self.garbled(identifier)
                    database.execute(
                        "INSERT OR REPLACE INTO sketches VALUES (?, ?, ?, ?, ?, ?, ?)",
                        (identifier, blog, revision, version, *sketch(post)),
                    )
                    self.commit_if_due()
            after = batch[-1]["id"]

    def sketches(self) -> Iterator[tuple[str, str, str | None, Sketch]]:
        """The id, blog, date and sketch of each flawless post."""
        query = """SELECT id, posts.blog, date, traits, digest, signature
            FROM posts CROSS JOIN sketches USING (id, revision) ORDER BY id"""
        for identifier, blog, date, *sketch in self.database.execute(query):
            yield identifier, blog, date, Sketch(*sketch)

    def dropped(self) -> Iterator[tuple[str | None, ...]]:
        """The id, verdict, detail and duplicate_of of each post that selection has dropped."""
        query = """SELECT id, verdict, detail, duplicate_of FROM posts
            WHERE flaw IS NULL AND verdict NOT NULL ORDER BY id"""
        return map(tuple, self.database.execute(query))

    def set_verdicts(self, verdicts: Iterable[Sequence[str | None]]) -> None:
        """Drop these posts (id, verdict, detail, duplicate_of) and keep all other flawless ones.

        All or nothing; and if no verdict changes, the file does not either.
        """
        with self.database as database:
            database.execute("CREATE TEMP TABLE new (id TEXT PRIMARY KEY, why, detail, original)")
            database.executemany("INSERT INTO new VALUES (?, ?, ?, ?)", verdicts)
            new = "(SELECT why, detail, original FROM new WHERE id = posts.id)"
            database.execute(
                f"""UPDATE posts SET (verdict, detail, duplicate_of) = {new}
                WHERE flaw IS NULL AND (verdict, detail, duplicate_of) IS NOT {new}"""
            )
            database.execute("DROP TABLE new")


def unpack_post(record: bytes, row: Row) -> Post:
    """The post in a stored record, with the verdict that `row` has for it."""
    verdict = {"drop": row["verdict"], "drop_detail": row["detail"]}
    verdict["duplicate_of"] = row["duplicate_of"]
    return from_stored(json.loads(zlib.decompress(record)) | verdict)
