"""When two words are the same word, and two names the same name, in every command.

A key is for comparing and grouping. It is never shown: a list shows the commonest form as written.
"""

import re
import unicodedata
from string import ascii_lowercase, digits

import regex

# What keyboards and typesetters put for the same sign. Soft hyphens, and the selectors that ask
# for an emoji in colour or in black, are no part of a word.
_SIGNS = {
    **dict.fromkeys("’‘ʼʻ׳", "'"),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("\u00ad\ufe0e\ufe0f", ""),
}
# Forms of one letter or mark that only a comparison without case takes for the same.
_LETTERS = {
    **dict.fromkeys("“”„״", '"'),
    **dict(zip("ςſșțيك٠١٢٣٤٥٦٧٨٩", "σsşţیک۰۱۲۳۴۵۶۷۸۹", strict=True)),
    **{chr(ord(plain) + 0xFEE0): plain for plain in ascii_lowercase + digits},  # full width
}
_SIGN = re.compile(f"[{''.join(_SIGNS)}]")
_LETTER = re.compile(f"[{''.join(_LETTERS)}]")
_ACCENT_AS_APOSTROPHE = re.compile(r"(?<=[^\W\d])[´`]|[´`](?=[^\W\d])")
_TURKISH_LETTER = re.compile("[ıİğĞ]")
_MARK = regex.compile(r"\p{M}+")


def spelling(word: str) -> str:
    """`word` with straight apostrophes, plain hyphens and composed accents. Case is kept."""
    if "`" in word or "´" in word:
        word = _ACCENT_AS_APOSTROPHE.sub("'", word)
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _SIGN.sub(lambda sign: _SIGNS[sign[0]], word) or word)


def word_key(word: str) -> str:
    """The `spelling` of `word`, ignoring case."""
    return without_case(spelling(word))


def name_key(name: str) -> str:
    """The key of an author, a tag or a category, in which the amount of space is ignored too."""
    return " ".join(map(word_key, name.split()))


def without_case(word: str) -> str:
    """CQP's `%c`: one letter for one letter, so that `Maße` and `Masse` stay two words.

    `I` is the capital of Turkish `ı` if another letter shows the word to be Turkish.
    """
    if word.isascii():
        return word.lower()
    if _TURKISH_LETTER.search(word):
        word = word.replace("I", "ı").replace("İ", "i")
    return _LETTER.sub(lambda letter: _LETTERS[letter[0]], word.lower())


def without_diacritics(word: str) -> str:
    """CQP's `%d`: every combining mark goes. The rest is composed again, as Hangul needs."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _MARK.sub("", unicodedata.normalize("NFD", word)))
