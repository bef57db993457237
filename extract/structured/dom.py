"""What the syntaxes in HTML attributes all ask of an element."""

from collections.abc import Callable
from typing import cast

from lxml import etree

from extract.markup.text import one_line
from extract.markup.tree import Element

_COUNT = etree.XPath("count(descendant::*)")
_UNSHOWN = frozenset(("script", "style", "template", "noscript"))
_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span"  # noqa: SIM905
    " strike strong sub sup time tt u var wbr".split()
)


def finder(path: str) -> Callable[[Element], list[Element]]:
    """A compiled XPath that selects elements."""
    return cast(Callable[[Element], list[Element]], etree.XPath(path))


def text_of(root: Element, image: Callable[[Element], str] | None = None) -> str:
    """The text on one line, with a space wherever a block ends. `image` words an `img`."""
    if not len(root):
        return one_line(root.text or "")
    parts = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag not in _INLINE:
            parts.append(" ")
        if event == "end":
            if element is not root:
                parts.append(element.tail or "")
        elif tag in _UNSHOWN and element is not root:
            walk.skip_subtree()
        else:
            parts.append(image(element) if image and tag == "img" else element.text or "")
    return one_line("".join(parts))


def size_of(root: Element) -> int:
    """How many elements `text_of` would pass."""
    return int(cast(float, _COUNT(root))) if len(root) else 0


def language_of(element: Element | None) -> str | None:
    """The language that an element declares or inherits."""
    while element is not None:
        if (language := element.get("xml:lang", element.get("lang"))) is not None:
            return language
        element = element.getparent()
    return None
