"""Lists of words, lemmas or parts of speech: all of them, or those that a query matches."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from flux.search.arrays import numbers
from flux.search.cells import Cells
from flux.search.commonest_words import CommonestWords, spread_of_spellings
from flux.search.count_tables import cell_sizes, row_order, with_rates
from flux.search.queries import Query
from flux.search.questions import CountQuestion
from flux.search.rows import RowStream, first_rows
from flux.search.scope import QueryScope
from flux.search.word_counts import TypeCounts, Words, as_table


def word_list(
    scope: QueryScope, query: Query | None, question: CountQuestion, cells: Cells
) -> RowStream:
    """Like a cross-table with one cell, but in bounded memory however many words there are."""
    (attribute,) = question.by
    words, total = Words(scope, attribute, ignore_case=question.ignore_case), None
    if query and question.limit and (hit := scope.types_hit(query)) is not None:
        counts = (TypeCounts(segment, *each).dense() for segment, each in hit.items())
        commonest = CommonestWords(scope, words, counts, question.limit)
        chosen = {s: types[commonest.types_of(s)[types]] for s, (types, _) in hit.items()}
        tables, total = words.spread(scope.tokens_of(chosen.__getitem__)), commonest.total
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
