"""What a corpus has seen and kept, as of its last finished run."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, fields, replace

from flux.corpus.account import copy_account, recent_requests
from flux.corpus.blog_descriptions import BlogDescription, described_blogs
from flux.corpus.reading import CorpusLike, open_snapshot, snapshot_of
from flux.corpus.snapshot import Snapshot
from flux.errors import UnfinishedCorpus
from flux.store.database import connect
from flux.store.folder import CorpusFolder
from flux.store.state import LED_SOMEWHERE

_PATIENCE = 0.5  # seconds; a writer locks the state only while it commits
_A_POST = "verdict IS NOT 'not_a_post'"


@dataclass(frozen=True, slots=True, kw_only=True)
class BlogSummary:
    url: str
    state: str  # waiting, done, parked, failed, opted_out, other_language or removed
    reason: str | None = None
    detail: str | None = None
    route: str | None = None  # api, sitemap, feed, listing, commoncrawl, wayback or warc
    posts_stated: int | None = None
    comments_stated: int | None = None
    requests: int = 0
    size: int = 0  # bytes downloaded
    posts: int = 0  # extracted, whether kept or dropped
    completeness: str = "unknown"  # or complete, incomplete
    checked_against: str | None = None  # the lists that were compared, with commas between
    posts_missing: int = 0  # known to exist, and not got
    comments_missing: int = 0
    completeness_reason: str | None = None
    custom_types: str | None = None  # each with its number of posts, as in recipe=4,review=12


@dataclass(slots=True, kw_only=True)
class Census:
    """The totals of a corpus."""

    seeds: Counter[str] = field(default_factory=Counter)  # by outcome: blog, alias, or why not
    blogs: Counter[str] = field(default_factory=Counter)  # by state
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)  # blogs, by state and why
    skipped: Counter[str] = field(default_factory=Counter)  # URLs and records, by reason
    dropped: Counter[str] = field(default_factory=Counter)  # posts, by reason
    completeness: Counter[str] = field(default_factory=Counter)  # blogs, by verdict
    missing: Counter[str] = field(default_factory=Counter)  # posts and comments
    custom_types: Counter[str] = field(default_factory=Counter)  # posts, collected or not
    kept: int = 0  # posts
    comments_dropped: int = 0  # with their posts; pingbacks and reactions too
    requests: int = 0
    size: int = 0
    rate: float = 0.0  # requests a second, of late
    unfinished: "Census | None" = None  # the download so far, of a run at work or interrupted

    @property
    def seconds_left(self) -> float | None:
        """Supposes that what waits costs as much as what is done."""
        run = self.unfinished or self
        waiting = run.seeds["waiting"] + run.blogs["waiting"]
        settled = run.seeds.total() - waiting
        return waiting * run.requests / settled / self.rate if self.rate and settled > 0 else None


def take_census(corpus: CorpusLike) -> Census:
    """Until the first build has ended, this counts its download so far, and no posts."""
    corpus = CorpusFolder(corpus)
    try:
        with open_snapshot(corpus) as snapshot:
            census = census_of(snapshot)
    except UnfinishedCorpus:
        so_far = _count(_live_accounts(corpus))
        return replace(so_far, rate=_rate(corpus), unfinished=so_far)
    if corpus.is_unfinished():
        census.unfinished = Census()
        with suppress(sqlite3.OperationalError):  # the finished figures do not wait for these
            census.unfinished = _count(_live_accounts(corpus, _PATIENCE))
            census.rate = _rate(corpus, _PATIENCE)
    return census


def census_of(snapshot: Snapshot) -> Census:
    census = _count(_accounts(snapshot))
    for shard in snapshot.shards:
        with snapshot.catalogue(shard) as catalogue:
            census.dropped += _counts(catalogue, "ifnull(verdict, ''), sum(posts) FROM tallies")
            query = "SELECT total(comments) FROM tallies WHERE verdict NOT NULL"
            census.comments_dropped += int(catalogue.execute(query).fetchone()[0])
    headings = snapshot.deposit.headings if snapshot.deposit else 0
    census.kept = census.dropped.pop("", 0) - headings
    return census


def blog_summaries(corpus: CorpusLike | Snapshot) -> Iterator[BlogSummary]:
    """Every confirmed blog."""
    names = {each.name for each in fields(BlogSummary)}
    query = """SELECT blogs.*, ifnull(requests, 0) AS requests, ifnull(size, 0) AS size
        FROM blogs LEFT JOIN traffic ON blog = key ORDER BY key"""
    for account, catalogue in _shards(corpus):
        posts: Counter[str] = Counter()
        if catalogue:
            posts = _counts(catalogue, "blog, sum(posts) FROM tallies", _A_POST)
        for row in account.execute(query):
            stored = {name: value for name, value in dict(row).items() if name in names}
            yield BlogSummary(**stored, posts=posts[row["url"]])


def blog_descriptions(corpus: CorpusLike | Snapshot) -> dict[str, BlogDescription]:
    """Every blog that has a post, by its URL."""
    with suppress(UnfinishedCorpus), snapshot_of(corpus) as snapshot:
        return described_blogs(snapshot)
    return {}


def problems(corpus: CorpusLike | Snapshot) -> Iterator[tuple[str, str, str]]:
    """URL, reason and detail of each seed that gave no blog, and of each page that gave no post."""
    query = f"""SELECT url, outcome, ifnull(detail, '') FROM seeds
        WHERE outcome NOT IN {LED_SOMEWHERE}
        UNION ALL SELECT url, reason, detail FROM skips"""
    for account in _accounts(corpus):
        yield from map(tuple, account.execute(query))


def crawl_progress(corpus: CorpusFolder) -> tuple[int, int]:
    """How many seeds and blogs are settled right now, and how many there are. Cheap."""
    query = """SELECT count(*), count(outcome) FROM seeds
        UNION ALL SELECT count(*), total(state != 'waiting') FROM blogs"""
    rows = []
    for shard in corpus.state_shards():
        with closing(connect(corpus.state_path(shard))) as state:
            rows += state.execute(query).fetchall()
    return sum(int(row[1]) for row in rows), sum(row[0] for row in rows)


def _shards(
    corpus: CorpusLike | Snapshot,
) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection | None]]:
    """Each shard's account and catalogue; before the first snapshot, its account so far."""
    with ExitStack() as stack:
        if isinstance(corpus, Snapshot):
            snapshot = corpus
        else:
            try:
                snapshot = stack.enter_context(open_snapshot(corpus))
            except UnfinishedCorpus:
                yield from ((account, None) for account in _live_accounts(CorpusFolder(corpus)))
                return
        for shard in snapshot.shards:
            with snapshot.account(shard) as account, snapshot.catalogue(shard) as catalogue:
                yield account, catalogue


def _accounts(corpus: CorpusLike | Snapshot) -> Iterator[sqlite3.Connection]:
    return (account for account, _ in _shards(corpus))


def _live_accounts(corpus: CorpusFolder, patience: float = 60) -> Iterator[sqlite3.Connection]:
    for shard in corpus.state_shards():
        with closing(copy_account(corpus.state_path(shard), patience=patience)) as account:
            yield account


def _count(accounts: Iterator[sqlite3.Connection]) -> Census:
    census = Census()
    for account in accounts:
        census.seeds += _counts(account, "ifnull(outcome, 'waiting'), count(*) FROM seeds")
        census.blogs += _counts(account, "state, count(*) FROM blogs")
        census.skipped += _counts(account, "reason, sum(count) FROM skips")
        query = "SELECT state, reason, count(*) FROM blogs WHERE reason NOT NULL GROUP BY 1, 2"
        census.reasons += Counter({(row[0], row[1]): row[2] for row in account.execute(query)})
        totals = account.execute("SELECT total(requests), total(size) FROM traffic").fetchone()
        census.requests += int(totals[0])
        census.size += int(totals[1])
        _count_completeness(account, census)
    return census


def _count_completeness(account: sqlite3.Connection, census: Census) -> None:
    query = """
        SELECT completeness, custom_types, count(*), sum(posts_missing), sum(comments_missing)
        FROM blogs WHERE state NOT IN ('removed', 'other_language') GROUP BY 1, 2"""
    for completeness, custom_types, blogs, posts, comments in account.execute(query):
        census.completeness[completeness] += blogs
        census.missing += Counter(posts=posts, comments=comments)
        for pair in filter(None, (custom_types or "").split(",")):
            name, _, count = pair.partition("=")
            census.custom_types[name] += blogs * int(count)


def _rate(corpus: CorpusFolder, patience: float = 60) -> float:
    recent, since = 0, time.time()
    for shard in corpus.state_shards():
        count, first = recent_requests(corpus.state_path(shard), patience=patience)
        recent, since = recent + count, min(since, first or since)
    return recent / max(1, time.time() - since)


def _counts(database: sqlite3.Connection, selection: str, where: str = "1") -> Counter[str]:
    return Counter(dict(database.execute(f"SELECT {selection} WHERE {where} GROUP BY 1")))
