"""The report's totals and tables. The page, the JSON and the CSV files all show these."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from flux.corpus.census import Census
from flux.corpus.tei_files import Validation
from flux.report.tally import COMMENT_FIELDS, POST_FIELDS, Counts

Row = Sequence[Any]

_TOP_TERMS = 100
_BLOG_COLUMNS = (
    "url", "title", "state", "reason", "route", "posts", "comments", "tokens", "posts_got",
    "posts_stated", "comments_got", "comments_stated", "comments_missing", "requests",
    "bytes_downloaded", "linked_from", "pagerank", "completeness", "checked_against",
    "posts_missing", "completeness_reason",
)  # fmt: skip
_PAGE_SUMS = (
    "pages", "posts", "posts_with_comments", "comments", "pingbacks", "post_tokens",
    "comment_tokens", "bytes_extracted_from", "bytes_of_kept_markup", "bytes_of_text", "reactions",
    "posts_with_doubts", "tokens_since_2022_11", "tokens_perhaps_since_2022_11",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class LazyRows:
    """Rows that are read anew each time, because there may be millions."""

    database: sqlite3.Connection
    sql: str

    def __iter__(self) -> Iterator[Row]:
        return self.database.execute(self.sql)

    def first(self, limit: int) -> Iterator[Row]:
        return self.database.execute(f"{self.sql} LIMIT {limit}")

    def as_json(self, columns: Sequence[str]) -> Iterator[str]:
        """SQLite writes an object several times as fast as Python."""
        members = ", ".join(f"'{name}', {name}" for name in columns)
        table = f"lazy ({', '.join(columns)}) AS ({self.sql})"
        query = f"WITH {table} SELECT json_object({members}) FROM lazy"
        return (record for (record,) in self.database.execute(query))


@dataclass(frozen=True, slots=True)
class ReportTable:
    columns: Sequence[str]
    rows: Iterable[Row]

    def records(self, limit: int | None = None) -> Iterator[dict[str, Any]]:
        rows = self.rows.first(limit) if limit and isinstance(self.rows, LazyRows) else self.rows
        return (dict(zip(self.columns, row, strict=True)) for row in islice(rows, limit))

    def json_records(self) -> Iterator[str]:
        if isinstance(self.rows, LazyRows):
            return self.rows.as_json(self.columns)
        return (json.dumps(record, ensure_ascii=False) for record in self.records())


@dataclass(frozen=True, slots=True)
class Figures:
    """Valid while `database`, which `merge` has filled, is open."""

    database: sqlite3.Connection
    counts: Counts
    census: Census
    validation: Validation

    def totals(self) -> dict[str, Any]:
        sums = {name: self.counts["sum", name] for name in _PAGE_SUMS}
        seen, kept, first, last = self._one(
            "count(*), count(nullif(posts, 0)), min(first_capture), max(last_capture) FROM blogs"
        )
        pairs, links = self._one("count(*), coalesce(sum(links), 0) FROM links")
        return {
            "urls": self.census.seeds.total(),
            "blogs_seen": max(seen, self.census.blogs.total()),
            "blogs_kept": kept,
            **sums,
            "tokens": sums["post_tokens"] + sums["comment_tokens"],
            "share_with_comments": _share(sums["posts_with_comments"], sums["posts"]),
            "requests": self.census.requests,
            "bytes_downloaded": self.census.size,
            "gini": self._gini(kept, sums["posts"]),
            "links_between_blogs": links,
            "linked_pairs": pairs,
            "tei_files": self.validation.files,
            "tei_invalid": self.validation.invalid,
            "first_capture": first,
            "last_capture": last,
        }

    def tables(self) -> dict[str, ReportTable]:
        return {
            "funnel": ReportTable(("stage", "outcome", "count"), list(self._funnel())),
            "years": self._spread("year", "posts", "comments", "dropped", "tokens", by_key=True),
            "languages": self._spread("language", "posts", "comments", "tokens"),
            "language_disagreements": ReportTable(
                ("declared", "identified", "posts"),
                [(*pair.rsplit(" ", 1), posts) for pair, posts in self._ranked("disagreement")],
            ),
            "licences": ReportTable(("licence", "posts"), self._ranked("licence")),
            "marks": self._spread("mark", "kept", "dropped"),
            "signals": self._spread("signal", "kept", "dropped"),
            "tags": self._terms("tag"),
            "categories": self._terms("category"),
            "concentration": ReportTable(
                ("largest_blogs", "share_of_posts", "share_of_tokens"), list(self._concentration())
            ),
            "fields": ReportTable(
                ("of", "field", "filled", "total", "share", "implausible"), list(self._fields())
            ),
            "corrections": ReportTable(("field", "texts"), self._ranked("corrected")),
            "doubts": ReportTable(("doubt", "posts"), self._ranked("doubt")),
            "completeness": ReportTable(
                ("of", "stated", "missing", "blogs_stating", "blogs_complete"),
                list(self._completeness()),
            ),
            "verdicts": ReportTable(
                ("completeness", "blogs", "posts", "posts_missing", "comments_missing"),
                self.database.execute(
                    """SELECT completeness, count(*), sum(posts), ifnull(sum(posts_missing), 0),
                    ifnull(sum(comments_missing), 0) FROM blogs
                    WHERE state IS NOT 'other_language' GROUP BY 1 ORDER BY 1"""
                ).fetchall(),
            ),
            "custom_types": ReportTable(
                ("post_type", "posts"), _by_count(self.census.custom_types.items())
            ),
            "blogs": self.blogs("1", "posts DESC"),
            "links": ReportTable(
                ("source", "target", "links"),
                LazyRows(
                    self.database,
                    """SELECT a.url, b.url, links FROM links JOIN blogs a ON a.id = source
                    JOIN blogs b ON b.id = target ORDER BY links DESC, 1, 2""",
                ),
            ),
            "tei_faults": ReportTable(("fault",), [(fault,) for fault in self.validation.faults]),
        }

    def blogs(self, where: str, order: str) -> ReportTable:
        sql = f"SELECT {', '.join(_BLOG_COLUMNS)} FROM blogs WHERE {where} ORDER BY {order}, url"
        return ReportTable(_BLOG_COLUMNS, LazyRows(self.database, sql))

    def _funnel(self) -> Iterator[Row]:
        yield from (("urls", *outcome) for outcome in _by_count(self.census.seeds.items()))
        states = self.database.execute(
            """SELECT CASE WHEN posts THEN 'kept'
                WHEN coalesce(state, 'done') = 'done' THEN 'no_post_kept'
                ELSE state || coalesce(': ' || nullif(reason, state), '') END, count(*)
            FROM blogs GROUP BY 1"""
        ).fetchall()
        removed = ("removed", self.census.blogs["removed"])
        yield from (("blogs", *outcome) for outcome in _by_count([*states, removed]))
        yield from (("skipped", *outcome) for outcome in _by_count(self.census.skipped.items()))
        yield "pages", "kept", self.counts["sum", "posts"]
        yield from (("pages", *outcome) for outcome in self._ranked("drop"))

    def _terms(self, kind: str) -> ReportTable:
        """The most frequent by posts and by blogs, each in its heaviest user's spelling."""
        sql = """
            WITH of_kind AS NOT MATERIALIZED (SELECT key, posts, blogs FROM terms WHERE kind = ?1)
            SELECT (
                SELECT name FROM spellings WHERE kind = ?1 AND key = top.key
                ORDER BY posts DESC, name DESC
            ), posts, blogs FROM (
                SELECT * FROM (SELECT * FROM of_kind ORDER BY posts DESC, blogs DESC, key LIMIT ?2)
                UNION
                SELECT * FROM (SELECT * FROM of_kind ORDER BY blogs DESC, posts DESC, key LIMIT ?2)
            ) AS top ORDER BY posts DESC, blogs DESC, key"""
        rows = self.database.execute(sql, (kind, _TOP_TERMS)).fetchall()
        return ReportTable((kind, "posts", "blogs"), rows)

    def _concentration(self) -> Iterator[Row]:
        """At the 1, 2, 5, 10, 20... blogs with most posts, and at all."""
        blogs, all_posts, all_tokens = self._one(
            "count(*), sum(posts), sum(tokens) FROM blogs WHERE posts"
        )
        posts = tokens = 0
        sizes = "SELECT posts, tokens FROM blogs WHERE posts ORDER BY posts DESC, tokens DESC"
        for rank, blog in enumerate(self.database.execute(sizes), 1):
            posts, tokens = posts + blog[0], tokens + blog[1]
            if rank == blogs or str(rank).rstrip("0") in ("1", "2", "5"):
                yield rank, _share(posts, all_posts), _share(tokens, all_tokens)

    def _gini(self, blogs: int, posts: int) -> float | None:
        """0 if all blogs have as many posts, near 1 if one has nearly all."""
        sizes = self.database.execute("SELECT posts FROM blogs WHERE posts ORDER BY posts")
        spread = sum((2 * rank - blogs - 1) * size for rank, (size,) in enumerate(sizes, 1))
        return _share(spread, blogs * posts)

    def _fields(self) -> Iterator[Row]:
        counts = self.counts
        for kind, names, prefix, total in (
            ("post", POST_FIELDS, "", counts["sum", "posts"]),
            ("comment", COMMENT_FIELDS, "comment_", counts["sum", "comments"]),
        ):
            for name in names:
                filled = counts[f"{kind}_field", name]
                implausible = counts["implausible", prefix + name]
                yield f"{kind}s", name, filled, total, _share(filled, total), implausible

    def _completeness(self) -> Iterator[Row]:
        for kind in ("posts", "comments"):
            sums = self._one(
                f"""sum({kind}_stated), sum({kind}_missing), count(*), sum({kind}_missing = 0)
                FROM blogs WHERE {kind}_stated IS NOT NULL"""
            )
            yield kind, *(number or 0 for number in sums)

    def _spread(self, subject: str, *columns: str, by_key: bool = False) -> ReportTable:
        """The measures `subject_column`, side by side."""
        measures = [f"{subject}_{column}" for column in columns]
        keys = sorted({key for measure, key in self.counts if measure in measures})
        rows: list[Row] = [
            (key, *(self.counts[measure, key] for measure in measures)) for key in keys
        ]
        return ReportTable(
            (subject, *columns), rows if by_key else sorted(rows, key=lambda r: -r[1])
        )

    def _ranked(self, measure: str) -> list[tuple[str, int]]:
        return _by_count((key, n) for (name, key), n in self.counts.items() if name == measure)

    def _one(self, selection: str) -> Any:
        return self.database.execute(f"SELECT {selection}").fetchone()


def _by_count(pairs: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    return sorted(((str(key), n) for key, n in pairs if n), key=lambda pair: (-pair[1], pair[0]))


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
