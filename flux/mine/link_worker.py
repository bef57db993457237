"""The links worker: each page's links, then one file's share of the three graphs.

A node is known by a 64-bit digest of its key, so that merging never holds the names in memory.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import urljoin

from detect.urls import url_key
from extract.structured.dom import finder
from flux.files import draft_of
from flux.mine.counts import Tally
from flux.mine.hosts import domain_of, host_of
from flux.mine.mined_page import MinedPage
from flux.mine.part import MinedFile
from flux.mine.plugins import Worker
from flux.mine.wishes import Wishes
from flux.warc.reader import is_url

LEVELS = ("page", "host", "domain")
STEP = "links.graph"

_BATCH = 200_000  # nodes and edges that are held before they are written
_ANCHORS = finder("/descendant::a[@href] | /descendant::area[@href]")
_LINE_ENDS = re.compile(r"[\t\r\n]")

Node = tuple[int, str]  # digest and name


def _targets(page: MinedPage) -> Iterator[str]:
    hrefs = (anchor.get("href", "").partition("#")[0].strip() for anchor in _ANCHORS(page.tree))
    for href in dict.fromkeys(filter(None, hrefs)):
        with suppress(ValueError):
            if is_url(url := href if is_url(href) else urljoin(page.base, href)):
                yield _LINE_ENDS.sub("", url)


# The list is one row, so that a page without links is still a node.
WORKER = Worker(lambda page: [list(_targets(page))], name="links")


def digest_of(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest(), signed=True)


def share_path(part: MinedFile, level: str, kind: str) -> Path:
    return part.path(f"{level}-{kind}.parquet")


def write_shares(part: MinedFile, wishes: Wishes) -> None:
    """Write the nodes and edges of one file. No node repeats within a row group."""
    basis = part.basis("links") + wishes.basis
    if part.is_done(STEP, basis):
        return
    part.begin(STEP)
    with ExitStack() as stack:
        shares = [Share(part, level, stack) for level in LEVELS]
        may_mine = stack.enter_context(wishes.test())
        for url, [links] in part.pages("links"):
            source = _nodes(url)
            if source and may_mine(url):
                targets = list(filter(None, map(_nodes, links)))
                for level, share in enumerate(shares):
                    share.add(source[level], [target[level] for target in targets])
        for share in shares:
            share.flush()
    files = [share_path(part, level, kind) for level in LEVELS for kind in ("nodes", "edges")]
    part.finish(STEP, basis, files, Tally())


@lru_cache(maxsize=1 << 14)
def _nodes(url: str) -> tuple[Node, Node, Node] | None:
    if not (host := host_of(url)):
        return None
    return (digest_of(url_key(url)), url), *_site_nodes(host)


@lru_cache(maxsize=1 << 14)
def _site_nodes(host: str) -> tuple[Node, Node]:
    domain = domain_of(host)
    return (digest_of(host), host), (digest_of(domain), domain)


class Share:
    """Writes one level of one file's graph, in batches."""

    def __init__(self, part: MinedFile, level: str, stack: ExitStack) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        columns = {
            "nodes": [("digest", pa.int64()), ("name", pa.string()), ("mined", pa.bool_())],
            "edges": [("source", pa.int64()), ("target", pa.int64())],
        }
        self._writers = {}
        for kind, fields in columns.items():
            draft = stack.enter_context(draft_of(share_path(part, level, kind)))
            self._writers[kind] = stack.enter_context(pq.ParquetWriter(draft, pa.schema(fields)))
        self._names: dict[int, str] = {}
        self._mined: set[int] = set()
        self._sources: list[int] = []
        self._targets: list[int] = []

    def add(self, source: Node, targets: list[Node]) -> None:
        others = dict(reversed(targets))
        others.pop(source[0], None)
        self._names[source[0]] = source[1]
        self._mined.add(source[0])
        for digest in reversed(others):
            self._names.setdefault(digest, others[digest])
        self._sources += [source[0]] * len(others)
        self._targets += others
        if len(self._names) + len(self._targets) > _BATCH:
            self.flush()

    def flush(self) -> None:
        import pyarrow as pa

        names = self._names
        nodes = [list(names), list(names.values()), [digest in self._mined for digest in names]]
        for kind, columns in (("nodes", nodes), ("edges", [self._sources, self._targets])):
            writer = self._writers[kind]
            writer.write_table(pa.table(columns, schema=writer.schema))
        self._names, self._mined, self._sources, self._targets = {}, set(), [], []
