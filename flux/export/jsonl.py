"""JSON Lines."""

from typing import TextIO

from extract.record import to_record
from flux.corpus.texts.text import Text
from flux.export.job import ExportJob
from flux.lines import json_line


def write_jsonl(job: ExportJob, stream: TextIO) -> None:
    for text in job.texts:
        if job.split_comments:
            stream.write(json_line(text.record()))
        else:
            stream.write(json_line(_thread_record(text)))


def _thread_record(text: Text) -> dict[str, object]:
    record = to_record(text.as_post())
    for values, comment in zip(record["comments"], text.comments, strict=True):
        values |= comment.thread_columns()
    return record | {"writer": text.writer, "role": text.turn.role}
