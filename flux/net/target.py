"""A URL, taken apart for one request."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import quote, urljoin, urlsplit

import httpx

from flux.net.failure import Failure, Reason
from flux.warc.capture import Capture

_REDIRECTS = {301, 302, 303, 307, 308}
_HOSTNAME = re.compile(r"[\w.:-]+")
_PUNCTUATION = "!#$%&'()*+,/:;=?@[]"


@dataclass(frozen=True, slots=True)
class Target:
    url: str  # as it was asked for
    parts: httpx.URL
    hostname: str  # ASCII, in lower case
    origin: str

    @property
    def host(self) -> str:
        """What requests are paced by: the name without www and port."""
        return self.hostname.rstrip(".").removeprefix("www.")


def parse_target(url: str) -> Target | Failure:
    try:
        parts = httpx.URL(url)
        hostname, netloc = parts.raw_host.decode("ascii"), parts.netloc.decode("ascii")
        usable = parts.scheme in ("http", "https") and _HOSTNAME.fullmatch(hostname)
        # Whoever gets the capture may rely on these two not raising.
        _ = parts.host, urlsplit(url)
    except (httpx.InvalidURL, ValueError) as error:
        return Failure(url, Reason.BAD_URL, str(error))
    if not usable:
        return Failure(url, Reason.BAD_URL, "not an http or https URL")
    if parts.port is not None and not 0 < parts.port < 65536:
        return Failure(url, Reason.BAD_URL, f"there is no port {parts.port}")
    return Target(url, parts, hostname, f"{parts.scheme}://{netloc}")


def redirect_target(capture: Capture) -> str | None:
    """The absolute URL that a response redirects to, if it does. It need not be a valid one."""
    if capture.status not in _REDIRECTS:
        return None
    locations = (value for name, value in capture.headers if name.lower() == "location")
    if not (location := next(locations, "").strip()):
        return None
    location = _as_meant(location).partition("#")[0].replace(" ", "%20")
    try:
        return urljoin(capture.url, location)
    except ValueError:
        return location


def _as_meant(location: str) -> str:
    """Headers are read as Latin-1, but servers put raw UTF-8, or other bytes, in Location."""
    try:
        return location.encode("latin-1").decode("utf-8")
    except UnicodeEncodeError:
        return location
    except UnicodeDecodeError:
        return quote(location, safe=_PUNCTUATION, encoding="latin-1")
