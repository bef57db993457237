"""Learns whether a blog writes the day or the month first, and its time zone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import get_args

from extract.dates.parse import Order, order_of, read_date
from extract.fields.shown_dates import dates_in_numbers
from extract.habits import Habits
from flux.posts.learn.sample import SamplePage, is_day_of

_SUMMER_TIME = 60  # minutes by which a zone's offset changes in a year
_MOST_TIMES = 50  # <time> elements that are read on one page
# Every real time zone is within 14 hours of UTC, and a whole number of quarter hours from it.
_LARGEST_OFFSET = 14 * 60
_OFFSET_STEP = 15


def learn_order(pages: Sequence[SamplePage]) -> Order:
    """The order of day and month in dates such as 03/04/2015; empty if it cannot be told.

    Dates that can be read in only one way decide. Failing those, dates whose true day is known do.
    """
    written = {page: list(dates_in_numbers(page.source)) for page in pages}
    unambiguous = order_of(text for texts in written.values() for text in texts)
    if unambiguous:
        return unambiguous
    orders = [order for order in get_args(Order) if order]
    shown: set[Order] = set()
    for page, texts in written.items():
        true_date = page.truth.date
        if not true_date:
            continue
        for text in texts:
            fitting = [
                order
                for order in orders
                if is_day_of(read_date(text, order=order) or "", true_date)
            ]
            if len(fitting) == 1:
                shown.update(fitting)
    return shown.pop() if len(shown) == 1 else ""


def learn_offsets(pages: Sequence[SamplePage], habits: Habits) -> tuple[tuple[int, int], ...]:
    """Pairs of a month and the blog's minutes east of UTC in it; one pair if all months agree."""
    seen = Counter(pair for page in pages for pair in _stated_offsets(page, habits))
    if not seen:
        seen = Counter(pair for page in pages for pair in _offset_from_truth(page, habits))
    if not seen:
        return ()
    usual, _ = Counter(minutes for _, minutes in seen.elements()).most_common(1)[0]
    by_month: dict[int, int] = {}
    for (month, minutes), _ in seen.most_common():
        if abs(minutes - usual) <= _SUMMER_TIME:
            by_month.setdefault(month, minutes)  # the month's commonest offset stays
    if set(by_month.values()) == {usual}:
        return ((1, usual),)
    return tuple(sorted(by_month.items()))


def _stated_offsets(page: SamplePage, habits: Habits) -> Iterator[tuple[int, int]]:
    """The month and offset of each timestamp on the page that states an offset.

    `+00:00` is no evidence: plugins state UTC, and old versions label local time with it.
    """
    post = page.read(habits)
    stamps = (time.get("datetime") for time in page.source.index.find("time")[:_MOST_TIMES])
    for stamp in filter(None, (page.truth.date, post.date, post.modified, *stamps)):
        with suppress(ValueError):
            time = datetime.fromisoformat(stamp)
            offset = time.utcoffset()
            if offset:
                yield time.month, offset // timedelta(minutes=1)


def _offset_from_truth(page: SamplePage, habits: Habits) -> Iterator[tuple[int, int]]:
    """The month and offset that follow from the page's local time and the feed's time in UTC."""
    post, true = page.read(habits), page.truth.date
    if not (true and true.endswith("+00:00") and post.date and "T" in post.date):
        return
    if post.date.endswith("+00:00") and post.rules["date"] in ("json-ld", "opengraph", "meta"):
        return
    shown, utc = (
        datetime.fromisoformat(time[: len("YYYY-MM-DDThh:mm")]) for time in (post.date, true)
    )
    minutes = (shown - utc) // timedelta(minutes=1)
    if abs(minutes) <= _LARGEST_OFFSET and minutes % _OFFSET_STEP == 0:
        yield shown.month, minutes
