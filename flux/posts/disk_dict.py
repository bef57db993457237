"""A dictionary that spills to disk, since one blog can be larger than memory."""

import pickle
from collections.abc import Iterator
from typing import Generic, TypeVar

from flux.posts.packing import pickled
from flux.store.database import connect_temporary

Value = TypeVar("Value")


class DiskDict(Generic[Value]):
    """It is gone once closed."""

    def __init__(self) -> None:
        self._database = connect_temporary()
        self._database.executescript(
            "PRAGMA journal_mode = OFF; CREATE TABLE spool (key TEXT PRIMARY KEY, value BLOB)"
        )

    def put(self, key: str, value: Value) -> None:
        row = (key, pickled(value))
        self._database.execute("REPLACE INTO spool VALUES (?, ?)", row)

    def get(self, key: str) -> Value | None:
        row = self._database.execute("SELECT value FROM spool WHERE key = ?", (key,)).fetchone()
        return pickle.loads(row[0]) if row else None

    def values(self) -> Iterator[Value]:
        rows = self._database.execute("SELECT value FROM spool ORDER BY key")
        return (pickle.loads(row[0]) for row in rows)

    def close(self) -> None:
        self._database.close()
