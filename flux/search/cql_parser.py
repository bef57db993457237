"""Reading the core of CQP's query language. docs/search.md has the grammar by example."""

import re
from collections.abc import Callable
from itertools import compress
from typing import NoReturn, TypeVar, cast, get_args

import pyarrow as pa

from flux.errors import UsageError
from flux.options import hint
from flux.search.cql_tree import (
    Alternatives,
    Comparison,
    Expression,
    Junction,
    Negation,
    Repetition,
    Series,
    TokenTest,
)
from flux.search.part_index import ATTRIBUTES, QUOTED, Unit
from flux.search.word_patterns import WordPattern

T = TypeVar("T")

_STRING = r""""(?:[^"\\]|\\.|"")*+"|'(?:[^'\\]|\\.|'')*+'"""
_SIGNS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_TOKEN = 'a token is expected, as in "word" or [lemma="go"]'


class QuerySyntaxError(UsageError):
    """The message shows the query, with a mark under `position`."""

    def __init__(self, query: str, position: int, problem: str) -> None:
        super().__init__(query, position, problem)
        self.query, self.position, self.problem = query, position, problem

    def __str__(self) -> str:
        line = "".join(sign if sign.isprintable() else " " for sign in self.query)
        mark = " " * self.position + "^"
        return f"At character {self.position + 1} of the query, {self.problem}\n  {line}\n  {mark}"


def parse_cql(query: str) -> tuple[Expression, Unit]:
    """The expression, and the unit that a match must lie within."""
    try:
        return _CqlParser(query).query()
    except RecursionError:
        raise UsageError("The query has too many brackets inside each other.") from None


class _CqlParser:
    def __init__(self, query: str) -> None:
        self._text = query
        self._at = self._before = 0  # the end and the start of what was last taken

    def query(self) -> tuple[Expression, Unit]:
        expression, unit = self._alternatives(), "text"
        if self._take(r"within\b"):
            unit = self._expect(rf"(?:{'|'.join(get_args(Unit))})\b", "s, p or text is expected")
        self._take(";")
        self._expect(r"\Z", f"{_TOKEN}, or the end")
        return expression, cast(Unit, unit)

    def _alternatives(self) -> Expression:
        return Alternatives(self._separated(self._series, r"\|"))

    def _series(self) -> Expression:
        return Series(self._separated(self._repetition, r"""(?=["'\[(])"""))

    def _repetition(self) -> Expression:
        item = self._item()
        if sign := self._take(r"[?*+]"):
            return Repetition(item, *_SIGNS[sign])
        if not self._take(r"\{"):
            return item
        counts = self._expect(r"\d{1,9}\s*(?:,\s*\d{0,9})?|,\s*\d{1,9}", "a number is expected")
        first, comma, second = (piece.strip() for piece in counts.partition(","))
        least = int(first or 0)
        most = (int(second) if second else None) if comma else least
        if most is not None and most < max(least, 1):
            self._fail(f"the upper count must be at least {max(least, 1)}.")
        self._expect(r"\}", "} is expected")
        return Repetition(item, least, most)

    def _item(self) -> Expression:
        if self._take(r"\("):
            group = self._alternatives()
            self._expect(r"\)", ") is expected")
            return group
        if self._take(r"\[\s*\]"):
            return Junction("&", ())
        if self._take(r"\["):
            test = self._disjunction()
            self._expect(r"\]", "], & or | is expected")
            return test
        return Comparison("word", self._pattern(_TOKEN))

    def _disjunction(self) -> TokenTest:
        return Junction("|", self._separated(self._conjunction, r"\|"))

    def _conjunction(self) -> TokenTest:
        return Junction("&", self._separated(self._test, "&"))

    def _test(self) -> TokenTest:
        if self._take("!"):
            return Negation(self._test())
        if self._take(r"\("):
            test = self._disjunction()
            self._expect(r"\)", "), & or | is expected")
            return test
        name = self._expect(r"\w+", "an attribute is expected, such as word")
        if name not in ATTRIBUTES:
            self._fail(f"there is no attribute {name!r}.{hint(name, ATTRIBUTES)}")
        operator = self._expect("!?=", "= or != is expected")
        pattern = self._pattern("a value in quotes is expected")
        if name == "quoted":
            meant = pattern.matching(pa.array(QUOTED)) | pattern.matching(pa.array(["no", "yes"]))
            if not meant.any():
                self._fail(f"quoted can only be {' or '.join(QUOTED)}.")
            pattern = WordPattern("|".join(compress(QUOTED, meant)))
        return Comparison(name, pattern) if operator == "=" else Negation(Comparison(name, pattern))

    def _pattern(self, expected: str) -> WordPattern:
        if not (string := self._take(_STRING)):
            is_open = self._take("[\"']")
            self._fail("this quote is never closed." if is_open else f"{expected}.")
        start, quote = self._before, string[0]
        options = self._expect(r"[cdl]+\b", "c, d or l is expected") if self._take("%") else ""
        # A quote inside is doubled, or has a backslash before it.
        source = re.sub(
            rf"\\.|{quote}{quote}", lambda m: quote if m[0][1] == quote else m[0], string[1:-1]
        )
        self._before = start
        try:
            return WordPattern(source, options)
        except ValueError as error:
            self._fail(f"the regular expression is not valid: {error}.")

    def _separated(self, read: Callable[[], T], separator: str) -> tuple[T, ...]:
        items = [read()]
        while self._take(separator) is not None:
            items.append(read())
        return tuple(items)

    def _take(self, pattern: str) -> str | None:
        while self._text[self._at : self._at + 1].isspace():
            self._at += 1
        self._before = self._at
        if not (found := re.compile(pattern, re.DOTALL).match(self._text, self._at)):
            return None
        self._at = found.end()
        return found[0]

    def _expect(self, pattern: str, problem: str) -> str:
        if (found := self._take(pattern)) is None:
            self._fail(f"{problem}.")
        return found

    def _fail(self, problem: str) -> NoReturn:
        raise QuerySyntaxError(self._text, self._before, problem)
