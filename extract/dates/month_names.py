"""Which month a name stands for, by CLDR."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from extract.dates.calendars import jalali_months, spelled

# Many blogs declare English, WordPress's default, and write their dates in one of these.
_COMMON = (
    "en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "uk", "cs", "sk", "sv", "da", "nb", "fi",
    "tr", "el", "hu", "ro", "id", "ca", "bg",
)  # fmt: skip
# Where a language has further names.
_REGIONS = {
    "de": ("de_AT",), "sr": ("sr_Latn",), "ar": ("ar_SY", "ar_DZ", "ar_MA"), "fa": ("fa_AF",),
    "uz": ("uz_Cyrl",), "no": ("nb",),
}  # fmt: skip
_NUMBERED = re.compile(r"(1?\d) ?[月월]|th\D*([01]?\d)")
_VARIANTS = str.maketrans("ıيك", "iیک", ".\u0307\u0654")
_ALIKE = 0.8  # share of letters that two spellings have in common

_Names = dict[str, set[int]]


@lru_cache(512)
def locale_of(language: str) -> Locale | None:
    for name in (language, language.partition("_")[0]):
        try:
            return Locale.parse(name)
        except (UnknownLocaleError, ValueError, TypeError):
            continue
    return None


@lru_cache(4096)
def month_named(name: str, language: str) -> int | None:
    """The month of this name in the page's language, or else in all common ones that know it."""
    if number := _NUMBERED.fullmatch(name):
        return int(number[1] or number[2])
    name, language = _plain(name), language.partition("_")[0]
    if name.startswith("tháng"):
        return _vietnamese().get(name.removeprefix("tháng").strip())
    native = [] if name.isascii() else _languages_of_script(name[0])
    for languages in ([language], ["en"], _COMMON, native):
        months = {month for code in languages for month in _names(code).get(name, ())}
        if len(months) == 1:
            return months.pop()
    return next(
        filter(None, (_respelled(name, _names(code)) for code in [language, *native])), None
    )


@lru_cache(256)
def jalali_month_named(name: str) -> int | None:
    names = {_plain(written): {month} for written, month in jalali_months().items()}
    return _respelled(_plain(name), names)


def _respelled(name: str, names: _Names) -> int | None:
    """Accents get lost in capitals, and scripts without capitals spell loan words in many ways."""
    bare: _Names = {}
    for known, months in names.items():
        bare.setdefault(_without_marks(known), set()).update(months)
    name = _without_marks(name)
    if name not in bare and len(name) > 3 and name.upper() == name:
        whole = [known for known in bare if len(known) > 3]
        name = next(iter(get_close_matches(name, whole, 1, _ALIKE)), name)
    months = bare.get(name, set())
    return min(months) if len(months) == 1 else None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower().translate(_VARIANTS)


@lru_cache(4096)
def _without_marks(name: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", name)))


def _languages_of_script(letter: str) -> list[str]:
    """The likeliest language for a letter, such as `th` for a Thai one."""
    script = unicodedata.name(letter, "").partition(" ")[0].title()
    likely = get_global("likely_subtags")
    codes = [code for code, name in Locale("en").scripts.items() if name == script] or [script[:4]]
    return [likely[tag].partition("_")[0] for code in codes if (tag := f"und_{code}") in likely]


@cache
def _vietnamese() -> dict[str, int]:
    """Its months are numbers in words, the fourth an ordinal."""
    return {
        spelled(month, "vi", rules).removeprefix("thứ "): month
        for month in range(1, 13)
        for rules in ("%spellout-numbering", "%spellout-ordinal")
    }


@cache
def _names(language: str) -> _Names:
    """Inflected and nominative names, abbreviated as CLDR does or by cutting them short."""
    names: _Names = {"mrz": {3}} if language == "de" else {}
    for month, name in _listed(language):
        name = _plain(re.sub(r"^(?:de |d’)", "", name))
        for form in (name, name[:3], name[:4], *([f"ב{name}"] if language == "he" else [])):
            names.setdefault(form, set()).add(month)
    return names


def _listed(language: str) -> Iterator[tuple[int, str]]:
    for locale in filter(None, map(locale_of, (language, *_REGIONS.get(language, ())))):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                yield from locale.months[context][width].items()
