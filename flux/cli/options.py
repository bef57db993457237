"""Options that have one name and one meaning in every command that takes them."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def _be_quiet(quiet: bool) -> bool:
    if quiet:
        logging.getLogger("flux").setLevel(logging.ERROR)
    return quiet


CorpusFolder = Annotated[Path, Argument(metavar="CORPUS", help="A folder that flux build made.")]
Quiet = Annotated[
    bool, Option("--quiet", "-q", callback=_be_quiet, help="Print only results and errors.")
]
Jobs = Annotated[int, Option("--jobs", "-j", min=1, metavar="N", help="Processes to work in.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the tasks on this Dask scheduler.")
]
Lang = Annotated[
    list[str] | None,
    Option("--lang", metavar="CODE", help="Only this language, such as de. May be repeated."),
]
Delay = Annotated[
    float, Option(min=0, metavar="SECONDS", help="Pause between two requests to a host.")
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
