"""Words that are more frequent in one place than in another: collocations and keywords."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from flux.corpus.texts.selection import EVERYTHING
from flux.errors import UsageError
from flux.measures import log_dice, log_likelihood, log_ratio
from flux.progress import Progress, silent
from flux.search.arrays import Mask, Numbers
from flux.search.buckets import Columns
from flux.search.comparison import Side, comparison_of
from flux.search.corpus_index import Queried
from flux.search.functions import listed, public_function
from flux.search.queries import parse_query
from flux.search.questions import CollocationsQuestion, KeywordsQuestion
from flux.search.ranking import ScoredWords, widespread_rows
from flux.search.rows import RowStream
from flux.search.scope import HitBatch, QueryScope, scope_of
from flux.search.segment import Segment
from flux.search.windows import collocates_in, nodes_of, positions_covered, windows_around
from flux.search.word_counts import TypeCounts, Words, rows_where

log = logging.getLogger(__name__)

_CROWD = 10  # writers

_Counts = Iterator[tuple[Segment, dict[str, Numbers]]]  # for each type


def collocation_rows(
    corpus: Queried, question: CollocationsQuestion, progress: Progress = silent
) -> RowStream:
    """The words that stand within `window` tokens of a hit, in `min_texts` texts or more.

    A token counts once, however many windows hold it, and not at all if it is part of a hit.
    If the query has a target, that token is the hit.
    """
    parsed = parse_query(question.query, cql=question.cql, match_case=question.match_case)
    totals: Counter[str] = Counter()

    def scored() -> Iterator[Columns]:
        counts = _with_frequencies(scope, words, around)
        for sums in words.summed(counts, ["frequency", "together", "node"]):
            sums = rows_where(sums, sums["together"] >= max(question.least_count, 1))
            together, frequency = sums["together"], sums["frequency"]
            apart = frequency - sums["node"] - together
            elsewhere = size - totals["node"] - totals["together"]
            yield {
                "key": sums["key"],
                "example": sums["example"],
                "together": together,
                "frequency": frequency,
                "log_dice": log_dice(together, totals["hits"], frequency),
                "log_likelihood": log_likelihood(together, totals["together"], apart, elsewhere),
            }

    def uses(types_of: Callable[[Segment], Mask]) -> Iterator[HitBatch]:
        batches = scope.hits(parsed, scope.runs_by_segment(), with_notes=False)
        for segment, of_segment in groupby(batches, lambda batch: batch.segment):
            types = types_of(segment) & scope.covered_types(segment)
            yield from (collocates_in(batch, question, types) for batch in of_segment)

    with scope_of(corpus, question, question.selection, progress) as scope:
        words, size = Words(scope, question.by, ignore_case=question.ignore_case), scope.sizes.sum()
        around = _around(scope, scope.hits(parsed, scope.runs_by_segment()), question, totals)
        candidates = ScoredWords(scored, uses, "together", totals["together"])
        rows = widespread_rows(words, candidates, question, question.sort)
        scope.note_untagged({question.by} - parsed.attributes)
        if totals["together"] and not rows.total:
            log.warning(
                "The query has hits, but no collocate reaches --min-texts %d, "
                "--min-writers %d and --min-frequency %d.",
                *(question.min_texts, question.least_writers, question.min_frequency),
            )
        return rows


def keyword_rows(
    corpus: Queried, question: KeywordsQuestion, progress: Progress = silent
) -> RowStream:
    """The words of some texts, the most typical first, compared with others or with the rest.

    Each side is a `Selection` or the name of a subcorpus. The rows' `sides` describe the two.
    """

    def counts() -> _Counts:
        """Most words are only in the reference, and need no adding up unless they are listed."""
        found = [TypeCounts.of(each, focus.frequencies(each)) for each in everything.index.segments]
        is_used = words.among(words.keys_of(each.segment).take(each.types) for each in found)
        for segment, ours in (each.dense() for each in found):
            theirs = reference.frequencies(segment)
            theirs = theirs - ours if comparison.is_rest else theirs
            theirs = theirs * is_used(segment) if question.min_frequency else theirs
            yield segment, {"frequency": ours, "reference": theirs}

    def scored() -> Iterator[Columns]:
        for sums in words.summed(counts(), ["frequency", "reference"]):
            is_absent = (sums["frequency"] == 0) & (question.min_frequency == 0)
            sums = rows_where(sums, is_absent | (sums["frequency"] >= question.least_count))
            cells = sums["frequency"], sides[0].tokens, sums["reference"], sides[1].tokens
            yield {
                "key": sums["key"],
                "example": sums["example"],
                "frequency": sums["frequency"],
                "reference_frequency": sums["reference"],
                "log_likelihood": log_likelihood(*cells),
                "log_ratio": log_ratio(*cells),
                "per_million": 1e6 * sums["frequency"] / sides[0].tokens,
                "reference_per_million": 1e6 * sums["reference"] / sides[1].tokens,
            }

    def uses(types_of: Callable[[Segment], Mask]) -> Iterator[HitBatch]:
        return focus.tokens_of(types_of)

    with scope_of(corpus, question, EVERYTHING, progress) as everything:
        comparison = comparison_of(question, everything.index.snapshot)
        focus, reference = map(everything.narrowed, (comparison.focus, comparison.reference))
        other = reference.narrowed(~focus.texts) if comparison.is_rest else reference
        sides = tuple(map(Side.of, comparison.described(), (focus, other)))
        _note_sides(sides, shared=int(np.count_nonzero(focus.texts & other.texts)))
        if question.min_writers is None and question.min_texts > 1 and _is_a_crowd(focus, sides[0]):
            log.info("Words that only one commenter uses are left out. --min-writers 1 lists them.")
            question = replace(question, min_writers=2)
        words = Words(everything, question.by, ignore_case=question.ignore_case)
        candidates = ScoredWords(scored, uses, "frequency", sides[0].tokens)
        rows = widespread_rows(words, candidates, question, question.sort)
        everything.narrowed(focus.texts | other.texts).note_untagged([question.by])
        return replace(rows, sides=sides)


find_collocations = public_function(
    "find_collocations", CollocationsQuestion, listed(collocation_rows)
)
find_keywords = public_function("find_keywords", KeywordsQuestion, listed(keyword_rows))


def _is_a_crowd(scope: QueryScope, side: Side) -> bool:
    """Whether the texts are comments of many writers, among whom a spammer would stand out."""
    has_posts = (scope.texts & (scope.index.text_numbers("place") == 0)).any()
    return side.writers >= _CROWD and not has_posts


def _note_sides(sides: tuple[Side, ...], shared: int) -> None:
    for side, texts in zip(sides, ("selected texts", "texts to compare with"), strict=True):
        if not side.tokens:
            raise UsageError(f"There are no {texts} ({side.filters}), so there can be no keywords.")
    log.info("Keywords of %s, against %s.", *sides)
    if shared:
        log.warning("Texts that are on both sides: %s.", f"{shared:,}")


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
            nodes = nodes_of(batch)
            totals["hits"] += len(nodes[0])
            windows = windows_around(segment, nodes, question)
            for counts, stretches in ((node, nodes), (in_windows, windows)):
                for positions in positions_covered(stretches):
                    np.add.at(counts, segment.types_at(positions), np.int32(1))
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
        if near := around.get(segment):
            for name, column in counts.items():
                column[near["types"]] = near[name]
        yield segment, counts | {"frequency": scope.frequencies(segment) * is_near(segment)}
