"""Pieces, the units into which captures are cut, and their store in the writer's database.

One API answer tells of many posts, and one post is told of by many captures. So each capture is
read once and cut into *pieces*, each about one post or about the whole blog. A piece has *keys*:
the ids and URLs that it concerns. Pieces joined by their keys form a *bundle*, from which a post
is merged. When a piece comes or goes its keys become *pending*, and only their bundles are merged
again. A *reading* is the row that records a capture and owns its pieces.
"""

import hashlib
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from detect.urls import url_key
from flux.posts.packing import GarbledPiece, pack, unpack
from flux.store.captures import CaptureEntry
from flux.store.posts import PostStore
from flux.store.state import Skip

log = logging.getLogger(__name__)

Key = int | str  # WordPress's number of a post, the key of a URL, or a `comment_key`

Value = TypeVar("Value")

_OLDEST_FIRST = "ORDER BY time, capture, pieces.id"  # the same however the captures came in
_WITH_READINGS = "CROSS JOIN readings ON readings.id = reading"
# Follows the links from a key to its pieces, from those to their other keys, and so on.
_BUNDLE = f"""
WITH RECURSIVE reached (key) AS (
    VALUES (?) UNION SELECT other.key FROM reached CROSS JOIN links USING (key)
    CROSS JOIN links AS other USING (piece)
)
SELECT key, pieces.id FROM reached CROSS JOIN links USING (key)
CROSS JOIN pieces ON pieces.id = piece {_WITH_READINGS} {_OLDEST_FIRST}"""


class Piece(NamedTuple):
    """A part of a capture. It concerns the posts that its keys name, or without keys the blog.

    `value` is made of plain values, dates, and flux's own dataclasses, named tuples and enums.
    """

    value: object
    keys: tuple[Key, ...] = ()
    label: str | None = None  # an author or a skip's reason, for SQL, which cannot unpack `value`

    @classmethod
    def of_skip(cls, url: str, reason: str, detail: str = "") -> "Piece":
        return cls(Skip(_printable(url), reason, _printable(detail)), label=reason)


def post_keys(post_id: int | None, *urls: str | None) -> tuple[Key, ...]:
    """The keys of a post with this id and these URLs, each once."""
    keys = [post_id, *(url_key(url) for url in urls if url)]
    return tuple(dict.fromkeys(key for key in keys if key))


def comment_key(comment_id: int | None) -> Key:
    return f"#comment-{comment_id}"


@contextmanager
def skip_on_error(url: str, skips: list[Skip]) -> Iterator[None]:
    """Turn an error in the block into a skip of the record at `url`, appended to `skips`.

    One odd record must not stop a build. Errors of the disk, the database or memory are not the
    record's fault, so they are raised.
    """
    try:
        yield
    except (OSError, sqlite3.Error, MemoryError, GarbledPiece):
        raise
    except Exception as error:
        url, cause = _printable(url), _printable(f"{type(error).__name__}: {error}")
        log.warning("%s could not be extracted: %s", url, cause)
        log.debug("The fault is here:", exc_info=True)
        skips.append(Skip(url, "error", cause))


def _printable(text: str) -> str:
    """`text` with escapes for control characters, which a blog could aim at the terminal."""
    return text if text.isprintable() else repr(text)[1:-1]


class Bundle(NamedTuple):
    """Pieces that are joined by their keys: as a rule, all that is known of one post."""

    keys: set[int]
    pieces: list[int]  # from the oldest to the newest


class PieceStore:
    """The readings, pieces and pending keys of one blog.

    Each change marks its keys pending in the same transaction, so a killed run forgets no work.
    """

    def __init__(self, store: PostStore, blog: str) -> None:
        self.store, self.blog, self._database = store, blog, store.database

    def hashed(self, key: Key) -> int:
        """The number under which a key is stored. It includes the blog, as blogs share tables."""
        name = f"{self.blog} {key!r}".encode()
        return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), signed=True)

    def add(self, reading: int, pieces: Iterable[Piece]) -> None:
        """Store the pieces of a capture, which then counts as read."""
        insert = "INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?)"
        for value, keys, label in pieces:
            packed = pack(value)
            row = (reading, self.blog, type(value).__name__, label, packed)
            piece_id = self._database.execute(insert, row).lastrowid
            hashed_keys = [self.hashed(key) for key in keys]
            links = [(key, piece_id) for key in hashed_keys]
            self._database.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", links)
            self.mark_pending(hashed_keys[:1])  # one key is enough to find the whole bundle
            self.store.uncommitted += len(packed)
        self._database.execute("UPDATE readings SET unread = 0 WHERE id = ?", (reading,))

    def mark_unread(self, reading: int) -> None:
        """Delete the pieces of a capture, so that it is read again."""
        its_links = "FROM links WHERE piece IN (SELECT id FROM pieces WHERE reading = ?)"
        keys = self._database.execute(f"SELECT key {its_links}", (reading,))
        self.mark_pending(key for (key,) in keys)
        self._database.execute(f"DELETE {its_links}", (reading,))
        self._database.execute("DELETE FROM pieces WHERE reading = ?", (reading,))
        self._database.execute("UPDATE readings SET unread = 1 WHERE id = ?", (reading,))

    def add_capture(
        self, entry: CaptureEntry, page: str | None, *, is_post: bool, unread: bool
    ) -> None:
        """Record a new capture. `page` is the key of its URL, if it is a page."""
        page_key = None if page is None else self.hashed(page)
        self.execute(
            """INSERT INTO readings VALUES
            (NULL, :blog, :capture, :file, :offset, :time, :status, :page, :is_post, :unread)""",
            capture=entry.id,
            file=entry.file,
            offset=entry.offset,
            time=entry.time,
            status=entry.status,
            page=page_key,
            is_post=is_post,
            unread=unread,
        )
        if page_key:
            self.mark_pending([page_key])

    def forget_capture(self, reading: int) -> None:
        """Delete the reading and the pieces of a capture that was erased from the archive."""
        self.mark_unread(reading)
        query = "SELECT page FROM readings WHERE id = ? AND page NOT NULL"
        self.mark_pending(key for (key,) in self._database.execute(query, (reading,)))
        self._database.execute("DELETE FROM readings WHERE id = ?", (reading,))

    def execute(self, query: str, **values: object) -> Iterator[Any]:
        """Run a statement with these named values and `:blog`, and return its rows."""
        return self._database.execute(query, values | {"blog": self.blog})

    def all_of(self, kind: type[Value]) -> Iterator[Value]:
        """The values of the blog's pieces of this class, from the oldest to the newest."""
        query = f"""SELECT pieces.id FROM pieces {_WITH_READINGS}
            WHERE pieces.blog = :blog AND kind = :kind {_OLDEST_FIRST}"""
        return (self.value(piece) for (piece,) in self.execute(query, kind=kind.__name__))

    def first_of(self, kind: type, key: int) -> int | None:
        """The oldest piece of this class that has the key."""
        query = f"""SELECT piece FROM links CROSS JOIN pieces ON pieces.id = piece {_WITH_READINGS}
            WHERE key = :key AND kind = :kind {_OLDEST_FIRST} LIMIT 1"""
        rows = self.execute(query, key=key, kind=kind.__name__)
        return next((piece for (piece,) in rows), None)

    def place_of(self, piece: int | None) -> tuple[str, int] | None:
        """The file and offset of the capture that a piece was read from."""
        query = f"SELECT file, offset FROM pieces {_WITH_READINGS} WHERE pieces.id = :piece"
        return next(((file, offset) for file, offset in self.execute(query, piece=piece)), None)

    def value(self, piece: int | None) -> Any:
        row = self._database.execute("SELECT value FROM pieces WHERE id = ?", (piece,)).fetchone()
        return unpack(row["value"]) if row else None

    def bundle(self, key: int) -> Bundle:
        """All the keys and pieces that can be reached from one hashed key."""
        rows = self._database.execute(_BUNDLE, (key,)).fetchall()
        keys = {key} | {linked_key for linked_key, _ in rows}
        pieces = list(dict.fromkeys(piece for _, piece in rows))
        return Bundle(keys, pieces)

    def mark_pending(self, keys: Iterable[int]) -> None:
        """Note that the bundles with these hashed keys must be merged again."""
        rows = ((self.blog, key) for key in keys)
        self._database.executemany("INSERT OR IGNORE INTO pending VALUES (?, ?)", rows)

    def pending(self) -> set[int]:
        return {key for (key,) in self.execute("SELECT key FROM pending WHERE blog = :blog")}

    def clear_pending(self) -> None:
        self.execute("DELETE FROM pending WHERE blog = :blog")

    def recall(self, name: str) -> Any:
        """The value that `remember` last stored for the blog under `name`, or None."""
        query = "SELECT value FROM profiles WHERE blog = :blog AND name = :name"
        return next((unpack(packed) for (packed,) in self.execute(query, name=name)), None)

    def remember(self, name: str, value: Value) -> Value | None:
        """Store a value for the whole blog. Returns the previous one, to tell what has changed."""
        previous: Value | None = self.recall(name)
        if previous != value:
            row = (self.blog, name, pack(value))
            self._database.execute("REPLACE INTO profiles VALUES (?, ?, ?)", row)
        return previous
