"""The task that crawls a group of shards: many hosts at once, in one event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from detect.api import WPCOM_HOST
from flux.crawl.api.shared_api import SharedApi
from flux.crawl.archived.blog_pages import add_archives
from flux.crawl.host import Host
from flux.crawl.journal import Budget, BudgetSpent
from flux.crawl.running_tasks import RunningTasks
from flux.crawl.spare_time import GiveWay, in_spare_time, until_idle
from flux.engine.waiting import result_of
from flux.net.client import Client
from flux.net.pauses import Paused
from flux.store.folder import CorpusFolder
from flux.store.shard import Shard

MAX_HOSTS = 800  # in work at once; with a connection each, below the usual limit of 1,024 files
_BUSY_SECONDS = 0.1  # while one turn of the event loop takes longer, no further host is started
_RESERVED_HANDLES = 128  # for shards, name look-ups and Python itself


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlJob:
    """The arguments of one crawl task, which may be sent to another process or machine."""

    corpus: Path
    shards: tuple[int, ...]
    running: RunningTasks  # which share each platform's budget
    budget: int | None = None  # requests
    seeds: bool = True  # else only blogs that are already known
    checkpoint_seconds: float = 5  # between two checkpoints of one shard
    # Work for the loop's spare time. It is told the id of each shard's last capture so far.
    meanwhile: Callable[[CorpusFolder, dict[int, int], GiveWay], None]


def crawl_shards(job: CrawlJob) -> int:
    """Give each waiting host its turn, within the budget. Returns the number of requests sent."""
    budget = Budget(job.budget)
    if not _in_event_loop():
        return _run(job, budget)
    with ThreadPoolExecutor(1) as thread:  # a notebook's own loop occupies this one
        try:
            return result_of(thread.submit(_run, job, budget))
        finally:
            budget.left = 0  # which ends the crawl after an interrupt


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run(job: CrawlJob, budget: Budget) -> int:
    corpus = CorpusFolder(job.corpus)
    job.running.note_start(job.shards[0])
    with ExitStack() as stack:
        shards = [stack.enter_context(Shard(corpus, number)) for number in job.shards]
        asyncio.run(_crawl(job, shards, corpus, budget))
    job.running.note_end(job.shards[0])
    return budget.spent


async def _crawl(job: CrawlJob, shards: list[Shard], corpus: CorpusFolder, budget: Budget) -> None:
    """Crawl the shards' waiting hosts, with checkpoints and the job's extra work beside them."""
    settings = corpus.settings
    # The delay also holds between the last request of an earlier run and the first of this one.
    last = max(shard.captures.last_time() for shard in shards)
    await asyncio.sleep(min(settings.delay, last + settings.delay - time.time()))
    last_ids = {shard.number: shard.captures.last_id() for shard in shards}
    async with Client(settings, processes=job.running.count(), pauses=corpus.pauses_path) as client:
        add_archives(client, settings)
        if settings.wpcom_api:
            client.add_service(settings.endpoint or f"https://{WPCOM_HOST}", documented_api=True)
        shared_api = SharedApi()
        hosts = (
            Host(name, shard, client, settings, budget, shared_api)
            for shard, name in _waiting_hosts(shards)
        )
        try:
            async with asyncio.TaskGroup() as tasks:
                checkpoints = tasks.create_task(_keep_checkpoints(shards, job, client))
                spare_work = tasks.create_task(
                    in_spare_time(partial(job.meanwhile, corpus, last_ids))
                )
                await _work_through(takewhile(lambda _: budget.left != 0, hosts), job, tasks)
                checkpoints.cancel()
                spare_work.cancel()
        except ExceptionGroup as errors:  # such as a full disk, met by many hosts at once
            raise errors.exceptions[0] from None


async def _work_through(hosts: Iterator[Host], job: CrawlJob, tasks: asyncio.TaskGroup) -> None:
    """Crawl the hosts, starting another whenever the event loop has time to spare.

    Starting more would only make responses wait in memory, and then time out through no fault of
    their hosts.
    """
    slots = _hosts_at_once()
    free_slots = asyncio.Semaphore(slots)

    async def work(host: Host) -> None:
        with suppress(BudgetSpent, Paused):
            await host.crawl(seeds=job.seeds)
        free_slots.release()

    for host in hosts:
        await free_slots.acquire()
        tasks.create_task(work(host))
        await until_idle(_BUSY_SECONDS)
    for _ in range(slots):  # wait for the last hosts to finish
        await free_slots.acquire()


async def _keep_checkpoints(shards: list[Shard], job: CrawlJob, client: Client) -> None:
    """Checkpoint the shards in turn, so that no request waits for more than one disk write.

    After each turn the client learns how many tasks still share the budgets.
    """
    while True:
        for shard in shards:
            await asyncio.sleep(job.checkpoint_seconds / len(shards))
            shard.checkpoint()
        client.share_among(job.running.count())


def _waiting_hosts(shards: list[Shard]) -> Iterator[tuple[Shard, str]]:
    """The hosts with work, from each shard in turn. Read singly, they take no memory."""
    cursors = deque((shard, "") for shard in shards)
    while cursors:
        shard, last = cursors.popleft()
        host = shard.state.next_host(last)
        if host:
            cursors.append((shard, host))
            yield shard, host


def _hosts_at_once() -> int:
    """How many hosts the limit on open files allows at once, with two connections each."""
    try:
        import resource
    except ImportError:  # Windows
        return MAX_HOSTS
    wanted = 2 * MAX_HOSTS + _RESERVED_HANDLES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        soft = wanted if hard < 0 else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return max(1, (soft - _RESERVED_HANDLES) // 2)
    return MAX_HOSTS
