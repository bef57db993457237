"""The lemma of a word without its context, from simplemma's dictionaries."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from flux.text.abbreviations import is_function_word
from flux.text.keys import spelling
from flux.text.lemma_corrections import corrections
from flux.text.lemma_rules import Dictionary, mended, of_compound

if TYPE_CHECKING:
    from simplemma.strategies import DefaultStrategy, DictionaryFactory

_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_CLITIC_HYPHEN = re.compile(r"^-(?:t-)?(?=[^\W\d])")
_WORD = re.compile(r"'?[^\W\d_][^\d\s/@.:]*")  # and no number, address or emoticon
# The dictionaries spell out units and initials: km is listed under kilometre, and x under per.
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]{1,3}|[бвгджзклмнпрстфхцчшщ]{1,4}")
# The stop list has these as other words. With a capital they are mostly nouns.
_GERMAN_NOUNS = frozenset(
    {"Dank", "Ende", "Ernst", "Gott", "Mal", "Mittel", "Morgen", "Rechte", "Recht", "Tage"}
    | {"Tagen", "Tat", "Teil", "Uhr", "Weg", "Zeit", "Macht", "Würde", "Ehe", "Mann", "Wissen"}
)
# In small letters these are forms of be, can, it, lead and we.
_ENGLISH_INITIALS = frozenset({"AI", "CA", "IT", "LED", "US"})
_LONGEST_WORD = 60  # characters


def has_lemmas(language: str | None) -> bool:
    """Whether there is a dictionary for `language`. Without one, a word is its own lemma."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _SIMPLEMMA_CODES.get(language or "", language) in SUPPORTED_LANGUAGES


def is_in_dictionary(spellings: Iterable[str], language: str | None) -> bool | None:
    """Whether the dictionary has one of a word's spellings, in any case. None without one."""
    if not (language and has_lemmas(language)):
        return None
    dictionary = _dictionaries().get_dictionary(_SIMPLEMMA_CODES.get(language, language))
    for word in map(spelling, spellings):
        small = _in_small_letters(word, language)
        if small in corrections(language):
            return True
        if any(form in dictionary for form in (small, word, small.title(), word.upper())):
            return True
    return False


@lru_cache(1 << 17)
def lemma(word: str, language: str | None) -> str:
    """The lemma of the token `word`, whatever its apostrophe and its place in the sentence.

    It has a capital only if the dictionary has one, as for names and German nouns. The first call
    for a language loads its dictionary, which takes up to two seconds.
    """
    word = _CLITIC_HYPHEN.sub("", spelling(word))
    if len(word) > _LONGEST_WORD or not _WORD.fullmatch(word):
        return word
    if language == "en" and word in _ENGLISH_INITIALS:
        return word
    small = _in_small_letters(word, language)
    if not (language and has_lemmas(language)):
        return small
    if corrected := corrections(language).get(small):
        return corrected
    if _NO_VOWEL.fullmatch(small) and language in ("en", "de", "es", "fi", "fr", "it", "nl", "ru"):
        return small
    code = _SIMPLEMMA_CODES.get(language, language)
    dictionary = _dictionaries().get_dictionary(code)
    if word[0].isupper() and _keeps_capital(small.capitalize(), language, dictionary):
        return _look_up(small.capitalize(), code, dictionary)
    return _look_up(small, code, dictionary)


def _in_small_letters(word: str, language: str | None) -> str:
    if language in ("tr", "az"):
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


def _keeps_capital(word: str, language: str, dictionary: Dictionary) -> bool:
    """Whether the capital of `word` makes it another word: a German noun, or a known name."""
    small = word.lower()
    if language == "de":
        if word in _GERMAN_NOUNS or small not in dictionary:
            return True
        return not is_function_word(small, language)
    if language == "en" or is_function_word(small, language):
        return False
    # Киев looks like a form of кий. But a name that is also a plain word's lemma is taken for that.
    name, plain = dictionary.get(word, small), dictionary.get(small, small)
    return name[0].isupper() and plain not in (small, name.lower())


def _look_up(word: str, code: str, dictionary: Dictionary) -> str:
    found = dictionary.get(word)
    if found is None and word.swapcase()[0] + word[1:] not in dictionary:
        found = of_compound(word, code, dictionary)
    found = found or _strategy().get_lemma(word, code) or word
    return mended(word, found.removesuffix(".") or word, code, dictionary)


@cache
def _dictionaries() -> DictionaryFactory:
    """Packed, since an unpacked one takes up to 450 MB. All stay, as texts come in any order."""
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return StreamDictionaryFactory(cache_max_size=64)


@cache
def _strategy() -> DefaultStrategy:
    from simplemma.strategies import DefaultStrategy

    return DefaultStrategy(dictionary_factory=_dictionaries())
