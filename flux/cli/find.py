"""flux find"""

import logging
import time

from flux.cli.declared import with_options
from flux.cli.options import Quiet
from flux.errors import FluxError
from flux.find.options import BlogSearch
from flux.progress import Progress, silent

log = logging.getLogger(__name__)

_REPORT_EVERY = 30.0  # seconds


@with_options(BlogSearch)
def command(search: BlogSearch, *, quiet: Quiet = False) -> None:
    """Draw a random sample of the WordPress blogs in a language.

    Prints a list that flux build takes. After an interruption, the same command goes on.
    """
    from flux.cli.terminal import progress_bars
    from flux.export.destination import standard_output
    from flux.find.find_blogs import draw_sample

    with progress_bars() as bars:
        sample = draw_sample(search, _progress_lines() if bars is silent else bars)
    for paragraph in sample.method.splitlines():
        log.info("%s", paragraph)
    if not sample.blogs:
        raise FluxError("No such blog was found.")
    sample.write(standard_output())
    if len(sample.blogs) < search.blogs:
        log.warning(
            "Only %s of %s blogs were found.", f"{len(sample.blogs):,}", f"{search.blogs:,}"
        )


def _progress_lines() -> Progress:
    """For a log file, where no bar can be drawn: a search may take hours."""
    reported = time.monotonic()

    def report(stage: str, done: int, total: int | None, /) -> None:
        nonlocal reported
        if total and time.monotonic() - reported > _REPORT_EVERY:
            log.info("%s: %s of %s.", stage, f"{done:,}", f"{total:,}")
            reported = time.monotonic()

    return report
