"""What a query in CQP's language is made of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from flux.search.segment import Unit
from flux.search.word_patterns import WordPattern


@dataclass(frozen=True)
class ValueTest:
    attribute: str
    pattern: WordPattern


@dataclass(frozen=True)
class Negation:
    test: TokenTest


@dataclass(frozen=True)
class Junction:
    """With no tests, `&` is true of any token."""

    operator: Literal["&", "|"]
    tests: tuple[TokenTest, ...]


TokenTest = ValueTest | Negation | Junction
ANY_TOKEN = Junction("&", ())


@dataclass(frozen=True)
class Succession:
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Alternatives:
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Repetition:
    item: Expression
    least: int
    most: int | None


@dataclass(frozen=True)
class Target:
    """`@`: the token that lists and collocations go by."""

    test: TokenTest


@dataclass(frozen=True)
class Border:
    """`<s>` or `</s>` by itself: a place where one unit ends and the next begins."""

    unit: Unit


@dataclass(frozen=True)
class Region:
    """`<s> … </s>`: the item fills one unit."""

    item: Expression
    unit: Unit


@dataclass(frozen=True)
class Restriction:
    """The matches of `item` that do, or do not, lie within or contain a match of `other`."""

    item: Expression
    relation: Literal["within", "containing"]
    other: Expression
    is_negated: bool


Expression = (
    TokenTest | Target | Border | Region | Succession | Alternatives | Repetition | Restriction
)


def whole_unit(unit: Unit) -> Region:
    """`<s/>`"""
    return Region(Repetition(ANY_TOKEN, 1, None), unit)


def nodes_of(expression: Expression) -> Iterator[Expression]:
    """The expression and everything in it."""
    yield expression
    inner: tuple[Expression, ...] = ()
    match expression:
        case Succession(items) | Alternatives(items) | Junction(_, items):
            inner = items
        case Repetition(item) | Region(item) | Target(item) | Negation(item):
            inner = (item,)
        case Restriction(item, _, other):
            inner = item, other
    for each in inner:
        yield from nodes_of(each)
