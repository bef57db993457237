"""The first rows of a word list, without adding up or following every word."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from flux.search.arrays import Mask, Numbers, group_starts, positions_in
from flux.search.blog_counts import StoredBlogCounts, stored_blog_counts
from flux.search.buckets import Columns, in_buckets
from flux.search.scope import QueryScope
from flux.search.segment import Segment
from flux.search.word_counts import Words, rows_where

_BIN_BITS = 18
_TYPES_FOR_A_ROW = 8  # a lemma's hits lie in several types


class CommonestWords:
    """Finds the words that can be among the first `limit`, and the `total` of all words.

    Words are thrown into bins by their keys. A word has no more hits than its bin, and no fewer
    than its commonest types, and these two bounds rule out nearly all.
    """

    def __init__(
        self,
        scope: QueryScope,
        words: Words,
        frequencies: Iterable[tuple[Segment, Numbers]],
        limit: int,
    ) -> None:
        self._words = words
        bins = np.zeros(1 << _BIN_BITS, np.int64)
        heavy_keys, heavy_hits = [np.zeros(0, np.uint64)], [np.zeros(0, np.int64)]

        def used_keys() -> Iterator[Columns]:
            for segment, hits in frequencies:
                keys = words.keys_of(segment)
                if not hits.all():
                    used = np.flatnonzero(hits > 0)
                    keys, hits = keys.take(used), hits.take(used)
                np.add.at(bins, _bins_of(keys), hits.astype(np.int64))
                heavy = np.flatnonzero(hits >= _least_of_largest(hits, _TYPES_FOR_A_ROW * limit))
                heavy_keys.append(keys[heavy])
                heavy_hits.append(hits[heavy])
                yield {"key": keys}

        self.total = 0
        for table in in_buckets(used_keys(), scope.progress):
            (keys := table["key"]).sort()
            self.total += 1 + int(np.count_nonzero(keys[1:] != keys[:-1]))
        _, rows = np.unique(np.concatenate(heavy_keys), return_inverse=True)
        at_least = np.bincount(rows, np.concatenate(heavy_hits))
        self._is_chosen = bins >= _least_of_largest(at_least, limit)

    def types_of(self, segment: Segment) -> Mask:
        """The types of these words. A few other words pass as well, with all their types."""
        return self._is_chosen.take(_bins_of(self._words.keys_of(segment)))


def _bins_of(keys: Numbers) -> Numbers:
    return np.asarray((keys >> np.uint64(64 - _BIN_BITS)).view(np.int64))


def _least_of_largest(counts: Numbers, number: int) -> int:
    """The least of the `number` largest counts, or 1 if there are fewer."""
    if len(counts) < number:
        return 1
    large = counts[counts > counts.mean()]  # which is far quicker to partition
    return int(np.partition(large if len(large) >= number else counts, -number)[-number])


def spread_of_spellings(
    scope: QueryScope, words: Words, types_of: Callable[[Segment], Mask]
) -> Iterator[Columns]:
    """`words.spread` of all tokens of some types, from the stored counts as far as they hold.

    It is for words with regard to case, in a scope with quotations and without code.
    """
    index, blogs = scope.index, scope.index.column("blog").codes
    texts_of_blogs = np.bincount(blogs[scope.texts], minlength=blogs.max(initial=0) + 1)
    # Which form of these words is the commonest shows only in their tokens.
    varying = [each.words.hashes_of_unusual() for each in index.segments]
    counted = np.zeros(index.text_count, bool)  # the texts of blogs whose stored counts hold
    stored_types, other_types, sums = {}, {}, []
    for segment in index.segments:
        types = np.flatnonzero(types_of(segment))
        is_stored = np.zeros(len(types), bool)
        if counts := stored_blog_counts(segment):
            is_wanted = np.isin(counts.types, types) & ~np.isin(counts.keys, np.hstack(varying))
            is_whole, texts = _whole_blogs(scope, segment, counts, texts_of_blogs)
            counted[texts] = True
            named = words.of_types(segment, counts.types[is_wanted])
            is_stored = np.isin(words.of_types(segment, types)["key"], named["key"])
            sums.append(named | counts.sums(is_wanted, is_whole))
        stored_types[segment], other_types[segment] = types[is_stored], types[~is_stored]
    batches = chain(
        scope.tokens_of(other_types.__getitem__),
        scope.narrowed(~counted).tokens_of(stored_types.__getitem__),
    )
    return _with_sums(words.spread(batches), sums)


def _whole_blogs(
    scope: QueryScope, segment: Segment, counts: StoredBlogCounts, texts_of_blogs: Numbers
) -> tuple[Mask, Numbers]:
    """For each stored blog, whether the scope has all its stored texts and no other of it.

    Then the numbers that the texts of those blogs have in the corpus.
    """
    numbers = np.full(segment.part_bounds[-1], -1)
    for run in scope.index.runs_of(segment):
        in_corpus = np.arange(run.texts.start, run.texts.stop)
        numbers[run.first_text : run.end_text] = np.where(scope.texts[run.texts], in_corpus, -1)
    firsts, ends, absent = counts.first_texts, counts.end_texts, np.flatnonzero(numbers < 0)
    is_whole = absent.searchsorted(firsts) == absent.searchsorted(ends)
    is_whole &= texts_of_blogs[scope.index.column("blog").codes[numbers[firsts]]] == ends - firsts
    return is_whole, numbers[positions_in(firsts[is_whole], ends[is_whole])]


def _with_sums(tables: Iterable[Columns], sums: list[Columns]) -> Iterator[Columns]:
    """Add figures that come from other blogs. The words that have some come in a last table."""
    if not sums:
        yield from tables
        return
    keys = np.concatenate([each["key"] for each in sums])
    for table in tables:
        has_sums = np.isin(table["key"], keys)
        sums = [*sums, rows_where(table, has_sums)]
        yield (rest := rows_where(table, ~has_sums))
    joined = {name: np.concatenate([each[name] for each in sums]) for name in rest}
    order = np.argsort(joined["key"])
    starts = group_starts(joined["key"][order])
    functions = dict.fromkeys(("key", "example", "top"), np.maximum)
    added = {n: functions.get(n, np.add).reduceat(joined[n][order], starts) for n in joined}
    yield rows_where(added, added["hits"] > 0)
