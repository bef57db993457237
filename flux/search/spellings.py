"""Spellings that differ only in case and hyphens, as `E-Mail` and `email` do, taken as one word."""

from collections import defaultdict

import numpy as np
import pyarrow.compute as pc

from flux.search.arrays import Numbers, are_among, flags, taken
from flux.search.lexicon import hashes_of
from flux.search.scope import QueryScope
from flux.search.segment import Segment
from flux.search.word_counts import Words
from flux.text.keys import word_key


def solid_key(word: str) -> str:
    return word_key(word).replace("-", "")


class SolidWords(Words):
    """Words whose key is the hash of their `solid_key`."""

    def __init__(self, scope: QueryScope, attribute: str) -> None:
        super().__init__(scope, attribute, ignore_case=True)
        self._hyphenated: dict[Segment, tuple[Numbers, Numbers]] = {}

    def spellings(self, keys: Numbers) -> dict[int, list[str]]:
        """For each of the sorted keys that has a hyphenated spelling: all that the scope uses."""
        segments = self._scope.index.segments
        solid = np.concatenate([keys[:0], *map(self._solid_hashes, segments)])
        keys = np.sort(solid[are_among(solid, keys)])
        candidates = self.among([keys])
        found: dict[int, set[str]] = defaultdict(set)
        for segment in segments if len(keys) else ():
            values, types = self._values(segment), np.flatnonzero(candidates(segment))
            rows = values.rows_of(types[self._scope.frequencies(segment)[types] > 0])
            of_rows = self._row_keys(segment, rows)
            is_wanted = are_among(of_rows, keys)
            forms = taken(values.lexicon.keys, rows[is_wanted]).to_pylist()
            for key, form in zip(of_rows[is_wanted].tolist(), forms, strict=True):
                found[key].add(form)
        return {key: sorted(forms) for key, forms in found.items()}

    def _row_keys(self, segment: Segment, rows: Numbers | slice) -> Numbers:
        hyphenated, solid = self._with_hyphens(segment)
        if isinstance(rows, slice):
            hashes = super()._row_keys(segment, slice(None)).copy()
            hashes[hyphenated] = solid
            return np.asarray(hashes[rows])
        hashes = super()._row_keys(segment, rows)
        has_hyphen = np.isin(rows, hyphenated, kind="table")
        hashes[has_hyphen] = solid[hyphenated.searchsorted(rows[has_hyphen])]
        return hashes

    def _solid_hashes(self, segment: Segment) -> Numbers:
        return self._with_hyphens(segment)[1]

    def _with_hyphens(self, segment: Segment) -> tuple[Numbers, Numbers]:
        """The rows of the lexicon that have a hyphen, and their hashes without it."""
        if segment not in self._hyphenated:
            keys = self._values(segment).lexicon.keys
            rows = np.flatnonzero(flags(pc.match_substring(keys, "-")))
            solid = pc.replace_substring(taken(keys, rows), "-", "").to_pylist()
            self._hyphenated[segment] = rows, hashes_of(solid)
        return self._hyphenated[segment]
