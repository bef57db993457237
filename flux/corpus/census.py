"""What the crawl of a corpus has seen, for `flux status` and the report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from flux.corpus.folder import Corpus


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Census:
    seeds: Counter[str] = field(default_factory=Counter)  # by outcome: blog, alias, or why not
    blogs: Counter[str] = field(default_factory=Counter)  # by state
    skipped: Counter[str] = field(default_factory=Counter)  # URLs and records, by reason
    requests: int = 0
    size: int = 0


def blog_summaries(corpus: Corpus) -> Iterator[BlogSummary]:
    """Every confirmed blog."""
    yield from ()


def take_census(corpus: Corpus) -> Census:
    return Census()
