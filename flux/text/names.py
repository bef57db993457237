"""The words of a person's name, and the form in which names are looked for in texts."""

import unicodedata

import regex

from flux.text.keys import without_diacritics
from flux.text.search_terms import terms

TITLES = "dr|prof|mrs?|ms|miss|sir|herrn?|frau|mme|sra?|jr"
TITLE = regex.compile(rf"\b(?:{TITLES})\b", regex.I)

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+(?:['’\-]\p{L}[\p{L}\p{M}]*+)*+")
_ADDRESS = regex.compile(r"(?:https?://|www\.)\S*", regex.I)
_PIECE = regex.compile(r"\p{Lu}?\p{Ll}{3,}")  # of MoritzMeyer and kat99
_HAN_NAME = regex.compile(r"(\p{Han}{1,2})(\p{Han}{2})")  # the surname, and the given name
_ACCENTED_SCRIPT = regex.compile(r"[\p{Latin}\p{Greek}]")


def name_terms(name: str) -> tuple[str, ...]:
    """The terms of a name, without case and accents."""
    return tuple(map(unaccented, terms(unicodedata.normalize("NFC", name))))


def unaccented(term: str) -> str:
    """People write Celine for Céline. In most other scripts a mark makes another letter."""
    if term.isascii() or not _ACCENTED_SCRIPT.match(term):
        return term
    return without_diacritics(term)


def name_words(name: str) -> list[str]:
    """The words of a name as they are written, without titles and web addresses."""
    return _WORD.findall(TITLE.sub(" ", _ADDRESS.sub(" ", name)))


def pieces_of(word: str) -> list[str]:
    """The first name and surname in a name that is written as one word."""
    if han := _HAN_NAME.fullmatch(word):
        return list(han.groups())
    return [piece for piece in _PIECE.findall(word) if word.isalnum() and piece != word]
