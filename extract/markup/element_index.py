"""The elements of a page by class, id and tag, found in one walk.

A whole-tree XPath scan costs half as much as the parse, so rules start from anchors.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

from lxml import etree

from extract.markup.tree import Element
from extract.rules import Anchor, Rule, parse_anchor

# Whatever a rule might look for by name; the rest is not worth a visit.
_TAGS = (
    "div", "span", "a", "p", "li", "ul", "ol", "article", "section", "main", "aside", "header",
    "footer", "nav", "h1", "h2", "h3", "h4", "h5", "h6", "time", "abbr", "cite", "b", "strong",
    "em", "small", "td", "table", "dl", "dt", "dd", "form", "address", "blockquote", "figure",
)  # fmt: skip
_RARE_TAGS = ("h1", "h2", "main", "time", "small", "abbr", "cite")  # fetched in one scan


def _grouped(elements: list[Element], attribute: str) -> dict[str, list[Element]]:
    groups: dict[str, list[Element]] = {}
    values = map(etree._Element.get, elements, repeat(attribute.encode()))
    for value, element in zip(values, elements, strict=True):
        if value:
            if value in groups:
                groups[value].append(element)
            else:
                groups[value] = [element]
    return groups


class _Names:
    """The distinct values of one attribute, as a text that `str.find` can search."""

    def __init__(self, groups: dict[str, list[Element]]) -> None:
        self._groups = list(groups.values())
        text = " \0 ".join(groups).lower().replace("\n", " ").replace("\t", " ")
        self.text = f" {text} "

    def find(self, needle: str) -> list[Element]:
        text, position, group = self.text, 0, 0
        elements: list[Element] = []
        while position >= 0 and (found := text.find(needle, position)) >= 0:
            group += text.count("\0", position, found)
            elements += self._groups[group]
            position = text.find("\0", found)
        return elements


class Index:
    def __init__(self, root: Element, *, microdata: bool = True) -> None:
        """Without `microdata`, the page is known to have no `itemprop`."""
        self.root = root
        self._elements = list(root.iter(_TAGS))
        self.ids = _grouped(self._elements, "id")
        self._names = {"class": _Names(_grouped(self._elements, "class"))}
        if not microdata:
            self._names["itemprop"] = _Names({})
        self._classes = set(self._names["class"].text.split())
        self._found: dict[Anchor, list[Element]] = {}

    def find(self, anchor: str) -> list[Element]:
        """The elements that `.class`, `#id`, `tag` or `[attribute=value]` names."""
        return self._find(parse_anchor(anchor))

    def mark(self, anchor: str, element: Element) -> None:
        self._found[parse_anchor(anchor)] = [element]

    def _find(self, anchor: Anchor) -> list[Element]:
        if (found := self._found.get(anchor)) is not None:
            return found
        attribute, word, needle = anchor
        if not attribute:
            found = self._by_tag(word)
        elif word and attribute == "class" and word not in self._classes:
            found = []
        else:
            found = (self._names.get(attribute) or self._collect(attribute)).find(needle)
        self._found[anchor] = found
        return found

    def _by_tag(self, tag: str) -> list[Element]:
        if tag in _RARE_TAGS:
            return self._rare[tag]
        return list(self.root.iter(tag)) if tag.isalnum() else []

    @cached_property
    def _rare(self) -> dict[object, list[Element]]:
        elements: dict[object, list[Element]] = {tag: [] for tag in _RARE_TAGS}
        for element in self.root.iter(_RARE_TAGS):
            elements[element.tag].append(element)
        return elements

    def _collect(self, attribute: str) -> _Names:
        elements = self._elements if attribute == "itemprop" else self.find("a")
        names = _Names(self.ids if attribute == "id" else _grouped(elements, attribute))
        self._names[attribute] = names
        return names

    def select(self, rule: Rule, contexts: Sequence[Element] = ()) -> list[Element | str]:
        """What a rule selects: elements, or attribute values and texts.

        An XPath without anchors starts from `contexts`, or else from the page.
        """
        starts: list[Element] = []
        for anchor in rule.anchors:
            attribute, word, _ = anchor
            if attribute != "class" or not word or word in self._classes:
                starts += self._find(anchor)
        if not starts and (rule.anchors or rule.xpath is None):
            return []
        if rule.xpath is None:
            return list(dict.fromkeys(starts))
        selected: list[Element | str] = []
        for start in dict.fromkeys(starts) or contexts or [self.root]:
            try:
                result = rule.xpath(start)
            except etree.XPathError:  # an unknown function, in a branch that only this page takes
                continue
            selected += result if isinstance(result, list) else [result]
        return [item for item in dict.fromkeys(selected) if isinstance(item, str | etree._Element)]

    def elements(self, rule: Rule, contexts: Sequence[Element] = ()) -> list[Element]:
        selected = self.select(rule, contexts)
        return [item for item in selected if not isinstance(item, str)] if selected else []
