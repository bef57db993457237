"""Waits that Ctrl-C can end.

On Windows before Python 3.14, Ctrl-C does not interrupt a wait on a lock, which is what waiting
for a future is. So the main thread waits in short steps, and sees the interrupt between two.
"""

import time
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from math import inf
from typing import TypeVar

_STEP_SECONDS = 0.2

Result = TypeVar("Result")


def first_completed(
    futures: Collection[Future[Result]], timeout: float = inf
) -> set[Future[Result]]:
    """The futures that are done, as soon as there is one. After `timeout` seconds, none."""
    deadline = time.monotonic() + timeout
    while True:
        wait(futures, _STEP_SECONDS, FIRST_COMPLETED)
        # What `wait` returns lacks a future that was cancelled before it began.
        done = {future for future in futures if future.done()}
        if done or time.monotonic() >= deadline:
            return done


def result_of(future: Future[Result]) -> Result:
    """Wait for the result of `future`, or raise its error."""
    first_completed([future])
    return future.result()
