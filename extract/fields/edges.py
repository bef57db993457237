"""The theme's lines above and below a text, where one box holds them all.

Early themes have no box for the text alone: the heading, the date and `Filed under` are siblings of
its paragraphs. They are peeled off from both ends, up to the first block that is the author's.
"""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from extract.body.convert import line_of
from extract.body.density import is_bare_text, text_length
from extract.dates.parse import read_date
from extract.fields.evidence import is_small, pieces
from extract.fields.names import POSTED
from extract.fields.source import Source
from extract.markup.tree import Element
from extract.rules import TITLE

_LONGEST_LINE = 250  # characters outside links
_LONGEST_DATE_LINE = 80
_LONGEST_LABEL = 40
_MOST_BLOCKS = 12  # at each end
_MOST_TAGS = 50
_TAGS_LABEL = re.compile(r"(?:[^:：]{1,25}[:：])?\W*")
_POSTED = re.compile(rf"\W*{POSTED}\b", re.I)
_NUMBER = re.compile(r"\d+")
_TRACKBACK = re.compile(r"/trackback/?$|wp-trackback\.php|#(?:respond|comments|postcomment)$")
_OF_THE_AUTHOR = ("blockquote", "pre", "table", "figure", "ol")
_INLINE = ("a", "b", "i", "em", "strong", "span", "font", "small", "abbr", "time")


def theme_lines(
    box: Element, source: Source, date: str | None, omitted: Container[Element], *, is_wide: bool
) -> set[Element]:
    """The blocks at both ends of `box` that are the theme's. `date` is the post's.

    Unless the box `is_wide`, and so known to hold more than the text, only core's own links tell.
    """
    lines: set[Element] = set()
    for blocks in (
        _from_both_ends(box, source, omitted) if is_wide else [_blocks(box[::-1], omitted)]
    ):
        for block in blocks:
            is_of_core = _links_to_category(block) or _lists_tags(block, source)
            if not (is_of_core or (is_wide and _is_theme_line(block, source, date))):
                break
            lines.add(block)
    return lines


def edge_shapes(box: Element, source: Source, omitted: Container[Element]) -> set[str]:
    """The shapes of the short blocks near both ends of `box`, from which a blog's are learnt."""
    ends = _from_both_ends(box, source, omitted)
    return {_shape(block, source) for blocks in ends for block in blocks} - {""}


def _from_both_ends(
    box: Element, source: Source, omitted: Container[Element]
) -> list[Iterator[Element]]:
    """The blocks from the top down, from the heading down, and from the bottom up."""
    ends = [_blocks(box, omitted), _blocks(reversed(box), omitted)]
    for heading in source.index.find(TITLE)[:1]:
        if heading.getparent() is not box and box in heading.iterancestors():
            ends.append(_blocks([heading, *heading.itersiblings()], omitted))
    return ends


def _blocks(elements: Iterable[Element], omitted: Container[Element]) -> Iterator[Element]:
    """The first few elements that show something, as far as no loose text stands between them."""
    for element in islice(elements, _MOST_BLOCKS):
        previous = element.getprevious()
        parent = element.getparent()
        before = previous.tail if previous is not None else parent is not None and parent.text
        if element.tag in _INLINE and f"{before or ''}{element.tail or ''}".strip():
            return  # it is part of a sentence
        if element not in omitted and (not is_small(element, 60) or line_of(element)):
            yield element


def _is_theme_line(block: Element, source: Source, date: str | None) -> bool:
    if block in source.index.find(TITLE):
        return True
    if not _is_line(block):
        return False
    if source.habits.edges and _shape(block, source) in source.habits.edges:
        return True
    text, is_plain = line_of(block), is_bare_text(block)
    links = block.iter("a")
    if any(_is_link_of_theme(link, source, is_plain=is_plain) for link in links):
        return True
    if not date or len(text) > _LONGEST_DATE_LINE or (is_plain and not _POSTED.match(text)):
        return False
    days = (read_date(text, source.language, date[:7], order) for order in ("", "month-first"))
    return any(day and day[:10] == date[:10] for day in days)


def _is_line(block: Element) -> bool:
    if block.tag in _OF_THE_AUTHOR or not is_small(block, 60):
        return False
    # A tag that the author left open puts the rest of the text in one box with the theme's lines.
    inner = (p for p in block.iterdescendants("p") if is_bare_text(p) and p.find("a") is None)
    if any(text_length(paragraph) > _LONGEST_LABEL for paragraph in inner):
        return False
    return sum(map(text_length, block.iter("p", "div", "li"))) < _LONGEST_LINE


def _links_to_category(block: Element) -> bool:
    """Only `the_category()` gives a link this relation; an author's link to a category has none."""
    links = block.iter("a")
    return _is_line(block) and any("category" in link.get("rel", "").split() for link in links)


def _lists_tags(block: Element, source: Source) -> bool:
    """Whether this is what `the_tags()` prints: a label, and links to the blog's own tags."""
    links = list(islice(block.iter("a"), _MOST_TAGS))
    if not (links and source.blog) or not all(
        link.get("rel") == "tag" and link.get("href", "").startswith(source.blog) for link in links
    ):
        return False
    words = " ".join(pieces(block, lambda child: child.tag == "a"))
    return _is_line(block) and bool(_TAGS_LABEL.fullmatch(words))


def _is_link_of_theme(link: Element, source: Source, *, is_plain: bool) -> bool:
    href = link.get("href", "")
    if not href.startswith((source.blog or "/", "/", "#")):
        return False
    if {"tag", "author"} & set(link.get("rel", "").split()):
        return True
    return not is_plain and (bool(_TRACKBACK.search(href)) or source.is_own_address(href))


def _shape(block: Element, source: Source) -> str:
    """What a line of the theme has in common on all pages: its element, and its words or a date.

    Empty for a plain paragraph without a date, which may be the author's greeting or signature.
    """
    if not _is_line(block):
        return ""
    text = line_of(block)
    element = f"{block.tag!s}.{block.get('class', '')}"
    if len(text) <= _LONGEST_DATE_LINE and read_date(text, source.language, order="day-first"):
        return f"{element} with a date"
    words = _NUMBER.sub("0", " ".join(pieces(block, lambda child: child.tag == "a")))
    return "" if is_bare_text(block) or not words.strip(" ,") else f"{element} {words.strip(' ,')}"
