"""How often a query matches: by columns of the texts, by what it matches, or by both."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.texts.selecting import require_column
from flux.progress import Progress, silent
from flux.search.arrays import (
    Numbers,
    booleans,
    distinct_pairs,
    strings,
    taken,
)
from flux.search.attributes import LISTED_ATTRIBUTES
from flux.search.cells import Cells, cells_of
from flux.search.corpus_index import Queried
from flux.search.count_tables import cell_sizes, row_order, with_rates
from flux.search.dispersion import BlogCounts, blog_dispersion, distinct_writers, row_sums
from flux.search.functions import listed, public_function
from flux.search.hit_columns import HitColumn, hit_column, is_hit_column
from flux.search.queries import Query, parse_query
from flux.search.questions import CountQuestion, column_heading
from flux.search.rows import Rows, RowStream, first_rows, stacked
from flux.search.scope import HitBatch, QueryScope, scope_of
from flux.search.word_lists import word_list

_MOST_VALUES_WITH_ZEROS = 50  # with more words than this, a cross-table has no row without a hit


class _TextHits(NamedTuple):
    """The hits for each pair of a value and a text. Without a column of hits, the value is 0."""

    values: Numbers
    texts: Numbers
    hits: Numbers
    labels: dict[str, pa.Array]  # for each column of hits, what it shows for each value
    value_count: int


def count_rows(corpus: Queried, question: CountQuestion, progress: Progress = silent) -> RowStream:
    """A row for each value of `by`, or for each combination of the values of several columns.

    Times come in their order, and otherwise the most hits come first. Without a query every token
    is a hit. By word, lemma or pos, the values are what the query matched, or its target. With
    further queries in `also`, each row begins with its `query`.
    """
    counts = _streams_by_query(corpus, question, progress)
    return stacked(counts) if question.also else counts.popitem()[1]


count_corpus = public_function("count_corpus", CountQuestion, listed(count_rows))


def counts_by_query(
    corpus: Queried, question: CountQuestion, progress: Progress = silent
) -> dict[str, Rows]:
    """The rows of each of the question's queries, as `plot_counts` takes them."""
    streams = _streams_by_query(corpus, question, progress)
    return {label: Rows.of(stream) for label, stream in streams.items()}


def hits_per_text(scope: QueryScope, query: Query | None) -> Numbers:
    """For each text of the corpus. Without a query, every token is a hit."""
    if query is None:
        return scope.sizes
    hits = np.zeros(scope.index.text_count, np.int32)
    for batch in scope.hits(query):
        np.add.at(hits, batch.texts(), np.int32(1))
    return hits


def _streams_by_query(
    corpus: Queried, question: CountQuestion, progress: Progress
) -> dict[str, RowStream]:
    parsed: dict[str, Query | None] = {
        query: parse_query(query, cql=question.cql, match_case=question.match_case)
        for query in question.queries
    }
    with scope_of(corpus, question, question.selection, progress) as scope:
        if not parsed:
            scope.note_tokens_in_code()
        of_texts = [name for name in question.by if not is_hit_column(name)]
        for name in of_texts:
            require_column(name, scope.index.snapshot, LISTED_ATTRIBUTES)
        cells = cells_of(scope, of_texts)
        count = word_list if question.lists_words else _cross_table
        streams = {}
        for label, query in (parsed or {"All tokens": None}).items():
            streams[label] = count(scope, query, question, cells)
            scope.note_untagged(set(question.by).difference(query.attributes if query else ()))
        return streams


def _cross_table(
    scope: QueryScope, query: Query | None, question: CountQuestion, cells: Cells
) -> RowStream:
    uses = _uses(scope, query, question)
    which, cell = cells.of_texts(uses.texts)
    texts, hits = uses.texts[which], uses.hits[which].astype(np.int64)
    rows = uses.values[which].astype(np.int64) * cells.size + cell
    if uses.value_count <= _MOST_VALUES_WITH_ZEROS:
        pairs = np.arange(uses.value_count * cells.size)
    else:
        pairs, rows = np.unique(rows, return_inverse=True)
    row_values, row_cells = np.divmod(pairs, max(cells.size, 1))

    index, size = scope.index, len(pairs)
    sizes, blog_tokens = cell_sizes(scope, cells)
    blog_hits = BlogCounts.of(rows, index.column("blog").codes[texts], hits)
    tokens_of_pairs = blog_tokens.at(row_cells[blog_hits.rows], blog_hits.blogs)
    sums = {
        "hits": row_sums(rows, hits, size),
        "texts": np.bincount(rows, minlength=size),
        "writers": distinct_writers(rows, index.text_numbers("writer")[texts], size),
        "text_squares": row_sums(rows, hits**2, size),
        "text_products": row_sums(rows, hits * scope.sizes[texts], size),
        **blog_dispersion(blog_hits, tokens_of_pairs, size),
        **{name: column[row_cells] for name, column in sizes.items()},
    }
    values = {name: taken(of_cells, row_cells) for name, of_cells in cells.values.items()}
    values |= {name: taken(of_values, row_values) for name, of_values in uses.labels.items()}
    headed = {column_heading(name): values[name] for name in question.by}
    table = with_rates(headed, sums, pools=row_values)
    return first_rows([table], row_order(question), question.limit)


def _uses(scope: QueryScope, query: Query | None, question: CountQuestion) -> _TextHits:
    columns = {
        name: hit_column(scope, name, ignore_case=question.ignore_case)
        for name in filter(is_hit_column, question.by)
    }
    if not columns:
        hits = hits_per_text(scope, query)
        texts = np.flatnonzero(hits)
        return _TextHits(np.zeros(len(texts), np.int8), texts, hits[texts], {}, 1)
    batches = scope.hits(query) if query else scope.tokens_of(scope.covered_types)
    return _uses_by_value(batches, columns)


def _uses_by_value(batches: Iterable[HitBatch], columns: dict[str, HitColumn]) -> _TextHits:
    """A value is a combination of keys. It is shown in the spelling that most hits have."""
    numbers_of: dict[tuple[str | None, ...], int] = {}
    spellings: dict[int, Counter[tuple[str | None, ...]]] = defaultdict(Counter)
    pieces = [(np.zeros(0, np.int64),) * 3]
    for batch in batches:
        written, places = zip(*(each.values_in(batch) for each in columns.values()), strict=True)
        has_values = np.min(places, axis=0) >= 0
        distinct, of_hits, counts = np.unique(
            np.transpose(places)[has_values], axis=0, return_inverse=True, return_counts=True
        )
        values = np.empty(len(distinct), np.int64)
        for number, combination in enumerate(distinct.tolist()):
            shown = tuple(each[place] for each, place in zip(written, combination, strict=True))
            keys = tuple(v and c.key(v) for c, v in zip(columns.values(), shown, strict=True))
            values[number] = value = numbers_of.setdefault(keys, len(numbers_of))
            spellings[value][shown] += counts[number]
        pieces.append(distinct_pairs(values[of_hits.ravel()], batch.texts()[has_values]))
    commonest = [max(sorted(each, key=str), key=each.__getitem__) for each in spellings.values()]
    labels = {
        name: _with_nulls([each[place] for each in commonest]) for place, name in enumerate(columns)
    }
    values, texts, hits = map(np.concatenate, zip(*pieces, strict=True))
    return _TextHits(values, texts, hits, labels, len(numbers_of))


def _with_nulls(values: list[str | None]) -> pa.Array:
    is_known = booleans([value is not None for value in values])
    nulls = pa.nulls(len(values), pa.string())
    return pc.if_else(is_known, strings(value or "" for value in values), nulls)
