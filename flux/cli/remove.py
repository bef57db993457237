"""flux remove"""

import sys
from functools import partial
from typing import Annotated

from typer import Argument, Option, confirm

from flux.cli.options import CorpusFolder, Jobs, Quiet
from flux.cli.terminal import is_quiet, progress_bars
from flux.errors import FluxError

_TARGETS = "A blog's base URL, or the URL or id of a post or comment."


def command(
    corpus: CorpusFolder,
    targets: Annotated[list[str], Argument(metavar="URL", help=_TARGETS)],
    with_copies: Annotated[
        bool, Option("--with-copies", help="Also remove the duplicates of these posts.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Name what would go, and change nothing.")
    ] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask, even on a terminal.")] = False,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Erase blogs, posts or comments, WARC records included."""
    from flux.cli.summary import print_summary
    from flux.pipeline.remove import remove_from_corpus
    from flux.store.folder import CorpusFolder

    remove = partial(remove_from_corpus, corpus, targets, with_copies=with_copies)
    if dry_run:
        remove(dry_run=True, on_target=lambda t: print(f"Would remove the {t}"))
        return
    if not yes and sys.stdin and sys.stdin.isatty():
        remove(dry_run=True, on_target=lambda t: print(f"The {t}", file=sys.stderr))
        if not confirm("Remove for good?", err=True):
            raise FluxError("Nothing was removed.")
    gone: list[str] = []
    with progress_bars() as progress:
        remove(on_target=gone.append, jobs=jobs, progress=progress)
    for target in () if is_quiet() else gone:
        print(f"Removed   {target}")
    print_summary(CorpusFolder(corpus))
