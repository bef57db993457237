"""flux validate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, echo

from flux.cli.options import Jobs, Quiet


def command(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH", help="TEI files, folders of them, or corpora; - is stdin."),
    ],
    jobs: Jobs = 1,
    quiet: Quiet = False,
) -> None:
    """Check TEI files against flux's schema, and that their pointers resolve.

    Prints FILE:LINE: CAUSE for each fault, and exits with 1 if there is any.
    """
    from flux.cli.terminal import progress_bars
    from flux.engine import Engine
    from flux.validation import check_files

    files = invalid = 0
    with Engine(jobs) as engine, progress_bars() as progress:
        for faults in check_files(paths, engine):
            files += 1
            invalid += bool(faults)
            for fault in faults:
                echo(fault.encode(errors="backslashreplace"))
            progress("Validating", files, None)
    if not quiet:
        echo(f"{files - invalid:,} of {files:,} {'file' if files == 1 else 'files'} valid")
    if invalid:
        raise Exit(1)
