"""The extracted posts of one shard, kept and dropped alike."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from sqlite3 import Row
from typing import Self

from extract.model import Post
from extract.record import from_stored, to_stored
from flux.corpus.database import connect

_SCHEMA = """
CREATE TABLE IF NOT EXISTS posts (  -- narrow, so that filters can scan it quickly
    id TEXT PRIMARY KEY,
    blog TEXT NOT NULL,
    date TEXT,
    revision TEXT NOT NULL,  -- hash of the record
    verdict TEXT,            -- why it is dropped; NULL if it is kept
    detail TEXT,
    duplicate_of TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS posts_in_order ON posts (blog, date, id);
CREATE TABLE IF NOT EXISTS records (id TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS blogs (blog TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID
"""
_WHOLE = "SELECT record, verdict, detail, duplicate_of FROM posts JOIN records USING (id)"


class PostStore:
    """A context manager. Only the shard's owner may open it with `write`."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.database = connect(path, _SCHEMA if write else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def stamps(self) -> dict[str, str]:
        """For each blog, what its posts were extracted from."""
        return dict(self.database.execute("SELECT blog, stamp FROM blogs"))

    def replace_blog(self, blog: str, posts: Iterable[Post], stamp: str = "") -> None:
        """Make `posts` the blog's posts, all or nothing. Each needs an `id`."""
        with self.database as database:
            self._delete(blog)
            for post in posts:
                record = json.dumps(to_stored(post), ensure_ascii=False).encode()
                revision = hashlib.blake2b(record, digest_size=8).hexdigest()
                database.execute(
                    "INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?, NULL)",
                    (post.id, blog, post.date, revision, post.drop, post.drop_detail),
                )
                database.execute(
                    "INSERT INTO records VALUES (?, ?)", (post.id, zlib.compress(record, 1))
                )
            database.execute("INSERT INTO blogs VALUES (?, ?)", (blog, stamp))

    def remove_blog(self, blog: str) -> None:
        with self.database:
            self._delete(blog)

    def _delete(self, blog: str) -> None:
        of_blog = "SELECT id FROM posts WHERE blog = ?"
        self.database.execute(f"DELETE FROM records WHERE id IN ({of_blog})", (blog,))
        self.database.execute("DELETE FROM posts WHERE blog = ?", (blog,))
        self.database.execute("DELETE FROM blogs WHERE blog = ?", (blog,))

    def posts(self, *, dropped: bool = False, blog: str | None = None) -> Iterator[Post]:
        """The kept posts, and on request the dropped ones too, by blog and then by date."""
        where = "1" if dropped else "verdict IS NULL"
        where += " AND blog = :blog" if blog else ""
        query = f"{_WHOLE} WHERE {where} ORDER BY blog, date, id"
        return map(_post, self.database.execute(query, {"blog": blog}))

    def get(self, identifier: str) -> Post | None:
        row = self.database.execute(f"{_WHOLE} WHERE id = ?", (identifier,)).fetchone()
        return _post(row) if row else None


def _post(row: Row) -> Post:
    verdict = {"drop": row[1], "drop_detail": row[2], "duplicate_of": row[3]}
    return from_stored(json.loads(zlib.decompress(row[0])) | verdict)
