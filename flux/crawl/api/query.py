"""Paging through one collection of the REST API, on servers that fail in every known way."""

import itertools
import math
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from detect.api import api_url
from extract.lists.rest import Item, number, read_items
from flux.crawl.visit import Visit, cause_of, is_guarded
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason

PER_PAGE = 100
_MAX_FAILURES = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class _ApiPage:
    """One page of a collection, or why it failed.

    The response itself is not kept: hundreds of blogs would each hold one while they wait.
    """

    url: str
    number: int
    items: list[Item] | None = None
    total: int | None = None
    pages: int | None = None
    cause: str = ""  # of a failure
    try_smaller: bool = False  # asking for fewer records may help
    past_the_end: bool = False
    guarded: bool = False


def _read_page(url: str, position: int, answer: Capture | Failure) -> _ApiPage:
    """The records in an answer, or else what kind of failure it is."""
    page = _ApiPage(url=url, number=position)
    if isinstance(answer, Failure):
        if is_guarded(answer):
            return replace(page, cause=str(answer), guarded=True)
        try_smaller = answer.transient or answer.reason == Reason.TOO_LARGE
        return replace(page, cause=str(answer), try_smaller=try_smaller)
    items = read_items(answer.body) if answer.status == 200 else None
    if items is not None:
        total, pages = (
            _read_count(answer.header(name)) for name in ("x-wp-total", "x-wp-totalpages")
        )
        return replace(page, items=items, total=total, pages=pages)
    garbled = answer.status == 200 and "json" in answer.content_type
    limited = answer.status == 400 and b"per_page" in answer.body  # by a plugin
    try_smaller = garbled or limited or answer.status >= 500
    past_the_end = answer.status == 400 and b"_invalid_page_number" in answer.body
    return replace(page, cause=cause_of(answer), try_smaller=try_smaller, past_the_end=past_the_end)


class ApiQuery:
    """Iterates over the pages of one query. Its attributes say how that has gone so far."""

    def __init__(self, visit: Visit, root: str, name: str, **params: str) -> None:
        self._visit, self._root, self._route, self._params = visit, root, f"wp/v2/{name}", params
        self._seen_ids: set[int | None] = set()
        self.url = api_url(root, self._route)
        self.answered = False
        self.guarded = False  # a firewall turned it away
        self.ended = False  # every page came, up to the one that the API calls its last
        self.total: int | None = None
        self.pages = 0  # that were read
        self.shifted = False  # records were added or deleted while it was read
        self._may_have_skipped = False  # a record may have slipped between two pages

    @property
    def whole(self) -> bool:
        """Whether the query was read to its end, with no gap between its pages."""
        return self.ended and not self._may_have_skipped

    @property
    def short(self) -> bool:
        """Whether the API gave fewer records than it counts.

        WordPress lets plugins filter a page after it has counted the records.
        """
        return len(self._seen_ids) < (self.total or 0)

    async def __aiter__(self) -> AsyncIterator[list[Item]]:
        """The new records of each page. To save memory, a list is emptied after its turn."""
        failures = 0
        for position in itertools.count(1):
            async for page in self._pages(PER_PAGE, position):
                if page.items is None:
                    failures += 1
                    may_go_on = self._note_failure(page)
                    if not may_go_on or failures > _MAX_FAILURES:
                        # An API that states no totals ends with an error after its last page.
                        self.ended = failures == 1 and self.answered and page.past_the_end
                        return
                    continue
                new = [item for item in page.items if number(item["id"]) not in self._seen_ids]
                self._seen_ids.update(number(item["id"]) for item in new)
                if page.items and not new and page.total == self.total:  # it ignores `page`
                    return
                is_last = self._note_totals(page, overlaps=len(new) < len(page.items))
                self.ended = is_last and not failures
                unread = 0 if is_last else (self.total or 0) - len(self._seen_ids)
                self._visit.api_pages_left = math.ceil(max(0, unread) / PER_PAGE)
                page.items.clear()
                yield new
                new.clear()
                if is_last:
                    return

    async def count(self) -> int | None:
        """How many records the API counts, for one small request."""
        url = api_url(self._root, self._route, **self._params, per_page=1)
        return _read_page(url, 1, await self._visit.ask(url, optional=True)).total

    async def _pages(self, size: int, position: int) -> AsyncIterator[_ApiPage]:
        """A page, or its tenths if it fails: one broken post must not cost its 99 neighbours."""
        url = api_url(self._root, self._route, **self._params, per_page=size, page=position)
        page = _read_page(url, position, await self._visit.ask(url, optional=not self.answered))
        if size == 1 or not page.try_smaller:
            yield page
            return
        for tenth in range(1, 11):
            async for smaller in self._pages(size // 10, (position - 1) * 10 + tenth):
                yield smaller

    def _note_totals(self, page: _ApiPage, *, overlaps: bool) -> bool:
        """Note the totals, and tell whether this is the last page."""
        recounted = self.answered and page.total != self.total
        if recounted or overlaps:
            self.shifted = True
        # A new record pushes a known one onto this page. A deletion pulls one out of sight.
        if recounted and not overlaps:
            self._may_have_skipped = True
        self.answered, self.total = True, page.total
        self.pages += 1
        if page.pages is None:
            return not page.items
        return page.number >= page.pages

    def _note_failure(self, page: _ApiPage) -> bool:
        """Record a page that failed. Returns whether later pages are worth asking for."""
        self.guarded = page.guarded
        if page.past_the_end:
            if self.total is not None:  # there were to be more pages
                self.shifted = self._may_have_skipped = True
        elif self.answered:
            self._visit.skip(page.url, "api_error", page.cause)
        return self.answered and page.try_smaller


def _read_count(header: str) -> int | None:
    return 0 if header.strip() == "0" else number(header.strip())
