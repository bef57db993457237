"""Chooses the crawls and the host graph in which a search looks."""

import logging
from functools import cached_property
from typing import NamedTuple

from flux.errors import UsageError
from flux.find.frame import SamplingFrame
from flux.find.options import BlogSearch
from flux.harvest.access import access_to
from flux.text.language import language_codes
from seeds import commoncrawl
from seeds.cdx import CdxFilter, Pattern
from seeds.crawl_choice import CrawlFinder
from seeds.data_host import NoSuchFile
from seeds.hostgraph import HostGraph, open_graph
from seeds.service import Reply

log = logging.getLogger(__name__)

_INDEX_SECONDS = 120.0  # allowed for a request, at least
_LARGEST_GRAPH = 400 << 20  # bytes of it that are read unless the user names a graph


class SourceChoice(NamedTuple):
    """It is stored, so that a new crawl does not change a resumed search."""

    crawls: list[str]
    graph: str | None
    remarks: list[str]  # sentences on what was left out


class HostSources:
    """Its methods raise `SeedError`."""

    def __init__(self, search: BlogSearch) -> None:
        self.pattern = _pattern_of(search.domain)
        codes = tuple(code for tag in search.lang for code in language_codes(tag))
        self._selection = CdxFilter(languages=codes)
        self._search = search
        timeout = max(search.timeout, _INDEX_SECONDS)
        # The usual delay is meant for blogs. The data host has a rate of its own.
        delay = None if search.delay == BlogSearch.delay else search.delay
        access = access_to(search.endpoint, search.contact, timeout, delay)
        self._endpoint = access.endpoint
        self._finder = CrawlFinder(access, self.pattern, self._selection, bulk=True)

    def choose(self) -> SourceChoice:
        remarks: list[str] = []
        crawls = self._choose_crawls(remarks) if "crawls" in self._search.sources else []
        graph = self._choose_graph(remarks) if "hostgraph" in self._search.sources else None
        if not (crawls or graph):
            raise NoSuchFile(f"{' '.join(remarks)} So there is nothing to draw from")
        for remark in remarks:
            log.info("%s", remark)
        return SourceChoice(crawls, graph, remarks)

    def further_crawls(self, choice: SourceChoice) -> list[str]:
        """The crawls to turn to when those that were chosen have too few blogs."""
        if self._search.crawl or not choice.crawls:
            return []
        crawls = [self._newest, *self._finder.older_than(self._newest)]
        return [c.id for c in crawls if c.id not in choice.crawls and self._finder.pages(c)]

    def frame(self, crawls: list[str], graph_id: str | None = None) -> SamplingFrame:
        files = {name: self._finder.files(name) for name in crawls}
        graph = open_graph(self._finder.data, self._endpoint, graph_id) if graph_id else None
        return SamplingFrame(self.pattern, self._selection, files, graph, self._search.seed)

    def require_network(self) -> None:
        """Raise if not even the data host answers. Whether it has the file does not matter."""

        def read(reply: Reply) -> None:
            if reply.status >= 500:  # which is how a proxy says that it is offline
                raise reply.error()

        self._finder.data.ask(f"{self._endpoint or commoncrawl.DATA}/robots.txt", read)

    @cached_property
    def _newest(self) -> commoncrawl.Crawl:
        return self._finder.choose(())[0]

    def _choose_crawls(self, remarks: list[str]) -> list[str]:
        if self._search.crawl:
            named = self._finder.choose(self._search.crawl)
            # The largest comes first, since its blocks cut the stretches.
            named.sort(key=lambda crawl: -len(self._finder.files(crawl.id).blocks(self.pattern)))
            return [crawl.id for crawl in named]
        try:
            newest = self._newest
        except NoSuchFile:
            remarks.append("No crawl was available.")
            return []
        pages = self._finder.pages(newest)
        if fuller := self._finder.fuller_than(newest, pages):
            remarks.append(f"The newest crawl, {newest.id}, has little or nothing of the domain.")
            return [fuller.id]
        try:
            self._finder.files(newest.id).blocks(self.pattern)
        except NoSuchFile:
            remarks.append(f"The index files of {newest.id} were not available.")
            return []
        return [newest.id]

    def _choose_graph(self, remarks: list[str]) -> str | None:
        try:
            graph: HostGraph = open_graph(self._finder.data, self._endpoint, self._search.graph)
        except NoSuchFile:
            remarks.append("No host graph was available.")
            return None
        is_asked_for = self._search.graph or "crawls" not in self._search.sources
        if not is_asked_for and (size := graph.bytes_to_read(self.pattern)) > _LARGEST_GRAPH:
            remarks.append(f"The host graph was left out, as {size >> 20:,} MiB of it would apply.")
            return None
        return graph.id


def _pattern_of(domain: str | None) -> Pattern:
    if domain is None:
        return Pattern("", None)
    named = Pattern.parse(domain)
    if named.path not in (None, "/"):
        raise UsageError(f"--domain {domain!r} has a path. Name a domain, such as wordpress.com.")
    return Pattern(named.host.removeprefix("www."), None)
