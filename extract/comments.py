"""The comments on a page, one by one: who said what, and when."""

import re
from collections.abc import Callable
from typing import TypeVar

from extract.body import line_of
from extract.dating import date_of
from extract.evidence import is_small
from extract.model import Comment
from extract.source import Source
from extract.thread import Thread
from extract.tree import Element
from extract.walk import Walk

T = TypeVar("T")
Parts = dict[Element, tuple[Element, T]]  # by comment: the element that gave a value, and the value

_PING = re.compile(r"pingback|trackback|ping-?list|(?<!\w)pings(?!\w)")
_SAYS = re.compile(
    r"\s*\b(?:says?|said|wrote|writes|sagte?|schrieb|schreibt|meinte?|dit|a dit|dice|dijo|diz|disse"
    r"|ha detto|schreef|zegt|pisze|skriver|говорит)\s*(?::.*|\.\.\.|…)?$|\s*より:$|[\s:,|–—-]+$",
    re.I,
)
_LEAD_IN = re.compile(
    r"^(?:(?:comment|kommentar|pingback|trackback|posted) (?:by|von|from)|by|von|pingback:"
    r"|trackback:|[|·–-])\s+",
    re.I,
)
_LONGEST_NAME = 245  # as in WordPress's database


def read_comments(source: Source, thread: Thread) -> tuple[Comment, ...]:
    if not thread.ids:
        return ()
    texts = _parts(source, thread, "comment_body", lambda _: True)
    authors = _parts(source, thread, "comment_author", _name)
    dates = _parts(source, thread, "comment_date", lambda line: _date(line, source.language))
    walk = Walk(source.rules, thread.everything)
    # Where a theme has no box for the text alone, the text is whatever is no byline.
    furniture = set(thread.everything)
    if len(texts) < len(thread.ids):
        furniture.update(element for element, _ in (*authors.values(), *dates.values()))
    for rule in source.rules["comment_clutter"] if len(texts) < len(thread.ids) else ():
        furniture.update(source.index.elements(rule))
    wide_walk = Walk(source.rules, furniture)

    comments = []
    for element, parent in thread.with_parents():
        is_ping = _is_ping(element)
        author = authors[element][1] if element in authors else None
        if element in texts:
            body = walk.body(texts[element][0])
        elif is_ping and not author:  # core's short form: a label and a link
            body, author = (), next(filter(None, map(line_of, element.iter("a"))), None)
        else:
            body = wide_walk.body(_text_box(element))
        if body or author:
            comment = Comment(
                id=thread.ids[element],
                parent=parent,
                type="pingback" if is_ping else "comment",
                author=author,
                date=dates[element][1] if element in dates else None,
                body=body,
            )
            comments.append(comment)
    return tuple(comments)


def _parts(
    source: Source, thread: Thread, field: str, read: Callable[[Element], T | None]
) -> Parts[T]:
    """For each comment, the first match of a field's rules that can be read."""
    parts: Parts[T] = {}
    for rule in source.rules[field]:
        if not (lacking := [comment for comment in thread.ids if comment not in parts]):
            break
        for element in source.index.elements(rule, lacking):
            owner = thread.owner(element)
            if owner is not None and owner not in parts and (value := read(element)):
                parts[owner] = element, value
    return parts


def _text_box(comment: Element) -> Element:
    """In a definition list the byline has the id, and the text follows."""
    following = comment.getnext()
    return following if comment.tag == "dt" and following is not None else comment


def _is_ping(element: Element) -> bool:
    parent = element.getparent()
    around = "" if parent is None else f"{parent.get('class', '')} {parent.get('id', '')}"
    return bool(_PING.search(element.get("class", "")) or _PING.search(around))


def _name(element: Element) -> str | None:
    if not is_small(element, 12):
        return None
    name = line_of(element)[: _LONGEST_NAME + 1]
    if element.tag != "a" and "fn" not in element.get("class", "").split():
        name = _LEAD_IN.sub("", _SAYS.sub("", name))
    return name if len(name) <= _LONGEST_NAME else None


def _date(element: Element, language: str | None) -> str | None:
    """A date that the comment's text mentions is not its date."""
    holds_text = len(element) and element.find("p") is not None
    return None if holds_text else date_of(element, language)
