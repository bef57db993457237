"""When each comment on a page was written."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice

from extract.body.convert import line_of
from extract.comment_template import Draft
from extract.comments.thread import Thread
from extract.dates.parse import read_day_without_year
from extract.fields.evidence import is_small
from extract.fields.shown_dates import days_between
from extract.fields.source import Source
from extract.markup.tree import Element

_ANY_DAY = date(2008, 1, 1)
_LONGEST_LINE = 100  # characters
_MOST_LINES = 40  # elements of a comment that are looked at
# Most comments come within days of the post. After this many, the next year is about as likely.
_SURE_DAYS = 60


def unnamed_lines(comment: Element, thread: Thread, text_box: Element | None) -> list[Element]:
    """The short lines of a comment that are not its text, the innermost first."""
    around_text = () if text_box is None else {text_box, *text_box.iterancestors()}
    elements = islice(comment.iterdescendants(), _MOST_LINES)
    lines = (
        line
        for line in elements
        if is_small(line, 8) and line not in around_text and thread.owner(line) is comment
    )
    short = (line for line in lines if 0 < len(line_of(line)) < _LONGEST_LINE)
    return sorted((line for line in short if not _is_text(line)), key=len)


def has_day(line: str, source: Source) -> bool:
    """Whether a line has a day and a month, but no year."""
    return bool(read_day_without_year(line, source.language, _ANY_DAY, source.habits.order))


def _is_text(element: Element) -> bool:
    """WordPress sets a comment's text in paragraphs without a class."""
    for box in (element, *islice(element.iterancestors(), 3), *element.iter("p")):
        is_paragraph = box.tag == "p" and not box.get("class") and box.find("small") is None
        if is_paragraph or box.tag in ("blockquote", "pre"):
            return True
    return False


def with_years(
    drafts: Sequence[Draft], source: Source, post_date: str | None
) -> tuple[list[Draft], bool]:
    """The drafts with a date for each `7 November`, and whether a year may be wrong.

    The year is the first in which the day follows the post, and the comments with lower ids.
    """
    if not post_date or len(post_date) < len("YYYY-MM-DD"):
        return list(drafts), False
    dated, is_unsure, language = list(drafts), False, source.language
    earliest = date.fromisoformat(post_date[:10])
    for position, draft in sorted(enumerate(drafts), key=lambda pair: pair[1].comment.id or 0):
        start = earliest - timedelta(days=1)  # the post's day may be in UTC
        day = draft.day and read_day_without_year(draft.day, language, start, source.habits.order)
        if day:
            dated[position] = draft._replace(comment=replace(draft.comment, date=day))
            is_unsure = is_unsure or days_between(post_date, day) > _SURE_DAYS
            earliest = max(earliest, date.fromisoformat(day[:10]))
    return dated, is_unsure
