"""The types of a segment that pass a test, and where their tokens are."""

from functools import cached_property, reduce

import numpy as np

from flux.search.arrays import Mask, Numbers, between
from flux.search.cql_tree import Junction, Negation, TokenTest, ValueTest
from flux.search.matches import AttributeReader
from flux.search.segment import LEVELS, Segment, Unit

# The levels of border that may lie at some place: bit n is set if level n may.
ANY_LEVEL = 0b1111
_SCANNED_SHARE = 1 / 6  # of all tokens; for more, a scan is quicker than uniting postings
_MOST_LISTED = 8_000_000  # positions that are held in memory


def levels_inside(unit: Unit) -> int:
    return (1 << LEVELS[unit]) - 1


def levels_around(unit: Unit) -> int:
    return ANY_LEVEL ^ levels_inside(unit)


def has_level(tokens: Numbers, levels: int) -> Mask:
    """Whether the border before each token is one of these levels."""
    if levels & (levels + 1) == 0:  # all up to some level, which is the usual case
        return tokens & 3 < levels.bit_length()
    return np.asarray(levels >> (tokens & 3) & 1 == 1)


class TypeSet:
    def __init__(self, segment: Segment, types: Numbers | Mask) -> None:
        """`types` lists them in order, or has a truth value for each type."""
        self._segment = segment
        if types.dtype == bool:
            self.mask = types
        else:
            self.types = types
        self.count = np.count_nonzero(types) if types.dtype == bool else len(types)
        self.is_all = self.count == segment.type_count

    @cached_property
    def types(self) -> Numbers:
        return np.flatnonzero(self.mask)

    @cached_property
    def mask(self) -> Mask:
        mask = np.zeros(self._segment.type_count, bool)
        mask[self.types] = True
        return mask

    @cached_property
    def frequency(self) -> int:
        frequencies = self._segment.postings.frequencies
        if self.is_all:
            return self._segment.size
        if self.count > len(frequencies) // 8:
            return int((frequencies * self.mask).sum())
        return int(frequencies.take(self.types).sum())

    def has(self, tokens: Numbers) -> Mask:
        """Whether each token, as a segment stores it, is of one of the types."""
        if self.count == 1:
            return np.asarray(tokens >> 2 == int(self.types[0]))
        return self.mask.take(tokens >> 2, mode="clip")

    def positions(self, start: int, stop: int) -> Numbers:
        if self.is_all:
            return np.arange(start, stop, dtype=np.int32)
        if self.frequency <= min(_SCANNED_SHARE * self._segment.size, _MOST_LISTED):
            return self._listed[between(self._listed, start, stop)]
        return np.flatnonzero(self.has(self._segment.tokens[start:stop])).astype(np.int32) + start

    @cached_property
    def _listed(self) -> Numbers:
        return self._segment.postings.of(self.types)


class TypeSets(dict[TokenTest, TypeSet]):
    """For each test of a query the types of one segment, found when they are first asked for."""

    def __init__(self, segment: Segment, attribute: AttributeReader) -> None:
        self.segment, self._attribute = segment, attribute

    def __missing__(self, test: TokenTest) -> TypeSet:
        self[test] = found = TypeSet(self.segment, self._types(test))
        return found

    def _types(self, test: TokenTest) -> Numbers | Mask:
        match test:
            case ValueTest(name, pattern):
                values = self._attribute(name)
                return values.types_with(pattern.rows_in(values.lexicon))
            case Negation(inner):
                return ~self[inner].mask
            case Junction(_, ()):
                return np.ones(self.segment.type_count, bool)
            case Junction(_, (only,)):
                return self._types(only)
        combine = np.logical_and if test.operator == "&" else np.logical_or
        return reduce(combine, (self[each].mask for each in test.tests))
