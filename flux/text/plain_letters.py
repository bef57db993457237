"""Capitals and styled letters as the plain ones that a language model has learnt from."""

import re
from functools import cache
from unicodedata import name, normalize

# Small capitals, strokes through and under letters, and circled, wide and mathematical letters.
_STYLED = re.compile(
    "[\u0262\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u0332-\u0338\u1d00-\u1d22\u2102-\u2134"
    "\u249c-\u24e9\ua730\ua731\ua7af\uff21-\uff3a\uff41-\uff5a"
    "\U0001d400-\U0001d7cb\U0001f130-\U0001f189]"
)
_LETTER_NAME = re.compile(r"LATIN .*(?:LETTER|CAPITAL) ([A-Z])$")
_SHOUTING = 0.3  # capitals for each small letter, from which they no longer mark nouns and names


def plain_letters(text: str) -> str:
    """`text` without styled letters, and in lower case if much of it is in capitals."""
    if not text.isascii():
        text = _STYLED.sub(lambda found: _plain(found[0]), text)
    capitals = sum(map(str.isupper, text))
    return text.lower() if capitals > _SHOUTING * sum(map(str.islower, text)) else text


@cache
def _plain(styled: str) -> str:
    if "\u0332" <= styled <= "\u0338":
        return ""
    plain = normalize("NFKC", styled).strip("()")
    found = None if plain.isascii() else _LETTER_NAME.search(name(styled, ""))
    return found[1].lower() if found else plain
