"""What to look up for each word of a text, to learn whether it may be a name.

Most words are their own only term. The others are worked out once each, so that most paragraphs
cost only a set lookup.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse

import regex

from flux.text.names import name_terms, unaccented
from flux.text.search_terms import fold

DECLINING = frozenset(
    ["be", "bs", "cs", "el", "et", "fi", "hr", "hu", "is", "lt", "lv", "pl", "ru", "sk", "sl",
     "sr", "uk"]
)  # fmt: skip
_NOMINATIVE = regex.compile(r"(?<=...)(?:[aeoаяйьαη]|[οηα]σ|[aiu]s)$")
_CASE_ENDING = regex.compile(
    r"[аяуюеєыиіо]|[оеє][йюм]|ові|[aeiouy]|[eo][mu]|o[vw]i|ie|[aeiou]?(?:n|ll[ae]|[ls]ta)"
    r"|n[ae]k|[αεηο]|ου|[αη]σ"
)
_HANGUL = regex.compile(r"\p{Hangul}{3,}")  # a name with an honorific or a particle
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_PLAIN = bytes.maketrans(_ASCII_SIGNS, b" " * len(_ASCII_SIGNS)).lower()
_TERM = re.compile(r"[^\W_]+")
_EUROPEAN = re.compile(r"[!-\u024f\u0386-\u0481‐-…]+")  # with no combining marks
_PROCLITICS = "ולבשמولب"  # Hebrew and Arabic: and, to, by, that, from
_MOST_WORDS, _LONGEST_WORD = 300_000, 40  # that are remembered


def plain(text: str) -> str:
    """`text` with ASCII's letters in lower case, and spaces for its signs. No character moves."""
    return text.encode(errors="replace").translate(_PLAIN).decode()


class Lookups(dict[str, tuple[str, ...]]):
    """For a word of a `plain` text: its terms, and those without affixes or case endings."""

    def __init__(self, *, declines: bool) -> None:
        self._declines = declines

    def __missing__(self, word: str) -> tuple[str, ...]:
        found = _plain_terms(word)
        found += tuple([bare for term in found for bare, _, _ in without_affixes(term)])
        if self._declines and (word[0].isascii() or not word.islower()):
            found += tuple(stem for term in found for stem in possible_stems(term))
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = found
        return found

    def of_all(self, words: Iterable[str]) -> set[str]:
        return set(chain.from_iterable(map(self.__getitem__, words)))

    def unusual(self, words: Iterable[str]) -> list[str]:
        """The words that may hold more than themselves and a genitive."""
        return list(words if self._declines else filterfalse(str.isascii, words))


def _plain_terms(word: str) -> tuple[str, ...]:
    """`name_terms`, perhaps without the signs, and quickly for the alphabets of Europe."""
    if word.isascii():
        return (word,)
    if _EUROPEAN.fullmatch(word):
        return tuple(map(unaccented, _TERM.findall(fold(word))))
    return name_terms(word)


_LOOKUPS = {declines: Lookups(declines=declines) for declines in (False, True)}


def lookups_for(languages: Iterable[str | None]) -> Lookups:
    return _LOOKUPS[not DECLINING.isdisjoint(languages)]


def without_affixes(term: str) -> list[tuple[str, int, int]]:
    """What may be a name in `term`, with the numbers of letters before and after it."""
    if not term.isascii():
        if _HANGUL.fullmatch(term):
            return [(term[:n], 0, len(term) - n) for n in range(max(2, len(term) - 4), len(term))]
        if term[0] in _PROCLITICS and len(term) > 3:
            return [(term[1:], 1, 0)]
    return [(term[:-1], 0, 1)] if term.endswith("s") else []  # the Germanic genitive


def stem_of(name: str) -> str:
    """A name of one term, without the ending of its nominative."""
    return _NOMINATIVE.sub("", name)


def possible_stems(term: str) -> Iterator[str]:
    """`term` without each case ending that it may have, the longest stem first."""
    cuts = range(len(term) - 1, max(2, len(term) - 5), -1)
    return (term[:cut] for cut in cuts if _CASE_ENDING.fullmatch(term[cut:]))
