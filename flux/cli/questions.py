"""What the commands share that answer a question with a table."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from flux.cli.terminal import progress_bars
from flux.search.questions import Question

if TYPE_CHECKING:
    from flux.search.rows import RowStream

USUAL_LIMIT = 100  # lines, unless --limit says otherwise


def print_table(corpus: Path, question: Question, raw_cells: bool, commands: bool) -> None:
    from flux.search.answers import table_for

    if question.limit is None:
        question = replace(question, limit=USUAL_LIMIT)
    with progress_bars() as progress:
        rows = table_for(corpus, question, progress)
    print_answer(corpus, question, rows, raw_cells, commands)


def print_answer(
    corpus: Path, question: Question, rows: "RowStream", raw_cells: bool, commands: bool
) -> None:
    from flux.cli.tables import print_rows
    from flux.search.row_lines import lines_question

    if commands:
        longer = (
            row | {"lines": lines_question(question, row).command_line(corpus)} for row in rows
        )
        rows = replace(rows, rows=longer, header=(*rows.header, "lines"))
    with progress_bars(beside_results=True) as progress:
        print_rows(rows.reporting(progress), raw_cells)
