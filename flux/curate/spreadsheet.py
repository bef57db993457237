"""A table that a user has edited, as rows with named cells."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import eq, itemgetter
from pathlib import Path

from flux.curate.fields import column_name
from flux.errors import UsageError
from flux.tables import safe_cell
from seeds.failures import SeedError
from seeds.rows import Row, read_rows

Cells = dict[str, str]


def named_rows(
    path: str | os.PathLike[str], needed: Collection[str], encoding: str | None
) -> Iterator[tuple[str, Cells]]:
    """Each row, and how a message names it. The header is the first with a `needed` column."""
    path, has_header = Path(path), False
    if not path.exists():
        raise UsageError(f"{path} does not exist.")

    def is_header(cells: list[str]) -> bool:
        return any(column_name(cell) in needed for cell in cells)

    try:
        for _, rows in groupby(read_rows(path, encoding, is_header=is_header), itemgetter(0)):
            header: list[str] = []
            for _, row in rows:
                if header and not _repeats(header, row.cells):
                    yield f"{path}, line {row.line}", _cells(header, row, path)
                elif is_header(row.cells):
                    header, has_header = _checked(list(map(column_name, row.cells)), path), True
    except SeedError as error:
        raise UsageError(str(error)) from None
    if not has_header:
        raise UsageError(f"{path} has no header with a column {' or '.join(needed)}.")


def _repeats(header: list[str], cells: list[str]) -> bool:
    """As when two tables were joined."""
    return len(header) == len(cells) and all(map(eq, header, map(column_name, cells)))


def _checked(names: list[str], path: Path) -> list[str]:
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise UsageError(f"{path} has two columns {twice[0]!r}. Delete or rename one.")
    return names


def _cells(header: list[str], row: Row, path: Path) -> Cells:
    for place, cell in enumerate(row.cells):
        if cell and not "".join(header[place : place + 1]):
            raise UsageError(f"{path}, line {row.line}: {cell!r} is in a column without a name.")
    cells = dict.fromkeys(header, "") | dict(zip(header, map(_as_typed, row.cells), strict=False))
    return {name: cell for name, cell in cells.items() if name}


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if safe_cell(cell[1:]) == cell else cell
