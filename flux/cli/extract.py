"""flux extract"""

import logging
import sys
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from typer import Argument, Option

from flux.cli.declared import with_options
from flux.cli.options import Jobs, Quiet
from flux.settings import Settings

log = logging.getLogger(__name__)

_FILES = "HTML or WARC files, plain or gzipped; - is standard input."
_KEPT_ONLY = "Leave out dropped pages. For tei and txt, --lang and --min-words imply this."


@with_options(Settings, only=("lang", "min_words", "keep_threads", "keep_all", "rules"))
def command(
    settings: Settings,
    files: Annotated[list[str], Argument(metavar="FILE...", help=_FILES)],
    format: Annotated[
        Literal["jsonl", "tei", "txt"], Option("--format", help="Only jsonl shows drop reasons.")
    ] = "jsonl",
    *,
    kept_only: Annotated[bool, Option("--kept-only", help=_KEPT_ONLY)] = False,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Print the post on each page of HTML or WARC files."""
    from flux.posts.file_pages import log_skip
    from flux.posts.streams import formatted

    is_filtered = bool(settings.lang or settings.given().get("min_words"))
    kept_only = kept_only or (format != "jsonl" and is_filtered)
    drops: Counter[Any] = Counter()
    skips: Counter[str] = Counter()

    def on_skip(reason: str, detail: str) -> None:
        skips[reason] += 1
        log_skip(reason, detail)

    sys.stdout.buffer.writelines(
        formatted(
            files, settings, format, kept_only=kept_only, jobs=jobs, on_skip=on_skip, drops=drops
        )
    )
    sys.stdout.buffer.flush()
    total, kept = drops.total(), drops.pop(None, 0)
    if total != 1 or drops:
        log.info("%d of %d pages pass the filters.%s", kept, total, _listed(" Dropped", drops))
    if skips:
        log.warning("%s", _listed("Records without a page", skips))


def _listed(label: str, counts: Mapping[str, int]) -> str:
    reasons = ", ".join(f"{count} {reason}" for reason, count in Counter(counts).most_common())
    return reasons and f"{label}: {reasons}."
