"""flux export"""

import logging
from typing import Annotated

from typer import Option

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Encoding, Quiet, RawCells
from flux.cli.terminal import progress_bars
from flux.export.export_options import ExportOptions

log = logging.getLogger(__name__)

_OUTPUT = "A file; for txt, tei and deposit a folder. Default: standard output."


@with_options(ExportOptions)
def command(
    options: ExportOptions,
    corpus: CorpusFolder,
    output: Annotated[str | None, Option("--output", "-o", metavar="PATH", help=_OUTPUT)] = None,
    *,
    encoding: Encoding = None,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Write a corpus in a format that other tools load."""
    from flux.export.formats import export_corpus

    output = None if output == "-" else output
    with progress_bars(beside_results=not output) as progress:
        count = export_corpus(
            corpus,
            options.format,
            output,
            selection=options.selection,
            split_comments=options.split_comments,
            dropped=options.dropped,
            pseudonymise=options.pseudonymise,
            keep_words=options.keep_words,
            hide_words=options.hide_words,
            replacements=options.replacements,
            encoding=encoding,
            tokeniser=options.tokeniser,
            raw_cells=raw_cells,
            study=options.study,
            progress=progress,
        )
    if not count:
        log.warning("The export is empty: the corpus has no such texts.")
    elif output:
        log.info("Wrote %s to %s.", "1 text" if count == 1 else f"{count:,} texts", output)
