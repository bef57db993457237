"""Printing rows: aligned in a terminal, and as TSV for a file or another program."""

import logging
from itertools import islice

from rich.cells import cell_len

from flux.export.destination import standard_output
from flux.lines import printable
from flux.search.rows import Row, Rows, RowStream
from flux.tables import in_columns, write_table

log = logging.getLogger(__name__)

_ALIGNED_ROWS = 50_000  # a longer table comes in blocks, each with the header


def print_rows(rows: Rows | RowStream, raw_cells: bool = False) -> None:
    stream = standard_output()
    if stream.isatty():
        remaining, shown = iter(rows), 0
        while block := list(islice(remaining, _ALIGNED_ROWS)):
            stream.writelines(_aligned(rows.header, block))
            shown += len(block)
    else:
        shown = write_table(stream, rows.header, in_columns(rows.header, rows), "tsv", raw_cells)
    stream.flush()
    if not shown:
        log.info("Nothing matches.")
    elif shown < rows.total:
        total = f"{rows.total:,}" if rows.is_total_exact else f"at most {rows.total:,}"
        log.warning("These are %d of %s rows. --limit 0 prints all.", shown, total)


def _aligned(header: tuple[str, ...], rows: list[Row]) -> list[str]:
    columns = []
    for name in header:
        cells = [name, *(_readable(name, row[name]) for row in rows)]
        width = max(map(cell_len, cells))
        is_text = any(isinstance(row[name], str) for row in rows)
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        pairs = zip(cells, gaps, strict=True)
        columns.append([cell + gap if is_text else gap + cell for cell, gap in pairs])
    return ["  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True)]


def _readable(name: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    if isinstance(value, int) and name not in ("year", "first_year", "last_year"):
        return f"{value:,}"
    return "" if value is None else _one_line(str(value))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
