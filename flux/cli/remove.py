"""flux remove"""

from typing import Annotated

from typer import Argument

from flux.cli.options import CorpusFolder, Jobs, Quiet
from flux.cli.terminal import progress_bars

_TARGETS = "A blog's base URL, or a post's URL or id."


def command(
    corpus: CorpusFolder,
    targets: Annotated[list[str], Argument(metavar="URL", help=_TARGETS)],
    jobs: Jobs = 1,
    quiet: Quiet = False,
) -> None:
    """Take blogs or posts out for good, WARC records included."""
    from flux.cli.summary import print_summary
    from flux.corpus.folder import Corpus
    from flux.pipeline.remove import remove_from_corpus

    with progress_bars() as progress:
        remove_from_corpus(corpus, targets, jobs=jobs, progress=progress)
    print_summary(Corpus(corpus))
