"""Words that are more frequent in one place than in another: collocations and keywords."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa

from flux.corpus.texts.selection import EVERYTHING
from flux.errors import UsageError
from flux.measures import log_dice, log_likelihood, log_ratio
from flux.progress import Progress, silent
from flux.search.arrays import Numbers, group_starts, numbers, positions_in
from flux.search.buckets import Columns
from flux.search.corpus_index import Queried
from flux.search.functions import listed, public_function
from flux.search.queries import parse_query
from flux.search.questions import AssociationQuestion, CollocationsQuestion, KeywordsQuestion
from flux.search.rows import RowStream, first_rows
from flux.search.scope import HitBatch, QueryScope, scope_of
from flux.search.segment import Segment
from flux.search.word_counts import Words, as_table

_Counts = Iterator[tuple[Segment, dict[str, Numbers]]]  # for each type


def collocation_rows(
    corpus: Queried, question: CollocationsQuestion, progress: Progress = silent
) -> RowStream:
    """The words that stand `min_frequency` times or more within `window` tokens of a hit.

    A token counts once, however many windows hold it, and not at all if it is part of a hit.
    If the query has a target, that token is the hit.
    """
    parsed = parse_query(question.query, cql=question.cql, match_case=question.match_case)
    totals: Counter[str] = Counter()

    def scored(sums: Columns) -> Columns:
        sums = _at_least(sums, "together", max(question.min_frequency, 1))
        together, frequency = sums["together"], sums["frequency"]
        apart = frequency - sums["node"] - together
        elsewhere = size - totals["node"] - totals["together"]
        return {
            "example": sums["example"],
            "together": together,
            "frequency": frequency,
            "log_dice": log_dice(together, totals["hits"], frequency),
            "log_likelihood": log_likelihood(together, totals["together"], apart, elsewhere),
        }

    with scope_of(corpus, question, question.selection, progress) as scope:
        words, size = Words(scope, question.by, ignore_case=question.ignore_case), scope.sizes.sum()
        batches = scope.hits(parsed, scope.runs_by_segment())
        counts = _with_frequencies(scope, words, _around(scope, batches, question, totals))
        sums = words.summed(counts, ["frequency", "together", "node"])
        rows = _word_rows(words, map(scored, sums), question, question.sort)
        scope.note_untagged({question.by} - parsed.attributes)
        return rows


def keyword_rows(
    corpus: Queried, question: KeywordsQuestion, progress: Progress = silent
) -> RowStream:
    """The words of some texts, the most typical first, compared with others or with the rest.

    Each side is a `Selection` or the name of a subcorpus.
    """

    def counts() -> _Counts:
        for segment in everything.index.segments:
            ours = focus.frequencies(segment)
            theirs = (everything if question.reference is None else other).frequencies(segment)
            theirs = theirs - ours if question.reference is None else theirs
            yield segment, {"frequency": ours, "reference": theirs}

    def scored(sums: Columns) -> Columns:
        sums = _at_least(sums, "frequency", question.min_frequency)
        cells = sums["frequency"], size, sums["reference"], reference_size
        return {
            "example": sums["example"],
            "frequency": sums["frequency"],
            "reference_frequency": sums["reference"],
            "log_likelihood": log_likelihood(*cells),
            "log_ratio": log_ratio(*cells),
        }

    with scope_of(corpus, question, EVERYTHING, progress) as everything:
        focus = everything.narrowed(question.focus)
        other = everything.narrowed(question.reference or ~focus.texts)
        size, reference_size = focus.sizes.sum(), other.sizes.sum()
        if not (size and reference_size):
            empty = "texts to compare with" if size else "selected texts"
            raise UsageError(f"There are no {empty}, so there can be no keywords.")
        words = Words(everything, question.by, ignore_case=question.ignore_case)
        sums = words.summed(counts(), ["frequency", "reference"])
        rows = _word_rows(words, map(scored, sums), question, question.sort)
        everything.narrowed(focus.texts | other.texts).note_untagged([question.by])
        return rows


find_collocations = public_function(
    "find_collocations", CollocationsQuestion, listed(collocation_rows)
)
find_keywords = public_function("find_keywords", KeywordsQuestion, listed(keyword_rows))


def _word_rows(
    words: Words, tables: Iterable[Columns], question: AssociationQuestion, score: str
) -> RowStream:
    def labelled(table: pa.Table) -> pa.Table:
        return table.set_column(0, "word", words.labels(numbers(table["example"])))

    order = {score: "descending", "word": "ascending"}
    return first_rows(map(as_table, tables), order, question.limit, labelled)


def _at_least(sums: Columns, name: str, least: int) -> Columns:
    rows = np.flatnonzero(sums[name] >= least)
    return {each: column.take(rows) for each, column in sums.items()}


def _around(
    scope: QueryScope,
    batches: Iterable[HitBatch],
    question: CollocationsQuestion,
    totals: Counter[str],
) -> dict[Segment, Columns]:
    """Each segment's `types` in the windows, and how often each is `together` or a `node`."""
    found = {}
    for segment, of_segment in groupby(batches, lambda batch: batch.segment):
        in_windows, node = np.zeros((2, segment.type_count), np.int32)
        for batch in of_segment:
            starts, ends = batch.matches.nodes()
            if batch.matches.targets is not None:
                starts, ends = np.sort(starts), np.sort(ends)
            totals["hits"] += len(starts)
            _count(node, segment, starts, ends)
            _count(in_windows, segment, *_windows(segment, starts, ends, question))
        types = np.flatnonzero(in_windows * scope.covered_types(segment)).astype(np.int32)
        together, node = (in_windows - node).take(types), node.take(types)
        totals.update(together=int(together.sum()), node=int(node.sum()))
        found[segment] = {"types": types, "together": together, "node": node}
    return found


def _with_frequencies(scope: QueryScope, words: Words, around: dict[Segment, Columns]) -> _Counts:
    """A word that is in some window counts in every segment. The others are not needed."""
    is_near = words.among(words.keys_of(s).take(each["types"]) for s, each in around.items())
    for segment in scope.index.segments:
        counts = {name: np.zeros(segment.type_count, np.int32) for name in ("together", "node")}
        if near := around.pop(segment, None):
            for name, column in counts.items():
                column[near["types"]] = near[name]
        yield segment, counts | {"frequency": scope.frequencies(segment) * is_near(segment)}


def _windows(
    segment: Segment, starts: Numbers, ends: Numbers, question: CollocationsQuestion
) -> tuple[Numbers, Numbers]:
    """Each hit together with its window."""
    borders, window = segment.starts_of(question.within), min(question.window, segment.size)
    if question.side != "right":
        starts = np.maximum(starts - window, borders[segment.units_at(question.within, starts)])
    if question.side != "left":
        ends = np.minimum(ends + window, borders[segment.units_at(question.within, ends - 1) + 1])
    return starts, ends


def _count(counts: Numbers, segment: Segment, starts: Numbers, ends: Numbers) -> None:
    """Count each token that lies in any of these stretches, which are sorted by their starts."""
    reached = np.maximum.accumulate(np.append(0, ends))
    starts, ends = np.maximum(starts, reached[:-1]), reached[1:]
    # However wide the windows are, only a few million positions are held at once.
    cuts = group_starts(np.cumsum(ends - starts) >> 21)
    for first, end in pairwise([*cuts, len(starts)]):
        positions = positions_in(starts[first:end], ends[first:end])
        np.add.at(counts, segment.types_at(positions), np.int32(1))
