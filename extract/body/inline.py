"""From the raw text of a paragraph to its inline nodes.

While a tree is walked, changes of style, line breaks and gaps are noted in the text itself, as
lone surrogates, which no parsed text can contain. So most paragraphs are cleaned as one string.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import groupby
from unicodedata import east_asian_width

from extract.markup.text import fold, sanitise
from extract.model import GAP, Kind, Node, inline_text

BOLD, ITALIC, STRUCK, CODE = 1, 2, 4, 8
STYLES = [chr(0xD800 + style) for style in range(16)]  # the text from here on has this style
BREAK = "\ud810"
WITHHELD = "\ud811"
APART = "\ud812"  # a space, if a word would otherwise touch what is before it

_MARK = re.compile("([\ud800-\ud812])")
_INVISIBLE = " \u200b\u200c\u200d\u200e\u200f\u2060\u2800\ufffc"
_KINDS: dict[int, Kind] = {BOLD: "b", ITALIC: "i", STRUCK: "del", CODE: "code"}
_BR, _GAP = Node("br"), Node("gap")

# Twice as fast as the constructor of a named tuple, and a page has hundreds of nodes.
new_node: Callable[[tuple[Kind, tuple[Node | str, ...]]], Node] = partial(tuple.__new__, Node)

Inline = tuple[Node | str, ...]
_Run = tuple[int, Node | str]  # a style, and something that has it


def plain(raw: str) -> str:
    """The clean form of a text without marks; empty if it shows nothing."""
    return text if (text := fold(raw)).strip(_INVISIBLE) else ""


def unmarked(raw: str) -> str:
    return _MARK.sub("", raw.replace(BREAK, "\n").replace(WITHHELD, GAP))


def lines(raw: str) -> list[Inline]:
    """The content of each paragraph in `raw`; two line breaks in a row end one."""
    pieces = [raw] if raw.isascii() else _MARK.split(raw)
    if len(pieces) == 1:
        return [(text,)] if (text := plain(raw)) else []
    return [_nodes(runs) for runs in _paragraphs(pieces) if runs]


def preformatted(raw: str) -> str:
    """The text of a `pre`, with its white space."""
    return "\n".join([line.rstrip() for line in sanitise(unmarked(raw)).splitlines()]).strip("\n")


def _paragraphs(pieces: list[str]) -> list[list[_Run]]:
    """Texts and marks take turns in `pieces`. A space at the edge of a style falls outside it."""
    runs: list[_Run] = []
    paragraphs = [runs]
    style, space, apart, breaks = 0, False, False, 0
    for piece in filter(None, pieces):
        content: Node | str
        if piece == WITHHELD:
            content = _GAP
        elif piece == BREAK:
            breaks += 1
            continue
        elif piece == APART:
            apart = True
            continue
        elif "\ud800" <= piece < BREAK:
            style = ord(piece) - 0xD800
            continue
        else:
            space = space or piece[:1].isspace()
            if not (content := fold(piece) if style & CODE else plain(piece)):
                space = space or piece[-1:].isspace()
                continue
        if runs and breaks > 1:
            paragraphs.append(runs := [])
        elif runs and (breaks or space or (apart and _would_touch(runs[-1][1], content))):
            _add(runs, style & runs[-1][0], _BR if breaks else " ")
        _add(runs, style, content)
        space, apart, breaks = piece[-1].isspace(), False, 0
    return paragraphs


def _would_touch(before: Node | str, after: Node | str) -> bool:
    """Scripts with wide characters put no space between words anyway."""
    last, first = inline_text(before)[-1], inline_text(after)[0]
    is_end = last.isalnum() or last in ".,;:!?…)]}"
    return is_end and (first.isalnum() or first == "\\") and east_asian_width(first) != "W"


def _add(runs: list[_Run], style: int, content: Node | str) -> None:
    if not isinstance(content, str):
        runs.append((style & ~CODE, content))  # code holds nothing but text
    elif (
        runs and runs[-1][0] == style and isinstance(last := runs[-1][1], str) and len(last) < 9999
    ):
        runs[-1] = style, last + content
    else:
        runs.append((style, content))


def _nodes(runs: list[_Run], flag: int = BOLD) -> Inline:
    """Each style encloses those with higher flags, so code is innermost."""
    if flag > CODE:
        return tuple([content for _, content in runs])
    nodes: list[Node | str] = []
    before = 0
    for style, content in runs if flag == BOLD else ():  # mostly, no style is within another
        if style & before or (style and style not in _KINDS):
            nodes = []
            break
        nodes.append(new_node((_KINDS[style], (content,))) if style else content)
        before = style
    if nodes:
        return tuple(nodes)
    for styled, group in groupby(runs, lambda run: run[0] & flag):
        members = list(group)
        is_leaf = len(members) == 1 and members[0][0] < 2 * flag
        inner = (members[0][1],) if is_leaf else _nodes(members, 2 * flag)
        if styled:
            nodes.append(Node(_KINDS[flag], ("".join(map(str, inner)),) if flag == CODE else inner))
        else:
            nodes += inner
    return tuple(nodes)
