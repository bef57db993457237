"""Dates as people and machines write them, read into ISO 8601. What is ambiguous is not read."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache, lru_cache
from typing import Literal
from unicodedata import normalize

from babel import Locale, UnknownLocaleError

# Many blogs declare English, WordPress's default, and write their dates in one of these.
_COMMON = (
    "en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "uk", "cs", "sk", "sv", "da", "nb", "fi",
    "tr", "el", "hu", "ro", "id", "ca", "bg",
)  # fmt: skip

Order = Literal["", "day-first", "month-first"]

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|[º°.]|-?(?:го|е|a|an))?"
_NAME = (
    r"(?P<name>1?\d[月월]|th(?:áng|g) ?\w+(?: một| hai)?|th1?\d|(?:كانون|تشرين) \w+"
    r"|[^\W\d_][^\s\d.,/|-]{1,19})"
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
        rf"{_DAY}{_GAP}(?:de |of |d['’])?{_NAME}{_GAP}(?:del? )?{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}[\s,./|-]{{1,4}}{_YEAR}",
        rf"{_YEAR} ?[-/.年년] ?(?P<month>[01]?\d) ?[-/.月월] ?(?P<day>[0-3]?\d)[日일]?",
        rf"{_YEAR}(?: m\.)?{_GAP}{_NAME}{_GAP}{_DAY}",
        rf"{_YEAR}\. gada {_DAY} {_NAME}",
        rf"(?P<one>[0-3]?\d) ?(?P<mark>[-/.]) ?(?P<two>[0-3]?\d) ?(?:(?P=mark)|,) ?{_YEAR}",
        r"(?<!\.)(?P<one>[0-3]\d)(?P<mark>[/.])(?P<two>[0-3]\d)(?P=mark)(?P<year>[0-3]\d)(?!\.\d)",
    )
]
_TIME = re.compile(
    r"(?: г\.)?[\s,@|–·-]*(?:(?:at|um|à|om|alle|a las|às|kl\.?|klo|o|v|в|о) )?"
    r"([01]?\d|2[0-3]):([0-5]\d)(:[0-5]\d)? ?(?:([ap])\.? ?m\b|uhr\b|h\b|(?! ?\w))"
)
_NUMERIC = re.compile(r"(?<![\d./-])([0-3]?\d)([-/.])([0-3]?\d)\2\d\d")
_HAS_YEAR = re.compile(r"(?:19|20)\d\d|\d\d[./]\d\d[./]\d\d")


def read_date(
    text: str, language: str | None = None, within: str = "", order: Order = ""
) -> str | None:
    """The first date in `text`, no more precise than it is there.

    `language` is the page's language tag. `within` is a year and month that the date is known to
    lie in, such as `2014-05`, which settles whether `03/05/2014` is in March or May, as does
    `order`.
    """
    text = text.strip()[:400]
    if (machine := _MACHINE.match(text)) and _day(*map(int, machine[1].split("-"))):
        return _iso(machine)
    if not _HAS_YEAR.search(text):
        return None
    text = normalize("NFKC", text).lower()
    found = sorted(_written(text, _language(language), within, order))
    return found[0][1] if found else None


def order_of(texts: Iterable[str]) -> Order:
    """How a page writes dates in numbers, if those that can be read in one way only all agree."""
    pairs = [(int(found[1]), int(found[3])) for found in map(_NUMERIC.search, texts) if found]
    orders: set[Order] = {
        "day-first" if one > 12 else "month-first" for one, two in pairs if max(one, two) > 12
    }
    return orders.pop() if len(orders) == 1 else ""


def _written(text: str, language: str, within: str, order: Order) -> Iterator[tuple[int, str]]:
    for pattern in _WRITTEN:
        for match in pattern.finditer(text):
            if day := _resolve(match.groupdict(), language, within, order):
                yield match.start(), day + _time(text, match.end())
                if match.start() < 8:  # no room for another date before it
                    return
                break


def _iso(match: re.Match[str]) -> str:
    day, hour, minute, second, zone = match.groups()
    if hour is None:
        return day
    if zone and zone[0] in "+-":
        zone = f"{zone[:3]}:{zone[3:].lstrip(':') or '00'}"
        zone = zone if zone[1:] <= "14:00" else None
    elif zone:
        zone = "+00:00"
    return f"{day}T{hour}:{minute}{second or ''}{zone or ''}"


def _time(text: str, start: int) -> str:
    if not (time := _TIME.match(text, start)):
        return ""
    hour = int(time[1])
    if time[4] and hour <= 12:
        hour = hour % 12 + 12 * (time[4] == "p")
    return f"T{hour:02}:{time[2]}{time[3] or ''}"


def _day(year: int, month: int | None, day: int) -> str | None:
    try:
        return date(year, month or 0, day).isoformat() if year > 1970 else None
    except ValueError:
        return None


def _resolve(parts: dict[str, str], language: str, within: str, order: Order) -> str | None:
    year = int(parts["year"])
    if "mark" not in parts:
        month = int(parts["month"]) if "month" in parts else _month(parts["name"], language)
        return _day(year, month, int(parts["day"]))
    year += 2000 * (year < 100)
    one, two = int(parts["one"]), int(parts["two"])
    day_first, month_first = _day(year, two, one), _day(year, one, two)
    readings = {reading for reading in (day_first, month_first) if reading}
    readings = {reading for reading in readings if reading.startswith(within)} or readings
    if len(readings) == 1:
        return readings.pop()
    if order:
        return day_first if order == "day-first" else month_first
    if language in ("en", "en_US", ""):  # the default of WordPress, so no evidence
        return day_first if parts["mark"] == "." and len(parts["year"]) == 4 else None
    locale = _locale(language)
    return day_first if locale and locale.date_formats["short"].pattern[0] == "d" else None


def _language(tag: str | None) -> str:
    return (tag or "").strip().replace("-", "_")[:12]


@lru_cache(512)
def _locale(language: str) -> Locale | None:
    for name in (language, language.partition("_")[0]):
        try:
            return Locale.parse(name)
        except (UnknownLocaleError, ValueError, TypeError):
            continue
    return None


@lru_cache(4096)
def _month(name: str, language: str) -> int | None:
    """The month of this name in the page's language, or else in all common ones that know it."""
    if number := re.fullmatch(r"(1?\d)[月월]|th\D*(1?\d)", name):
        return int(number[1] or number[2])
    for languages in ([language.partition("_")[0]], ["en"], _COMMON):
        months = {month for code in languages for month in _month_names(code).get(name, ())}
        if len(months) == 1:
            return months.pop()
    return None


@cache
def _month_names(language: str) -> dict[str, set[int]]:
    """Inflected and nominative names, abbreviated as CLDR does or by cutting them short."""
    names: dict[str, set[int]] = {}
    locale = _locale({"no": "nb"}.get(language, language))
    regional = _locale({"de": "de_AT", "ar": "ar_SY", "sr": "sr_Latn"}.get(language, ""))
    for source in filter(None, (locale, regional)):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in source.months[context][width].items():
                    name = re.sub(r"^(?:de |d’)|\.$", "", normalize("NFKC", name).lower())
                    for form in (name, name[:3], name[:4], f"ב{name}"):
                        names.setdefault(form, set()).add(month)
    if language == "de":
        names["mrz"] = {3}
    return names
