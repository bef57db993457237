"""Counts from one task, and their sum over all tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from flux.store.database import connect_temporary

TOP = 50

Row = tuple[str, str, int, list[str]]  # group, name, count, domains


class Tally:
    """How often, and on which domains, each name of a group occurs."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._domains: defaultdict[tuple[str, str], set[str]] = defaultdict(set)

    def add(self, group: str, name: str, count: int = 1, *, domain: str | None = None) -> None:
        self._counts[group, name] += count
        if domain is not None:
            self._domains[group, name].add(domain)

    def count(self, group: str, name: str) -> int:
        return self._counts[group, name]

    def rows(self) -> list[Row]:
        return [(*key, n, sorted(self._domains.get(key, ()))) for key, n in self._counts.items()]


class Totals:
    """A sum of tallies, in a temporary local database: a crawl's domains outgrow the memory."""

    def __init__(self) -> None:
        self._database = connect_temporary()
        self._database.executescript("""
            PRAGMA cache_size = -65536;
            CREATE TABLE term (
                id INTEGER PRIMARY KEY, topic, name, count, domains, UNIQUE (topic, name)
            );
            CREATE TABLE seen (term, domain, PRIMARY KEY (term, domain)) WITHOUT ROWID;
        """)

    def close(self) -> None:
        self._database.close()

    def add(self, rows: Iterable[Row]) -> None:
        for group, name, count, domains in rows:
            [(term,)] = self._database.execute(
                "INSERT INTO term VALUES (NULL, ?, ?, ?, 0)"
                " ON CONFLICT DO UPDATE SET count = count + excluded.count RETURNING id",
                (group, name, count),
            )
            if domains:
                pairs = ((term, domain) for domain in domains)
                new = self._database.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", pairs)
                self._database.execute(
                    "UPDATE term SET domains = domains + ? WHERE id = ?", (new.rowcount, term)
                )

    def counts(self, group: str) -> Counter[str]:
        return Counter({name: count for name, count, _ in self._select(group, "name", -1)})

    def domains(self, group: str) -> Counter[str]:
        return Counter({name: domains for name, _, domains in self._select(group, "name", -1)})

    def top(self, group: str, unit: str, *, by_domains: bool = False) -> list[dict[str, Any]]:
        """The commonest names, each with its count of `unit` and of domains."""
        rows = self._select(group, f"{'domains DESC,' * by_domains} count DESC, name", TOP)
        return [{"name": name, unit: count, "domains": domains} for name, count, domains in rows]

    def _select(self, group: str, order: str, limit: int) -> Iterable[tuple[str, int, int]]:
        query = f"SELECT name, count, domains FROM term WHERE topic = ? ORDER BY {order} LIMIT ?"
        return self._database.execute(query, (group, limit))
