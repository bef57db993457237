"""What a plot of counts shows: its series, and which of their points rest on too little text."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean
from typing import Any, NamedTuple, Self

from flux.corpus.texts.facets import TIMES
from flux.errors import UsageError

Row = Mapping[str, Any]
Counted = Mapping[str, Sequence[Row]]

MOST_SERIES = 6
THIN_SHARE = 0.1  # of the tokens that the series has in an average row
_ROOM_FOR_INTERVALS = 1.6  # the axis ends at most so many times as high as the highest rate


class Series(NamedTuple):
    name: str
    query: str  # its key among the counts
    rows: list[Row]
    least_tokens: float

    def is_thin(self, row: Row) -> bool:
        """Whether a single hit could make this row's rate the highest of all."""
        return bool(row["tokens"] < self.least_tokens)


@dataclass(frozen=True, slots=True)
class Plotted:
    columns: tuple[str, ...]  # that the counts go by
    axis: str  # the one of them that runs along the axis
    series: list[Series]
    omitted: int  # series with fewer hits, for which there is no room

    @classmethod
    def of(cls, counts: Counted) -> Self:
        """In a cross-table, a time or else the first column is the axis; the rest make series."""
        check_plottable(len(counts))
        columns = _columns_of(counts)
        axis = next((name for name in columns if name in TIMES), columns[0])
        grouped: dict[tuple[str, tuple[Any, ...]], list[Row]] = defaultdict(list)
        hits: Counter[tuple[str, tuple[Any, ...]]] = Counter()
        for query, rows in counts.items():
            for row in rows:
                key = query, tuple(row[name] for name in columns if name != axis)
                grouped[key].append(row)
                hits[key] += row["hits"]
        chosen = {key for key, _ in hits.most_common(MOST_SERIES)}
        series = [
            Series(_name(*key), key[0], rows, THIN_SHARE * fmean(row["tokens"] for row in rows))
            for key, rows in grouped.items()
            if key in chosen
        ]
        return cls(columns, axis, series, len(grouped) - len(series))

    def values_of(self, row: Row) -> Any:
        """What a row is counted by: one value, or in a cross-table several."""
        values = tuple(row[name] for name in self.columns)
        return values if len(values) > 1 else values[0]


def check_plottable(queries: int) -> None:
    if queries > MOST_SERIES:
        raise UsageError(f"A plot tells {MOST_SERIES} queries apart, and these are {queries}.")


def highest_shown(points: Sequence[tuple[Series, Row]]) -> float:
    """Where the axis of rates ends. Neither a thin row nor one wide interval flattens the rest."""
    solid = [row for series, row in points if not series.is_thin(row)]
    rows = solid if any(row["hits"] for row in solid) else [row for _, row in points]
    rate, bound = (max(row[name] for row in rows) for name in ("per_million", "per_million_high"))
    return float(min(bound, _ROOM_FOR_INTERVALS * rate) or min(r["per_million_high"] for r in rows))


def value_name(value: object) -> str:
    return "(none)" if value is None else str(value)


def _columns_of(counts: Counted) -> tuple[str, ...]:
    firsts = (rows[0] for rows in counts.values() if rows)
    found = sorted({tuple(takewhile("hits".__ne__, row)) for row in firsts})
    if len(found) > 1:
        kinds = " and by ".join(", ".join(columns) for columns in found)
        raise UsageError(f"One plot cannot show counts by {kinds}.")
    if not found:
        raise UsageError("There is nothing to plot: the counts have no rows.")
    return found[0]


def _name(query: str, values: tuple[Any, ...]) -> str:
    return f"{query}: {', '.join(map(value_name, values))}" if values else query
