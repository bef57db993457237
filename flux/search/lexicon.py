"""The values of an attribute in one segment, sorted without regard to case and accents.

Each value has a hash of 64 bits, which is the same in all segments. So their counts can be added up
without strings, and without a shared vocabulary that every change would have to rewrite.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from hashlib import blake2b
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.search.array_files import ArrayFile, Arrays
from flux.search.arrays import Mask, Numbers, booleans, flags, numbers, string_bytes, strings, taken
from flux.text.keys import spelling, without_case, without_diacritics

_AFTER_ANY_CHARACTER = "\U0010ffff"
_STRINGS_AT_ONCE = 1 << 16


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


def lexicon_arrays(name: str, written: pa.Array) -> tuple[Arrays, Numbers]:
    """The arrays of a `Lexicon`, and for each of its rows the index of its word in `written`."""
    is_ascii = flags(pc.string_is_ascii(written))
    is_plain = is_ascii & ~flags(pc.match_substring(written, "`"))
    values = _converted(written, ~is_plain, spelling, written)
    keys = _converted(values, ~is_ascii, without_case, pc.ascii_lower(values))
    order = numbers(pc.sort_indices(_converted(keys, ~is_ascii, sort_key, keys))).astype(np.int64)
    written, values, keys = (taken(each, order) for each in (written, values, keys))
    unusual = np.flatnonzero(flags(pc.not_equal(written, values)))
    cased = np.flatnonzero(flags(pc.not_equal(values, keys)))
    case_hashes = np.zeros(len(order), np.uint32)
    case_hashes[cased] = hashes_of(_each(taken(values, cased))).astype(np.uint32) | 1
    arrays = {
        "values": values,
        "keys": keys,
        "key_hashes": hashes_of(_each(keys)),
        "case_hashes": case_hashes,
        "unusual_rows": unusual.astype(np.int32),
        "unusual_forms": taken(written, unusual),
        "unusual_hashes": hashes_of(_each(taken(written, unusual))),
    }
    return {f"{name}.{part}": array for part, array in arrays.items()}, order


def _converted(
    values: pa.Array, chosen: Mask, convert: Callable[[str], str], others: pa.Array
) -> pa.Array:
    """The chosen values converted, and `others` in the place of the rest."""
    if not chosen.any():
        return others
    converted = strings(map(convert, _each(taken(values, np.flatnonzero(chosen)))))
    return pc.replace_with_mask(others, booleans(chosen), converted)


def _each(values: pa.Array) -> Iterator[str]:
    """Python's strings take ten times the memory of Arrow's, so few are held at once."""
    starts = range(0, len(values), _STRINGS_AT_ONCE)
    return chain.from_iterable(values[n : n + _STRINGS_AT_ONCE].to_pylist() for n in starts)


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

    def hashes(self, rows: Numbers | slice = slice(None), *, ignore_case: bool) -> Numbers:
        """A spelling has the hash of its key, with 32 bits changed if it differs from the key."""
        hashes = self._numbers("key_hashes")[rows]
        return hashes if ignore_case else hashes ^ self._numbers("case_hashes")[rows]

    def hashes_of_unusual(self) -> Numbers:
        """Of the spellings that are also, or only, written otherwise."""
        return self.hashes(self._numbers("unusual_rows"), ignore_case=False)

    def forms(self, rows: Numbers) -> pa.Array:
        """The values of some rows as they are written in the texts."""
        values = taken(self.values, rows)
        is_unusual, places = self._unusual(rows)
        if not len(places):
            return values
        unusual = taken(self._arrays[f"{self._name}.unusual_forms"], places)
        return pc.replace_with_mask(values, booleans(is_unusual), unusual)

    def form_hashes(self, rows: Numbers) -> Numbers:
        hashes = self.hashes(rows, ignore_case=False)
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
