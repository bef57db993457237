"""The body finder for unknown themes: follow the running text down the tree."""

from collections import defaultdict
from collections.abc import Container

from lxml import etree

from extract.markup.scope import is_foreign
from extract.markup.tree import Element

_SHORTEST = 30  # characters; shorter pieces are labels and buttons
# The share of an element's running text with which one child is the body in its place: in general,
# and if the other children are paragraphs or of the child's own kind.
_MAJORITY, _NEARLY_ALL = 0.65, 0.95
_ASIDES = frozenset({"aside", "footer", "figure", "form", "script", "style", "select", "textarea"})
_TEXT_TAGS = ("p", "h2", "h3", "h4", "ul", "ol", "blockquote", "pre", "table", "figure", "br", "hr")
_NOT_A_BODY = frozenset({"span", "p", "ul", "ol", "li", "blockquote", "pre", "dl"})


def text_length(element: Element) -> int:
    """About how many characters a paragraph has outside links."""
    length = len((element.text or "").strip())
    for child in element:
        length += len((child.tail or "").strip())
        if child.tag in ("span", "em", "strong", "b", "i", "font"):
            length += len(etree.tostring(child, method="text", encoding=str, with_tail=False))
    return length


def prose_length(element: Element) -> int:
    return sum(map(text_length, element.iter("p")))


def is_bare_text(element: Element) -> bool:
    """Whether it is a block as the editor writes it, without a theme's class or id."""
    names = element.get("class", "wp-")
    return element.tag in _TEXT_TAGS and names.startswith(("wp-", "has-")) and not element.get("id")


class Density:
    """How much running text each element holds, not counting what is foreign within it."""

    def __init__(
        self, root: Element, post_id: int | None, comments: Container[Element], keep: set[Element]
    ) -> None:
        self.mass: dict[Element, float] = defaultdict(float)
        self._children: dict[Element, list[Element]] = defaultdict(list)
        self._asides: set[Element] = set()
        order: list[Element] = []
        for element, length in _pieces(root).items():
            self._enter(element, order)
            self.mass[element] += length
        for element in reversed(order):  # children before their parents
            if (parent := element.getparent()) is not None:
                if element in comments:
                    self.mass[element] = 0
                elif element not in keep and _is_aside(element, post_id):
                    self.mass[element] *= 0.1  # not zero: themes misname their wrappers
                    self._asides.add(element)
                self.mass[parent] += self.mass[element]
                self._children[parent].append(element)

    def _enter(self, element: Element, order: list[Element]) -> None:
        path = []
        current: Element | None = element
        while current is not None and current not in self.mass:
            path.append(current)
            self.mass[current] = 0
            current = current.getparent()
        order += reversed(path)

    def body(self, element: Element) -> Element:
        """The smallest element that holds most of the running text in `element`."""
        while children := self._children.get(element):
            child, *others = sorted(children, key=self.mass.__getitem__, reverse=True)
            share = self.mass[child] / (self.mass[element] or 1)
            if not _can_be_body(child):
                break
            if child not in self._asides:
                others = [other for other in others if other not in self._asides]
            has_text = any(other.tag == "p" for other in others)
            alike = any(_kind(other) == _kind(child) for other in others)
            if share < (_NEARLY_ALL if has_text or alike else _MAJORITY):
                break
            element = child
        return element


def _is_aside(element: Element, post_id: int | None) -> bool:
    if element.tag in _ASIDES or is_foreign(element, post_id):
        return True
    return element.tag != "p" and element.get("id", "").startswith(("comment", "disqus"))


def _can_be_body(element: Element) -> bool:
    """Oxygen and other builders print the whole post in a `span`."""
    return element.tag not in _NOT_A_BODY or (
        element.tag == "span" and element.find("p") is not None
    )


def _kind(element: Element) -> tuple[object, ...]:
    return element.tag, *element.get("class", "").split()[:1]


def _pieces(root: Element) -> dict[Element, int]:
    """Elements that hold running text directly, with its length."""
    lengths = {element: text_length(element) for element in root.iter("p", "pre")}
    for element in root.iter("div", "li", "td", "dd", "blockquote", "span"):
        text = element.text or (element[-1].tail if len(element) else None)
        if not text or len(text) <= _SHORTEST or text.isspace():
            continue
        if element.tag != "span" or next(element.iterancestors("p", "a"), None) is None:
            lengths[element] = text_length(element)
    for line_break in root.iter("br"):
        if (parent := line_break.getparent()) is not None and parent not in lengths:
            lengths[parent] = text_length(parent)
    return {element: length for element, length in lengths.items() if length >= _SHORTEST}
