"""Lists of words, lemmas or parts of speech: all of them, or those that a query matches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np
import pyarrow as pa

from flux.search.arrays import (
    Mask,
    Numbers,
    numbers,
)
from flux.search.cells import Cells
from flux.search.count_tables import cell_sizes, row_order, with_rates
from flux.search.queries import Query
from flux.search.questions import CountQuestion
from flux.search.rows import RowStream, first_rows
from flux.search.scope import HitBatch, QueryScope
from flux.search.segment import Segment
from flux.search.word_counts import TypeCounts, Words, as_table

_SEGMENT_OF = attrgetter("segment")


def word_list(
    scope: QueryScope, query: Query | None, question: CountQuestion, cells: Cells
) -> RowStream:
    """Like a cross-table with one cell, but in bounded memory however many words there are."""
    (attribute,) = question.by
    words, total = Words(scope, attribute, ignore_case=question.ignore_case), None
    if query and question.limit and (counts := _types_hit(scope, query)) is not None:
        keys, total = _commonest_keys(words, map(TypeCounts.dense, counts), question.limit)
        batches = scope.hits(query, scope.runs_by_segment(), with_notes=False)
        tables = words.spread(_of_types(batches, words.among([keys])))
    elif query:
        tables = words.spread(scope.hits(query, scope.runs_by_segment()))
    elif question.limit:
        stored = ((segment, scope.frequencies(segment)) for segment in scope.index.segments)
        keys, total = _commonest_keys(words, stored, question.limit)
        tables = words.spread(scope.tokens_of(words.among([keys])))
    else:
        tables = words.spread(scope.tokens_of(scope.covered_types))
    sizes, _ = cell_sizes(scope, cells)

    def finished(table: pa.Table) -> pa.Table:
        sums = {name: numbers(table[name]) for name in table.column_names}
        sums |= {name: np.repeat(of_cell, len(table)) for name, of_cell in sizes.items()}
        labels = {attribute: words.labels(sums["example"])}
        return with_rates(labels, sums, pools=np.arange(len(table)))

    rows = first_rows(map(as_table, tables), row_order(question), question.limit, finished)
    return rows if total is None else replace(rows, total=total)


def _types_hit(scope: QueryScope, query: Query) -> list[TypeCounts] | None:
    """The hits of each type of each segment; None unless every hit is one token."""
    found = []
    for segment, batches in groupby(scope.hits(query, scope.runs_by_segment()), _SEGMENT_OF):
        counts = np.zeros(segment.type_count, np.int32)
        for matches in (batch.matches for batch in batches):
            if matches.targets is not None or (matches.ends - matches.starts > 1).any():
                return None
            np.add.at(counts, segment.types_at(matches.starts), np.int32(1))
        found.append(TypeCounts.of(segment, counts))
    return found


def _of_types(
    batches: Iterable[HitBatch], types_of: Callable[[Segment], Mask]
) -> Iterator[HitBatch]:
    for segment, of_segment in groupby(batches, _SEGMENT_OF):
        types = types_of(segment)
        for batch in of_segment:
            if (is_chosen := types.take(segment.types_at(batch.matches.starts))).any():
                yield batch.only(is_chosen)


def _commonest_keys(
    words: Words, frequencies: Iterable[tuple[Segment, Numbers]], limit: int
) -> tuple[Numbers, int]:
    """The words that can be in the first rows of a word list, and the number of all words.

    Texts, writers and blogs cost far more to count than hits, so that is done only for these.
    """
    counts = ((segment, {"hits": hits}) for segment, hits in frequencies)
    keys, hits, total = np.zeros(0, np.uint64), np.zeros(0, np.int64), 0
    for sums in words.summed(counts, ["hits"]):
        total += len(sums["key"])
        keys, hits = np.append(keys, sums["key"]), np.append(hits, sums["hits"])
        if len(hits) > limit:
            is_common = hits >= np.partition(hits, -limit)[-limit]
            keys, hits = keys[is_common], hits[is_common]
    return keys, total
