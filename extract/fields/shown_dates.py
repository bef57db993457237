"""The date that an element states or shows, read in the blog's own order of day and month."""

import re
from collections.abc import Iterator
from datetime import date

from extract.dates.parse import Order, order_of, read_date
from extract.fields.evidence import Value, is_small, text_of
from extract.fields.source import Source
from extract.markup.tree import Element

_IN_NUMBERS = re.compile(r"(?<![\d./-])\d\d? ?([-/.]) ?\d\d? ?\1 ?\d\d")
_NUMBER = re.compile(r"\d+")
_DATED = ("time", "small", ".*date*", ".*time*", ".*meta*", "[href=*#comment-*]")
_MOST = 200  # elements of each kind that are looked at for the order


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later[:10]) - date.fromisoformat(earlier[:10])).days


def is_same_day(utc: str, local: str) -> bool:
    """Whether a clock somewhere showed the day of `local` at the time `utc`."""
    days = days_between(utc, local)
    if not utc.endswith("+00:00"):
        return days == 0
    hour = int(utc[11:13])
    return days == 0 or (days == 1 and hour >= 10) or (days == -1 and hour < 12)


def dates_in_numbers(source: Source) -> Iterator[str]:
    """Those of the post, its comments and the sidebar: one setting gives all their format."""
    for anchor in _DATED:
        for element in source.index.find(anchor)[:_MOST]:
            if is_small(element, 12) and _IN_NUMBERS.search(text := text_of(element)):
                yield text


class DateReader:
    def __init__(self, source: Source, order: Order = "", *, short_years: bool = False) -> None:
        """`short_years` is for elements that should be dates: see `read_date`."""
        self._source, self._short_years = source, short_years
        self._order: Order | None = order or source.habits.order or None
        #: Dates that were read from a text, against its own attribute.
        self.contradicted: set[str] = set()

    def read(self, value: Value, period: str = "") -> str | None:
        """`period` is the year or month that the date is known to lie in."""
        if isinstance(value, str):
            return self._written(value, period)
        for name in ("datetime", "content", "title"):
            if (text := value.get(name)) and (stated := self._written(text, period)):
                return self._as_shown(stated, value, period)
        return self._written(text_of(value), period) if is_small(value) else None

    def _written(self, text: str, period: str) -> str | None:
        if self._order is None and _IN_NUMBERS.search(text):
            self._order = order_of(dates_in_numbers(self._source))
        language, order = self._source.language, self._order or ""
        return read_date(text, language, period, order, short_years=self._short_years)

    def _as_shown(self, stated: str, element: Element, period: str) -> str:
        """Themes state UTC beside the blog's own day, or one `datetime` for every comment."""
        text = text_of(element) if is_small(element, 8) else ""
        numbers = {number.lstrip("0") for number in _NUMBER.findall(text)}
        is_zoneless = "T" in stated and len(stated) <= len("YYYY-MM-DDThh:mm:ss")
        may_be_utc = is_zoneless and ":" in text
        if not numbers or ({stated[:4], stated[8:10].lstrip("0")} <= numbers and not may_be_utc):
            return stated
        shown = self._written(text, period)
        if not shown or stated.startswith(shown[:16] if may_be_utc else shown[:10]):
            return stated
        if abs(days_between(stated, shown)) > 1:
            self.contradicted.add(shown)
        return shown
