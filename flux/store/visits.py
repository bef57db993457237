"""What the crawl is doing right now, blog by blog, for whoever watches a run."""

import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

from flux.store.database import connect
from flux.store.folder import CorpusFolder
from flux.store.state import LED_SOMEWHERE

_PATIENCE = 0.5  # seconds; a writer locks the state only while it commits
_BLOGS = """SELECT url, state, reason, detail, posts_stated,
        (SELECT count(*) FROM captures WHERE blog = latest.key), ifnull(last_visit, 0),
        posts_missing, comments_missing
    FROM (SELECT * FROM blogs WHERE state != 'removed'
        ORDER BY state != 'waiting', reason IS NULL AND posts_missing = 0, last_visit DESC
        LIMIT ?) AS latest"""
_SEEDS = f"""SELECT url, iif(outcome IS NULL, 'waiting', 'no_blog'), outcome, detail,
        NULL, 0, 0, 0, 0
    FROM seeds WHERE outcome IS NULL OR outcome NOT IN {LED_SOMEWHERE} LIMIT ?"""


class VisitSummary(NamedTuple):
    url: str
    state: str  # a blog's; for a seed, waiting or no_blog
    reason: str | None
    detail: str | None
    posts_stated: int | None
    requests: int
    last_visit: float
    posts_missing: int
    comments_missing: int

    @property
    def is_lacking(self) -> bool:
        return bool(self.posts_missing or self.comments_missing or self.reason == "incomplete")


def latest_visits(corpus: CorpusFolder, limit: int) -> list[VisitSummary]:
    """Up to `limit` blogs, and as many seeds that are none: what waits, what failed, the latest."""
    blogs: list[VisitSummary] = []
    seeds: list[VisitSummary] = []
    for shard in corpus.state_shards():
        with (
            suppress(sqlite3.OperationalError),
            closing(connect(corpus.state_path(shard), patience=_PATIENCE)) as state,
        ):
            blogs += map(VisitSummary._make, state.execute(_BLOGS, (limit,)))
            seeds += map(VisitSummary._make, state.execute(_SEEDS, (limit,)))
    blogs.sort(key=lambda blog: (_urgency(blog), not blog.requests, -blog.last_visit))
    return sorted(blogs[:limit] + sorted(seeds)[:limit], key=_urgency)


def _urgency(visit: VisitSummary) -> tuple[bool, bool]:
    return visit.state != "waiting", not (visit.reason or visit.is_lacking)
