"""A column of the texts as integer codes, for counting and grouping with NumPy."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.texts.selection import Condition
from flux.search.arrays import (
    Mask,
    Numbers,
    bounds_of,
    distinct_pairs,
    encoded,
    flags,
    group_starts,
    numbers,
    positions_in,
    strings,
    taken,
)
from flux.search.segment import SEPARATOR
from flux.text.keys import name_key

NO_VALUE = 0


class Column(NamedTuple):
    """A code is a row of `values`. The first is null, for `NO_VALUE`, and the others are sorted.

    If no text has several values, `codes` has one for each text. Otherwise `texts` says whose each
    code is; it is in order, and names every text at least once.
    """

    values: pa.Array
    codes: Numbers
    texts: Numbers | None = None
    are_names: bool = False  # spellings with one `name_key` have one code

    def meeting(self, condition: Condition) -> Mask:
        """For each text, whether it meets a condition on this column."""
        accepted = np.array([False, *map(condition.accepts, self.values[1:].to_pylist())])
        return np.asarray(self._having(accepted) != condition.negated)

    def in_row(self, value: str) -> Mask:
        """For each text, whether a count has it under this value. An empty one stands for null."""
        key = name_key if self.are_names else str
        return self._having(np.array([key(v or "") == key(value) for v in self.values.to_pylist()]))

    def _having(self, accepted: Mask) -> Mask:
        met = accepted[self.codes]
        return met if self.texts is None else np.bincount(self.texts, met) > 0


def column_from(combinations: pa.Array, rows: Numbers, *, are_names: bool) -> Column:
    """`rows` gives each text one of the `combinations`, which are values joined by `SEPARATOR`.

    Names that have the same `name_key` get one code, and the spelling that most texts have.
    """
    lists = pc.split_pattern(combinations, SEPARATOR)
    spellings, spelling_rows = encoded(lists.values)
    owners = numbers(lists.value_parent_indices())
    uses = np.bincount(rows, minlength=len(combinations))[owners]
    uses = np.bincount(spelling_rows, uses, len(spellings))
    uses[~flags(pc.binary_length(spellings).cast(pa.bool_()))] = 0
    values, codes = _coded(spellings, uses, are_names)

    owners, codes, _ = distinct_pairs(owners, codes[spelling_rows])
    if len(owners) == len(combinations):
        return Column(values, codes.astype(np.int32).take(rows), None, are_names)
    bounds = bounds_of(np.bincount(owners))
    starts, ends = bounds[:-1][rows], bounds[1:][rows]
    texts = np.repeat(np.arange(len(rows), dtype=np.int32), ends - starts)
    return Column(values, codes.astype(np.int32)[positions_in(starts, ends)], texts, are_names)


def _coded(spellings: pa.Array, uses: Numbers, are_names: bool) -> tuple[pa.Array, Numbers]:
    """The values of a column, and the code of each spelling. An unused one has `NO_VALUE`."""
    used = numbers(pc.sort_indices(spellings)).astype(np.int64)
    used = used[uses[used] > 0]
    shown = groups = np.arange(len(used))
    if are_names:
        _, groups = encoded(strings(map(name_key, taken(spellings, used).to_pylist())))
        order = np.lexsort((-uses[used], groups))
        shown = order[group_starts(groups[order])]
    codes = np.full(len(spellings), NO_VALUE)
    codes[used] = np.argsort(np.argsort(shown))[groups] + 1
    values = [pa.nulls(1, pa.string()), taken(spellings, used[np.sort(shown)])]
    return pa.concat_arrays(values), codes
