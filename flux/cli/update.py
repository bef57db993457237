"""flux update"""

from typing import Annotated

from typer import Context, Option

from flux.cli import options as shared
from flux.cli import setting_options as of_corpus
from flux.cli.terminal import progress_bars
from flux.settings import Settings

DEFAULT = Settings()


def command(
    context: Context,
    corpus: shared.CorpusFolder,
    budget: Annotated[
        int | None, Option(metavar="N", help="Send N requests at most, to the liveliest blogs.")
    ] = None,
    full: Annotated[
        bool, Option("--full", help="Read all lists to their ends, to find old posts that went.")
    ] = False,
    drop_gone: of_corpus.DropGone = False,
    keep_all: shared.KeepAll = False,
    lang: shared.Lang = None,
    contact: shared.Contact = None,
    delay: shared.Delay = DEFAULT.delay,
    shared_hosts: of_corpus.SharedHosts = DEFAULT.shared_hosts,
    timeout: shared.Timeout = DEFAULT.timeout,
    max_pause: shared.MaxPause = DEFAULT.max_pause,
    max_pages: of_corpus.MaxPages = DEFAULT.max_pages,
    allow_private: shared.AllowPrivate = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Fetch new and changed posts and comments.

    The corpus's own settings hold, except those that an option changes.
    """
    from flux.cli.summary import print_summary
    from flux.pipeline.update import update_corpus
    from flux.store.folder import CorpusFolder

    settings = of_corpus.with_options(CorpusFolder(corpus).settings, context)
    with progress_bars() as progress:
        update_corpus(
            corpus,
            settings,
            budget=budget,
            full=full,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    print_summary(CorpusFolder(corpus))
