"""Listening on this machine alone."""

import errno
import logging
import os
import secrets
import socket
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from flux.corpus.reading import open_snapshot
from flux.errors import FluxError, UnfinishedCorpus
from flux.pipeline.workspace import existing_corpus
from flux.report.report_files import write_report
from flux.web.application import make_application
from flux.web.page_request import is_read_only
from flux.web.server_options import USUAL_PORT, ServerOptions

log = logging.getLogger(__name__)

HOST = "127.0.0.1"


def serve_corpus(
    corpus: str | os.PathLike[str],
    *,
    port: int | None = None,
    browser: bool = True,
    ready: Callable[[str], object] = print,
) -> None:
    """Show a corpus in the browser, or offer to build one in a new folder, until interrupted.

    `ready` gets the address, which holds the token. `port=0` takes any free port.
    """
    options = ServerOptions(port=port, browser=browser)
    with (
        serving(Path(corpus), options.port) as address,
        TemporaryDirectory(prefix="flux-") as private,
    ):
        ready(address)
        if options.browser:  # one that runs in the terminal would block
            page = _page_leading_to(address, Path(private))
            Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        while True:
            time.sleep(3600)  # on Windows, Ctrl-C ends a sleep, but no wait on a lock


@contextmanager
def serving(folder: Path, port: int | None) -> Iterator[str]:
    """Answer from a thread for as long as the block lasts. Yields the address."""
    folder = _readable(folder)
    token = secrets.token_urlsafe(24)
    with _listener(port) as listener:
        port = listener.getsockname()[1]
        application = make_application(folder, port, token)
        server = uvicorn.Server(
            uvicorn.Config(
                application, log_config=None, access_log=False, lifespan="off", ws="none"
            )
        )
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://{HOST}:{port}/?token={token}"
        finally:
            server.should_exit = True
            thread.join(5)


def _page_leading_to(address: str, private_folder: Path) -> Path:
    """The browser gets this file, since every user can see the arguments of a process."""
    page = private_folder / "open.html"
    page.write_text(
        f'<!doctype html><title>flux</title><meta http-equiv="refresh" content="0; url={address}">'
        f'<a href="{address}">Open flux</a>',
        encoding="utf-8",
    )
    return page


def _readable(folder: Path) -> Path:
    """Any migration happens now, so that no request for a page changes the corpus."""
    if corpus := existing_corpus(folder):
        with suppress(UnfinishedCorpus), open_snapshot(corpus) as snapshot:
            if snapshot.deposit:
                folder = corpus.path
                write_report(snapshot)
    if is_read_only(folder):
        log.warning("%s is read-only: you can read, search and export, but change nothing.", folder)
    return folder


def _listener(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise FluxError(f"Port {port} {cause}. Choose another with --port, or omit it.") from None
