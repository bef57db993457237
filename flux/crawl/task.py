"""The task that crawls a group of shards: many hosts at once, in one event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from detect.api import WPCOM_HOST
from flux.corpus.folder import Corpus
from flux.corpus.shard import Shard
from flux.crawl.archives import add_archives
from flux.crawl.host import Host
from flux.crawl.journal import Budget, BudgetSpent
from flux.net.client import Client
from flux.settings import Settings

MOST_HOSTS = 500  # in work at once
_CHECKPOINT_SECONDS = 5
_RESERVED_HANDLES = 128  # for shards, name look-ups and Python itself


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlJob:
    corpus: Path
    shards: tuple[int, ...]
    processes: int  # that crawl at once
    budget: int | None = None  # requests
    seeds: bool = True  # else only blogs that are already known


def crawl_shards(job: CrawlJob) -> int:
    """Work until nothing waits or the budget is spent. Returns the number of requests sent."""
    corpus, budget = Corpus(job.corpus), Budget(job.budget)
    with ExitStack() as stack:
        shards = [stack.enter_context(Shard(corpus, number)) for number in job.shards]
        asyncio.run(_crawl(job, shards, corpus.settings, budget))
    return budget.spent


async def _crawl(job: CrawlJob, shards: list[Shard], settings: Settings, budget: Budget) -> None:
    # The delay also holds between the last request of an earlier run and the first of this one.
    last = max(shard.archive.last_time() for shard in shards)
    await asyncio.sleep(min(settings.delay, last + settings.delay - time.time()))
    hosts = _waiting_hosts(shards)

    async def work() -> None:
        with suppress(BudgetSpent):
            for shard, name in hosts:
                await Host(name, shard, client, settings, budget).crawl(seeds=job.seeds)
                await asyncio.sleep(0)  # a host may need no request, and so never yield

    async with Client(settings, processes=job.processes) as client:
        add_archives(client, settings)
        if settings.wpcom_api:
            client.add_service(settings.endpoint or f"https://{WPCOM_HOST}", documented_api=True)
        workers = {asyncio.create_task(work()) for _ in range(_hosts_at_once())}
        try:
            while workers:
                done, workers = await asyncio.wait(
                    workers, timeout=_CHECKPOINT_SECONDS, return_when=asyncio.FIRST_EXCEPTION
                )
                if errors := [error for worker in done if (error := worker.exception())]:
                    raise errors[0]
                for shard in shards:
                    shard.checkpoint()
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)


def _waiting_hosts(shards: list[Shard]) -> Iterator[tuple[Shard, str]]:
    """Read one by one, so that a long list of seeds takes no memory."""
    cursors = deque((shard, "") for shard in shards)
    while cursors:
        shard, last = cursors.popleft()
        if host := shard.state.next_host(last):
            cursors.append((shard, host))
            yield shard, host


def _hosts_at_once() -> int:
    """As many as the limit on open files allows, with two connections each."""
    try:
        import resource
    except ImportError:  # Windows
        return MOST_HOSTS
    wanted = 2 * MOST_HOSTS + _RESERVED_HANDLES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        soft = wanted if hard < 0 else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return max(1, (soft - _RESERVED_HANDLES) // 2)
    return MOST_HOSTS
