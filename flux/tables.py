"""The one writer of CSV and TSV, so that a value gives the same cell in every table.

Text from blogs must stay text when a spreadsheet opens the table, so a cell that would run as a
formula gets an apostrophe in front. `raw` leaves the apostrophe out, for R and pandas.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, TextIO

from flux.lines import printable

Dialect = Literal["csv", "tsv"]

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
# Signs alone are frequent tokens, and a negative number is read as itself. Neither can run.
_HARMLESS = re.compile(r"[-+=@]+|-[0-9]+(?:\.[0-9]+)?")
_TABS_AND_LINE_BREAKS = re.compile(r"[\t\n\r\x85\u2028\u2029]+")
_DECIMALS = 6
_AS_THEY_ARE = frozenset({int, type(None)})


def write_table(
    stream: TextIO,
    header: Iterable[str],
    rows: Iterable[Iterable[object]],
    dialect: Dialect = "csv",
    raw: bool = False,
) -> int:
    """Write the header, then each row as it comes, and return the number of rows."""
    table = TableWriter(stream, header, dialect, raw)
    count = 0
    for row in rows:
        table.write(row)
        count += 1
    return count


def in_columns(
    header: Sequence[str], records: Iterable[Mapping[str, object]]
) -> Iterator[list[object]]:
    """Records as rows for `write_table`. A column that a record lacks gives an empty cell."""
    return ([record.get(name) for name in header] for record in records)


class TableWriter:
    """A table for a caller that is handed its rows one by one. Others use `write_table`."""

    def __init__(
        self, stream: TextIO, header: Iterable[str], dialect: Dialect = "csv", raw: bool = False
    ) -> None:
        self._is_tsv = dialect == "tsv"
        self._raw = raw
        if self._is_tsv:
            self._writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        else:
            self._writer = csv.writer(stream)
        self.write(header)  # the names of columns can come from blogs too

    def write(self, row: Iterable[object]) -> None:
        cells = [cell if type(cell) in _AS_THEY_ARE else self._cell(cell) for cell in row]
        self._writer.writerow(cells)

    def _cell(self, value: object) -> object:
        if not isinstance(value, str):
            return _rounded(value) if isinstance(value, float) else value
        if value[:1].isalnum() and value.isprintable():  # as most are: no formula, and one line
            return value
        if self._is_tsv:  # `cut`, `grep` and `sort` need each row on one line
            value = _TABS_AND_LINE_BREAKS.sub(" ", value)
        return printable(value) if self._raw else safe_cell(value)


def safe_cell(text: str) -> str:
    """`text` made printable, with an apostrophe in front if a spreadsheet would run it."""
    return printable(f"'{text}" if is_formula(text) else text)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet could run a cell that holds `text`."""
    if text.lstrip()[:1] in _FORMULA_STARTS:
        return not _HARMLESS.fullmatch(text)
    return text.startswith(("\t", "\r"))


def _rounded(number: float) -> float:
    """Six decimals, but never fewer than three digits: a tiny share must not become 0."""
    if abs(number) < 0.0001:
        return float(f"{number:.3g}")
    return round(number, _DECIMALS)
