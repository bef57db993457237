"""For each type of a segment, the positions of its tokens.

A rare type lists its positions. A frequent one lists only their lower 16 bits, and how many of its
tokens lie in each block of 65,536 positions. That halves the space, and is quick to undo.
"""

import numpy as np

from flux.search.array_files import ArrayFile, Arrays
from flux.search.arrays import Numbers, bounds_of, group_starts, narrowest, positions_in

_BLOCK = 1 << 16
_FREQUENT_IN_A_BLOCK = 2  # from which on the counts take less space than they save
_SLICED_ONE_BY_ONE = 300  # lists; more are quicker to gather by their indices


def postings_arrays(types: Numbers, frequencies: Numbers) -> Arrays:
    """`types` has the type of each token."""
    starts = range(0, len(types), _BLOCK)
    is_frequent = frequencies >= _FREQUENT_IN_A_BLOCK * len(starts)
    frequent_bounds = bounds_of(frequencies * is_frequent)
    rare_bounds = bounds_of(frequencies * ~is_frequent)
    offsets = np.where(is_frequent, frequent_bounds[:-1], rare_bounds[:-1])
    frequent = np.flatnonzero(is_frequent)

    lower_bits = np.empty(frequent_bounds[-1], np.uint16)
    positions = np.empty(rare_bounds[-1], np.int32)
    counts = np.empty((len(frequent), len(starts)), np.int32)
    filled = offsets.copy()
    for number, start in enumerate(starts):
        block = types[start : start + _BLOCK].astype(np.int64)
        pairs = np.sort(block * _BLOCK + np.arange(len(block)))
        block, within = pairs >> 16, pairs & 0xFFFF
        firsts = group_starts(block)
        present, lengths = block[firsts], np.diff(firsts, append=len(block))
        places = positions_in(filled[present], filled[present] + lengths)
        is_short = np.repeat(is_frequent[present], lengths)
        lower_bits[places[is_short]] = within[is_short]
        positions[places[~is_short]] = start + within[~is_short]
        before = filled[frequent]
        filled[present] += lengths
        counts[:, number] = filled[frequent] - before
    return {
        "postings.frequencies": frequencies.astype(np.int32),
        "postings.offsets": offsets.astype(np.int32),
        "postings.frequent": frequent.astype(np.int32),
        "postings.counts": narrowest(counts.ravel()),
        "postings.lower_bits": lower_bits,
        "postings.positions": positions,
    }


class Postings:
    def __init__(self, file: ArrayFile | Arrays, size: int) -> None:
        self.frequencies: Numbers = file["postings.frequencies"]
        self._offsets, self._frequent = file["postings.offsets"], file["postings.frequent"]
        self._lower_bits, self._positions = file["postings.lower_bits"], file["postings.positions"]
        self._block_starts = np.arange(0, size, _BLOCK, dtype=np.int32)
        shape = len(self._frequent), len(self._block_starts)
        self._counts = file["postings.counts"].reshape(shape)

    def of(self, types: Numbers) -> Numbers:
        """The positions of all tokens of these types, in order."""
        is_frequent = self.frequencies[types] >= _FREQUENT_IN_A_BLOCK * len(self._block_starts)
        frequent, rare = types[is_frequent], types[~is_frequent]
        found = self._listed(self._positions, rare)
        if len(frequent):
            counts = self._counts[self._frequent.searchsorted(frequent)]
            decoded = np.repeat(np.tile(self._block_starts, len(frequent)), counts.ravel())
            decoded += self._listed(self._lower_bits, frequent)
            found = np.concatenate([decoded, found]) if len(found) else decoded
        if len(types) > 1:
            found.sort(kind="stable" if len(types) <= 4 else None)  # which merges sorted runs
        return found

    def _listed(self, lists: Numbers, types: Numbers) -> Numbers:
        starts = self._offsets[types]
        ends = starts + self.frequencies[types]
        if len(types) > _SLICED_ONE_BY_ONE:
            return lists.take(positions_in(starts, ends))
        slices = map(slice, starts.tolist(), ends.tolist())
        return np.concatenate([lists[:0], *(lists[each] for each in slices)])
