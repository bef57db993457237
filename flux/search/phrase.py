"""A plain query is a phrase. Its only syntax is a star at the end of a word.

It is matched in terms, which are finer than tokens, so that `mail` is found in `e-mail`. And one
term of the query can span tokens that were cut between two letters, so that `don't` and `cannot`
are found as they are typed.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.errors import UsageError
from flux.search.arrays import Mask, Numbers, flags, group_starts, positions_in, strings, taken
from flux.search.lexicon import rows_with, searched_form
from flux.search.matches import AttributeReader, Matches, step_for
from flux.search.segment import JOINED, Segment
from flux.search.type_sets import TypeSet, has_level, levels_inside
from flux.text.search_terms import dots_agree, placed_terms
from flux.text.tokens import tokenise

_LIKE_A_PATTERN = re.compile(r'\[.*\]|[*?]\w|\.[*+?]|\w\|\w|"\s+"|"\s*%[cd]|\\[wd]|^\^\w|\w\$$')
_PREFIX_WITH_SIGN = re.compile(r"[^\W_][-'’]\*$")
_MOST_CUTS = 3  # in one term


class _Wanted(NamedTuple):
    term: str
    written: str
    is_prefix: bool
    is_cut: bool = False  # the word goes on in the next token


class Phrase:
    attributes = frozenset(["word"])

    def __init__(self, query: str, *, match_case: bool = False) -> None:
        text = " ".join(map(searched_form, query.split()))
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
            elif _PREFIX_WITH_SIGN.search(word):  # whatever follows l' or e- is another term
                found.pop()
            self._wanted += found
        if not self._wanted:
            raise UsageError("The query is empty. Give a word, a phrase or a prefix*.")

    def finder(self, segment: Segment, attribute: AttributeReader) -> "_PhraseFinder":
        cut_after = set(segment.file["terms.joined"].to_pylist())
        spellings = {
            wanted: [
                [_Term(segment, piece, match_case=self._match_case) for piece in pieces]
                for pieces in _cuts(wanted, cut_after, _MOST_CUTS)
            ]
            for wanted in set(self._wanted)
        }
        return _PhraseFinder(segment, [spellings[wanted] for wanted in self._wanted])


def _cuts(wanted: _Wanted, cut_after: set[str], most: int) -> Iterator[list[_Wanted]]:
    """The term whole, and in all the pieces into which a tokeniser may have cut it."""
    yield [wanted]
    term, written = wanted.term, wanted.written
    for place in range(1, len(term)) if most else ():
        if term[:place] in cut_after:
            first = _Wanted(term[:place], written[:place], is_prefix=False, is_cut=True)
            rest = wanted._replace(term=term[place:], written=written[place:])
            yield from ([first, *pieces] for pieces in _cuts(rest, cut_after, most - 1))


def _term_counts(segment: Segment, types: Numbers) -> Numbers:
    """How many terms each type has. Those that the segment does not list have one."""
    listed = segment.file["terms.listed_types"]
    if not len(listed):
        return np.ones(len(types), np.int32)
    rows = listed.searchsorted(types.astype(listed.dtype)).clip(max=len(listed) - 1)
    return np.where(listed[rows] == types, segment.file["terms.counts"][rows], 1)


class _Term:
    """The places in a segment's types where a term of the query fits."""

    def __init__(self, segment: Segment, wanted: _Wanted, *, match_case: bool) -> None:
        self._segment = segment
        whole = _rows_of(segment.words.keys, wanted)
        whole = whole[~np.isin(whole, segment.file["terms.listed_types"], kind="table")]
        entries = _rows_of(segment.file["terms.values"], wanted)
        types = np.concatenate([whole, segment.file["terms.types"][entries]])
        places = np.concatenate([np.zeros_like(whole), segment.file["terms.places"][entries]])
        fits = self._are_written_alike(types, places, wanted, match_case)
        if wanted.is_cut:
            fits &= segment.marks[types] & JOINED != 0
            fits &= places == _term_counts(segment, types) - 1
        self._pairs = np.sort(types[fits] << 32 | places[fits])
        self._is_only_first = not places[fits].any()

    @cached_property
    def types(self) -> TypeSet:
        types = self._pairs >> 32
        return TypeSet(self._segment, types[group_starts(types)])

    def occurrences(self, start: int, stop: int) -> tuple[Numbers, Numbers]:
        """The position of each, and its place in the token. One token can hold several."""
        positions = self.types.positions(start, stop)
        if self._is_only_first:
            return positions, np.zeros(len(positions), np.int32)
        types = self._segment.types_at(positions).astype(np.int64)
        firsts, ends = (self._pairs.searchsorted(each << 32) for each in (types, types + 1))
        places = self._pairs[positions_in(firsts, ends)].astype(np.int32)
        return np.repeat(positions, ends - firsts), places

    def fits(self, positions: Numbers, places: Numbers) -> Mask:
        tokens = self._segment.tokens.take(positions)
        fits = self.types.has(tokens)
        if self._is_only_first:
            return np.asarray(fits & (places == 0))
        fits[fits] = np.isin((tokens[fits] >> 2).astype(np.int64) << 32 | places[fits], self._pairs)
        return fits

    def _are_written_alike(
        self, types: Numbers, places: Numbers, wanted: _Wanted, match_case: bool
    ) -> Mask:
        """A term knows neither case nor the dot on the i, so the words themselves must tell."""
        fits = np.ones(len(types), bool)
        exact = match_case and wanted.term[0].isalnum()
        if exact or "i" in wanted.term:
            for row, word in enumerate(taken(self._segment.words.values, types).to_pylist()):
                if exact or "ı" in word or "ı" in wanted.written:
                    _, start, end = placed_terms(word)[places[row]]
                    same = not exact or word[start:end].startswith(wanted.written)
                    fits[row] = same and dots_agree(wanted.written, word[start:end])
        return fits


def _rows_of(terms: pa.Array, wanted: _Wanted) -> Numbers:
    span = rows_with(terms, wanted.term, is_prefix=wanted.is_prefix)
    alike = terms[span.start : span.stop]
    if wanted.is_prefix:
        return np.flatnonzero(flags(pc.starts_with(alike, wanted.term))) + span.start
    return np.flatnonzero(flags(pc.is_in(alike, strings([wanted.term])))) + span.start


class _PhraseFinder:
    """It begins at the rarest term, and goes on to both sides within the paragraph."""

    def __init__(self, segment: Segment, terms: list[list[list[_Term]]]) -> None:
        """For each term of the query, `terms` has each way of cutting it."""
        self._segment, self._terms = segment, terms
        frequencies = [sum(pieces[0].types.frequency for pieces in cuts) for cuts in terms]
        self._rarest = frequencies.index(min(frequencies))
        self.step = step_for(segment, min(frequencies))

    def find(self, start: int, stop: int) -> Matches:
        begun = []
        for first, *rest in self._terms[self._rarest]:
            positions, places = first.occurrences(start, stop)
            begun.append(self._grown(_Span(positions, places, positions, places), rest, 1))
        found = _united(begun)
        for cuts in self._terms[self._rarest + 1 :]:
            found = _united([self._grown(found, pieces, 1) for pieces in cuts])
        for cuts in reversed(self._terms[: self._rarest]):
            found = _united([self._grown(found, pieces[::-1], -1) for pieces in cuts])
        return Matches(found.first, found.last + 1, None, found.first_place, found.last_place)

    def _grown(self, span: "_Span", terms: list[_Term], direction: int) -> "_Span":
        for term in terms:
            edge = span[2:] if direction > 0 else span[:2]
            rows, positions, places = self._neighbours(edge[0], edge[1], direction)
            fits = term.fits(positions, places)
            moved, span = (positions[fits], places[fits]), span.only(rows[fits])
            span = _Span(*span[:2], *moved) if direction > 0 else _Span(*moved, *span[2:])
        return span

    def _neighbours(
        self, positions: Numbers, places: Numbers, direction: int
    ) -> tuple[Numbers, Numbers, Numbers]:
        """The rows that have another term beside them in their paragraph, and where that is."""
        segment, positions, places = self._segment, positions.copy(), places + direction
        is_left = np.ones(len(positions), bool)
        counts = _term_counts(segment, segment.types_at(positions))
        moving = np.flatnonzero((places < 0) | (places >= counts))
        while len(moving):  # it repeats only for a token without a term, such as a control code
            border = segment.tokens.take(positions[moving] + max(direction, 0))
            is_left[moving] = has_level(border, levels_inside("p"))
            moving = moving[is_left[moving]]
            positions[moving] += direction
            counts = _term_counts(segment, segment.types_at(positions[moving]))
            places[moving] = 0 if direction > 0 else counts - 1
            moving = moving[counts == 0]
        return np.flatnonzero(is_left), positions[is_left], places[is_left]


class _Span(NamedTuple):
    """The positions of the first and last tokens, and the places of the terms in them."""

    first: Numbers
    first_place: Numbers
    last: Numbers
    last_place: Numbers

    def only(self, rows: Numbers) -> "_Span":
        return _Span._make(column[rows] for column in self)


def _united(spans: list[_Span]) -> _Span:
    if len(filled := [span for span in spans if len(span.first)]) <= 1:
        return (filled or spans)[0]
    span = _Span(*map(np.concatenate, zip(*filled, strict=True)))
    return span.only(np.lexsort(span[::-1]))
