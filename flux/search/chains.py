"""A quicker way for the commonest patterns: sequences of single tokens, with gaps between them.

A chain is found from its rarest token. Chains are joined across a gap by merging their matches, so
the tokens in the gap are never read. The matches are the same as the automaton's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from flux.search.arrays import Numbers, between, group_starts
from flux.search.cql_tree import (
    ANY_TOKEN,
    Alternatives,
    Border,
    Expression,
    Junction,
    Repetition,
    Succession,
    Target,
    TokenTest,
)
from flux.search.matches import Matches, step_for
from flux.search.segment import Segment, Unit
from flux.search.type_sets import ANY_LEVEL, TypeSets, has_level, levels_around, levels_inside

_USUAL_LENGTHS = {"s": 10, "p": 40, "text": 300}  # of what lies between a token and its unit's end


@dataclass
class Chain:
    tests: list[TokenTest] = field(default_factory=list)
    levels: list[int] = field(default_factory=lambda: [ANY_LEVEL])  # before each, and at the end
    target: int | None = None
    gap: Repetition | None = None  # between it and the next chain


def as_chains(expression: Expression, within: Unit) -> list[Chain] | None:
    """None if the expression has another form."""
    chains = [Chain()]
    for item in _flattened(expression):
        chain = chains[-1]
        if isinstance(item, Border):
            chain.levels[-1] &= levels_around(item.unit)
        elif isinstance(item, TokenTest | Target):
            if chain.tests:
                chain.levels[-1] &= levels_inside(within)
            if isinstance(item, Target):
                chain.target, item = len(chain.tests), item.test
            chain.tests.append(item)
            chain.levels.append(ANY_LEVEL)
        elif isinstance(item, Repetition) and item.item == ANY_TOKEN:
            chain.gap = item
            chains.append(Chain())
        else:
            return None
    return chains if all(chain.tests for chain in chains) else None


def _flattened(expression: Expression) -> Iterator[Expression]:
    match expression:
        case Succession(items):
            for item in items:
                yield from _flattened(item)
        case Repetition(item, least, most) if least == most and isinstance(item, TokenTest):
            yield from [item] * least
        case Alternatives(items) if all(isinstance(item, TokenTest) for item in items):
            yield Junction("|", tuple(item for item in items if isinstance(item, TokenTest)))
        case _:
            yield expression


class ChainFinder:
    def __init__(self, chains: list[Chain], within: Unit, sets: TypeSets) -> None:
        self._chains, self._within, self._segment = chains, within, sets.segment
        self._sets = [[sets[test] for test in chain.tests] for chain in chains]
        self._candidates = [min(each.frequency for each in of_chain) for of_chain in self._sets]
        self.step = step_for(sets.segment, max(self._candidates))

    def beats_the_automaton(self) -> bool:
        """Merging reads all matches of each chain; the automaton, the gaps around the rarest."""
        usual = _USUAL_LENGTHS[self._within]
        reach = sum(min(chain.gap.most or usual, usual) for chain in self._chains if chain.gap)
        return sum(self._candidates) <= min(self._candidates) * (1 + 4 * reach)

    def find(self, start: int, stop: int) -> Matches:
        found = self._find_chain(-1, start, stop)
        for number in reversed(range(len(self._chains) - 1)):
            found = self._joined(self._find_chain(number, start, stop), number, found)
        return found.only(group_starts(found.ends)) if len(self._chains) > 1 else found

    def _find_chain(self, number: int, start: int, stop: int) -> Matches:
        chain, sets = self._chains[number], self._sets[number]
        order = sorted(range(len(sets)), key=lambda place: sets[place].frequency)
        starts = sets[order[0]].positions(start, stop)
        starts = starts - order[0] if order[0] else starts
        starts = starts[between(starts, start, max(start, stop - len(sets) + 1))]
        for place in [*order[1:], order[0], len(sets)]:
            is_tested = place in order[1:] and not sets[place].is_all
            if not len(starts) or not (is_tested or chain.levels[place] != ANY_LEVEL):
                continue
            tokens = self._segment.tokens[place:].take(starts)
            if is_tested:
                rows = np.flatnonzero(sets[place].has(tokens))
                starts, tokens = starts.take(rows), tokens.take(rows)
            if chain.levels[place] != ANY_LEVEL:
                starts = starts[has_level(tokens, chain.levels[place])]
        targets = None if chain.target is None else starts + chain.target
        return Matches(starts, starts + len(sets), targets)

    def _joined(self, left: Matches, number: int, right: Matches) -> Matches:
        """Each match of a chain with the nearest of the rest, which is also the first to end."""
        gap = self._chains[number].gap
        assert gap
        nearest = right.starts.searchsorted(left.ends + gap.least)
        rows = np.arange(nearest.searchsorted(len(right.starts)))
        if gap.most is not None:
            rows = rows[right.starts.take(nearest[: len(rows)]) - left.ends[rows] <= gap.most]
        unit_ends = self._segment.starts_of(self._within)[1:]
        unit_ends = unit_ends.take(self._segment.units_at(self._within, left.starts[rows]))
        rows = rows[right.starts.take(nearest[rows]) < unit_ends]
        left, right = left.only(rows), right.only(nearest[rows])
        targets = right.targets if left.targets is None else left.targets
        return Matches(left.starts, right.ends, targets)


class UnitFinder:
    """Every sentence, paragraph or text."""

    def __init__(self, unit: Unit, segment: Segment) -> None:
        self._starts = segment.starts_of(unit)
        self.step = step_for(segment, len(self._starts))

    def find(self, start: int, stop: int) -> Matches:
        borders: Numbers = self._starts[between(self._starts, start, stop + 1)]
        borders = borders[group_starts(borders)]  # a text can be empty
        return Matches(borders[:-1], borders[1:])
