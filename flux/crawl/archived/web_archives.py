"""How each web archive is searched, and how it gives a capture back."""

from __future__ import annotations

import re
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import ClassVar

from detect.urls import url_key
from flux.net.session import Session
from flux.responses.capture import Capture, Headers
from flux.responses.failure import Failure, Reason
from flux.responses.payload import decode_payload
from flux.responses.status import redirect_target
from flux.warc.reader import read_captures
from seeds import commoncrawl, wayback
from seeds.cdx import CdxEntry, CdxFilter, CdxQuery, Pattern
from seeds.data_host import data_error
from seeds.failures import ServiceError, Unavailable
from seeds.service import Reply

_CRAWL_LIST_AGE = 86400.0  # seconds
INDEX_SECONDS = 120.0  # a query can take a minute, and a filtered one longer
_MAX_HOPS = 5
_ORIGINAL_PREFIX = "x-archive-orig-"
_MEMENTO_HEADER = re.compile(
    r'^(?:memento-datetime|content-location) |rel="timegate"', re.IGNORECASE
)
# These concern one answer. After any other failure, more requests to the archive are in vain.
_FAILURES_OF_ONE_ANSWER = {
    Reason.TIMEOUT, Reason.TRUNCATED, Reason.TOO_LARGE, Reason.BAD_ENCODING, Reason.CHALLENGE,
    Reason.BAD_URL,
}  # fmt: skip


class Unreachable(Exception):
    """The archive as a whole is down, or has told us to stop."""

    def __init__(self, failure: Failure) -> None:
        self.failure = replace(failure, detail=f"{failure.url.partition('?')[0]}: {failure.detail}")


def as_failure(url: str, error: ServiceError) -> Failure:
    transient = isinstance(error, Unavailable)
    return Failure(
        url, Reason.ARCHIVE_UNAVAILABLE if transient else Reason.ARCHIVE_REFUSED, str(error)
    )


class WebArchive(ABC):
    """An archive's indexes and captures.

    Every method may raise `ServiceError`, `Unreachable` or `Paused`.
    """

    rates: ClassVar[dict[str, float]]  # seconds between requests, by the start of their URL

    def __init__(self, session: Session, endpoint: str | None, index_seconds: float) -> None:
        self._session = session
        self._endpoint = endpoint
        self._index_seconds = index_seconds

    @abstractmethod
    async def queries(self, pattern: Pattern, selection: CdxFilter) -> list[CdxQuery]:
        """A query for the pattern in each of the archive's indexes."""

    @abstractmethod
    async def replay(self, entry: CdxEntry) -> Capture:
        """The page as the blog served it with status 200, and when it did."""

    async def ask(self, url: str) -> Reply:
        """An index's answer. Silence counts as a gateway's time-out: the query was too large."""
        answer = await self._session.fetch(
            url, follow=_follow_no_redirect, least_time=self._index_seconds
        )
        if isinstance(answer, Failure) and answer.reason == Reason.TIMEOUT:
            return Reply(url, 504, answer.detail.encode())
        return _reply(_capture_or_raise(url, answer))

    async def _fetch(self, url: str, headers: dict[str, str] | None = None) -> Capture:
        return _capture_or_raise(
            url, await self._session.fetch(url, headers=headers, follow=_follow_no_redirect)
        )


def _follow_no_redirect(url: str) -> bool:
    """No redirect is followed unseen: it could lead to the blog."""
    return False


def _capture_or_raise(url: str, answer: Capture | Failure) -> Capture:
    if isinstance(answer, Capture):
        return answer
    if answer.reason not in _FAILURES_OF_ONE_ANSWER:
        raise Unreachable(answer)
    raise (Unavailable if answer.transient else ServiceError)(f"{url}: {answer}")


def _reply(answer: Capture) -> Reply:
    headers = {name.lower(): value for name, value in answer.headers}
    return Reply(answer.url, answer.status, answer.body, headers)


class CommonCrawlArchive(WebArchive):
    """Common Crawl: an index for each crawl, and records fetched as ranges of its WARC files."""

    rates: ClassVar = {
        commoncrawl.INDEX: commoncrawl.INDEX_INTERVAL,
        commoncrawl.DATA: commoncrawl.DATA_INTERVAL,
    }
    _crawl_lists: ClassVar[dict[str, tuple[float, list[commoncrawl.Crawl]]]] = {}

    async def queries(self, pattern: Pattern, selection: CdxFilter) -> list[CdxQuery]:
        """All crawls: a dead blog is only in old ones, and none holds all of a blog."""
        url = commoncrawl.crawl_list_url(self._endpoint)
        fetched, crawls = self._crawl_lists.get(url, (0.0, []))
        if not crawls or time.monotonic() - fetched > _CRAWL_LIST_AGE:
            crawls = commoncrawl.read_crawl_list(await self.ask(url), self._endpoint)
            self._crawl_lists[url] = time.monotonic(), crawls
        return [commoncrawl.CrawlQuery(crawl, pattern, selection) for crawl in crawls]

    async def replay(self, entry: CdxEntry) -> Capture:
        url = f"{self._endpoint or commoncrawl.DATA}/{entry.filename}"
        answer = await self._fetch(url, commoncrawl.range_header(entry.offset, entry.length))
        if answer.status != 206:
            raise data_error(_reply(answer))
        damage: list[str] = []
        captures = list(
            read_captures(BytesIO(answer.body), lambda reason, _: damage.append(reason))
        )
        if damage or len(captures) != 1 or url_key(captures[0].url) != url_key(entry.url):
            raise Unavailable(f"{url} has no whole record of the page at offset {entry.offset}")
        if captures[0].status != 200:
            raise ServiceError(f"the capture has status {captures[0].status}")
        return replace(captures[0], offset=None, blog=None)


class WaybackArchive(WebArchive):
    """The Wayback Machine, or another archive with its interface, such as pywb."""

    rates: ClassVar = {
        wayback.ORIGIN: wayback.REPLAY_INTERVAL,
        f"{wayback.ORIGIN}/cdx/": wayback.INDEX_INTERVAL,
    }

    async def queries(self, pattern: Pattern, selection: CdxFilter) -> list[CdxQuery]:
        return [wayback.WaybackQuery(self._endpoint, pattern, selection)]

    async def replay(self, entry: CdxEntry) -> Capture:
        answer = await self._memento(entry)
        if answer.status != 200:
            raise ServiceError(f"the capture has status {answer.status}")
        body, truncated = decode_payload(answer.body, "", "gzip")  # which acts only on gzip's magic
        return Capture(
            url=entry.url,
            status=200,
            headers=_original_headers(answer),
            body=body,
            time=_capture_time(answer),
            truncated=truncated,
        )

    async def _memento(self, entry: CdxEntry) -> Capture:
        """Only `Memento-Datetime` marks a capture. A redirect without it names the nearest one."""
        base = f"{self._endpoint or wayback.ORIGIN}/web"
        timestamp, original = entry.timestamp, entry.url
        for _ in range(_MAX_HOPS):
            answer = await self._fetch(f"{base}/{timestamp}id_/{original}")
            if answer.header("memento-datetime"):
                return answer
            nearest = re.search(r"/web/(\d+)(?:id_)?/(.+)", redirect_target(answer) or "")
            if not nearest or url_key(nearest[2]) != url_key(entry.url):
                break
            timestamp, original = nearest.groups()
        if answer.status >= 400:
            raise _reply(answer).error()
        raise ServiceError(f"{answer.url} gives no capture, but an answer of the archive's own")


def _original_headers(answer: Capture) -> Headers:
    """The headers that the blog sent, which the archive passes on with a prefix.

    The others are the archive's own, except for the content type.
    """
    original = [
        (name[len(_ORIGINAL_PREFIX) :], value)
        for name, value in answer.headers
        if name.lower().startswith(_ORIGINAL_PREFIX)
        and name.lower() != f"{_ORIGINAL_PREFIX}content-type"
    ]
    if not original:  # pywb sends them as they were
        return tuple(pair for pair in answer.headers if not _MEMENTO_HEADER.search(" ".join(pair)))
    return ("Content-Type", answer.content_type), *original


def _capture_time(answer: Capture) -> datetime:
    try:
        moment = parsedate_to_datetime(answer.header("memento-datetime"))
    except ValueError as error:
        raise ServiceError(f"{answer.url} states no valid capture time") from error
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
