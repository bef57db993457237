"""Common Crawl's index files, read in ranges: the route for a whole top-level domain.

`cluster.idx` has a line for each block of about 3,000 entries: its first key, and where it lies.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from seeds.cdx import CdxEntry, Pattern
from seeds.commoncrawl import range_header, read_entry
from seeds.data_host import data_error, stated_size
from seeds.failures import Unavailable
from seeds.service import Reply, Service

_WINDOW = 1 << 16  # bytes of cluster.idx that one request reads
_MOST_WINDOWS = 64  # in one request, when a long stretch of it is read
_MOST_BLOCKS = 16  # in one request: about 4 MB


class IndexBlock(NamedTuple):
    key: str  # of its first entry
    shard: str
    offset: int
    length: int
    line: int  # where its line begins in cluster.idx
    next_line: int


class IndexFiles:
    """One crawl's index. Its methods raise `NoSuchFile` if the server does not have it."""

    def __init__(self, service: Service, base: str, crawl: str) -> None:
        self._service = service
        self._folder = f"{base}/cc-index/collections/{crawl}/indexes"
        self.cluster_url = f"{self._folder}/cluster.idx"
        self._known_blocks: dict[Pattern, list[IndexBlock]] = {}
        self._size = 0
        self._whole: bytes | None = None  # cluster.idx, if the server sent it for a range

    def entries(self, pattern: Pattern, line: int | None) -> Iterator[tuple[list[CdxEntry], int]]:
        """The matching entries of some blocks at a time, and the `line` from which to go on."""
        for run in runs(self._blocks(pattern, line)):
            yield self.read(run, pattern), run[-1].next_line

    def blocks(self, pattern: Pattern) -> list[IndexBlock]:
        """The blocks that can hold matching entries."""
        if pattern not in self._known_blocks:
            self._known_blocks[pattern] = list(self._blocks(pattern, None))
        return self._known_blocks[pattern]

    def read(self, run: Sequence[IndexBlock], pattern: Pattern) -> list[CdxEntry]:
        """The matching entries of blocks that follow each other in one file."""
        length = sum(block.length for block in run)
        prefixes = tuple(map(str.encode, pattern.key_prefixes))
        return self._service.ask(
            f"{self._folder}/{run[0].shard}",
            partial(_read_blocks, length=length, prefixes=prefixes),
            range_header(run[0].offset, length),
        )

    def _first_line(self, key: str) -> int:
        """Bisect for the last block that begins before `key`: matches may begin within it."""
        blocks, low = self._window(0), 0
        high = self._size
        while True:
            before = [block for block in blocks if block.key < key]
            if before and (len(before) < len(blocks) or before[-1].next_line >= self._size):
                return before[-1].line
            if before:
                low = before[-1].line
            elif blocks and blocks[0].line > 0:
                high = blocks[0].line
            else:
                return low
            if high - low <= _WINDOW:
                return max((b.line for b in self._window(low) if b.key < key), default=low)
            blocks = self._window(max((low + high - _WINDOW) // 2, low + 1), aligned=False)

    def _blocks(self, pattern: Pattern, line: int | None) -> Iterator[IndexBlock]:
        prefixes = pattern.key_prefixes
        last_key = f"{prefixes[-1]}\U0010ffff"
        if line is None:
            line = self._first_line(prefixes[0])
        windows = 1
        while blocks := self._window(line, windows=windows):
            windows = min(2 * windows, _MOST_WINDOWS)
            for block in blocks:
                if block.key > last_key:
                    return
                yield block
            if (line := blocks[-1].next_line) >= self._size:
                return

    def _window(self, start: int, *, aligned: bool = True, windows: int = 1) -> list[IndexBlock]:
        """The whole lines within a range. Unless `aligned`, it begins in the middle of one."""
        length = windows * _WINDOW
        read = partial(self._read_window, start=start, length=length, aligned=aligned)
        if self._whole is not None:
            return read(Reply(self.cluster_url, 200, self._whole))
        return self._service.ask(self.cluster_url, read, range_header(start, length))

    def _read_window(
        self, reply: Reply, start: int, length: int, aligned: bool
    ) -> list[IndexBlock]:
        if reply.status == 416 and start:  # a resumed harvest had reached the end
            return []
        data = self._range(reply, start, length)
        lines = data.splitlines(keepends=True)
        if start + len(data) < self._size and not data.endswith(b"\n"):
            del lines[-1:]
        blocks = []
        for number, line in enumerate(lines):
            if (aligned or number) and line.strip():
                try:
                    key, shard, offset, size, *_ = line.decode(errors="replace").split("\t")
                    place = int(offset), int(size), start, start + len(line)
                except ValueError:
                    raise reply.garbled() from None
                blocks.append(IndexBlock(key, shard, *place))
            start += len(line)
        if not blocks and (start < self._size or not self._size):
            raise reply.garbled()
        return blocks

    def _range(self, reply: Reply, start: int, length: int) -> bytes:
        if reply.status == 200:
            self._whole = reply.body if b"\t" in reply.body[:_WINDOW] else None
            self._size = len(reply.body)
            return reply.body[start : start + length]
        self._size = stated_size(reply)
        return reply.body


def runs(blocks: Iterable[IndexBlock]) -> Iterator[list[IndexBlock]]:
    """Neighbouring blocks that one request can fetch; few at first, for a quick first answer."""
    run: list[IndexBlock] = []
    size = 2
    for block in blocks:
        follows = run and (block.shard, block.offset) == (run[-1].shard, _end(run[-1]))
        if run and (len(run) == size or not follows):
            yield run
            run, size = [], min(2 * size, _MOST_BLOCKS)
        run.append(block)
    if run:
        yield run


def _end(block: IndexBlock) -> int:
    return block.offset + block.length


def _read_blocks(reply: Reply, length: int, prefixes: tuple[bytes, ...]) -> list[CdxEntry]:
    if reply.status != 206:
        raise data_error(reply)
    if len(reply.body) != length:
        raise Unavailable(f"{reply.place} sent {len(reply.body)} bytes of {length}")
    try:
        lines = gzip.decompress(reply.body).splitlines()
        parts = (line.split(b" ", 2) for line in lines if line.startswith(prefixes))
        return [
            read_entry(json.loads(fields), time.decode(), key.decode(errors="replace"))
            for key, time, fields in parts
        ]
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise Unavailable(f"{reply.place} sent a damaged block ({error})") from error
