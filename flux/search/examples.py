"""The order that puts first the sentences which would serve a dictionary.

It has two steps, so that millions of hits cost little more than a random sample. The first looks
only at the length and the two ends of each sentence, and draws a pool. The second weighs each word
of the pool's sentences, and lets the writers take turns.
"""

from collections import Counter
from collections.abc import Iterator
from math import log10
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from flux.search.arrays import Mask, Numbers, flags, numbers, numeric, positions_in, taken
from flux.search.hit_batch import HitBatch
from flux.search.lexicon import hashes_of
from flux.search.matches import Matches
from flux.search.scope import QueryScope
from flux.search.segment import CODE, QUOTED, Segment
from flux.text.abbreviations import function_words
from flux.text.keys import word_key
from flux.text.search_terms import terms as terms_of

POOL = 2000  # hits; fixed, so that the order is the same for any limit and on any page

_FAULTS_SHIFT = np.uint64(61)
_ACCEPTABLE_TOKENS = 7, 32
_IDEAL_TOKENS = 10, 22
_OPENING = r"^[\p{Lu}\p{Lt}\p{Lo}¿¡]"
_ENDING = r"^[.!?。！？؟।։።]$"
_WORD = regex.compile(r"['\-]?[\p{L}\p{M}]+(?:['\-·][\p{L}\p{M}]+)*'?")
_SIGN_PENALTIES = {**dict.fromkeys(",，、،", 0.15), **dict.fromkeys("!?¡¿", 0.4)}
_COMMON_PER_MILLION = 30
_LEAST_COMMON = 3  # uses, for a small corpus
_LEAST_FUNCTION_WORDS = 0.3  # their share; lists, captions and other languages have fewer
_MOST_PENALTY = 3  # of a sentence that a new writer brings forward


class _Sentence(NamedTuple):
    words: list[str]
    hit: range  # of the words
    terms: tuple[int, int]  # at which the hit begins and ends within its tokens; -1 for their ends
    opens_paragraph: bool
    is_in_first_paragraph: bool


class ExampleOrder:
    def __init__(self, scope: QueryScope) -> None:
        self._scope = scope
        _, self._writers = np.unique(scope.index.text_numbers("writer"), return_inverse=True)
        self._handicaps = np.sqrt(np.bincount(self._writers, scope.sizes)).astype(np.uint64)

    def draws(self, batch: HitBatch, lots: Numbers) -> Numbers:
        """Lots that are worse for prolific writers, who would else fill the pool."""
        return np.asarray((lots >> np.uint64(24)) * self._handicaps[self._writers[batch.texts()]])

    def keys(self, batch: HitBatch, lots: Numbers) -> Numbers:
        """The order of the first step: by faults, and then by `draws`."""
        return np.asarray(_faults(batch) << _FAULTS_SHIFT | self.draws(batch, lots))

    def refined(self, places: pa.Table) -> pa.Table:
        """The second step, for places in the order of their keys, which are in `example`."""
        pool = places[:POOL]
        texts = numbers(pool["text"])
        faults = (numbers(pool["example"]) >> _FAULTS_SHIFT).tolist()
        sentences = [sentence for _, sentence in sorted(self._sentences(pool))]
        rarities = self._rarities({word for each in sentences for word in each.words})
        languages = self._scope.index.values_at("language", texts).to_pylist()
        penalties = [
            _penalty(sentence, rarities, language)
            for sentence, language in zip(sentences, languages, strict=True)
        ]
        titles = self._scope.index.values_at("title", texts).to_pylist()
        for row in np.flatnonzero(numbers(pool["place"]) == 0).tolist():
            if titles[row] and sentences[row].is_in_first_paragraph:
                faults[row] += 1
        turns: Counter[int] = Counter()
        seen: set[tuple[str, ...]] = set()
        ranks = {}
        for row in sorted(range(len(pool)), key=lambda row: (faults[row], penalties[row])):
            wording = tuple(map(word_key, sentences[row].words))
            writer = self._writers[texts[row]]
            is_poor = penalties[row] > _MOST_PENALTY
            ranks[row] = wording in seen, faults[row], is_poor, turns[writer], penalties[row], row
            if wording not in seen:
                turns[writer] += 1
            seen.add(wording)
        order = sorted(ranks, key=ranks.__getitem__)
        return pa.concat_tables([pool.take(numeric(order)), places[POOL:]])

    def _sentences(self, pool: pa.Table) -> Iterator[tuple[int, _Sentence]]:
        """Each row's number, with its sentence."""
        texts, firsts, lasts = (numbers(pool[name]) for name in ("text", "first", "last"))
        first_terms, last_terms = numbers(pool["first_term"]), numbers(pool["last_term"])
        for run in self._scope.index.runs:
            rows = np.flatnonzero((texts >= run.texts.start) & (texts < run.texts.stop))
            if not len(rows):
                continue
            segment = run.segment
            shifts = segment.starts_of("text")[texts[rows] - run.shift]
            hits = Matches(shifts + firsts[rows], shifts + lasts[rows] + 1)
            starts, ends = HitBatch(run, hits).sentences()[:2]
            ends = np.minimum(ends, starts + 4 * _ACCEPTABLE_TOKENS[1])  # enough to reject it
            types = segment.types_at(positions_in(starts, ends))
            words = iter(taken(segment.words.values, types).to_pylist())
            openings = segment.starts_of("p")[segment.units_at("p", starts)]
            for n, (start, end) in enumerate(zip(starts, ends, strict=True)):
                hit = range(hits.starts[n] - start, hits.ends[n] - start)
                terms = int(first_terms[rows[n]]), int(last_terms[rows[n]])
                own = [next(words) for _ in range(start, end)]
                yield (
                    int(rows[n]),
                    _Sentence(own, hit, terms, openings[n] == start, openings[n] == shifts[n]),
                )

    def _rarities(self, words: set[str]) -> dict[str, float]:
        """0 for a word that is common in the selected texts, and 1 for one with a tenth of that."""
        listed = list(words)
        keys, places = np.unique(hashes_of(map(word_key, listed)), return_inverse=True)
        counts = np.zeros(len(keys), np.int64)
        for segment in self._scope.index.segments:
            of_types = segment.words.hashes(ignore_case=True)
            types = np.flatnonzero(flags(pc.is_in(_arrow(of_types), _arrow(keys))))
            frequencies = self._scope.frequencies(segment)[types]
            np.add.at(counts, keys.searchsorted(of_types[types]), frequencies)
        common = max(_LEAST_COMMON, self._scope.sizes.sum() * _COMMON_PER_MILLION / 1e6)
        return {
            word: max(0, log10(common / max(count, 1)))
            for word, count in zip(listed, counts[places].tolist(), strict=True)
        }


def _arrow(hashes: Numbers) -> pa.Array:
    return numeric(hashes, np.uint64)


def _faults(batch: HitBatch) -> Numbers:
    """For each hit, how far its sentence is from a whole, unquoted one of moderate length."""
    segment = batch.segment
    starts, ends = batch.sentences()[:2]
    first, last = segment.types_at(starts), segment.types_at(ends - 1)
    shortest, longest = _ACCEPTABLE_TOKENS
    faults = np.zeros(len(starts), np.uint64)
    faults[(ends - starts < shortest) | (ends - starts > longest)] += 1
    faults[~_are_like(segment, first, _OPENING)] += 1
    faults[~_are_like(segment, last, _ENDING)] += 1
    faults[segment.marks[first] & (QUOTED | CODE) != 0] += 2
    return faults


def _are_like(segment: Segment, types: Numbers, pattern: str) -> Mask:
    distinct, places = np.unique(types, return_inverse=True)
    words = taken(segment.words.values, distinct)
    return np.asarray(flags(pc.match_substring_regex(words, pattern))[places])


def _penalty(sentence: _Sentence, rarities: dict[str, float], language: str) -> float:
    """0 for an ideal sentence. A very rare word costs about 1, and so does a number or bracket."""
    words, (shortest, longest) = sentence.words, _IDEAL_TOKENS
    penalty = 0.2 * max(0, shortest - len(words), len(words) - longest)
    if not sentence.opens_paragraph:  # it may lean on the sentence before it
        penalty += 0.3
    if _is_part_of_word(sentence):
        penalty += _MOST_PENALTY
    for place, word in enumerate(words):
        if place in sentence.hit:
            continue
        if _WORD.fullmatch(word):
            is_shouted = len(word) > 1 and word.isupper()
            penalty += 1 if is_shouted else 0.6 * rarities[word]
        elif "/" in word[1:] or "@" in word:  # an address
            penalty += _MOST_PENALTY
        else:
            penalty += _SIGN_PENALTIES.get(word, 0 if place == len(words) - 1 else 1)
    if language and (known := function_words(language)):
        share = sum(word_key(word) in known for word in words) / len(words)
        penalty += 10 * max(0, _LEAST_FUNCTION_WORDS - share)
    return round(penalty, 6)


def _is_part_of_word(sentence: _Sentence) -> bool:
    """As a plain query finds water in water-based."""
    first, last = sentence.terms
    last_word = "".join(sentence.words[sentence.hit[-1] : sentence.hit.stop])
    return first > 0 or 0 <= last < len(terms_of(last_word)) - 1
