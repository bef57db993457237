"""Trafilatura, for the few pages on which neither a rule nor the text's density finds a body."""

import logging
import warnings
from collections.abc import Callable, Set
from copy import deepcopy
from functools import cache

from lxml import etree

from extract.body.inline import lines
from extract.fields.locate import is_sidebar
from extract.fields.source import Source
from extract.markup.tree import Element
from extract.model import Body, Node

LAST_RESORT = "trafilatura"
_LARGEST = 1_000_000  # characters; its time grows faster than the page


def last_resort(source: Source, comments: Set[Element]) -> Body:
    """The main text, as plain paragraphs."""
    root = deepcopy(source.root)
    for original, copy in list(zip(source.root.iter(), root.iter(), strict=True)):
        if original in comments or is_sidebar(original):
            copy.clear(keep_tail=True)
    etree.strip_elements(root, "script", "style", "head", with_tail=False)
    markup = etree.tostring(root, method="html", encoding=str)
    if len(markup) > _LARGEST or not "".join(root.itertext()).strip():
        return ()

    text = _trafilatura()(markup, include_comments=False, fast=True) or ""
    return tuple(Node("p", line) for raw in text.splitlines() for line in lines(raw))


@cache
def _trafilatura() -> Callable[..., str | None]:
    """Imported at first use, as that takes half a second."""
    with warnings.catch_warnings(action="ignore"):  # about proxies, which it will not use
        from trafilatura import extract

    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # the record says what was found
    return extract
