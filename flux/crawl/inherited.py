"""Asking a blog about the posts and comments that came from an archive or an export.

The crawl state has never heard of them, so no list would show that they have been deleted since.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from detect.api import parse_api_url
from detect.urls import UrlKind, classify, url_key
from extract.lists import navigation, rest
from extract.lists.rest import Item
from flux.batches import batches
from flux.crawl.api.query import PER_PAGE
from flux.crawl.api.records import ApiRecords
from flux.crawl.pages.fetcher import PostFetcher
from flux.crawl.post_lists import ListName
from flux.crawl.visit import Visit, parse_page
from flux.responses.capture import Capture
from flux.store.captures import CaptureEntry, CaptureStore
from flux.warc.reader import DamagedRecord


async def recheck_inherited(visit: Visit, fetcher: PostFetcher, archive: CaptureStore) -> None:
    """Ask for all that was archived since the last visit, and that this visit has not met."""
    unmet = _Unmet(visit)
    for entry in archive.between(visit.blog.key, visit.state.captures_seen, visit.blog.since):
        with suppress(DamagedRecord):  # extraction counts it
            unmet.add(entry, archive)
        await asyncio.sleep(0)  # other blogs are being crawled
    if ListName.API in visit.state.lists and visit.state.api_root:
        records = ApiRecords(visit, visit.state.api_root)
        for name, ids in unmet.ids.items():
            for batch in batches(sorted(ids), PER_PAGE):
                await records.ask_for(name, batch)
    for url in unmet.pages.values():
        await fetcher.fetch(url, counts_as_edit=False)


class _Unmet:
    """The pages, and the records of the API, that the blog has not shown to the crawler."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._state = visit, visit.state
        has_api = ListName.API in self._state.lists
        self._api_posts = set(self._state.present_ids() if has_api else ())
        self._api_links = set(self._state.lists.get(ListName.API, ()))
        self._api_comments = self._state.versions.get("comments", {})
        self.pages: dict[str, str] = {}  # URLs, by their keys
        self.ids: dict[str, set[str]] = defaultdict(set)  # by the API's collection

    def add(self, entry: CaptureEntry, archive: CaptureStore) -> None:
        request = parse_api_url(entry.url)
        if request:
            name = request[1].removeprefix("wp/v2/")
            if name == "comments":
                self._add_comments(_records_in(archive.read(entry)))
            elif name == "posts" or name in self._state.versions:
                self._add_posts(name, _records_in(archive.read(entry)))
            return
        place = classify(entry.url, self._visit.blog.url)
        url = place.post_url or entry.url
        is_post = place.kind == UrlKind.POST or place.post_url
        if is_post and url_key(url) not in self._state.pages:
            self._add_page(url, archive.read(entry))

    def _add_posts(self, name: str, items: Iterable[Item]) -> None:
        for item in items:
            post_id, url = str(item["id"]), rest.rendered(item, "link")
            kind = rest.rendered(item, "type") or "post"
            if post_id in self._api_posts or not self._visit.settings.wants_type(kind):
                continue
            note = self._state.pages.get(url_key(url))
            if note and note.found:
                continue
            if url and not note:
                self.pages[url_key(url)] = url
            if name != "posts" or kind == "post":  # an export has all types in one collection
                self.ids[name].add(post_id)

    def _add_comments(self, items: Iterable[Item]) -> None:
        if self._visit.blog.comments_stated is None:  # the API gives none, so the pages were read
            return
        for item in items:
            is_comment = item.get("type", "comment") == "comment"  # the API lists no pingbacks
            is_unmet = str(item["id"]) not in self._api_comments
            if is_comment and is_unmet and str(item.get("post")) in self._api_posts:
                self.ids["comments"].add(str(item["id"]))

    def _add_page(self, url: str, capture: Capture) -> None:
        if "html" not in (capture.content_type.lower() or "html"):
            return
        page = parse_page(capture)
        kind, _ = navigation.page_kind(page)
        if not self._visit.settings.wants_type(kind or "post"):
            return
        comments = set(map(str, navigation.comment_ids(page)))
        if url_key(url) not in self._api_links or not comments <= self._api_comments.keys():
            self.pages[url_key(url)] = url


def _records_in(answer: Capture) -> list[Item]:
    """Without those that are mere entries in a list of ids, or were removed."""
    return [item for item in rest.read_items(answer.body) or () if "content" in item]
