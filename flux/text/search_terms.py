"""The units that queries and names are matched in: words, and each other sign by itself.

They are finer than the tokens of an export, so that `mail` is found in `e-mail`.
"""

import re
from string import ascii_lowercase, digits
from typing import NamedTuple

import regex

# Scripts written without spaces. A character is a unit, as readers differ on their words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"

# They steer line breaks and the direction of writing, and are not seen.
INVISIBLE = r"[\u200b\u2060\ufeff\p{Bidi_Control}]"

_TERM = regex.compile(
    rf"[a-z]++(?= )|(?!\p{{M}}){LETTER}++"
    r"|\p{Regional_Indicator}{2}"  # a flag, lest the halves of two be taken for a third
    rf"|[^\s\p{{Cc}}\ufe0e\ufe0f\u200c{INVISIBLE}]",
    regex.V1,
)
# What keyboards and typesetters put for the same sign or letter. `I` is the capital of i and of ı.
_ALIKE = {
    **dict.fromkeys("’‘ʼʻ׳", "'"),
    **dict.fromkeys("“”„״", '"'),
    **dict.fromkeys("‐‑", "-"),
    **dict(zip("ςıșțيك٠١٢٣٤٥٦٧٨٩", "σişţیک۰۱۲۳۴۵۶۷۸۹", strict=True)),
    **{chr(ord(plain) + 0xFEE0): plain for plain in ascii_lowercase + digits},  # full width
}
_HAS_ALIKE = re.compile(f"[{''.join(_ALIKE)}]")
_ANY_I = re.compile("[iIıİｉＩ]")


class Term(NamedTuple):
    text: str
    start: int
    end: int


def terms(text: str) -> list[str]:
    """In lower case, with one form for each quote, hyphen and letter that has several."""
    return _TERM.findall(fold(text))


def placed_terms(text: str) -> list[Term]:
    """The same terms, each with its place in `text`."""
    return [Term(match[0], *match.span()) for match in _TERM.finditer(fold(text))]


def fold(text: str) -> str:
    """`text` as it is compared, with each character in its place."""
    text = text.replace("İ", "i").lower()  # İ is the one letter that lower() makes two
    return text if text.isascii() else _HAS_ALIKE.sub(lambda found: _ALIKE[found[0]], text)


def dots_agree(query: str, found: str) -> bool:
    """Of two texts with the same terms: that neither has ı for the other's i, as in sık and sik."""
    pairs = zip(_ANY_I.findall(query), _ANY_I.findall(found), strict=False)
    return all("I" in pair or pair.count("ı") != 1 for pair in pairs)
