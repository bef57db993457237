"""From the raw text of a paragraph to its inline nodes.

While a tree is walked, changes of style, line breaks and gaps are noted in the text itself, as
lone surrogates, which no parsed text can contain. So a paragraph is cleaned as one string, and
most paragraphs need nothing more.
"""

import re
from itertools import groupby

from extract.model import Node
from extract.text import sanitise

BOLD, ITALIC, CODE = 1, 2, 4
STYLES = [chr(0xD800 + style) for style in range(8)]  # the text from here on has this style
BREAK = "\ud808"
WITHHELD = "\ud809"

_MARK = re.compile("([\ud800-\ud809])")
_INVISIBLE = " \u200b\u200c\u200d\u200e\u200f\u2060\u2800\ufffc"

# Only known names: `[sic]` and `[1]` are text.
_SHORTCODE = re.compile(
    r"""\[/?(?:
        (?:vc|et_pb|fusion|av|su|mk|cs|ux|wpb|x|td|amazon|ngg|wpcf7|wpdm|sociallocker)_\w+
      | contact-form(?:-7)? | contact-field | wp_caption | nggallery | singlepic | gravityforms?
      | rev_slider | metaslider | wpforms | wpvideo | googlemaps | sourcecode | dropcap | adrotate
      | one_(?:half|third|fourth)(?:_last)? | two_thirds?(?:_last)? | embedyt | mc4wp_form
    )(?:\s[^\[\]]{0,2000})?/?\]
    | \[(?:gallery|caption|embed|audio|video|playlist|youtube|vimeo|soundcloud|slideshow|button)
        (?:\s[^\[\]=]{0,40}=|\s+https?:|=)[^\[\]]{0,2000}\]
    | \[/(?:gallery|caption|embed|audio|video|playlist|youtube|vimeo|soundcloud|button)\]
    | \[(?:gallery|embed)\]""",
    re.VERBOSE,
)

Inline = tuple[Node | str, ...]
_Run = tuple[int, Node | str]
_BR, _GAP = Node("br"), Node("gap")


def lines(raw: str) -> list[Inline]:
    """The content of each paragraph in `raw`; two line breaks in a row end one."""
    text = " ".join(sanitise(raw).split())
    if text.isascii() or not _MARK.search(text):
        if "[" in text:
            text = " ".join(_SHORTCODE.sub(" ", text).split())
        return [(text,)] if text.strip(_INVISIBLE) else []
    return [_nest(runs, BOLD) for runs in _runs(text)]


def preformatted(raw: str) -> str:
    """The text of a `pre`, with its white space."""
    text = _MARK.sub("", raw.replace(BREAK, "\n").replace(WITHHELD, "[…]"))
    text = "\n".join(line.rstrip() for line in sanitise(text).splitlines())
    return text.strip("\n")


def _runs(text: str) -> list[list[_Run]]:
    """Styled runs by paragraph. A space at the edge of a style falls outside it."""
    paragraphs: list[list[_Run]] = [[]]
    style, space, breaks = 0, False, 0
    for n, piece in enumerate(_MARK.split(text)):
        content: Node | str
        if piece == BREAK:
            breaks += 1
            continue
        if piece == WITHHELD:
            content = _GAP
        elif n % 2:
            style = ord(piece) - 0xD800
            continue
        else:
            if "[" in piece and not style & CODE:
                piece = re.sub("  +", " ", _SHORTCODE.sub(" ", piece))
            space = space or piece[:1] == " "
            if not (content := piece.strip()).strip(_INVISIBLE):
                continue
        runs = paragraphs[-1]
        if runs and breaks > 1:
            paragraphs.append(runs := [])
        elif runs and (breaks or space):
            runs.append((style & runs[-1][0], _BR if breaks else " "))
        runs.append((style, content))
        space, breaks = piece[-1] == " ", 0
    return [runs for runs in paragraphs if runs]


def _nest(runs: list[_Run], flag: int) -> Inline:
    """Bold encloses italic, which encloses code."""
    nodes: list[Node | str] = []
    if flag == CODE:
        for (is_text, code), same in groupby(runs, lambda r: (type(r[1]) is str, r[0] & CODE)):
            if not is_text:
                nodes += [content for _, content in same]
            else:
                text = "".join([str(content) for _, content in same])
                nodes.append(Node("code", (text,)) if code else text)
        return tuple(nodes)
    for styled, group in groupby(runs, lambda run: run[0] & flag):
        members = list(group)
        inner = (
            (members[0][1],)
            if len(members) == 1 and members[0][0] < 2 * flag
            else _nest(members, 2 * flag)
        )
        if styled:
            nodes.append(Node("b" if flag == BOLD else "i", inner))
        else:
            nodes += inner
    return tuple(nodes)
