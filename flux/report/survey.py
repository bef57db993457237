"""The task for one part of a snapshot: count its posts, blog by blog.

The figures lie in a cache, so a report reads only the parts that have changed.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from extract.model import Post
from flux.corpus.snapshot import Part, Snapshot
from flux.editions import edition
from flux.files import despite_sweeps
from flux.report.tally import Counts, count_comments, count_post, link_targets
from flux.store.database import connect_immutable, new_database
from flux.text.keys import name_key
from flux.text.tokens import LIBRARIES as TOKEN_LIBRARIES
from flux.text.words import DICTIONARIES

# The code that decides what is counted.
_MODULES = (
    "detect.urls", "extract.model", "flux.clean", "flux.report.tally", "flux.text", __name__,
)  # fmt: skip
_LIBRARIES = ("courlan", *TOKEN_LIBRARIES)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS blogs (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    title TEXT,
    first_capture TEXT,
    last_capture TEXT,
    counts TEXT  -- JSON: measure, key and number
);
CREATE TABLE IF NOT EXISTS mentions (  -- what a blog can have any number of
    blog INTEGER,
    kind TEXT,  -- tag, category or link
    key TEXT,
    name TEXT,  -- as first spelt, if not like the key
    times INTEGER NOT NULL,
    PRIMARY KEY (blog, kind, key)
) WITHOUT ROWID
"""
_MENTIONS_IN_MEMORY = 5000

Mentions = Counter[tuple[str, str, str | None]]


class SurveyedPost(NamedTuple):
    post: Post  # with the comments that count
    with_post: bool = True  # if not, only they count

    @classmethod
    def of(cls, post: Post) -> "SurveyedPost":
        return cls(post, with_post=not post.is_heading)


def cache_path(snapshot: Snapshot, part: Part) -> Path:
    counted_by = edition(_MODULES, _LIBRARIES, [DICTIONARIES])
    return snapshot.derived("cache", part, f"{counted_by}.report")


def is_surveyed(snapshot: Snapshot, part: Part) -> bool:
    if not (path := cache_path(snapshot, part)).exists():
        return False
    try:
        with closing(connect_immutable(path)) as cache:
            is_sound = cache.execute("PRAGMA quick_check").fetchone()[0] == "ok"
            return bool(is_sound and cache.execute("SELECT 1 FROM blogs").fetchone())
    except sqlite3.DatabaseError:
        return False


def survey_part(snapshot: Snapshot, part: Part) -> None:
    path = cache_path(snapshot, part)
    despite_sweeps(
        lambda: write_survey(path, map(SurveyedPost.of, snapshot.posts_in(part, dropped=True)))
    )


def write_survey(path: Path, threads: Iterable[SurveyedPost]) -> None:
    with new_database(path) as cache:
        cache.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        for blog, of_blog in groupby(threads, lambda thread: thread.post.blog or ""):
            _count_blog(cache, blog, of_blog)


def _count_blog(cache: sqlite3.Connection, blog: str, threads: Iterable[SurveyedPost]) -> None:
    number = cache.execute("INSERT INTO blogs (url) VALUES (?)", (blog,)).lastrowid
    counts: Counts = Counter()
    mentions: Mentions = Counter()
    title, period = None, list[str]()
    for post, with_post in threads:
        (count_post if with_post else count_comments)(post, counts)
        title = post.blog_title or title
        if post.provenance:
            times = [*period, post.provenance.time]
            period = [min(times), max(times)]
        if not post.drop:
            mentions.update(_terms("tag", post.tags))
            mentions.update(_terms("category", post.categories))
            mentions.update(("link", target, None) for target in link_targets(post))
        if len(mentions) >= _MENTIONS_IN_MEMORY:
            _spill(cache, number, mentions)
    _spill(cache, number, mentions)
    stored = json.dumps([(*key, count) for key, count in counts.items() if count])
    cache.execute(
        "UPDATE blogs SET title = ?, first_capture = ?, last_capture = ?, counts = ? WHERE id = ?",
        (title, *(period or (None, None)), stored, number),
    )


def _terms(kind: str, names: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """Each once for a post, however it is spelt."""
    return [
        (kind, key, name) for key, name in {name_key(name): name for name in names[::-1]}.items()
    ]


def _spill(cache: sqlite3.Connection, blog: int | None, mentions: Mentions) -> None:
    cache.executemany(
        """INSERT INTO mentions VALUES (?1, ?2, ?3, nullif(?4, ?3), ?5)
        ON CONFLICT DO UPDATE SET times = times + excluded.times""",
        ((blog, *mention, times) for mention, times in mentions.items()),
    )
    mentions.clear()
