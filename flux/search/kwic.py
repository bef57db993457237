"""Hits as concordance lines or as records."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from itertools import chain, islice
from operator import attrgetter
from typing import Literal, TextIO
from unicodedata import category, east_asian_width

from flux.lines import json_line, printable
from flux.search.hits import Hit
from flux.tables import Dialect, write_table


def write_hits(
    hits: Iterable[Hit],
    format: Literal["txt", "csv", "tsv", "jsonl"],
    context: int | str,
    stream: TextIO,
    raw_cells: bool = False,
) -> int:
    """Write `hits`, and return their number."""
    if format == "csv" or format == "tsv":
        count = _write_records(iter(hits), format, stream, raw_cells)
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


def _write_records(hits: Iterator[Hit], format: Dialect, stream: TextIO, raw_cells: bool) -> int:
    """Labels come first, where a coder sees them beside the text."""
    names = [field.name for field in fields(Hit) if field.name != "labels"]
    first = list(islice(hits, 1))
    header = [*(first[0].labels if first else ()), *names]
    cells_of = attrgetter(*names)
    rows = ((*hit.labels.values(), *cells_of(hit)) for hit in chain(first, hits))
    return write_table(stream, header, rows, format, raw_cells)


def _aligned(hit: Hit, context: int | str, *, bold: bool) -> str:
    """The match is at the same column in every line, unless the lines are whole sentences."""
    left, right, source = hit.left, hit.right, f"— {hit.citation}"
    if isinstance(context, int):
        left, right = fitted(left[::-1], context)[::-1], fitted(right, context)
        source = f"{(hit.date or '')[:10]:10}  {hit.url or hit.id}"
    match = f"\x1b[1m{hit.match}\x1b[0m" if bold else hit.match
    notes = {
        f"modified {hit.modified_later}": hit.modified_later,
        "doubtful date": hit.doubtful_date,
        "quoted": hit.quoted,
        **{printable(f"{name}: {label}"): label for name, label in hit.labels.items()},
    }
    warnings = "".join(f"  [{note}]" for note, applies in notes.items() if applies)
    return f"{left}{match}{right}  {source}{warnings}\n"


def fitted(text: str, columns: int) -> str:
    """`text`, cut or padded to take so many columns of a terminal."""
    for position, character in enumerate(text):
        wide = east_asian_width(character) in "WF"
        width = 0 if category(character) in ("Mn", "Me", "Cf") else 1 + wide
        if width > columns:
            return text[:position] + " " * columns
        columns -= width
    return text + " " * columns
