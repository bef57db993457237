"""Common Crawl's host graph: the name of every host that its crawls fetched or saw a link to.

The graph's list of hosts is sorted by reversed name (`com.wordpress.anna`) and cut into gzip parts.
So a domain lies in a few neighbouring parts, which a bisection over their first lines finds.
"""

import gzip
import io
import logging
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache

from seeds import commoncrawl
from seeds.batch import Batch, Position
from seeds.cdx import Pattern
from seeds.data_host import NoSuchFile, RemoteFile
from seeds.failures import BadQuery, Unavailable
from seeds.service import Access, Service

log = logging.getLogger(__name__)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS_SEARCHED = 36
_OPENING = 1 << 13  # bytes of a part that are read for its first line
_CHUNK = 1 << 22  # bytes in one request
_LINES_AT_ONCE = 1 << 20  # bytes


def graph_ids(today: date) -> Iterator[str]:
    """The ids that the graphs of the last years would have, newest first.

    An id names three months: `cc-main-2026-apr-may-jun`, `cc-main-2025-26-nov-dec-jan`.
    """
    now = today.year * 12 + today.month - 1
    for last in range(now, now - _MONTHS_SEARCHED, -1):
        first = last - 2
        years = str(first // 12)
        if first // 12 != last // 12:
            years += f"-{last // 12 % 100:02}"
        yield "-".join(["cc-main", years, *(_MONTHS[n % 12] for n in range(first, last + 1))])


class HostGraph:
    """The hosts of one graph. Raises `NoSuchFile` if the server has no graph of this id."""

    def __init__(self, service: Service, base: str, graph_id: str) -> None:
        self.id = graph_id
        listing = (
            f"{base}/projects/hyperlinkgraph/{graph_id}/host/{graph_id}-host-vertices.paths.gz"
        )
        with _unpacked(RemoteFile(service, listing), _CHUNK) as lines:
            paths = sorted(line.decode().strip() for line in lines if line.strip())
        self._parts = [RemoteFile(service, f"{base}/{path}") for path in paths]
        self._first_name = cache(_first_name)

    @classmethod
    def newest(cls, service: Service, base: str) -> "HostGraph":
        """Found by trying the ids, since the list of graphs is on the overloaded query server."""
        for graph_id in graph_ids(datetime.now(UTC).date()):
            try:
                return cls(service, base, graph_id)
            except NoSuchFile:
                continue
        raise NoSuchFile(f"{base} has no host graph of the last {_MONTHS_SEARCHED} months")

    def bytes_to_read(self, pattern: Pattern) -> int:
        """About how large the parts with the pattern's hosts are. All parts are of like size."""
        parts = self._parts_with(pattern)
        return len(parts) * parts[0].size() if parts else 0

    def hosts(self, pattern: Pattern, after: str = "") -> Iterator[list[str]]:
        """The pattern's hosts as reversed names, some thousands at a time, from behind `after`."""
        first, last = _range_of(pattern)
        below = f"{first}." if first else ""
        for part in self._parts_with(pattern, after):
            with _unpacked(part, _CHUNK) as stream:
                while lines := stream.readlines(_LINES_AT_ONCE):
                    if _name(lines[-1]) < max(first, after):
                        continue
                    names = (name for name in map(_name, lines) if after < name <= last)
                    yield [name for name in names if name == first or name.startswith(below)]
                    if _name(lines[-1]) > last:
                        return

    def _parts_with(self, pattern: Pattern, after: str = "") -> list[RemoteFile]:
        first, last = _range_of(pattern)
        start = bisect_right(self._parts, max(first, after), key=self._first_name)
        end = bisect_right(self._parts, last, lo=start, key=self._first_name)
        return self._parts[max(start - 1, 0) : end]


def reverse_name(name: str) -> str:
    """`anna.wordpress.com` for `com.wordpress.anna`, and the other way round."""
    return ".".join(reversed(name.split(".")))


def _range_of(pattern: Pattern) -> tuple[str, str]:
    """The first and the last reversed name that can match."""
    name = reverse_name(pattern.host)
    if pattern.path is not None:
        return name, name
    return name, f"{name}.\U0010ffff" if name else "\U0010ffff"


def _name(line: bytes) -> str:
    """A line holds the host's number, its reversed name, and in some graphs further columns."""
    return line.split()[1].decode(errors="replace") if line.strip() else ""


def _first_name(part: RemoteFile) -> str:
    with _unpacked(part, _OPENING) as stream:
        return _name(stream.readline())


@contextmanager
def _unpacked(file: RemoteFile, chunk: int) -> Iterator[gzip.GzipFile]:
    try:
        with io.BufferedReader(file.stream(chunk), chunk) as packed, gzip.open(packed) as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error, IndexError, UnicodeError) as error:
        raise Unavailable(f"{file.url} is damaged, or no part of a host graph ({error})") from error


@dataclass(frozen=True, slots=True)
class GraphHarvester:
    """The home page of each host. The graph does not say which scheme a host speaks."""

    access: Access
    pattern: Pattern
    graph_id: str | None = None  # by default, the newest

    def __call__(self, position: Position) -> Iterator[Batch]:
        if self.pattern.path not in (None, "/"):
            raise BadQuery("the host graph has hosts and no paths: give a pattern such as *.at")
        service = Service(self.access, commoncrawl.DATA_INTERVAL)
        graph = open_graph(service, self.access.endpoint, position.get("graph") or self.graph_id)
        log.info("Reading %s.", graph.id)
        for names in graph.hosts(self.pattern, position.get("after", "")):
            if names:
                urls = [f"http://{reverse_name(name)}/" for name in names]
                yield Batch(urls, {"graph": graph.id, "after": names[-1]})


def open_graph(service: Service, endpoint: str | None, graph_id: str | None) -> HostGraph:
    """The graph that the user named, or else the newest."""
    base = endpoint or commoncrawl.DATA
    if not graph_id:
        return HostGraph.newest(service, base)
    try:
        return HostGraph(service, base, graph_id.lower())
    except NoSuchFile:
        example = "cc-main-2026-apr-may-jun"
        raise BadQuery(f"there is no host graph {graph_id}; an id looks like {example}") from None
