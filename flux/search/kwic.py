"""Hits as concordance lines or as records."""

import os
from collections.abc import Iterable
from dataclasses import asdict, fields
from operator import attrgetter
from typing import Literal, TextIO
from unicodedata import category, east_asian_width

from flux.lines import json_line
from flux.search.hits import Hit
from flux.tables import write_table


def write_hits(
    hits: Iterable[Hit],
    format: Literal["txt", "csv", "tsv", "jsonl"],
    context: int,
    stream: TextIO,
    raw_cells: bool = False,
) -> int:
    """Write `hits`, and return their number."""
    if format == "csv" or format == "tsv":
        header = [field.name for field in fields(Hit)]
        count = write_table(stream, header, map(attrgetter(*header), hits), format, raw_cells)
    else:
        bold = stream.isatty() and not os.environ.get("NO_COLOR")
        count = 0
        for hit in hits:
            if format == "jsonl":
                stream.write(json_line(asdict(hit)))
            else:
                stream.write(_aligned(hit, context, bold=bold))
            count += 1
    stream.flush()
    return count


def _aligned(hit: Hit, context: int, *, bold: bool) -> str:
    """The text as it stands, with the match at the same column in every line."""
    left, right = fitted(hit.left[::-1], context)[::-1], fitted(hit.right, context)
    match = f"\x1b[1m{hit.match}\x1b[0m" if bold else hit.match
    notes = {
        f"modified {hit.modified_later}": hit.modified_later,
        "doubtful date": hit.doubtful_date,
        "quoted": hit.quoted,
    }
    warnings = "".join(f"  [{note}]" for note, applies in notes.items() if applies)
    return f"{left}{match}{right}  {(hit.date or '')[:10]:10}  {hit.url or hit.id}{warnings}\n"


def fitted(text: str, columns: int) -> str:
    """`text`, cut or padded to take so many columns of a terminal."""
    for position, character in enumerate(text):
        wide = east_asian_width(character) in "WF"
        width = 0 if category(character) in ("Mn", "Me", "Cf") else 1 + wide
        if width > columns:
            return text[:position] + " " * columns
        columns -= width
    return text + " " * columns
