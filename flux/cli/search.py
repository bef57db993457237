"""flux search"""

import logging
from typing import Annotated, Literal

from typer import Option

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Quiet, RawCells
from flux.cli.questions import USUAL_LIMIT
from flux.cli.terminal import progress_bars
from flux.search.questions import SearchQuestion

log = logging.getLogger(__name__)


@with_options(SearchQuestion)
def command(
    question: SearchQuestion,
    corpus: CorpusFolder,
    *,
    format: Annotated[
        Literal["txt", "csv", "tsv", "jsonl"], Option("--format", help="Aligned lines, or records.")
    ] = "txt",
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Show a word, phrase or pattern in its contexts."""
    from flux.export.destination import standard_output
    from flux.search.concordance import all_hits, page_of_hits
    from flux.search.kwic import write_hits

    limit = question.limit or question.sample or (USUAL_LIMIT if question.limit is None else 0)
    if limit:
        with progress_bars() as progress:
            page = page_of_hits(corpus, question.page(0, limit), progress)
        shown = write_hits(page.hits, format, question.context, standard_output(), raw_cells)
        total = page.total
    else:
        with progress_bars(beside_results=True) as progress:
            hits = all_hits(corpus, question, progress)
            shown = total = write_hits(hits, format, question.context, standard_output(), raw_cells)
    if not total:
        log.info("Nothing matches.")
    elif shown == total:
        log.info("%s.", "1 hit" if total == 1 else f"{total:,} hits")
    elif question.sample:
        log.info(
            "These are %d of %s hits, drawn with --seed %d.", shown, f"{total:,}", question.seed
        )
    else:
        log.warning("These are the first %d of %s hits. --limit 0 prints all.", shown, f"{total:,}")
