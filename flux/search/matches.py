"""What every way of answering a query gives and takes."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from flux.search.arrays import Mask, Numbers
from flux.search.attributes import TypeValues
from flux.search.segment import Segment

NO_TARGET = -1
CANDIDATES_AT_ONCE = 1 << 17  # bounds the memory of a query, and the wait for Ctrl-C

AttributeReader = Callable[[str], TypeValues]  # of one segment, by the attribute's name


class Matches(NamedTuple):
    """Stretches of a segment's tokens, in the order of their starts."""

    starts: Numbers
    ends: Numbers  # one past the last token
    targets: Numbers | None = None  # if the query has an @
    # A plain query can begin and end inside a token, at these of its terms.
    first_terms: Numbers | None = None
    last_terms: Numbers | None = None

    def only(self, chosen: Mask | Numbers | slice) -> "Matches":
        return Matches._make(None if column is None else column[chosen] for column in self)

    def nodes(self) -> tuple[Numbers, Numbers]:
        """The starts and ends of what lists and collocations go by: the target, or else all."""
        if self.targets is None:
            return self.starts, self.ends
        targets = self.targets[self.targets != NO_TARGET]
        return targets, targets + 1


NO_MATCHES = Matches(np.zeros(0, np.int32), np.zeros(0, np.int32))


class Finder(Protocol):
    """A query that is made ready for one segment."""

    step: int  # how many tokens to search at once

    def find(self, start: int, stop: int) -> Matches:
        """The matches between two positions, both of which are borders of texts."""


def step_for(segment: Segment, candidates: int) -> int:
    """The number of tokens that hold `CANDIDATES_AT_ONCE` of a segment's candidates."""
    return max(1, segment.size * CANDIDATES_AT_ONCE // max(candidates, 1))
