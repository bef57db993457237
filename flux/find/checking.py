"""Checks drawn hosts in their order, many at once, until enough of them qualify."""

import asyncio
import math
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future

from detect.address import host_key
from flux.engine.waiting import first_completed
from flux.find.candidates import Candidates, DrawnHost, StatedLanguage
from flux.find.host_check import CheckedHost, HostOutcome, check_host
from flux.net.client import Client
from flux.progress import Progress
from seeds.spam import Blocklist

HOSTS_AT_ONCE = 100
_MOST_SILENT = 200  # hosts without an answer, after which this machine's own network is tested
_COMMIT_EVERY = 2.0  # seconds


class HostChecker:
    """`require_network` raises if this machine is offline, so that no host is taken for dead."""

    def __init__(
        self,
        candidates: Candidates,
        client: Client,
        loop: asyncio.AbstractEventLoop,
        *,
        languages: Collection[str],
        wanted: int,
        require_network: Callable[[], None],
        progress: Progress,
    ) -> None:
        self.found = 0
        self._candidates = candidates
        self._client = client
        self._loop = loop
        self._languages = languages
        self._wanted = wanted
        self._require_network = require_network
        self._progress = progress
        self._checked = 0
        self._blocklist = Blocklist()
        self._running: dict[Future[CheckedHost], str] = {}  # with the keys of their hosts
        self._silent: list[str] = []  # keys of hosts whose outcome is not yet believed
        self._committed = time.monotonic()

    @property
    def has_enough(self) -> bool:
        return self.found >= self._wanted

    def check_round(self, round_number: int) -> None:
        """Every host before the last that is needed gets an outcome, whichever answers first."""
        for host, earlier in self._candidates.in_order(round_number):
            while len(self._running) >= self._room() and not self.has_enough:
                self._collect()
            if self.has_enough:
                break
            if earlier:
                self._count(earlier)
            elif checked := self.outcome_without_request(host):
                self._candidates.set_outcome(host.key, checked)
                self._count(checked)
            else:
                check = check_host(self._client, host.url, self._languages)
                self._running[asyncio.run_coroutine_threadsafe(check, self._loop)] = host.key
        while self._running:
            self._collect()
        if self._silent:
            self._require_network()
            self._believe_silence()

    def _room(self) -> int:
        """No more hosts at once than are likely to be needed."""
        share = (self.found + 1) / (self._checked + 1)
        return min(HOSTS_AT_ONCE, math.ceil((self._wanted - self.found) / share))

    def outcome_without_request(self, host: DrawnHost) -> CheckedHost | None:
        """What the index or the host's name already tells."""
        if host.stated == StatedLanguage.OTHER:
            return CheckedHost(HostOutcome.OTHER_LANGUAGE_IN_INDEX)
        is_spam = self._blocklist.objection(host_key(host.url), "")
        return CheckedHost(HostOutcome.SPAM) if is_spam else None

    def _collect(self) -> None:
        for job in first_completed(self._running):
            key, checked = self._running.pop(job), job.result()
            self._count(checked)
            if checked.outcome == HostOutcome.UNREACHABLE:
                self._silent.append(key)
            else:
                self._candidates.set_outcome(key, checked)
        if len(self._silent) >= _MOST_SILENT:
            self._require_network()
            self._believe_silence()
        if time.monotonic() - self._committed > _COMMIT_EVERY:
            self._candidates.commit()
            self._committed = time.monotonic()

    def _believe_silence(self) -> None:
        while self._silent:
            self._candidates.set_outcome(self._silent.pop(), CheckedHost(HostOutcome.UNREACHABLE))

    def _count(self, checked: CheckedHost) -> None:
        self._checked += 1
        if checked.outcome == HostOutcome.FOUND:
            self.found += 1
        self._progress("Finding blogs", min(self.found, self._wanted), self._wanted)
