"""flux count"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from flux.cli.declared import with_options
from flux.cli.options import Commands, CorpusFolder, Quiet, RawCells
from flux.cli.questions import USUAL_LIMIT, print_answer, print_table
from flux.cli.terminal import progress_bars
from flux.errors import UsageError
from flux.search.questions import CountQuestion

if TYPE_CHECKING:
    from flux.search.rows import RowStream


@with_options(CountQuestion)
def command(
    question: CountQuestion,
    corpus: CorpusFolder,
    *,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the counts into this SVG file.")
    ] = None,
    commands: Commands = False,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Count hits by year or any other column, or list words."""
    if question.limit is None:
        question = replace(question, limit=0 if question.is_over_time else USUAL_LIMIT)
    if plot:
        print_answer(corpus, question, _count_and_plot(corpus, question, plot), raw_cells, commands)
    else:
        print_table(corpus, question, raw_cells, commands)


def _count_and_plot(corpus: Path, question: CountQuestion, plot: Path) -> "RowStream":
    from flux.files import atomic_text
    from flux.report.plot import plot_counts
    from flux.report.plot_series import check_plottable
    from flux.search.frequencies import counts_by_query
    from flux.search.rows import RowStream, stacked

    if plot.suffix.lower() != ".svg":
        raise UsageError(f"The plot is an SVG file, so {plot} should end in .svg.")
    if not (question.queries or question.lists_words):
        raise UsageError("Say what to plot: without a query, every token is a hit.")
    check_plottable(len(question.queries))
    # A plot needs each query's row for each value, also if it has few hits.
    plotted = question if question.lists_words else replace(question, limit=None)
    with progress_bars() as progress:
        counts = counts_by_query(corpus, plotted, progress)
    with atomic_text(plot) as stream:
        stream.write(plot_counts(counts))
    for rows in counts.values():
        rows[:] = rows[: question.limit or None]
    if question.also:
        return stacked(counts)
    rows = counts.popitem()[1]
    return RowStream(iter(rows), rows.header, rows.total)
