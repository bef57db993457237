"""The name in a comment's byline.

WordPress prints a name as one run of text, so whatever markup sets off from it is not part of it:
a date, a badge, a link to reply.
"""

import re
from collections.abc import Container
from typing import NamedTuple

from extract.body.convert import line_of
from extract.fields.evidence import is_small, pieces
from extract.fields.names import has_date, without_lead_in, without_trailer
from extract.markup.text import one_line
from extract.markup.tree import Element

_LONGEST = 245  # as in WordPress's database
_NO_NAME = re.compile(
    r"(?<![a-z])(?:says|avatar|badge|reply|edit|actions|permalink|date|time|screen-reader-text)\b"
)
_OWN_LINK = re.compile(r"#comment-\d|#respond|replytocom=|^javascript:")
_SERIAL = re.compile(r"[#№(]?\d{1,3}[.)]?|[#№]\d+|[\s|·•–—:,.()/«»-]*")
_OF_A_THEME = re.compile(r"(?i)\b(?:reply|permalink|post author|says|said:)\W*$|[:：]$")
_OF_THE_TEXT = ("blockquote", "ol", "ul", "form")
_INLINE = ("a", "b", "i", "em", "strong", "span", "small", "cite", "abbr", "time")
_DIGIT = re.compile(r"\d")
_LABEL_END = (":", "：")


class Byline(NamedTuple):
    names: tuple[str, ...]  # the pieces that could be the name, the likeliest first
    is_marked: bool  # the markup says that the first is the name, and nothing else


def read_byline(
    element: Element, language: str | None, others: Container[Element]
) -> Byline | None:
    """What `element` offers as a name. `others` are the comments, which it may hold."""
    if element in others or (element.tag == "a" and _is_furniture(element)):
        return None
    is_marked = element.tag == "a" or "fn" in element.get("class", "").split()
    if not len(element):
        texts = [line_of(element)]
    elif not is_small(element, 20):
        return None
    elif (link := _homepage_link(element)) is not None:
        texts, is_marked = [line_of(link)], True
    else:
        texts = pieces(element, lambda child: child in others or _is_furniture(child))
    if is_marked and texts and texts[0] and not texts[0].endswith(_LABEL_END):
        return Byline((texts[0],), is_marked=True) if len(texts[0]) <= _LONGEST else None
    names = _names(texts, language)
    return Byline(names, is_marked=False) if names else None


def named_by_reply_link(
    link: Element, comment: Element, language: str | None, others: Container[Element]
) -> Byline | None:
    """Core labels the link `Reply to Ann`, in any theme. The name is the piece that it repeats."""
    label = one_line(link.get("aria-label", ""))
    texts = pieces(comment, lambda e: e in others or e.tag in _OF_THE_TEXT or _is_furniture(e))
    names = (name for name in _names(texts[:12], language) if name in label and name != label)
    name = max(names, key=len, default="")
    return Byline((name,), is_marked=True) if name and name != line_of(link) else None


def loose_line(comment: Element) -> str:
    """The byline of a theme that prints it without any element, beside the text's paragraphs."""
    if comment.tag != "dt" and comment.find("p") is None:
        return ""
    own = [comment.text, *(child.tail for child in comment)]
    if not any(character.isalnum() for text in own for character in text or ""):
        return ""
    line = " ".join(pieces(comment, lambda child: child.tag not in _INLINE))
    if comment.tag != "dt" and not _DIGIT.search(line):  # without a date it may be the text
        return ""
    return line.lstrip("# ") if len(line) <= _LONGEST else ""


def byline_of_text(line: str, language: str | None) -> Byline:
    return Byline(_names([line], language), is_marked=False)


def is_no_name(text: str, language: str | None) -> bool:
    """Whether this is more like a line of the theme, or a sentence, than like a name."""
    return bool(_OF_A_THEME.search(text)) or text.count(" ") > 7 or has_date(text, language)


def _names(texts: list[str], language: str | None) -> tuple[str, ...]:
    names = (
        without_trailer(without_lead_in(text, language, is_marked=False), language)
        for text in texts
        if len(text) <= _LONGEST
    )
    return tuple(name for name in names if name and not _SERIAL.fullmatch(name))


def _homepage_link(byline: Element) -> Element | None:
    """The link that core sets around the name of a commenter who gave an address."""
    for link in byline.iter("a"):
        is_homepage = "external" in link.get("rel", "") or "url" in link.get("class", "").split()
        if is_homepage and line_of(link):
            return link
    return None


def _is_furniture(element: Element) -> bool:
    if element.tag in ("time", "abbr") or _OWN_LINK.search(element.get("href", "")):
        return True
    return bool(_NO_NAME.search(element.get("class", "").lower()))
