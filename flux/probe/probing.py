"""Probes the waiting URLs of a detection: many hosts at once, and each host's URLs in turn."""

import asyncio
import logging
from collections.abc import Generator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from detect.address import split
from detect.offline import read_url
from detect.urls import belongs_to, blog_key, host_key, url_key
from detect.verdict import Verdict
from flux.engine.waiting import first_completed
from flux.net.background import background_loop
from flux.net.client import Client
from flux.net.pauses import Paused
from flux.net.session import Session
from flux.probe.detection_table import DetectionTable
from flux.probe.folders import ends_like_a_post, folder_key, may_name_a_blog
from flux.probe.inquiry import by_either_scheme, probe
from flux.responses.failure import Failure, Reason
from flux.settings import Settings

log = logging.getLogger(__name__)

_HOSTS_AT_ONCE = 100
_BATCH = 100  # URLs of one host
_AGREEING_URLS = 3  # of one folder, after which its other URLs get their verdict without a probe
_REMEMBERED = 2000  # URLs, blogs and folders of a host, each; beyond that the oldest is forgotten

_Verdicts = list[tuple[int, Verdict]]  # with the numbers of their rows


@dataclass(slots=True)
class _Folder:
    """The probes of the URLs in one folder."""

    verdict: Verdict  # of the first
    probes: int = 0
    disagree: bool = False


class _HostMemory:
    """The verdicts on one host's URLs so far, which spare many of its further URLs a probe.

    Lying below a blog is not enough to be part of it: /anna/ may be a blog of its own.
    """

    def __init__(self) -> None:
        self._urls: dict[str, Verdict] = {}
        self._blogs: dict[str, Verdict] = {}
        self._folders: dict[str, _Folder] = {}

    def recall(self, url: str) -> Verdict | None:
        """The verdict on `url`, if it follows from those on the same URL, blog or folder."""
        key = url_key(url)
        if key in self._urls:
            return self._urls[key]
        blog = self._blogs.get(key)
        hint = read_url(url)
        if blog is None and hint and hint.base:
            blog = self._blogs.get(blog_key(hint.base))
        if blog:
            return replace(blog, evidence=("same-blog",))
        folder = self._folders.get(folder_key(url))
        if folder is None or folder.probes < _AGREEING_URLS or folder.disagree:
            return None
        if ends_like_a_post(url) and not may_name_a_blog(url):
            return replace(folder.verdict, evidence=("same-folder",))
        return None

    def learn(self, url: str, verdict: Verdict) -> None:
        self._urls[url_key(url)] = verdict
        blog = verdict.blog or ""
        if belongs_to(url, blog):
            self._blogs[blog_key(blog)] = verdict
        if verdict.wordpress != "unknown" and split(url).segments:
            folder = self._folders.setdefault(folder_key(url), _Folder(verdict))
            folder.probes += 1
            # Where one URL of a shortener or a moved site leads says nothing about the next.
            led_away = not belongs_to(url, blog) if blog else "redirect" in verdict.evidence
            if led_away or folder.verdict.blog != verdict.blog:
                folder.disagree = True
        for memory in (self._urls, self._blogs, self._folders):
            if len(memory) > _REMEMBERED:
                del memory[next(iter(memory))]


def probe_rows(table: DetectionTable, settings: Settings) -> Generator[int, None, None]:
    """Give every waiting row a verdict. After each batch, yield how many rows it had."""
    hosts = table.waiting_hosts()
    client = Client(settings)
    running: dict[Future[_Verdicts], tuple[str, _HostMemory]] = {}
    warned = False

    with background_loop(client) as loop:

        def start_batch(host: str, memory: _HostMemory, after_row: int) -> None:
            rows = table.waiting_rows(host, after_row, _BATCH)
            if rows:
                job = asyncio.run_coroutine_threadsafe(_probe_batch(client, memory, rows), loop)
                running[job] = host, memory

        while True:
            for host in islice(hosts, _HOSTS_AT_ONCE - len(running)):
                start_batch(host, _HostMemory(), after_row=0)
            if not running:
                return
            for job in first_completed(running):
                verdicts = job.result()
                for number, verdict in verdicts:
                    table.set_verdict(number, verdict)
                    if not warned and f"failed:{Reason.PRIVATE_ADDRESS}" in verdict.evidence:
                        log.warning("A private address was refused. --allow-private permits it.")
                        warned = True
                host, memory = running.pop(job)
                last_row, _ = verdicts[-1]
                start_batch(host, memory, after_row=last_row)
                yield len(verdicts)


async def _probe_batch(
    client: Client, memory: _HostMemory, rows: list[tuple[int, str]]
) -> _Verdicts:
    verdicts = []
    async with client.session() as session:
        for number, url in rows:
            verdict = memory.recall(url)
            if verdict is None:
                verdict = await _probe(session, url)
                memory.learn(url, verdict)
            verdicts.append((number, verdict))
    return verdicts


async def _probe(session: Session, url: str) -> Verdict:
    """The verdict on one URL. A failure or a move to another host is named in the evidence."""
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
    hosts_reached = {host_key(answer.blog)} if answer.blog else visited
    left_its_host = any(host != host_key(url) for host in hosts_reached)
    if left_its_host and "alias" not in answer.evidence:
        return replace(answer, evidence=("redirect", *answer.evidence))
    return answer
