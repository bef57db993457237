"""Measure `flux build` on loopback: pace, throughput, memory and requests.

    floor      100 blogs, against the least time that the delay allows
    short      the same for the download alone, with only 8 posts a blog
    peer       1,000 blogs, against trafilatura's downloader
    memory     the whole build of 1,000 blogs in two processes
    seeds      memory and open files with a list of 150,000 blogs
    wordpress  requests for a real WordPress, through its API

Exits with 1 if a target is missed. Needs Linux, and a quiet machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.lab.content import many_posts
from tests.lab.wordpress import start_lab
from tests.made_up.fake_blogs import Fake, Request, fake_blogs, shortest_gap, times_by_host
from tests.support import FLUX, flux

MOST_MEGABYTES = 500
MOST_FILES = 1024  # a common limit for one process
FLOOR_RATIO = 1.25
PEER_RATIO = 1.25
QUIET_SECONDS = 3  # without a request, beyond the delay, after which a download has ended
PEER_PAGES = 5  # of each blog: enough to show its steady rate


class Figure(NamedTuple):
    name: str
    value: float
    met: bool | None = None  # None if it has no target


@dataclass
class Usage:
    seconds: float = 0.0
    ended: float = 0.0  # by the clock of the server
    megabytes: float = 0.0  # peak of the resident memory of all processes together
    files: int = 0  # peak in one process
    cpu: dict[int, float] = field(default_factory=dict)  # seconds, by process

    def sample(self, root: psutil.Process) -> None:
        try:
            processes = [root, *root.children(recursive=True)]
            resident = sum(process.memory_info().rss for process in processes)
            self.files = max(self.files, *(process.num_fds() for process in processes))
            self.megabytes = max(self.megabytes, resident / 1e6)
            self.cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in processes}
        except psutil.Error:
            pass  # one of them has just ended

    def figures(self) -> Iterator[Figure]:
        yield Figure("peak memory, MB", self.megabytes, self.megabytes < MOST_MEGABYTES)
        yield Figure("peak open files", self.files, self.files < MOST_FILES)


def build(
    source: object,
    folder: Path,
    *options: object,
    enough: Callable[[Usage], bool] = lambda _: False,
) -> Usage:
    """Run `flux build` to its end, or interrupt it when there is `enough`."""
    command = [FLUX, "build", source, "-o", folder / "corpus", "--allow-private", "-q", *options]
    usage, started, interrupted = Usage(), time.monotonic(), False
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            usage.sample(process)
            if not interrupted and (interrupted := enough(usage)):
                process.terminate()  # a background job ignores SIGINT
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
    if process.returncode and not interrupted:
        sys.exit(f"flux build ended with {process.returncode}")
    usage.seconds, usage.ended = time.monotonic() - started, time.time()
    return usage


def download(fake: Fake, folder: Path, args: argparse.Namespace) -> tuple[list[Request], float]:
    """Build until no more requests come. Returns them, and the CPU seconds up to the last."""
    size, cpu, changed = 0, 0.0, time.monotonic()

    def has_ended(usage: Usage) -> bool:
        nonlocal size, cpu, changed
        if size != (now := fake.log.stat().st_size) or not now:
            size, cpu, changed = now, sum(usage.cpu.values()), time.monotonic()
        return time.monotonic() - changed > args.delay + QUIET_SECONDS

    build(fake.seeds, folder, "--delay", args.delay, *args.build, enough=has_ended)
    return fake.requests(), cpu


def harvest(folder: Path, posts: int, comments: int) -> Iterator[Figure]:
    """A fast crawl is worth nothing unless it is complete."""
    lines = flux("export", folder / "corpus", "--format", "jsonl").stdout.split("\n")
    counts = [len(json.loads(line)["comments"]) for line in lines if line]
    yield Figure("posts kept", len(counts), len(counts) == posts)
    yield Figure("comments kept", sum(counts), sum(counts) == comments)


def span(requests: list[Request]) -> float:
    return requests[-1].time - requests[0].time


def floor(requests: list[Request], delay: float) -> float:
    """The time that the busiest host's requests take, if each takes none."""
    return (max(map(len, times_by_host(requests).values())) - 1) * delay


def politeness(requests: list[Request], delay: float) -> Iterator[Figure]:
    yield Figure("requests", len(requests))
    yield Figure("shortest gap at a host, s", gap := shortest_gap(requests), gap >= delay)
    yield Figure("floor, s", floor(requests, delay))


def against_floor(folder: Path, args: argparse.Namespace) -> Iterator[Figure]:
    blogs, posts = args.blogs or 100, args.posts or 60
    with fake_blogs(folder, blogs=blogs, posts=posts, comments=3, latency=args.latency) as fake:
        usage = build(fake.seeds, folder, "--delay", args.delay, *args.build)
    requests = fake.requests()
    yield from politeness(requests, args.delay)
    for name, seconds in ("download", span(requests)), ("whole build", usage.seconds):
        ratio = seconds / floor(requests, args.delay)
        yield Figure(f"{name} / floor", ratio, ratio <= FLOOR_RATIO)
    yield Figure("after the last request, s", usage.ended - requests[-1].time)
    yield Figure("CPU, s", sum(usage.cpu.values()))
    yield from harvest(folder, blogs * posts, blogs * posts * 3)


def short_blogs(folder: Path, args: argparse.Namespace) -> Iterator[Figure]:
    blogs, posts = args.blogs or 100, args.posts or 8
    with fake_blogs(folder, blogs=blogs, posts=posts, comments=3, latency=args.latency) as fake:
        build(fake.seeds, folder, "--delay", args.delay, *args.build)
    requests = fake.requests()
    yield from politeness(requests, args.delay)
    ratio = span(requests) / floor(requests, args.delay)
    yield Figure("download / floor", ratio, ratio <= FLOOR_RATIO)
    yield from harvest(folder, blogs * posts, blogs * posts * 3)


def in_two_processes(folder: Path, args: argparse.Namespace) -> Iterator[Figure]:
    blogs, posts = args.blogs or 1000, args.posts or 4
    shape = {"blogs": blogs, "posts": posts, "comments": 3, "api_share": 0}
    with fake_blogs(folder, **shape, latency=args.latency) as fake:
        usage = build(fake.seeds, folder, "--delay", args.delay, "--jobs", 2, *args.build)
    yield from usage.figures()
    yield from harvest(folder, blogs * posts, blogs * posts * 3)


def against_peer(folder: Path, args: argparse.Namespace) -> Iterator[Figure]:
    blogs, posts = args.blogs or 1000, args.posts or 20
    shape = {"blogs": blogs, "posts": posts, "comments": 3, "api_share": 0}
    with fake_blogs(folder, **shape, latency=args.latency) as fake:
        ours, cpu = download(fake, folder, args)
        pages = [f"http://{one.host}{one.target}" for one in ours if "/story-" in one.target]
        pages.sort(key=lambda url: int(url.rstrip("/").rpartition("-")[2]))  # all blogs' first
        peers = {
            threads: trafilatura_speed(fake, pages[: blogs * PEER_PAGES], args.delay, threads)
            for threads in args.threads
        }
    speed, ratio = len(pages) / span(ours), span(ours) / floor(ours, args.delay)
    yield from politeness(ours, args.delay)
    yield Figure("download / floor", ratio)
    yield Figure("post pages", len(pages), len(set(pages)) == blogs * posts)
    yield Figure("CPU a request, ms", 1000 * cpu / len(ours))
    yield Figure("requests a second", len(ours) / span(ours))
    yield Figure("post pages a second", speed)
    for threads, (theirs, their_cpu) in peers.items():
        met = speed >= PEER_RATIO * theirs
        yield Figure(f"trafilatura, {threads} threads, pages a second", theirs)
        yield Figure(f"trafilatura, {threads} threads, CPU a page, ms", 1000 * their_cpu)
        yield Figure(f"flux / trafilatura, {threads} threads", speed / theirs, met)


def trafilatura_speed(
    fake: Fake, urls: list[str], delay: float, threads: int
) -> tuple[float, float]:
    """Pages a second and CPU seconds a page, in its command line's loop. It is given the URLs."""
    from trafilatura import downloads
    from trafilatura.settings import Extractor, use_config

    config = use_config()
    config["DEFAULT"]["SSRF_PROTECTION"] = "off"  # its --allow-private
    store, got = downloads.add_to_compressed_dict(urls), 0
    started = time.process_time()
    while not store.done:
        batch, store = downloads.load_download_buffer(store, delay)
        pages = downloads.buffered_downloads(batch, threads, options=Extractor(config=config))
        got += sum(bool(text) for _, text in pages)
    cpu = time.process_time() - started
    if got != len(urls):
        sys.exit(f"trafilatura got {got} of {len(urls)} pages")
    return got / span(fake.requests()[-got:]), cpu / got


def with_many_seeds(folder: Path, args: argparse.Namespace) -> Iterator[Figure]:
    blogs = args.blogs or 150_000
    with fake_blogs(folder, blogs=blogs, posts=args.posts or 5, names=True) as fake:
        idle_until = started = time.monotonic()

        def enough(_: Usage) -> bool:
            nonlocal idle_until
            if not fake.log.stat().st_size:
                idle_until = time.monotonic()
            return time.monotonic() - idle_until > args.seconds

        # These blogs share one address, whose budget would leave the crawler idle.
        options = "--delay", args.delay, "--shared-hosts", blogs, *args.build
        usage = build(fake.seeds, folder, *options, enough=enough)
    requests = fake.requests()
    yield Figure("time to the first request, s", idle_until - started)
    yield Figure("blogs reached", len(times_by_host(requests)))
    yield Figure("requests a second", len(requests) / span(requests))
    yield from usage.figures()


def real_wordpress(folder: Path, args: argparse.Namespace) -> Iterator[Figure]:
    posts = args.posts or 2000
    comments = posts * 5 // 2
    with start_lab() as lab, lab.site(many_posts(posts, comments)).serve() as blog:
        build(blog.url, folder, "--delay", 0, "--keep-all", *args.build)
        requests = len(blog.requests())
    yield Figure("requests", requests)
    yield Figure("requests a post", requests / posts, requests <= 0.05 * posts)
    yield from harvest(folder, posts, comments)


PARTS = {
    "floor": against_floor,
    "short": short_blogs,
    "peer": against_peer,
    "memory": in_two_processes,
    "seeds": with_many_seeds,
    "wordpress": real_wordpress,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="all of them by default")
    parser.add_argument("--blogs", type=int)
    parser.add_argument("--posts", type=int, help="in each blog")
    parser.add_argument("--delay", type=float, default=1.0)
    parser.add_argument("--latency", type=float, default=0.05, help="of the servers, in seconds")
    parser.add_argument(
        "--threads",
        type=int,
        nargs="+",
        default=[16],
        help="for trafilatura, whose own default is one a core, up to 16",
    )
    parser.add_argument("--seconds", type=float, default=90, help="of crawling, for seeds")
    parser.add_argument("--build", type=str.split, default=[], help="as in --build='--jobs 2'")
    args = parser.parse_args()
    if args.delay <= 0 or set(args.parts) - set(PARTS):
        parser.error(f"The delay must be positive, and the parts are {', '.join(PARTS)}.")
    missed = False
    for part in args.parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="flux-benchmark-") as folder:
            for name, value, met in PARTS[part](Path(folder), args):
                verdict = {True: "met", False: "MISSED", None: ""}[met]
                print(f"{part:10}{name:44}{round(value, 3):>10}  {verdict}", flush=True)
                missed |= met is False
    sys.exit(missed)


if __name__ == "__main__":
    main()
