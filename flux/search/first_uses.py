"""Words that a corpus first shows after some date.

A text that was modified later, or has a doubtful date, cannot show when a word was first used.
But if its last change was before that date, it still shows that the word is older.
"""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.texts.selection import Condition, Selection
from flux.progress import Progress, silent
from flux.search.arrays import Mask, Numbers, booleans, flags, numbers
from flux.search.buckets import Columns
from flux.search.corpus_index import CorpusIndex, Queried
from flux.search.functions import listed, public_function
from flux.search.questions import NewWordsQuestion
from flux.search.rows import RowStream, first_rows
from flux.search.scope import QueryScope, scope_of
from flux.search.word_counts import Words, as_table

log = logging.getLogger(__name__)

_WORD = r"^#?[\pN\-]*\pL[^/@]*$"  # no number, sign, address or @name


def new_word_rows(
    corpus: Queried, question: NewWordsQuestion, progress: Progress = silent
) -> RowStream:
    """The words that no text has before `since`, the most widespread first. Case is ignored.

    With `doubtful`, every text is taken to be from its date.
    """

    def chosen(sums: Columns) -> pa.Table:
        is_new = keys.take(keys.searchsorted(sums["key"]), mode="clip") == sums["key"]
        return as_table(sums).filter(booleans(is_new & (sums["blogs"] >= question.min_blogs)))

    def finished(table: pa.Table) -> pa.Table:
        texts = by_date[numbers(table["first"])]
        word = words.labels(numbers(table["example"]))
        first = {"first_date": index.values_at("date", texts), "url": index.values_at("url", texts)}
        return pa.table({"word": word, **first, "hits": table["hits"], "blogs": table["blogs"]})

    with scope_of(corpus, question, question.selection, progress) as scope:
        index, words = scope.index, Words(scope, question.by, ignore_case=True)
        ages = _ages(index, Selection(since=question.since), question.doubtful)
        old, new = map(scope.narrowed, ages)
        keys = _new_keys(words, old, new)
        by_date, ranks = _in_order_of_dates(new)
        sums = words.spread(new.tokens_of(words.among([keys])), ranks)
        order = {"blogs": "descending", "hits": "descending", "word": "ascending"}
        rows = first_rows(map(chosen, sums), order, question.limit, finished)
        scope.note_untagged([question.by])
    if not old.texts.any():
        log.warning("No text is from before %s, so every word counts as new.", question.since)
    if unused := np.count_nonzero(scope.texts & ~old.texts & ~new.texts):
        advice = " --doubtful adds those that were modified later or are in doubt."
        message = "Texts left out for want of a reliable date: %d.%s"
        log.info(message, unused, "" if question.doubtful else advice)
    return rows


find_new_words = public_function("find_new_words", NewWordsQuestion, listed(new_word_rows))


def _ages(index: CorpusIndex, period: Selection, doubtful: bool) -> tuple[Mask, Mask]:
    """Which texts show that their words are old, and which can show that they are new."""
    new = index.meeting(Condition("period", period.has_date))
    old = index.meeting(Condition("period", bool)) & ~new
    if doubtful:
        return old, new
    trusted = index.meeting(Condition("doubtful_date", "false".__eq__))
    changed = index.meeting(Condition("modified_later", bool))
    changed_since = index.meeting(Condition("modified_later", period.has_date))
    return old & trusted & ~changed_since, new & trusted & ~changed


def _new_keys(words: Words, old: QueryScope, new: QueryScope) -> Numbers:
    counts = (
        (segment, {"new": new.frequencies(segment), "old": old.frequencies(segment)})
        for segment in new.index.segments
    )
    keys = []
    for sums in words.summed(counts, ["new", "old"]):
        rows = np.flatnonzero(sums["old"] == 0)
        is_word = flags(pc.match_substring_regex(words.labels(sums["example"][rows]), _WORD))
        keys.append(sums["key"][rows[is_word]])
    return np.sort(np.concatenate(keys))


def _in_order_of_dates(scope: QueryScope) -> tuple[Numbers, Numbers]:
    """The scope's texts from the earliest on, and for each text of the corpus its rank there."""
    texts = np.flatnonzero(scope.texts)
    texts = texts[np.argsort(scope.index.text_numbers("published")[texts], kind="stable")]
    ranks = np.zeros(scope.index.text_count, np.int32)
    ranks[texts] = np.arange(len(texts))
    return texts, ranks
