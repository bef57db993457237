"""Running a client for a caller that is not asynchronous itself."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread

from flux.engine.waiting import result_of
from flux.net.client import Client


@contextmanager
def background_loop(client: Client) -> Iterator[asyncio.AbstractEventLoop]:
    """An event loop for `client`, in a thread of its own.

    There, requests do not time out while the caller is slow to take the rows, and the caller may
    have a running loop itself, as a notebook has.
    """
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

    async def serve() -> None:
        stop = asyncio.Event()
        async with client:
            started.set_result((asyncio.get_running_loop(), stop))
            await stop.wait()

    thread = Thread(target=lambda: asyncio.run(serve()), name="flux client", daemon=True)
    thread.start()
    loop, stop = result_of(started)
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
