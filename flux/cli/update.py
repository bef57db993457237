"""flux update"""

from typing import Annotated

from typer import Option

from flux.cli import options as shared
from flux.cli.declared import with_options
from flux.cli.terminal import progress_bars
from flux.settings import Settings

_SETTINGS = (
    "drop_gone", "keep_all", "lang", "contact", "delay", "shared_hosts", "timeout", "max_pause",
    "max_pages", "allow_private",
)  # fmt: skip


@with_options(Settings, only=_SETTINGS)
def command(
    settings: Settings,
    corpus: shared.CorpusFolder,
    budget: Annotated[
        int | None, Option(metavar="N", help="Send N requests at most, to the liveliest blogs.")
    ] = None,
    full: Annotated[
        bool, Option("--full", help="Read all lists to their ends, to find old posts that went.")
    ] = False,
    *,
    reset: shared.Reset = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Fetch new and changed posts and comments.

    The corpus's own settings hold, except those that an option changes or --reset takes back.
    """
    from flux.cli.summary import print_summary
    from flux.pipeline.update import update_corpus
    from flux.store.folder import CorpusFolder

    with progress_bars() as progress:
        update_corpus(
            corpus,
            settings,
            budget=budget,
            full=full,
            reset=reset or (),
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    print_summary(CorpusFolder(corpus))
