"""flux detect"""

import logging
import re
import sys
from collections import Counter
from typing import Annotated
from urllib.parse import quote

from typer import Argument, Option

from flux.cli.declared import with_options
from flux.cli.options import Encoding, Quiet
from flux.settings import Settings

log = logging.getLogger(__name__)

_NOT_IN_A_CELL = re.compile(r'[\x00-\x20"\x7f-\x9f\u2028\u2029]')


@with_options(Settings, only=("delay", "timeout", "contact", "allow_private"))
def command(
    settings: Settings,
    sources: Annotated[
        list[str],
        Argument(metavar="SOURCE", help="URLs, lists of URLs or WARC files; - is standard input."),
    ],
    offline: Annotated[
        bool, Option("--offline", help="Send no request: judge by the URLs alone.")
    ] = False,
    *,
    encoding: Encoding = None,
    quiet: Quiet = False,
) -> None:
    """Tell which URLs are on WordPress blogs.

    Prints a table that flux build reads.
    """
    from flux.cli.terminal import progress_bars
    from flux.probe.detect_blogs import detect_blogs

    answers: Counter[str] = Counter()
    with progress_bars(beside_results=True) as progress:
        rows = detect_blogs(
            sources, settings, offline=offline, encoding=encoding, progress=progress
        )
        for row in rows:
            if not answers:  # not sooner, so that a wrong call prints nothing
                _print_header()
            answers[row.wordpress] += 1
            confidence, evidence = f"{row.confidence:.2f}", ",".join(row.evidence)
            _print(row.url, row.wordpress, confidence, row.blog or "", evidence)
    if not answers:
        _print_header()
    log.info("%s", ", ".join(f"{answers[name]:,} {name}" for name in ("yes", "no", "unknown")))


def _print_header() -> None:
    _print("url", "wordpress", "confidence", "blog", "evidence")


def _print(*cells: str) -> None:
    """An archive's URLs may hold any character, and none may start another cell or line."""
    line = "\t".join(_NOT_IN_A_CELL.sub(lambda found: quote(found[0]), cell) for cell in cells)
    sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()
