"""A blog's order of day and month, and its time zone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import get_args

from extract.dates.parse import Order, order_of, read_date
from extract.fields.shown_dates import dates_in_numbers
from extract.habits import Habits
from flux.posts.agreement import is_day_of
from flux.posts.sample_page import SamplePage

_SUMMER = 60  # minutes by which a zone's offset changes in a year
_MOST_TIMES = 50  # of one page


def learn_order(pages: Sequence[SamplePage]) -> Order:
    """From dates that can be read in one way only, or else from those whose true day is known."""
    written = {page: list(dates_in_numbers(page.source)) for page in pages}
    if order := order_of(text for texts in written.values() for text in texts):
        return order
    shown: set[Order] = set()
    for page, texts in written.items():
        for text in texts if page.truth.date else ():
            fitting = [
                order
                for order in filter(None, get_args(Order))
                if is_day_of(read_date(text, order=order) or "", page.truth.date or "")
            ]
            shown.update(fitting if len(fitting) == 1 else ())
    return shown.pop() if len(shown) == 1 else ""


def learn_offsets(pages: Sequence[SamplePage], habits: Habits) -> tuple[tuple[int, int], ...]:
    """The minutes east of UTC in each month that the pages tell of; one for all if they agree."""
    seen = Counter(pair for page in pages for pair in _stated_offsets(page, habits))
    seen = seen or Counter(pair for page in pages for pair in _offset_from_truth(page, habits))
    if not seen:
        return ()
    usual = Counter(minutes for _, minutes in seen.elements()).most_common(1)[0][0]
    rarest_first = (pair for pair, _ in reversed(seen.most_common()))
    months = {month: minutes for month, minutes in rarest_first if abs(minutes - usual) <= _SUMMER}
    return ((1, usual),) if set(months.values()) == {usual} else tuple(sorted(months.items()))


def _stated_offsets(page: SamplePage, habits: Habits) -> Iterator[tuple[int, int]]:
    """`+00:00` is no evidence: plugins state UTC, and old versions label local time with it."""
    post = page.read(habits)
    stamps = (time.get("datetime") for time in page.source.index.find("time")[:_MOST_TIMES])
    for stamp in filter(None, (page.truth.date, post.date, post.modified, *stamps)):
        with suppress(ValueError):
            if offset := (time := datetime.fromisoformat(stamp)).utcoffset():
                yield time.month, offset // timedelta(minutes=1)


def _offset_from_truth(page: SamplePage, habits: Habits) -> Iterator[tuple[int, int]]:
    """The time of day that the page shows, less that in the feed."""
    post, true = page.read(habits), page.truth.date
    if not (true and true.endswith("+00:00") and post.date and "T" in post.date):
        return
    if post.date.endswith("+00:00") and post.rules["date"] in ("json-ld", "opengraph", "meta"):
        return
    shown, utc = (datetime.fromisoformat(time[:16]) for time in (post.date, true))
    minutes = (shown - utc) // timedelta(minutes=1)
    if abs(minutes) <= 14 * 60 and not minutes % 15:
        yield shown.month, minutes
