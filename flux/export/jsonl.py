"""JSON Lines."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, TextIO

from extract.record import to_record

if TYPE_CHECKING:
    from flux.export.job import Job


def json_line(record: Mapping[str, object]) -> str:
    """`record` on one line, even for readers that end lines wherever Unicode allows."""
    line = json.dumps(record, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":
        if separator in line:  # far quicker than a replacement that finds nothing
            line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"


def write_jsonl(job: "Job", stream: TextIO) -> None:
    for text in job.texts:
        if job.split_comments:
            stream.write(json_line({**text.metadata(), "text": text.source.text}))
        else:
            stream.write(json_line(to_record(text.as_post())))
