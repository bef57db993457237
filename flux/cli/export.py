"""flux export"""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Encoding, Quiet, RawCells
from flux.cli.terminal import progress_bars
from flux.corpus.texts.selection import Selection

log = logging.getLogger(__name__)

Format = Literal[
    "jsonl", "csv", "parquet", "vrt", "conllu", "txt", "tei", "convokit", "manifest", "deposit"
]
_OUTPUT = "A file; for txt, tei and deposit a folder. Default: standard output."


@with_options(Selection)
def command(
    selection: Selection,
    corpus: CorpusFolder,
    format: Annotated[Format, Option(help="What to write.")] = "jsonl",
    output: Annotated[str | None, Option("--output", "-o", metavar="PATH", help=_OUTPUT)] = None,
    split_comments: Annotated[
        bool, Option("--split-comments", help="Make each comment a text of its own.")
    ] = False,
    dropped: Annotated[
        bool, Option("--dropped", help="Add the dropped posts, with the reason.")
    ] = False,
    pseudonymise: Annotated[
        bool, Option("--pseudonymise", help="Replace names, e-mail addresses and phone numbers.")
    ] = False,
    keep_words: Annotated[
        Path | None, Option(metavar="FILE", help="Words that no pseudonym is to replace.")
    ] = None,
    hide_words: Annotated[
        Path | None, Option(metavar="FILE", help="Further words to replace with pseudonyms.")
    ] = None,
    replacements: Annotated[
        Path | None, Option(metavar="FILE", help="List all that was replaced, as CSV, for review.")
    ] = None,
    study: Annotated[
        Path | None, Option(metavar="FILE", help="Questions whose tables a deposit is to carry.")
    ] = None,
    encoding: Encoding = None,
    tokeniser: Annotated[
        Literal["builtin", "somajo"], Option(help="For vrt and conllu.")
    ] = "builtin",
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Write a corpus in a format that other tools load."""
    from flux.export.formats import export_corpus

    output = None if output == "-" else output
    with progress_bars(beside_results=not output) as progress:
        count = export_corpus(
            corpus,
            format,
            output,
            selection=selection,
            split_comments=split_comments,
            dropped=dropped,
            pseudonymise=pseudonymise,
            keep_words=keep_words,
            hide_words=hide_words,
            replacements=replacements,
            encoding=encoding,
            tokeniser=tokeniser,
            raw_cells=raw_cells,
            study=study,
            progress=progress,
        )
    if not count:
        log.warning("The export is empty: the corpus has no such texts.")
    elif output:
        log.info("Wrote %s to %s.", "1 text" if count == 1 else f"{count:,} texts", output)
