"""Simulate the download of WordPress.com's blogs: python -m scripts.benchmark_platform

What a blog costs by each route is counted at a stand-in on loopback. The simulation then spends
the default budgets on blogs with Zipf sizes, and lets flux's own rule choose their routes.
"""

import argparse
import heapq
import random
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from flux.crawl.api.shared_api import SharedApi
from flux.crawl.crawl_shards import MAX_HOSTS
from flux.crawl.pages.sitemaps import WPCOM_SITEMAP_SIZE
from flux.settings import Settings
from tests.flux.crawl.hosted_blogs import HostedBlog, platform
from tests.flux.pipeline.builds import build

BLOGS, POSTS = 150_000, 6_600_000
RESPONSE_TIME = 0.2  # seconds
_BEFORE_THE_CHOICE = 4  # requests: robots.txt, the home page, tdmrep.json and the sitemap
_SIZES = {
    False: (3, 9, 11, 40, 120),
    True: (3, 9, 11, 100, 1100, 1900),
}  # by whether the API is used


def count_requests(size: int, by_api: bool) -> tuple[int, int]:
    """To the blog and to the API. Every fourth post has three comments."""
    blog = HostedBlog(size)
    for number in range(1, size + 1, 4):
        for _ in range(3):
            blog.comment_on(number)
    with platform(blog) as api, tempfile.TemporaryDirectory() as folder:
        census = build(blog.url, Path(folder), wpcom_api=by_api, endpoint=api.url)
    assert census.kept == size
    print(
        f"{size} posts: {len(blog.requests)} requests to the blog, {len(api.requests)} to the API"
    )
    return len(blog.requests), len(api.requests)


def costs(sizes: list[int], by_api: bool) -> list[tuple[int, int]]:
    """For each size, the requests between those that were counted, or beyond them on a line."""
    known = _SIZES[by_api]
    columns = []
    for counted in zip(*(count_requests(size, by_api) for size in known), strict=True):
        slope = (counted[-1] - counted[-2]) / (known[-1] - known[-2])
        beyond = slope * np.maximum(np.array(sizes) - known[-1], 0)
        columns.append(np.ceil(np.interp(sizes, known, counted) + beyond).astype(int).tolist())
    return list(zip(*columns, strict=True))


class Simulation:
    """One of so many `processes`, with its share of both budgets."""

    def __init__(self, processes: int) -> None:
        self.api = SharedApi()
        self.sizes_by_api: list[int] = []
        self.processes = processes  # that still run

    def visit(
        self, size: int, by_pages: tuple[int, int], by_api: tuple[int, int]
    ) -> Iterator[bool]:
        """For each request of a blog, whether it goes to the API."""
        yield from [False] * _BEFORE_THE_CHOICE
        to_blog, to_api = by_pages
        if self.api.admits(min(size, WPCOM_SITEMAP_SIZE)):
            to_blog, to_api = by_api
            self.sizes_by_api.append(size)
            with self.api.queueing():
                yield from [True] * to_api
        yield from [False] * (to_blog - _BEFORE_THE_CHOICE)

    def turns(self, visits: list[Iterator[bool]]) -> Iterator[float]:
        """The time after each turn. It goes to the API if that is free, else to the next blog."""
        waiting = deque(visits)
        for_api: deque[int] = deque()
        for_blog: list[tuple[float, int]] = []  # a heap, by the end of the host's delay
        in_work: list[Iterator[bool]] = []
        now = api_free = 0.0

        def queue_next_request(slot: int, ready: float) -> None:
            while (is_api := next(in_work[slot], None)) is None and waiting:
                in_work[slot] = waiting.popleft()
            if is_api:
                for_api.append(slot)
            elif is_api is not None:
                heapq.heappush(for_blog, (ready, slot))

        while waiting and len(in_work) < MAX_HOSTS:
            in_work.append(waiting.popleft())
            queue_next_request(len(in_work) - 1, now)
        while for_api or for_blog:
            if for_api and api_free <= now:
                api_free = now + RESPONSE_TIME + Settings.delay * self.processes
                queue_next_request(for_api.popleft(), now + RESPONSE_TIME)
            elif for_blog and for_blog[0][0] <= now:
                slot = heapq.heappop(for_blog)[1]
                queue_next_request(slot, now + RESPONSE_TIME + Settings.delay)
            now += Settings.delay * self.processes / Settings.shared_hosts
            yield now


def days_until_done(turns: dict[Simulation, Iterator[float]]) -> float:
    """The processes take their turns in step, and divide the budgets anew when one ends."""
    now = 0.0
    while turns:
        for run, times in list(turns.items()):
            if (time := next(times, None)) is None:
                del turns[run]
                for other in turns:
                    other.processes = len(turns)
            else:
                now = time
    return now / 86_400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("processes", type=int, nargs="*", default=[1, 4, 8])
    all_processes = parser.parse_args().processes
    weights = 1 / np.arange(1, BLOGS + 1)
    sizes = np.rint(weights * POSTS / weights.sum()).astype(int).tolist()
    random.Random(0).shuffle(sizes)
    by_pages, by_api = costs(sizes, by_api=False), costs(sizes, by_api=True)
    blogs = list(zip(sizes, by_pages, by_api, strict=True))
    print(f"{sum(sizes):,} posts on {BLOGS:,} blogs, from {min(sizes)} to {max(sizes):,} each")
    seconds = {
        "Only pages": sum(cost[0] for cost in by_pages) * Settings.delay / Settings.shared_hosts,
        "Only the API": sum(cost[1] for cost in by_api) * (Settings.delay + RESPONSE_TIME),
    }
    for name, value in seconds.items():
        print(f"{name}: at least {value / 86_400:.1f} days")
    for processes in all_processes:
        runs = [Simulation(processes) for _ in range(processes)]
        days = days_until_done(
            {
                run: run.turns([run.visit(*blog) for blog in blogs[place::processes]])
                for place, run in enumerate(runs)
            }
        )
        chosen = [size for run in runs for size in run.sizes_by_api]
        print(
            f"Both, in {processes} processes: {days:.2f} days; the API got {len(chosen):,} blogs "
            f"with {sum(chosen):,} posts"
        )


if __name__ == "__main__":
    main()
