"""Decides whether a refusal concerns one page or a whole platform, and waits out the latter.

A closed blog and a platform that has banned flux answer alike. To store a ban as the page's answer
would lose the page, and to pause for one closed blog would hold up all the others on its platform.
"""

import asyncio
from collections.abc import Awaitable, Callable, Container, MutableMapping
from contextlib import suppress
from functools import partial

from flux.net.pacing import platform_of
from flux.net.pauses import Pauses, PauseWaiter
from flux.net.refusals import WORDPRESS_COM, Refusal, is_from_wordpress_com, read_refusal
from flux.net.target import RequestTarget
from flux.responses.capture import Capture
from flux.responses.failure import Failure

# Sends a request. It returns None if its argument, `may_send`, says no at the last moment.
Attempt = Callable[[Callable[[], bool]], Awaitable[Capture | Failure | None]]
# Requests a page that the host is known to serve, and waits out any pause.
ControlRequest = Callable[[], Awaitable[object]]

_HOSTS_FOR_A_BAN = 3  # that must refuse in a row before their platform counts as refusing


class PauseBegan(Exception):
    """The platform is paused, and the request was not to wait for the end of that."""


class PlatformHosts:
    """The hosts of one platform that this process is crawling.

    If several of them refuse in a row, it is the platform that refuses.
    """

    def __init__(self) -> None:
        self.hosts: set[str] = set()
        self._refusing: set[str] = set()
        self._decided = asyncio.Event()

    def note_served(self) -> None:
        """One served request shows that the refusals so far were those of single hosts."""
        if self._refusing:
            self._decide()

    async def all_refuse(self, host: str, seconds: float) -> bool:
        """Whether the next hosts to answer within `seconds` refuse as `host` has."""
        refusing = self._refusing  # `_decide` starts a new set, and this one keeps the result
        refusing.add(host)
        if len(refusing) >= _HOSTS_FOR_A_BAN:
            self._decide()
        elif len(self.hosts) >= _HOSTS_FOR_A_BAN:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._decided.wait(), seconds)
        return len(refusing) >= _HOSTS_FOR_A_BAN

    def _decide(self) -> None:
        self._decided.set()
        self._decided = asyncio.Event()
        self._refusing = set()


class RefusalHandler:
    """Holds one session's requests back while their platform or service refuses.

    `platform_hosts` and `services` belong to the client, so all sessions share them. After a
    refusal, the handler waits up to `patience` seconds for the answers of the platform's other
    hosts.
    """

    def __init__(
        self,
        pauses: Pauses,
        platform_hosts: MutableMapping[str, PlatformHosts],
        services: Container[str],
        patience: float,
    ) -> None:
        self._pauses = pauses
        self._platform_hosts = platform_hosts
        self._services = services
        self._patience = patience
        self._joined: dict[tuple[str, str], PlatformHosts] = {}  # by pause name and host
        self._refused: dict[str, PauseWaiter] = {}  # by URL, so that a retry keeps its strikes
        self._platforms: dict[str, str] = {}  # of hosts whose name does not show the platform

    def platform(self, target: RequestTarget) -> str | None:
        return self._platforms.get(target.host) or platform_of(target.host)

    def set_platform(self, target: RequestTarget, platform: str) -> None:
        self._platforms[target.host] = platform

    def learn_platform(self, target: RequestTarget, capture: Capture) -> None:
        """Only its headers show that a blog with a domain of its own is on WordPress.com."""
        if is_from_wordpress_com(capture):
            self.set_platform(target, WORDPRESS_COM)

    async def send(
        self,
        target: RequestTarget,
        attempt: Attempt,
        control: ControlRequest | None = None,
        *,
        waits: bool = True,
    ) -> Capture | Failure:
        """Repeat `attempt` until its answer is about the target itself. Raises `Paused`.

        With a `control`, a challenge or 403 pauses nothing: the control request shows whether the
        platform refuses all, and once that is served, a second refusal is the target's own.
        """
        waiter = self._refused.pop(target.url, None) or PauseWaiter(self._pauses)
        is_service = target.origin in self._services
        control_was_sent = False
        while True:
            if not waits and self._pauses.is_paused(self._pause_name(target)):
                raise PauseBegan
            may_send = partial(waiter.may_send, self._pause_name(target))
            with waiter:
                while not may_send():
                    await asyncio.sleep(waiter.poll)
                self._join_platform(target)
                answer = await attempt(may_send)
                if answer is None:  # a pause began while the request waited at a gate
                    continue
                refusal = await self._general_refusal(target, answer, waiter)
                if refusal is None:
                    return answer
                if control is None or is_service or not refusal.may_be_firewall:
                    send_again = waiter.note_refused(self._pause_name(target), refusal)
                    if send_again:
                        continue
                    return answer
            if control_was_sent and not self._pauses.is_paused(self._pause_name(target)):
                return answer
            await control()
            control_was_sent = True

    def close(self) -> None:
        for (_, host), platform_hosts in self._joined.items():
            platform_hosts.hosts.discard(host)
        self._joined.clear()

    async def _general_refusal(
        self, target: RequestTarget, answer: Capture | Failure, waiter: PauseWaiter
    ) -> Refusal | None:
        """The refusal in `answer`, if it holds for the target's whole platform or service."""
        if isinstance(answer, Capture):
            self.learn_platform(target, answer)
        name = self._pause_name(target)
        platform_hosts = self._join_platform(target)
        is_service = target.origin in self._services
        refusal = read_refusal(answer, of_service=is_service)
        if refusal is None:
            # Firewalls tend to let robots.txt through, so it does not show that they have opened.
            if isinstance(answer, Capture) and target.parts.path != "/robots.txt":
                waiter.note_served()
                platform_hosts.note_served()
            return None
        self._refused[target.url] = waiter
        by_wordpress_com = platform_of(target.host) == WORDPRESS_COM or (
            isinstance(answer, Capture) and is_from_wordpress_com(answer)
        )
        is_general = (
            is_service
            or (by_wordpress_com and not refusal.may_be_private_page)
            or self._pauses.is_paused(name)
            or await platform_hosts.all_refuse(target.host, self._patience)
            or self._pauses.is_paused(name)  # another process may have found out meanwhile
        )
        return refusal if is_general else None

    def _pause_name(self, target: RequestTarget) -> str:
        """The name under which the target is paused: its service, its platform or its host."""
        if target.origin in self._services:
            return target.origin
        return self.platform(target) or target.host

    def _join_platform(self, target: RequestTarget) -> PlatformHosts:
        """Count the target's host among its platform's hosts, until the session closes."""
        name = self._pause_name(target)
        platform_hosts = self._platform_hosts.get(name)
        if platform_hosts is None:
            platform_hosts = self._platform_hosts[name] = PlatformHosts()
        platform_hosts.hosts.add(target.host)
        self._joined[name, target.host] = platform_hosts
        return platform_hosts
