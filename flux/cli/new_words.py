"""flux new-words"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from flux.cli.filter_options import with_filters
from flux.cli.options import CorpusFolder, Limit, Quiet
from flux.cli.query_options import NoQuoted
from flux.cli.terminal import progress_bars
from flux.errors import UsageError

if TYPE_CHECKING:
    from flux.corpus.texts.selection import Selection


@with_filters
def command(
    selection: "Selection",
    corpus: CorpusFolder,
    min_blogs: Annotated[
        int, Option(min=1, metavar="N", help="Omit words that fewer blogs use.")
    ] = 1,
    doubtful: Annotated[
        bool,
        Option("--doubtful", help="Also trust texts modified later, and doubtful dates."),
    ] = False,
    by: Annotated[Literal["word", "lemma"], Option(help="What to list.")] = "word",
    no_quoted: NoQuoted = False,
    limit: Limit = 100,
    quiet: Quiet = False,
) -> None:
    """List the words that no text has before --since DATE."""
    from flux.cli.tables import print_rows
    from flux.search.first_uses import find_new_words

    if selection.since is None:
        raise UsageError("Say from when on a word is new, as in --since 2020.")
    with progress_bars() as progress:
        rows = find_new_words(
            corpus,
            selection.since,
            min_blogs=min_blogs,
            doubtful=doubtful,
            by=by,
            selection=replace(selection, since=None),
            quoted=not no_quoted,
            limit=limit,
            progress=progress,
        )
    print_rows(rows)
