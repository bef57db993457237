"""One HTTP exchange, directly or through a proxy, in bounded time and memory."""

from __future__ import annotations

import asyncio
import ssl
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

import httpx

from flux.net.environment import Proxies
from flux.net.resolver import Resolver
from flux.net.target import RequestTarget
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.payload import decode_payload
from flux.responses.robots import AGENT
from flux.settings import Settings
from flux.version import FLUX_VERSION

MAX_BODY = 32 * 2**20
# Only a few bodies at a time may grow large, or hundreds of endless ones would fill the memory.
_LARGE_BODY = 2**20
_LARGE_AT_ONCE = 4


def user_agent(contact: str | None) -> str:
    """The User-Agent header, which tells a site's owner whom to write to."""
    about = "text corpus builder"
    contact = (contact or "").strip()
    if contact:
        about += "; " + quote(contact, safe=" !#$%&'*+,/:;<=>?@[]")
    return f"{AGENT}/{FLUX_VERSION} ({about})"


@dataclass(frozen=True, slots=True)
class Request:
    target: RequestTarget
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    limit: int = MAX_BODY  # bytes of the body, before and after decompression
    least_time: float = 0.0  # seconds that it is given even if the time-out is shorter
    control: str = ""  # of an optional request: a URL that its host is known to serve
    waits_out_pauses: bool = True  # else it raises `PauseBegan`

    @property
    def is_ranged(self) -> bool:
        return any(name.lower() == "range" for name in self.headers)


@dataclass(slots=True)
class Route:
    """The way to one origin: straight to addresses that were checked, or through a proxy."""

    transport: httpx.AsyncBaseTransport
    proxied: bool
    proxy_resolves: bool = False  # only the proxy can look the host up
    addresses: list[str] = field(default_factory=list)  # the one to try next comes first

    async def look_up(self, target: RequestTarget, resolver: Resolver) -> Failure | None:
        """Fill `addresses`, or return why the target must not be requested."""
        found = await resolver.resolve(target)
        if not isinstance(found, Failure):
            self.addresses = found
        elif self.proxied and found.reason is Reason.DNS:
            self.proxy_resolves = True
        else:
            return found
        return None


class Wire:
    """Makes a client's exchanges. It uses httpx's bare transports, which keep no cookies."""

    def __init__(self, settings: Settings) -> None:
        self._timeout = settings.timeout
        self._tls = httpx.create_ssl_context()
        self._proxies = Proxies()
        self._large_bodies = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._headers = {"User-Agent": user_agent(settings.contact), "Accept": "*/*"}

    def route(self, target: RequestTarget) -> Route:
        """A new route to the target's origin, whose addresses are yet to be looked up."""
        proxy = self._proxies.for_url(target.origin)
        transport = httpx.AsyncHTTPTransport(verify=self._tls, proxy=proxy)
        return Route(transport, proxied=proxy is not None)

    async def exchange(self, request: Request, route: Route) -> Capture | Failure:
        """Send a request. If the body does not arrive whole, the capture says so."""
        response = None
        raw = bytearray()
        interruption = None
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(max(self._timeout, request.least_time)) as deadline:
                    response = await self.send(request, route)
                    held.push_async_callback(response.aclose)
                    await self._read_body(response, raw, request.limit, deadline, held)
            except Exception as error:  # TLS, SOCKS and h11 errors get past httpx's own classes
                if response is None:
                    return failure_of(error, request.target.url, route)
                interruption = "time" if isinstance(error, TimeoutError) else "disconnect"
        if route.proxied and response.status_code == 407:
            return Failure(request.target.url, Reason.CONNECTION, "the proxy wants a password")
        encoding = response.headers.get("content-encoding", "")
        body, truncated = decode_payload(bytes(raw), "", encoding, request.limit)
        # An interrupted body also fails to decompress, but the interruption is the cause.
        if interruption and truncated != "length":
            truncated = interruption
        return Capture(
            url=request.target.url,
            method=request.method,
            status=response.status_code,
            headers=tuple(
                (name.decode("latin-1"), value.decode("latin-1"))
                for name, value in response.headers.raw
            ),
            body=body,
            time=datetime.now(UTC),
            truncated=truncated,
        )

    async def send(self, request: Request, route: Route) -> httpx.Response:
        """The response with its body unread, from the first address that answers."""
        if route.proxied:
            return await route.transport.handle_async_request(self._message(request, None))
        for address in route.addresses[:-1]:
            try:
                return await route.transport.handle_async_request(self._message(request, address))
            except (httpx.ConnectError, httpx.ConnectTimeout):
                route.addresses.append(route.addresses.pop(0))  # later requests try it last
        last = self._message(request, route.addresses[0])
        return await route.transport.handle_async_request(last)

    def _message(self, request: Request, address: str | None) -> httpx.Request:
        """The request for httpx, with the checked `address` in the place of the host's name.

        Given the name, httpx would look it up again, and might then get a private address.
        """
        url, hostname = request.target.parts, request.target.hostname
        headers = httpx.Headers({"Host": url.netloc.decode("ascii"), **self._headers})
        headers["Accept-Encoding"] = "identity" if request.is_ranged else "gzip, deflate"
        # Validators are echoed in the bytes that they came in.
        headers.update(httpx.Headers(request.headers, encoding="latin-1"))
        extensions: dict[str, object] = {"timeout": {"connect": self._timeout / 2}}
        if address not in (None, hostname):
            url = url.copy_with(host=address)
            extensions["sni_hostname"] = hostname.rstrip(".")
        return httpx.Request(request.method, url, headers=headers, extensions=extensions)

    async def _read_body(
        self,
        response: httpx.Response,
        raw: bytearray,
        limit: int,
        deadline: asyncio.Timeout,
        held: AsyncExitStack,
    ) -> None:
        """Read into `raw`, so that the caller keeps the bytes that came before an error."""
        async for piece in response.aiter_raw():
            was_small = len(raw) <= _LARGE_BODY
            raw += piece
            if len(raw) > limit:
                return
            if was_small and len(raw) > _LARGE_BODY:
                # Waiting for room is not the server's fault, so the clock stops.
                clock = asyncio.get_running_loop().time
                left = (deadline.when() or 0) - clock()
                deadline.reschedule(None)
                await held.enter_async_context(self._large_bodies)
                deadline.reschedule(clock() + left)


def failure_of(error: BaseException, url: str, route: Route) -> Failure:
    """The failure that an exception of the transport stands for."""
    via = ", through the proxy" if route.proxied else ""
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return Failure(url, Reason.TIMEOUT, f"no answer in time{via}")
    message = type(error).__name__
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Failure(url, Reason.CERTIFICATE, cause.verify_message)
        message = str(cause) or message  # the innermost message is the most telling
        cause = cause.__cause__ or cause.__context__
    return Failure(url, Reason.CONNECTION, message[:200] + via)
