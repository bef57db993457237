"""The hosts that a search has drawn, with what their checks showed. It lets a search resume."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from enum import IntEnum
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from flux.errors import FluxError
from flux.find.host_check import CheckedHost, HostOutcome
from flux.store.database import connect

_SCHEMA = """
CREATE TABLE IF NOT EXISTS hosts (
    key TEXT PRIMARY KEY, url TEXT, source TEXT, stated INTEGER, stretch INTEGER,
    round INTEGER, rank INTEGER,  -- the order of checking
    outcome TEXT, blog TEXT, last_post TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS hosts_in_order ON hosts (round, rank);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT)
"""
_PAGE = 1000  # rows that are read at a time


class StatedLanguage(IntEnum):
    """What an index says of a host's pages. If two sources differ, the higher value holds."""

    UNKNOWN = 0
    OTHER = 1
    WANTED = 2


class DrawnHost(NamedTuple):
    key: str  # as an index sorts hosts: `com,wordpress,anna)`
    url: str
    source: str
    stated: StatedLanguage = StatedLanguage.UNKNOWN
    stretch: int = 0  # of the sampling frame


def seeded_hash(seed: int, text: str) -> int:
    """A random number that is the same in every run with this seed."""
    return int.from_bytes(blake2b(f"{seed} {text}".encode(), digest_size=7).digest())


class Candidates:
    """Hosts come in rounds, and are checked in a random order within each round.

    A host counts only in the first round that has it, however many sources name it.
    """

    def __init__(self, path: Path, seed: int) -> None:
        self._seed = seed
        try:
            self._database = connect(path, _SCHEMA, patience=0)
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL; "
                "BEGIN EXCLUSIVE; COMMIT"
            )
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            raise FluxError("The same search is already running.") from error

    def close(self) -> None:
        """Keep the outcomes so far, also if the search was interrupted."""
        self._database.commit()
        self._database.close()

    def commit(self) -> None:
        self._database.commit()

    def note(self, name: str, default: Any = None) -> Any:
        row = self._database.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_note(self, name: str, value: Any) -> None:
        self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))
        self.commit()

    def add(self, round_number: int, hosts: Iterable[DrawnHost]) -> None:
        self._database.executemany(
            """INSERT INTO hosts (key, url, source, stated, stretch, round, rank)
            VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE
            SET url = excluded.url, source = excluded.source, stated = excluded.stated
            WHERE round = excluded.round AND stated < excluded.stated""",
            ((*host, round_number, seeded_hash(self._seed, host.key)) for host in hosts),
        )

    def set_outcome(self, key: str, checked: CheckedHost) -> None:
        update = "UPDATE hosts SET outcome = ?, blog = ?, last_post = ? WHERE key = ?"
        self._database.execute(update, (*checked, key))

    def in_order(self, round_number: int) -> Iterator[tuple[DrawnHost, CheckedHost | None]]:
        """A round's hosts in the order of checking, each with its outcome if it has one."""
        query = """SELECT * FROM hosts WHERE round = ? AND (rank, key) > (?, ?)
            ORDER BY rank, key LIMIT ?"""
        after = (-1, "")
        while rows := self._database.execute(query, (round_number, *after, _PAGE)).fetchall():
            for row in rows:
                stated = StatedLanguage(row["stated"])
                host = DrawnHost(row["key"], row["url"], row["source"], stated, row["stretch"])
                outcome = row["outcome"] and HostOutcome(row["outcome"])
                yield host, CheckedHost(outcome, row["blog"], row["last_post"]) if outcome else None
            after = (rows[-1]["rank"], rows[-1]["key"])

    def count(self, round_number: int) -> int:
        query = "SELECT count(*) FROM hosts WHERE round = ?"
        return int(self._database.execute(query, (round_number,)).fetchone()[0])
