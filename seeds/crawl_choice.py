"""Which of Common Crawl's crawls there are, and which of them have a domain.

A domain can all but vanish from the newer crawls, as wordpress.com has.
"""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from itertools import islice

from seeds import commoncrawl
from seeds.bulk import IndexFiles
from seeds.cdx import CdxFilter, Pattern
from seeds.commoncrawl import Crawl, CrawlQuery
from seeds.data_host import NoSuchFile, RemoteFile
from seeds.failures import ServiceError
from seeds.service import Access, Service

log = logging.getLogger(__name__)

PLENTY = 1_000_000  # pages; a crawl with so many of a domain is not compared with older ones
_LACKING = 4  # a crawl lacks a domain if another has this many times its pages
_CRAWLS_COMPARED = 8
_BLOCKS_SAMPLED = 4  # of a crawl, to estimate its pages
_WHOLE_ID = re.compile(r"CC-MAIN-20\d\d-\d\d", re.IGNORECASE)


class CrawlFinder:
    """Finds crawls for one pattern. With `bulk`, it can do without the query server."""

    def __init__(self, access: Access, pattern: Pattern, selection: CdxFilter, bulk: bool) -> None:
        self.index = Service(access, commoncrawl.INDEX_INTERVAL)
        self.data = Service(access, commoncrawl.DATA_INTERVAL)
        self._endpoint = access.endpoint
        self._pattern = pattern
        self._selection = selection
        self._bulk = bulk
        self.files = cache(partial(IndexFiles, self.data, access.endpoint or commoncrawl.DATA))
        self.pages = cache(self._estimate_pages)

    def choose(self, names: Sequence[str], newest: int = 1) -> list[Crawl]:
        """The crawls whose id or year is named, or else the `newest` ones."""
        if self._bulk and names and all(map(_WHOLE_ID.fullmatch, names)):
            known = [self._crawl(name.upper()) for name in names]
        elif self._listed:
            known = self._listed
        elif names:
            years = dict.fromkeys(re.findall(r"20\d\d", " ".join(names)))
            known = [crawl for year in years for crawl in self._on_data_host(int(year))]
        else:
            found = (crawl for year in _years() for crawl in self._on_data_host(year))
            known = list(islice(found, newest))
        if not known:
            raise NoSuchFile("neither the query server nor the data host names such a crawl")
        return commoncrawl.choose_crawls(known, names, newest, self._selection)

    def older_than(self, crawl: Crawl) -> list[Crawl]:
        """A few crawls, newest first, spread over the years in which languages are stated."""
        known = self._listed or [
            newest for year in _years() for newest in islice(self._on_data_host(year), 1)
        ]
        older = [each for each in known if commoncrawl.FIRST_WITH_LANGUAGES <= each.id < crawl.id]
        return older[:: math.ceil(len(older) / _CRAWLS_COMPARED) or 1]

    def fuller_than(self, crawl: Crawl, pages: float) -> Crawl | None:
        """The newest older crawl that has the pattern, if `crawl` with its `pages` lacks it."""
        if pages >= PLENTY:
            return None
        older = self.older_than(crawl)
        most = max(map(self.pages, older), default=0)
        if not most or pages * _LACKING > most:
            return None
        fuller = next(each for each in older if self.pages(each) * _LACKING > most)
        log.info("%s has little or nothing of %s, but %s has.", crawl.id, self._pattern, fuller.id)
        return fuller

    def _estimate_pages(self, crawl: Crawl) -> float:
        """About how many of the wanted pages a crawl has, from a few blocks of its index.

        Those are too few to tell the share of a language or of some dates, so all count.
        """
        if not self._bulk:
            return self._estimate_by_query(crawl)
        files = self.files(crawl.id)
        try:
            blocks = files.blocks(self._pattern)
        except NoSuchFile:
            return 0.0
        step = math.ceil(len(blocks) / _BLOCKS_SAMPLED) or 1
        sample = blocks[step // 2 :: step]
        entries = (entry for block in sample for entry in files.read([block], self._pattern))
        return self._selection.count_kind(entries) * len(blocks) / len(sample) if sample else 0.0

    def _estimate_by_query(self, crawl: Crawl) -> float:
        """The query server tells the number of its pages first, and the first stands for all."""
        query = CrawlQuery(crawl, self._pattern, self._selection)
        entries = []
        while (url := query.url) and not query.page:
            entries = self.index.ask(url, query.read)
        return self._selection.count_kind(entries) * (query.pages or 0)

    @cached_property
    def _listed(self) -> list[Crawl]:
        """The query server's list; empty if that fails and the data host can stand in."""
        read = partial(commoncrawl.read_crawl_list, endpoint=self._endpoint)
        try:
            return self.index.ask(commoncrawl.crawl_list_url(self._endpoint), read)
        except ServiceError as error:
            if not self._bulk:
                raise
            log.warning("%s. Looking for the crawls on the data host.", error)
            return []

    def _on_data_host(self, year: int) -> Iterator[Crawl]:
        """A year's crawls, newest first. An id is a year and a week, so each week is tried."""
        this_year, this_week, _ = datetime.now(UTC).isocalendar()
        for week in range(this_week if year == this_year else 53, 0, -1):
            crawl = self._crawl(f"CC-MAIN-{year}-{week:02}")
            try:
                RemoteFile(self.data, self.files(crawl.id).cluster_url).size()
            except NoSuchFile:
                continue
            yield crawl

    def _crawl(self, crawl_id: str) -> Crawl:
        return Crawl(crawl_id, f"{self._endpoint or commoncrawl.INDEX}/{crawl_id}-index")


def _years() -> range:
    """From this year back to the first whose crawls state languages."""
    first = int(commoncrawl.FIRST_WITH_LANGUAGES.split("-")[2])
    return range(datetime.now(UTC).isocalendar().year, first - 1, -1)
