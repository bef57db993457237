"""What a theme puts among the text, told by its shape where no rule knows its name."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice

from extract.body.density import is_bare_text, prose_length
from extract.markup.element_index import Index
from extract.markup.scope import is_within
from extract.markup.tree import Element, folded_text
from extract.rules import DESCRIPTIVE

_BOXES = ("div", "section", "aside", "header", "footer", "p", "small", "span", "ul")
_META = re.compile(
    r"meta(?![lp])|byline|(?<![a-z])(?:date|posted|tags|categor)|post[-_]?(?:info|detail)"
)
_META_LINK = re.compile(r"/(?:category|tag|author)/|[?&](?:cat|author)=|#(?:comments|respond)")
_AUTHOR = re.compile(r"author|autor|auteur|(?<![a-z])bio")
_ABOUT = re.compile(
    r"\s*(?:about the author|über (?:den autor|die autorin)|[àa] propos de l.auteur|об авторе"
    r"|(?:sobre|acerca de) ?(?:e?l|la|o|a) autor|informazioni sull.autore|over de auteur|o autorze"
    r"|关于作者|この記事を書いた人)",
    re.I,
)
_LINE = 250  # characters, at most, of a line of metadata
_BIOGRAPHY = 1500


def metadata_lines(body: Element, headings: Sequence[Element]) -> Iterator[Element]:
    """In a box that holds more than the text: lines of metadata, and lines about the author."""
    body_length = cache(partial(_length, body))  # which most pages never need

    def is_short(box: Element, most: int) -> bool:
        return (length := _length(box)) < most and length < 0.6 * body_length()

    for box in body.iterdescendants(_BOXES):
        names = _names(box)
        most = _BIOGRAPHY if _AUTHOR.search(names) else _LINE if _META.search(names) else 0
        if most and is_short(box, most) and not _is_in_text(box):
            is_post = "hentry" in names or any(is_within(heading, [box]) for heading in headings)
            if not is_post:  # whose classes can name its author
                yield box
    for heading in headings:
        for box in islice(heading.itersiblings(_BOXES), 2):
            if not is_bare_text(box) and _has_meta_link(box) and is_short(box, _LINE):
                yield box


def after_comments(body: Element, index: Index) -> Iterator[Element]:
    """A guess, or a body with an unclosed tag, can reach to the foot of the page."""
    for start in index.find("#comments")[:1] or index.find("#respond")[:1]:
        if is_within(start, [body]):
            rest = list(_following(start, body))
            if 2 * sum(map(prose_length, rest)) < prose_length(body) - prose_length(start):
                yield from rest


def author_boxes(parts: Sequence[Element]) -> Iterator[Element]:
    """Boxes of a few lines that are headed as about the author, or have an author's avatar."""
    for part in parts:
        for heading in part.iter("h2", "h3", "h4", "h5"):
            box = heading.getparent()
            is_about = heading.getprevious() is None and _ABOUT.match("".join(heading.itertext()))
            if is_about and box is not None and _length(box) < min(_BIOGRAPHY, 0.9 * _length(part)):
                yield box
        avatars = list(filter(_is_avatar, part.iter("img")))
        most_prose = prose_length(part) / 2 + _LINE if avatars else 0
        for avatar in avatars:
            yield from _author_box(avatar, part, most_prose)


def _is_avatar(picture: Element) -> bool:
    return "avatar" in f"{picture.get('class')} {picture.get('src')}"


def _author_box(avatar: Element, body: Element, most_prose: float) -> list[Element]:
    boxes = []
    for box in avatar.iterancestors():
        if box is body or _length(box) > _BIOGRAPHY or prose_length(box) > most_prose:
            break
        if any(is_bare_text(other) and _length(other) for other in box.itersiblings("p")):
            return []  # the text goes on, so the author has put it there
        boxes.append(box)
        if any(other.tag == "p" for other in box.itersiblings(preceding=True)):
            break
    for box in boxes[-1:]:
        if any(_AUTHOR.search(f"{_names(e)} {e.get('href')} {e.get('rel')}") for e in box.iter()):
            return [] if _length(box) > 0.9 * _length(body) else [box]
    return []


def _following(element: Element, body: Element) -> Iterator[Element]:
    for step in (element, *element.iterancestors()):
        if step is body:
            return
        yield from step.itersiblings()


def _names(element: Element) -> str:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower().split()
    return " ".join(name for name in names if not name.startswith(DESCRIPTIVE))


def _is_in_text(element: Element) -> bool:
    return (
        next(element.iterancestors("p", "li", "td", "pre", "code", "blockquote"), None) is not None
    )


def _has_meta_link(box: Element) -> bool:
    return any(_META_LINK.search(link.get("href", "")) for link in box.iter("a"))


def _length(element: Element) -> int:
    return len(folded_text(element))
