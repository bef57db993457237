"""The rows of a list file, be it plain text, a delimited table, a workbook or OPML."""

import csv
import io
import logging
import re
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, starmap
from typing import IO, NamedTuple

from seeds.failures import BadFile
from seeds.text_reader import TextReader
from seeds.unpacking import Source, name_of, open_source, unpack

log = logging.getLogger(__name__)

SAMPLE = 100  # rows from which a file's layout is judged
SEPARATORS = "\t;,|"

_NO_LIST = "is not a list that flux can read: save it as UTF-8 text, CSV or xlsx"
_MAX_CELL_LINES = 200
_MAX_TEXT_LINES = 100_000  # of a row with a post and all its comments
_LONGEST_TEXT = 50_000_000  # characters
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|!--|opml|html|rss|urlset)", re.IGNORECASE)
# A `#` that fills a cell heads a column of numbers. Rows also begin with `#1`, and with a
# spreadsheet's errors, such as `#N/A` and `#¡REF!`. Fences and rules are Markdown's.
_COMMENT = re.compile(
    r"\s*(#(?![,;\t|][^\W\d][^/]*$|(?:\d[^,;\t|]*|[^\sa-zа-я,;|]+) ?[,;\t|])|// |```|:?---+:?\s*$)"
)
_HASHTAG = re.compile(r"#[^\s./]+(?: .*)?")
# In a lone URL, what follows a comma or semicolon goes on like a path or query, unlike a name.
_WHOLE_URL = re.compile(
    r"""[^\s;,|"]+/[^\s;,|"]*[;,|](?!\S*(?://|www\.))[^\s"]*(?:/|=[^\s"]*|\.html?|\.php)"""
    r"""|[^\s;,|"]+/[^\s;,|"]*[\w-],(?!\S*(?://|www\.))[^\s"]*[a-z][\w-]*/[^\s"]*"""
)


class Row(NamedTuple):
    line: int
    cells: list[str]


HeaderTest = Callable[[list[str]], bool]
CommentReader = Callable[[list[str]], None]  # is given the cells as they stand


def read_rows(
    source: Source,
    encoding: str | None = None,
    *,
    is_header: HeaderTest | None = None,
    on_comment: CommentReader | None = None,
) -> Iterator[tuple[int, Row]]:
    """The rows that are neither blank nor comments, each with the number of its sheet.

    In a table whose header `is_header` knows, that line shows the separator, and a cell can hold
    a whole text.
    """
    reader = TextReader(name_of(source), encoding)
    with open_source(source) as (head, stream):
        for sheet, table in enumerate(_tables(head, stream, reader, is_header)):
            for line, raw in table:
                cells = [cell.replace("\0", "").strip().strip("\ufeff\x1a") for cell in raw]
                if any(cells) and not _is_comment(cells):
                    yield sheet, Row(line, cells)
                elif cells and _HASHTAG.fullmatch(cells[0]) and "://" in "".join(cells[1:]):
                    log.warning("%s, line %d: skipped, as it begins with #.", reader.name, line)
                elif on_comment and any(cells):
                    on_comment(raw)


def _is_comment(cells: list[str]) -> bool:
    first = cells[0] or "".join(cells[1:2]).strip("#")
    return bool(
        _COMMENT.match(",".join(cells) if cells[0].startswith("#") and any(cells[1:]) else first)
    )


def _tables(
    head: bytes, stream: IO[bytes], reader: TextReader, is_header: HeaderTest | None
) -> Iterator[Iterable[Row]]:
    if head.startswith(b"PK\x03\x04"):
        yield from _zipped_tables(io.BytesIO(stream.read()), reader, is_header)
    elif reader.is_binary(head):
        raise BadFile(f"{reader.name} {_NO_LIST}")
    else:
        lines = reader.lines(stream)
        opening = list(islice(lines, SAMPLE))
        if _MARKUP.match("".join(opening)):
            yield _outlines("".join(chain(opening, lines)), reader.name)
        else:
            yield _text_rows(chain(opening, lines), is_header)


def _zipped_tables(
    content: io.BytesIO, reader: TextReader, is_header: HeaderTest | None
) -> Iterator[Iterable[Row]]:
    archive = zipfile.ZipFile(content)
    members = [m for m in archive.namelist() if not m.endswith("/") and "__MACOSX" not in m]
    if "xl/workbook.xml" in members:
        from seeds.workbooks import read_sheets  # openpyxl is slow to import

        yield from (starmap(Row, sheet) for sheet in read_sheets(content, reader.name))
    elif len(members) == 1 and not archive.getinfo(members[0]).flag_bits & 1:  # not encrypted
        yield from _tables(*unpack(archive.open(members[0])), reader, is_header)
    else:
        raise BadFile(f"{reader.name} {_NO_LIST}")


def _outlines(text: str, name: str) -> Iterator[Row]:
    """The feeds of an OPML file. Exports often hold a bare `&`, so the lenient parser reads it."""
    from lxml import etree

    root = etree.HTML(text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if root is None or root.find(".//opml") is None:
        raise BadFile(f"{name} is HTML or XML, not a list: `flux harvest dump` prints its URLs")
    for outline in root.iter("outline"):
        url = outline.get("htmlurl") or outline.get("xmlurl") or outline.get("url")
        if url or len(outline) == 0:  # otherwise it is a folder
            yield Row(outline.sourceline or 0, [url or outline.get("text", "")])


def _text_rows(text: Iterable[str], is_header: HeaderTest | None) -> Iterator[Row]:
    lines = enumerate(text, 1)
    sample, judged = [], []
    for number, line in lines:
        sample.append((number, line))
        if line.strip() and not _COMMENT.match(line):
            judged.append(line.strip(" \n"))
        if len(judged) == SAMPLE:
            break
    for line in judged if is_header else ():
        commonest = max(SEPARATORS, key=line.count)
        cells = [cell.strip(' "') for cell in line.split(commonest)]
        if is_header and len(cells) > 1 and is_header(cells):
            csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_TEXT))
            return _delimited_rows(chain(sample, lines), commonest, _MAX_TEXT_LINES)
    separator = _separator(judged)
    if separator is None:
        return (Row(number, [line]) for number, line in chain(sample, lines))
    return _delimited_rows(chain(sample, lines), separator, _MAX_CELL_LINES)


def _separator(lines: list[str]) -> str | None:
    """The character that parts most lines, if it parts at least half of them."""
    unquoted = [re.sub(r'"[^"]*"', '""', line) for line in lines if not is_one_url(line)]
    found = Counter(s for line in unquoted for s in SEPARATORS if s in line)
    best = max(SEPARATORS, key=found.__getitem__)
    return best if found[best] and 2 * found[best] >= len(lines) else None


def is_one_url(text: str) -> bool:
    """Tell `blog.org/a,b/` and `blog.org/;jsessionid=1` from `blog.org/;Anna`."""
    return len(text) < 2000 and _WHOLE_URL.fullmatch(text) is not None


def _delimited_rows(
    lines: Iterator[tuple[int, str]], separator: str, most_lines: int
) -> Iterator[Row]:
    """Like `csv.reader`, but a stray quotation mark cannot swallow the rows below it."""
    ahead = deque(islice(lines, 1))

    def from_here() -> Iterator[str]:
        yield from (text for _, text in ahead)
        for numbered in islice(lines, most_lines - len(ahead)):
            ahead.append(numbered)
            yield numbered[1]

    while ahead:
        number, line = ahead[0]
        cells, used = line.split(separator), 1
        if '"' in line and not _COMMENT.match(line):
            reader = csv.reader(
                from_here(), delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                cells, used = next(reader), reader.line_num
            except csv.Error:
                cells = [cell.strip().strip('"') for cell in cells]
        yield Row(number, cells)
        for _ in range(used):
            ahead.popleft()
        if not ahead:
            ahead.extend(islice(lines, 1))
