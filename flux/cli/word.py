"""flux word"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Quiet
from flux.cli.terminal import progress_bars
from flux.errors import UsageError
from flux.search.questions import WordQuestion

log = logging.getLogger(__name__)


@with_options(WordQuestion)
def command(
    question: WordQuestion,
    corpus: CorpusFolder,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The page to write.")],
    quiet: Quiet = False,
) -> None:
    """Write a page on one word: forms, first uses, trend, collocates and examples."""
    from flux.files import atomic_text
    from flux.store import folder
    from flux.study.word_page import render_word
    from flux.study.word_profile import word_profile

    if output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The page is an HTML file, so {output} should end in .html.")
    folder.CorpusFolder(corpus).refuse_output(output)
    with progress_bars() as progress:
        profile = word_profile(corpus, question, progress)
    with atomic_text(output) as stream:
        stream.write(render_word(profile))
    log.info("Wrote %s. Uses of the word: %s.", output, f"{profile.totals['hits']:,}")
