"""Which pages their authors have closed to mining, by `noindex` or a TDM reservation.

A page that says so itself never reaches a worker. What one response says of others, as a blog's
home page and tdmrep.json do, may stand in any file. The scan therefore notes it, and the pages
that it covers are left out when the output is written.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from flux.files import draft_of
from flux.mine.part import MinedFile, digest
from flux.responses.wishes import is_closed, wish_key
from flux.store.database import connect, connect_immutable

STEP = "read.wishes"
_SCHEMA = "CREATE TABLE wishes (key TEXT, kind TEXT, value TEXT, PRIMARY KEY (key, kind, value))"


@dataclass(frozen=True, slots=True)
class Wishes:
    """The wishes in all files of a run. It names a file, so that it is cheap to send to a task."""

    path: Path | None = None  # None if there are none
    basis: str = ""

    @classmethod
    def gather(cls, parts: Sequence[MinedFile], folder: Path) -> "Wishes":
        path, basis = folder / "work" / "wishes.sqlite", ""
        with draft_of(path) as draft, closing(connect(draft, _SCHEMA)) as database, database:
            for part in parts:
                for url, wishes in part.pages(STEP):
                    for kind, value in wishes:
                        row = (wish_key(url, kind), kind, json.dumps(value))
                        database.execute("INSERT OR IGNORE INTO wishes VALUES (?, ?, ?)", row)
            for row in database.execute("SELECT * FROM wishes ORDER BY key, kind, value"):
                basis = digest((basis, tuple(row)))
        return cls(path if basis else None, basis)

    @contextmanager
    def test(self) -> Iterator[Callable[[str], bool]]:
        """A function that says whether a URL may be mined."""
        if self.path is None:
            yield lambda _: True
            return
        with closing(connect_immutable(self.path)) as database:

            @lru_cache(maxsize=1 << 12)
            def stated(key: str, kind: str) -> list[Any]:
                query = "SELECT value FROM wishes WHERE key = ? AND kind = ?"
                return [json.loads(value) for (value,) in database.execute(query, (key, kind))]

            yield lambda url: not is_closed(url, stated)
