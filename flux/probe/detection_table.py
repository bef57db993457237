"""The URLs and verdicts of one detection, in a database that moves to disk as it grows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from detect.address import split
from detect.offline import Hint, judge_url, read_url
from detect.urls import blog_key, host_key, url_key
from detect.verdict import Answer, Verdict
from flux.store.database import connect_temporary

_SCHEMA = """
CREATE TABLE rows (
    number INTEGER PRIMARY KEY,
    url TEXT,
    host TEXT,
    stored TEXT UNIQUE,  -- the URL again, if it is from an archive, where it may come many times
    confidence REAL,
    verdict TEXT         -- JSON; NULL until it is known
);
CREATE INDEX rows_by_host ON rows (host, number);
CREATE TABLE hints (host, base, name, key, PRIMARY KEY (host, base, name, key)) WITHOUT ROWID;
CREATE TABLE blogs (key TEXT PRIMARY KEY, base TEXT) WITHOUT ROWID
"""


@dataclass(frozen=True, slots=True)
class Detection:
    """Whether one URL is on a WordPress blog, and on which."""

    url: str
    wordpress: Answer  # yes, no or unknown
    confidence: float  # that it is WordPress, from 0 to 1
    blog: str | None  # the base URL; only a guess unless `wordpress` is yes
    evidence: tuple[str, ...]


class DetectionTable:
    """Takes verdicts in any order, and gives the rows back in the order of the input."""

    def __init__(self) -> None:
        self._database = connect_temporary(any_thread=True)
        self._database.executescript(_SCHEMA)
        self._weak_hints = lru_cache(1024)(self._count_weak_hints)
        self._last_given = 0  # the number of the last row that was given back

    def close(self) -> None:
        self._database.close()

    def count_waiting(self) -> int:
        query = "SELECT count(*) FROM rows WHERE verdict IS NULL"
        return int(self._database.execute(query).fetchone()[0])

    def add(self, url: str, *, probe: bool) -> None:
        """Add a row that waits for a probe or, without `probe`, is judged from URLs alone."""
        verdict = None if probe else _pack(Verdict(wordpress="unknown"))
        row = (url, host_key(url), verdict)
        self._database.execute("INSERT INTO rows (url, host, verdict) VALUES (?, ?, ?)", row)
        self._add_hint(url, read_url(url))

    def add_stored(self, url: str, verdict: Verdict) -> None:
        """Add a response from an archive. Of several for one URL, the most telling counts."""
        weight = verdict.confidence
        if verdict.wordpress == "no":
            weight += 0.001  # at the same confidence, a no tells more than an unknown
        self._database.execute(
            """INSERT INTO rows VALUES (NULL, :url, :host, :url, :weight, :verdict)
            ON CONFLICT DO UPDATE SET confidence = :weight, verdict = :verdict
            WHERE :weight > confidence""",
            {"url": url, "host": host_key(url), "weight": weight, "verdict": _pack(verdict)},
        )
        self._add_hint(url, Hint("same-blog", verdict.blog) if verdict.blog else read_url(url))

    def waiting_hosts(self) -> Iterator[str]:
        """The hosts with waiting rows, in the order of the input."""
        self._database.execute(
            """CREATE TABLE hosts AS
            SELECT host FROM rows WHERE verdict IS NULL GROUP BY host ORDER BY min(number)"""
        )
        return (host for (host,) in self._database.execute("SELECT host FROM hosts"))

    def waiting_rows(self, host: str, after: int, limit: int) -> list[tuple[int, str]]:
        query = """SELECT number, url FROM rows
            WHERE host = ? AND number > ? AND verdict IS NULL ORDER BY number LIMIT ?"""
        return self._database.execute(query, (host, after, limit)).fetchall()

    def set_verdict(self, number: int, verdict: Verdict) -> None:
        update = "UPDATE rows SET verdict = ? WHERE number = ?"
        self._database.execute(update, (_pack(verdict), number))

    def take_ready(self) -> Iterator[Detection]:
        """The rows not given before, up to the first that still waits."""
        query = "SELECT number, url, verdict FROM rows WHERE number > ? ORDER BY number LIMIT 1"
        while row := self._database.execute(query, (self._last_given,)).fetchone():
            number, url, packed = row
            if packed is None:
                return
            self._last_given = number
            answer, confidence, blog, evidence = json.loads(packed)
            yield self._completed(Detection(url, answer, confidence, blog, tuple(evidence)))

    def _completed(self, row: Detection) -> Detection:
        """`row` with a guess from the host's URLs if it is unknown, and its blog's usual URL."""
        if row.wordpress == "unknown":
            guess = judge_url(row.url, self._hints(row.url))
            confidence = max(row.confidence, guess.confidence)
            evidence = tuple(dict.fromkeys(row.evidence + guess.evidence))
            row = Detection(row.url, guess.wordpress, confidence, guess.blog, evidence)
        if row.wordpress != "yes" or not row.blog:
            return row
        # With or without www, by http or https: the first spelling stands for all.
        first = "INSERT INTO blogs VALUES (?, ?) ON CONFLICT DO UPDATE SET key = key RETURNING base"
        [(base,)] = self._database.execute(first, (blog_key(row.blog), row.blog))
        return replace(row, blog=base)

    def _add_hint(self, url: str, hint: Hint | None) -> None:
        """A certain hint is stored once for its blog. Weak hints add up, so once for each URL."""
        if hint is None:
            return
        if hint.certain:
            base, key = blog_key(hint.base or ""), ""
        else:
            base, key = "", url_key(url)
        insert = "INSERT OR IGNORE INTO hints VALUES (?, ?, ?, ?)"
        self._database.execute(insert, (host_key(url), base, hint.name, key))

    def _hints(self, url: str) -> dict[Hint, int]:
        """The weak hints of the host, and the certain ones of the nearest blog above `url`."""
        address = split(url)
        query = "SELECT name FROM hints WHERE host = ? AND base = ?"
        for depth in range(len(address.segments), -1, -1):
            base = address.folder(depth)
            certain = self._database.execute(query, (address.host, blog_key(base))).fetchall()
            if certain:
                return self._weak_hints(address.host) | {Hint(name, base): 1 for (name,) in certain}
        return self._weak_hints(address.host)

    def _count_weak_hints(self, host: str) -> dict[Hint, int]:
        query = "SELECT name, count(*) FROM hints WHERE host = ? AND base = '' GROUP BY name"
        return {Hint(name, None): count for name, count in self._database.execute(query, (host,))}


def _pack(verdict: Verdict) -> str:
    return json.dumps([verdict.wordpress, verdict.confidence, verdict.blog, verdict.evidence])
