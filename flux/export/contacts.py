"""Where a text gives an e-mail address or a phone number."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from extract.dates.calendars import ascii_digits
from flux.text.search_terms import LETTER

_AT = r"(?:[@＠]|%40| @ | ?[(\[{] ?(?:at|ät|@) ?[)\]}] ?)"
_SPELLED_DOT = r"(?: ?[(\[{] ?(?:dot|punkt|point|punto|\.) ?[)\]}] ?| (?:dot|punkt) )"
_LABEL = rf"{LETTER}[{LETTER}\-]{{0,62}}+"
_LOCAL = rf"(?<!{LETTER}){LETTER}(?:[{LETTER}_.+'\-]|{_SPELLED_DOT}){{0,63}}+"
_EMAIL = regex.compile(
    rf"{_LOCAL}(?:{_AT}{_LABEL}(?:(?:\.|{_SPELLED_DOT})(?=\p{{L}}){_LABEL})+"
    rf"| at {_LABEL}(?:{_SPELLED_DOT}{_LABEL})+)",
    regex.V1 | regex.IGNORECASE,
)
_BRACKETED_AT = re.compile(r"[(\[{] ?[aäAÄ][tT] ?[)\]}]")
_SPELLED_AT = re.compile(r" at .{1,70}(?:dot|punkt)")

_SIX_DIGITS = re.compile(r"\d(?:\D{0,4}\d){5}")
_WIDE_SIGNS = str.maketrans("＋－−（）", "+--()")
_GROUPS = r"(?:(?:[ \xa0]?[\-‑–/][ \xa0]?|[ \xa0.])?(?:\d++|\(\d{1,5}\)))"
_NUMBER = regex.compile(
    rf"(?<![{LETTER}+@]|\d[.,:/\-])(?:\+ ?)?(?:\d++|\(\+?\d{{1,5}}\)){_GROUPS}{{0,7}}", regex.V1
)
_PHONE_SHAPE = regex.compile(
    r"(?!\+\d{1,3}(?:\.\d{3})+$)\(?\+.*"  # international, but no sum of money
    r"|\(?0(?!\.\d+$)(?!0*[ .]?000)\d.*"  # national, with a trunk prefix
    r"|(?:1[ .\-])?(?:\(\d{3}\) ?|\d{3}[ .\-])\d{3}[ .\-]\d{4}"  # North American
    r"|1[3-9]\d[ \-]?\d{4}[ \-]?\d{4}"  # Chinese mobile
    r"|8[ \-]?\(?9\d\d\)?[ \-]?\d{3}[ \-]?\d\d[ \-]?\d\d"  # Russian mobile
)
_DATE_OR_TIME = regex.compile(
    r"\d\d?([./\-])\d\d?\1(?:\d{4}|\d\d)(?![./\-]?\d)|[\d./]{4,7} ?[\-–] ?\d\d?[./]\d\d"
)
_ANNOUNCED = regex.compile(
    r"(?:\b(?:t[eé]l(?:[eé](?:f[oó]no?|phone))?|phone|fon|fax|mobile?|cell|handy|whatsapp"
    r"|call(?: me| us)?|тел(?:ефон)?|تلفن|هاتف|טלפון|फ़?ोन)"
    r"\b(?:[ \-]?(?:number|nummer|nr|no|is|ist|at|on))*|電話(?:番号)?|电话|手机|전화|โทร)\W{0,4}$",
    regex.IGNORECASE,
)


class Edit(NamedTuple):
    """A stretch of a text, and what takes its place."""

    start: int
    end: int
    replacement: str
    rule: str


def may_have_contacts(text: str) -> bool:
    """Far quicker than the search itself."""
    return _may_have_email(text) or _SIX_DIGITS.search(text) is not None


def contact_masks(text: str) -> Iterator[Edit]:
    if _may_have_email(text):
        yield from (Edit(*match.span(), "[email]", "e-mail") for match in _EMAIL.finditer(text))
    if not _SIX_DIGITS.search(text):
        return
    if not text.isascii():
        text = ascii_digits(text).translate(_WIDE_SIGNS)
    for match in _NUMBER.finditer(text):
        if _is_phone(match[0], before=text[max(0, match.start() - 30) : match.start()]):
            yield Edit(*match.span(), "[phone]", "phone")


def is_surely_phone(text: str, number: Edit) -> bool:
    """Whether a masked number is international, or follows a word such as `Tel.`"""
    before = text[max(0, number.start - 30) : number.start]
    return text[number.start] == "+" or _ANNOUNCED.search(before) is not None


def _may_have_email(text: str) -> bool:
    has_at = "@" in text or "＠" in text or "%40" in text
    has_bracket = "(" in text or "[" in text or "{" in text
    if has_at or (has_bracket and _BRACKETED_AT.search(text)):
        return True
    lower = text.lower()
    return ("dot" in lower or "punkt" in lower) and _SPELLED_AT.search(lower) is not None


def _is_phone(number: str, before: str) -> bool:
    digits = sum(map(str.isdigit, number))
    if digits < 6 or _DATE_OR_TIME.match(number) or "ISBN" in before[-12:]:
        return False
    return bool(_ANNOUNCED.search(before) or (digits >= 8 and _PHONE_SHAPE.fullmatch(number)))
