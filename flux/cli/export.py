"""flux export"""

import sys
from typing import Annotated

from typer import Option

from flux.cli.options import CorpusFolder


def command(
    corpus: CorpusFolder,
    format: Annotated[str, Option("--format", "-f")] = "jsonl",
    dropped: Annotated[bool, Option("--dropped", help="Add the dropped posts.")] = False,
) -> None:
    """Write a corpus in a format that other tools load."""
    from extract.record import to_record
    from flux.corpus.folder import Corpus
    from flux.export.jsonl import json_line

    for post in Corpus(corpus).posts(dropped=dropped):
        sys.stdout.buffer.write(json_line(to_record(post)).encode())
