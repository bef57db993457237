"""A harvest's URLs on disk, with its position. That bounds its memory and lets it resume."""

import json
import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress
from pathlib import Path

from seeds.batch import Position
from seeds.cleaning import Candidate

log = logging.getLogger(__name__)

KEPT_DAYS = 14  # after its last progress, an unfinished harvest is forgotten

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS urls (blog INTEGER, key INTEGER, url TEXT);
CREATE TABLE IF NOT EXISTS state (position TEXT, counts TEXT);
COMMIT;
"""


class Spool:
    """Without a path, or if the path cannot be used, it lasts only as long as this process."""

    def __init__(self, path: Path | None, *, restart: bool = False) -> None:
        try:
            self._open(path, restart)
        except (OSError, sqlite3.Error) as error:
            log.warning("This harvest cannot be resumed: %s: %s.", path, error)
            self._open(None, restart)

    def _open(self, path: Path | None, restart: bool) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            forget_old(path.parent)
        self.path = path
        self._database = sqlite3.connect(path or "", timeout=0)
        self._database.executescript(_SCHEMA)
        if restart:
            self._database.executescript("BEGIN; DELETE FROM urls; DELETE FROM state; COMMIT;")
        state = self._database.execute("SELECT * FROM state").fetchone() or ("{}", "{}")
        self.position: Position = json.loads(state[0])
        self.counts = Counter[str](json.loads(state[1]))
        self.size: int = self._database.execute("SELECT max(rowid) FROM urls").fetchone()[0] or 0

    def add(self, candidates: list[Candidate], position: Position, counts: Counter[str]) -> None:
        """Store a batch and the place after it, both or neither."""
        total = self.counts + counts
        with self._database as database:
            database.executemany("INSERT INTO urls VALUES (?, ?, ?)", candidates)
            state = json.dumps(position), json.dumps(total)
            database.execute("REPLACE INTO state (rowid, position, counts) VALUES (1, ?, ?)", state)
        self.position, self.counts, self.size = position, total, self.size + len(candidates)

    def choose(self, per_blog: int | None) -> tuple[bytearray, Counter[str]]:
        """Mark the first spelling of each URL, and of each blog the URLs with the lowest keys.

        SQLite sorts on disk, so this takes one byte of memory for each URL.
        """
        chosen = bytearray(self.size)
        last_blog = last_key = None
        taken = duplicates = surplus = 0
        for blog, key, row in self._database.execute(
            "SELECT blog, key, rowid FROM urls ORDER BY blog, key, rowid"
        ):
            if blog != last_blog:
                last_blog, last_key, taken = blog, None, 0
            if key == last_key:
                duplicates += 1
            elif taken == per_blog:
                surplus += 1
            else:
                chosen[row - 1] = 1
                taken += 1
            last_key = key
        return chosen, Counter({"duplicate": duplicates, "not sampled": surplus})

    def urls(self, chosen: Iterable[int] | None = None) -> Iterator[str]:
        """In the order in which they were found."""
        rows = self._database.execute("SELECT url FROM urls ORDER BY rowid")
        return (url for (url,) in (rows if chosen is None else compress(rows, chosen)))

    def close(self, *, keep: bool) -> None:
        self._database.close()
        if self.path and not (keep and self.position):
            self.path.unlink(missing_ok=True)


def forget_old(folder: Path) -> None:
    """Delete the unfinished work that has made no progress for `KEPT_DAYS`."""
    for path in folder.glob("*.sqlite*"):
        with suppress(FileNotFoundError):  # another harvest has just finished
            if time.time() - path.stat().st_mtime > KEPT_DAYS * 86400:
                path.unlink()
