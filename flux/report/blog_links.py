"""The links between the blogs that have kept posts, and their PageRank, in the report's totals."""

import sqlite3
from collections.abc import Iterable
from itertools import chain

import numpy as np

from flux.pagerank import pagerank

SCHEMA = """
CREATE TABLE IF NOT EXISTS addresses (  -- all that blogs link to, since any may become a blog
    key TEXT, source INTEGER, times INTEGER, target INTEGER, PRIMARY KEY (key, source)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS links (source, target, links, PRIMARY KEY (source, target)) WITHOUT ROWID
"""


def update_links(
    database: sqlite3.Connection, changes: Iterable[tuple[str, int, int]], came_or_went: list[int]
) -> None:
    """`changes` has the key of an address, a blog's number, and how many links it has gained.

    The blogs that `came_or_went` have got their first kept post, or lost their last.
    """
    has_changed = bool(came_or_went)
    below = """SELECT addresses.key, source, 0 FROM blogs CROSS JOIN addresses
        ON addresses.key >= blogs.key AND addresses.key < blogs.key || '0' WHERE id = ?"""
    moved = [row for number in came_or_went for row in database.execute(below, (number,))]
    for key, source, gain in chain(moved, changes):
        has_changed |= _change_address(database, key, source, gain)
    if has_changed:
        _rank(database)


def _change_address(database: sqlite3.Connection, key: str, source: int, gain: int) -> bool:
    """Returns whether that changes a link between two blogs."""
    query = "SELECT times, target FROM addresses WHERE key = ? AND source = ?"
    old_times, old_target = database.execute(query, (key, source)).fetchone() or (0, None)
    times, target = old_times + gain, _blog_at(database, key)
    if times:
        query = "REPLACE INTO addresses VALUES (?, ?, ?, ?)"
        database.execute(query, (key, source, times, target))
    else:
        database.execute("DELETE FROM addresses WHERE key = ? AND source = ?", (key, source))
    has_changed = False
    for linked, links in ((old_target, -old_times), (target, times)):
        if linked not in (None, source) and links:
            database.execute(
                "INSERT INTO links VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET links = links + ?3",
                (source, linked, links),
            )
            query = "DELETE FROM links WHERE source = ? AND target = ? AND links = 0"
            database.execute(query, (source, linked))
            has_changed = True
    return has_changed


def _blog_at(database: sqlite3.Connection, key: str) -> int | None:
    """The longest base wins, since blogs can be nested."""
    while key:
        if row := database.execute(
            "SELECT id FROM blogs WHERE key = ? AND posts", (key,)
        ).fetchone():
            return int(row[0])
        key = key.rpartition("/")[0]
    return None


def _rank(database: sqlite3.Connection) -> None:
    """PageRank over the blogs with kept posts; many links from one blog count as one."""
    blogs = database.execute("SELECT id FROM blogs WHERE posts ORDER BY id")
    nodes = np.fromiter((number for (number,) in blogs), np.int32)
    ends = chain.from_iterable(database.execute("SELECT source, target FROM links"))
    edges = np.searchsorted(nodes, np.fromiter(ends, np.int32).reshape(-1, 2))
    ranks = pagerank(edges[:, 0], edges[:, 1], len(nodes))
    degrees = np.bincount(edges[:, 1], minlength=len(nodes))
    database.execute(
        "UPDATE blogs SET pagerank = NULL, linked_from = 0 WHERE NOT posts AND pagerank NOT NULL"
    )
    rounded = (float(f"{rank:.6g}") for rank in ranks.tolist())
    database.executemany(
        "UPDATE blogs SET pagerank = ?, linked_from = ? WHERE id = ?",
        zip(rounded, degrees.tolist(), nodes.tolist(), strict=True),
    )
