"""The elements of a page by class, id and tag, found in one walk.

A whole-tree XPath scan costs half as much as the parse, so rules start from anchors.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lxml import etree

from extract.rules import TITLE, Rule
from extract.tree import Element

_ATTRIBUTES = ("class", "id", "rel", "itemprop", "href")
# Whatever a rule might look for; the rest (pictures, styles, line breaks) is not worth a visit.
_TAGS = [
    "div",
    "span",
    "a",
    "p",
    "li",
    "ul",
    "ol",
    "article",
    "section",
    "main",
    "aside",
    "header",
    "footer",
    "nav",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "time",
    "abbr",
    "cite",
    "b",
    "strong",
    "em",
    "small",
    "td",
    "table",
    "dl",
    "dt",
    "dd",
    "form",
    "address",
    "blockquote",
    "body",
    "font",
]


class _Names:
    """The distinct values of one attribute, as a text that `str.find` can search."""

    def __init__(self, elements: dict[str, list[Element]]) -> None:
        self._groups = list(elements.values())
        text = " \0 ".join(elements).lower()
        self._text = f" {' '.join(words := text.split())} "
        self._words = set(words)

    def find(self, pattern: str) -> Iterator[Element]:
        """Elements with this name. A star at either end stands for any characters."""
        if "*" not in pattern and pattern not in self._words:
            return
        needle = f" {pattern} ".replace(" *", "").replace("* ", "")
        text, position, group = self._text, 0, 0
        while (found := text.find(needle, position)) >= 0:
            group += text.count("\0", position, found)
            yield from self._groups[group]
            if (position := text.find("\0", found)) < 0:
                return


class Index:
    def __init__(self, root: Element) -> None:
        self.root = root
        values: dict[str, dict[str, list[Element]]] = {n: defaultdict(list) for n in _ATTRIBUTES}
        for element in root.iter(_TAGS):
            for name, value in element.items():
                if name in values:
                    values[name][value].append(element)
        self._values = values
        self._names: dict[str, _Names] = {}
        self.ids = values["id"]
        self._found: dict[str, list[Element]] = {}

    def find(self, anchor: str) -> list[Element]:
        """The elements that `.class`, `#id`, `tag` or `[attribute=value]` names."""
        if (found := self._found.get(anchor)) is None:
            if anchor[0] == "[":
                found = self._named(*anchor[1:-1].split("=", 1))
            elif anchor[0] in ".#":
                found = self._named("class" if anchor[0] == "." else "id", anchor[1:])
            else:
                found = [] if anchor == TITLE else list(self.root.iter(anchor))
            self._found[anchor] = found
        return found

    def mark_title(self, element: Element) -> None:
        self._found[TITLE] = [element]

    def _named(self, attribute: str, pattern: str) -> list[Element]:
        if attribute not in self._names:
            self._names[attribute] = _Names(self._values[attribute])
        return list(self._names[attribute].find(pattern))

    def select(self, rule: Rule, contexts: Sequence[Element] = ()) -> list[Element | str]:
        """What a rule's anchors and XPath select: elements, or attribute values and texts."""
        starts = [element for anchor in rule.anchors for element in self.find(anchor)]
        if rule.xpath is None:
            return list(dict.fromkeys(starts))
        selected: list[Element | str] = []
        for start in starts if rule.anchors else contexts or [self.root]:
            try:
                result = rule.xpath(start)
            except etree.XPathError:  # an unknown function, in a branch that only this page takes
                continue
            selected += result if isinstance(result, list) else [result]
        return [item for item in dict.fromkeys(selected) if isinstance(item, str | etree._Element)]

    def elements(self, rule: Rule, contexts: Sequence[Element] = ()) -> list[Element]:
        return [item for item in self.select(rule, contexts) if not isinstance(item, str)]
