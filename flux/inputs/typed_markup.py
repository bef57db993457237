"""Turns a post's text as WordPress stores it into markup with the paragraphs that readers see.

Quotes, dashes and smileys stay as they were typed.
"""

import re
from collections.abc import Callable, Mapping
from html import escape, unescape
from itertools import pairwise

from detect.limits import MAX_BYTES, MAX_NODES, MAX_PATTERNS, Expansion, OverLimit
from extract.body.shortcode_tags import Tag, find_tags

_BLOCK_TAG = re.compile(
    r"</?(?:address|article|aside|blockquote|caption|col|colgroup|dd|details|div|dl|dt|fieldset"
    r"|figcaption|figure|footer|form|h[1-6]|header|hr|legend|li|menu|nav|ol|p|pre|section|summary"
    r"|table|tbody|td|tfoot|th|thead|tr|ul)[\s/>]",
    re.IGNORECASE,
)
# A tag, or a whole element within which line ends mean nothing to WordPress.
_MARKUP = re.compile(
    r"(<(pre|script|style|textarea)\b.*?(?:</\2>|\Z)|<svg\b(?:(?!<svg\b).)*?</svg>"
    r"|</?[a-z][^<>]*>)",
    re.I | re.S,
)
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PATTERN = re.compile(r'<!-- wp:block \{"ref":(\d++)[^<>]*-->')
# These blocks list other posts, or comments. What they store is the frame for that.
_QUERY = re.compile(
    r"<!-- wp:(query|comments) (?:(?!/-->)[^<>])*+>(?:(?!<!-- wp:\1 ).)*?<!-- /wp:\1 -->", re.DOTALL
)
_CAPTION_ATTRIBUTE = re.compile(r"""\scaption=(["'])(.*?)\1""", re.DOTALL)
_PICTURE = re.compile(r"\s*(?:<a [^>]+>\s*)?<img [^>]+>(?:\s*</a>)?", re.IGNORECASE)
_FORM = re.compile(r"\[/?contact-(?:form|field)[^\[\]]*\]")  # which names its recipient's address


def is_oversized(typed: str, patterns: Mapping[str, str], expansion: Expansion) -> bool:
    """Whether `to_markup` would pass a limit. `expansion` counts for the whole export."""
    if len(typed) > MAX_BYTES or sum(map(typed.count, "<[\n")) > 2 * MAX_NODES:
        return True
    expansion.packed += len(typed)
    added = sum(len(patterns.get(found[1], "")) for found in _PATTERN.finditer(typed))
    if added > MAX_PATTERNS:
        return True
    try:
        if added:
            expansion.add(added)
    except OverLimit:
        return True
    return False


def to_markup(typed: str, patterns: Mapping[str, str]) -> str:
    """The markup of a stored text, without what readers never see, such as HTML comments.

    `patterns` has the blog's synced patterns by id.
    """
    text = re.sub(r"\r\n?", "\n", typed)
    has_blocks = "<!-- wp:" in text
    text = _QUERY.sub("", _PATTERN.sub(lambda found: patterns.get(found[1], ""), text))
    text = _with_pairs_replaced(text, lambda tag: tag.encloses_code, _as_typed)
    text = _FORM.sub("", _COMMENT.sub("", text))
    text = _with_pairs_replaced(text, lambda tag: tag.name in ("caption", "wp_caption"), _figure)
    return text if has_blocks else _with_paragraphs(text)


def _with_pairs_replaced(
    text: str, is_wanted: Callable[[Tag], bool], replace: Callable[[str, str, str], str]
) -> str:
    """`replace` gets the opening tag, the content and the closing tag of each wanted shortcode."""
    pieces: list[str] = []
    position = 0
    for tag in find_tags(text):
        closing = None if tag.is_closing else tag.partner
        is_escaped = text[tag.start - 1 : tag.start] == "["
        if closing and tag.start >= position and not is_escaped and is_wanted(tag):
            edges = (tag.start, tag.end, closing.start, closing.end)
            parts = [text[start:end] for start, end in pairwise(edges)]
            pieces += text[position : tag.start], replace(*parts)
            position = closing.end
    return "".join([*pieces, text[position:]])


def _as_typed(opening: str, code: str, closing: str) -> str:
    """Code holds no markup, and its line ends make no paragraphs."""
    return opening + escape(unescape(code)).replace("\n", "&#10;") + closing


def _figure(opening: str, content: str, _closing: str) -> str:
    """The caption is an attribute in old posts, and follows the picture in newer ones."""
    attribute = _CAPTION_ATTRIBUTE.search(opening)
    if attribute:
        picture, caption = content, attribute[2]
    else:
        found = _PICTURE.match(content)
        end = found.end() if found else 0
        picture, caption = content[:end], content[end:]
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


def _with_paragraphs(text: str) -> str:
    """As `wpautop`: an empty line ends a paragraph, and any other line end is a break."""
    parts = _MARKUP.split(re.sub(rf"{_BREAK.pattern}\s*{_BREAK.pattern}", "\n\n", text.strip()))
    # _MARKUP has two groups, so the parts go in threes: text, a tag, and the tag's name.
    tags = ["", *parts[1::3], ""]
    return "".join(
        before + _with_breaks(words, before, after)
        for before, words, after in zip(tags[:-1], parts[::3], tags[1:], strict=True)
    )


def _with_breaks(words: str, before: str, after: str) -> str:
    if _BLOCK_TAG.match(before):
        words = words.lstrip()
    if _BLOCK_TAG.match(after):
        words = words.rstrip()
    words = re.sub(r"\n\s*\n", "<p></p>", words, flags=re.ASCII)
    if _BREAK.match(before):
        words = words.lstrip()
    return words.replace("\n", "<br>")
