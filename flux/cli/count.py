"""flux count"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Option

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Quiet, RawCells
from flux.cli.questions import USUAL_LIMIT, print_table
from flux.cli.terminal import progress_bars
from flux.corpus.texts.facets import TIMES
from flux.errors import UsageError
from flux.search.questions import Attribute, CountQuestion

if TYPE_CHECKING:
    from flux.search.rows import Rows, RowStream


@with_options(CountQuestion)
def command(
    question: CountQuestion,
    corpus: CorpusFolder,
    *,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the counts into this SVG file.")
    ] = None,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Count hits by year or any other column, or list words."""
    from flux.cli.tables import print_rows

    if question.limit is None:
        question = replace(question, limit=0 if question.by in TIMES else USUAL_LIMIT)
    if plot:
        print_rows(_count_and_plot(corpus, question, plot), raw_cells)
    else:
        print_table(corpus, question, raw_cells)


def _count_and_plot(corpus: Path, question: CountQuestion, plot: Path) -> "Rows | RowStream":
    from flux.files import atomic_text
    from flux.report.plot import check_plottable, plot_counts
    from flux.search.frequencies import counts_by_query
    from flux.search.rows import stacked

    lists_words = question.by in get_args(Attribute)
    if plot.suffix.lower() != ".svg":
        raise UsageError(f"The plot is an SVG file, so {plot} should end in .svg.")
    if not (question.queries or lists_words):
        raise UsageError("Say what to plot: without a query, every token is a hit.")
    check_plottable(len(question.queries))
    # A plot needs each query's row for each value, also if it has few hits.
    plotted = question if lists_words else replace(question, limit=None)
    with progress_bars() as progress:
        counts = counts_by_query(corpus, plotted, progress)
    with atomic_text(plot) as stream:
        stream.write(plot_counts(counts))
    for rows in counts.values():
        rows[:] = rows[: question.limit or None]
    return stacked(counts) if question.also else counts.popitem()[1]
