"""Where a query matches, sampled and sorted before any text is read."""

import zlib
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.search.covered import Covered, Query
from flux.search.part_index import Matches, PartIndex
from flux.search.questions import Sort
from flux.search.word_patterns import without_diacritics

_SORTED_WORDS = 5
_BETWEEN = "\x01"  # sorts before any word, so a context that ends comes first


def places_in(covered: Covered, query: Query, sort: Sort | None, seed: int) -> pa.Table:
    """A row for each match, with `lot` to draw it by and `key` to sort it by."""
    index, found = covered.index, covered.matches(query)
    texts = index.texts_at(found.starts)
    draw = np.random.default_rng([abs(seed), zlib.crc32(index.part.name.encode())])
    columns = {
        "shard": np.full(len(texts), index.part.shard, np.int16),
        "post": index.texts["post"].take(texts),
        "place": index.texts["place"].take(texts),
        "first": found.starts - index.text_starts[texts],
        "last": found.ends - index.text_starts[texts] - 1,
        "first_term": found.first_terms,
        "last_term": found.last_terms,
        "lot": draw.random(len(texts)),
    }
    if sort == "date":
        columns["key"] = index.single("date").take(texts)
    elif sort == "random":
        columns["key"] = columns["lot"]
    elif sort:
        columns["key"] = _context(index, found, sort)
    return pa.table(columns)


def first_places(
    tables: Iterable[pa.Table], *, sort: Sort | None, sample: int | None, most: int | None
) -> tuple[pa.Table | None, int]:
    """The first `most` rows of the sample or of all, in order; and how many rows there were."""
    column, keep = ("key" if sort else "number", most) if sample is None else ("lot", sample)
    kept: list[pa.Table] = []
    total = 0
    for table in filter(len, tables):
        kept.append(table.append_column("number", pa.array(total + np.arange(len(table)))))
        total += len(table)
        if keep is not None and sum(map(len, kept)) > 2 * keep:
            kept = [_first(kept, column, keep)]
    if not kept:
        return None, 0
    return _first([_first(kept, column, keep)], "key" if sort else "number", most), total


def _first(tables: list[pa.Table], column: str, count: int | None) -> pa.Table:
    table = pa.concat_tables(tables)
    keys = [(name, "ascending") for name in dict.fromkeys([column, "number"])]
    return table.take(pc.sort_indices(table, keys)[:count])


def _context(index: PartIndex, found: Matches, side: str) -> pa.Array:
    """The nearest words on one side, from the match outwards, without case and accents."""
    if not len(found.starts):
        return pa.array([], pa.string())
    texts, ids = index.texts_at(found.starts), index.ids("word")
    words = []
    for distance in range(_SORTED_WORDS):
        at = found.ends + distance if side == "right" else found.starts - 1 - distance
        outside = (at < index.text_starts[texts]) | (at >= index.text_starts[texts + 1])
        rows = pa.array(ids.take(at, mode="clip"), mask=outside)
        words.append(index.lexicon("word").take(rows).fill_null(""))
    return without_diacritics(pc.utf8_lower(pc.binary_join_element_wise(*words, _BETWEEN)))
