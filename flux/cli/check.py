"""flux check"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from flux.cli.options import Jobs, Quiet
from flux.cli.terminal import progress_bars

_DISCARD = "With --repair: give up damaged WARC records, and the posts that only they held."


def command(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="A folder that flux build made.")],
    repair: Annotated[
        bool, Option("--repair", help="Rebuild all that can be rebuilt without the network.")
    ] = False,
    discard: Annotated[bool, Option("--discard", help=_DISCARD)] = False,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Verify a corpus's files against each other.

    Prints each damaged or missing file with its remedy, and exits with 1 if there is any.
    """
    from flux.pipeline.check.run import check_corpus

    with progress_bars() as progress:
        findings = check_corpus(
            corpus, repair=repair, discard=discard, jobs=jobs, progress=progress
        )
    if findings:
        with suppress(BrokenPipeError):  # the exit status must still tell of them
            print(*findings, sep="\n", flush=True)
        raise Exit(1)
    if not quiet:
        print("Nothing is damaged or missing.")
