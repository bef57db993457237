"""The sampling frame: all hosts that some crawls and a host graph name, of which a part is read.

The hosts, in the order of the index, are cut into stretches, about one for each block of the first
crawl's index. Each host lies in exactly one stretch, however many pages it has and however many
sources name it. So if every stretch has the same chance of being read, every host has too.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from detect.address import split
from flux.find.candidates import DrawnHost, StatedLanguage, seeded_hash
from seeds.bulk import IndexBlock, IndexFiles, runs
from seeds.cdx import CdxEntry, CdxFilter, Pattern
from seeds.cleaning import blog_of
from seeds.hostgraph import HostGraph, reverse_name

_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
_GRAPH_BYTES_A_STRETCH = 2000  # some hundred hosts
_END = "\U0010ffff"


class SamplingFrame:
    """`crawls` has the index files by the crawl's id. `selection` names the wanted languages."""

    def __init__(
        self,
        pattern: Pattern,
        selection: CdxFilter,
        crawls: Mapping[str, IndexFiles],
        graph: HostGraph | None,
        seed: int,
    ) -> None:
        self.crawls = crawls
        self.graph = graph
        self._pattern = pattern
        self._selection = selection
        self._seed = seed
        self._blocks = {
            name: _distinct_blocks(files.blocks(pattern)) for name, files in crawls.items()
        }
        first_crawl = next(iter(self._blocks.values()), [])
        self._starts = ["", *map(_first_host, first_crawl[1:])]
        if graph and not crawls:
            self.stretches = graph.bytes_to_read(pattern) // _GRAPH_BYTES_A_STRETCH or 1
        else:
            self.stretches = len(self._starts)

    def rounds(self, first_size: int) -> Iterator[list[int]]:
        """All stretches in a random order, in rounds that double the number read.

        Steps by the golden ratio spread the stretches of each round evenly over the alphabet. The
        random start gives each stretch the same chance of every place in the order.
        """
        start = seeded_hash(self._seed, "start")
        spread = sorted(range(self.stretches), key=lambda number: number * _GOLDEN_RATIO % 1)
        order = [(start + number) % self.stretches for number in spread]
        done = 0
        while stretches := order[done : done + max(done, first_size)]:
            yield sorted(stretches)
            done += len(stretches)

    def hosts_in_crawls(self, stretch: int) -> Iterator[DrawnHost]:
        if not self.crawls:
            return
        start = self._starts[stretch]
        end = self._starts[stretch + 1] if stretch + 1 < len(self._starts) else _END
        for name, blocks in self._blocks.items():
            first = max(bisect_right(blocks, start, key=_first_host) - 1, 0)
            for run in runs(blocks[first : bisect_left(blocks, end, key=_first_host)]):
                entries = self.crawls[name].read(run, self._pattern)
                for key, of_host in groupby(entries, key=lambda entry: _host_of(entry.sort_key)):
                    if start <= key < end:
                        url, stated = self._describe(list(of_host))
                        yield DrawnHost(key, url, name, stated, stretch)

    def hosts_in_graph(self, stretches: Collection[int]) -> Iterator[list[DrawnHost]]:
        """The hosts of these stretches, in batches. The graph's parts can only be read whole."""
        if self.graph is None:
            return
        wanted = set(stretches)
        for names in self.graph.hosts(self._pattern):
            hosts = []
            for name in names:
                key = name.removesuffix(".www").replace(".", ",") + ")"
                if (stretch := self._stretch_of(key)) in wanted:
                    url = f"http://{reverse_name(name)}/"
                    hosts.append(DrawnHost(key, url, self.graph.id, stretch=stretch))
            yield hosts

    def _stretch_of(self, key: str) -> int:
        """Without a crawl there are no blocks to follow, and a stretch is a random set of hosts."""
        if self.crawls:
            return bisect_right(self._starts, key) - 1
        return seeded_hash(self._seed, f"stretch {key}") % self.stretches

    def _describe(self, entries: Sequence[CdxEntry]) -> tuple[str, StatedLanguage]:
        """Where a host's blog would begin, and what the index says of its language."""
        pages = [entry for entry in entries if self._selection.is_wanted_kind(entry)]
        wanted = [page for page in pages if not self._selection.objection(page)]
        if wanted:
            return _likely_base(wanted), StatedLanguage.WANTED
        is_stated = any(page.languages for page in pages)
        stated = StatedLanguage.OTHER if is_stated else StatedLanguage.UNKNOWN
        return _likely_base(pages or entries), stated


def _likely_base(entries: Sequence[CdxEntry]) -> str:
    """The host's root, unless a permalink shows that the blog is in a folder."""
    for entry in entries:
        address = split(entry.url)
        blog = blog_of(address.host, entry.url[len(address.origin) :])
        if blog != address.host:
            return address.folder(blog.count("/"))
    return split(entries[0].url).folder(0)


def _host_of(sort_key: str) -> str:
    return sort_key.partition(")")[0] + ")"


def _first_host(block: IndexBlock) -> str:
    return _host_of(block.key)


def _distinct_blocks(blocks: Sequence[IndexBlock]) -> list[IndexBlock]:
    """Without the blocks that hold only further pages of a host with which the next one begins."""
    distinct = [one for one, after in pairwise(blocks) if _first_host(one) != _first_host(after)]
    return [*distinct, *blocks[-1:]]
