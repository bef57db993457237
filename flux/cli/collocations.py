"""flux collocations"""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from flux.cli.filter_options import with_filters
from flux.cli.options import CorpusFolder, Limit, Quiet
from flux.cli.query_options import (
    ByAttribute,
    Cql,
    IgnoreCase,
    MatchCase,
    MinFrequency,
    NoQuoted,
    QueryWords,
)
from flux.cli.terminal import progress_bars

if TYPE_CHECKING:
    from flux.corpus.texts.selection import Selection


@with_filters
def command(
    selection: "Selection",
    corpus: CorpusFolder,
    query: QueryWords,
    cql: Cql = False,
    match_case: MatchCase = False,
    window: Annotated[int, Option(min=1, metavar="N", help="Tokens on each side of a hit.")] = 5,
    side: Annotated[Literal["both", "left", "right"], Option(help="Where to look.")] = "both",
    within: Annotated[
        Literal["s", "p", "text"], Option(help="End a window with the sentence, paragraph or text.")
    ] = "text",
    by: ByAttribute = "word",
    min_frequency: MinFrequency = 1,
    sort: Annotated[
        Literal["log_dice", "log_likelihood", "together"], Option(help="The order of rows.")
    ] = "log_dice",
    no_quoted: NoQuoted = False,
    ignore_case: IgnoreCase = False,
    limit: Limit = 100,
    quiet: Quiet = False,
) -> None:
    """List the words that go with a word or pattern."""
    from flux.cli.tables import print_rows
    from flux.search.association import find_collocations

    with progress_bars() as progress:
        rows = find_collocations(
            corpus,
            " ".join(query),
            window=window,
            side=side,
            within=within,
            by=by,
            min_frequency=min_frequency,
            sort=sort,
            selection=selection,
            cql=cql,
            match_case=match_case,
            quoted=not no_quoted,
            ignore_case=ignore_case,
            limit=limit,
            progress=progress,
        )
    print_rows(rows)
