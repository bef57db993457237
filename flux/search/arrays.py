"""Helpers for NumPy and Arrow arrays.

Arrow's arrays are made from their buffers: `pyarrow.array` imports pandas where that is installed,
which would add 50 MB to every build.
"""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, DTypeLike, NDArray

Numbers = NDArray[Any]  # of any type of integer
Mask = NDArray[np.bool_]


class Encoder:
    """A growing column of strings, which holds each distinct one once and a number for each."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = defaultdict(count().__next__)
        self._numbers = array("I")

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def values(self) -> Collection[str]:
        """The distinct ones, in the order in which they came."""
        return self._rows.keys()

    def extend(self, values: Iterable[str]) -> None:
        self._numbers.extend(map(self._rows.__getitem__, values))

    def rows(self) -> pa.Array:
        """The place of each string among `values`."""
        return numeric(self._numbers, np.min_scalar_type(len(self._rows)))


def numeric(values: ArrayLike, kind: DTypeLike = np.int32) -> pa.Array:
    data = np.ascontiguousarray(values, kind)
    buffers = [None, pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(data.dtype), len(data), buffers)


def booleans(values: ArrayLike) -> pa.Array:
    mask = np.asarray(values, bool)
    bits = np.packbits(mask, bitorder="little")
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, pa.py_buffer(bits)])


def strings(values: Iterable[str]) -> pa.Array:
    data, ends = bytearray(), array("i", [0])
    for value in values:
        data += value.encode()
        ends.append(len(data))
    return pa.StringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(data))


def numbers(column: pa.Array | pa.ChunkedArray) -> Numbers:
    """A column of numbers without nulls."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    return np.from_dlpack(column)


def narrowest(values: Numbers) -> Numbers:
    """Numbers that are not negative, in as few bytes as hold them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def flags(column: pa.Array) -> Mask:
    return numbers(column.cast(pa.uint8())).view(bool)


def taken(values: pa.Array, rows: ArrayLike) -> pa.Array:
    return values.take(numeric(rows))


def encoded(values: pa.Array) -> tuple[pa.Array, Numbers]:
    """The distinct values, and the row of each given value among them."""
    dictionary = values.dictionary_encode()
    return dictionary.dictionary, numbers(dictionary.indices)


def string_bytes(values: pa.Array) -> tuple[Numbers, Numbers]:
    """Where each string begins and the last one ends, and the bytes that these offsets count."""
    _, offsets, data = values.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(values) + 1, 4 * values.offset)
    return bounds, np.frombuffer(data or b"", np.uint8)


def bounds_of(lengths: ArrayLike) -> Numbers:
    """Where each of some adjoining stretches begins, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def positions_in(starts: Numbers, ends: Numbers) -> Numbers:
    """The positions of each stretch, one stretch after the other."""
    lengths = ends - starts
    positions = np.repeat(ends - np.cumsum(lengths), lengths)
    positions += np.arange(len(positions))
    return np.asarray(positions)


def between(positions: Numbers, start: int, stop: int) -> slice:
    """The rows of sorted `positions` that are at least `start`, and less than `stop`."""
    # With bounds of another type, NumPy would first convert all the positions.
    first, last = positions.searchsorted(np.array([start, stop], positions.dtype)).tolist()
    return slice(first, last)


def group_starts(*columns: Numbers) -> Numbers:
    """The rows of sorted columns that differ from the row before."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(differs)


def distinct_pairs(first: Numbers, second: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """The two halves of each distinct pair, in order, and how often the pair is given."""
    pairs = first.astype(np.int64) << 32
    pairs |= second
    pairs.sort()
    starts = group_starts(pairs)
    distinct = pairs[starts]
    return distinct >> 32, distinct & 0xFFFFFFFF, np.diff(starts, append=len(pairs))


def inverse(order: Numbers) -> Numbers:
    """Where each row stands in an order of all rows."""
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


def order_of_hashes(hashes: Numbers) -> tuple[Numbers, Numbers]:
    """An order that sorts some hashes, and the hashes in that order.

    Sorting is several times as quick as `argsort`, so each row's number takes the place of its
    hash's lowest bits. The few hashes that differ only there are put right afterwards.
    """
    bits = np.uint64(len(hashes).bit_length())
    packed = hashes >> bits
    packed <<= bits
    packed |= np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    packed &= (np.uint64(1) << bits) - np.uint64(1)
    order = packed.view(np.int64)
    hashes = hashes.take(order)
    if (hashes[1:] < hashes[:-1]).any():
        mended = np.argsort(hashes, kind="stable")  # which is linear on what is nearly sorted
        return order.take(mended), hashes.take(mended)
    return order, hashes


def places_of_hashes(hashes: Numbers, known: Numbers) -> Numbers:
    """The place of each hash among the sorted `known` ones, or else -1.

    For millions this is many times as quick as `np.isin`, or as a search in any order.
    """
    places = np.full(len(hashes), -1, np.int32)
    if len(known):
        order, hashes = order_of_hashes(hashes)
        found = known.searchsorted(hashes).clip(max=len(known) - 1)
        places[order] = np.where(known.take(found) == hashes, found, -1)
    return places


def are_among(hashes: Numbers, known: Numbers) -> Mask:
    """Whether each hash is one of the sorted `known` ones."""
    return np.asarray(places_of_hashes(hashes, known) >= 0)


def scrambled(hashes: Numbers) -> Numbers:
    """A one-to-one mix of the bits. It turns 0 into 0."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        hashes = (hashes ^ hashes >> np.uint64(31)) * np.uint64(multiplier)
    return np.asarray(hashes ^ hashes >> np.uint64(31))
