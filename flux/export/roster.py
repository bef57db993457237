"""A group of writers, and the ways in which their names can be written."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from flux.export.lookups import stem_of
from flux.export.transliteration import is_cyrillic, spellings_of_name, spellings_of_word
from flux.text.names import name_terms, name_words, pieces_of
from flux.text.sentence_ends import function_words

Key = tuple[str, ...]  # the terms of a name, without case and accents

NICKNAME = "part of a nickname"

_AFTERWORD = regex.compile(r"(?<=\w) ?(?:[|(,@]|[\-–—] | \d).*")  # Anna Roth | My Blog
_DOUBLED = regex.compile(r"(.)(?=\1)")
_SHORTEST_MISSPELT, _LONGEST_MISSPELT = 5, 30  # letters
_LONGEST_PLAIN, _LONGEST_FULL = 3, 5  # words of a name; the second as in Spanish

key = lru_cache(1 << 16)(name_terms)


class Form(NamedTuple):
    """One way to write a name."""

    name: str  # whose pseudonym it takes
    rule: str
    any_case: bool = False  # it has signs or several words, or is signed in lower case
    is_doubtful: bool = False  # so it counts only where somebody is addressed
    may_be_topic: bool = False  # as Python in `What is Python?`, and KDE in `KDE user`
    is_piece: bool = False  # of a name that is written as one word


class Roster:
    """The writers of a thread, or of a whole blog."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list({key(name): name for name in sorted(names)}.values())
        self.forms: dict[Key, Form] = {}
        self.stems: dict[str, Key] = {}  # of the names of one word, for languages that decline
        # A form is filed under its longest term, which few texts have, unlike `the` or `de`.
        self._by_term: dict[str, dict[Key, list[str]]] = defaultdict(dict)
        for name in self.names:
            for part, form in _parts(name):
                is_shared = part in self.forms and self.forms[part].name != name
                self.add(part, form if is_shared else form._replace(name=name))
        for name in self.names:
            for variant, form in _variants(name):
                self.add(variant, form)
        for name in self.names:
            for whole, form in _forms([name], name):
                self.add(whole, form)

    def add(self, terms: Key, form: Form) -> None:
        self.forms[terms] = form
        if terms[0][0].isalnum():  # else a variant without the symbols stands for it
            words = [term for term in terms if term[0].isalnum()]
            self._by_term[max(words, key=len)][terms] = words
        if len(terms) == 1:
            self._by_term[f"{terms[0]}s"][terms] = [f"{terms[0]}s"]  # the Germanic genitive
        if len(terms) == 1 and len(terms[0]) > 2:
            self.stems[stem_of(terms[0])] = terms

    def possible_in(self, terms: set[str]) -> list[tuple[str, Key]]:
        """The forms that a text with these terms may hold, each after the term that begins it."""
        return [
            (words[0], name)
            for term in filter(self._by_term.__contains__, terms)
            for name, words in self._by_term[term].items()
            if terms.issuperset(words)
        ]

    def misspelt_as(self, term: str) -> Form | None:
        """The name that `term` differs from by one letter, or by doubled letters."""
        return next(filter(None, map(self._near.get, _near_spellings(term))), None)

    def transliterated_as(self, word: str) -> Form | None:
        """The name in Latin letters that a Cyrillic `word` spells, or the other way round."""
        term = key(word)[0]
        wanted = ((not is_cyrillic(term), spelling) for spelling in spellings_of_word(term))
        return next(filter(None, map(self._by_sound.get, wanted)), None)

    @cached_property
    def _by_sound(self) -> dict[tuple[bool, str], Form]:
        return {
            (is_cyrillic(terms[0]), spelling): form
            for terms, form in self.forms.items()
            if len(terms) == 1 and not (form.may_be_topic or form.is_doubtful)
            for spelling in spellings_of_name(terms[0])
        }

    @cached_property
    def _near(self) -> dict[str, Form]:
        names = [(terms[0], form) for terms, form in self.forms.items() if len(terms) == 1]
        return {
            spelling: form
            for term, form in names
            if not (form.may_be_topic or form.is_doubtful)
            for spelling in _near_spellings(term)
        }


@lru_cache(1 << 14)
def _near_spellings(term: str) -> list[str]:
    """Two words that share one of these are nearly the same. The first letter must be right."""
    if not _SHORTEST_MISSPELT <= len(term) <= _LONGEST_MISSPELT:
        return []
    shortened = (term[:n] + term[n + 1 :] for n in range(1, len(term) - 1))
    return [term, without_doubles(term), *shortened]


def without_doubles(term: str) -> str:
    return _DOUBLED.sub("", term)


@lru_cache(1 << 14)
def _parts(name: str) -> list[tuple[Key, Form]]:
    """The words of a name; of a phrase (Anna from My Blog) only the first."""
    words = name_words(_AFTERWORD.sub("", name))
    is_plain = len(words) > 1 and all(word[0].isupper() for word in words)  # as Anna Roth
    if len(words) > _LONGEST_PLAIN:
        is_full = len(words) <= _LONGEST_FULL and (is_plain or name.islower())
        is_phrase = not is_full or any(
            len(word) > 2 and word.lower() in function_words("en") for word in words
        )
        words, is_plain = words[:1] if is_phrase else words, False
    is_numbered = len(words) == 1 and any(map(str.isdigit, words[0]))  # as orion84
    pieces = pieces_of(words[0]) if len(words) == 1 else []
    words = [*pieces, *words]
    parts = []
    for place, part in enumerate(words):
        if part != name and (not part.islower() or name.islower()) and _can_name(part):
            is_acronym = part.isupper() and not name.isupper()
            may_be_topic = is_acronym or (place > 0 and not is_plain)
            rule = NICKNAME if is_numbered else "part of a name"
            form = Form(part, rule, may_be_topic=may_be_topic, is_piece=part in pieces)
            parts.append((key(part), form))
    return parts


@lru_cache(1 << 14)
def _variants(name: str) -> list[tuple[Key, Form]]:
    """The name without the symbols around it, and as handles and URLs spell it."""
    if len(words := name_words(name)) <= 1:
        return _forms(words, name)
    return _forms([joint.join(words).lower() for joint in (" ", "", "-", "_", ".")], name)


def _forms(spellings: list[str], name: str) -> list[tuple[Key, Form]]:
    return [
        (key(each), Form(name, "name", len(key(each)) > 1 or not each.isalpha() or each.islower()))
        for each in filter(_can_name, spellings)
    ]


def _can_name(written: str) -> bool:
    return len(written) > 1 and any(map(str.isalpha, written))
