"""The values that the rules of a field find on a page, best first."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from extract.body.convert import line_of, plain_text
from extract.fields.source import Source
from extract.markup.scope import Scope
from extract.markup.text import one_line
from extract.markup.tree import Element
from extract.rules import Rule

Value = Element | str
_UNSEEN = ("script", "style", "svg", "noscript", "button")
_MOST = 300  # matches of one rule that are looked at


class Found(NamedTuple):
    rule: Rule
    values: list[Value]  # equally near to the body


class FieldValue(NamedTuple):
    """The value of a field, which is None if all that was found is a reason for doubt."""

    value: Any
    rule: str
    is_doubted: bool = False


class Evidence:
    def __init__(self, source: Source, scope: Scope, *, wide: bool) -> None:
        """A `wide` body includes the post's heading, so its byline may be there too."""
        self.source = source
        self.scope = scope
        self.wide = wide

    def of(self, field: str, *, in_text: bool = False) -> Iterator[Found]:
        return self.by(self.source.rules[field], in_text=in_text)

    def by(self, rules: Sequence[Rule], *, in_text: bool = False) -> Iterator[Found]:
        """By rule, then by nearness to the post.

        Unless `in_text`, what stands within the body comes last, and only if it is not its text.
        """
        within_text: list[Found] = []
        for rule in rules:
            if rule.meta or rule.jsonld:
                if stated := self._stated(rule):
                    yield Found(rule, stated)
                continue
            for level, values in self._by_level(rule):
                if level == Scope.INSIDE and not (self.wide or in_text):
                    within_text.append(Found(rule, values))
                else:
                    yield Found(rule, values)
        for rule, values in within_text:
            if values := [value for value in values if self._is_clutter(value)]:
                yield Found(rule, values)

    def is_template(self, field: str, text: str) -> bool:
        """Whether all the blog's pages show this in the place of the field."""
        return (field, text) in self.source.habits.fixed

    def _is_clutter(self, value: Value) -> bool:
        around = [] if isinstance(value, str) else [value, *islice(value.iterancestors(), 4)]
        is_clutter = self.source.rules.is_clutter
        return any(e.tag == "small" or is_clutter(e.get("class", "")) for e in around)

    def _stated(self, rule: Rule) -> list[Value]:
        head = self.source.head
        for name in rule.meta:
            if name in head.meta:
                return list(head.meta[name])
        return next(filter(None, (list[Value](head.linked_data(path)) for path in rule.jsonld)), [])

    def _by_level(self, rule: Rule) -> list[tuple[int, list[Value]]]:
        if not (values := self.source.index.select(rule)):
            return []
        levels: dict[int, list[Value]] = {}
        for value in values[:_MOST]:
            level = 1 if rule.trusted or isinstance(value, str) else self.scope.level(value)
            if level is not None:
                levels.setdefault(level, []).append(value)
        return sorted(levels.items(), key=lambda item: item[0] or (0 if self.wide else math.inf))


def text_of(value: Value) -> str:
    return plain_text(value[:2000]) if isinstance(value, str) else line_of(value)


def is_small(element: Element, limit: int = 30) -> bool:
    """Whether an element could be a line of metadata, and is not a whole box or column."""
    return not len(element) or next(islice(element.iter(), limit, None), None) is None


def pieces(line: Element, skips: Callable[[Element], bool] = lambda _: False) -> list[str]:
    """The runs of text in a small element, which end wherever another element begins or ends."""
    found, run = [], line.text or ""
    for child in line:
        if child.tag == "img" and "emoji" in child.get("class", ""):
            run += child.get("alt", "")
        elif child.tag not in ("img", "wbr"):
            is_shown = child.tag not in _UNSEEN and not skips(child)
            found += [run, *(pieces(child, skips) if is_shown else ())]
            run = ""
        run += child.tail or ""
    return [text for text in map(one_line, [*found, run]) if text]
