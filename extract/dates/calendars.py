"""Other calendars and numerals than ours, as ICU knows them."""

import re
from bisect import bisect_left
from datetime import date, datetime
from functools import cache, lru_cache

from icu4py.messageformat import MessageFormat

BUDDHIST_OFFSET = 543
JALALI_YEARS = range(1350, 1420)  # 1971 to 2041; later ones would be years of the Hijra

_ERA_CALENDARS = (
    "ja@calendar=japanese", "zh_TW@calendar=roc", "zh@calendar=roc", "th@calendar=buddhist",
    "th@calendar=gregorian", "lo@calendar=buddhist", "lo@calendar=gregorian",
)  # fmt: skip
_NATIVE_DIGIT = re.compile(r"(?![0-9])\d")
_HAN_NUMBER = re.compile(r"[〇零一二三四五六七八九十]{1,4}(?=[年月日])")


def ascii_digits(text: str) -> str:
    return text if text.isascii() else _NATIVE_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def without_eras(text: str) -> str:
    """`2014年5月3日` for `平成26年5月3日` and `二〇一四年五月三日`."""
    eras, pattern = _eras()
    text = _HAN_NUMBER.sub(_from_han, text)
    return pattern.sub(lambda year: f" {eras[year[1]] + int(year[2].replace('元', '1'))}", text)


@lru_cache(1024)
def from_jalali(year: int, month: int, day: int) -> date | None:
    """ICU only writes dates, so the day is searched for."""
    days = range(date(year + 621, 3, 1).toordinal(), date(year + 622, 4, 1).toordinal())
    wanted = f"{year} {month:02} {day:02}"

    def written(ordinal: int) -> str:
        return _write(date.fromordinal(ordinal), "y MM dd", "en@calendar=persian")

    found = days.start + bisect_left(days, wanted, key=written)
    return date.fromordinal(found) if written(found) == wanted else None


def jalali_months() -> dict[str, int]:
    """The names of the months in Iran, in Afghanistan and in Latin letters."""
    return {
        _write(day, "LLLL", f"{locale}@calendar=persian"): month
        for month in range(1, 13)
        if (day := from_jalali(1400, month, 15))
        for locale in ("fa", "fa_AF", "ps", "en")
    }


def spelled(number: int, language: str, rules: str = "%spellout-numbering") -> str:
    return _format(f"{{n,spellout,{rules}}}", language).format({"n": number})


@cache
def _eras() -> tuple[dict[str, int], re.Pattern[str]]:
    """What to add to a year of each era, and a pattern for the era with its year."""
    days = [date(year, 6, 1) for year in (1980, 2000, 2020)]
    eras = {
        _write(day, "G", calendar): day.year - int(_write(day, "yyyy", f"{calendar};numbers=latn"))
        for calendar in _ERA_CALENDARS
        for day in days
    }
    return eras, re.compile(rf"({'|'.join(map(re.escape, eras))}) ?(\d{{1,4}}|元)")


def _from_han(number: re.Match[str]) -> str:
    numerals = _han_numerals()
    return numerals.get(number[0]) or "".join(numerals[digit] for digit in number[0])


@cache
def _han_numerals() -> dict[str, str]:
    numerals = {spelled(n, language): str(n) for n in range(65) for language in ("zh", "ja")}
    return numerals | {"零": "0"}


def _write(day: date, pattern: str, locale: str) -> str:
    noon = datetime(day.year, day.month, day.day, 12)  # the same day in any time zone
    return _format(f"{{d,date,{pattern}}}", locale).format({"d": noon})


@cache
def _format(pattern: str, locale: str) -> MessageFormat:
    return MessageFormat(pattern, locale)
