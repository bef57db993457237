"""Who writes a part's posts, and where each commenter first appears in it.

A catalogue keeps these few rows for each part. Together they tell a blog's owners and newcomers,
so a change to one part never makes flux read the others.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from extract.model import Drop, Post

APPEARANCES_SCHEMA = """
CREATE TABLE IF NOT EXISTS owners (
    blog TEXT, name TEXT, part TEXT, PRIMARY KEY (blog, name, part)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS owners_by_part ON owners (part);
CREATE TABLE IF NOT EXISTS appearances (  -- the fields of `Appearance`
    blog TEXT, name TEXT, part TEXT, is_dated INTEGER, time TEXT, number INTEGER,
    is_dropped INTEGER, post TEXT, place INTEGER, PRIMARY KEY (blog, name, part, is_dated)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS appearances_by_part ON appearances (part);
"""
# A post that a filter has dropped still shows who writes on its blog. These show nothing: they
# are withdrawn, or not the blog's own.
_NO_EVIDENCE = {
    Drop.EXCLUDED, Drop.GONE, Drop.OPTED_OUT, Drop.PROTECTED, Drop.NOT_A_POST, Drop.NOT_FOUND,
    Drop.CHALLENGE, Drop.SPAM, Drop.PLACEHOLDER,
}  # fmt: skip
_LOCAL_TIME = len("2020-01-31T12:00:00")
_LARGEST_NUMBER = 2**63 - 1  # that SQLite stores


class Appearance(NamedTuple):
    """A comment, by what tells whether it came before another."""

    is_dated: bool
    time: str  # without a date of its own, that of its post
    number: int  # WordPress's, or 0
    is_dropped: bool  # of two copies, the kept one counts
    post: str
    place: int  # 1 for the post's first comment


def first_of(appearances: Iterable[Appearance]) -> Appearance:
    """The earliest comment. Where dates are missing, WordPress's numbers give the order."""
    candidates = _candidates(appearances)
    if all(each.number for each in candidates):
        return min(candidates, key=lambda each: (each.number, each.is_dropped))
    return min(candidates, key=lambda each: each.time)


def _candidates(appearances: Iterable[Appearance]) -> list[Appearance]:
    """The first of the dated comments, and the first of the undated ones."""
    dated: list[Appearance] = []
    undated: list[Appearance] = []
    for each in appearances:
        (dated if each.is_dated else undated).append(each)
    return sorted(dated)[:1] + sorted(undated, key=lambda each: (each.number, each))[:1]


class PartAppearances:
    """Gathers one part's rows for the tables `owners` and `appearances`."""

    def __init__(self, part: str) -> None:
        self._part = part
        self._owners: set[tuple[str, str]] = set()
        self._comments: dict[tuple[str, str], list[Appearance]] = defaultdict(list)

    def add(self, blog: str, post: Post, verdict: str | None) -> None:
        """`post` has the decisions applied."""
        if verdict in _NO_EVIDENCE:
            return
        self._owners.update((blog, name) for name in post.authors or [post.author] if name)
        for place, comment in enumerate(post.comments, 1):
            if comment.type != "comment" or not comment.author:
                continue
            if comment.by_author:  # perhaps under another name than the posts have
                self._owners.add((blog, comment.author))
            appearance = Appearance(
                is_dated=bool(comment.date),
                time=(comment.date or post.date or "")[:_LOCAL_TIME],
                number=min(comment.id or 0, _LARGEST_NUMBER),
                is_dropped=verdict is not None,
                post=post.id or "",
                place=place,
            )
            self._comments[blog, comment.author].append(appearance)

    def insert_into(self, catalogue: sqlite3.Connection) -> None:
        owners = ((blog, name, self._part) for blog, name in sorted(self._owners))
        catalogue.executemany("INSERT INTO owners VALUES (?, ?, ?)", owners)
        for (blog, name), appearances in sorted(self._comments.items()):
            rows = ((blog, name, self._part, *each) for each in _candidates(appearances))
            catalogue.executemany(
                "INSERT INTO appearances VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
            )
