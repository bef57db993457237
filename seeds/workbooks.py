"""The cells of an xlsx workbook, at the cost of those that are filled.

openpyxl's own sheets make an object for every place up to the farthest cell, merged range or
link, which can be billions. So its parser is used directly.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet._reader import WorkSheetParser

from detect.limits import MAX_BYTES, Expansion, OverLimit
from seeds.failures import BadFile
from seeds.workbook_limits import WorkbookZip

_NEAR_COLUMNS = 64  # beyond these, empty columns are closed up

Sheet = Iterator[tuple[int, list[str]]]  # rows, with their numbers


def read_sheets(content: IO[bytes], name: str, expansion: Expansion) -> Iterator[Sheet]:
    """`expansion` has counted the workbook's files. The texts of its cells are added to it."""
    with _reading(name):
        book = ExcelReader(content, read_only=True, data_only=True, keep_links=False)
        book.archive = WorkbookZip(content, Expansion())
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book.read_manifest()
            book.read_strings()
            book.read_workbook()
            apply_stylesheet(book.archive, book.wb)  # which tells dates from numbers
        paths = [relation.target for _, relation in book.parser.find_sheets()]
    for path in paths:
        yield _rows(book, path, name, expansion)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, ValueError, TypeError, SyntaxError, AttributeError, RuntimeError) as error:
        raise BadFile(f"{name}: the workbook is damaged ({error})") from error


def _rows(book: Any, path: str, name: str, expansion: Expansion) -> Sheet:
    far: dict[int, int] = {}
    with _reading(name):
        links = _links(book, path)
        for number, cells in _filled(_parser(book, path)):
            texts = {}
            for column, text in cells:
                # A link outlives edits to its cell, so a visible URL counts for more.
                text = text if "://" in text else links.get((number, column), text)
                if column > _NEAR_COLUMNS:
                    column = far.setdefault(column, _NEAR_COLUMNS + len(far) + 1)
                texts[column] = text
            size = sum(map(len, texts.values()))  # many cells can share one stored text
            if size > MAX_BYTES:
                raise OverLimit(f"is a workbook with a row of more than {MAX_BYTES >> 20} MiB")
            expansion.add(size)
            yield number, [texts.get(column, "") for column in range(1, max(texts) + 1)]


def _parser(book: Any, path: str) -> Any:
    return WorkSheetParser(
        book.archive.open(path),
        book.shared_strings,
        data_only=True,
        epoch=book.wb.epoch,
        date_formats=book.wb._date_formats,
    )


def _filled(parser: Any) -> Iterator[tuple[int, list[tuple[int, str]]]]:
    parser.parse_extensions = parser.parse_formatting = lambda element: None  # they only warn
    for number, cells in parser.parse():
        parser.row_dimensions.clear()
        if filled := [(c["column"], str(c["value"])) for c in cells if c["value"] is not None]:
            yield number, filled


def _links(book: Any, path: str) -> dict[tuple[int, int], str]:
    """The targets behind cells. A sheet lists them last, so it is read once for them alone."""
    if get_rels_path(path) not in book.valid_files:
        return {}
    relations = get_dependents(book.archive, get_rels_path(path))
    targets = {each.id: each.Target for each in relations if each.Type.endswith("/hyperlink")}
    parser = _parser(book, path)
    for _ in _filled(parser) if targets else ():
        pass
    return {
        coordinate_to_tuple(link.ref.partition(":")[0]): targets[link.id]
        for link in parser.hyperlinks.hyperlink
        if link.id in targets
    }
