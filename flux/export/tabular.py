"""CSV and Parquet: a row for each text."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import TextIO

from extract.spans import SPAN_KINDS, Span, joined
from flux.corpus.texts.text import (
    COLUMNS,
    COMMENT_COLUMNS,
    LIST_COLUMNS,
    NUMBER_COLUMNS,
    Text,
    flat,
)
from flux.curate.row_stamps import ROW_STAMP, row_stamp
from flux.export.job import ExportJob
from flux.tables import in_columns, is_formula, write_table

_GROUP_ROWS = 1000
_GROUP_CHARACTERS = 4_000_000
_TYPED_DATES = {"datetime": "date", "modified_datetime": "modified"}


def column_order(job: ExportJob, *own: str) -> list[str]:
    """A format's own columns follow `drop`, so that no newer column moves an older one."""
    place = COLUMNS.index("drop") + 1
    return [*COLUMNS[:place], *own, *job.columns[place:]]


def metadata_cells(text: Text) -> dict[str, str]:
    return {name: flat(value) for name, value in text.metadata().items()}


def spans_cell(spans: list[Span], shift: int = 0) -> str:
    return "|".join([f"[{start + shift},{end + shift}]" for start, end in spans])


def write_csv(job: ExportJob, stream: TextIO) -> None:
    header = [*column_order(job, "text", "comments"), "quotes", "comment_quotes"]
    header += ["listings", "comment_listings", ROW_STAMP]
    records = (_csv_record(text, job.raw_cells) for text in job.texts)
    write_table(stream, header, in_columns(header, records), raw=job.raw_cells)


def _csv_record(text: Text, raw_cells: bool) -> dict[str, str]:
    record = metadata_cells(text)
    for name, prefix, parts in (("text", "", [text]), ("comments", "comment_", text.comments)):
        content, spans = joined(part.body_paragraphs() for part in parts)
        gets_apostrophe = not raw_cells and is_formula(content)
        record[name] = content
        for kind in SPAN_KINDS:
            record[prefix + kind] = spans_cell(spans[kind], shift=1 if gets_apostrophe else 0)
    record[ROW_STAMP] = row_stamp(record, text.post.attributes)
    return record


def write_parquet(job: ExportJob, target: Path) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = dict.fromkeys(column_order(job, "text", "comments"), pa.string())
    types |= dict.fromkeys(NUMBER_COLUMNS, pa.int32())
    types |= dict.fromkeys(LIST_COLUMNS, pa.list_(pa.string()))
    types |= dict.fromkeys(_TYPED_DATES, pa.timestamp("ms"))
    types |= dict.fromkeys(("by_author", "newcomer"), pa.bool_())
    types |= dict.fromkeys(SPAN_KINDS, pa.list_(pa.list_(pa.int32())))
    inside = (*COMMENT_COLUMNS, "text", "datetime", *SPAN_KINDS)
    types["comments"] = pa.list_(pa.struct({name: types[name] for name in inside}))
    schema = pa.schema(types)
    with target.open("wb") as stream, ParquetWriter(stream, schema, compression="zstd") as writer:
        for rows in _row_groups(job.texts):
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _row_groups(texts: Iterator[Text]) -> Iterator[list[dict[str, object]]]:
    rows: list[dict[str, object]] = []
    characters = 0
    for text in texts:
        parts = [_with_typed_dates(part.record()) for part in (text, *text.comments)]
        rows.append({**parts[0], "comments": parts[1:]})
        characters += sum(len(str(part["text"])) for part in parts)
        if len(rows) >= _GROUP_ROWS or characters >= _GROUP_CHARACTERS:
            yield rows
            rows, characters = [], 0
    if rows:
        yield rows


def _with_typed_dates(record: Mapping[str, object]) -> dict[str, object]:
    return {**record, **{typed: _local_time(record[name]) for typed, name in _TYPED_DATES.items()}}


def _local_time(date: object) -> datetime | None:
    """Without its offset, which many dates lack. None for a mere year or month."""
    try:
        return datetime.fromisoformat(str(date)).replace(tzinfo=None)
    except ValueError:
        return None
