"""Harvesting the indexes of Common Crawl and the Internet Archive."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seeds import wayback
from seeds.batch import Batch, Position
from seeds.cdx import CdxEntry, CdxFilter, Pattern
from seeds.commoncrawl import Crawl, CrawlQuery
from seeds.crawl_choice import CrawlFinder
from seeds.data_host import NoSuchFile
from seeds.service import Access, Service

log = logging.getLogger(__name__)

Pages = Iterator[tuple[list[CdxEntry], Position]]


@dataclass(frozen=True, slots=True)
class CommonCrawl:
    access: Access
    pattern: Pattern
    selection: CdxFilter
    names: Sequence[str] = ()  # of crawls
    newest: int | None = None  # crawls; by default one, and an older one if that lacks the pattern
    bulk: bool | None = None  # by default, if the pattern is vast

    def __call__(self, position: Position) -> Iterator[Batch]:
        finder = CrawlFinder(self.access, self.pattern, self.selection, self._prefers_bulk)
        # The position keeps the list, so that a new crawl does not change a resumed harvest.
        if position:
            crawls = [Crawl(*pair) for pair in position["crawls"]]
        else:
            crawls = finder.choose(self.names, self.newest or 1)
        is_fallback = position.get("is_fallback", False)
        pages = position.get("pages", 0)
        while crawls:
            crawl = crawls[0]
            log.info("Reading %s.", crawl.id)
            for entries, place in self._pages(finder, crawl, position):
                pages += self.selection.count_kind(entries)
                state = {"crawls": crawls, "pages": pages, "is_fallback": is_fallback}
                yield self.selection.batch(entries, state | place)
            crawls, position = crawls[1:], {}
            if is_fallback and pages:
                break
            if not (is_fallback or self.names or self.newest):
                crawls, is_fallback = self._fallbacks(finder, crawl, pages), True
        yield Batch([], {"crawls": []})

    @property
    def _prefers_bulk(self) -> bool:
        return self.pattern.is_vast if self.bulk is None else self.bulk

    def _fallbacks(self, finder: CrawlFinder, newest: Crawl, pages: int) -> list[Crawl]:
        """The older crawls to read, until one has anything, after the newest had these `pages`."""
        is_wide = self._prefers_bulk or self.pattern.is_vast
        fuller = finder.fuller_than(newest, pages) if is_wide else None
        if fuller:
            return [fuller]
        return [] if pages else finder.older_than(newest)

    def _pages(self, finder: CrawlFinder, crawl: Crawl, position: Position) -> Pages:
        if self._prefers_bulk and "page" not in position:
            files = finder.files(crawl.id)
            try:
                for entries, line in files.entries(self.pattern, position.get("line")):
                    yield entries, {"line": line}
                return
            except NoSuchFile:
                if self.bulk or not self.access.endpoint:
                    raise
                log.warning("The endpoint has no cluster.idx, so its query API is asked.")
        query = CrawlQuery(crawl, self.pattern, self.selection, position.get("page", 0))
        while url := query.url:
            yield finder.index.ask(url, query.read), {"page": query.page}


@dataclass(frozen=True, slots=True)
class Wayback:
    access: Access
    pattern: Pattern
    selection: CdxFilter
    limit: int | None = None  # of the URLs that are wanted; small pages come sooner

    def __call__(self, position: Position) -> Iterator[Batch]:
        service = Service(self.access, wayback.INDEX_INTERVAL, penalty=wayback.PENALTY)
        query = wayback.WaybackQuery(
            self.access.endpoint,
            self.pattern,
            self.selection,
            collapse=True,
            page_size=min(20 * (self.limit or wayback.PAGE_SIZE), wayback.PAGE_SIZE),
            key=position.get("key", ""),
        )
        while url := query.url:
            entries = service.ask(url, query.read)
            yield self.selection.batch(entries, {"key": query.key})
