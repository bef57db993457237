"""Parsing HTML within the limits on elements and attributes."""

from collections.abc import Sized
from typing import Any

from lxml import etree

from detect.limits import MAX_ATTRIBUTES, MAX_NODES, OverLimit

_HARMLESS = 2**17  # bytes, whose tree is built within a second whatever they hold
_TOO_MANY_ATTRIBUTES = f"an element with more than {MAX_ATTRIBUTES:,} attributes"
_HAS_TOO_MANY = etree.XPath(f"boolean(descendant-or-self::*/@*[{MAX_ATTRIBUTES + 1}])")


class NodeCount:
    """Counts the elements and attributes of one page or post, and raises `OverLimit`."""

    def __init__(self) -> None:
        self._nodes = 0

    def start(self, tag: object, attributes: Sized) -> None:
        if len(attributes) > MAX_ATTRIBUTES:
            raise OverLimit(_TOO_MANY_ATTRIBUTES)
        self._nodes += 1 + len(attributes)
        if self._nodes > MAX_NODES:
            raise OverLimit(f"more than {MAX_NODES:,} elements and attributes")

    def close(self) -> None:
        """lxml calls this on the target of a parser."""


def parse_html(markup: bytes, parser: etree.HTMLParser) -> etree._Element | None:
    """The root, if there is one. Large markup is first counted, which builds no tree."""
    if is_counted := len(markup) > _HARMLESS:
        count: Any = NodeCount()
        etree.fromstring(markup, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=count))
    root: etree._Element | None = etree.fromstring(markup, parser)
    is_in_doubt = not is_counted and len(markup) > 2 * MAX_ATTRIBUTES
    if root is not None and is_in_doubt and _HAS_TOO_MANY(root):
        raise OverLimit(_TOO_MANY_ATTRIBUTES)
    return root
