"""Bringing together the rows of each key, when all rows do not fit into memory."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from tempfile import TemporaryFile

import numpy as np

from flux.progress import Progress, silent
from flux.search.arrays import Numbers, bounds_of

BYTES_IN_MEMORY = 96 << 20
_BUCKETS = 256
_DEEPEST = 3  # by then a bucket is large only because one key has many rows

Columns = dict[str, Numbers]  # of the same length


def in_buckets(
    tables: Iterable[Columns], progress: Progress = silent, depth: int = 0
) -> Iterator[Columns]:
    """The same rows in other tables, of which no two have the same hash as a `key`.

    All are read before the first is given. Those that are many wait in a temporary file.
    """
    tables = (table for table in tables if len(table["key"]))
    held, size = [], 0
    for table in tables:
        held.append(table)
        size += sum(column.nbytes for column in table.values())
        if size > BYTES_IN_MEMORY and depth < _DEEPEST:
            yield from _through_a_file(chain(_emptied(held), tables), progress, depth)
            return
    if held:
        yield {name: np.concatenate([each.pop(name) for each in held]) for name in list(held[0])}


def _emptied(tables: list[Columns]) -> Iterator[Columns]:
    while tables:
        yield tables.pop()


def _through_a_file(tables: Iterable[Columns], progress: Progress, depth: int) -> Iterator[Columns]:
    """Each table is written in the order of its buckets, which one byte of the key decides."""
    written: list[tuple[np.dtype[np.void], Numbers]] = []  # the offsets of each table's buckets
    with TemporaryFile(prefix="flux-") as file:
        for table in tables:
            buckets = (table["key"] >> np.uint64(8 * depth)).astype(np.uint8)
            order = np.argsort(buckets, kind="stable")
            rows = np.empty(len(order), [(name, column.dtype) for name, column in table.items()])
            for name, column in table.items():
                rows[name] = column.take(order)
            sizes = np.bincount(buckets, minlength=_BUCKETS) * rows.itemsize
            written.append((rows.dtype, file.tell() + bounds_of(sizes)))
            file.write(rows.view(np.uint8).data)

        def pieces(first: int, end: int) -> Iterator[Columns]:
            for kind, offsets in written:
                file.seek(offsets[first])
                rows = np.frombuffer(file.read(offsets[end] - offsets[first]), kind)
                yield {name: rows[name] for name in kind.names or ()}

        # Buckets are read together as long as that leaves room to work on them.
        together = max(1, _BUCKETS * BYTES_IN_MEMORY // (8 * file.tell()))
        for first, end in pairwise([*range(0, _BUCKETS, together), _BUCKETS]):
            progress("Adding up", first, _BUCKETS)
            yield from in_buckets(pieces(first, end), silent, depth + 1)
