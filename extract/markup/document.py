"""A response, decoded and parsed once for all who have questions about it."""

import re
from functools import cached_property

from lxml import etree

from detect.limits import MAX_BYTES
from extract.markup.decode import decode
from extract.markup.tree import Element, Oversized, Unreadable, parse_utf8

_NOT_MARKUP = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\x03\x04", b"\x1f\x8b", b"RIFF")
_START_TAGS = {
    name: re.compile(rb"(?i)<%s\s[^<>]{1,20000}+>" % name.encode()) for name in ("html", "body")
}
_BODY_TAG = re.compile(rb"<[bB][oO][dD][yY]\b[^<>]{0,20000}+")
_CLASS = re.compile(rb"""<body(?:\s+[\w-]+="[^"]*")*?\s+class=(["'])([\w\s%-]*)\1""")
# Unlike `iter`, which looks ahead for a second match, these stop at the first.
_FIRST = {name: etree.XPath(f"descendant-or-self::{name}[1]") for name in _START_TAGS}


class NotMarkup(Unreadable):
    """The content is a picture, a PDF or the like."""


class Document:
    """If the markup cannot be read in full, `error` says why, and `root` holds what could be.

    Readers share the tree, so none may change what it says. `restore_links` only rewrites links.
    """

    def __init__(self, content: bytes, content_type: str = "") -> None:
        self.markup = b""  # as UTF-8
        self.error: Unreadable | None = None
        try:
            self.markup = _as_utf8(content, content_type)
            self.root = parse_utf8(self.markup)
        except Unreadable as error:
            self.error = error
            self.root = etree.Element("html") if error.partial is None else error.partial

    @cached_property
    def classes(self) -> list[str]:
        """Those of `body`, by which WordPress tells what kind of page this is."""
        return self._attribute("body", "class").split()

    @cached_property
    def language(self) -> str:
        return self._attribute("html", "lang") or self.root.get("xml:lang", "")

    def _attribute(self, tag: str, name: str) -> str:
        element = _first(self.root, tag)
        # After a PHP warning the parser has opened the element itself, and ignores the real tag.
        if not element.attrib and (late := _START_TAGS[tag].search(self.markup)):
            element = _first(etree.HTML(late[0].decode() + "."), tag)
        return element.get(name, "")


def peek_classes(content: bytes) -> list[str]:
    """`Document.classes` without parsing the page. Empty unless its markup leaves no doubt."""
    tags = _BODY_TAG.findall(content) if len(content) <= MAX_BYTES else []
    found = _CLASS.match(tags[0]) if len(tags) == 1 else None
    return found[2].decode().split() if found else []


def _as_utf8(content: bytes, content_type: str) -> bytes:
    if len(content) > MAX_BYTES:
        raise Oversized(f"larger than {MAX_BYTES >> 20} MiB")
    if content.startswith(_NOT_MARKUP):
        raise NotMarkup("not HTML")
    return decode(content, content_type).encode("utf-8", "ignore")  # drops lone surrogates


def _first(root: Element, tag: str) -> Element:
    found = _FIRST[tag](root)
    return found[0] if found else etree.Element(tag)
