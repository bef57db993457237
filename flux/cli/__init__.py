"""The command line. Modules here import the rest of flux inside their commands, to start fast."""

import gc
import io
import os
import sqlite3
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from flux.cli.help import PURPOSES, Command, Overview
from flux.cli.terminal import log_to_standard_error
from flux.errors import FluxError, UsageError, explained
from flux.garbage import rare_collections
from flux.lines import printable
from flux.options import OptionError

COMMANDS = tuple(name for names in PURPOSES.values() for name in names)
# On Windows it falls to flux to turn *.warc.gz into names of files. In a query, * must stay.
_TAKING_FILES = ("build", "detect", "extract", "mine", "validate")


def _show_version(wanted: bool) -> None:
    if wanted:
        from flux.version import FLUX_VERSION

        print("flux", FLUX_VERSION)
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Build citable TEI corpora of WordPress posts and their comments.

    Begin with: flux demo
    """


def application(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=Overview,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_overview)
    for name in names:
        command = import_module(f"flux.cli.{name.replace('-', '_')}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Command)(command)
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # --jobs decides how many cores are used
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own keeps what is freed
    # A pipe or a file gets the same bytes on every system.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    log_to_standard_error()
    try:
        status = _run()
    except OptionError as error:
        print(printable(f"flux: {error.option.flag} {error.problem}"), file=sys.stderr)
        status = 2
    except (FluxError, OSError, sqlite3.Error) as error:
        print(printable(f"flux: {explained(error)}"), file=sys.stderr)
        status = 2 if isinstance(error, UsageError) else 1
    except UnicodeEncodeError as error:
        if error.encoding == "utf-8":
            raise
        message = f"flux: This system cannot spell {error.object!r} in {error.encoding}."
        print(printable(f"{message} Set PYTHONUTF8=1, and try again."), file=sys.stderr)
        status = 1
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again at its exit, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()  # or Python would search all that is loaded for garbage, just before it ends
    sys.exit(status)


@rare_collections()
def _run() -> int | str | None:
    """The exit status. A closed pipe is no failure: its reader, such as `head`, has enough."""
    status = None
    chosen = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    takes_files = any(name in _TAKING_FILES for name in chosen)
    try:
        application(chosen or COMMANDS)(prog_name="flux", windows_expand_args=takes_files)
    except SystemExit as ending:
        status = 0 if isinstance(ending.__context__, BrokenPipeError) else ending.code
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    return status
