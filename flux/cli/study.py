"""flux study"""

import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flux.cli.options import CorpusFolder, Quiet, RawCells
from flux.cli.terminal import progress_bars
from flux.errors import FluxError, UsageError
from flux.tables import write_table

log = logging.getLogger(__name__)


def command(
    corpus: CorpusFolder,
    study: Annotated[
        Path | None,
        Argument(metavar="FILE", help="The questions. Default: those that the corpus keeps."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="For the tables and plots.")
    ] = None,
    verify: Annotated[
        bool, Option("--verify", help="Compute a deposit's tables again, and compare them.")
    ] = False,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Write the tables and plots of a paper, or verify those of a deposit."""
    from flux.study.results import run_study

    if verify:
        if study or output:
            raise UsageError("--verify takes a deposit alone, which has its study and its tables.")
        _verify(corpus)
    elif output:
        with progress_bars() as progress:
            files = run_study(corpus, study, output, raw_cells=raw_cells, progress=progress)
        log.info("Wrote %s to %s.", ", ".join(file.name for file in files), output)
    else:
        raise UsageError("Name a folder for the tables with -o FOLDER, or say --verify.")


def _verify(deposit: Path) -> None:
    from flux.export.verification import verify_study

    with progress_bars() as progress:
        results = verify_study(deposit, progress=progress)
    rows = [(name, "differs" if found else "same", found) for name, found in results]
    write_table(sys.stdout, ["question", "result", "difference"], rows, "tsv")
    if differing := [name for name, found in results if found]:
        raise FluxError(f"These tables differ from the deposited ones: {', '.join(differing)}.")
    log.info("The deposited texts give the deposited tables.")
