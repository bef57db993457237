"""Where a query matches, sampled and sorted before any text is read."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.search.arrays import Mask, Numbers, numeric, scrambled, strings, taken
from flux.search.examples import POOL, ExampleOrder
from flux.search.hit_batch import HitBatch, places_of
from flux.search.lexicon import hashes_of, sort_key
from flux.search.questions import SearchQuestion
from flux.search.scope import QueryScope
from flux.search.type_sets import has_level, levels_inside
from flux.search.use_dates import certain_times, published_times

_SORTED_WORDS = 5
_BETWEEN = "\x01"  # sorts before any word, so a context that ends comes first


def first_places(
    scope: QueryScope, batches: Iterable[HitBatch], question: SearchQuestion, most: int | None
) -> tuple[pa.Table, int]:
    """The first `most` places of the sample or of all, in order; and how many hits there were."""
    if question.sort != "example" or most == 0:
        return _first_by_keys(batches, question, most, None)
    examples = ExampleOrder(scope)
    places, total = _first_by_keys(batches, question, most and max(most, POOL), examples)
    return (examples.refined(places)[:most] if total else places), total


def _first_by_keys(
    batches: Iterable[HitBatch],
    question: SearchQuestion,
    most: int | None,
    examples: ExampleOrder | None,
) -> tuple[pa.Table, int]:
    sort, sample = question.sort, question.sample
    chosen_by, keep = (sort, most) if sample is None else ("random", sample)
    kept: list[pa.Table] = []
    total, worst = 0, None  # the key of the last place that can still be among the first
    for batch in batches:
        if keep == 0 or (keep and not chosen_by):
            some = batch.only(slice(max(0, keep - total)))
        else:
            some = (
                batch if worst is None else batch.only(_can_beat(batch, worst, question, examples))
            )
        total += len(batch.matches.starts)
        if len(some.matches.starts):
            table = places_of(some)
            for order in dict.fromkeys(filter(None, (chosen_by, sort))):
                table = table.append_column(order, _keys(some, order, question.seed, examples))
            kept.append(table)
        if keep and chosen_by and sum(map(len, kept)) >= 2 * keep:
            kept = [_first(kept, chosen_by, keep)]
            worst = kept[0][chosen_by][-1].as_py()
    if not kept:
        return pa.table({}), total
    return _first([_first(kept, chosen_by, keep)] if sample else kept, sort, most), total


def _first(tables: list[pa.Table], order: str | None, count: int | None) -> pa.Table:
    table = pa.concat_tables(tables).combine_chunks()
    names = filter(None, [order, "text", "first", "first_term"])
    return table.take(pc.sort_indices(table, [(name, "ascending") for name in names])[:count])


def _keys(batch: HitBatch, order: str, seed: int, examples: ExampleOrder | None) -> pa.Array:
    if order in ("left", "right"):
        return _contexts(batch, order)
    keys = _lots(batch, seed) if order in ("random", "example") else _dates(batch, order)
    if examples and order == "example":
        keys = examples.keys(batch, keys)
    return numeric(keys, keys.dtype)


def _can_beat(
    batch: HitBatch, worst: int | str, question: SearchQuestion, examples: ExampleOrder | None
) -> Mask:
    """A quick look, which spares making the keys of most hits."""
    if isinstance(worst, int):
        if examples and not question.sample:
            return examples.draws(batch, _lots(batch, question.seed)) <= worst
        is_drawn = question.sample or question.sort == "random"
        return (_lots(batch, question.seed) if is_drawn else _dates(batch, question.sort)) <= worst
    # The types are in the order of their words.
    beyond = batch.segment.words.rows_like(worst.partition(_BETWEEN)[0]).stop
    return np.asarray(_neighbours(batch, str(question.sort), 1)[0] < beyond)


def _lots(batch: HitBatch, seed: int) -> Numbers:
    """A hit's lot follows from the seed, its text's id and its place there, and nothing else."""
    lots = batch.segment.text_numbers("hash")[batch.texts() - batch.run.shift]
    lots = scrambled(lots ^ hashes_of([str(seed)])) + batch.offsets().astype(np.uint64)
    if batch.matches.first_terms is not None:
        lots += batch.matches.first_terms.astype(np.uint64) << np.uint64(32)
    return scrambled(lots)


def _dates(batch: HitBatch, order: str | None) -> Numbers:
    times = certain_times if order == "certain" else published_times
    return np.asarray(times(batch.segment)[batch.texts() - batch.run.shift])


def _neighbours(batch: HitBatch, side: str, count: int) -> Numbers:
    """The types on one side of each hit, from the hit outwards; -1 beyond its text."""
    segment, found = batch.segment, batch.matches
    types = np.empty((count, len(found.starts)), np.int32)
    is_inside = np.ones(len(found.starts), bool)
    for distance in range(count):
        at = found.ends + distance if side == "right" else found.starts - 1 - distance
        border = segment.tokens.take(at if side == "right" else at + 1, mode="clip")
        is_inside &= has_level(border, levels_inside("text"))
        types[distance] = np.where(is_inside, segment.tokens.take(at, mode="clip") >> 2, -1)
    return types


def _contexts(batch: HitBatch, side: str) -> pa.Array:
    """The nearest words on one side, without case and accents."""
    types = _neighbours(batch, side, _SORTED_WORDS)
    distinct, rows = np.unique(np.append(-1, types), return_inverse=True)
    keys = taken(batch.segment.words.keys, distinct[1:]).to_pylist()
    words = strings(["", *map(sort_key, keys)])
    columns = (taken(words, each) for each in rows[1:].reshape(types.shape))
    return pc.binary_join_element_wise(*columns, strings([_BETWEEN])[0])
