"""Words that are more frequent in one place than in another: collocations and keywords."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.snapshot import Part
from flux.corpus.texts.selection import EVERYTHING
from flux.errors import UsageError
from flux.measures import log_dice, log_likelihood, log_ratio
from flux.progress import Progress, silent
from flux.search.covered import Covered, explain_no_hits, parse_query
from flux.search.functions import Queried, public_function
from flux.search.part_index import Mask, Matches, Numbers, PartIndex, Unit, numbers, positions_in
from flux.search.query_scope import QueryScope, open_scope
from flux.search.questions import AssociationQuestion, CollocationsQuestion, KeywordsQuestion, Side
from flux.search.sums import Rows, first_rows, summed

Choices = Mapping[str, Mask | Numbers]  # of tokens
Tallies = dict[Part, tuple[int, ...]]  # by part, since the work on one may be repeated


def collocation_rows(
    corpus: Queried, question: CollocationsQuestion, progress: Progress = silent
) -> Rows:
    """The words that stand `min_frequency` times or more within `window` tokens of a hit.

    A token counts once, however many windows hold it, and not at all if it is part of a hit.
    """
    parsed = parse_query(question.query, cql=question.cql, match_case=question.match_case)
    tallies: Tallies = {}

    def count(covered: Covered) -> pa.Table:
        index, found = covered.index, covered.matches(parsed)
        node = _inside(found.starts, found.ends)
        window = min(question.window, index.size)
        near = _windows(index, found, window, question.side, question.within)
        near = np.setdiff1d(near[covered.tokens[near]], node, assume_unique=True)
        size = int(covered.text_sizes().sum())
        tallies[index.part] = len(found.starts), len(near), size - len(node) - len(near)
        chosen: Choices = {"frequency": covered.tokens, "together": near, "node": node}
        return _frequencies(index, question, chosen)

    def scored(sums: pa.Table) -> pa.Table:
        hits, near, elsewhere = _totals(tallies, 3)
        sums = sums.filter(pc.greater_equal(sums["together"], max(question.min_frequency, 1)))
        together, frequency, node = (numbers(sums[n]) for n in ("together", "frequency", "node"))
        apart = frequency - node - together
        table = {
            "word": sums["value"],
            "together": together,
            "frequency": frequency,
            "log_dice": log_dice(together, hits, frequency),
            "log_likelihood": log_likelihood(together, near, apart, elsewhere),
        }
        return pa.table(table)

    with open_scope(corpus, question.selection, question.quoted, progress) as scope:
        sums = summed(scope.each(count), dict.fromkeys(("frequency", "together", "node"), "sum"))
        order: dict[str, str] = {question.sort: "descending", "word": "ascending"}
        rows = first_rows(map(scored, sums), order, question.limit)
    if not _totals(tallies, 3)[0]:
        explain_no_hits(parsed)
    return rows


def keyword_rows(corpus: Queried, question: KeywordsQuestion, progress: Progress = silent) -> Rows:
    """The words of some texts, the most typical first, compared with others or with the rest.

    Each side is a `Selection` or the name of a subcorpus.
    """
    tallies: Tallies = {}

    def scored(sums: pa.Table) -> pa.Table:
        size, reference_size = _totals(tallies, 2)
        if not (size and reference_size):
            empty = "texts to compare with" if size else "selected texts"
            raise UsageError(f"There are no {empty}, so there can be no keywords.")
        sums = sums.filter(pc.greater_equal(sums["frequency"], question.min_frequency))
        counts = numbers(sums["frequency"]), size, numbers(sums["reference"]), reference_size
        table = {
            "word": sums["value"],
            "frequency": sums["frequency"],
            "reference_frequency": sums["reference"],
            "log_likelihood": log_likelihood(*counts),
            "log_ratio": log_ratio(*counts),
        }
        return pa.table(table)

    with open_scope(corpus, EVERYTHING, question.quoted, progress) as everything:
        focus, other = (
            QueryScope(everything.snapshot, each, question.quoted, progress)
            for each in (question.focus, question.reference or EVERYTHING)
        )

        def count(covered: Covered) -> pa.Table:
            index = covered.index
            ours, theirs = focus.covering(index).tokens, other.covering(index).tokens
            theirs = theirs & ~ours if question.reference is None else theirs
            tallies[index.part] = int(ours.sum()), int(theirs.sum())
            return _frequencies(index, question, {"frequency": ours, "reference": theirs})

        sums = summed(everything.each(count), {"frequency": "sum", "reference": "sum"})
        order: dict[str, str] = {question.sort: "descending", "word": "ascending"}
        return first_rows(map(scored, sums), order, question.limit)


find_collocations = public_function("find_collocations", CollocationsQuestion, collocation_rows)
find_keywords = public_function("find_keywords", KeywordsQuestion, keyword_rows)


def _frequencies(index: PartIndex, question: AssociationQuestion, chosen: Choices) -> pa.Table:
    """For each value, a column with its frequency among each choice of tokens."""
    lexicon, ids = index.values(question.by, ignore_case=question.ignore_case)
    counts = {
        name: np.bincount(ids[tokens], minlength=len(lexicon)).astype(np.int32)
        for name, tokens in chosen.items()
    }
    table, seen = pa.table({"value": lexicon, **counts}), np.any(list(counts.values()), axis=0)
    return table if seen.all() else table.filter(seen)


def _windows(index: PartIndex, found: Matches, window: int, side: Side, within: Unit) -> Numbers:
    borders = index.starts_of(within)
    starts, ends = found.starts, found.ends
    if side != "right":
        starts = np.maximum(starts - window, borders[np.searchsorted(borders, starts, "right") - 1])
    if side != "left":
        ends = np.minimum(ends + window, borders[np.searchsorted(borders, ends)])
    return _inside(starts, ends)


def _inside(starts: Numbers, ends: Numbers) -> Numbers:
    """The positions that lie in any of these stretches, which are in the order of their starts."""
    reached = np.maximum.accumulate(np.append(0, ends))
    return positions_in(np.maximum(starts, reached[:-1]), reached[1:])


def _totals(tallies: Tallies, count: int) -> list[int]:
    return [sum(tally[place] for tally in tallies.values()) for place in range(count)]
