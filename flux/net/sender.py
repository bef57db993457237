"""Sends a session's single requests at a polite pace, and records them in its journal."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from time import monotonic
from typing import Protocol

from flux.net.pacing import (
    MAX_BACKOFF,
    MAX_RETRY_AFTER,
    Gate,
    GateKind,
    Pacer,
    pass_first,
    pass_together,
    retry_after,
)
from flux.net.refusal_handler import ControlRequest, RefusalHandler
from flux.net.refusals import is_overloaded
from flux.net.resolver import Resolver
from flux.net.target import RequestTarget, parse_target
from flux.net.wire import Request, Route, Wire
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason


class Journal(Protocol):
    """Keeps a session's responses, so that an interrupted visit need not request them again.

    It sees every request, also redirect hops, retries and robots.txt. Its exceptions propagate.
    """

    def recall(self, method: str, url: str) -> Capture | None:
        """The latest response that this visit has recorded, which then replaces the request.

        The session asks again for what may have been a transient fault, such as a 503.
        """

    def before_request(self, url: str) -> None:
        """A real request is about to be sent. Raise to prevent it."""

    def record(self, capture: Capture) -> None:
        """A real response, whole or truncated: the body decoded, the headers as sent."""


class NoJournal:
    """The journal of a session that keeps nothing."""

    def recall(self, method: str, url: str) -> Capture | None:
        return None

    def before_request(self, url: str) -> None:
        pass

    def record(self, capture: Capture) -> None:
        pass


class Sender:
    """Holds one session's connections and gates. Redirects and retries are the session's work."""

    def __init__(
        self,
        wire: Wire,
        resolver: Resolver,
        pacer: Pacer,
        journal: Journal,
        services: Mapping[str, Gate],
        refusals: RefusalHandler,
    ) -> None:
        self._wire = wire
        self._resolver = resolver
        self._pacer = pacer
        self._journal = journal
        self._services = services
        self._routes: dict[str, Route] = {}  # by origin
        self._latest_origin: dict[str, str] = {}  # by host
        self._gates: set[Gate] = set()  # the pacer forgets a gate that no session holds
        self.refusals = refusals

    async def send(self, request: Request, crawl_delay: float = 0.0) -> Capture | Failure:
        """Send a request, and again only if its whole platform or service refuses it.

        Such refusals say nothing about the page, so the journal never gets them. Raises `Paused`.
        """
        control = None
        if request.control:
            control_target = parse_target(request.control)
            if isinstance(control_target, RequestTarget):
                control = partial(self._send_between_pauses, Request(control_target), crawl_delay)
        answer = await self._send_between_pauses(request, crawl_delay, control)
        if isinstance(answer, Capture):
            self._journal.record(answer)
        return answer

    def recall(self, request: Request) -> Capture | None:
        """The journal's response to a request, if it has one.

        The host's gate is set from the time of that response, so that a
        delay or a Retry-After outlasts a restart.
        """
        if request.is_ranged:  # the URL does not say which part is meant
            return None
        capture = self._journal.recall(request.method, request.target.url)
        if capture is None:
            return None
        self.refusals.learn_platform(request.target, capture)
        age = max((datetime.now(UTC) - capture.time).total_seconds(), 0.0)
        gate = self._gate("host", request.target.host)
        gate.last_request = max(gate.last_request, monotonic() - age)
        gate.close_for((retry_after(capture) or 0.0) - age)
        return capture

    async def close(self) -> None:
        self.refusals.close()
        while self._gates:
            self._pacer.release(self._gates.pop())
        while self._routes:
            _, route = self._routes.popitem()
            await route.transport.aclose()

    async def _send_between_pauses(
        self, request: Request, crawl_delay: float, control: ControlRequest | None = None
    ) -> Capture | Failure:
        attempt = partial(self._attempt, request, crawl_delay)
        waits = request.waits_out_pauses
        return await self.refusals.send(request.target, attempt, control, waits=waits)

    async def _attempt(
        self, request: Request, crawl_delay: float, may_send: Callable[[], bool]
    ) -> Capture | Failure | None:
        """One attempt, or None if `may_send` called it off.

        A service's slower path has a gate of its own. That comes before the host's gate, so that
        waiting at it does not hold up the rest of the service.
        """
        path_gate = self._path_gate(request.target)
        if path_gate is None:
            return await self._send_to_host(request, crawl_delay, may_send)
        async with path_gate.lock:
            await path_gate.wait()
            answer = await self._send_to_host(request, crawl_delay, may_send)
            if answer is not None:
                path_gate.last_request = monotonic()
        return answer

    async def _send_to_host(
        self, request: Request, crawl_delay: float, may_send: Callable[[], bool]
    ) -> Capture | Failure | None:
        """A host gets one request at a time, and its delay starts when the response has ended."""
        target = request.target
        gate = self._gate("host", target.host)
        gate.crawl_delay = max(gate.crawl_delay, crawl_delay)
        async with gate.lock:
            if not may_send():
                return None
            closed_for = gate.closed_until - monotonic()
            if closed_for > MAX_RETRY_AFTER:
                detail = f"the host asks for a pause of {closed_for:.0f} s"
                return Failure(target.url, Reason.RATE_LIMITED, detail)
            await self._close_other_origin(target)
            route = await self._route(target)
            if isinstance(route, Failure):
                return route
            shared_gates = self._shared_gates(target, route)
            await gate.wait()
            pass_gates = pass_first if target.origin in self._services else pass_together
            if not await pass_gates(shared_gates, may_send):
                return None
            self._journal.before_request(target.url)
            started = monotonic()
            try:
                answer = await self._wire.exchange(request, route)
            finally:
                gate.last_request = monotonic()
            _adapt_pace(gate, shared_gates, answer, duration=gate.last_request - started)
            if isinstance(answer, Failure):
                route.addresses.clear()  # the host may have moved
        return answer

    async def _close_other_origin(self, target: RequestTarget) -> None:
        """Keep one connection a host: the one to http or www is seldom needed again."""
        previous = self._latest_origin.get(target.host, target.origin)
        self._latest_origin[target.host] = target.origin
        if previous != target.origin and previous in self._routes:
            await self._routes.pop(previous).transport.aclose()

    async def _route(self, target: RequestTarget) -> Route | Failure:
        """The route to the target's origin, whose host is looked up if it has no addresses."""
        if target.origin not in self._routes:
            self._routes[target.origin] = self._wire.route(target)
        route = self._routes[target.origin]
        if route.addresses or route.proxy_resolves:
            return route
        failure = await route.look_up(target, self._resolver)
        return failure or route

    def _gate(self, kind: GateKind, name: str) -> Gate:
        gate = self._pacer.gate(kind, name)
        self._gates.add(gate)
        return gate

    def _path_gate(self, target: RequestTarget) -> Gate | None:
        """The gate of a service's path that has an interval of its own, such as its index."""
        for prefix, gate in self._services.items():
            is_path_on_origin = prefix.startswith(target.origin + "/")
            if is_path_on_origin and (target.origin + target.parts.path).startswith(prefix):
                return gate
        return None

    def _shared_gates(self, target: RequestTarget, route: Route) -> list[Gate]:
        """The gates that the target's host shares with others: its platform's and its address's."""
        gates = []
        platform = self.refusals.platform(target)
        if platform:
            gates.append(self._gate("platform", platform))
        if route.addresses:
            gates.append(self._gate("address", min(route.addresses)))
        return gates


def _adapt_pace(
    host_gate: Gate, shared_gates: list[Gate], answer: Capture | Failure, duration: float
) -> None:
    """Slow down for a host that is slow or fails. After a 429, slow its neighbours down too."""
    host_gate.adapt(failed=isinstance(answer, Failure) or is_overloaded(answer))
    # A server gets as long to rest as it took to answer.
    host_gate.close_for(min(duration, host_gate.interval * MAX_BACKOFF, MAX_RETRY_AFTER))
    if isinstance(answer, Capture):
        host_gate.close_for(retry_after(answer) or 0.0)
        for gate in shared_gates:
            gate.adapt(failed=answer.status == 429 and is_overloaded(answer))
