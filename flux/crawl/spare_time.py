"""Running other work in a thread, only while the crawl's event loop is idle."""

import asyncio
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Semaphore, Thread

# To be called between two steps, with the seconds to rest. It raises once the crawl is over.
GiveWay = Callable[[float], None]

_TICK_SECONDS = 0.001
_SLICE_SECONDS = 0.01  # of work, after which the thread asks again
_SWITCH_SECONDS = 0.0005  # the loop waits this long for the interpreter after each system call


class _CrawlOver(BaseException):
    """Stops the work. It is no `Exception`, which the work would blame on its current record."""


async def until_idle(busy_seconds: float) -> None:
    """Wait until the loop's own work delays a short timer by no more than `busy_seconds`."""
    while True:
        started = time.thread_time()
        await asyncio.sleep(_TICK_SECONDS)
        if time.thread_time() - started <= busy_seconds:
            return


async def in_spare_time(work: Callable[[GiveWay], None]) -> None:
    """Run `work` until this is cancelled. Even a long step of it does not hold up the loop."""
    loop = asyncio.get_running_loop()
    asked = asyncio.Event()  # the thread wants another slice of time
    granted = Semaphore(0)  # the loop is idle, and the thread may go on
    over = Event()  # the crawl has ended
    slice_end = 0.0

    def give_way(rest: float) -> None:
        nonlocal slice_end
        if not over.wait(rest) and time.monotonic() > slice_end:
            loop.call_soon_threadsafe(asked.set)
            granted.acquire()
            slice_end = time.monotonic() + _SLICE_SECONDS
        if over.is_set():
            raise _CrawlOver

    def run() -> None:
        with suppress(_CrawlOver):
            work(give_way)

    usual_interval = sys.getswitchinterval()
    thread = Thread(target=run, name="flux-spare-time", daemon=True)
    thread.start()
    try:
        sys.setswitchinterval(_SWITCH_SECONDS)
        while await asked.wait():
            asked.clear()
            await until_idle(_TICK_SECONDS)
            granted.release()
    finally:
        sys.setswitchinterval(usual_interval)
        over.set()
        granted.release()
        thread.join()
