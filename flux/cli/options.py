"""Options that several commands share, and that are no part of a question or of settings."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from flux.cli.declared import borrowed
from flux.cli.terminal import progress_bars, show_messages_from
from flux.options import LARGEST
from flux.settings import Settings


def _be_quiet(quiet: bool) -> bool:
    if quiet:
        show_messages_from(logging.ERROR)
    return quiet


def split_at_commas(values: list[str] | None) -> list[str]:
    """An option that takes several words may be repeated, or given them with commas."""
    return [word.strip() for value in values or () for word in value.split(",")]


def _make_readable(context: Context, folder: Path) -> Path:
    """Unpack a deposit, or migrate an old corpus, with progress bars.

    A command with --jobs migrates by itself.
    """
    from flux.store.folder import CorpusFolder, is_bag

    if context.resilient_parsing:
        return folder
    has_jobs = any(parameter.name == "jobs" for parameter in context.command.params)
    if is_bag(folder) and context.command.name != "study":  # --verify unpacks it anew
        from flux.corpus.reading import outputs_folder

        with progress_bars() as progress:
            outputs_folder(CorpusFolder(folder), progress)
    elif not has_jobs and CorpusFolder(folder).needs_migration():
        from flux.pipeline.migration import migrate_for_reading

        with progress_bars() as progress:
            migrate_for_reading(CorpusFolder(folder), None, progress)
    return folder


CorpusFolder = Annotated[
    Path, Argument(metavar="CORPUS", callback=_make_readable, help="A folder that flux build made.")
]
Quiet = Annotated[
    bool, Option("--quiet", "-q", callback=_be_quiet, help="Print only results and errors.")
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        min=1,
        max=10_000,
        metavar="N",
        help="Processes to work in. By default, one a core if the work is large.",
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the tasks on this Dask scheduler.")
]
Lang = Annotated[
    list[str] | None,
    Option(metavar="CODE", callback=split_at_commas, help="Only these languages, as in de,en."),
]
Commands = Annotated[
    bool, Option("--commands", help="Add the command that shows the lines of each row.")
]
RawCells = Annotated[
    bool, Option("--raw-cells", help="In tables, put no apostrophe before = + - @. Not for Excel.")
]

# For the commands that have no corpus to keep settings in.
AllowPrivate = Annotated[bool, borrowed(Settings, "allow_private")]
Contact = Annotated[str | None, borrowed(Settings, "contact")]
Endpoint = Annotated[str | None, borrowed(Settings, "endpoint")]
MaxPause = Annotated[float, borrowed(Settings, "max_pause")]
Timeout = Annotated[float, borrowed(Settings, "timeout")]
Seed = Annotated[int, borrowed(Settings, "seed")]

Limit = Annotated[
    int,
    Option(
        "--limit", "-n", min=0, max=LARGEST, metavar="N", help="Print at most N lines; 0 for all."
    ),
]
Since = Annotated[
    str | None, Option(metavar="DATE", help="Only from this year, month or day on, as in 2014-05.")
]
Until = Annotated[
    str | None, Option(metavar="DATE", help="Only up to the end of this year, month or day.")
]


Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of a list or table that is not UTF-8, such as cp1252.")
]
Reset = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        callback=split_at_commas,
        help="Take back these settings of the corpus, as in keep-gone,lang; or all.",
    ),
]
