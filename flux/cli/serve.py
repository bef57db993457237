"""flux serve"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument

from flux.cli.declared import with_options
from flux.cli.options import Quiet
from flux.web.server_options import ServerOptions

log = logging.getLogger(__name__)


@with_options(ServerOptions)
def command(
    options: ServerOptions,
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="A corpus, or a new folder for one.")],
    *,
    quiet: Quiet = False,
) -> None:
    """Build, read, search and curate a corpus in the browser."""
    from flux.web.server import serve_corpus

    def ready(address: str) -> None:
        print(address, flush=True)
        log.info("Open this address in your browser. Ctrl-C ends the server.")

    serve_corpus(corpus, port=options.port, browser=options.browser, ready=ready)
