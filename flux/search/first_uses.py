"""Words that a corpus first shows after some date: no use of them is certain before it."""

import logging
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.progress import Progress, silent
from flux.search.arrays import Mask, Numbers, are_among, booleans, flags, inverse, numbers, strings
from flux.search.buckets import Columns
from flux.search.corpus_index import CorpusIndex, Queried
from flux.search.functions import listed, public_function
from flux.search.known_words import read_known_words
from flux.search.lexicon import hashes_of
from flux.search.questions import NewWordsQuestion
from flux.search.rows import RowStream, first_rows
from flux.search.scope import QueryScope, scope_of
from flux.search.spellings import SolidWords
from flux.search.use_dates import (
    DAY,
    NEVER,
    at_the_latest,
    certain_times,
    is_changed_later,
    published_times,
)
from flux.search.word_counts import as_table, rows_where
from flux.text.keys import word_key
from flux.text.lemmas import is_in_dictionary

log = logging.getLogger(__name__)

_WORD = r"^#?[\pN\-]*\pL[^/@|\s]*$"  # no number, sign, address or @name
_ORDER = dict.fromkeys(["writers", "blogs", "texts", "hits"], "descending") | {"word": "ascending"}


class _Timeline(NamedTuple):
    """The texts of a corpus in the order of one kind of time."""

    times: Numbers  # for each text
    ranks: Numbers  # for each text
    texts: Numbers  # for each rank

    @classmethod
    def of(cls, times: Numbers) -> Self:
        texts = np.argsort(times, kind="stable")
        return cls(times, inverse(texts), texts)


def new_word_rows(
    corpus: Queried, question: NewWordsQuestion, progress: Progress = silent
) -> RowStream:
    """The words of which no use is certain before `since`, those of the most writers first.

    A use is certain from the last change of its text; with `doubtful`, from the text's date.
    Spellings that differ only in case and hyphens are one word.
    """
    known = hashes_of(read_known_words(question.known, question.encoding))
    with scope_of(corpus, question, question.selection, progress) as scope:
        new_words = _NewWords(scope, question, known)
        rows = new_words.rows()
        scope.note_untagged([question.by])
    return rows


find_new_words = public_function("find_new_words", NewWordsQuestion, listed(new_word_rows))


class _NewWords:
    def __init__(self, scope: QueryScope, question: NewWordsQuestion, known: Numbers) -> None:
        self._scope, self._question, index = scope, question, scope.index
        self._words = SolidWords(scope, question.by)
        self._possible = _Timeline.of(index.for_each_text(published_times, np.int64))
        self._certain = self._possible
        if not question.doubtful:
            self._certain = _Timeline.of(index.for_each_text(certain_times, np.int64))
        keys = np.sort(self._new_keys())
        self._keys = keys[~are_among(keys, np.sort(known))]
        self._spellings = self._words.spellings(self._keys)

    def rows(self) -> RowStream:
        ranks = {"certain": self._certain.ranks, "possible": self._possible.ranks}
        sums = self._words.spread(self._scope.tokens_of(self._words.among([self._keys])), ranks)
        return first_rows(map(self._chosen, sums), _ORDER, self._question.limit, self._finished)

    def _new_keys(self) -> Numbers:
        """Of the words that are certain on some day, and on none before `since`."""
        scope, words, times = self._scope, self._words, self._certain.times
        since = int(f"{self._question.since}-01-01"[:10].replace("-", "")) * DAY
        is_dated = times != NEVER
        old = scope.narrowed(is_dated & (at_the_latest(times) < since))
        new = scope.narrowed(is_dated & ~old.texts)
        self._note_texts(old.texts, scope.texts & ~is_dated)
        counts = (
            (segment, {"new": new.frequencies(segment), "old": old.frequencies(segment)})
            for segment in scope.index.segments
        )
        keys = []
        for sums in words.summed(counts, ["new", "old"]):
            rows = np.flatnonzero(sums["old"] == 0)
            is_word = flags(pc.match_substring_regex(words.labels(sums["example"][rows]), _WORD))
            keys.append(sums["key"][rows[is_word]])
        return np.concatenate(keys)

    def _note_texts(self, old: Mask, undated: Mask) -> None:
        if not old.any():
            message = "No text is certainly from before %s, so every word counts as new."
            log.warning(message, self._question.since)
        if undated.any():
            message = "Texts without a reliable date: %d. Words that only they have are left out.%s"
            advice = "" if self._question.doubtful else " --doubtful trusts every date."
            log.info(message, np.count_nonzero(undated), advice)

    def _chosen(self, sums: Columns) -> pa.Table:
        question = self._question
        is_spread = (sums["blogs"] >= question.min_blogs) & (
            sums["writers"] >= question.min_writers
        )
        sums = rows_where(sums, is_spread & are_among(sums["key"], self._keys))
        if question.unknown:
            is_listed = self._described(sums)["in_dictionary"].to_pylist()
            sums = rows_where(sums, np.array([each != "true" for each in is_listed], bool))
        return as_table(sums)

    def _finished(self, table: pa.Table) -> pa.Table:
        index, sums = self._scope.index, {name: numbers(table[name]) for name in table.column_names}
        first, earliest = (
            self._certain.texts[sums["certain"]],
            self._possible.texts[sums["possible"]],
        )
        dates = index.values_at("date", first)
        if not self._question.doubtful:
            dates = _last_changes(index, first)
        described = self._described(sums)
        columns = {
            "word": described.pop("word"),
            "first_date": dates,
            "url": index.values_at("url", first),
            "hits": table["hits"],
            "blogs": table["blogs"],
            "first_possible": _earlier(index.values_at("date", earliest), dates),
            "writers": table["writers"],
            "texts": table["texts"],
        }
        return pa.table(columns | described)

    def _described(self, sums: Columns) -> dict[str, pa.Array]:
        """Each word with its spellings, and what the dictionary of its first use says of them."""
        words = self._words.labels(sums["example"])
        languages = self._scope.index.values_at("language", self._certain.texts[sums["certain"]])
        spellings = [
            [word, *(form for form in self._spellings.get(key, ()) if form != word_key(word))]
            for word, key in zip(words.to_pylist(), sums["key"].tolist(), strict=True)
        ]
        listed = map(is_in_dictionary, spellings, languages.to_pylist())
        return {
            "word": words,
            "in_dictionary": strings(
                {True: "true", False: "false", None: ""}[is_in] for is_in in listed
            ),
            "language": languages,
            "spellings": strings(map(" ".join, spellings)),
        }


def _last_changes(index: CorpusIndex, texts: Numbers) -> pa.Array:
    published, modified = (index.text_numbers(name)[texts] for name in ("published", "modified"))
    is_changed = booleans(is_changed_later(published, modified))
    return pc.if_else(
        is_changed, index.values_at("modified", texts), index.values_at("date", texts)
    )


def _earlier(published: pa.Array, certain: pa.Array) -> pa.Array:
    """A post may state only its last change, which is then also the first day that is known."""
    is_known = pc.and_(pc.not_equal(published, strings([""])[0]), pc.less(published, certain))
    return pc.if_else(is_known, published, certain)
