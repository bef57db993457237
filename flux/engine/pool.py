"""A pool of local processes, each looked after by one thread.

The standard library's pool breaks as a whole when one process dies, outlives a killed parent,
and imports the user's script again in every process.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from flux.engine.calls import WorkerDied
from flux.engine.waiting import result_of

log = logging.getLogger(__name__)

ATTEMPTS = 3
_START = (
    "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "sys.path[:], parent = pickle.load(sys.stdin.buffer); "
    "from flux.engine.worker import serve; serve(parent)"
)
# Each worker is one core's worth of work; NumPy's own threads would only compete.
# And a second heap for the thread that extracts could not reuse what the crawl has freed.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}


class _Process:
    def __init__(self) -> None:
        # Ctrl-C is the parent's, even during start-up.
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            flags = 0
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | dict(os.environ),
            creationflags=flags,
        )
        self._greeting = pickle.dumps((sys.path, os.getpid()))

    def perform(self, call: bytes) -> bytes | None:
        """The answer to a call, or None if the process died."""
        assert self.child.stdin and self.child.stdout
        level = logging.getLogger("flux").getEffectiveLevel()
        try:
            self.child.stdin.write(self._greeting + pickle.dumps((level, call)))
            self.child.stdin.flush()
            self._greeting = b""
            while not isinstance(message := pickle.load(self.child.stdout), bytes):
                logging.getLogger(message["name"]).handle(logging.makeLogRecord(message))
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return message

    def close(self) -> None:
        self.child.kill()
        with suppress(OSError), self.child:  # closes the pipes and waits
            pass


class Pool:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="flux-pool")
        self._processes: dict[int, _Process] = {}  # by thread
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, call: bytes) -> Future[bytes]:
        return self._threads.submit(self._perform, call)

    def answer(self, future: Future[bytes]) -> bytes:
        return result_of(future)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.child.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            process.close()

    def _perform(self, call: bytes) -> bytes:
        thread = threading.get_ident()
        for attempt in range(ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                if attempt:
                    log.warning("A worker died. Its task starts again.")
                if thread not in self._processes:
                    self._processes[thread] = _Process()
                process = self._processes[thread]
            if (answer := process.perform(call)) is not None:
                return answer
            with self._lock:
                self._processes.pop(thread).close()
        raise WorkerDied
