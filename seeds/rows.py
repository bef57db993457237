"""The rows of a list file, be it plain text, a delimited table, a workbook or OPML."""

import csv
import logging
import re
import shutil
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, starmap
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from zipfile import ZipFile

from detect.limits import MAX_BYTES, MAX_LINE, Expansion, OverLimit, require_shallow
from seeds.failures import BadFile
from seeds.text_reader import TextReader
from seeds.unpacking import Source, name_of, open_source, unpack
from seeds.zip_files import BoundedZip

log = logging.getLogger(__name__)

SAMPLE = 100  # rows from which a file's layout is judged
SEPARATORS = "\t;,|"

_NO_LIST = "is not a list that flux can read: save it as UTF-8 text, CSV or xlsx"
_MAX_CELL_LINES = 200
_MAX_TEXT_LINES = 100_000  # of a row with a post and all its comments
_MAX_SAMPLED = 10_000  # lines, with the blank ones and comments
_MAX_REREADS = 10  # of the longest row, in search of a closing quotation mark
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
    reader, expansion = TextReader(name_of(source), encoding), Expansion()
    with open_source(source, expansion) as (head, stream):
        for sheet, table in enumerate(_tables(head, stream, reader, is_header, expansion)):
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
    head: bytes,
    stream: IO[bytes],
    reader: TextReader,
    is_header: HeaderTest | None,
    expansion: Expansion,
    depth: int = 0,
) -> Iterator[Iterable[Row]]:
    if head.startswith(b"PK\x03\x04"):
        require_shallow(depth + 1)
        with TemporaryFile() as copy:  # a ZIP file's directory is at its end
            shutil.copyfileobj(stream, copy)
            archive = BoundedZip(copy, expansion)
            if "xl/workbook.xml" in archive.namelist():
                from seeds.workbooks import read_sheets  # openpyxl is slow to import

                sheets = read_sheets(copy, reader.name, expansion)
                yield from (starmap(Row, sheet) for sheet in sheets)
            else:
                head, member = unpack(_only_member(archive, reader.name), expansion)
                yield from _tables(head, member, reader, is_header, expansion, depth + 1)
    elif reader.is_binary(head):
        raise BadFile(f"{reader.name} {_NO_LIST}")
    else:
        lines = reader.lines(stream)
        opening = list(_up_to(islice(lines, SAMPLE), MAX_LINE))
        if _MARKUP.match("".join(opening)):
            yield _outlines("".join(_up_to(chain(opening, lines), MAX_BYTES)), reader.name)
        else:
            yield _text_rows(chain(opening, lines), is_header)


def _only_member(archive: ZipFile, name: str) -> IO[bytes]:
    members = [m for m in archive.namelist() if not m.endswith("/") and "__MACOSX" not in m]
    if len(members) != 1 or archive.getinfo(members[0]).flag_bits & 1:  # which means encrypted
        raise BadFile(f"{name} {_NO_LIST}")
    return archive.open(members[0])


def _up_to(lines: Iterable[str], characters: int) -> Iterator[str]:
    """The first lines, ending with the one that takes them past so many characters."""
    for line in lines:
        yield line
        characters -= len(line)
        if characters < 0:
            return


def _outlines(text: str, name: str) -> Iterator[Row]:
    """The feeds of an OPML file. Exports often hold a bare `&`, so the lenient parser reads it."""
    from lxml import etree

    from detect.html_limits import parse_html

    try:
        root = parse_html(text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    except OverLimit as error:
        raise OverLimit(f"has {error}") from None
    if root is None or root.find(".//opml") is None:
        raise BadFile(f"{name} is HTML or XML, not a list: `flux harvest dump` prints its URLs")
    if len(text) > MAX_BYTES:
        raise OverLimit(f"is an OPML file of more than {MAX_BYTES >> 20} MiB")
    for outline in root.iter("outline"):
        url = outline.get("htmlurl") or outline.get("xmlurl") or outline.get("url")
        if url or len(outline) == 0:  # otherwise it is a folder
            yield Row(outline.sourceline or 0, [url or outline.get("text", "")])


def _text_rows(text: Iterator[str], is_header: HeaderTest | None) -> Iterator[Row]:
    sample, judged = [], []
    for line in _up_to(islice(text, _MAX_SAMPLED), MAX_LINE):
        sample.append(line)
        if line.strip() and not _COMMENT.match(line):
            judged.append(line.strip(" \n"))
        if len(judged) == SAMPLE:
            break
    lines = enumerate(chain(sample, text), 1)
    for line in judged if is_header else ():
        commonest = max(SEPARATORS, key=line.count)
        cells = [cell.strip(' "') for cell in line.split(commonest)]
        if is_header and len(cells) > 1 and is_header(cells):
            csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
            return _delimited_rows(lines, commonest, _MAX_TEXT_LINES)
    separator = _separator(judged)
    if separator is None:
        return (Row(number, [line]) for number, line in lines)
    return _delimited_rows(lines, separator, _MAX_CELL_LINES)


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

    reread = 0  # lines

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
                _up_to(from_here(), MAX_BYTES),
                delimiter=separator,
                skipinitialspace=True,
                strict=True,
            )
            try:
                cells, used = next(reader), reader.line_num
            except csv.Error:
                cells = [cell.strip().strip('"') for cell in cells]
                reread += max(0, reader.line_num - _MAX_CELL_LINES)
            if reread > _MAX_REREADS * _MAX_TEXT_LINES:
                raise OverLimit(f"has too many unpaired quotation marks, as in line {number:,}")
        yield Row(number, cells)
        for _ in range(used):
            ahead.popleft()
        if not ahead:
            ahead.extend(islice(lines, 1))
