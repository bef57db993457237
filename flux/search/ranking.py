"""Ranking keywords or collocates, without those that too few texts or writers have.

Scores need only frequencies, which are stored. Texts, writers and blogs must be counted token by
token, so in a large corpus that is done for the best words alone, as long as enough of them pass.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from extract.model import GAP
from flux.search.arrays import Mask, Numbers, numbers
from flux.search.buckets import Columns
from flux.search.lexicon import hashes_of
from flux.search.questions import AssociationQuestion
from flux.search.rows import RowStream, first_rows
from flux.search.scope import HitBatch
from flux.search.segment import Segment
from flux.search.word_counts import Words, as_table, rows_where

FEW_USES = 500_000  # so many are all counted in an instant, which gives the exact number of rows
_BEST_KEPT = 20_000
_SPREAD = ("texts", "writers", "blogs")
# WordPress sets these around what a pingback quotes, and flux where a page withholds text.
_OMISSIONS = hashes_of([GAP, "[...]"])


class ScoredWords(NamedTuple):
    scored: Callable[[], Iterator[Columns]]  # each word's `key` and `example`, and its figures
    uses: Callable[[Callable[[Segment], Mask]], Iterable[HitBatch]]  # the tokens of some types
    counted_as: str  # the figure that is the number of a word's uses
    all_uses: int


def widespread_rows(
    words: Words, candidates: ScoredWords, question: AssociationQuestion, score: str
) -> RowStream:
    """The words with the highest `score` first. The marks of an omission are no words."""

    def scored() -> Iterator[Columns]:
        return (rows_where(each, ~np.isin(each["key"], _OMISSIONS)) for each in candidates.scored())

    def rows_of(tables: Iterable[Columns], types_of: Callable[[Segment], Mask]) -> RowStream:
        spread = _spread_by_key(words, candidates.uses(types_of))
        passing = (_passing(table, spread, candidates.counted_as, question) for table in tables)
        order = {score: "descending", "word": "ascending"}
        return first_rows(map(as_table, passing), order, question.limit, labelled)

    def labelled(table: pa.Table) -> pa.Table:
        labels = words.labels(numbers(table["example"]))
        return table.drop_columns(["key", "example"]).add_column(0, "word", labels)

    limit = question.limit
    if limit and candidates.all_uses > FEW_USES:
        kept, total = _best(scored(), score, max(_BEST_KEPT, 2 * limit))
        for count in (limit + limit // 2 + 10, len(kept["key"])):
            best, _ = _best([kept], score, count)
            rows = rows_of([best], words.among([best["key"]]))
            if untried := total - len(best["key"]):
                if rows.total >= limit:
                    return replace(rows, total=rows.total + untried, is_total_exact=False)
            else:
                return rows
    return rows_of(scored(), lambda segment: np.ones(segment.type_count, bool))


def _best(tables: Iterable[Columns], score: str, count: int) -> tuple[Columns, int]:
    """So many rows with the highest scores, and those that tie; and the number of all rows."""
    best: Columns = {}
    total = 0
    for table in tables:
        total += len(table["key"])
        best = {name: np.append(best[name], table[name]) for name in best} or table
        if len(best["key"]) > count > 0:
            best = rows_where(best, best[score] >= np.partition(best[score], -count)[-count])
    return best, total


def _spread_by_key(words: Words, uses: Iterable[HitBatch]) -> Columns:
    """In the order of the keys. A last row of zeros stands for the words without a use."""
    tables = [
        {"key": table["key"]} | {name: table[name].astype(np.int32) for name in _SPREAD}
        for table in words.spread(batch for batch in uses if len(batch.matches.starts))
    ]
    joined = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    order = np.argsort(joined["key"])
    last: dict[str, Numbers] = {name: np.zeros(1, np.int32) for name in _SPREAD}
    last["key"] = np.array([np.iinfo(np.uint64).max], np.uint64)
    return {name: np.append(column[order], last[name]) for name, column in joined.items()}


def _passing(table: Columns, spread: Columns, count: str, question: AssociationQuestion) -> Columns:
    """A keyword that only the reference has is in no text, and is listed only on request."""
    is_used = table[count] > 0
    places = np.where(is_used, spread["key"].searchsorted(table["key"]), -1)
    table = table | {name: spread[name][places] for name in _SPREAD}
    is_spread = table["texts"] >= question.min_texts
    is_spread &= table["writers"] >= question.least_writers
    return rows_where(table, is_spread | ~is_used)
