"""The process that `runs.start_run` starts."""

import logging
import os
import re
import signal
import sqlite3
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import cast

from flux.errors import FluxError, UsageError, explained
from flux.pipeline.uploads import without_upload_folders
from flux.web.download_progress import download_progress
from flux.web.notices import worded
from flux.web.run_tasks import TASKS
from flux.web.runs import RunPage, RunStatus, last_run, run_lock, stop_file

_MOST_MESSAGES = 100
_PULSE = 0.5  # seconds
_REJECTED_LINE = re.compile(r".+?, line \d+: ")


class _RunMessages(logging.Handler):
    """Lines of a list that were not understood stand apart, since they outlast the run."""

    def __init__(self, folder: Path, status: RunStatus) -> None:
        super().__init__()
        self._folder, self._status = folder, status

    def emit(self, record: logging.LogRecord) -> None:
        message, status = without_upload_folders(record.getMessage(), self._folder), self._status
        if status.page == "build" and _REJECTED_LINE.match(message):
            rejected = dict.fromkeys([*status.result["rejected"], message])
            status.result["rejected"] = list(rejected)[-_MOST_MESSAGES:]
        else:
            status.messages = [*status.messages, message][-_MOST_MESSAGES:]


def main(folder: Path, page: RunPage) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # the server may be ignoring it
    with run_lock(folder):
        status, ended = last_run(folder, page), Event()
        assert status is not None

        def progress(stage: str, done: int, total: int | None, /) -> None:
            status.stage, status.done, status.total = stage, done, total

        logging.basicConfig(handlers=[_RunMessages(folder, status)])
        logging.getLogger("flux").setLevel(logging.INFO)
        reporter = Thread(target=_report, args=[folder, status, ended])
        try:
            try:
                reporter.start()
                TASKS[page](folder, status, progress)
            finally:
                ended.set()
                reporter.join()
            status.ending = "done"
        except KeyboardInterrupt:
            status.ending = "stopped"
        except (FluxError, OSError, sqlite3.Error) as error:
            message = worded(error) if isinstance(error, UsageError) else explained(error)
            status.ending, status.error = "failed", without_upload_folders(message, folder)
        status.ended, status.download = time.time(), None
        status.save(folder)


def _report(folder: Path, status: RunStatus, ended: Event) -> None:
    began = time.monotonic()  # of the download
    while not ended.wait(_PULSE):
        if stop_file(folder).exists():
            _interrupt()
            return
        if status.stage == "Downloading":
            status.download = download_progress((status.total or 0) - status.done, began)
        else:
            status.download, began = None, time.monotonic()
        # The task may just be changing the status. The next pulse tries again.
        with suppress(OSError, RuntimeError):
            status.save(folder)


def _interrupt() -> None:
    """Do to the main thread what Ctrl-C does."""
    if sys.platform == "win32":  # where `os.kill` ends the process at once
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)


if __name__ == "__main__":
    main(Path(sys.argv[1]), cast(RunPage, sys.argv[2]))
