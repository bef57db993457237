"""flux export"""

import logging
from typing import Annotated, Literal

from typer import Option

from flux.cli.options import CorpusFolder, Lang, Quiet
from flux.cli.selection import Blog, Kind, Year, selection_of
from flux.cli.terminal import progress_bars
from flux.progress import silent

log = logging.getLogger(__name__)

_FORMATS = "jsonl, csv, parquet, vrt, conllu, txt, tei or manifest."
_OUTPUT = "A file; for txt and tei a folder. Default: standard output."


def command(
    corpus: CorpusFolder,
    format: Annotated[str, Option("--format", metavar="NAME", help=_FORMATS)] = "jsonl",
    output: Annotated[str | None, Option("--output", "-o", metavar="PATH", help=_OUTPUT)] = None,
    year: Year = None,
    blog: Blog = None,
    lang: Lang = None,
    kind: Kind = None,
    split_comments: Annotated[
        bool, Option("--split-comments", help="Make each comment a text of its own.")
    ] = False,
    dropped: Annotated[
        bool, Option("--dropped", help="Add the dropped posts, with the reason.")
    ] = False,
    pseudonymise: Annotated[
        bool, Option("--pseudonymise", help="Replace names, e-mail addresses and phone numbers.")
    ] = False,
    tokeniser: Annotated[
        Literal["builtin", "somajo"], Option(help="For vrt and conllu.")
    ] = "builtin",
    quiet: Quiet = False,
) -> None:
    """Write a corpus in a format that other tools load."""
    from flux.corpus.folder import Corpus
    from flux.export.formats import export

    output = None if output == "-" else output
    with progress_bars() as progress:
        count = export(
            Corpus(corpus),
            format,
            output,
            selection=selection_of(year, blog, lang, kind),
            split_comments=split_comments,
            dropped=dropped,
            pseudonymise=pseudonymise,
            tokeniser=tokeniser,
            progress=progress if output else silent,  # a bar would mix with the results
        )
    if not count:
        log.warning("The export is empty: the corpus has no such texts.")
    elif output:
        log.info("Wrote %s to %s.", "1 text" if count == 1 else f"{count:,} texts", output)
