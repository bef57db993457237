"""A plain query is a phrase. Its only syntax is a star at the end of a word.

It is matched in terms, which are finer than tokens, so that `mail` is found in `e-mail`.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from flux.errors import UsageError
from flux.search.part_index import Mask, Matches, Numbers, PartIndex, flags, numbers
from flux.text.search_terms import dots_agree, placed_terms
from flux.text.tokens import tokenise

_LIKE_A_PATTERN = re.compile(r'\[.*\]|[*?]\w|\.[*+?]|\w\|\w|"\s+"|"\s*%[cd]|\\[wd]|^\^\w|\w\$$')


class _Wanted(NamedTuple):
    term: str
    written: str
    is_prefix: bool


class Phrase:
    def __init__(self, query: str, *, match_case: bool = False) -> None:
        text = unicodedata.normalize("NFC", " ".join(query.split()))
        self.looks_like_a_pattern = _LIKE_A_PATTERN.search(text) is not None
        if len(text) > 2 and text[0] in '"“„' and text[-1] in '"”“':
            text = text[1:-1]  # quotes around a phrase are a habit from search engines
        self._match_case = match_case
        self._wanted: list[_Wanted] = []
        for word in text.split():
            found = [
                _Wanted(term, token[a:b], False)
                for token in tokenise(word)
                for term, a, b in placed_terms(token)
            ]
            if len(found) > 1 and found[-1].term == "*" and found[-2].term[0].isalnum():
                found[-2:] = [found[-2]._replace(is_prefix=True)]
            self._wanted += found
        if not self._wanted:
            raise UsageError("The query is empty. Give a word, a phrase or a prefix*.")

    def find(self, index: PartIndex) -> Matches:
        """Every place where the terms follow each other within a paragraph."""
        # The terms of all words of the lexicon lie in one array; an entry is a place in it.
        fitting = [self._fitting(index, wanted) for wanted in self._wanted]
        if not all(entries.any() for entries in fitting):
            return Matches.of_tokens(*np.empty((2, 0), np.int64))
        ids, offsets = index.ids("word"), numbers(index.terms.offsets)
        positions, entries = _occurrences(fitting[0], ids, offsets)
        found = Matches(positions, positions, entries - offsets[ids[positions]], entries)
        borders = index.borders("p") if fitting[1:] else np.empty(0, bool)
        for fits in fitting[1:]:
            found = _advanced(found, ids, offsets, borders)
            found = found.only(fits[found.last_terms])
        last_terms = found.last_terms - offsets[ids[found.ends]]
        return found._replace(ends=found.ends + 1, last_terms=last_terms)

    def _fitting(self, index: PartIndex, wanted: _Wanted) -> Mask:
        compare = pc.starts_with if wanted.is_prefix else pc.equal
        fits = flags(compare(index.terms.values, wanted.term)).copy()
        exact = self._match_case and wanted.term[0].isalnum()
        if not (exact or "i" in wanted.term):
            return fits
        offsets, entries = numbers(index.terms.offsets), np.flatnonzero(fits)
        rows = np.searchsorted(offsets, entries, side="right") - 1
        words = index.lexicon("word").take(rows).to_pylist()
        for entry, number, word in zip(entries, entries - offsets[rows], words, strict=True):
            if exact or "ı" in word or "ı" in wanted.written:
                word = unicodedata.normalize("NFC", word)
                _, start, end = placed_terms(word)[number]
                found = word[start:end]
                same = not exact or found.startswith(wanted.written)
                fits[entry] = same and dots_agree(wanted.written, found)
        return fits


def _occurrences(fits: Mask, ids: Numbers, offsets: Numbers) -> tuple[Numbers, Numbers]:
    """The position and the entry of each fitting term. One token can hold several."""
    before = np.concatenate([[0], np.cumsum(fits)])[offsets]
    counts = np.diff(before)
    tokens = np.flatnonzero((counts > 0).take(ids))
    positions = np.repeat(tokens, counts[ids[tokens]])
    nth = np.arange(len(positions)) - np.searchsorted(positions, positions)
    return positions, np.flatnonzero(fits)[before[ids[positions]] + nth]


def _advanced(found: Matches, ids: Numbers, offsets: Numbers, borders: Mask) -> Matches:
    """Move `ends` and `last_terms`, here the last token and its entry, to the next term."""
    found = found._replace(last_terms=found.last_terms + 1)
    # This repeats only for a token without a term, such as a lone variation selector.
    while (used_up := found.last_terms == offsets[1:][ids[found.ends]]).any():
        going_on = ~(used_up & borders[found.ends + 1])
        found, used_up = found.only(going_on), used_up[going_on]
        found.ends[used_up] += 1
        found.last_terms[used_up] = offsets[ids[found.ends[used_up]]]
    return found
