"""Tables that hold data, told apart from those that only place things on the page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import pairwise, takewhile

from extract.markup.tree import Element
from extract.structured.dom import text_of

MAX_CELLS = 200_000  # after spans are filled in
MAX_TEXT = 16 << 20

_PROSE = 500  # characters in the average cell from which a table is columns of text
_LINK_FARM = 0.9  # share of cells that are nothing but a link
_DAY = re.compile(r"\s*(\d\d?)\b")


class Layout(StrEnum):
    """Why a table is not relational."""

    DECLARED = auto()  # role="presentation"
    NESTED = auto()  # it holds other tables
    SMALL = auto()  # fewer than two rows or columns with text
    FORM = auto()
    CALENDAR = auto()
    LINKS = auto()
    PROSE = auto()
    OVERSIZED = auto()


@dataclass(frozen=True, slots=True)
class Table:
    caption: str | None
    header: list[str] | None  # one label for each column
    rows: list[list[str]]  # all equally long; a cell that spans is repeated


@dataclass(frozen=True, slots=True, eq=False)
class _Cell:
    element: Element
    text: str


_Grid = list[list[_Cell | None]]


def read_table(table: Element) -> Table | Layout:
    """The data in a `table` element, or why it holds none."""
    if table.get("role") in ("presentation", "none"):
        return Layout.DECLARED
    if table.find(".//table") is not None:
        return Layout.NESTED
    if (grid := _grid(table)) is None:
        return Layout.OVERSIZED
    if reason := _layout(grid := _without_blanks(grid)):
        return reason
    caption = _caption(table)
    if len(grid) > 2 and len(set(grid[0])) == 1 and not caption:  # a title across all columns
        caption = _texts(grid.pop(0))[0]
    depth = _header_depth(grid)
    header = [_label(column) for column in zip(*grid[:depth], strict=True)]
    return Table(caption, header or None, [_texts(row) for row in grid[depth:]])


def _grid(table: Element) -> _Grid | None:
    rows = list(table.iter("tr"))
    grid: _Grid = [[] for _ in rows]
    cells = characters = 0
    for top, row in enumerate(rows):
        left = 0
        for element in _cells(row):
            while left < len(grid[top]) and grid[top][left] is not None:
                left += 1
            cell = _Cell(element, text_of(element, _image_text))
            width = _span(element, "colspan")
            for line in grid[top : top + _span(element, "rowspan")]:
                cells += max(width, left + width - len(line))
                characters += width * len(cell.text)
                line += [None] * (left + width - len(line))
                line[left : left + width] = [cell] * width
            if cells > MAX_CELLS or characters > MAX_TEXT:
                return None
    width = max(map(len, grid), default=0)
    if width * len(grid) > MAX_CELLS:
        return None
    return [line + [None] * (width - len(line)) for line in grid]


def _cells(row: Element) -> Iterator[Element]:
    """A row's cells, even where a `form` or `font` has come between them."""
    return (cell for cell in row.iter("td", "th") if next(cell.iterancestors("tr")) is row)


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*(\d{1,9})", cell.get(name, ""))
    return min(max(int(digits[1]), 1), 1000) if digits else 1


def _image_text(image: Element) -> str:
    """WordPress turns ✅ and its like into images."""
    return image.get("alt", "") if re.search("emoji|smiley", image.get("class", "")) else ""


def _without_blanks(grid: _Grid) -> _Grid:
    """Drop rows and columns without text, and columns that only continue a span."""
    columns = list(zip(*(row for row in grid if any(_texts(row))), strict=True))
    kept = [
        column
        for number, column in enumerate(columns)
        if any(
            cell and cell.text and (not number or cell is not columns[number - 1][row])
            for row, cell in enumerate(column)
        )
    ]
    return [list(row) for row in zip(*kept, strict=True)]


def _layout(grid: _Grid) -> Layout | None:
    cells = list(dict.fromkeys(cell for row in grid for cell in row if cell))
    filled = [cell for cell in cells if cell.text]
    full_rows = [row for row in grid if len({cell for cell in row if cell and cell.text}) > 1]
    if len(full_rows) < 2:
        return Layout.SMALL
    if sum(1 for cell in cells if _has_field(cell)) * 4 >= len(cells):
        return Layout.FORM
    if _is_calendar(grid, filled):
        return Layout.CALENDAR
    worded = [cell for cell in filled if not re.fullmatch(r"\W*\d{0,3}\W*", cell.text)]
    is_list = len(worded) == len(filled) or len(grid[0]) == 2
    if worded and is_list and len(list(filter(_is_link, worded))) >= _LINK_FARM * len(worded):
        return Layout.LINKS
    if sum(len(cell.text) for cell in filled) > _PROSE * len(filled) and not _header_depth(grid):
        return Layout.PROSE
    return None


def _has_field(cell: _Cell) -> bool:
    fields = cell.element.iter("input", "textarea", "select")
    return any(field.get("type") not in ("hidden", "checkbox") for field in fields)


def _is_link(cell: _Cell) -> bool:
    return sum(len(text_of(link)) for link in cell.element.iter("a")) >= 0.9 * len(cell.text)


def _is_calendar(grid: _Grid, filled: list[_Cell]) -> bool:
    """Seven columns, or eight with the week's number, in which the days count up."""
    if len(grid[0]) not in (7, 8):
        return False
    starts = (" ".join(map(str, cell.element.itertext())) for cell in filled)
    days = [int(day[1]) for day in map(_DAY.match, starts) if day]
    return sum(1 for day, later in pairwise(days) if later == day + 1) >= 20


def _header_depth(grid: _Grid) -> int:
    """How many of the first rows label the columns."""
    marked = len(list(takewhile(_is_marked_as_header, grid)))
    if marked:
        return marked if marked < len(grid) else 1
    first, rest = grid[0], grid[1:]
    if _is_bold(first) and not all(map(_is_bold, rest)):
        return 1
    # Words above columns of numbers; two columns are too often an attribute and its value.
    numeric = [
        bool(re.match(r"\W*\d", top))
        for top, *column in zip(*map(_texts, grid), strict=True)
        if all(re.match(r"\W*\d", text) for text in column)
    ]
    return int(len(rest) > 1 and bool(numeric) and not any(numeric))


def _is_marked_as_header(row: list[_Cell | None]) -> bool:
    elements = [cell.element for cell in row if cell and cell.text]
    return all(element.tag == "th" for element in elements) or all(
        next(element.iterancestors("thead", "table")).tag == "thead" for element in elements
    )


def _is_bold(row: list[_Cell | None]) -> bool:
    return all(
        any(text_of(bold) == cell.text for bold in cell.element.iter("th", "b", "strong"))
        for cell in row
        if cell and cell.text
    )


def _label(column: tuple[_Cell | None, ...]) -> str:
    return " / ".join(dict.fromkeys(cell.text for cell in column if cell and cell.text))


def _texts(row: list[_Cell | None]) -> list[str]:
    return [cell.text if cell else "" for cell in row]


def _caption(table: Element) -> str | None:
    caption, parent = table.find("caption"), table.getparent()
    if caption is None and parent is not None and parent.tag == "figure":
        caption = parent.find("figcaption")
    return None if caption is None else text_of(caption) or None
