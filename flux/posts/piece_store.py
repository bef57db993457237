"""The pieces of one blog in the writer's database, and which of them are yet to be merged."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from flux.posts.pieces import Key, Piece, pack, unpack
from flux.store.captures import CaptureEntry
from flux.store.posts import PostStore

Value = TypeVar("Value")

_IN_ORDER = "ORDER BY time, capture, pieces.id"  # the same however the captures came in
_WITH_READINGS = "CROSS JOIN readings ON readings.id = reading"
_BUNDLE = f"""
WITH RECURSIVE reached (key) AS (
    VALUES (?) UNION SELECT other.key FROM reached CROSS JOIN links USING (key)
    CROSS JOIN links AS other USING (piece)
)
SELECT key, pieces.id FROM reached CROSS JOIN links USING (key)
CROSS JOIN pieces ON pieces.id = piece {_WITH_READINGS} {_IN_ORDER}"""


class Bundle(NamedTuple):
    """Pieces that are joined by their keys: as a rule, all that is known of one post."""

    keys: set[int]
    pieces: list[int]  # from the oldest to the newest


class PieceStore:
    """Each change leaves the keys that it touches pending, so a killed run loses none."""

    def __init__(self, store: PostStore, blog: str) -> None:
        self.store, self.blog, self._database = store, blog, store.database

    def hashed(self, key: Key) -> int:
        name = f"{self.blog} {key!r}".encode()
        return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), signed=True)

    def add(self, reading: int, pieces: Iterable[Piece]) -> None:
        for value, keys, label in pieces:
            row = (reading, self.blog, type(value).__name__, label, packed := pack(value))
            number = self._database.execute("INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?)", row)
            links = [(self.hashed(key), number.lastrowid) for key in keys]
            self._database.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", links)
            self.touch(key for key, _ in links[:1])  # which leads to the others
            self.store.uncommitted += len(packed)
        self._database.execute("UPDATE readings SET unread = 0 WHERE id = ?", (reading,))

    def mark_unread(self, reading: int) -> None:
        """Delete the pieces of a capture."""
        theirs = "FROM links WHERE piece IN (SELECT id FROM pieces WHERE reading = ?)"
        self.touch(key for (key,) in self._database.execute(f"SELECT key {theirs}", (reading,)))
        self._database.execute(f"DELETE {theirs}", (reading,))
        self._database.execute("DELETE FROM pieces WHERE reading = ?", (reading,))
        self._database.execute("UPDATE readings SET unread = 1 WHERE id = ?", (reading,))

    def enter(self, entry: CaptureEntry, page: str | None, *, is_post: bool, unread: bool) -> None:
        """Note a new capture. `page` is the key of its URL, if it is a page."""
        key = None if page is None else self.hashed(page)
        row = (self.blog, entry.id, entry.file, entry.offset, entry.time, entry.status, key)
        query = "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.execute(query, (*row, is_post, unread))
        self.touch([key] if key else [])

    def strike(self, reading: int) -> None:
        """Forget a capture that has been erased."""
        self.mark_unread(reading)
        query = "SELECT page FROM readings WHERE id = ? AND page NOT NULL"
        self.touch(key for (key,) in self._database.execute(query, (reading,)))
        self._database.execute("DELETE FROM readings WHERE id = ?", (reading,))

    def select(self, query: str, **values: object) -> Iterator[Any]:
        """The rows of a query, which may name `:blog`."""
        return self._database.execute(query, values | {"blog": self.blog})

    def all_of(self, kind: type[Value]) -> Iterator[Value]:
        """The values of this class, from the oldest to the newest."""
        query = f"""SELECT pieces.id FROM pieces {_WITH_READINGS}
            WHERE pieces.blog = :blog AND kind = :kind {_IN_ORDER}"""
        return (self.value(row[0]) for row in self.select(query, kind=kind.__name__))

    def first_of(self, kind: type, key: int) -> int | None:
        """The oldest piece of this class that has the key."""
        query = f"""SELECT piece FROM links CROSS JOIN pieces ON pieces.id = piece {_WITH_READINGS}
            WHERE key = :key AND kind = :kind {_IN_ORDER} LIMIT 1"""
        return next((row[0] for row in self.select(query, key=key, kind=kind.__name__)), None)

    def place_of(self, piece: int | None) -> tuple[str, int] | None:
        """The file and offset of the capture that a piece was read from."""
        query = f"SELECT file, offset FROM pieces {_WITH_READINGS} WHERE pieces.id = :piece"
        return next(((row[0], row[1]) for row in self.select(query, piece=piece)), None)

    def value(self, piece: int | None) -> Any:
        row = self._database.execute("SELECT value FROM pieces WHERE id = ?", (piece,)).fetchone()
        return unpack(row[0]) if row else None

    def bundle(self, key: int) -> Bundle:
        rows = self._database.execute(_BUNDLE, (key,)).fetchall()
        return Bundle({key, *(row[0] for row in rows)}, list({row[1]: None for row in rows}))

    def touch(self, keys: Iterable[int]) -> None:
        rows = ((self.blog, key) for key in keys)
        self._database.executemany("INSERT OR IGNORE INTO pending VALUES (?, ?)", rows)

    def pending(self) -> set[int]:
        return {key for (key,) in self.select("SELECT key FROM pending WHERE blog = :blog")}

    def settle(self) -> None:
        self.select("DELETE FROM pending WHERE blog = :blog")

    def recall(self, name: str) -> Any:
        """A value that holds for the whole blog, as it was last remembered; or None."""
        query = "SELECT value FROM profiles WHERE blog = :blog AND name = :name"
        return next((unpack(row[0]) for row in self.select(query, name=name)), None)

    def swap(self, name: str, value: Value) -> Value | None:
        """Remember `value`, and return the one before it."""
        if (old := self.recall(name)) != value:
            row = (self.blog, name, pack(value))
            self._database.execute("REPLACE INTO profiles VALUES (?, ?, ?)", row)
        before: Value | None = old
        return before
