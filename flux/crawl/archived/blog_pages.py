"""A blog's pages from Common Crawl or the Wayback Machine. The blog itself is never asked."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter, itemgetter
from urllib.parse import urlsplit

from detect.response import examine
from detect.urls import UrlKind, classify, url_key
from flux.crawl.archived.web_archives import (
    INDEX_SECONDS,
    CommonCrawlArchive,
    Unreachable,
    WaybackArchive,
    WebArchive,
    as_failure,
)
from flux.net.client import Client
from flux.net.session import Session
from flux.responses.capture import Capture
from flux.responses.failure import Failure
from flux.settings import Settings
from seeds.cdx import CdxEntry, CdxFilter, Pattern
from seeds.failures import ServiceError, Unavailable
from seeds.typed_urls import BadUrl, parse_url

ARCHIVES: dict[str, type[WebArchive]] = {
    "commoncrawl": CommonCrawlArchive,
    "wayback": WaybackArchive,
}

_WANTED = (UrlKind.HOME, UrlKind.POST, UrlKind.POST_PART, UrlKind.COMMENT_PAGE)
_VIEWS_WITHOUT_TEXT = re.compile(r"/(?:embed|trackback)/?(?:\?|$)|[?&]embed=")
_PAGES = CdxFilter()
_MAX_INDEX_FAILURES = 3  # Common Crawl has an index for each crawl
_MAX_PAGE_FAILURES = 5
_MAX_OTHER_PAGES = 50


def add_archives(client: Client, settings: Settings) -> None:
    """Declare the archives among `settings.origins`, with their rates. Once for each client."""
    for origin in ARCHIVES.keys() & settings.origins:
        for url, interval in ARCHIVES[origin].rates.items():
            if settings.endpoint:  # whose rate is the user's to set
                url, interval = settings.endpoint, 0.0
            client.add_service(url, interval=interval, documented_api=True)


async def archived_captures(
    session: Session,
    origin: str,
    blog: str,
    settings: Settings,
    is_copied: Callable[[str], bool] = lambda url: False,
    *,
    index_seconds: float = INDEX_SECONDS,
) -> AsyncIterator[Capture | Failure]:
    """One capture of the home page, and then of each post, part and comment page.

    A failure names the page that could not be replayed, or `blog` if more than that is missing.
    Nothing at all means that the archive has nothing, or that the caller has it all.
    An index gets at least `index_seconds` to answer, whatever the time-out for pages is.
    """
    endpoint = settings.endpoint and settings.endpoint.rstrip("/")
    archive = ARCHIVES[origin](session, endpoint, index_seconds)
    pages: dict[str, list[CdxEntry]] = {}
    try:
        async for failure in _list_pages(archive, blog, pages):
            yield failure
        keys = sorted(pages, key=lambda key: key != url_key(blog))
        # Another view, such as /amp/ or ?replytocom, serves only where the page itself is missing.
        ordered = [[e for e in pages[key] if url_key(e.url) == key] or pages[key] for key in keys]
        async for best in _replay_pages(archive, ordered, is_copied):
            yield best if isinstance(best, Failure) else replace(best, source=origin)
    except Unreachable as error:
        yield replace(error.failure, url=blog)
    except ServiceError as error:
        yield as_failure(blog, error)


async def _list_pages(
    archive: WebArchive, blog: str, pages: dict[str, list[CdxEntry]]
) -> AsyncIterator[Failure]:
    """Fill `pages` with the index entries of each page, and yield the indexes' failures.

    After one index has failed, the others are still read.
    """
    base = urlsplit(parse_url(blog))
    # Index keys is_copied no final slash, so `/blog/*` would miss the home page.
    pattern = Pattern(base.netloc, base.path.rstrip("/") or "/")
    failures = 0
    for query in await archive.queries(pattern, _PAGES):
        try:
            while url := query.url:
                for entry in query.read(await archive.ask(url)):
                    key = _page_key(entry, blog)
                    if key:
                        pages.setdefault(key, []).append(entry)
        except ServiceError as error:
            yield as_failure(blog, error)
            failures += 1
            if failures == _MAX_INDEX_FAILURES:
                return


async def _replay_pages(
    archive: WebArchive, pages: list[list[CdxEntry]], is_copied: Callable[[str], bool]
) -> AsyncIterator[Capture | Failure]:
    """The best capture of each page that is not yet copied.

    Raises `ServiceError` rather than go on with an archive that throttles flux, or with a site that
    is not WordPress.
    """
    has_seen_wordpress = False
    replayed = 0
    failures = 0  # in a row
    for entries in pages:
        if any(map(is_copied, {_normalised(entry.url) for entry in entries})):
            has_seen_wordpress = True
            continue
        best, is_wordpress = await _best_capture(archive, entries)
        yield best
        if is_wordpress:
            has_seen_wordpress = True
        if isinstance(best, Capture):
            replayed += 1
        failures = failures + 1 if isinstance(best, Failure) and best.transient else 0
        if failures == _MAX_PAGE_FAILURES:
            raise Unavailable(f"{failures} pages in a row could not be replayed")
        if replayed == _MAX_OTHER_PAGES and not has_seen_wordpress:
            raise ServiceError(f"none of its first {replayed} archived pages is from WordPress")


def _page_key(entry: CdxEntry, blog: str) -> str | None:
    """The key of the page that an entry is a view of; None if that page is not wanted."""
    if _PAGES.objection(entry) or _VIEWS_WITHOUT_TEXT.search(entry.url):
        return None
    place = classify(entry.url, blog)
    return url_key(place.url) if place.kind in _WANTED else None


def _normalised(url: str) -> str:
    """The URL in its usual spelling, without the `:80` of old index entries."""
    with suppress(BadUrl):
        return parse_url(url)
    return url


async def _best_capture(
    archive: WebArchive, entries: list[CdxEntry]
) -> tuple[Capture | Failure, bool]:
    """The newest whole capture that WordPress served; failing that, the best that replays.

    The second value says whether it is WordPress's. The newest capture of a dead blog is often
    a domain dealer's page with status 200.
    """
    captures, failures = [], []
    for entry in _worth_trying(entries):
        try:
            capture = replace(await archive.replay(entry), url=_normalised(entry.url))
        except ServiceError as error:
            failures.append(as_failure(_normalised(entry.url), error))
            continue
        detection = examine(capture.url, capture.status, capture.headers, capture.body)
        quality = detection.wordpress == "yes", not capture.truncated
        captures.append((quality, capture))
        if all(quality):
            break
    if not captures:
        return max(failures, key=attrgetter("transient")), False
    (is_wordpress, _), capture = max(captures, key=itemgetter(0))
    return capture, is_wordpress


def _worth_trying(entries: list[CdxEntry]) -> Iterator[CdxEntry]:
    """The captures of a page to try: the three newest, one from the middle, and the oldest."""
    ordered = sorted(dict.fromkeys(entries), key=attrgetter("timestamp"), reverse=True)
    return iter(dict.fromkeys([*ordered[:3], ordered[len(ordered) // 2], ordered[-1]]))
