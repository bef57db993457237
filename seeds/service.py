"""Asking an index or a search engine: one request at a time, paced, and patient with failures."""

import json
import logging
import re
import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import requests
import urllib3

from seeds.failures import ServiceError, Unavailable

log = logging.getLogger(__name__)
T = TypeVar("T")

ATTEMPTS = 5
_MAX_BODY = 128 << 20
_LONGEST_PAUSE = 300.0  # seconds; a harvest that should wait longer stops, and can be resumed
_SHORTEST_STEP = 0.05


@dataclass(frozen=True, slots=True)
class Reply:
    url: str
    status: int
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)  # by lower-case name

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise self.garbled() from None

    def garbled(self) -> Unavailable:
        return Unavailable(f"{self.place} sent an answer that cannot be read{self._excerpt()}")

    def error(self) -> ServiceError:
        """The error for a status that the caller has no use for."""
        kind = Unavailable if self.status in (408, 429) or self.status >= 500 else ServiceError
        if target := self.headers.get("location"):
            return kind(f"{self.place} redirects to {target}: check the endpoint")
        return kind(f"{self.place} answered {self.status}{self._excerpt()}")

    @property
    def place(self) -> str:
        return self.url.partition("?")[0]

    def _excerpt(self) -> str:
        text = re.sub(r"<[^<>]*>", " ", self.body[:2000].decode(errors="replace"))
        text = "".join(filter(str.isprintable, " ".join(text.split())))
        return f" ({text[:160]})" if text else ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """How the user wants a service to be reached."""

    user_agent: str
    timeout: float
    endpoint: str | None = None  # in place of the public service; without a final slash
    delay: float | None = None
    authorities: str | bool = True  # a file or folder of certificates; True for certifi's
    proxy_for: Callable[[str], str | None] = lambda url: None

    def interval(self, least: float) -> float:
        """A public service's own rate can be slowed, but not sped up."""
        if self.delay is None:
            return least
        return self.delay if self.endpoint else max(self.delay, least)


class Service:
    """One origin with one rate. After a 429 that names no time, it pauses for `penalty` seconds."""

    def __init__(self, access: Access, interval: float, *, penalty: float = 0.0) -> None:
        self._access = access
        self._interval = access.interval(interval)
        self._penalty = penalty
        self._opens = 0.0
        self._session = requests.Session()
        self._session.trust_env = False  # requests reads other variables than the crawler does
        self._session.verify = access.authorities
        self._session.headers["User-Agent"] = access.user_agent

    def ask(self, url: str, read: Callable[[Reply], T], headers: dict[str, str] | None = None) -> T:
        """What `read` makes of the reply. The request is repeated while it is `Unavailable`."""
        # Not mounted on the session: only `read` can tell a garbled 200, or a 504 that it expects.
        step = 2 * max(self._interval, _SHORTEST_STEP)
        retry = urllib3.Retry(ATTEMPTS, backoff_factor=step, backoff_max=_LONGEST_PAUSE)
        while True:
            reply = None
            try:
                reply = self._get(url, headers)
                return read(reply)
            except Unavailable as error:
                retry = retry.increment()
                demanded = self._demanded_pause(reply, retry) if reply else 0.0
                pause = max(self._interval, retry.get_backoff_time(), demanded)
                if not retry.total or demanded > _LONGEST_PAUSE:
                    raise
                log.warning("%s; trying again in %.0f s.", error, pause)
                self._opens = time.monotonic() + pause

    def _demanded_pause(self, reply: Reply, retry: urllib3.Retry) -> float:
        with suppress(KeyError, urllib3.exceptions.InvalidHeader):
            return retry.parse_retry_after(reply.headers["retry-after"])
        return self._penalty if reply.status == 429 else 0.0

    def _get(self, url: str, headers: dict[str, str] | None) -> Reply:
        time.sleep(max(self._opens - time.monotonic(), 0.0))
        try:
            return self._exchange(url, headers)
        except (requests.RequestException, urllib3.exceptions.HTTPError, TimeoutError) as error:
            raise self._failure(url.partition("?")[0], error) from error
        finally:
            self._opens = time.monotonic() + self._interval

    def _exchange(self, url: str, headers: dict[str, str] | None) -> Reply:
        timeout, body = self._access.timeout, bytearray()
        deadline = time.monotonic() + timeout
        proxy = self._access.proxy_for(url)
        with self._session.get(
            url,
            headers=headers,
            # With socks5h the proxy looks the host up, as the crawler has it do.
            proxies={"all": proxy.replace("socks5://", "socks5h://")} if proxy else None,
            timeout=timeout,
            stream=True,
            allow_redirects=False,
        ) as response:
            while piece := response.raw.read1(1 << 16, decode_content=True):
                body += piece
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > _MAX_BODY:
                    raise ServiceError(f"{url} sent more than {_MAX_BODY >> 20} MiB")
        names = {name.lower(): value for name, value in response.headers.items()}
        return Reply(url, response.status_code, bytes(body), names)

    def _failure(self, place: str, error: BaseException) -> ServiceError:
        while cause := error.__cause__ or error.__context__:
            error = cause
        if isinstance(error, ConnectionRefusedError):  # which is also how a firewall's ban looks
            ban = "; after too many requests, that is a ban of an hour or more"
            return ServiceError(f"{place} refuses the connection{ban if self._penalty else ''}")
        if isinstance(error, ssl.SSLCertVerificationError):
            remedy = "if your network has an authority of its own, name it in SSL_CERT_FILE"
            return ServiceError(f"{place} is not trusted ({error.verify_message}); {remedy}")
        if isinstance(error, TimeoutError):
            return Unavailable(f"{place} did not answer within {self._access.timeout:g} s")
        return Unavailable(f"{place} failed ({error})")
