"""A parser that loses nothing silently: it reads the whole page, or says why not."""

import re
import threading
from typing import TypeAlias

from lxml import etree

from detect.html_limits import parse_html
from detect.limits import MAX_BYTES, MAX_DEPTH, OverLimit

Element: TypeAlias = etree._Element

# libxml2 ignores what follows these, and posts do contain stray ones.
_END_OF_PAGE = re.compile(rb"</(?:[bB][oO][dD][yY]|[hH][tT][mM][lL])\s*>")
# Readers do not see what is in these, so one that is never closed would hide the rest of a text.
_HIDING_TAG = re.compile(
    r"<(/?)(script|style|noscript|template|iframe|object|canvas|audio|video|select|textarea|button"
    r"|label|nav|dialog|title|map|noembed|noframes|datalist)(?=[\s/>])[^<>]*>",
    re.I,
)
_local = threading.local()


class Unreadable(ValueError):
    """The markup cannot be read in full. The message says why."""

    def __init__(self, message: str, partial: Element | None = None) -> None:
        super().__init__(message)
        self.partial = partial  # the tree up to the fault


class Oversized(Unreadable):
    """The markup is larger or deeper than any real page."""


def _parser() -> etree.HTMLParser:
    if not hasattr(_local, "parser"):  # a parser keeps its error log, so threads cannot share one
        _local.parser = etree.HTMLParser(
            encoding="utf-8",
            huge_tree=True,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
        )
    parser: etree.HTMLParser = _local.parser
    return parser


def folded_text(element: Element) -> str:
    """All the text in `element`, shown or not, with its white space folded."""
    return " ".join(etree.tostring(element, method="text", encoding=str, with_tail=False).split())


def parse(text: str) -> Element:
    """The `html` element of a page or fragment, without comments. Raises `Unreadable`."""
    return parse_utf8(text.encode("utf-8", "ignore"))  # drops lone surrogates


def parse_fragment(markup: str) -> Element:
    """Like `parse`, for the body of a post, a comment or a title. No tag hides the rest of it."""
    tags = list(_HIDING_TAG.finditer(markup))
    last_closed = {tag[2].lower(): tag.start() for tag in tags if tag[1]}

    def unless_unclosed(tag: re.Match[str]) -> str:
        return tag[0] if tag.start() <= last_closed.get(tag[2].lower(), -1) else " "

    return parse(f"<html><body><div>{_HIDING_TAG.sub(unless_unclosed, markup) if tags else markup}")


def parse_utf8(markup: bytes) -> Element:
    """Like `parse`, for bytes that are known to be valid UTF-8."""
    if len(markup) > MAX_BYTES:
        raise Oversized(f"larger than {MAX_BYTES >> 20} MiB")
    parser = _parser()
    try:
        root = parse_html(_END_OF_PAGE.sub(b"", markup).replace(b"\0", b""), parser)
    except etree.XMLSyntaxError:
        root = None
    except OverLimit as excess:
        raise Oversized(str(excess)) from None
    for error in parser.error_log.filter_from_fatals():
        if "depth" in error.message:
            raise Oversized(f"nested deeper than {MAX_DEPTH} elements", root)
        if root is not None:
            raise Unreadable(error.message.strip(), root)
    if root is None:
        raise Unreadable("no markup")
    return root
