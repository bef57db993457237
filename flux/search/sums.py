"""Adding up the tables of the parts, a bucket of values at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.search.buckets import in_buckets
from flux.search.part_index import Numbers, PartIndex, numbers

Row = dict[str, str | int | float | None]


class Rows(list[Row]):
    """A list of dictionaries, as `pandas.DataFrame` takes it."""

    def __init__(self, rows: Iterable[Row], header: Iterable[str], total: int) -> None:
        super().__init__(rows)
        self.header = tuple(header)
        self.total = total  # the number of rows before any limit


def stacked(counts: Mapping[str, Rows]) -> Rows:
    """The rows of several queries in one table, each with its `query` first."""
    rows = ({"query": query, **row} for query, rows in counts.items() for row in rows)
    header = ("query", *next(iter(counts.values())).header)
    return Rows(rows, header, sum(rows.total for rows in counts.values()))


def first_rows(tables: Iterable[pa.Table], order: Mapping[str, str], limit: int | None) -> Rows:
    """Of one table or more. `order` gives columns, each "ascending", or "descending" numbers."""
    kept: list[pa.Table] = []
    total = 0
    for table in tables:
        kept.append(table)
        total += len(table)
        if limit:
            kept = [_ordered(pa.concat_tables(kept), order, limit)]
    table = _ordered(pa.concat_tables(kept), order, limit)
    return Rows(table.to_pylist(), table.column_names, total)


def summed(tables: Iterable[pa.Table], how: Mapping[str, str]) -> Iterator[pa.Table]:
    """A row for each `value`, with each column's sum or max (of counts) or min, as `how` says.

    The rows come in one table or more, and only when all of `tables` have been read.
    """
    for values, rows, table in _numbered(tables, list(how)):
        yield pa.table({"value": values, **_totals(table, rows, len(values), how)})


def summed_over_blogs(tables: Iterable[pa.Table], how: Mapping[str, str]) -> Iterator[pa.Table]:
    """Like `summed`, with the number of `blogs` that have `hits`, and the most in one as `top`.

    The tables have a column `blog`, as `BlogNumbers` numbers them.
    """
    for values, rows, table in _numbered(tables, ["blog", *how]):
        of_blogs, _, pair = pairs(rows, numbers(table["blog"]))
        hits = _totals(table, pair, len(of_blogs), {"hits": "sum"})["hits"]
        blogs = pa.table({"blogs": np.minimum(hits, 1), "top": hits})
        columns = _totals(table, rows, len(values), how)
        columns |= _totals(blogs, of_blogs, len(values), {"blogs": "sum", "top": "max"})
        yield pa.table({"value": values, **columns})


class BlogNumbers:
    """Numbers blogs alike in all parts."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def of_texts(self, index: PartIndex) -> Numbers:
        blogs = index.single("blog").dictionary_encode(null_encoding="encode")
        known = self._numbers
        found = [known.setdefault(blog, len(known)) for blog in blogs.dictionary.to_pylist()]
        return np.array(found)[numbers(blogs.indices)]


def pairs(first: Numbers, second: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """The two halves of each distinct pair, and for each given pair its row among those."""
    distinct, rows = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)
    return distinct >> 32, distinct & 0xFFFFFFFF, rows


def _ordered(table: pa.Table, order: Mapping[str, str], limit: int | None) -> pa.Table:
    name, direction = next(iter(order.items()))
    if limit and len(table) > limit and direction == "descending":  # spares sorting the most
        scores = numbers(table[name])
        table = table.filter(~(scores < -np.partition(-scores, limit - 1)[limit - 1]))
    return table.take(pc.sort_indices(table, list(order.items()))[: limit or None])


def _numbered(
    tables: Iterable[pa.Table], columns: list[str]
) -> Iterator[tuple[pa.Array, Numbers, pa.Table]]:
    """Each bucket's distinct values, each row's place among them, and the bucket."""
    buckets = filter(len, in_buckets(table.select(["value", *columns]) for table in tables))
    nothing = pa.schema({"value": pa.string()} | dict.fromkeys(columns, pa.int64())).empty_table()
    for table in chain([next(buckets, nothing)], buckets):
        values = table["value"].combine_chunks().dictionary_encode(null_encoding="encode")
        yield values.dictionary, numbers(values.indices), table


def _totals(
    table: pa.Table, rows: Numbers, size: int, how: Mapping[str, str]
) -> dict[str, pa.Array | Numbers]:
    """Arrow's `group_by` takes more time and memory for so many distinct strings."""
    columns = {}
    for name, function in how.items():
        if function == "min":
            order = numbers(pc.sort_indices(table[name]))
            columns[name] = table[name].take(order[np.unique(rows[order], return_index=True)[1]])
        else:
            columns[name] = np.zeros(size, np.int64)
            counts = numbers(table[name]).astype(np.int64, copy=False)
            (np.add if function == "sum" else np.maximum).at(columns[name], rows, counts)
    return columns
