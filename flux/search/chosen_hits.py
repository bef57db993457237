"""The hits that a search lists: those of its query, or those behind one row of a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

import numpy as np

from flux.corpus.texts.selecting import require_column
from flux.corpus.texts.selection import EVERYTHING
from flux.progress import Progress
from flux.search.attributes import LISTED_ATTRIBUTES
from flux.search.comparison import rest_of
from flux.search.corpus_index import Queried
from flux.search.hit_columns import HitColumn, hit_column, is_hit_column
from flux.search.queries import Query
from flux.search.questions import SearchQuestion
from flux.search.scope import HitBatch, QueryScope, scope_of
from flux.search.windows import collocates_in


@contextmanager
def search_scope(
    corpus: Queried, question: SearchQuestion, progress: Progress
) -> Iterator[QueryScope]:
    """The texts that a search covers."""
    selection = EVERYTHING if question.rest else question.selection
    with scope_of(corpus, question, selection, progress) as scope:
        yield rest_of(scope, question.selection) if question.rest else scope


def chosen_hits(scope: QueryScope, query: Query, question: SearchQuestion) -> Iterator[HitBatch]:
    """In the order of the corpus."""
    wanted = [cell.partition("=")[::2] for cell in question.row]
    for name, value in wanted:
        if not is_hit_column(name):
            require_column(name, scope.index.snapshot, LISTED_ATTRIBUTES)
            scope = scope.narrowed(scope.index.column(name).in_row(value))
    batches = scope.hits(query)
    if question.collocate is not None:
        batches = _tokens_in_windows(scope, batches, question)
        attribute, _, value = question.collocate.partition("=")
        is_named = attribute in LISTED_ATTRIBUTES
        wanted.append((attribute, value) if is_named else ("word", question.collocate))
    for name, value in wanted:
        if is_hit_column(name):
            column = hit_column(scope, name, ignore_case=question.ignore_case)
            batches = _with_value(batches, column, value)
    return batches


def _tokens_in_windows(
    scope: QueryScope, batches: Iterator[HitBatch], question: SearchQuestion
) -> Iterator[HitBatch]:
    for segment, of_segment in groupby(batches, lambda batch: batch.segment):
        types = scope.covered_types(segment)
        yield from (collocates_in(batch, question, types) for batch in of_segment)


def _with_value(batches: Iterator[HitBatch], column: HitColumn, value: str) -> Iterator[HitBatch]:
    key = column.key(value)
    for batch in batches:
        values, places = column.values_in(batch)
        is_wanted = np.array([*(column.key(each or "") == key for each in values), False])
        if is_wanted[places].any():
            yield batch.only(is_wanted[places])
