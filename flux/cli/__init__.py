"""The command line. Modules here import the rest of flux inside their commands, to start fast."""

import logging
import os
import sqlite3
import sys
from importlib import import_module

import typer

from flux.errors import FluxError, UsageError

# Each is a module with a function, or a Typer group, called `command`.
COMMANDS = (
    "demo", "build", "update", "status", "remove", "harvest", "detect", "extract", "validate",
    "report", "search", "export", "mine",
)  # fmt: skip


def _application() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(lambda: None)
    for name in COMMANDS:
        if name != sys.argv[1:2][0] if sys.argv[1:2] and sys.argv[1] in COMMANDS else False:
            continue
        if not os.path.exists(f"{__path__[0]}/{name}.py"):  # noqa: PTH110
            continue
        command = import_module(f"flux.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    logging.basicConfig(format="flux: %(message)s")
    logging.getLogger("flux").setLevel(logging.INFO)
    try:
        _application()(prog_name="flux")
    except (FluxError, OSError, sqlite3.Error) as error:
        print(f"flux: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
