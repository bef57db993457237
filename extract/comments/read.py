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
from extract.comments.dates import has_day, unnamed_lines, with_years
from extract.comments.kinds import CommentKind, is_excerpt, is_only_label, kind_of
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
    reader = _CommentReader(source, thread)
    drafts = (reader.draft(element, parent) for element, parent in thread.with_parents())
    return [draft for draft in drafts if draft]


class _CommentReader:
    """Finds the parts of all comments on a page, and then puts each comment together."""

    def __init__(self, source: Source, thread: Thread) -> None:
        self._source, self._thread = source, thread
        self._date_reader = DateReader(source, short_years=True)
        self._texts = _parts(source, thread, "comment_body", lambda _: True)
        self._authors = _parts(
            source, thread, "comment_author", lambda e: read_byline(e, source.language, thread.ids)
        )
        self._bylines = _bylines(source, thread, self._authors)
        self._dates = _dates(source, thread, self._date_reader)
        self._days: Parts[str] = {}  # the lines with a date that lacks its year
        for comment in thread.ids:
            if comment not in self._dates:
                self._search_for_date(comment)
        _forget_shared_stamp(self._dates)
        lines = [*self._authors.items(), *self._dates.items(), *self._days.items()]
        self._omitted = _furniture(source, thread, self._texts, lines)
        self._walk = Walk(source.rules, self._omitted, is_comment=True)

    def _search_for_date(self, comment: Element) -> None:
        """Try all short lines of a comment in which no rule has found a date."""
        text_box = self._texts[comment][0] if comment in self._texts else None
        lines = unnamed_lines(comment, self._thread, text_box)
        for line in lines:
            date = self._date_reader.read(line)
            if date:
                self._dates[comment] = line, date
                return
        for line in lines:
            if has_day(line_of(line), self._source):
                self._days[comment] = line, line_of(line)
                return

    def draft(self, element: Element, parent: int | None) -> Draft | None:
        """None for a comment that has neither a text nor a name."""
        byline = self._bylines.get(element, Byline((), is_marked=False))
        date = self._dates[element][1] if element in self._dates else None
        day = self._days[element][1] if element in self._days else ""
        loose = "" if byline.names and (date or day) else loose_line(element)
        if loose:
            byline = byline if byline.names else byline_of_text(loose, self._source.language)
            date = date or self._date_reader.read(loose)
        kind, number = kind_of(element), self._thread.ids[element]
        if kind == "pingback" and not byline.names and element not in self._texts:
            # Core's short form: a label and a link.
            body, byline = Body(), Byline(_title_of_ping(element), is_marked=True)
        else:
            body = self._body(element, kind, has_loose_byline=bool(loose))
        # A like or ping that says nothing still counts among the comments that the blog states.
        if not (body or byline.names or (kind != "comment" and number)):
            return None
        comment = Comment(
            id=number,
            parent=parent,
            type="pingback" if kind == "comment" and is_excerpt(body) else kind,
            date=date,
            body=body,
            by_author="bypostauthor" in element.get("class", "").split(),
        )
        return Draft(comment, *byline, day="" if date else day or loose)

    def _body(self, comment: Element, kind: CommentKind, *, has_loose_byline: bool) -> Body:
        if comment in self._texts:
            body = self._walk.body(self._texts[comment][0])
        elif kind == "reaction":
            return ()
        else:  # with no box for the text alone, the text is whatever is no byline
            boxes = [_text_box(comment)]
            if has_loose_byline and comment.tag != "dt":
                blocks = comment.iterchildren("p", "blockquote", "pre", "div", "ul", "ol")
                boxes = [block for block in blocks if block not in self._omitted]
            body = _without_scraps(self._walk.body(*boxes), self._source.language)
        if not body and kind == "comment":
            lines = [part[comment][0] for part in (self._authors, self._dates) if comment in part]
            return self._walk.body(*_plain_paragraphs(comment, self._thread, lines))
        return () if kind == "pingback" and is_only_label(body) else body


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

    return _parts(source, thread, "comment_date", read)


def _forget_shared_stamp(dates: Parts[str]) -> None:
    """Some themes print one `datetime` for all comments, beside `2 days ago` and `3 years ago`."""
    stamps = {date for _, date in dates.values()}
    is_exact = len(stamps) == 1 and "T" in stamps.pop()
    if is_exact and len({line_of(line) for line, _ in dates.values()}) > 1:
        dates.clear()


def _furniture(
    source: Source,
    thread: Thread,
    texts: Parts[bool],
    bylines: Sequence[tuple[Element, tuple[Element, object]]],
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
