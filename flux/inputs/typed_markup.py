"""Turns a post's text as WordPress stores it into markup with the paragraphs that readers see.

Quotes, dashes and smileys stay as they were typed.
"""

import re
from collections.abc import Mapping
from html import escape, unescape

_BLOCK_TAG = re.compile(
    r"</?(?:address|article|aside|blockquote|caption|col|colgroup|dd|details|div|dl|dt|fieldset"
    r"|figcaption|figure|footer|form|h[1-6]|header|hr|legend|li|menu|nav|ol|p|pre|section|summary"
    r"|table|tbody|td|tfoot|th|thead|tr|ul)[\s/>]",
    re.IGNORECASE,
)
# A tag, or a whole element within which line ends mean nothing to WordPress.
_MARKUP = re.compile(
    r"(<(pre|script|style|svg|textarea)\b.*?(?:</\2>|\Z)|</?[a-z][^<>]*>)", re.I | re.S
)
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PATTERN = re.compile(r'<!-- wp:block \{"ref":(\d+)[^>]*-->')
# These blocks list other posts, or comments. What they store is the frame for that.
_LISTING = re.compile(r"<!-- wp:(query|comments) (?:(?!/-->)[^>])*>.*?<!-- /wp:\1 -->", re.DOTALL)
_CODE = re.compile(r"(?<!\[)\[(code|sourcecode)(?:\s[^\]]*)?\](.*?)\[/\1\]", re.DOTALL)
_CAPTION = re.compile(r"(?<!\[)\[((?:wp_)?caption)(\s[^\]]*)?\](.*?)\[/\1\]", re.DOTALL)
_CAPTION_ATTRIBUTE = re.compile(r"""\scaption=(["'])(.*?)\1""", re.DOTALL)
_PICTURE = re.compile(r"\s*(?:<a [^>]+>\s*)?<img [^>]+>(?:\s*</a>)?", re.IGNORECASE)
_FORM = re.compile(r"\[/?contact-(?:form|field)[^\]]*\]")  # which names its recipient's address


def to_markup(typed: str, patterns: Mapping[str, str]) -> str:
    """The markup of a stored text, without what readers never see, such as HTML comments.

    `patterns` has the blog's synced patterns by id.
    """
    text = re.sub(r"\r\n?", "\n", typed)
    has_blocks = "<!-- wp:" in text
    text = _LISTING.sub("", _PATTERN.sub(lambda found: patterns.get(found[1], ""), text))
    text = _CODE.sub(lambda found: f"<pre>{escape(unescape(found[2]).strip())}</pre>", text)
    text = _CAPTION.sub(_figure, _FORM.sub("", _COMMENT.sub("", text)))
    return text if has_blocks else _with_paragraphs(text)


def _figure(shortcode: re.Match[str]) -> str:
    """The caption is an attribute in old posts, and follows the picture in newer ones."""
    content = shortcode[3]
    attribute = _CAPTION_ATTRIBUTE.search(shortcode[2] or "")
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
