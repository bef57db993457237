"""Trafilatura, for the few pages on which neither a rule nor the text's density finds a body."""

from collections.abc import Iterable

from extract.inline import lines
from extract.model import Body, Node
from extract.source import Source
from extract.tree import Element

LAST_RESORT = "trafilatura"
_LARGEST = 1_000_000  # characters; its time grows faster than the page


def last_resort(source: Source, comments: Iterable[Element]) -> Body:
    """The main text, as plain paragraphs. This empties the comments in the page's tree."""
    from lxml import etree

    for comment in comments:
        comment.clear(keep_tail=True)
    etree.strip_elements(source.root, "script", "style", "head", with_tail=False)
    markup = etree.tostring(source.root, method="html", encoding=str)
    if len(markup) > _LARGEST or not "".join(source.root.itertext()).strip():
        return ()

    from trafilatura import extract  # takes half a second to import

    text = extract(markup, include_comments=False, fast=True) or ""
    return tuple(Node("p", line) for raw in text.splitlines() for line in lines(raw))
