"""Why a URL gave no usable response."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    """The names are stored and shown to users. docs/crawling.md explains them."""

    BAD_URL = "bad_url"
    PRIVATE_ADDRESS = "private_address"
    ROBOTS = "robots"
    ROBOTS_UNREACHABLE = "robots_unreachable"
    CRAWL_DELAY = "crawl_delay"
    CHALLENGE = "challenge"
    BLOCKED = "blocked"
    RATE_LIMITED = "rate_limited"
    DNS = "dns"
    CONNECTION = "connection"
    CERTIFICATE = "certificate"
    TIMEOUT = "timeout"
    TRUNCATED = "truncated"
    TOO_LARGE = "too_large"
    BAD_ENCODING = "bad_encoding"
    REDIRECT_LOOP = "redirect_loop"
    HOST_DOWN = "host_down"
    ARCHIVE_UNAVAILABLE = "archive_unavailable"
    ARCHIVE_REFUSED = "archive_refused"


_TRANSIENT = {
    Reason.ROBOTS_UNREACHABLE,
    Reason.RATE_LIMITED,
    Reason.DNS,
    Reason.CONNECTION,
    Reason.TIMEOUT,
    Reason.TRUNCATED,
    Reason.HOST_DOWN,
    Reason.ARCHIVE_UNAVAILABLE,
}


@dataclass(frozen=True, slots=True)
class Failure:
    """Returned in the place of a capture: in a crawl, a failed URL is no exception."""

    url: str  # after a redirect, the hop that failed
    reason: Reason
    detail: str = ""

    @property
    def transient(self) -> bool:
        """Whether a later visit may succeed. The quick retries have already been made."""
        return self.reason in _TRANSIENT

    def __str__(self) -> str:
        return f"{self.reason} ({self.detail})" if self.detail else str(self.reason)
