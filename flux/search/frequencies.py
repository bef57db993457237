"""How often a query matches: by a column of the texts, or by what it matches."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.reading import snapshot_of
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.facets import TIMES
from flux.corpus.texts.selecting import require_column
from flux.measures import wilson_interval
from flux.progress import Progress, silent
from flux.search.covered import Covered, Query, explain_no_hits, parse_query
from flux.search.functions import Queried, public_function
from flux.search.part_index import ATTRIBUTES, Matches, Numbers, PartIndex, numbers, positions_in
from flux.search.query_scope import open_scope
from flux.search.questions import CountQuestion
from flux.search.sums import BlogNumbers, Rows, first_rows, pairs, stacked, summed_over_blogs

_MATCH_SUMS = {"hits": "sum", "texts": "sum"}
_SUMS = _MATCH_SUMS | {"tokens": "sum"}


def count_rows(corpus: Queried, question: CountQuestion, progress: Progress = silent) -> Rows:
    """A row for each value of `by`, in the order of time or else with the most hits first.

    Without a query every token is a hit. `by` is a column of the texts, or word, lemma or pos:
    then the values are what the query matched, in lower case if `ignore_case` is set.
    With further queries in `also`, each row begins with its `query`.
    """
    counts = counts_by_query(corpus, question, progress)
    return stacked(counts) if question.also else counts.popitem()[1]


count_corpus = public_function("count_corpus", CountQuestion, count_rows)


def counts_by_query(
    corpus: Queried, question: CountQuestion, progress: Progress = silent
) -> dict[str, Rows]:
    """The rows of each of the question's queries, as `plot_counts` takes them."""
    parsed: dict[str, Query | None] = {
        query: parse_query(query, cql=question.cql, match_case=question.match_case)
        for query in question.queries
    }
    with snapshot_of(corpus) as snapshot:
        return {
            label: _counted(snapshot, query, question, progress)
            for label, query in (parsed or {"All tokens": None}).items()
        }


def _counted(
    snapshot: Snapshot, parsed: Query | None, question: CountQuestion, progress: Progress
) -> Rows:
    by = question.by
    blogs, sizes = BlogNumbers(), {}
    name = f"{by}_value" if by in (*_SUMS, "blogs") else by  # a user's column can be called so
    any_hits = False

    def count(covered: Covered) -> pa.Table:
        if by not in ATTRIBUTES:
            return _by_facet(covered, parsed, by, blogs)
        sizes[covered.index.part] = int(covered.text_sizes().sum())
        return _by_attribute(covered, parsed, by, question.ignore_case, blogs)

    def rated(sums: pa.Table) -> pa.Table:
        nonlocal any_hits
        any_hits |= bool(numbers(sums["hits"]).any())
        return _rates(sums, name, sum(sizes.values()))

    with open_scope(snapshot, question.selection, question.quoted, progress) as scope:
        if by not in ATTRIBUTES:
            require_column(by, scope.snapshot, ATTRIBUTES)
        sums = summed_over_blogs(scope.each(count), _MATCH_SUMS if by in ATTRIBUTES else _SUMS)
        order = {} if by in (*TIMES, "date") else {"hits": "descending"}
        rows = first_rows(map(rated, sums), order | {name: "ascending"}, question.limit)
    if parsed and not any_hits:
        explain_no_hits(parsed)
    return rows


def _rates(sums: pa.Table, name: str, size: int) -> pa.Table:
    """Values that have no tokens of their own are counted among `size` tokens."""
    hits = numbers(sums["hits"])
    tokens = numbers(sums["tokens"]) if "tokens" in sums.column_names else np.full(len(hits), size)
    low, high = wilson_interval(hits, tokens)
    return pa.table(
        {
            name: sums["value"].cast(pa.int64()) if name == "year" else sums["value"],
            "hits": hits,
            "tokens": tokens,
            "per_million": 1e6 * hits / tokens,
            "texts": sums["texts"],
            "blogs": sums["blogs"],
            "per_million_low": 1e6 * low,
            "per_million_high": 1e6 * high,
            "top_blog_share": pa.array(numbers(sums["top"]) / np.maximum(hits, 1), mask=hits == 0),
        }
    )


def _by_facet(covered: Covered, query: Query | None, name: str, blogs: BlogNumbers) -> pa.Table:
    """A text counts under each of its values, and under null if it has none."""
    index, sizes = covered.index, covered.text_sizes()
    hits = sizes
    if query:
        hits = np.bincount(index.texts_at(covered.matches(query).starts), minlength=len(sizes))
    texts, values = np.empty(0, np.int64), pa.array([], pa.string())
    if (facet := index.facet(name)) is not None:
        texts, values = numbers(facet.value_parent_indices()), facet.values
    without = np.setdiff1d(np.arange(len(sizes)), texts)
    texts = np.concatenate([texts, without])
    values = pa.concat_arrays([values, pa.nulls(len(without), pa.string())])
    values = values.filter(sizes[texts] > 0).dictionary_encode(null_encoding="encode")
    texts = texts[sizes[texts] > 0]
    blog = blogs.of_texts(index)[texts]
    rows = numbers(values.indices)
    return _per_blog(values.dictionary, rows, blog, hits=hits[texts], tokens=sizes[texts])


def _by_attribute(
    covered: Covered, query: Query | None, name: str, ignore_case: bool, blogs: BlogNumbers
) -> pa.Table:
    index, found = covered.index, covered.matches(query)
    values, rows = _matched(index, found, name, ignore_case)
    rows, texts, pair = pairs(rows, index.texts_at(found.starts))
    hits = np.bincount(pair, minlength=len(rows))
    return _per_blog(values, rows, blogs.of_texts(index)[texts], hits=hits)


def _matched(
    index: PartIndex, found: Matches, attribute: str, ignore_case: bool
) -> tuple[pa.Array, Numbers]:
    """The distinct sequences that were matched, and each match's row among them."""
    lexicon, ids = index.values(attribute, ignore_case=ignore_case)
    lengths = found.ends - found.starts
    if (lengths == 1).all():
        return lexicon, ids[found.starts]
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    positions = positions_in(found.starts, found.ends)
    words = pa.LargeListArray.from_arrays(offsets, lexicon.take(ids[positions]))
    sequences = pc.binary_join(words, " ").dictionary_encode()
    return sequences.dictionary, numbers(sequences.indices)


def _per_blog(values: pa.Array, rows: Numbers, blogs: Numbers, **counts: Numbers) -> pa.Table:
    """The arrays have an entry for each text and value of it, which is a row of `values`."""
    rows, blogs, pair = pairs(rows, blogs)
    columns = counts | {"texts": np.minimum(counts["hits"], 1)}
    sums = {name: np.bincount(pair, each).astype(np.int32) for name, each in columns.items()}
    return pa.table({"value": values.take(rows), "blog": blogs.astype(np.int32), **sums})
