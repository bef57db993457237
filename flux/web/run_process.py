"""The process that `runs.start_run` starts."""

import logging
import os
import signal
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from flux.errors import FluxError, UsageError, explained
from flux.pipeline.build import build_corpus
from flux.pipeline.update import update_corpus
from flux.pipeline.uploads import discard_uploads, waiting_uploads, without_upload_folders
from flux.settings import Settings
from flux.web.runs import RunStatus, last_run, run_lock, stop_file

_MOST_MESSAGES = 100
_PULSE = 0.3  # seconds


class _RunMessages(logging.Handler):
    def __init__(self, folder: Path, status: RunStatus) -> None:
        super().__init__()
        self._folder, self._status = folder, status

    def emit(self, record: logging.LogRecord) -> None:
        message = without_upload_folders(record.getMessage(), self._folder)
        self._status.messages = [*self._status.messages, message][-_MOST_MESSAGES:]


def main(folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # the server may be ignoring it
    with run_lock(folder):
        status, ended = last_run(folder), Event()
        assert status is not None
        logging.basicConfig(handlers=[_RunMessages(folder, status)])
        logging.getLogger("flux").setLevel(logging.INFO)
        reporter = Thread(target=_report, args=[folder, status, ended])
        try:
            try:
                reporter.start()
                _work(folder, status)
            finally:
                ended.set()
                reporter.join()
            status.ending = "done"
        except KeyboardInterrupt:
            status.ending = "stopped"
        except (FluxError, OSError, sqlite3.Error) as error:
            status.ending, status.error = "failed", without_upload_folders(explained(error), folder)
        status.save(folder)


def _work(folder: Path, status: RunStatus) -> None:
    def progress(stage: str, done: int, total: int | None, /) -> None:
        status.stage, status.done, status.total = stage, done, total

    settings = Settings.from_values(status.settings)
    if status.action == "update":
        update_corpus(folder, settings, progress=progress)
        return
    sources, retry = waiting_uploads(folder), status.action == "retry"
    try:
        census = build_corpus(
            sources, folder, settings, retry=retry, encoding=status.encoding, progress=progress
        )
    except UsageError:  # these sources would fail every later build as well
        discard_uploads(folder)
        raise
    discard_uploads(folder)
    if not census.blogs:
        raise FluxError("No source led to a WordPress blog, so the corpus is empty.")


def _report(folder: Path, status: RunStatus, ended: Event) -> None:
    while not ended.wait(_PULSE):
        if stop_file(folder).exists():
            _interrupt()
            return
        with suppress(OSError):  # the next pulse tries again, and Stop must go on working
            status.save(folder)


def _interrupt() -> None:
    """Do to the main thread what Ctrl-C does."""
    if sys.platform == "win32":  # where `os.kill` ends the process at once
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
