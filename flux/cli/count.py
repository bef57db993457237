"""flux count"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from flux.cli.filter_options import with_filters
from flux.cli.options import CorpusFolder, Quiet
from flux.cli.query_options import QUERY_HELP, Cql, IgnoreCase, MatchCase, NoQuoted
from flux.cli.terminal import progress_bars
from flux.errors import UsageError

if TYPE_CHECKING:
    from flux.corpus.texts.selection import Selection


@with_filters
def command(
    selection: "Selection",
    corpus: CorpusFolder,
    query: Annotated[
        list[str] | None, Argument(metavar="[QUERY]", help=f"{QUERY_HELP} Default: every token.")
    ] = None,
    by: Annotated[
        str,
        Option(
            metavar="COLUMN",
            help="year, month, blog, kind, language, author, tag, category or any other column; "
            "or word, lemma or pos, for a list of what matches.",
        ),
    ] = "year",
    cql: Cql = False,
    match_case: MatchCase = False,
    no_quoted: NoQuoted = False,
    ignore_case: IgnoreCase = False,
    limit: Annotated[
        int | None,
        Option(
            "--limit",
            "-n",
            min=0,
            metavar="N",
            help="At most N rows; 0 for all. Default: 100, or every year or month.",
        ),
    ] = None,
    also: Annotated[
        list[str] | None,
        Option(metavar="QUERY", help="Count this query too, to compare them. May be repeated."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the counts into this SVG file.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Count hits by year or any other column, or list words."""
    from flux.cli.tables import print_rows
    from flux.corpus.reading import open_snapshot
    from flux.corpus.texts.facets import TIMES
    from flux.files import atomic_text
    from flux.report.plot import check_plottable, plot_counts
    from flux.search.frequencies import count_corpus
    from flux.search.part_index import ATTRIBUTES
    from flux.search.sums import stacked

    queries = [" ".join(query), *(also or ())] if query else also or []
    if plot:
        if plot.suffix.lower() != ".svg":
            raise UsageError(f"The plot is an SVG file, so {plot} should end in .svg.")
        if not queries and by not in ATTRIBUTES:
            raise UsageError("Say what to plot: without a query, every token is a hit.")
        check_plottable(len(queries))
    limit = 100 if limit is None and by not in TIMES else limit
    with progress_bars() as progress, open_snapshot(corpus) as snapshot:
        counts = {
            each or "All tokens": count_corpus(
                snapshot,
                each,
                by=by,
                selection=selection,
                cql=cql,
                match_case=match_case,
                quoted=not no_quoted,
                ignore_case=ignore_case,
                # A plot needs each query's row for each value, also if it has few hits.
                limit=None if plot and by not in ATTRIBUTES else limit,
                progress=progress,
            )
            for each in list[str | None](queries) or [None]
        }
    if plot:
        with atomic_text(plot) as stream:
            stream.write(plot_counts(counts))
        for rows in counts.values():
            rows[:] = rows[: limit or None]
    print_rows(stacked(counts) if also else counts.popitem()[1])
