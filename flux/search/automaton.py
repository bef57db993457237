"""Matching any pattern of CQP's language, with CQP's standard strategy.

From each start the shortest match counts, and of those with one end the longest. The automaton
begins at the rarest tokens that every match must pass, and runs forwards to the possible ends. Then
it runs backwards from all of those at once, a token at a time. The first arrival at a position is
then the shortest way from it, so no state visits a position twice, and the work is linear.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

import numpy as np

from flux.errors import UsageError
from flux.search.arrays import Mask, Numbers, group_starts
from flux.search.cql_tree import (
    Alternatives,
    Border,
    Expression,
    Region,
    Repetition,
    Restriction,
    Succession,
    Target,
    TokenTest,
)
from flux.search.matches import NO_MATCHES, NO_TARGET, Matches, step_for
from flux.search.segment import Unit
from flux.search.type_sets import ANY_LEVEL, TypeSets, has_level, levels_around, levels_inside

MOST_STATES = 300
_END = -1
_VISITED_BYTES = 1 << 25  # for the positions that all states together have been at

Edges = dict[int, int]  # for each state that can follow, the levels of border that may lie between


class Automaton:
    """A state stands for one token of the query, with its repetitions written out."""

    def __init__(self, expression: Expression, within: Unit) -> None:
        self.tests: list[TokenTest] = []
        self.next: list[Edges] = []
        self.targets: set[int] = set()
        self.first = self._link(expression, {_END: ANY_LEVEL})
        if _END in self.first:
            raise UsageError("All of the query is optional, so it would match everywhere.")
        self._confine(0, within)
        self.previous: list[Edges] = [{} for _ in self.tests]
        for state, edges in enumerate(self.next):
            for following in edges.keys() - {_END}:
                self.previous[following][state] = edges[following]

    def rarest_cut(self, sets: TypeSets) -> tuple[list[int], int]:
        """States of which every match passes one, and how many tokens they fit in all.

        A state leads only to earlier ones, except in a loop. So for any number, every match enters
        the states up to it, and those at which it can do so are a cut.
        """
        cuts = [
            [
                state
                for state in range(last + 1)
                if state in self.first or max(self.previous[state], default=0) > last
            ]
            + [state for state in range(last + 1, len(self.tests)) if _END in self.next[state]]
            for last in range(-1, len(self.tests))
        ]
        frequencies = [sets[test].frequency for test in self.tests]
        costs = [sum(frequencies[state] for state in cut) for cut in cuts]
        return cuts[costs.index(min(costs))], min(costs)

    def _link(self, expression: Expression, following: Edges) -> Edges:
        """Add states that lead on to `following`, and return those at which they are entered."""
        match expression:
            case Succession(items):
                return reduce(lambda after, item: self._link(item, after), items[::-1], following)
            case Alternatives(items):
                return _either(self._link(item, following) for item in items)
            case Border(unit):
                return {state: levels & levels_around(unit) for state, levels in following.items()}
            case Region(item, unit):
                start = len(self.tests)
                entries = self._link(Succession((Border(unit), item, Border(unit))), following)
                self._confine(start, unit)
                return entries
            case Repetition():
                return self._repeat(expression, following)
            case Restriction():
                raise UsageError("In a query, within and containing cannot be part of a sequence.")
            case Target(test):
                self.targets.add(len(self.tests))
                return self._link(test, following)
        if len(self.tests) == MOST_STATES:
            raise UsageError(
                f"With its repetitions written out the query has more than {MOST_STATES} tokens. "
                "For a long gap use []* and within s."
            )
        self.tests.append(expression)
        self.next.append(dict(following))
        return {len(self.tests) - 1: ANY_LEVEL}

    def _repeat(self, repetition: Repetition, following: Edges) -> Edges:
        item, least, most = repetition.item, repetition.least, repetition.most
        entries = following if least == 0 else {}
        for count in range(1, (most or max(least, 1)) + 1):
            before, loops = len(self.tests), most is None and count == 1
            following = (self._loop if loops else self._link)(item, following)
            if len(self.tests) == before:  # only tags, which mean the same however often
                return _either([entries, following])
            entries = _either([entries, following]) if count >= least else entries
        return entries

    def _loop(self, item: Expression, following: Edges) -> Edges:
        start = len(self.tests)
        again = min(_END, *following) - 1  # stands for the entries until they are known
        entries = self._link(item, following | {again: ANY_LEVEL})
        entries.pop(again, None)
        for state in range(start, len(self.tests)):
            if (before := self.next[state].pop(again, None)) is not None:
                looped = {entry: levels & before for entry, levels in entries.items()}
                self.next[state] = _either([self.next[state], looped])
        return entries

    def _confine(self, start: int, unit: Unit) -> None:
        """Let no step between the states from `start` on leave a unit."""
        for edges in self.next[start:]:
            edges.update({s: edges[s] & levels_inside(unit) for s in edges if s >= start})


def _either(alternatives: Iterable[Edges]) -> Edges:
    united: Edges = {}
    for edges in alternatives:
        united |= {state: levels | united.get(state, 0) for state, levels in edges.items()}
    return united


class AutomatonFinder:
    def __init__(self, automaton: Automaton, sets: TypeSets) -> None:
        self._automaton, self._tokens = automaton, sets.segment.tokens
        self._sets = [sets[test] for test in automaton.tests]
        self._cut, candidates = automaton.rarest_cut(sets)
        visited_step = _VISITED_BYTES // (2 * len(automaton.tests) + 1)
        self.step = min(step_for(sets.segment, candidates), visited_step)

    def find(self, start: int, stop: int) -> Matches:
        # Within this search, positions count from `start`.
        tokens = self._tokens[start : stop + 1]
        anchors = {
            state: (self._sets[state].positions(start, stop) - start).astype(np.int64)
            for state in self._cut
        }
        found = self._backwards(tokens, self._forwards(tokens, anchors))
        if not found:
            return NO_MATCHES
        starts, ends, *targets = map(np.concatenate, zip(*found, strict=True))
        chosen = np.argsort(ends << 32 | starts, kind="stable")
        chosen = chosen[group_starts(ends[chosen])]
        chosen = chosen[np.argsort(starts[chosen], kind="stable")]
        marked = [np.where(each == NO_TARGET, each, each + start)[chosen] for each in targets]
        return Matches(starts[chosen] + start, ends[chosen] + start, *marked)

    def _forwards(self, tokens: Numbers, front: dict[int, Numbers]) -> dict[int, Numbers]:
        """For each state that can end a match, the tokens at which the anchors lead to it."""
        automaton, visits = self._automaton, _Visits(len(tokens))
        last_tokens: dict[int, list[Numbers]] = defaultdict(list)
        if all(automaton.next[state].get(_END) == ANY_LEVEL for state in front):
            return front
        repeatable = {state for state, edges in enumerate(automaton.previous) if len(edges) > 1}
        repeatable |= {state for state in front if automaton.previous[state]}
        for state in repeatable & front.keys():
            visits.first(state, front[state])
        while front:
            arriving: dict[int, list[Numbers]] = defaultdict(list)
            for state, positions in front.items():
                edges = automaton.next[state]
                if edges.get(_END) == ANY_LEVEL:  # and no longer match can count
                    last_tokens[state].append(positions)
                    continue
                after = positions + 1
                met = tokens.take(after)
                for following, levels in edges.items():
                    if following == _END:
                        last_tokens[state].append(positions[has_level(met, levels)])
                        continue
                    reached = after[self._fitting(following, met, has_level(met, levels))]
                    if following in repeatable:
                        reached = reached[visits.first(following, reached)]
                    if len(reached):
                        arriving[following].append(reached)
            front = {state: np.concatenate(lists) for state, lists in arriving.items()}
        return {state: np.concatenate(lists) for state, lists in last_tokens.items()}

    def _backwards(self, tokens: Numbers, last_tokens: dict[int, Numbers]) -> list[list[Numbers]]:
        """For each length, the starts, ends and any targets of the shortest matches."""
        automaton, visits = self._automaton, _Visits(len(tokens))
        front: dict[int, list[Numbers]] = {}  # the positions, and with a target where that lies
        for state, positions in last_tokens.items():
            targets = [np.full(len(positions), NO_TARGET)] if automaton.targets else []
            front[state] = [positions, *targets]
        found, length = [], 0
        while front:
            length += 1
            arriving: dict[int, list[list[Numbers]]] = defaultdict(list)
            for state, columns in front.items():
                if state in automaton.targets:  # of several tokens, the last is the target
                    columns[1] = np.where(columns[1] == NO_TARGET, columns[0], columns[1])
                if len(automaton.next[state]) > 1 and length == 1:
                    visits.first(state, columns[0])
                here = tokens.take(columns[0])
                if state in automaton.first:
                    begun = _only(columns, has_level(here, automaton.first[state]))
                    starts, *targets = _only(begun, visits.first(_END, begun[0]))
                    found += [[starts, starts + length, *targets]] if len(starts) else []
                if edges := automaton.previous[state]:
                    before = [columns[0] - 1, *columns[1:]]
                    met = tokens.take(before[0], mode="clip")
                    for earlier, levels in edges.items():
                        fits = self._fitting(earlier, met, has_level(here, levels))
                        reached = _only(before, fits)
                        if len(automaton.next[earlier]) > 1:  # there are several ways to get here
                            reached = _only(reached, visits.first(earlier, reached[0]))
                        if len(reached[0]):
                            arriving[earlier].append(reached)
            front = {
                state: list(map(np.concatenate, zip(*lists, strict=True)))
                for state, lists in sorted(arriving.items())
            }
        return found

    def _fitting(self, state: int, tokens: Numbers, allowed: Mask) -> Mask:
        return allowed if self._sets[state].is_all else allowed & self._sets[state].has(tokens)


class _Visits:
    def __init__(self, size: int) -> None:
        self._seen: dict[int, Mask] = defaultdict(lambda: np.zeros(size, bool))

    def first(self, state: int, positions: Numbers) -> Mask:
        """Note a visit to each of these distinct positions, and say which had none before."""
        if not len(positions):
            return np.zeros(0, bool)
        is_first = ~self._seen[state].take(positions)
        self._seen[state][positions] = True
        return is_first


def _only(columns: list[Numbers], chosen: Mask) -> list[Numbers]:
    return [column[chosen] for column in columns]
