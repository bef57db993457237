"""flux search"""

import logging
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from flux.cli.filter_options import with_filters
from flux.cli.options import CorpusFolder, Quiet, Seed
from flux.cli.query_options import (
    Cql,
    MatchCase,
    NoQuoted,
    QueryWords,
)
from flux.cli.terminal import progress_bars

if TYPE_CHECKING:
    from flux.corpus.texts.selection import Selection

log = logging.getLogger(__name__)


@with_filters
def command(
    selection: "Selection",
    corpus: CorpusFolder,
    query: QueryWords,
    cql: Cql = False,
    match_case: MatchCase = False,
    no_quoted: NoQuoted = False,
    sort: Annotated[
        Literal["date", "left", "right", "random"] | None,
        Option(help="The order of hits. Default: blog by blog."),
    ] = None,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Draw so many hits at random.")
    ] = None,
    seed: Seed = 0,
    limit: Annotated[
        int | None,
        Option(
            "--limit",
            "-n",
            min=0,
            metavar="N",
            help="Print at most N lines; 0 for all. Default: 100, or the sample.",
        ),
    ] = None,
    context: Annotated[
        int, Option(min=0, metavar="N", help="Characters on each side of a match.")
    ] = 40,
    format: Annotated[
        Literal["txt", "csv", "jsonl"], Option("--format", help="Aligned lines, or records.")
    ] = "txt",
    quiet: Quiet = False,
) -> None:
    """Show a word, phrase or pattern in its contexts."""
    from flux.export.destination import standard_output
    from flux.search.concordance import concordance_page, search_corpus
    from flux.search.kwic import write_hits

    limit = limit or sample or (100 if limit is None else 0)
    options: dict[str, Any] = {"selection": selection, "context": context, "sort": sort}
    options |= {"cql": cql, "match_case": match_case, "quoted": not no_quoted}
    options |= {"sample": sample, "seed": seed}
    if limit:
        with progress_bars() as progress:
            page = concordance_page(
                corpus, " ".join(query), limit=limit, progress=progress, **options
            )
        shown, total = write_hits(page.hits, format, context, standard_output()), page.total
    else:
        with progress_bars(beside_results=True) as progress:
            hits = search_corpus(corpus, " ".join(query), progress=progress, **options)
            shown = total = write_hits(hits, format, context, standard_output())
    if not total:
        log.info("Nothing matches.")
    elif shown == total:
        log.info("%s.", "1 hit" if total == 1 else f"{total:,} hits")
    elif sample:
        log.info("These are %d of %s hits, drawn with --seed %d.", shown, f"{total:,}", seed)
    else:
        log.warning("These are the first %d of %s hits. --limit 0 prints all.", shown, f"{total:,}")
