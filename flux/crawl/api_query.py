"""Paging through one collection of the REST API, on servers that fail in every known way."""

import itertools
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from detect.api import api_url
from extract.lists.rest import Item, number, read_items
from flux.crawl.visit import Visit, cause_of, is_guarded
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason

PER_PAGE = 100
_MOST_FAILURES = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class _ApiPage:
    """Without the response itself, which hundreds of blogs would hold while they wait."""

    url: str
    number: int
    items: list[Item] | None = None
    total: int | None = None
    pages: int | None = None
    cause: str = ""
    too_much: bool = False  # asking for fewer records may help
    past_the_end: bool = False
    guarded: bool = False


def _read_page(url: str, position: int, answer: Capture | Failure) -> _ApiPage:
    page = _ApiPage(url=url, number=position)
    if isinstance(answer, Failure):
        if is_guarded(answer):
            return replace(page, cause=str(answer), guarded=True)
        too_much = answer.transient or answer.reason == Reason.TOO_LARGE
        return replace(page, cause=str(answer), too_much=too_much)
    if answer.status == 200 and (items := read_items(answer.body)) is not None:
        total, pages = (_count(answer.header(name)) for name in ("x-wp-total", "x-wp-totalpages"))
        return replace(page, items=items, total=total, pages=pages)
    garbled = answer.status == 200 and "json" in answer.content_type
    limited = answer.status == 400 and b"per_page" in answer.body  # by a plugin
    too_much = garbled or limited or answer.status >= 500
    past_the_end = answer.status == 400 and b"_invalid_page_number" in answer.body
    return replace(page, cause=cause_of(answer), too_much=too_much, past_the_end=past_the_end)


class ApiQuery:
    """One query. Its attributes tell how the listing went, as far as it has been read."""

    def __init__(self, visit: Visit, root: str, name: str, **params: str) -> None:
        self._visit, self._root, self._route, self._params = visit, root, f"wp/v2/{name}", params
        self._seen: set[int | None] = set()
        self.url = api_url(root, self._route)
        self.answered = False
        self.guarded = False  # a firewall turned it away
        self.ended = False  # every page came, up to the one that the API calls its last
        self.total: int | None = None
        self.pages = 0  # that came
        self.shifted = False  # records came or went on the way
        self._skipped = False  # so that some may have slipped between two pages

    @property
    def whole(self) -> bool:
        return self.ended and not self._skipped

    @property
    def short(self) -> bool:
        """Whether it gave fewer than it counts. WordPress filters pages after it has counted."""
        return len(self._seen) < (self.total or 0)

    async def __aiter__(self) -> AsyncIterator[list[Item]]:
        """Each list is emptied when the next is asked for."""
        failures = 0
        for position in itertools.count(1):
            async for page in self._pages(PER_PAGE, position):
                if page.items is None:
                    failures += 1
                    if not self._goes_on_after(page) or failures > _MOST_FAILURES:
                        self.ended = failures == 1 and self.answered and page.past_the_end
                        return
                    continue
                new = [item for item in page.items if number(item["id"]) not in self._seen]
                self._seen.update(number(item["id"]) for item in new)
                if page.items and not new and page.total == self.total:  # it ignores `page`
                    return
                last = self._take_stock(page, overlaps=len(new) < len(page.items))
                self.ended = last and not failures
                page.items.clear()
                yield new
                new.clear()
                if last:
                    return

    async def count(self) -> int | None:
        """How many records the API counts, for one small request."""
        url = api_url(self._root, self._route, **self._params, per_page=1)
        return _read_page(url, 1, await self._visit.ask(url, optional=True)).total

    async def _pages(self, size: int, position: int) -> AsyncIterator[_ApiPage]:
        """A page, or its tenths if it fails: one broken post must not cost its 99 neighbours."""
        url = api_url(self._root, self._route, **self._params, per_page=size, page=position)
        page = _read_page(url, position, await self._visit.ask(url, optional=not self.answered))
        if size == 1 or not page.too_much:
            yield page
            return
        for tenth in range(1, 11):
            async for smaller in self._pages(size // 10, (position - 1) * 10 + tenth):
                yield smaller

    def _take_stock(self, page: _ApiPage, *, overlaps: bool) -> bool:
        """Note the totals, and tell whether this is the last page."""
        recounted = self.answered and page.total != self.total
        self.shifted |= recounted or overlaps
        self._skipped |= recounted and not overlaps
        self.answered, self.total = True, page.total
        self.pages += 1
        return not page.items if page.pages is None else page.number >= page.pages

    def _goes_on_after(self, page: _ApiPage) -> bool:
        self.guarded = page.guarded
        if page.past_the_end:
            if self.total is not None:  # there were to be more pages
                self.shifted = self._skipped = True
        elif self.answered:
            self._visit.skip(page.url, "api_error", page.cause)
        return self.answered and page.too_much


def _count(header: str) -> int | None:
    return 0 if header.strip() == "0" else number(header.strip())
