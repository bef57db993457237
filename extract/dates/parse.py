"""Dates as people and machines write them, read into ISO 8601. What is ambiguous is not read."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal
from unicodedata import normalize

from extract.dates.calendars import (
    BUDDHIST_OFFSET,
    JALALI_YEARS,
    ascii_digits,
    from_jalali,
    without_eras,
)
from extract.dates.month_names import jalali_month_named, locale_of, month_named

Order = Literal["", "day-first", "month-first"]

_YEAR = r"(?P<year>(?:19|20|13|14|25)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|[º°.]|-?(?:го|е|a|an))?"
_THAI = "[\u0e01-\u0eff]"  # and Lao
_NAME = (
    r"(?P<name>1?\d ?[月월]|th(?:áng|g) ?\w+(?: một| hai)?|th[01]?\d|(?:كانون|تشرين) \w+"
    rf"|{_THAI}{{1,3}}\.{_THAI}{{1,2}}|[^\W\d_][^\s\d.,/|-]{{1,19}})"
)
_GAP = r"[\s.,/|-]{0,4}"
_MACHINE = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(:[0-5]\d)?(?:\.\d+)?"
    r" ?(Z|UTC|GMT|[+-](?:0\d|1[0-4]):?(?:[0-5]\d)?)?(?! ?[ap]\.?m))?",
    re.I | re.A,
)
_WRITTEN = [
    re.compile(rf"(?<![\d:]){pattern}(?!\d)")
    for pattern in (
        rf"{_DAY}{_GAP}(?:de |of |d['’])?{_NAME}{_GAP}(?:(?:del?|năm|ឆ្នាំ|ปี|ماه|سنة) ?)?{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}[\s,./|-]{{1,4}}{_YEAR}",
        rf"{_YEAR} ?[-/.年년] ?(?P<month>[01]?\d) ?[-/.月월] ?(?P<day>[0-3]?\d)[日일]?",
        rf"{_YEAR}(?: [mթ]\.)?{_GAP}{_NAME}{_GAP}{_DAY}",
        rf"{_YEAR}\. gada {_DAY} {_NAME}",
        rf"(?P<one>[0-3]?\d) ?(?P<mark>[-/.]) ?(?P<two>[0-3]?\d) ?(?:(?P=mark)|,) ?{_YEAR}",
        r"(?<!\.)(?P<one>[0-3]\d)(?P<mark>[/.])(?P<two>[0-3]\d)(?P=mark)(?P<year>[0-3]\d)(?!\.\d)",
    )
]
# Two digits are a year only where they cannot be an hour or a count, as in `3 Feb 09 at 1:10`.
_SHORT_YEAR = (
    r"['’]?(?P<year>[0-3]\d)(?![\d:%]|[.,/-]\d| ?(?:[hu]|[ap]\.?m|uhr|uur|ч)\b|h\d"
    r"| (?!(?:at|um|à|om|alle|a|às|kl|klo|o|v|в|о|by|von|par|in)\b)[^\W\d])"
)
_WITH_SHORT_YEAR = [
    re.compile(rf"(?<![\d:./-]){pattern}{_SHORT_YEAR}")
    for pattern in (
        rf"{_DAY}[ -]?(?:de |of )?{_NAME}\.?,?(?: de)?[ -]",
        rf"{_NAME}\.? {_DAY},? ",
        r"(?P<one>[0-3]?\d)(?P<mark>[-/.])(?P<two>[0-3]?\d)(?P=mark)",
    )
]
_WITHOUT_YEAR = [
    re.compile(rf"(?<![\d:./]){pattern}(?![\d:])")
    for pattern in (
        rf"{_DAY} ?(?:de |of |d['’])?{_NAME}",
        rf"{_NAME}\.? ?{_DAY}[日일]?",
        r"(?P<one>[0-3]?\d)(?P<mark>/|\.(?=\d\d?\.))(?P<two>[0-3]?\d)(?![./]\d)",
    )
]
_TIME = re.compile(
    r"(?: г\.)?[\s,@|–·-]*(?:(?:at|um|à|om|alle|a las|às|kl\.?|klo|o|v|в|о) )?"
    r"([01]?\d|2[0-3])(?::| ?h ?)([0-5]\d)(:[0-5]\d)? ?(?:([ap])\.? ?m\b|(?:uhr|h|min)\b|(?! ?\w))"
)
_NUMERIC = re.compile(r"(?<![\d./-])([0-3]?\d)([-/.])([0-3]?\d)\2\d\d")
_FOUR_DIGITS = re.compile(_YEAR)
_HAS_YEAR = re.compile(rf"{_YEAR}|\d\d[./]\d\d[./]\d\d")
_SHORT_BUDDHIST_YEAR = re.compile(rf"(\d ?{_THAI}{{1,3}}\.{_THAI}{{1,2}}\. ?)([4-9]\d)(?![\d:])")
_SIGNS = str.maketrans("،、", ",,", "\u061c\u200b\u200c\u200e\u200f\u202a\u202b\u202c")
# Its own digits or letters show a calendar, where a page declares WordPress's default language.
_LANGUAGE_SIGNS = {"fa": re.compile("[۰-۹]"), "th": re.compile(_THAI)}
_JALALI_LANGUAGES = ("fa", "ps", "ckb", "azb")
_BUDDHIST_LANGUAGES = ("th", "lo", "km")


def read_date(
    text: str,
    language: str | None = None,
    within: str = "",
    order: Order = "",
    *,
    short_years: bool = False,
) -> str | None:
    """The first date in `text`, no more precise than it is there.

    `language` is the page's language tag. `within` is a year and month that the date is known to
    lie in, such as `2014-05`, which settles whether `03/05/2014` is in March or May, as does
    `order`. `short_years` also reads `3 Feb 09` and `3.2.09`, for a text that should be a date.
    """
    text, language = text.strip()[:400], _language(language)
    if not text.isascii():
        if language[:2] in ("", "en"):
            shown = (code for code, sign in _LANGUAGE_SIGNS.items() if sign.search(text))
            language = next(shown, language)
        text = _plain(text)
    if machine := _MACHINE.match(text):
        year, month, day = map(int, machine[1].split("-"))
        if stated := _day(year, month, day, language):
            return stated + _machine_time(machine)
    found = []
    if _HAS_YEAR.search(text):
        found = sorted(_written(_WRITTEN, text.lower(), language, within, order))
    if short_years and not found and not _FOUR_DIGITS.search(text):
        found = sorted(_written(_WITH_SHORT_YEAR, text.lower(), language, within, order))
    return found[0][1] if found else None


def read_day_without_year(
    text: str, language: str | None, earliest: date, order: Order = ""
) -> str | None:
    """The first day from `earliest` on that a text such as `7 November` can mean."""
    text, language = _plain(text[:400]).lower(), _language(language)
    if _FOUR_DIGITS.search(text):
        return None
    for pattern in _WITHOUT_YEAR:
        for match in pattern.finditer(text):
            for year in range(earliest.year, earliest.year + 5):  # as far as the next 29 February
                day = _resolve({**match.groupdict(), "year": str(year)}, language, "", order)
                if day and day >= earliest.isoformat():
                    return day + _time(text, match.end())
    return None


def order_of(texts: Iterable[str]) -> Order:
    """How a page writes dates in numbers, if those that can be read in one way only all agree."""
    dates = filter(None, map(_NUMERIC.search, map(ascii_digits, texts)))
    pairs = [(int(found[1]), int(found[3])) for found in dates]
    orders: set[Order] = {
        "day-first" if one > 12 else "month-first" for one, two in pairs if max(one, two) > 12
    }
    return orders.pop() if len(orders) == 1 else ""


def _plain(text: str) -> str:
    """With the digits, commas and years that the patterns know."""
    text = ascii_digits(normalize("NFKC", text).translate(_SIGNS))
    if max(text, default="") < "\u0e00":
        return text
    return without_eras(_SHORT_BUDDHIST_YEAR.sub(r"\g<1>25\2", text)).strip()


def _written(
    patterns: list[re.Pattern[str]], text: str, language: str, within: str, order: Order
) -> Iterator[tuple[int, str]]:
    for pattern in patterns:
        for match in pattern.finditer(text):
            if day := _resolve(match.groupdict(), language, within, order):
                yield match.start(), day + _time(text, match.end())
                if match.start() < 8:  # no room for another date before it
                    return
                break


def _machine_time(match: re.Match[str]) -> str:
    _, hour, minute, second, zone = match.groups()
    if hour is None:
        return ""
    if zone and zone[0] in "+-":
        zone = f"{zone[:3]}:{zone[3:].lstrip(':') or '00'}"
        zone = zone if zone[1:] <= "14:00" else None
    elif zone:
        zone = "+00:00"
    return f"T{hour}:{minute}{second or ''}{zone or ''}"


def _time(text: str, start: int) -> str:
    if not (time := _TIME.match(text, start)):
        return ""
    hour = int(time[1])
    if time[4] and hour <= 12:
        hour %= 12
        if time[4] == "p":
            hour += 12
    return f"T{hour:02}:{time[2]}{time[3] or ''}"


def _day(year: int, month: int | None, day: int, language: str) -> str | None:
    """The year tells the calendar, among those that go with the language."""
    language = language.partition("_")[0]
    if year in JALALI_YEARS and language in _JALALI_LANGUAGES:
        found = from_jalali(year, month or 0, day)
        return found.isoformat() if found else None
    if year > 2500 and language in _BUDDHIST_LANGUAGES:
        year -= BUDDHIST_OFFSET
    try:
        return date(year, month or 0, day).isoformat() if 1970 < year < 2100 else None
    except ValueError:
        return None


def _resolve(parts: dict[str, str], language: str, within: str, order: Order) -> str | None:
    year = int(parts["year"])
    if year < 100:
        year += 2000
    if "month" in parts:
        return _day(year, int(parts["month"]), int(parts["day"]), language)
    if "name" in parts and year in JALALI_YEARS:
        return _day(year, jalali_month_named(parts["name"]), int(parts["day"]), "fa")
    if "name" in parts:
        return _day(year, month_named(parts["name"], language), int(parts["day"]), language)
    one, two = int(parts["one"]), int(parts["two"])
    day_first, month_first = _day(year, two, one, language), _day(year, one, two, language)
    readings = {reading for reading in (day_first, month_first) if reading}
    readings = {reading for reading in readings if reading.startswith(within)} or readings
    if len(readings) == 1:
        return readings.pop()
    if order:
        return day_first if order == "day-first" else month_first
    if language in ("en", "en_US", ""):  # the default of WordPress, so no evidence
        return day_first if parts["mark"] == "." and len(parts["year"]) == 4 else None
    locale = locale_of(language)
    return day_first if locale and locale.date_formats["short"].pattern[0] == "d" else None


def _language(tag: str | None) -> str:
    return (tag or "").strip().replace("-", "_")[:12]
