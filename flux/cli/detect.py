"""flux detect"""

import logging
import re
from collections import Counter
from itertools import chain, islice
from typing import Annotated
from urllib.parse import quote

from typer import Argument, Option

from flux.cli.declared import with_options
from flux.cli.options import Encoding, Quiet
from flux.settings import Settings
from flux.tables import TableWriter

log = logging.getLogger(__name__)

_HEADER = ("url", "wordpress", "confidence", "blog", "evidence")
# An archive's URLs may hold any character. These are percent-encoded, so that a URL stays valid.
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
    from flux.export.destination import standard_output
    from flux.probe.detect_blogs import detect_blogs

    answers: Counter[str] = Counter()
    with progress_bars(beside_results=True) as progress:
        rows = detect_blogs(
            sources, settings, offline=offline, encoding=encoding, progress=progress
        )
        first = list(islice(rows, 1))  # before the header, so that a wrong call prints nothing
        stream = standard_output()
        table = TableWriter(stream, _HEADER, "tsv")
        for row in chain(first, rows):
            answers[row.wordpress] += 1
            confidence, evidence = f"{row.confidence:.2f}", ",".join(row.evidence)
            cells = (row.url, row.wordpress, confidence, row.blog or "", evidence)
            table.write(map(_percent_encoded, cells))
            stream.flush()  # probing is slow, and a reader should get each row when it is known
    log.info("%s", ", ".join(f"{answers[name]:,} {name}" for name in ("yes", "no", "unknown")))


def _percent_encoded(cell: str) -> str:
    return _NOT_IN_A_CELL.sub(lambda found: quote(found[0]), cell)
