"""Arrow arrays made from their buffers.

`pyarrow.array` imports pandas where that is installed, which would add 50 MB to every build.
"""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, DTypeLike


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

    def append(self, value: str) -> None:
        self._numbers.append(self._rows[value])

    def extend(self, values: Iterable[str]) -> None:
        self._numbers.extend(map(self._rows.__getitem__, values))

    def rows(self) -> pa.Array:
        """The place of each string among `values`."""
        return numeric(self._numbers, np.min_scalar_type(len(self._rows)))

    def column(self, null: str) -> pa.Array:
        """In Arrow's dictionary encoding, with a null in the place of each `null`."""
        rows = np.asarray(self._numbers, np.int32)
        valid = booleans(rows != self._rows.get(null, -1)).buffers()[1]
        kind, buffers = pa.dictionary(pa.int32(), pa.string()), [valid, pa.py_buffer(rows)]
        return pa.DictionaryArray.from_buffers(kind, len(rows), buffers, strings(self.values))


def numeric(values: ArrayLike, kind: DTypeLike = np.int32) -> pa.Array:
    data = np.ascontiguousarray(values, kind)
    buffers = [None, pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(data.dtype), len(data), buffers)


def booleans(values: Sequence[int]) -> pa.Array:
    bits = np.packbits(np.asarray(values, bool), bitorder="little")
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, pa.py_buffer(bits)])


def strings(values: Iterable[str]) -> pa.Array:
    data, ends = bytearray(), array("i", [0])
    for value in values:
        data += value.encode()
        ends.append(len(data))
    return pa.StringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(data))
