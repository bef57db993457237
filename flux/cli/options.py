"""Options that have one name and one meaning in every command that takes them."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from flux.cli.terminal import progress_bars, show_messages_from


def _be_quiet(quiet: bool) -> bool:
    if quiet:
        show_messages_from(logging.ERROR)
    return quiet


def split_at_commas(values: list[str] | None) -> list[str]:
    """An option that takes several words may be repeated, or given them with commas."""
    return [word.strip() for value in values or () for word in value.split(",")]


def _make_readable(context: Context, folder: Path) -> Path:
    """Migrate an old corpus with progress bars. A command with --jobs does that by itself."""
    from flux.store.folder import CorpusFolder

    has_jobs = any(parameter.name == "jobs" for parameter in context.command.params)
    if not (context.resilient_parsing or has_jobs) and CorpusFolder(folder).needs_migration():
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
Delay = Annotated[
    float, Option(min=0, metavar="SECONDS", help="Pause between two requests to a host.")
]
MaxPause = Annotated[
    float, Option(metavar="SECONDS", help="Wait so long for a platform or archive that refuses.")
]
Timeout = Annotated[
    float, Option(min=0.001, metavar="SECONDS", help="Time allowed for a whole request.")
]
Contact = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Your e-mail address or web page, for the User-Agent."),
]
AllowPrivate = Annotated[
    bool, Option("--allow-private", help="Also connect to loopback and private addresses.")
]
KeepAll = Annotated[
    bool, Option("--keep-all", help="No filter for length, date, language, spam or duplicates.")
]
MinWords = Annotated[int, Option(min=0, metavar="N", help="Drop posts with fewer words.")]
Rules = Annotated[
    list[Path] | None, Option("--rules", metavar="FILE", help="Further XPath rules, in TOML.")
]
Endpoint = Annotated[
    str | None, Option(metavar="BASE", help="Use this origin in place of the service's own.")
]
Seed = Annotated[int, Option(metavar="N", help="The same seed makes the same random choices.")]
Limit = Annotated[
    int, Option("--limit", "-n", min=0, metavar="N", help="Print at most N lines; 0 for all.")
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
KeepThreads = Annotated[
    bool, Option("--keep-threads", help="Count a post's comments towards --min-words.")
]
