"""What the indexes of web archives share: URL patterns, entries, and the choice among them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol
from urllib.parse import unquote, urlsplit

from seeds.batch import Batch, Position
from seeds.failures import BadQuery
from seeds.service import Reply
from seeds.typed_urls import BadUrl, is_public_suffix, parse_url

HTML = ("text/html", "application/xhtml+xml")


class CdxEntry(NamedTuple):
    """One capture in an index. What the index does not say is empty."""

    url: str
    timestamp: str
    status: str
    media_type: str
    digest: str = ""
    languages: str = ""  # ISO 639-3 codes, with commas
    filename: str = ""
    offset: int = 0
    length: int = 0
    sort_key: str = ""  # `org,example)/path`; only from index files


class CdxQuery(Protocol):
    """A paged query without I/O: while there is a `url`, fetch it and have the reply read."""

    @property
    def url(self) -> str | None: ...

    def read(self, reply: Reply) -> list[CdxEntry]:
        """Raises `ServiceError`, and then stays on the same page."""


@dataclass(frozen=True, slots=True)
class Pattern:
    """A domain with all its subdomains, or what begins with a host and a path."""

    host: str  # empty for the whole web
    path: str | None  # None for a domain

    @classmethod
    def parse(cls, text: str) -> Pattern:
        bare = re.sub(r"^https?://", "", text.strip(), flags=re.IGNORECASE)
        domain = bare.startswith(("*.", "."))
        bare = bare.lstrip("*.").removesuffix("*")
        try:
            parts = urlsplit(parse_url(f"http://{bare}"))
        except BadUrl as error:
            raise BadQuery(f"{text!r} is no pattern like *.at or example.org/*: {error}") from None
        path = parts.path + (f"?{parts.query}" if parts.query else "")
        if "*" in path or (domain and path != "/"):
            raise BadQuery(f"{text!r}: a pattern is either *.domain or host/path*")
        whole = domain or (path == "/" and is_public_suffix(parts.netloc))
        return cls(parts.netloc, None if whole else path)

    def __str__(self) -> str:
        return f"*.{self.host}" if self.path is None else f"{self.host}{self.path}*"

    @property
    def is_vast(self) -> bool:
        """Whether this is too much to ask of a query API."""
        return self.path is None and (self.host == "wordpress.com" or is_public_suffix(self.host))

    @property
    def key_prefixes(self) -> tuple[str, ...]:
        """How the index's sort keys begin: `org,example)/path`. In order."""
        if not self.host:
            return ("",)
        name, colon, port = re.sub(r"^www\d*\.", "", self.host).partition(":")
        host = ",".join(reversed(name.split("."))) + colon + port
        if self.path is None:
            return f"{host})", f"{host},"
        path = re.sub(r"%[2-7][0-9a-fA-F]", lambda escape: unquote(escape[0]), self.path)
        return (f"{host}){path.lower().replace(' ', '%20')}",)


@dataclass(frozen=True, slots=True, kw_only=True)
class CdxFilter:
    """Which captures are wanted. Servers differ in how they filter, so all is checked here."""

    status: int | None = 200
    media_types: tuple[str, ...] = HTML  # none: any
    languages: tuple[str, ...] = ()  # every code that an index may have for them
    since: str = ""  # the first digits of a timestamp; both ends are included
    until: str = ""

    def is_wanted_kind(self, entry: CdxEntry) -> bool:
        """Whether its status and type are wanted, whatever its date and language."""
        return self.objection(entry) not in ("other status", "status not stated", "other type")

    def count_kind(self, entries: Iterable[CdxEntry]) -> int:
        return sum(1 for entry in entries if self.is_wanted_kind(entry))

    def objection(self, entry: CdxEntry) -> str | None:
        # Common Crawl's early indexes state neither status nor type. Such entries may be pages.
        if self.status and (entry.status or "200") != str(self.status):
            return "other status" if entry.status else "status not stated"
        if self.media_types and (entry.media_type or HTML[0]) not in self.media_types:
            return "other type"
        if entry.timestamp < self.since or entry.timestamp[: len(self.until)] > self.until:
            return "other date"
        if self.languages and set(self.languages).isdisjoint(entry.languages.split(",")):
            return "other language" if entry.languages else "language not stated"
        return None

    def batch(self, entries: Iterable[CdxEntry], position: Position) -> Batch:
        urls, left_out = [], Counter[str]()
        for entry in entries:
            if reason := self.objection(entry):
                left_out[reason] += 1
            else:
                urls.append(entry.url)
        return Batch(urls, position, left_out)

    @property
    def dates(self) -> list[tuple[str, str]]:
        return [pair for pair in (("from", self.since), ("to", self.until)) if pair[1]]


def media_type(value: str) -> str:
    return value.partition(";")[0].strip().lower()


def timestamp_digits(date: str) -> str:
    """`2014`, `2014-05` or `2014-05-31`, as archives write it."""
    shape = r"((?:19|20)\d\d)(?:-?(0[1-9]|1[0-2])(?:-?(0[1-9]|[12]\d|3[01])(\d{0,6}))?)?"
    if not (parts := re.fullmatch(shape, date.strip())):
        raise BadQuery(f"{date!r} is no date like 2014, 2014-05 or 2014-05-31")
    return "".join(parts.groups(""))
