"""Fetching for one blog: redirects, robots.txt, retries, and replay from the journal."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Container, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self

from flux.net.refusal_handler import PauseBegan
from flux.net.refusals import is_lasting_block, is_overloaded
from flux.net.sender import Sender
from flux.net.target import RequestTarget, parse_target
from flux.net.wire import MAX_BODY, Request
from flux.responses.capture import Capture
from flux.responses.challenge import is_challenge
from flux.responses.failure import Failure, Reason
from flux.responses.robots import MAX_SIZE, Robots, is_stale, read_robots
from flux.responses.status import is_unknown_blog, redirect_target

MAX_REDIRECTS = 10
ATTEMPTS = 3
MAX_FAILURES = 8  # URLs in a row, after which a session gives a host up

Answer = Capture | Failure

_NEVER = datetime.min.replace(tzinfo=UTC)
_TRUNCATIONS = {
    "length": (Reason.TOO_LARGE, "the body exceeds the size limit"),
    "time": (Reason.TIMEOUT, "the body did not end in time"),
    "disconnect": (Reason.TRUNCATED, "the connection ended before the body did"),
    "unspecified": (Reason.BAD_ENCODING, "the body cannot be decompressed"),
}


@dataclass(slots=True)
class CachedRobots:
    """One origin's robots.txt, for all sessions. One of them fetches it while the others wait."""

    robots: Robots | None = None
    time: datetime = _NEVER
    is_in_doubt: bool = False  # it was refused, which may have been the start of a ban
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Session:
    """Fetches the URLs of one blog. `Client.session` makes one.

    Whatever a server does comes back as a `Capture` or a `Failure`. Only `Paused` is raised.
    """

    def __init__(
        self,
        sender: Sender,
        shared_robots: Callable[[str], CachedRobots],
        documented_apis: Container[str],
    ) -> None:
        self._sender = sender
        self._shared_robots = shared_robots
        self._documented_apis = documented_apis
        self._robots: dict[str, CachedRobots] = {}
        self._unreachable: dict[str, Failure] = {}  # why an origin's robots.txt failed
        self._failures_in_a_row: Counter[str] = Counter()  # by origin

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._sender.close()

    async def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        follow: Callable[[str], bool] | None = None,
        limit: int = MAX_BODY,
        least_time: float = 0.0,
        control: str = "",
    ) -> Capture | Failure:
        """A whole response of at most `limit` bytes, with any status but a lasting 429.

        A redirect whose target `follow` declines is itself the response. The request is given
        `least_time` seconds, even if the time-out is shorter. Raises `Paused` if the whole platform
        or service keeps refusing.

        A firewall may refuse single URLs, such as a sitemap. For such a request, `control` names a
        page that the host is known to serve, which shows whether the platform refuses everything.
        """

        async def hop(target: RequestTarget) -> Answer:
            request = Request(target, method, headers or {}, limit, least_time, control)
            return _usable(await self._fetch_hop(request))

        return await _follow_redirects(url, hop, follow)

    async def robots(self, url: str) -> Robots | Failure:
        """The rules of a URL's origin, or why nothing there may be fetched."""
        target = parse_target(url)
        return target if isinstance(target, Failure) else await self._rules(target)

    def set_platform(self, url: str, platform: str) -> None:
        """Count a host with a domain of its own towards a platform, such as "wordpress.com"."""
        target = parse_target(url)
        if isinstance(target, RequestTarget):
            self._sender.refusals.set_platform(target, platform)

    async def _fetch_hop(self, request: Request) -> Answer:
        """The response to one URL: from the journal, or else from the host if robots.txt allows."""
        recalled = self._recall(request)
        if recalled:
            return recalled
        answer = await self._send_if_allowed(request)
        cached = self._robots.get(request.target.origin)
        is_served = isinstance(answer, Capture) and answer.status < 400
        if cached and cached.is_in_doubt and is_served:  # so there is no ban, or no longer
            await self._ask_again(request.target.origin, cached)
            robots = await self._rules(request.target)
            refusal = robots if isinstance(robots, Failure) else robots.refusal(request.target.url)
            return refusal or answer
        return answer

    async def _send_if_allowed(self, request: Request) -> Answer:
        target = request.target
        robots = await self._rules(target)
        if isinstance(robots, Failure):
            return robots
        disallowed = robots.refusal(target.url)
        if disallowed:
            return disallowed
        cached = self._robots.get(target.origin)
        if not (cached and cached.is_in_doubt):
            return await self._send_with_retries(request, robots.crawl_delay)
        try:
            return await self._send_with_retries(replace(request, waits_out_pauses=False))
        except PauseBegan:
            await self._ask_again(target.origin, cached)
            return await self._send_if_allowed(request)

    async def _ask_again(self, origin: str, cached: CachedRobots) -> None:
        """Ask once more for a robots.txt that was refused. The second answer stands."""
        async with cached.lock:
            if cached.is_in_doubt:
                cached.robots, cached.time = None, _NEVER
                await self._refresh_robots(origin, cached)
                cached.is_in_doubt = False

    def _recall(self, request: Request) -> Capture | None:
        """The journal's response, unless that was a transient fault."""
        capture = self._sender.recall(request)
        return None if capture is None or _worth_retrying(capture) else capture

    async def _send_with_retries(self, request: Request, crawl_delay: float = 0.0) -> Answer:
        target = request.target
        if self._failures_in_a_row[target.origin] >= MAX_FAILURES:
            return Failure(target.url, Reason.HOST_DOWN, f"{MAX_FAILURES} URLs in a row failed")
        for attempt in range(1, ATTEMPTS + 1):
            answer = await self._sender.send(request, crawl_delay)
            if not _worth_retrying(answer):
                self._failures_in_a_row[target.origin] = 0
                return answer
            if attempt > 1 and _timed_out(answer):  # a third wait would cost too much
                break
        self._failures_in_a_row[target.origin] += 1
        return answer

    async def _rules(self, target: RequestTarget) -> Robots | Failure:
        origin = target.origin
        if origin in self._documented_apis:
            return Robots()
        if origin not in self._robots:
            self._robots[origin] = self._shared_robots(origin)
        cached = self._robots[origin]
        async with cached.lock:
            if is_stale(cached.time) and origin not in self._unreachable:
                await self._refresh_robots(origin, cached)
        return cached.robots or replace(self._unreachable[origin], url=target.url)

    async def _refresh_robots(self, origin: str, cached: CachedRobots) -> None:
        answer = await _follow_redirects(
            f"{origin}/robots.txt", self._fetch_robots_hop, lambda url: not is_unknown_blog(url)
        )
        robots = read_robots(answer)
        if isinstance(robots, Failure):
            self._unreachable[origin] = robots  # older rules, if there are any, stay in force
        else:
            cached.robots = robots
            cached.is_in_doubt = isinstance(answer, Capture) and answer.status == 403
            cached.time = answer.time if isinstance(answer, Capture) else datetime.now(UTC)

    async def _fetch_robots_hop(self, target: RequestTarget) -> Answer:
        request = Request(target, limit=MAX_SIZE)
        answer: Answer | None = self._recall(request)
        if not isinstance(answer, Capture) or is_stale(answer.time) or answer.status == 403:
            answer = await self._send_with_retries(request)
        if isinstance(answer, Capture) and answer.truncated == "length":
            return answer  # RFC 9309 has the first part of an oversized file count
        return _usable(answer)


async def _follow_redirects(
    url: str,
    hop: Callable[[RequestTarget], Awaitable[Answer]],
    follow: Callable[[str], bool] | None,
) -> Answer:
    """Call `hop` for `url` and for each URL that it redirects to, and return the last answer."""
    hops: list[Capture] = []
    while len(hops) <= MAX_REDIRECTS and all(earlier.url != url for earlier in hops):
        target = parse_target(url)
        answer = target if isinstance(target, Failure) else await hop(target)
        if isinstance(answer, Failure):
            return answer
        location = redirect_target(answer)
        if location is None:
            return replace(answer, redirects=tuple(hops))
        next_target = parse_target(location)
        if isinstance(next_target, Failure):
            return next_target
        if follow and not follow(location):
            return replace(answer, redirects=tuple(hops))
        hops.append(answer)
        url = location
    return Failure(hops[0].url, Reason.REDIRECT_LOOP, f"no end after {len(hops)} redirects")


def _usable(answer: Answer) -> Answer:
    """Turn a response that must not be taken for the page into a failure."""
    if isinstance(answer, Failure):
        return answer
    if is_challenge(answer):
        return Failure(answer.url, Reason.CHALLENGE, "the site asks for a browser or a CAPTCHA")
    if is_lasting_block(answer):
        return Failure(answer.url, Reason.BLOCKED, "the site's firewall has blocked this address")
    if answer.status == 429 and is_overloaded(answer):
        return Failure(answer.url, Reason.RATE_LIMITED, "status 429")
    if answer.truncated:
        reason, detail = _TRUNCATIONS.get(answer.truncated, _TRUNCATIONS["disconnect"])
        return Failure(answer.url, reason, detail)
    return answer


def _worth_retrying(answer: Answer) -> bool:
    if isinstance(answer, Failure):
        return answer.transient
    transient = is_overloaded(answer) or answer.truncated in ("time", "disconnect")
    return transient and not (is_challenge(answer) or is_lasting_block(answer))


def _timed_out(answer: Answer) -> bool:
    if isinstance(answer, Failure):
        return answer.reason in (Reason.TIMEOUT, Reason.DNS)
    return answer.truncated == "time"
