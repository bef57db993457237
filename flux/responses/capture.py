"""One HTTP response, whether just downloaded or read from an archive."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

Headers = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Capture:
    url: str
    status: int
    headers: Headers
    body: bytes  # without transfer or content encoding
    time: datetime  # UTC
    method: str = "GET"
    truncated: str | None = None  # as in WARC-Truncated: length, time, disconnect, unspecified
    offset: int | None = None  # of the record, if it was read from a file
    blog: str | None = None  # the Flux-Blog field of a record that flux wrote
    source: str | None = None  # its Flux-Source field: live, commoncrawl, wayback, warc or export
    redirects: tuple[Capture, ...] = ()  # the hops that led here, if it was just downloaded

    def header(self, name: str) -> str:
        """All values of a header, joined by commas; empty if there is none."""
        name = name.lower()
        return ", ".join(value for key, value in self.headers if key.lower() == name)

    @property
    def content_type(self) -> str:
        return self.header("content-type")

    @property
    def is_memento(self) -> bool:
        """Whether a web archive replays this response, whose status is then the site's old one."""
        return bool(self.header("memento-datetime"))
