"""URL lists as people save them."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice
from operator import itemgetter

from seeds.rows import SAMPLE, CommentReader, Row, is_one_url, read_rows
from seeds.typed_urls import BadUrl, parse_url
from seeds.unpacking import Source, name_of
from seeds.url_column import EXPLICIT, is_heading, score, url_columns

log = logging.getLogger(__name__)

_BULLET = re.compile(r"(?:[-*•–]|\d+[.)]?)\s+")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\((\S+)\)")
_STOPS = "，；、。：｜،؛"  # of other scripts; they can also stand inside a slug
_NEXT_URL = re.compile(
    rf"\s+|[;,|{_STOPS}](?=https?://|www\.)|(?<=/)[{_STOPS}]"
    rf"|(?<=[!-~])[{_STOPS}](?![^\s{_STOPS}]*/(?:[\s{_STOPS}]|$))"
)


@dataclass(frozen=True, slots=True)
class Rejected:
    """A line that gave no URL."""

    line: int  # from 1; a row of a workbook
    text: str
    cause: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}: {self.text[:200]!r}"


def read_list(
    source: Source, encoding: str | None = None, on_comment: CommentReader | None = None
) -> Iterator[str | Rejected]:
    """Every URL of a list, in order and with repeats. Raises `BadFile` if it is no list at all.

    Only blank lines, comments, a header and the titles above a header pass without a word.
    """
    for _, sheet in groupby(read_rows(source, encoding, on_comment=on_comment), key=itemgetter(0)):
        rows: Iterator[Row] = map(itemgetter(1), sheet)
        sample = list(islice(rows, SAMPLE))
        header, sample = _split_header(sample)
        names = [cell.casefold() for cell in header]
        column, *rivals = url_columns(names, sample)
        if rivals and (header or len(sample) > 1):
            log.warning(
                "%s has several columns of URLs, and column %d is read. Head another with 'url' to"
                " choose it.", name_of(source), column + 1,
            )  # fmt: skip
        for row in chain(sample, rows):
            if row.cells == header:  # of a second file, joined to the first
                continue
            if "wordpress" in names and "blog" in names:
                yield _detected_blog(row, dict(zip(names, row.cells, strict=False)), column)
            elif header and len(header) > 1:
                yield from _urls_in(row, _cell(row, column))
            else:
                yield from _urls_in(row, *_likely_cells(row, column, alone=len(sample) == 1))


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows below it."""
    start = next((n for n, row in enumerate(rows) if any(map(score, row.cells))), len(rows))
    above = list(enumerate(rows[:start]))
    named = [n for n, row in above if any(map(is_heading, row.cells))]
    wide = [n for n, row in above if sum(map(bool, row.cells)) > 1]
    found = [n for n in named if n in wide][:1] or wide[:1] or named[-1:]
    if not found or any("://" in cell for cell in rows[found[0]].cells):
        return [], rows
    if len(wide) == len(rows) and not named:  # no URL so far, so nothing says what a header is
        return [], rows
    return rows[found[0]].cells, rows[found[0] + 1 :]


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _likely_cells(row: Row, column: int, *, alone: bool) -> list[str]:
    """Without a header the URL may change its column, and a lone row may be a list itself."""
    cell = _cell(row, column)
    if len(row.cells) == 1:
        return row.cells
    if alone or not score(cell):
        least = max(score(cell), 1) if alone else 2
        return [other for other in row.cells if score(other) >= least] or [cell]
    return [cell]


def _detected_blog(row: Row, fields: dict[str, str], column: int) -> str | Rejected:
    """A row of `flux detect`. Its blog is only a guess unless the answer is yes."""
    url, answer = _cell(row, column), fields.get("wordpress", "").casefold()
    if answer == "no":
        return Rejected(row.line, url, "not WordPress")
    return _parsed(row.line, (answer == "yes" and fields.get("blog")) or url)


def _urls_in(row: Row, *cells: str) -> Iterator[str | Rejected]:
    for cell in cells:
        if not cell:
            yield Rejected(row.line, ", ".join(filter(None, row.cells)), "the URL's cell is empty")
        else:
            yield from (_parsed(row.line, text) for text in _candidates(cell, len(row.cells) == 1))


def _candidates(cell: str, whole_line: bool) -> list[str]:
    """The URLs in a cell, without the bullets and notes around them; else the cell itself."""
    text = _MARKDOWN_LINK.sub(r" \1 ", cell).partition(" #")[0].strip()
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    words = [word.rstrip(",;") for word in _NEXT_URL.split(text) if word]
    if whole_line and len(words) == 1 and not is_one_url(words[0]):
        words = [part for part in re.split(r"[;|]|(?<=/),", words[0]) if part]
    if len(words) == 1:
        return words
    if all(map(score, words)):
        return words or [cell]
    certain = [word for word in words if EXPLICIT.search(word)]
    return certain or (words[:1] if score(words[0]) else [cell])


def _parsed(line: int, text: str) -> str | Rejected:
    try:
        return parse_url(text)
    except BadUrl as error:
        return Rejected(line, text, str(error))
