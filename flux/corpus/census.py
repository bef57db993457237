"""What a corpus has seen and kept so far. It can be taken while a build is at work."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from sqlite3 import Connection

from flux.corpus.database import connect
from flux.corpus.folder import Corpus
from flux.corpus.state import LED_SOMEWHERE

_RECENT = 600  # seconds over which the rate is taken


@dataclass(frozen=True, slots=True, kw_only=True)
class BlogSummary:
    url: str
    state: str  # waiting, done, parked, failed, opted_out or removed
    reason: str | None = None
    detail: str | None = None
    route: str | None = None  # api, sitemap, feed, listing, commoncrawl, wayback or warc
    posts_stated: int | None = None
    comments_stated: int | None = None
    requests: int = 0
    size: int = 0  # bytes downloaded
    posts: int = 0  # extracted, whether kept or dropped


@dataclass(slots=True, kw_only=True)
class Census:
    """The totals of a corpus."""

    seeds: Counter[str] = field(default_factory=Counter)  # by outcome: blog, alias, or why not
    blogs: Counter[str] = field(default_factory=Counter)  # by state
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)  # blogs, by state and why
    skipped: Counter[str] = field(default_factory=Counter)  # URLs and records, by reason
    dropped: Counter[str] = field(default_factory=Counter)  # posts, by reason
    kept: int = 0  # posts
    requests: int = 0
    size: int = 0
    rate: float = 0.0  # requests a second, of late

    @property
    def seconds_left(self) -> float | None:
        """Supposes that what waits costs as much as what is done."""
        waiting = self.seeds["waiting"] + self.blogs["waiting"]
        settled = self.seeds.total() - waiting
        return waiting * self.requests / settled / self.rate if self.rate and settled > 0 else None


def take_census(corpus: Corpus | str | os.PathLike[str]) -> Census:
    corpus, census = Corpus(corpus), Census()
    recent, since = 0, time.time()
    for database in _states(corpus):
        census.seeds += _counts(database, "ifnull(outcome, 'waiting'), count(*) FROM seeds")
        census.blogs += _counts(database, "state, count(*) FROM blogs")
        census.skipped += _counts(database, "reason, sum(count) FROM skips")
        query = "SELECT state, reason, count(*) FROM blogs WHERE reason NOT NULL GROUP BY 1, 2"
        census.reasons += Counter({(row[0], row[1]): row[2] for row in database.execute(query)})
        requests, size, late, first = database.execute(
            """SELECT count(*), total(size), count(*) FILTER (WHERE time > ?1),
                min(time) FILTER (WHERE time > ?1) FROM captures""",
            (time.time() - _RECENT,),
        ).fetchone()
        census.requests += requests
        census.size += int(size)
        recent, since = recent + late, min(since, first or since)
    census.rate = recent / max(1, time.time() - since)
    for shard in corpus.post_shards():
        with closing(connect(corpus.posts_path(shard))) as database:
            census.dropped += _counts(database, "ifnull(verdict, ''), count(*) FROM posts")
    census.kept = census.dropped.pop("", 0)
    return census


def blog_summaries(corpus: Corpus) -> Iterator[BlogSummary]:
    """Every confirmed blog."""
    query = """SELECT blogs.url, state, reason, detail, route, posts_stated, comments_stated,
            count(id) AS requests, ifnull(sum(size), 0) AS size
        FROM blogs LEFT JOIN captures ON blog = key GROUP BY key ORDER BY key"""
    for shard in corpus.state_shards():
        posts: Counter[str] = Counter()
        if corpus.posts_path(shard).exists():
            with closing(connect(corpus.posts_path(shard))) as database:
                posts = _counts(database, "blog, count(*) FROM posts", "flaw IS NOT 'not_a_post'")
        with closing(connect(corpus.state_path(shard))) as database:
            rows = database.execute(query).fetchall()
        yield from (BlogSummary(**row, posts=posts[row["url"]]) for row in rows)


def problems(corpus: Corpus) -> Iterator[tuple[str, str, str]]:
    """URL, reason and detail of each seed that gave no blog, and of each page that gave no post."""
    query = f"""SELECT url, outcome, ifnull(detail, '') FROM seeds
        WHERE outcome NOT IN {LED_SOMEWHERE}
        UNION ALL SELECT url, reason, detail FROM skips"""
    for database in _states(corpus):
        yield from map(tuple, database.execute(query).fetchall())


def crawl_progress(corpus: Corpus) -> tuple[int, int]:
    """How many seeds and blogs are settled, and how many there are. Cheap."""
    query = """SELECT count(*), count(outcome) FROM seeds
        UNION ALL SELECT count(*), total(state != 'waiting') FROM blogs"""
    rows = [row for database in _states(corpus) for row in database.execute(query).fetchall()]
    return sum(int(row[1]) for row in rows), sum(row[0] for row in rows)


def _states(corpus: Corpus) -> Iterator[Connection]:
    for shard in corpus.state_shards():
        with closing(connect(corpus.state_path(shard))) as database:
            yield database


def _counts(database: Connection, selection: str, where: str = "1") -> Counter[str]:
    return Counter(dict(database.execute(f"SELECT {selection} WHERE {where} GROUP BY 1")))
