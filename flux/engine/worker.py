"""One process of the local pool: calls arrive on standard input, answers leave on its output.

No thread may wait on standard input while a task runs. On Windows that wait blocks the loading of
every library that looks at the standard streams, such as NumPy, and the worker would hang for ever.
"""

import ctypes
import logging
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from typing import BinaryIO

from flux.engine.calls import perform
from flux.garbage import rare_collections

_WATCH_SECONDS = 0.05


class _ToParent(logging.Handler):
    """Sends answers, and log records for the parent's handlers to show."""

    def __init__(self, pipe: BinaryIO) -> None:
        super().__init__()
        self._pipe = pipe
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        with self._sending:
            try:
                self._pipe.write(pickle.dumps(message))
                self._pipe.flush()
            except OSError:  # the parent is gone
                os._exit(1)

    def emit(self, record: logging.LogRecord) -> None:
        kept = {key: getattr(record, key) for key in ("name", "levelno", "levelname", "process")}
        self.send(kept | {"msg": self.format(record)})


def _end_with_parent(parent_id: int) -> None:
    """End this process, even in the middle of a task, once the parent has ended or was killed."""
    if sys.platform == "win32":  # where an orphan keeps the id of its parent
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent_id).wait()
    else:
        while os.getppid() == parent_id:
            time.sleep(_WATCH_SECONDS)
    os._exit(0)


def _return_free_memory() -> None:
    """glibc would keep all that a crawl once held, for the rest of the run."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).malloc_trim(0)


@rare_collections()
def serve(parent_id: int) -> None:
    parent = _ToParent(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # what a task prints must not get among the answers
    threading.Thread(target=_end_with_parent, args=[parent_id], daemon=True).start()
    logger = logging.getLogger("flux")
    logger.addHandler(parent)
    logger.propagate = False
    try:
        while True:
            level, call = pickle.load(sys.stdin.buffer)
            logger.setLevel(level)
            answer = perform(call)
            sys.stdout.flush()
            parent.send(answer)
            _return_free_memory()
    finally:
        os._exit(1)  # an orderly exit would wait for threads that a task has left
