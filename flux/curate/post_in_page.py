"""Where a post and its comments begin in their archived page."""

import re

from lxml import etree

from extract.markup.tree import Element
from extract.model import Post

_HEADINGS = ("h1", "h2", "h3", "h4")
_OPENING = 40  # letters by which a text is recognised
_COMMENT = re.compile(r"(?:li-|div-)?comment-\d+")


def start_of_post(root: Element, post: Post) -> Element | None:
    """The heading with its title nearest before its text, or else its text."""
    body = root.find("body")
    if body is None:
        return None
    title, text = _letters(post.title or ""), _holder_of(body, _letters(post.text)[:_OPENING])
    heading = None
    for element in body.iter(etree.Element):
        if element is text:
            break
        if title and element.tag in _HEADINGS and title in _letters_in(element):
            heading = element
    return text if heading is None else heading


def list_of_comments(root: Element) -> Element | None:
    """The innermost element that holds all numbered comments."""
    comments = [each for each in root.iter(etree.Element) if _COMMENT.fullmatch(each.get("id", ""))]
    if not comments:
        return None
    around_last = set(comments[-1].iterancestors())
    return next((each for each in comments[0].iterancestors() if each in around_last), None)


def _holder_of(body: Element, opening: str) -> Element | None:
    """The first innermost element with these letters."""
    holder, inner = None, body if opening and opening in _letters_in(body) else None
    while inner is not None:
        holder = inner
        children = holder.iterchildren(etree.Element)
        inner = next((child for child in children if opening in _letters_in(child)), None)
    return None if holder is body else holder


def _letters_in(element: Element) -> str:
    return _letters("".join(map(str, element.itertext())))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)
