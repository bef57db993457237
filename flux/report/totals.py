"""Join the parts' figures with the crawl's, in a database that moves to disk as it grows."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np

from detect.urls import blog_key
from flux.corpus.census import blog_summaries
from flux.corpus.snapshot import Snapshot
from flux.pagerank import pagerank
from flux.report.tally import Counts
from flux.store.database import connect_immutable

_SCHEMA = """
CREATE TABLE blogs (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, url TEXT, title TEXT, first_capture, last_capture,
    state TEXT, reason TEXT, route TEXT, requests INTEGER, bytes_downloaded INTEGER,
    posts DEFAULT 0, comments DEFAULT 0, tokens DEFAULT 0,
    posts_got DEFAULT 0, posts_stated, comments_got DEFAULT 0, comments_stated, comments_missing,
    completeness DEFAULT 'unknown', completeness_reason, checked_against, posts_missing,
    linked_from DEFAULT 0, pagerank REAL, surveyed DEFAULT FALSE
);
CREATE TABLE terms (
    blog TEXT, kind TEXT, key TEXT, name TEXT, posts INTEGER, UNIQUE (blog, kind, key)
);
CREATE TABLE links (source, target, links, PRIMARY KEY (source, target)) WITHOUT ROWID
"""


def merge(snapshot: Snapshot, database: sqlite3.Connection, caches: list[Path]) -> Counts:
    """Fill the empty `database`, and return the counts of these surveys together."""
    database.executescript(_SCHEMA)
    counts: Counts = Counter()
    for path in caches:
        with closing(connect_immutable(path)) as cache:
            _add_blogs(cache, database, counts)
            _add_terms(cache, database)
    _add_crawl(snapshot, database)
    _add_links(caches, database)
    _rank(database)
    return counts


def _add_blogs(cache: sqlite3.Connection, database: sqlite3.Connection, total: Counts) -> None:
    for blog in cache.execute("SELECT * FROM blogs ORDER BY url"):
        sums: Counter[str] = Counter()
        for measure, key, count in json.loads(blog["counts"]):
            total[measure, key] += count
            if measure == "sum":
                sums[key] = count
        row = {name: blog[name] for name in ("url", "title", "first_capture", "last_capture")}
        row |= {name: sums[name] for name in ("posts", "comments", "posts_got", "comments_got")}
        row |= {
            "key": blog_key(blog["url"]),
            "surveyed": True,
            "tokens": sums["post_tokens"] + sums["comment_tokens"],
        }
        if sums["posts_stating"]:
            row |= {name: sums[name] for name in ("comments_stated", "comments_missing")}
        database.execute(
            f"""INSERT INTO blogs ({", ".join(row)}) VALUES (:{", :".join(row)})
            ON CONFLICT DO UPDATE SET posts = posts + :posts, comments = comments + :comments,
                tokens = tokens + :tokens, posts_got = posts_got + :posts_got,
                comments_got = comments_got + :comments_got, title = ifnull(:title, title),
                first_capture = {_both("min", "first_capture")},
                last_capture = {_both("max", "last_capture")},
                comments_stated = {_both("sum", "comments_stated")},
                comments_missing = {_both("sum", "comments_missing")}""",
            row,
        )


def _both(aggregate: str, column: str) -> str:
    """SQL that joins a blog's value from its earlier parts with this one's. Either may be NULL."""
    values = f"SELECT blogs.{column} AS value UNION ALL SELECT excluded.{column}"
    return f"(SELECT {aggregate}(value) FROM ({values}))"


def _add_terms(cache: sqlite3.Connection, database: sqlite3.Connection) -> None:
    terms = """SELECT url, kind, key, coalesce(name, key), times
        FROM mentions JOIN blogs ON id = blog WHERE kind != 'link'"""
    database.executemany(
        """INSERT INTO terms VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET posts = posts + excluded.posts""",
        cache.execute(terms),
    )


def _add_crawl(snapshot: Snapshot, database: sqlite3.Connection) -> None:
    """A total that a blog states itself replaces the sum of what its posts state."""
    for blog in blog_summaries(snapshot):
        if blog.state == "removed":
            continue
        key = blog_key(blog.url)
        database.execute("INSERT OR IGNORE INTO blogs (key, url) VALUES (?, ?)", (key, blog.url))
        database.execute(
            """UPDATE blogs SET state = :state, reason = :reason, route = :route,
                requests = :requests, bytes_downloaded = :size, posts_stated = :posts_stated,
                comments_stated = coalesce(:comments_stated, comments_stated),
                completeness = :completeness, completeness_reason = :completeness_reason,
                checked_against = :checked_against,
                posts_missing = :posts_missing, comments_missing = :comments_missing
            WHERE key = :key""",
            asdict(blog) | {"key": key},
        )


def _add_links(caches: list[Path], database: sqlite3.Connection) -> None:
    """Keep the links from one blog with kept posts to another."""
    numbers = dict(database.execute("SELECT key, id FROM blogs WHERE posts"))
    if len(numbers) < 2:
        return
    for path in caches:
        with closing(connect_immutable(path)) as cache:
            database.executemany(
                """INSERT INTO links VALUES (?, ?, ?)
                ON CONFLICT DO UPDATE SET links = links + excluded.links""",
                _edges(cache, numbers),
            )


def _edges(cache: sqlite3.Connection, numbers: dict[str, int]) -> Iterator[tuple[int, int, int]]:
    links = "SELECT key, times FROM mentions WHERE blog = ? AND kind = 'link'"
    for number, url in cache.execute("SELECT id, url FROM blogs"):
        if (source := numbers.get(blog_key(url))) is None:
            continue
        for key, times in cache.execute(links, (number,)):
            while key and key not in numbers:  # the longest base wins: blogs can be nested
                key = key.rpartition("/")[0]
            if key and numbers[key] != source:
                yield source, numbers[key], times


def _rank(database: sqlite3.Connection) -> None:
    """PageRank over the blogs with kept posts; many links from one blog count as one."""
    blogs = database.execute("SELECT id FROM blogs WHERE posts ORDER BY id")
    nodes = np.fromiter((number for (number,) in blogs), np.int32)
    links = map(tuple, database.execute("SELECT source, target FROM links"))
    edges = np.searchsorted(nodes, np.fromiter(links, np.dtype((np.int32, 2))))
    ranks = pagerank(edges[:, 0], edges[:, 1], len(nodes))
    degrees = np.bincount(edges[:, 1], minlength=len(nodes))
    database.executemany(
        "UPDATE blogs SET pagerank = ?, linked_from = ? WHERE id = ?",
        (
            (float(f"{rank:.6g}"), int(degree), int(number))
            for rank, degree, number in zip(ranks, degrees, nodes, strict=True)
        ),
    )
