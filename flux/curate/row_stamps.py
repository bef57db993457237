"""The column by which a table that flux wrote knows its own cells when it is imported.

The corpus may have changed in between, so to differ from the corpus does not show that a cell was
edited. A row's stamp has a short hash of each cell that could decide something. It survives the
deleting and moving of columns, and what a spreadsheet does to cells by itself.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import blake2b

from flux.corpus.curation import ALL_FIELDS
from flux.lines import printable

ROW_STAMP = "row_stamp"
_NUMBER = re.compile(r"[-+]?\d{1,15}([.,]\d+)?", re.ASCII)
_FIRST_MINUTE = "0000-01-01T00:00"


def row_stamp(cells: Mapping[str, object], own_columns: Iterable[str] = ()) -> str:
    """The stamp of a row's fields, and of its `own_columns`."""
    names = dict.fromkeys((*ALL_FIELDS, *own_columns))
    hashes = [_hash(name, str(cells[name])) for name in names if cells.get(name)]
    if date := cells.get("date"):
        hashes.append(_hash("", minute_of(str(date))))
    return "-".join(["s", *hashes])  # which no spreadsheet takes for a number


def is_stamp(cell: str) -> bool:
    return bool(re.fullmatch(r"s(-[0-9a-f]{6})*", cell))


def has_cell(stamp: str, name: str, cell: str) -> bool:
    """Whether the row had this cell when it was stamped."""
    return any(_hash(name, reading) in stamp for reading in _readings(cell))


def has_minute(stamp: str, date: str) -> bool:
    """Like `has_cell`, for a date that a spreadsheet has filled up, or stripped of its seconds."""
    return _hash("", minute_of(date)) in stamp


def minute_of(date: str) -> str:
    return date[: len(_FIRST_MINUTE)] + _FIRST_MINUTE[len(date) :]


def _readings(cell: str) -> Iterator[str]:
    yield cell
    with suppress(UnicodeError):  # Excel opens UTF-8 without a signature as this
        yield cell.encode("cp1252").decode()


def _hash(name: str, cell: str) -> str:
    text = " ".join(printable(cell).split())
    if name == "date":  # R and pandas write the same moment in their own forms and time zones
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text)
            text = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat()
    elif _NUMBER.fullmatch(text):  # 007 is saved as 7
        text = repr(float(text.replace(",", ".")))
    elif text in ("TRUE", "FALSE", "True", "False"):
        text = text.lower()
    return blake2b(f"{name}={text}".encode(errors="replace"), digest_size=3).hexdigest()
