"""The comments on a page, one by one: who said what, and when."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TypeVar

from extract.body.convert import line_of
from extract.body.walk import Walk
from extract.comment_template import CommentTemplate, Draft
from extract.comments.commenters import (
    Byline,
    byline_of_text,
    is_no_name,
    loose_line,
    named_by_reply_link,
    read_byline,
)
from extract.comments.dates import bylines_of, with_years
from extract.comments.kinds import is_excerpt, is_only_label, kind_of
from extract.comments.thread import Thread
from extract.fields.evidence import is_small
from extract.fields.names import without_trailer
from extract.fields.shown_dates import DateReader
from extract.fields.source import Source
from extract.markup.tree import Element
from extract.model import Body, Comment, inline_text

T = TypeVar("T")
Parts = dict[Element, tuple[Element, T]]  # by comment: the element that gave a value, and the value

_LAST_SCRAP = re.compile(r"[|·•#]|\d?\d:\d\d(?: ?[ap]m)?")
_FIRST_SCRAP = re.compile(rf"{_LAST_SCRAP.pattern}|#?\d{{1,4}}")
_MOST_PARAGRAPHS = 200
_MOST_ELEMENTS = 500  # of a comment with its replies, for a search through all its text
_OF_A_TEXT = ("p", "blockquote", "li", "em", "i")


def read_comments(
    source: Source, thread: Thread, post_date: str | None
) -> tuple[tuple[Comment, ...], bool]:
    """The comments, and whether any may be wrong."""
    drafts, is_year_unsure = with_years(draft_comments(source, thread), source, post_date)
    template = source.habits.comments.completed_by(CommentTemplate.of(drafts))
    comments = tuple(map(template.finish, drafts))
    return comments, is_year_unsure or are_doubted(comments, source.language)


def are_doubted(comments: Sequence[Comment], language: str | None) -> bool:
    """Whether a comment lacks its text, its name or its date."""
    written = [comment for comment in comments if comment.type == "comment"]
    return any(
        not (c.body and c.author and c.date) or is_no_name(c.author, language) for c in written
    )


def draft_comments(source: Source, thread: Thread) -> list[Draft]:
    """The comments, with whatever their template may have left in them."""
    if not thread.ids:
        return []
    texts = _parts(source, thread, "comment_body", lambda _: True)
    authors = _parts(
        source, thread, "comment_author", lambda e: read_byline(e, source.language, thread.ids)
    )
    reader = DateReader(source, short_years=True)
    dates = _dates(source, thread, reader)
    bylines = _bylines(source, thread, authors)
    omitted = _furniture(source, thread, texts, [*authors.items(), *dates.items()])
    walk, language = Walk(source.rules, omitted), source.language

    drafts = []
    for element, parent in thread.with_parents():
        byline = bylines.get(element, Byline((), is_marked=False))
        lines = [part[element][0] for part in (authors, dates) if element in part]
        kind = kind_of(element)
        date = dates[element][1] if element in dates else None
        loose = "" if date and byline.names else loose_line(element)
        if loose and not byline.names:
            byline = byline_of_text(loose, source.language)
        if loose and not date:
            date = reader.read(loose)
        if element in texts:
            body = walk.body(texts[element][0])
        elif kind == "reaction":
            body = ()
        elif kind == "pingback" and not byline.names:  # core's short form: a label and a link
            body, byline = (), Byline(_title_of_ping(element), is_marked=True)
        elif loose and element.tag != "dt":
            blocks = element.iterchildren("p", "blockquote", "pre", "div")
            body = _without_scraps(walk.body(*(b for b in blocks if b not in omitted)), language)
        else:  # with no box for the text alone, the text is whatever is no byline
            body = _without_scraps(walk.body(_text_box(element)), source.language)
        if kind == "pingback" and is_only_label(body):
            body = ()
        if not body and kind == "comment":
            body = walk.body(*_plain_paragraphs(element, thread, lines))
        # A like or ping that says nothing still counts among the comments that the blog states.
        if body or byline.names or (kind != "comment" and thread.ids[element]):
            comment = Comment(
                id=thread.ids[element],
                parent=parent,
                type="pingback" if kind == "comment" and is_excerpt(body) else kind,
                date=date,
                body=body,
                by_author="bypostauthor" in element.get("class", "").split(),
            )
            date_lines = () if date else (loose, *map(line_of, bylines_of(element, thread)))
            drafts.append(Draft(comment, *byline, date_lines))
    return drafts


def _title_of_ping(ping: Element) -> tuple[str, ...]:
    """The text of its link, or if it has none, what follows the label."""
    unlinked = re.split("[:：]", line_of(ping), maxsplit=1)[-1].strip()
    return tuple(islice(filter(None, (*map(line_of, ping.iter("a")), unlinked)), 1))


def _bylines(source: Source, thread: Thread, authors: Parts[Byline]) -> dict[Element, Byline]:
    """Those that the rules found, unless a comment's reply link names someone else in it."""
    bylines = {comment: byline for comment, (_, byline) in authors.items()}
    for link in source.index.find(".comment-reply-link"):
        if not (label := link.get("aria-label")) or (comment := thread.owner(link)) is None:
            continue
        names = bylines[comment].names if comment in bylines else ()
        if (names and names[0] in label) or not is_small(comment, _MOST_ELEMENTS):
            continue
        if named := named_by_reply_link(link, comment, source.language, thread.ids):
            bylines[comment] = named
    return bylines


def _dates(source: Source, thread: Thread, reader: DateReader) -> Parts[str]:
    def read(element: Element) -> str | None:
        """A date that the comment's text mentions is not its date."""
        return None if len(element) and element.find("p") is not None else reader.read(element)

    dates = _parts(source, thread, "comment_date", read)
    for comment in thread.ids.keys() - dates.keys():
        lines = ((line, reader.read(line)) for line in bylines_of(comment, thread))
        dated = [(line, date) for line, date in lines if date]
        if dated:  # the innermost of the first
            dates[comment] = [pair for pair in dated if pair[1] == dated[0][1]][-1]
    if len(dates) > 1 and len(stamps := {date for _, date in dates.values()}) == 1:
        is_exact = "T" in stamps.pop()
        if is_exact and len({line_of(line) for line, _ in dates.values()}) > 1:
            return {}  # one `datetime` for all, beside `2 days ago` and `3 years ago`
    return dates


def _furniture(
    source: Source,
    thread: Thread,
    texts: Parts[bool],
    bylines: list[tuple[Element, tuple[Element, object]]],
) -> set[Element]:
    """What is no comment's text. Themes put bylines and buttons even in the box for the text."""
    furniture = set(thread.everything)
    for rule in source.rules["comment_clutter"]:
        furniture.update(source.index.elements(rule))
    for comment, (element, _) in bylines:
        parent = element.getparent()
        if comment not in texts or parent is None or parent.tag not in _OF_A_TEXT:
            furniture.add(element)
    return furniture


def _plain_paragraphs(comment: Element, thread: Thread, byline: list[Element]) -> list[Element]:
    """For a text that stands in a box with the name of a byline, or beside an empty text box."""
    lines = {line for element in byline for line in (element, *islice(element.iterancestors(), 3))}
    bare = (p for p in islice(comment.iter("p"), _MOST_PARAGRAPHS) if not (p.attrib or p in lines))
    return [p for p in bare if (p.text or "").strip() and thread.owner(p) is comment]


def _without_scraps(body: Body, language: str | None) -> Body:
    """What a byline leaves behind at either end: a separator, a serial number, the time of day."""
    if len(body) > 1 and body[0].kind == "p":
        first = inline_text(body[0])
        is_verb = first.endswith((":", "：")) and not without_trailer(first, language)  # Says:
        body = body[1:] if is_verb or _FIRST_SCRAP.fullmatch(first) else body
    if len(body) > 1 and body[-1].kind == "p" and _LAST_SCRAP.fullmatch(inline_text(body[-1])):
        body = body[:-1]
    return body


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
