"""The values of an attribute in one segment, sorted without regard to case and accents.

Each value has a hash of 64 bits, which is the same in all segments. So their counts can be added up
without strings, and without a shared vocabulary that every change would have to rewrite.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.search.array_files import ArrayFile, Arrays
from flux.search.arrays import Numbers, booleans, numbers, string_bytes, strings, taken
from flux.text.keys import spelling, without_case, without_diacritics

_AFTER_ANY_CHARACTER = "\U0010ffff"


def sort_key(key: str) -> str:
    """Where a `word_key` stands in a lexicon. The capital I belongs to both i and ı."""
    return key if key.isascii() else without_diacritics(key).replace("ı", "i")


def searched_form(word: str) -> str:
    """The `spelling` that terms are taken from. An accent may have been typed for an apostrophe."""
    return spelling(word).replace("`", "'").replace("´", "'")


def hashes_of(values: Iterable[str]) -> Numbers:
    digests = bytearray()
    for value in values:
        digests += blake2b(value.encode(), digest_size=8).digest()
    return np.frombuffer(digests, "<u8")


def lexicon_arrays(name: str, written: Sequence[str]) -> tuple[Arrays, Numbers]:
    """The arrays of a `Lexicon`, and for each of its rows the index of its word in `written`."""
    keys = strings(sort_key(without_case(spelling(word))) for word in written)
    order = numbers(pc.sort_indices(keys)).astype(np.int64)
    written = [written[index] for index in order.tolist()]
    values = list(map(spelling, written))
    unusual = [row for row, word in enumerate(written) if word != values[row]]
    arrays = {
        "values": strings(values),
        "hashes": hashes_of(values),
        "keys": strings(map(without_case, values)),
        "key_hashes": hashes_of(map(without_case, values)),
        "unusual_rows": np.array(unusual, np.int32),
        "unusual_forms": strings(written[row] for row in unusual),
        "unusual_hashes": hashes_of(written[row] for row in unusual),
    }
    return {f"{name}.{part}": array for part, array in arrays.items()}, order


class Lexicon:
    """A row has a `spelling` and its `word_key`. A few are written otherwise, as with ’."""

    def __init__(self, name: str, arrays: ArrayFile | Arrays) -> None:
        self._name, self._arrays = name, arrays

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def values(self) -> pa.Array:
        return self._arrays[f"{self._name}.values"]

    @cached_property
    def keys(self) -> pa.Array:
        return self._arrays[f"{self._name}.keys"]

    def hashes(self, *, ignore_case: bool) -> Numbers:
        return self._numbers("key_hashes" if ignore_case else "hashes")

    def forms(self, rows: Numbers) -> pa.Array:
        """The values of some rows as they are written in the texts."""
        values = taken(self.values, rows)
        is_unusual, places = self._unusual(rows)
        if not len(places):
            return values
        unusual = taken(self._arrays[f"{self._name}.unusual_forms"], places)
        return pc.replace_with_mask(values, booleans(is_unusual), unusual)

    def form_hashes(self, rows: Numbers) -> Numbers:
        hashes = self._numbers("hashes").take(rows)
        is_unusual, places = self._unusual(rows)
        if len(places):
            hashes[is_unusual] = self._numbers("unusual_hashes")[places]
        return hashes

    def rows_like(self, key: str, *, is_prefix: bool = False) -> range:
        """The rows whose key is this one, or begins with it, if accents are ignored."""
        return rows_with(self.keys, key, is_prefix=is_prefix)

    def _unusual(self, rows: Numbers) -> tuple[Numbers, Numbers]:
        unusual = self._numbers("unusual_rows")
        is_unusual = np.isin(rows, unusual, kind="table")
        return is_unusual, unusual.searchsorted(rows[is_unusual])

    def _numbers(self, part: str) -> Numbers:
        return np.asarray(self._arrays[f"{self._name}.{part}"])


def rows_with(keys: pa.Array, key: str, *, is_prefix: bool = False) -> range:
    """`Lexicon.rows_like`, for any strings in the order of `sort_key`."""
    offsets, data = (array.data for array in string_bytes(keys))

    def key_at(row: int) -> str:
        return sort_key(str(data[offsets[row] : offsets[row + 1]], "utf-8"))

    wanted, rows = sort_key(key), range(len(keys))
    beyond = wanted + (_AFTER_ANY_CHARACTER if is_prefix else "\0")
    first = bisect_left(rows, wanted, key=key_at)
    return range(first, bisect_left(rows, beyond, first, key=key_at))
