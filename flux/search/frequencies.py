"""How often a query matches: by a column of the texts, or by what it matches."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.texts.facets import TIMES
from flux.corpus.texts.selecting import require_column
from flux.corpus.texts.text import NUMBER_COLUMNS
from flux.measures import wilson_interval
from flux.progress import Progress, silent
from flux.search.arrays import Numbers, booleans, numbers, numeric, taken
from flux.search.attributes import LISTED_ATTRIBUTES
from flux.search.corpus_index import Queried
from flux.search.functions import listed, public_function
from flux.search.queries import Query, parse_query
from flux.search.questions import CountQuestion
from flux.search.rows import Rows, RowStream, first_rows, stacked
from flux.search.scope import QueryScope, scope_of
from flux.search.word_counts import Words, as_table, blog_spread

_OWN_COLUMNS = ("hits", "tokens", "texts", "blogs")


def count_rows(corpus: Queried, question: CountQuestion, progress: Progress = silent) -> RowStream:
    """A row for each value of `by`, in the order of time or else with the most hits first.

    Without a query every token is a hit. `by` is a column of the texts, or word, lemma or pos:
    then the values are what the query matched, or its target. With further queries in `also`,
    each row begins with its `query`.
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
    count = _by_attribute if question.by in LISTED_ATTRIBUTES else _by_column
    with scope_of(corpus, question, question.selection, progress) as scope:
        if not parsed:
            scope.note_tokens_in_code()
        queries = parsed or {"All tokens": None}
        return {label: count(scope, query, question) for label, query in queries.items()}


def _by_column(scope: QueryScope, query: Query | None, question: CountQuestion) -> RowStream:
    """A text counts under each of its values, and under null if it has none."""
    index, by = scope.index, question.by
    require_column(by, index.snapshot, LISTED_ATTRIBUTES)
    hits, column = hits_per_text(scope, query), index.column(by)
    size = len(column.values)
    tokens = np.zeros(size, np.int64)
    np.add.at(tokens, column.codes, column.spread(scope.sizes).astype(np.int64))
    rows = np.flatnonzero(hits := column.spread(hits))
    codes, hits, blogs = column.codes[rows], hits[rows], column.spread(index.column("blog").codes)
    sums = {
        "code": np.arange(size),
        "hits": np.bincount(codes, hits, size).astype(np.int64),
        "tokens": tokens,
        "texts": np.bincount(codes, minlength=size),
        **blog_spread(codes, blogs[rows], hits, size),
    }
    name = f"{by}_value" if by in _OWN_COLUMNS else by  # a user's column can be called so

    def finished(table: pa.Table) -> pa.Table:
        values = taken(column.values, numbers(table["code"]))
        return _with_rates(name, values.cast(pa.int64()) if by in NUMBER_COLUMNS else values, table)

    order = {} if by in (*TIMES, "date") else {"hits": "descending"}
    table = as_table(sums).filter(booleans(tokens > 0))
    return first_rows([table], order | {name: "ascending"}, question.limit, finished)


def _by_attribute(scope: QueryScope, query: Query | None, question: CountQuestion) -> RowStream:
    words, total = Words(scope, question.by, ignore_case=question.ignore_case), None
    if query:
        tables = words.spread(scope.hits(query, scope.runs_by_segment()))
    elif question.limit:
        keys, total = _commonest_keys(scope, words, question.limit)
        tables = words.spread(scope.tokens_of(words.among([keys])))
    else:
        tables = words.spread(scope.tokens_of(scope.covered_types))
    size = scope.sizes.sum()

    def finished(table: pa.Table) -> pa.Table:
        table = table.append_column("tokens", numeric(np.full(len(table), size), np.int64))
        return _with_rates(question.by, words.labels(numbers(table["example"])), table)

    order = {"hits": "descending", question.by: "ascending"}
    rows = first_rows(map(as_table, tables), order, question.limit, finished)
    scope.note_untagged({question.by}.difference(query.attributes if query else ()))
    return rows if total is None else replace(rows, total=total)


def _commonest_keys(scope: QueryScope, words: Words, limit: int) -> tuple[Numbers, int]:
    """The words that can be in the first rows of a word list, and the number of all words.

    Frequencies are stored, but texts and blogs must be counted, so that is done only for these.
    """
    counts = ((segment, {"hits": scope.frequencies(segment)}) for segment in scope.index.segments)
    keys, hits, total = np.zeros(0, np.uint64), np.zeros(0, np.int64), 0
    for sums in words.summed(counts, ["hits"]):
        total += len(sums["key"])
        keys, hits = np.append(keys, sums["key"]), np.append(hits, sums["hits"])
        if len(hits) > limit:
            is_common = hits >= np.partition(hits, -limit)[-limit]
            keys, hits = keys[is_common], hits[is_common]
    return keys, total


def _with_rates(name: str, values: pa.Array, sums: pa.Table) -> pa.Table:
    hits, tokens, texts, blogs, top = (numbers(sums[each]) for each in (*_OWN_COLUMNS, "top"))
    low, high = wilson_interval(hits, tokens)
    columns = {
        "hits": hits,
        "tokens": tokens,
        "per_million": 1e6 * hits / tokens,
        "texts": texts,
        "blogs": blogs,
        "per_million_low": 1e6 * low,
        "per_million_high": 1e6 * high,
    }
    share = numeric(top / np.maximum(hits, 1), np.float64)
    share = pc.if_else(booleans(hits > 0), share, pa.nulls(len(hits), pa.float64()))
    return as_table(columns).add_column(0, name, values).append_column("top_blog_share", share)
