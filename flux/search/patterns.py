"""A query in CQP's language, and choosing the quickest way to find it in a segment."""

from collections.abc import Callable
from functools import partial

import numpy as np

from flux.errors import UsageError
from flux.search.automaton import Automaton, AutomatonFinder
from flux.search.chains import Chain, ChainFinder, UnitFinder, as_chains
from flux.search.cql_parser import parse_cql
from flux.search.cql_tree import (
    Expression,
    Region,
    Restriction,
    Target,
    TokenTest,
    ValueTest,
    nodes_of,
    whole_unit,
)
from flux.search.matches import AttributeReader, Finder, Matches
from flux.search.segment import Segment, Unit
from flux.search.type_sets import TypeSets

_Plan = Callable[[TypeSets], Finder]


class CqlQuery:
    """Raises `UsageError` for a query that is not valid."""

    def __init__(self, query: str) -> None:
        try:
            expression = parse_cql(query)
            self._plan = _planned(expression)
            nodes = list(nodes_of(expression))
        except RecursionError:
            raise UsageError("The query has too many brackets inside each other.") from None
        # If the query is just one test of a token, the token's type decides what is a hit.
        self.token_test = expression if isinstance(expression, TokenTest) else None
        self.comparisons = [node for node in nodes if isinstance(node, ValueTest)]
        self.attributes = {comparison.attribute for comparison in self.comparisons}

    def finder(self, segment: Segment, attribute: AttributeReader) -> Finder:
        return self._plan(TypeSets(segment, attribute))


def _planned(expression: Expression, within: Unit = "text") -> _Plan:
    if within == "text" and (whole := _unit_of(expression)):
        return lambda sets: UnitFinder(whole, sets.segment)
    if not isinstance(expression, Restriction):
        automaton = Automaton(expression, within)  # which also refuses what is too large
        return partial(_quickest, automaton, as_chains(expression, within), within)
    item, other = expression.item, expression.other
    if any(isinstance(node, Target) for node in nodes_of(other)):
        raise UsageError(f"In a query, @ can only stand before {expression.relation}.")
    unit = _unit_of(other) if expression.relation == "within" else None
    if unit and not (expression.is_negated or isinstance(item, Restriction)):
        return _planned(item, unit)
    plans = _planned(item), _planned(other)
    return lambda sets: _RestrictedFinder(expression, *(plan(sets) for plan in plans))


def _unit_of(expression: Expression) -> Unit | None:
    is_whole = isinstance(expression, Region) and expression == whole_unit(expression.unit)
    return expression.unit if isinstance(expression, Region) and is_whole else None


def _quickest(
    automaton: Automaton, chains: list[Chain] | None, within: Unit, sets: TypeSets
) -> Finder:
    if chains and (finder := ChainFinder(chains, within, sets)).beats_the_automaton():
        return finder
    return AutomatonFinder(automaton, sets)


class _RestrictedFinder:
    def __init__(self, restriction: Restriction, item: Finder, other: Finder) -> None:
        self._restriction, self._item, self._other = restriction, item, other
        self.step = min(item.step, other.step)

    def find(self, start: int, stop: int) -> Matches:
        found = self._item.find(start, stop)
        if not len(found.starts):
            return found
        others = self._other.find(start, stop)
        if self._restriction.relation == "within":
            # Of the others that begin no later, one must end no earlier.
            reach = np.append(start, np.maximum.accumulate(others.ends))
            holds = reach[others.starts.searchsorted(found.starts, "right")] >= found.ends
        else:
            reach = np.append(np.minimum.accumulate(others.ends[::-1])[::-1], stop + 1)
            holds = reach[others.starts.searchsorted(found.starts)] <= found.ends
        return found.only(holds != self._restriction.is_negated)
