"""When each comment on a page was written."""

from collections.abc import Iterator, Sequence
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

_LONGEST_LINE = 100  # characters
_MOST_LINES = 40  # elements of a comment that are looked at
# Most comments come within days of the post. After this many, the next year is about as likely.
_SURE_DAYS = 60


def bylines_of(comment: Element, thread: Thread) -> Iterator[Element]:
    """The short lines of a comment that are not its text, for which no rule knows a name."""
    for element in islice(comment.iterdescendants(), _MOST_LINES):
        is_line = is_small(element, 8) and len(line_of(element)) < _LONGEST_LINE
        if is_line and thread.owner(element) is comment and not _is_text(element):
            yield element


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
    dated, is_unsure = list(drafts), False
    earliest = date.fromisoformat(post_date[:10])
    for position, draft in sorted(enumerate(drafts), key=lambda pair: pair[1].comment.id or 0):
        start = earliest - timedelta(days=1)  # the post's day may be in UTC
        days = (
            read_day_without_year(line, source.language, start, source.habits.order)
            for line in draft.date_lines
        )
        day = next(filter(None, days), None)
        if day:
            dated[position] = draft._replace(comment=replace(draft.comment, date=day))
            is_unsure = is_unsure or days_between(post_date, day) > _SURE_DAYS
            earliest = max(earliest, date.fromisoformat(day[:10]))
    return dated, is_unsure
