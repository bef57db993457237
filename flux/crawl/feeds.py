"""Feeds, for post URLs and for news of edits and comments."""

from collections.abc import AsyncIterator
from itertools import count

from detect.address import split
from detect.post_pages import linked_comment
from detect.urls import classify, url_key
from extract.lists.syndication import FeedEntry, read_feed
from flux.crawl.post_fetcher import PostFetcher
from flux.crawl.post_lists import ListName, forget_list, set_whole
from flux.crawl.visit import (
    Section,
    Visit,
    cause_of,
    is_absent,
    is_page,
    is_refusal,
    server_time,
    with_query,
)

_USUAL_LENGTH = 10  # entries on a page


class Feed:
    """The pages of a feed. `?feed=` works whatever the permalinks are, but costs a redirect."""

    def __init__(
        self, visit: Visit, kind: str = "rss2", query: str = "", section: Section | None = None
    ) -> None:
        self._visit = visit
        self._url = (section or Section(visit.blog.url)).url(*filter(None, (f"feed={kind}", query)))
        self.answered = False
        self.began = 0.0  # when its first page came, by the server's clock
        self.whole = False  # it was seen to end
        self.broken = False  # it failed after it had begun

    async def __aiter__(self) -> AsyncIterator[list[FeedEntry]]:
        seen: set[str] = set()
        sizes: list[int] = []
        blank = ""  # the page before, if it had nothing
        for number in count(1):
            url = self._url if number == 1 else with_query(self._url, f"paged={number}")
            answer = await self._visit.ask(url, optional=True)
            entries = read_feed(answer.body) if is_page(answer) else None
            self.answered |= entries is not None
            if entries is None and not is_absent(answer):
                if seen and is_refusal(answer):
                    self._break(url, cause_of(answer))
                return
            if not entries:
                # After a full page, one blank is not the end: the next must be blank too.
                if blank or not seen or sizes[-1] < (max(sizes[:-1], default=0) or _USUAL_LENGTH):
                    self.whole = self.answered and not self.broken
                    return
                blank = url
                continue
            if seen >= (urls := {entry.url for entry in entries}):
                return
            if blank:
                self._break(blank, "a blank page in the middle")
            if number == 1 and is_page(answer) and _asks_the_same(answer.url, url):
                self._url = answer.url
            self.began = self.began or (server_time(answer) if is_page(answer) else 0)
            seen |= urls
            blank = ""
            sizes.append(len(entries))
            yield entries

    def _break(self, url: str, cause: str) -> None:
        self.broken = True
        self._visit.note_break(url, cause)


def _asks_the_same(redirected: str, url: str) -> bool:
    return {p for p in split(url).query if not p.startswith("feed=")} <= {*split(redirected).query}


async def offer_feeds(visit: Visit, fetcher: PostFetcher, sections: list[Section]) -> None:
    """Offer the posts of each section's feed, from the first to the last."""
    forget_list(visit.state, ListName.FEED)
    feeds = [Feed(visit, section=section) for section in sections]
    for feed in feeds:
        async for entries in feed:
            await fetcher.offer_all(ListName.FEED, (entry.permalink for entry in entries))
    set_whole(visit.state, ListName.FEED, all(feed.whole for feed in feeds))


async def offer_feed_news(visit: Visit, fetcher: PostFetcher, sections: list[Section]) -> None:
    """Offer the posts of each section's feed, up to the first page that has no news."""
    was_whole = ListName.FEED in visit.state.whole_lists
    before = set(visit.state.lists.get(ListName.FEED, ()))
    for feed in (Feed(visit, section=section) for section in sections):
        async for entries in feed:
            urls = [entry.permalink for entry in entries]
            unknown = await fetcher.offer_all(ListName.FEED, urls, before)
            if url_key(urls[-1]) in before or not (
                was_whole or unknown or fetcher.reader.lack_details
            ):
                break
        else:
            set_whole(visit.state, ListName.FEED, was_whole and feed.whole)


async def read_whole_feed(visit: Visit) -> None:
    """Archive the feed for the authors and dates in it."""
    async for _ in Feed(visit):
        pass


async def newest_comments(visit: Visit) -> list[FeedEntry] | None:
    answer = await visit.ask(f"{visit.blog.url}?feed=comments-rss2", optional=True)
    return read_feed(answer.body) if is_page(answer) else None


async def has_comments(visit: Visit) -> bool:
    return bool(await newest_comments(visit))


async def refresh_edited(visit: Visit, fetcher: PostFetcher) -> bool:
    """Fetch the posts edited since they were fetched. Returns whether the feed could tell."""
    feed = Feed(visit, "atom", "orderby=modified")
    async for entries in feed:
        times = [entry.updated.timestamp() for entry in entries if entry.updated]
        if len(times) < len(entries) or times != sorted(times, reverse=True):
            return False
        for entry, time in zip(entries, times, strict=True):
            if (note := fetcher.note_of(entry.permalink)) and time >= note.fetched:
                await fetcher.fetch(note.url)
        if times[-1] < _horizon(visit):
            return True
    return feed.whole


async def refresh_commented(visit: Visit, fetcher: PostFetcher) -> bool:
    """Fetch the posts with new comments. Returns whether the feeds could tell."""
    newest = await newest_comments(visit)
    times = [entry.published.timestamp() for entry in newest or () if entry.published]
    reaches_back = False  # to a comment that an earlier visit has seen
    for entry in newest or ():
        note = fetcher.note_of(entry.permalink) or fetcher.note_of(
            classify(entry.url, visit.blog.url).post_url or ""
        )
        # Its date does not tell whether a comment is new: it may have waited for approval.
        reaches_back = bool(note and linked_comment(entry.url) in note.comments)
        reaches_back &= url_key(note.url if note else "") not in fetcher.tried
        if note and not reaches_back:
            await fetcher.fetch(note.url)
    if newest == [] or reaches_back or (times and min(times) < _horizon(visit)):
        return True

    # That feed has only the newest few, and all of them are new: compare each post's count.
    feed, counted = Feed(visit), set()
    async for entries in feed:
        for entry in entries:
            note = fetcher.note_of(entry.permalink)
            if note and entry.comments is not None:
                counted.add(url_key(note.url))
                if entry.comments != len(note.comments):
                    await fetcher.fetch(note.url)
    return bool(counted) and feed.whole


def _horizon(visit: Visit) -> float:
    return visit.state.current_at - 3600  # allows for a server's clock that is slow
