"""Holding the XML files within a workbook to the limits, before openpyxl builds anything."""

from typing import IO, Any
from xml.parsers import expat
from zipfile import ZipInfo

from detect.html_limits import NodeCount
from detect.limits import MAX_BYTES, MAX_CELL_TEXTS, MAX_DEPTH, MAX_LINE, MAX_ROWS, OverLimit
from seeds.zip_files import BoundedZip

_BLOCK = 1 << 18
_ROW, _CELL_TEXT = "row", "si"  # openpyxl empties these elements as it goes, and holds all others


class WorkbookZip(BoundedZip):
    """Reads each member through once before it hands it out. Raises `OverLimit`."""

    _checked: frozenset[str | ZipInfo] = frozenset()

    def open(self, name: str | ZipInfo, *_: Any, **__: Any) -> IO[bytes]:
        if name not in self._checked:
            with super().open(name) as stream:
                try:
                    _XmlCount().read(stream)
                except OverLimit as error:
                    raise OverLimit(f"is a workbook with {error}") from None
                except expat.ExpatError as error:
                    raise SyntaxError(error) from None  # as openpyxl's own parsers report it
            self._checked |= {name}
        return super().open(name)


class _XmlCount:
    """Counts what reading one XML file would hold in memory."""

    def __init__(self) -> None:
        self._outside = self._nodes = NodeCount()  # the latter is the row's, within a row
        self._depth = self._rows = 0
        self._characters = self._held_characters = 0  # since the last row began; before that

    def read(self, stream: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = self._refuse_entities
        fed = 0
        while block := stream.read(_BLOCK):
            parser.Parse(block)
            fed += len(block)
            if fed - parser.CurrentByteIndex > MAX_LINE:  # expat holds a tag until it ends
                raise OverLimit(f"a tag of more than {MAX_LINE:,} characters")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] in (_ROW, _CELL_TEXT) and self._nodes is self._outside:
            self._nodes, self._rows = NodeCount(), self._rows + 1
            self._held_characters += self._characters
            self._characters = 0
        self._depth += 1
        self._nodes.start(tag, attributes)
        self._text("".join(attributes.values()))
        if self._depth > MAX_DEPTH:
            raise OverLimit(f"elements nested more than {MAX_DEPTH:,} deep")
        if self._rows > MAX_ROWS:
            raise OverLimit(f"more than {MAX_ROWS:,} rows or different texts")

    def _end(self, tag: str) -> None:
        self._depth -= 1
        name = tag.rpartition(":")[2]
        if name in (_ROW, _CELL_TEXT):
            self._nodes = self._outside
        if name == _ROW:
            self._characters = 0

    def _text(self, text: str) -> None:
        self._characters += len(text)
        if self._characters > MAX_BYTES:
            raise OverLimit(f"a row of more than {MAX_BYTES >> 20} MiB")
        if self._characters + self._held_characters > MAX_CELL_TEXTS:
            raise OverLimit(f"more than {MAX_CELL_TEXTS:,} characters of text. Save it as CSV")

    def _refuse_entities(self, *_: object) -> None:
        raise OverLimit("a DOCTYPE, which no spreadsheet writes")
