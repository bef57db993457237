"""Rate limits: when the next request may go to a host, an IP address or a platform.

Each of them has a gate. A request passes the gate of its host, and the gates that the host shares
with others, so that a thousand blogs on one server do not get a thousand requests a second.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from random import random
from time import monotonic
from typing import Literal
from weakref import WeakValueDictionary

from flux.net.resolver import parse_address
from flux.responses.capture import Capture
from seeds.typed_urls import registered_domain

GateKind = Literal["host", "platform", "address"]

MAX_RETRY_AFTER = 300.0  # a host that asks for a longer pause is left for a later visit
MAX_BACKOFF = 16.0  # intervals
_CPU_PER_RESPONSE = 0.01  # seconds, at most
_LONGEST_BAN = 7 * 86400.0


@dataclass(slots=True, weakref_slot=True, eq=False)
class Gate:
    """Spaces the requests that pass it. Times are in seconds, on the monotonic clock."""

    interval: float
    crawl_delay: float = 0.0  # from robots.txt
    backoff: float = 1.0  # multiplies the interval after failures
    last_request: float = float("-inf")
    closed_until: float = float("-inf")
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def opens_at(self) -> float:
        spacing = max(self.interval * self.backoff, self.crawl_delay)
        return max(self.last_request + spacing, self.closed_until)

    async def wait(self) -> None:
        # Another response may close the gate further during the sleep.
        while (seconds := self.opens_at - monotonic()) > 0:
            await asyncio.sleep(seconds)

    def close_for(self, seconds: float) -> None:
        self.closed_until = max(self.closed_until, monotonic() + seconds)

    def adapt(self, *, failed: bool) -> None:
        """Each failure doubles the interval, and each success halves it again."""
        if failed:
            self.backoff = min(self.backoff * 2, MAX_BACKOFF)
        else:
            self.backoff = max(self.backoff / 2, 1.0)


async def pass_together(gates: Sequence[Gate], may_pass: Callable[[], bool]) -> bool:
    """Wait until all `gates` are open, and count a request at each, unless `may_pass` then fails.

    Give the gates in the same order everywhere, or two requests could wait for each other's locks.
    """
    async with AsyncExitStack() as held:
        for gate in gates:
            await held.enter_async_context(gate.lock)
            await gate.wait()
        while closed := [gate for gate in gates if gate.opens_at > monotonic()]:
            await closed[0].wait()  # `pass_first` has taken this turn
        if not may_pass():
            return False
        for gate in gates:
            gate.last_request = monotonic()
    return True


async def pass_first(gates: Sequence[Gate], may_pass: Callable[[], bool]) -> bool:
    """Like `pass_together`, but take the next turn, ahead of all requests that are waiting.

    A service does the work of many blogs. As one of the hundreds of hosts that queue at its
    platform's gate, it would get next to none of its own budget.
    """
    turn = max([monotonic(), *(gate.opens_at for gate in gates)])
    for gate in gates:
        gate.last_request = turn
    await asyncio.sleep(turn - monotonic())
    return may_pass()


class Pacer:
    """The gates of one process.

    A gate lives only while a session holds it or it is still closed, so memory does not grow with
    the number of hosts.
    """

    def __init__(self, delay: float, shared_interval: float) -> None:
        self._delay = delay
        self._shared_interval = shared_interval
        self._gates: WeakValueDictionary[tuple[GateKind, str], Gate] = WeakValueDictionary()

    def __len__(self) -> int:
        return len(self._gates)

    def gate(self, kind: GateKind, name: str) -> Gate:
        gate = self._gates.get((kind, name))
        if gate is None:
            interval = self._delay if kind == "host" else self._shared_interval
            gate = self._gates[kind, name] = Gate(interval)
            # Hosts that start together stay in step, and then their responses queue for the CPU.
            # So starts are spread over the time that one response from each would take.
            spread = min(interval, len(self) * _CPU_PER_RESPONSE)
            gate.close_for(random() * spread)
        return gate

    def scale_shared(self, factor: float) -> None:
        """Multiply the interval of every platform and address."""
        self._shared_interval *= factor
        for (kind, _), gate in self._gates.items():
            if kind != "host":
                gate.interval = self._shared_interval

    def release(self, gate: Gate) -> None:
        """Keep a gate alive after its session, until it would no longer delay the next session."""
        seconds = gate.opens_at - monotonic()
        if seconds > 0:
            # The timer's callback is the reference that keeps the gate.
            asyncio.get_running_loop().call_later(seconds, lambda: gate)


def platform_of(host: str) -> str | None:
    """The registered domain: whoever owns it serves all its blogs, as wordpress.com does."""
    return None if parse_address(host) else registered_domain(host)


def retry_after(capture: Capture) -> float | None:
    """The seconds that a response's Retry-After header asks flux to wait, if it has one."""
    if capture.status < 300:
        return None
    value = capture.header("retry-after").strip()
    if not value:
        return None
    first = value.partition(",")[0]  # the header may have come twice
    is_number = first.isascii() and first.replace(".", "", 1).isdigit()
    if is_number:
        return min(float(first), _LONGEST_BAN)
    until = _timestamp(value)
    if until is None:
        return None
    # The server's clock may be wrong, so its date is compared with its own Date.
    now = _timestamp(capture.header("date")) or capture.time.timestamp()
    return min(max(until - now, 0.0), _LONGEST_BAN)


def _timestamp(date: str) -> float | None:
    try:
        time = parsedate_to_datetime(date)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
