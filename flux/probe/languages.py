"""The languages of the posts in a feed or on a page, before anything is extracted."""

from collections.abc import Iterator

from lxml import etree

from extract.lists.syndication import parse_xml
from extract.markup.tree import Element, Unreadable, folded_text, parse
from flux.text.language import SURE, identify

_ENTRY_TEXTS = ("{*}encoded", "{*}content", "{*}description", "{*}summary")
_NO_PROSE = ("script", "style", "pre", "nav", "footer", "aside", "form")


def entry_markups(feed: bytes) -> Iterator[str]:
    """The title and the text of each entry in a feed. A summary will do for the text."""
    root, _ = parse_xml(feed) or (None, False)
    for entry in () if root is None else root.iter("{*}item", "{*}entry"):
        text = next(filter(None, map(entry.findtext, _ENTRY_TEXTS)), "")
        yield f"<p>{entry.findtext('{*}title', '')}</p> {text}"


def language_of_markup(markup: str) -> str | None:
    """The language of the running text in a post's markup or a whole page, if that is sure."""
    try:
        root = parse(markup)
    except Unreadable:
        return None
    etree.strip_elements(root, "head", *_NO_PROSE, with_tail=False)
    language, confidence = identify(" ".join(map(folded_text, _posts_in(root) or [root])))
    return language if confidence >= SURE else None


def _posts_in(root: Element) -> list[Element]:
    """The posts' bodies. What the theme writes around them may be in another language."""
    return [each for each in root.iter("div") if "entry-content" in each.get("class", "")]
