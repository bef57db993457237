"""What the commands share that answer a question with a table."""

from dataclasses import replace
from pathlib import Path

from flux.cli.terminal import progress_bars
from flux.search.questions import Question

USUAL_LIMIT = 100  # lines, unless --limit says otherwise


def print_table(corpus: Path, question: Question, raw_cells: bool) -> None:
    from flux.cli.tables import print_rows
    from flux.search.answers import table_for

    if question.limit is None:
        question = replace(question, limit=USUAL_LIMIT)
    with progress_bars() as progress:
        rows = table_for(corpus, question, progress)
    with progress_bars(beside_results=True) as progress:
        print_rows(rows.reporting(progress), raw_cells)
