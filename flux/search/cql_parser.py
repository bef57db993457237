"""Reading CQP's query language. docs/search.md has the grammar by example."""

import re
import unicodedata
from collections.abc import Callable
from itertools import compress
from typing import NoReturn, TypeVar

from flux.errors import UsageError
from flux.options import hint
from flux.search.arrays import strings
from flux.search.attributes import ATTRIBUTES, MARKS, TRUTH_VALUES
from flux.search.cql_tree import (
    ANY_TOKEN,
    Alternatives,
    Border,
    Expression,
    Junction,
    Negation,
    Region,
    Repetition,
    Restriction,
    Succession,
    Target,
    TokenTest,
    ValueTest,
    whole_unit,
)
from flux.search.segment import Unit
from flux.search.word_patterns import WordPattern

T = TypeVar("T")

_STRING = r""""(?:[^"\\]|\\.|"")*+"|'(?:[^'\\]|\\.|'')*+'"""
_SIGNS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_UNITS: dict[str, Unit] = {"s": "s", "p": "p", "text": "text", "doc": "text"}
_TOKEN = 'a token is expected, as in "word" or [lemma="go"]'


class QuerySyntaxError(UsageError):
    """The message shows the query, with a mark under `position`."""

    def __init__(self, query: str, position: int, problem: str) -> None:
        super().__init__(query, position, problem)
        self.query, self.position, self.problem = query, position, problem

    def __str__(self) -> str:
        line = "".join(sign if sign.isprintable() else " " for sign in self.query)
        mark = "".join(map(_blank_for, line[: self.position])) + "^"
        return f"At character {self.position + 1} of the query, {self.problem}\n  {line}\n  {mark}"


def _blank_for(sign: str) -> str:
    """What takes as much room in a line: nothing for an accent, and more for a Chinese sign."""
    if unicodedata.category(sign) in ("Mn", "Me"):
        return ""
    return "\N{IDEOGRAPHIC SPACE}" if unicodedata.east_asian_width(sign) in "WF" else " "


def parse_cql(query: str) -> Expression:
    return _CqlParser(query).query()


class _CqlParser:
    def __init__(self, query: str) -> None:
        self._text = query
        self._at = self._before = 0  # the end and the start of what was last taken
        self._has_target = False

    def query(self) -> Expression:
        expression = self._restricted()
        self._take(";")
        if self._take("::"):
            self._fail("constraints are not supported. Choose texts with filters, such as --since.")
        self._expect(r"\Z", f"{_TOKEN}, or the end")
        return expression

    def _restricted(self, item: Expression | None = None) -> Expression:
        """As in Sketch Engine, `a within b containing c` is `a within (b containing c)`."""
        item = item or self._alternatives()
        if not (word := self._take(r"(?:!\s*|not\s+)?(?:within|containing)\b")):
            return item
        is_within, is_negated = word.endswith("within"), word[0] in "!n"
        is_bare_unit = is_within and self._take(r"(?=\w)") is not None
        other = self._restricted(whole_unit(self._unit()) if is_bare_unit else None)
        return Restriction(item, "within" if is_within else "containing", other, is_negated)

    def _alternatives(self) -> Expression:
        items = self._separated(self._series, r"\|")
        return items[0] if len(items) == 1 else Alternatives(items)

    def _series(self) -> Expression:
        items: list[Expression] = []
        opened: dict[Unit, int] = {}  # where in `items` an opening tag stands
        while not items or self._take(r"""(?=["'\[(<@])""") is not None:
            if not (tag := self._take("</?")):
                items.append(self._repetition())
                continue
            unit = self._unit()
            if self._take(r"\w"):
                self._fail("a tag takes no attributes. Choose texts with filters, such as --where.")
            if self._expect(">" if tag == "</" else "/?>", "> is expected") == "/>":
                items.append(whole_unit(unit))
            elif tag == "</" and unit in opened:
                start = opened[unit]
                items[start:] = [Region(Succession(tuple(items[start + 1 :])), unit)]
                opened = {each: place for each, place in opened.items() if place < start}
            else:
                if tag == "<":
                    opened[unit] = len(items)
                items.append(Border(unit))
        return items[0] if len(items) == 1 else Succession(tuple(items))

    def _unit(self) -> Unit:
        return _UNITS[self._expect(rf"(?:{'|'.join(_UNITS)})\b", "s, p or text is expected")]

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
            group = self._restricted()
            self._expect(r"\)", ") is expected")
            return group
        if not self._take("@"):
            return self._token()
        if self._has_target:
            self._fail("there is a second @, but a query has only one target.")
        self._has_target = True
        return Target(self._token())

    def _token(self) -> TokenTest:
        if self._take(r"\[\s*\]"):
            return ANY_TOKEN
        if self._take(r"\["):
            test = self._disjunction()
            self._expect(r"\]", "], & or | is expected")
            return test
        return ValueTest("word", self._pattern(_TOKEN))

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
        if name in MARKS:
            meant = pattern.matching(strings(TRUTH_VALUES)) | pattern.matching(
                strings(["no", "yes"])
            )
            if not meant.any():
                self._fail(f"{name} can only be {' or '.join(TRUTH_VALUES)}.")
            pattern = WordPattern("|".join(compress(TRUTH_VALUES, meant)))
        return ValueTest(name, pattern) if operator == "=" else Negation(ValueTest(name, pattern))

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
