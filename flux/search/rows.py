"""The rows of an answer, in order. However many there are, they take a bounded amount of memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.progress import Progress
from flux.search.arrays import booleans, numbers, numeric
from flux.search.comparison import Side
from flux.search.questions import Question
from flux.search.row_lines import lines_question

SORTED_BYTES = 48 << 20  # more than this is sorted in runs, which wait in a temporary file
_BATCH_ROWS = 2048

Row = dict[str, str | int | float | None]
Order = Mapping[str, str]  # columns, each "ascending", or "descending" numbers


@dataclass(frozen=True, slots=True)
class RowStream:
    """Rows that can be read once, also after the corpus has been closed."""

    rows: Iterator[Row]
    header: tuple[str, ...]
    total: int  # the number of rows before any limit
    is_total_exact: bool = True  # if not, there are at most so many
    sides: tuple[Side, ...] = ()  # of a comparison

    def __iter__(self) -> Iterator[Row]:
        return self.rows

    def reporting(self, progress: Progress) -> Self:
        """The same rows. While many are read, `progress` hears of it."""

        def rows() -> Iterator[Row]:
            for number, row in enumerate(self.rows, 1):
                if number % _BATCH_ROWS == 0:
                    progress("Writing", number, self.total)
                yield row

        return replace(self, rows=rows())


class Rows(list[Row]):
    """A list of dictionaries, as `pandas.DataFrame` takes it."""

    def __init__(self, rows: Iterable[Row], header: Iterable[str], total: int) -> None:
        super().__init__(rows)
        self.header = tuple(header)
        self.total = total  # the number of rows before any limit
        self.is_total_exact = True
        self.sides: tuple[Side, ...] = ()
        self.question: Question | None = None

    @classmethod
    def of(cls, stream: RowStream, question: Question | None = None) -> Self:
        rows = cls(stream, stream.header, stream.total)
        rows.is_total_exact, rows.sides = stream.is_total_exact, stream.sides
        rows.question = question
        return rows

    def search_for(self, row: Row) -> dict[str, Any]:
        """The arguments with which `search_corpus` gives the lines that a row counts."""
        assert self.question is not None
        return vars(lines_question(self.question, row)).copy()


def stacked(counts: Mapping[str, Rows] | Mapping[str, RowStream]) -> RowStream:
    """The rows of several queries in one table, each with its `query` first."""
    tables: list[Rows | RowStream] = list(counts.values())
    pairs = zip(counts, tables, strict=True)
    rows = ({"query": query, **row} for query, table in pairs for row in table)
    return RowStream(rows, ("query", *tables[0].header), sum(table.total for table in tables))


def first_rows(
    tables: Iterable[pa.Table],
    order: Order,
    limit: int | None,
    finish: Callable[[pa.Table], pa.Table] = lambda table: table,
) -> RowStream:
    """Of one table or more. `finish` adds what is costly, for only the rows that may be needed.

    The first column of `order` must be there before that.
    """
    kept: list[pa.Table] = []
    runs = _Runs(order)
    total = 0
    for table in tables:
        total += len(table)
        if limit:
            table = finish(_contenders(table, kept, order, limit))
            kept = [_ordered(pa.concat_tables([*kept, table]), order, limit)]
            continue
        for start in range(0, max(len(table), 1), 64 * _BATCH_ROWS):
            if sum(each.nbytes for each in kept) > SORTED_BYTES:
                runs.add(_ordered(pa.concat_tables(kept), order, None))
                kept.clear()
            kept.append(finish(table[start : start + 64 * _BATCH_ROWS]))
    last = _ordered(pa.concat_tables(kept), order, None)
    batches = (batch for each in runs.merged_with(last) for batch in each.to_batches(_BATCH_ROWS))
    rows = chain.from_iterable(batch.to_pylist() for batch in batches)
    return RowStream(rows, tuple(last.column_names), total)


def _contenders(table: pa.Table, kept: list[pa.Table], order: Order, limit: int) -> pa.Table:
    """The rows whose first column does not already rule them out."""
    name, direction = next(iter(order.items()))
    if direction != "descending":
        return table
    scores = np.concatenate([numbers(each[name]) for each in (table, *kept)])
    if len(scores) <= limit:
        return table
    least = -np.partition(-scores, limit - 1)[limit - 1]
    return table.filter(booleans(~(scores[: len(table)] < least)))


def _ordered(table: pa.Table, order: Order, limit: int | None) -> pa.Table:
    table = table.combine_chunks()
    return table.take(pc.sort_indices(table, list(order.items()))[:limit])


class _Runs:
    """Sorted tables in a temporary file."""

    def __init__(self, order: Order) -> None:
        self._order = order
        self._file: IO[bytes] | None = None
        self._runs: list[list[tuple[int, int]]] = []  # the offset and size of each batch

    def add(self, table: pa.Table) -> None:
        file = self._file = self._file or TemporaryFile(prefix="flux-")  # noqa: SIM115
        batches = (batch.serialize() for batch in table.to_batches(_BATCH_ROWS))
        self._runs.append([(file.tell(), file.write(batch)) for batch in batches][::-1])

    def merged_with(self, last: pa.Table) -> Iterator[pa.Table]:
        if self._file is None:
            yield last
            return
        self.add(last)
        with self._file as file:
            heads = [self._next(file, run, last.schema) for run in self._runs]
            while any(heads):
                # What is still in the file comes after the last row that was read of its run.
                table = pa.concat_tables(heads).combine_chunks()
                order = numbers(pc.sort_indices(table, list(self._order.items()))).astype(np.int64)
                owners = np.repeat(np.arange(len(heads)), list(map(len, heads)))[order]
                last_rows = np.cumsum(list(map(len, heads)))[list(map(bool, self._runs))] - 1
                done = np.flatnonzero(np.isin(order, last_rows)).min(initial=len(order) - 1) + 1
                yield table.take(numeric(order[:done]))
                for number, used in enumerate(np.bincount(owners[:done], minlength=len(heads))):
                    heads[number] = heads[number][used:]
                    if len(heads[number]) < (_BATCH_ROWS + 1) // 2:
                        more = self._next(file, self._runs[number], last.schema)
                        heads[number] = pa.concat_tables([heads[number], more])

    def _next(self, file: IO[bytes], run: list[tuple[int, int]], schema: pa.Schema) -> pa.Table:
        if not run:
            return pa.Table.from_batches([], schema)
        offset, size = run.pop()
        file.seek(offset)
        return pa.Table.from_batches([pa.ipc.read_record_batch(file.read(size), schema)])
