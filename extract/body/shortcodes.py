"""What takes the place of shortcodes that were never expanded: their words, without their tags.

A shortcode can reach over many elements. So an element's texts are read as one string, and what
changes in that string is handed back to the texts that it came from.
"""

import re
from base64 import b64decode
from bisect import bisect_right
from collections.abc import Callable, Iterator
from html import unescape
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from extract.body.inline import APART
from extract.body.listings import is_code
from extract.body.shortcode_tags import BUILDERS, MEDIA, Tag, find_tags, may_have_tags
from extract.markup.tree import Element


class Code(NamedTuple):
    text: str
    is_listing: bool  # else it is part of a sentence
    is_declared: bool  # as a programming language


class Encoded(NamedTuple):
    """HTML that a page builder stores in an encoding."""

    markup: str


Piece = str | Code | Encoded | None  # None ends a paragraph
Place = tuple[Element, bool]  # the text of an element, or with True its tail
Edits = dict[Place, list[Piece]]


class _Change(NamedTuple):
    start: int
    end: int
    pieces: list[Piece]


# What stands for elements in the string. Both count as white space.
_LINE_END, _BLOCK_EDGE = "\x1e", "\x1d"
_OPAQUE = "\ufffc"  # an element whose text is not searched, such as `code`
_INLINE_ELEMENTS = frozenset(
    """a abbr b big cite code del em font i img ins kbd mark q s samp small span strike strong sub
    sup tt u""".split()  # noqa: SIM905
)
_ELEMENT_BREAK = re.compile(rf"{_LINE_END}\r?\n?|{_BLOCK_EDGE}[{_BLOCK_EDGE}\r\n]*")

_STYLE = re.compile(r"(?:[a-z]+_)?(?:drop_?caps?\d?|highlight|tooltip)|[bius]|color|size")
_NOTE = re.compile(r"footnote|efn_note|mfn|ref|fn")
_BOX = re.compile(
    rf"{BUILDERS.pattern}|(?:\w+_)?(?:row|col|column|section|tab|toggle|accordion"
    r"|box|caption|one_half|one_third|two_thirds?|one_fourth)(?:_last)?"
)
# The titles of these are names for the writer's own use.
_UNTITLED = re.compile(r"form(?!at)|contact|slider|gallery|image|video|audio|map|_row|_section")
_SCRIPT = re.compile(r"\w*(?:_js|_css|script|style)")
_SHOWN_KEY = re.compile(
    r"(?:(?:tab|box|button|btn|link|sub|main)_?)?(?:title|heading|head|header|headline|text|label)"
    r"|caption|content|description|question|answer|message|quote|h[1-6]"
)
_SETTING = re.compile(r"yes|no|on|off|true|false|none|default|left|right|[\W\d]*|\S*[/_#]\S*", re.I)
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_BUILDERS_ESCAPES = {"%22": '"', "``": '"', "%91": "[", "%93": "]", "`{`": "[", "`}`": "]"}
_BASE64 = re.compile(r"(?:#E-8_)?([A-Za-z0-9+/]{8,}+={0,2})")
# Where qTranslate and WPGlobus change the language. Python's `a[:nn]` in a sentence is text.
_LANGUAGE_START = re.compile(r"(?<![\w\])])\[:[a-z]{2}\](?![ .,;)])|\{:[a-z]{2}\}")
_LANGUAGE_MARK = re.compile(r"\[:(?:[a-z]{2})?\]|\{:(?:[a-z]{2})?\}")


def shortcode_edits(root: Element, is_opaque: Callable[[Element], bool], is_comment: bool) -> Edits:
    """What to read in the place of each text in `root` that holds a part of a shortcode."""
    shown = etree.tostring(root, method="text", encoding=str, with_tail=False)
    if not (may_have_tags(shown) or (("[:" in shown or "{:" in shown) and not is_comment)):
        return {}
    places, texts = zip(*_texts(root, is_opaque), strict=True)
    text = "".join(texts)
    changes = list(_changes(text, find_tags(text, is_comment=is_comment)))
    if not is_comment and _LANGUAGE_START.search(text):
        changes += [_Change(*mark.span(), [" "]) for mark in _LANGUAGE_MARK.finditer(text)]
        changes.sort(key=lambda change: change.start)
    edited = _apply(changes, text, list(accumulate(map(len, texts), initial=0)))
    return {place: pieces for n, pieces in edited.items() if (place := places[n])}


def _texts(
    root: Element, is_opaque: Callable[[Element], bool]
) -> Iterator[tuple[Place | None, str]]:
    """The texts of `root` in reading order, and between them what stands for its elements."""
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if element.tag == "br":
            yield None, _LINE_END if event == "start" else ""
        elif element.tag not in _INLINE_ELEMENTS:
            yield None, _BLOCK_EDGE
        if event == "end":
            yield (element, True), "" if element is root else element.tail or ""
        elif is_opaque(element):
            walker.skip_subtree()
            yield None, _OPAQUE
        else:
            yield (element, False), element.text or ""


def _apply(changes: list[_Change], text: str, starts: list[int]) -> dict[int, list[Piece]]:
    """The new pieces of each changed part of `text`, by its number. Parts begin at `starts`."""
    edited: dict[int, list[Piece]] = {}
    read_to: dict[int, int] = {}
    position = 0
    for start, end, pieces in changes:
        if start < position:
            continue
        first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
        before = text[read_to.get(first, starts[first]) : start]
        edited.setdefault(first, []).extend([before, *pieces])
        edited.update({number: [] for number in range(first + 1, last + 1)})
        read_to[last] = position = end
        if last > first:
            read_to.pop(first, None)
    for number, end in read_to.items():
        edited[number].append(text[end : starts[number + 1]])
    return edited


def _changes(text: str, tags: list[Tag]) -> Iterator[_Change]:
    boxes = _boxes(text, tags)
    position = 0
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        if tag.start < position:
            continue
        closing = None if tag.is_closing else tag.partner
        last = closing or tag
        if text[tag.start - 1 : tag.start] == "[" and text[last.end : last.end + 1] == "]":
            # Double brackets are how a writer shows a shortcode.
            yield _Change(tag.start - 1, tag.start, [])
            yield _Change(last.end, position := last.end + 1, [])
        elif closing and closing is following and (whole := _whole(text, tag, closing, boxes)):
            yield _Change(tag.start, position := closing.end, whole)
        else:
            yield _Change(tag.start, tag.end, _in_place_of(tag, is_box=tag in boxes))


def _boxes(text: str, tags: list[Tag]) -> set[Tag]:
    """The tags that part paragraphs: those of page builders, and those that fill their lines."""
    ends = [0, *(tag.end for tag in tags)]
    starts = [*(tag.start for tag in tags), len(text)]
    gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    at_start = _at_edge(tags, [gap[len(gap.rstrip()) :] for gap in gaps], gaps, is_start=True)
    gaps.reverse()
    spaces = [gap[: len(gap) - len(gap.lstrip())] for gap in gaps]
    at_end = _at_edge(tags[::-1], spaces, gaps, is_start=False)
    boxes = set()
    for tag in tags:
        other = tag.partner or tag
        opening, closing = (other, tag) if tag.is_closing else (tag, other)
        fills_lines = opening in at_start and closing in at_end
        if (fills_lines or _BOX.fullmatch(tag.name)) and not _STYLE.fullmatch(tag.name):
            boxes.add(tag)
    return boxes


def _at_edge(tags: list[Tag], spaces: list[str], gaps: list[str], *, is_start: bool) -> set[Tag]:
    """The tags that only other tags part from the start, or the end, of their line.

    `gaps` has the text that lies on that side of each tag, and `spaces` the white space next to it.
    """
    found = set()
    is_at_edge = True
    for tag, space, gap in zip(tags, spaces, gaps, strict=False):
        if _LINE_END in space or _BLOCK_EDGE in space or (is_at_edge and space == gap):
            found.add(tag)
        # What borders on a whole shortcode, as one tab does on the next, is at an edge too.
        is_at_edge = tag in found or (tag.is_closing == is_start and tag.partner is not None)
    return found


def _whole(text: str, tag: Tag, closing: Tag, boxes: set[Tag]) -> list[Piece] | None:
    """What stands for a shortcode whose content is not running text. None if it is."""
    content = text[tag.end : closing.start]
    if tag.encloses_code or tag.may_enclose_code:
        code = _ELEMENT_BREAK.sub(
            lambda found: "\n" if found[0][0] == _LINE_END else "\n\n", content
        )
        code = code.replace(_OPAQUE, "")
        if tag.encloses_code or (is_code(code) and "\n" in code):
            return [Code(code, tag in boxes or "\n" in code.strip(), tag.names_language)]
    content = content.strip()
    is_one_word = len(content.split(maxsplit=1)) == 1
    is_address = is_one_word and tag.name.rpartition("_")[2] in MEDIA
    if is_address or (_SCRIPT.fullmatch(tag.name) and (is_one_word or is_code(content))):
        return [APART]
    markup = _decoded(content) if is_one_word else None
    if markup is not None and ("<" in markup or tag.name.endswith(("_html", "_code"))):
        return [None, Encoded(markup), None]
    return None


def _decoded(content: str) -> str | None:
    """What Base64, percent signs or both encode. None if `content` is in neither."""
    found = _BASE64.fullmatch(content)
    try:
        plain = b64decode(found[1] + "==").decode() if found else content
    except ValueError:
        return None
    return unquote(plain) if found or "%3C" in plain else None


def _in_place_of(tag: Tag, *, is_box: bool) -> list[Piece]:
    if tag.partner and _NOTE.fullmatch(tag.name):
        return ["]" if tag.is_closing else " ["]
    if is_box:
        return [None, *(piece for words in _wording(tag) for piece in (words, None))]
    enclosed = (
        max(tag.start, tag.partner.start) - min(tag.end, tag.partner.end) if tag.partner else 0
    )
    if _STYLE.fullmatch(tag.name) or enclosed == 1:  # such as an initial
        return []
    # Around words in a sentence, a title only shows under the mouse.
    words = "" if enclosed else " ".join(_wording(tag))
    return [f" {words} " if words else APART]


def _wording(tag: Tag) -> Iterator[str]:
    """The words in the attributes that readers would see, such as the title of a box."""
    for key, value in tag.attributes.items():
        if not _SHOWN_KEY.fullmatch(key) or (key != "caption" and _UNTITLED.search(tag.name)):
            continue
        for escape, character in _BUILDERS_ESCAPES.items():
            value = value.replace(escape, character)
        if "%20" in value or value.startswith("#E-8_"):
            value = _decoded(value) or unquote(value)
        words = " ".join(_HTML_TAG.sub(" ", unescape(value)).replace(_OPAQUE, "").split())
        if not _SETTING.fullmatch(words[:100]):
            yield words
