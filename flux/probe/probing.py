"""Probe the waiting rows of a sheet: many hosts at once, and each host's URLs in turn."""

import asyncio
import logging
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from threading import Thread

from detect.urls import host_key
from detect.verdict import Verdict
from flux.engine.waiting import first_completed, result_of
from flux.net.client import Client
from flux.net.pauses import Paused
from flux.net.session import Session
from flux.probe.inquiry import by_either_scheme, probe
from flux.probe.sheet import Sheet
from flux.probe.site import Site
from flux.responses.failure import Failure, Reason
from flux.settings import Settings

log = logging.getLogger(__name__)

_HOSTS_AT_ONCE = 100
_BATCH = 100  # URLs of one host

_Settled = list[tuple[int, Verdict]]


def probe_rows(sheet: Sheet, settings: Settings) -> Generator[int, None, None]:
    """Settle every waiting row. After each batch, yield how many rows it had."""
    hosts = sheet.hosts()
    client = Client(settings)
    running: dict[Future[_Settled], tuple[str, Site]] = {}
    warned = False

    with _background_loop(client) as loop:

        def start(host: str, site: Site, after: int) -> None:
            if rows := sheet.waiting(host, after, _BATCH):
                job = asyncio.run_coroutine_threadsafe(_probe_batch(client, site, rows), loop)
                running[job] = host, site

        while True:
            for host in islice(hosts, _HOSTS_AT_ONCE - len(running)):
                start(host, Site(), 0)
            if not running:
                return
            for job in first_completed(running):
                settled = job.result()
                for number, verdict in settled:
                    sheet.settle(number, verdict)
                    if not warned and f"failed:{Reason.PRIVATE_ADDRESS}" in verdict.evidence:
                        log.warning("A private address was refused. --allow-private permits it.")
                        warned = True
                start(*running.pop(job), settled[-1][0])
                yield len(settled)


async def _probe_batch(client: Client, site: Site, rows: list[tuple[int, str]]) -> _Settled:
    settled = []
    async with client.session() as session:
        for number, url in rows:
            if not (verdict := site.recall(url)):
                site.learn(url, verdict := await _probe(session, url))
            settled.append((number, verdict))
    return settled


async def _probe(session: Session, url: str) -> Verdict:
    visited: set[str] = set()

    def follow(target: str) -> bool:
        visited.add(host_key(target))
        return True

    try:
        answer = await by_either_scheme(url, partial(probe, session, follow=follow))
    except Paused:
        return Verdict(wordpress="unknown", evidence=("failed:paused",))
    if isinstance(answer, Failure):
        return Verdict(wordpress="unknown", evidence=(f"failed:{answer.reason}",))
    final = {host_key(answer.blog)} if answer.blog else visited
    if final - {host_key(url)} and "alias" not in answer.evidence:
        return replace(answer, evidence=("redirect", *answer.evidence))
    return answer


@contextmanager
def _background_loop(client: Client) -> Iterator[asyncio.AbstractEventLoop]:
    """In a thread, so that a slow reader times no request out, and a notebook's loop is no bar."""
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

    async def serve() -> None:
        stop = asyncio.Event()
        async with client:
            started.set_result((asyncio.get_running_loop(), stop))
            await stop.wait()

    thread = Thread(target=lambda: asyncio.run(serve()), name="flux detect", daemon=True)
    thread.start()
    loop, stop = result_of(started)
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
