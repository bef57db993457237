"""Lists of words, lemmas or parts of speech: all of them, or those that a query matches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np
import pyarrow as pa

from flux.search.arrays import Mask, numbers
from flux.search.cells import Cells
from flux.search.commonest_words import CommonestWords, spread_of_spellings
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
        commonest = CommonestWords(scope, words, map(TypeCounts.dense, counts), question.limit)
        batches = scope.hits(query, scope.runs_by_segment(), with_notes=False)
        tables, total = words.spread(_of_types(batches, commonest.types_of)), commonest.total
    elif query:
        tables = words.spread(scope.hits(query, scope.runs_by_segment()))
    elif question.limit:
        stored = ((segment, scope.frequencies(segment)) for segment in scope.index.segments)
        commonest = CommonestWords(scope, words, stored, question.limit)
        total, has_usual_tokens = commonest.total, question.quoted and not question.with_code
        if attribute == "word" and has_usual_tokens and not question.ignore_case:
            tables = spread_of_spellings(scope, words, commonest.types_of)
        else:
            tables = words.spread(scope.tokens_of(commonest.types_of))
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
