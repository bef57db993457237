"""Stream a large file over HTTP, going on where it stopped if the connection breaks."""

import asyncio
import io
import logging
import time
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from typing import Any, BinaryIO, TypeVar, cast
from urllib.parse import urlsplit

from anyio.from_thread import BlockingPortal, start_blocking_portal

from flux.errors import FluxError
from flux.net.pacing import MAX_RETRY_AFTER, retry_after
from flux.net.pauses import Pauses, PauseWaiter, RefusedAlone
from flux.net.refusals import Refusal, is_overloaded, read_refusal
from flux.net.resolver import Resolver, system_lookup
from flux.net.session import MAX_REDIRECTS
from flux.net.target import RequestTarget, parse_target
from flux.net.wire import Request, Route, Wire, failure_of
from flux.responses.capture import Capture
from flux.responses.failure import Failure
from flux.responses.status import redirect_target
from flux.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

PAUSES = (1.0, 4.0, 15.0, 60.0)  # seconds before each further try in a row
_IDLE_TIMEOUT = 60.0  # seconds without a byte after which a connection counts as broken


class _Transient(Exception):
    """A further try may succeed, after at least `pause` seconds."""

    def __init__(self, cause: str, pause: float | None = None) -> None:
        super().__init__(cause)
        self.pause = min(pause or 0, MAX_RETRY_AFTER)


class _Refused(Exception):
    """The server turns flux away, so all downloads from it must pause."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def open_remote(url: str, *, allow_private: bool = False, pauses: Pauses | None = None) -> BinaryIO:
    """Open `url` for reading. Reads raise `FluxError` when the server keeps failing.

    Seeking costs a further request, for a range. Downloads that share `pauses` all wait while
    their server refuses one of them.
    """
    pauses = pauses or Pauses(None, Settings().max_pause)
    return io.BufferedReader(_Download(url, allow_private, pauses), 1 << 16)


class _Download(io.RawIOBase):
    """A remote file as a blocking stream, which resumes with a Range request after a fault."""

    def __init__(self, url: str, allow_private: bool, pauses: Pauses) -> None:
        self.name = url
        self._pauses = pauses
        self._allow_private = allow_private
        self._wire = Wire(Settings(timeout=_IDLE_TIMEOUT))
        self._position = 0  # of the next byte from the server
        self._version: str | None = None  # tells whether the file changed between two requests
        self._pending = memoryview(b"")  # received, and not yet read
        self._pieces = self._read_with_retries()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position - len(self._pending)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence != io.SEEK_SET:
            raise io.UnsupportedOperation("a download seeks only from its start")
        self._pieces.close()
        self._position = offset
        self._pending = memoryview(b"")
        self._pieces = self._read_with_retries()
        return offset

    def readinto(self, buffer: Any) -> int:
        self._pending = self._pending or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._pending))
        buffer[:size] = self._pending[:size]
        self._pending = self._pending[size:]
        return size

    def close(self) -> None:
        self._pieces.close()
        super().close()

    def _read_with_retries(self) -> Generator[bytes, None, None]:
        """The file from the present position on, over as many connections as it takes."""
        server = urlsplit(self.name).netloc
        waiter = PauseWaiter(self._pauses)
        failures = 0  # in a row
        while True:
            while not waiter.may_send(server):
                time.sleep(waiter.poll)
            with waiter:
                try:
                    for piece in self._read_once(self.name, MAX_REDIRECTS):
                        waiter.note_served()
                        self._position += len(piece)
                        failures = 0
                        yield piece
                    return
                except _Refused as error:
                    if not waiter.note_refused(server, error.refusal):
                        cause = f"the server refuses it ({error.refusal.cause})"
                        raise RefusedAlone(f"Cannot read {self.name}: {cause}.") from None
                except _Transient as error:
                    if failures == len(PAUSES):
                        raise self._error(str(error)) from None
                    pause = max(PAUSES[failures], error.pause)
                    log.info("%s: %s; trying again in %g s.", self.name, error, pause)
                    time.sleep(pause)
                    failures += 1

    def _read_once(self, url: str, redirects_left: int) -> Iterator[bytes]:
        """The file from the present position on, from one connection."""
        target = parse_target(url)
        if isinstance(target, Failure):
            raise self._error(target.detail)
        route = self._wire.route(target)
        headers = {"Accept-Encoding": "identity"}
        if self._position:
            headers["Range"] = f"bytes={self._position}-"
        with start_blocking_portal() as portal, ExitStack() as stack:
            stack.callback(portal.call, route.transport.aclose)

            def wait(step: Callable[..., Awaitable[T]], *arguments: object) -> T:
                """Run an asynchronous step in the portal's event loop, and wait for it."""
                try:
                    return cast(T, portal.call(_in_time, step, *arguments))
                except Exception as error:  # some get past httpx's own classes
                    raise self._exception_for(failure_of(error, url, route)) from None

            self._look_up(target, route, portal)
            response = wait(self._wire.send, Request(target, headers=headers), route)
            head = Capture(
                url=url,
                status=response.status_code,
                headers=tuple(response.headers.multi_items()),
                body=b"",
                time=datetime.now(UTC),
            )
            if self._position and head.status == 416:  # the position is the file's end
                return
            location = redirect_target(head) if redirects_left else None
            if not location:
                already_read = self._position - self._start_of(head)
                body = response.aiter_raw()
                pieces = iter(lambda: wait(anext, body, b""), b"")
                yield from _skip_bytes(pieces, already_read)
                return
        yield from self._read_once(location, redirects_left - 1)

    def _look_up(self, target: RequestTarget, route: Route, portal: BlockingPortal) -> None:
        resolver = Resolver(system_lookup, allow_private=self._allow_private, timeout=_IDLE_TIMEOUT)
        with closing(resolver):
            failure = portal.call(route.look_up, target, resolver)
        if failure:
            raise self._exception_for(failure)

    def _start_of(self, head: Capture) -> int:
        """The offset in the file at which a response's body starts. Raises for an error page."""
        refusal = read_refusal(head, of_service=True)
        if refusal:
            raise _Refused(refusal)
        if is_overloaded(head):
            raise _Transient(f"the server answered {head.status}", retry_after(head))
        if head.status not in (200, 206):
            raise self._error(f"the server answered {head.status}")
        version = head.header("etag") or head.header("last-modified")
        if self._position and version != self._version:
            raise self._error("it changed while it was being read")
        self._version = version
        if head.status == 200:  # a server may ignore the range
            return 0
        if not head.header("content-range").startswith(f"bytes {self._position}-"):
            raise self._error("the server sent another part than was asked for")
        return self._position

    def _exception_for(self, failure: Failure) -> Exception:
        return _Transient(failure.detail) if failure.transient else self._error(failure.detail)

    def _error(self, cause: str) -> FluxError:
        return FluxError(f"Cannot read {self.name}: {cause.rstrip('.')}.")


async def _in_time(step: Callable[..., Awaitable[T]], *arguments: object) -> T:
    return await asyncio.wait_for(step(*arguments), _IDLE_TIMEOUT)


def _skip_bytes(pieces: Iterator[bytes], skip: int) -> Iterator[bytes]:
    for piece in pieces:
        if len(piece) > skip:
            yield piece[skip:]
        skip = max(0, skip - len(piece))
