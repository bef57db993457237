"""The HTTP client: the pacing, robots.txt, name look-ups and TLS that all sessions share."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from flux.errors import UsageError
from flux.net.pacing import Gate, Pacer
from flux.net.pauses import Pauses
from flux.net.refusal_handler import PlatformHosts, RefusalHandler
from flux.net.resolver import Lookup, Resolver, system_lookup
from flux.net.sender import Journal, NoJournal, Sender
from flux.net.session import CachedRobots, Session
from flux.net.target import parse_target
from flux.net.wire import Wire
from flux.responses.failure import Failure
from flux.settings import Settings


class Client:
    """Makes the sessions of one event loop.

    `processes` is the number of clients that crawl at once. They divide the shared budgets, and
    tell each other of refusals through the file `pauses`. The robots.txt of `robots_kept` origins
    is cached, besides those that open sessions use.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        processes: int = 1,
        pauses: Path | None = None,
        lookup: Lookup = system_lookup,
        robots_kept: int = 512,
    ) -> None:
        self._delay = settings.delay
        self._processes = processes
        self._wire = Wire(settings)
        # A platform or address gets the requests of `shared_hosts` hosts, from all processes.
        shared_interval = settings.delay * processes / settings.shared_hosts
        self._pacer = Pacer(settings.delay, shared_interval)
        self._resolver = Resolver(
            lookup, allow_private=settings.allow_private, timeout=settings.timeout
        )
        self._robots = lru_cache(robots_kept)(lambda origin: CachedRobots())
        self._pauses = Pauses(pauses, settings.max_pause)
        self._platform_hosts: WeakValueDictionary[str, PlatformHosts] = WeakValueDictionary()
        self._services: dict[str, Gate] = {}  # by origin, or by origin and path
        self._documented_apis: set[str] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._resolver.close()

    def session(self, journal: Journal | None = None) -> Session:
        """A session for one blog. Use it with `async with`."""
        journal = NoJournal() if journal is None else journal
        patience = 1 + 3 * self._delay  # seconds, in which each busy host gets a few requests
        refusals = RefusalHandler(self._pauses, self._platform_hosts, self._services, patience)
        sender = Sender(self._wire, self._resolver, self._pacer, journal, self._services, refusals)
        return Session(sender, self._robots, self._documented_apis)

    def share_among(self, processes: int) -> None:
        """Divide the shared budgets anew, as when other processes have ended."""
        factor, self._processes = processes / self._processes, processes
        if factor != 1:
            self._pacer.scale_shared(factor)
            for gate in set(self._services.values()):
                gate.interval *= factor

    def add_service(self, url: str, *, interval: float = 0, documented_api: bool = False) -> None:
        """Declare an origin that every process uses, such as an archive.

        All processes together send it one request in `interval` seconds, or in the delay if that
        is longer. If `url` has a path, the interval is a further one, for URLs that begin so.
        Only for a `documented_api`, which its owner offers to programs, is robots.txt not read.
        """
        target = parse_target(url)
        if isinstance(target, Failure):
            raise UsageError(f"{url} cannot be the address of a service: {target.detail}.")
        gate = self._services[target.origin] = self._pacer.gate("host", target.host)
        gate.interval = max(gate.interval, self._delay * self._processes)
        if target.parts.path != "/":
            gate = self._services.setdefault(target.origin + target.parts.path, Gate(0.0))
        gate.interval = max(gate.interval, interval * self._processes)
        if documented_api:
            self._documented_apis.add(target.origin)
