"""flux keywords"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from flux.cli.filter_options import with_filters
from flux.cli.options import CorpusFolder, Limit, Quiet
from flux.cli.query_options import ByAttribute, IgnoreCase, MinFrequency, NoQuoted
from flux.cli.terminal import progress_bars
from flux.errors import UsageError

if TYPE_CHECKING:
    from flux.corpus.texts.selection import Selection


@with_filters
def command(
    selection: "Selection",
    corpus: CorpusFolder,
    against: Annotated[
        str | None,
        Option(metavar="NAME", help="The subcorpus to compare with. Default: all other texts."),
    ] = None,
    by: ByAttribute = "word",
    min_frequency: MinFrequency = 1,
    sort: Annotated[
        Literal["log_likelihood", "log_ratio", "frequency"], Option(help="The order of rows.")
    ] = "log_likelihood",
    no_quoted: NoQuoted = False,
    ignore_case: IgnoreCase = False,
    limit: Limit = 100,
    quiet: Quiet = False,
) -> None:
    """List the words that are typical of a subcorpus."""
    from flux.cli.tables import print_rows
    from flux.search.association import find_keywords

    if not (selection.as_values() or against):
        raise UsageError("Say whose keywords you want, with --subcorpus NAME or another filter.")
    if against and selection.subcorpus:  # the other filters then narrow both sides
        reference: Selection | str | None = replace(selection, subcorpus=against)
    else:
        reference = against
    with progress_bars() as progress:
        rows = find_keywords(
            corpus,
            selection,
            reference,
            by=by,
            min_frequency=min_frequency,
            sort=sort,
            quoted=not no_quoted,
            ignore_case=ignore_case,
            limit=limit,
            progress=progress,
        )
    print_rows(rows)
