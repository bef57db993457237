"""The URL of a request, checked and taken apart."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx

from flux.responses.failure import Failure, Reason

_HOSTNAME = re.compile(r"[\w.:-]+")


@dataclass(frozen=True, slots=True)
class RequestTarget:
    """An http or https URL that can be requested. `parse_target` makes one."""

    url: str  # as it was asked for
    parts: httpx.URL
    hostname: str  # ASCII, in lower case
    origin: str  # scheme, host and port

    @property
    def host(self) -> str:
        """The name without www and port, by which requests are paced."""
        return self.hostname.rstrip(".").removeprefix("www.")


def parse_target(url: str) -> RequestTarget | Failure:
    try:
        parts = httpx.URL(url)
        hostname = parts.raw_host.decode("ascii")
        netloc = parts.netloc.decode("ascii")
        usable = parts.scheme in ("http", "https") and _HOSTNAME.fullmatch(hostname)
        # Both can raise on odd hosts. Failing here spares every reader of the capture a check.
        _ = parts.host, urlsplit(url)
    except (httpx.InvalidURL, ValueError) as error:
        return Failure(url, Reason.BAD_URL, str(error))
    if not usable:
        return Failure(url, Reason.BAD_URL, "not an http or https URL")
    if parts.port is not None and not 0 < parts.port < 65536:
        return Failure(url, Reason.BAD_URL, f"there is no port {parts.port}")
    return RequestTarget(url, parts, hostname, f"{parts.scheme}://{netloc}")
