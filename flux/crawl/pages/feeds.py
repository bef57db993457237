"""Reading a blog's feeds, to find its posts, and in updates its edits and new comments."""

from collections.abc import AsyncIterator
from itertools import count

from detect.address import split
from detect.post_pages import linked_comment
from detect.urls import classify, url_key
from extract.lists.syndication import FeedEntry, read_feed
from flux.crawl.pages.fetcher import PostFetcher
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
    """Iterates over the pages of a feed, and notes whether its end was seen.

    The address is `?feed=`, which works whatever the permalinks are, but costs a redirect.
    """

    def __init__(
        self, visit: Visit, kind: str = "rss2", query: str = "", section: Section | None = None
    ) -> None:
        self._visit = visit
        parameters = [f"feed={kind}", query] if query else [f"feed={kind}"]
        self._url = (section or Section(visit.blog.url)).url(*parameters)
        self.answered = False
        self.began = 0.0  # when its first page came, by the server's clock
        self.whole = False  # it was seen to end
        self.broken = False  # it failed after it had begun

    async def __aiter__(self) -> AsyncIterator[list[FeedEntry]]:
        seen: set[str] = set()
        sizes: list[int] = []
        blank_url = ""  # the page before, if it had nothing
        for number in count(1):
            url = self._url if number == 1 else with_query(self._url, f"paged={number}")
            answer = await self._visit.ask(url, optional=True)
            entries = read_feed(answer.body) if is_page(answer) else None
            if entries is not None:
                self.answered = True
            if entries is None and not is_absent(answer):
                if seen and is_refusal(answer):
                    self._note_break(url, cause_of(answer))
                return
            if not entries:
                # After a full page, one blank is not the end: the next must be blank too.
                if blank_url or not seen or _ends_with_short_page(sizes):
                    self.whole = self.answered and not self.broken
                    return
                blank_url = url
                continue
            urls = {entry.url for entry in entries}
            if urls <= seen:  # the blog ignores `paged`
                return
            if blank_url:
                self._note_break(blank_url, "a blank page in the middle")
            if number == 1 and is_page(answer) and _keeps_query(answer.url, url):
                self._url = answer.url  # saves the redirect on every further page
            if not self.began and is_page(answer):
                self.began = server_time(answer)
            seen |= urls
            blank_url = ""
            sizes.append(len(entries))
            yield entries

    def _note_break(self, url: str, cause: str) -> None:
        self.broken = True
        self._visit.note_break(url, cause)


def _ends_with_short_page(sizes: list[int]) -> bool:
    """Whether the last page has fewer entries than a full one, and so was to be the last."""
    full_size = max(sizes[:-1], default=_USUAL_LENGTH)
    return sizes[-1] < full_size


def _keeps_query(redirected: str, url: str) -> bool:
    """Whether a redirect has kept every parameter but `feed`, which moves into the path."""
    parameters = {pair for pair in split(url).query if not pair.startswith("feed=")}
    return parameters <= set(split(redirected).query)


async def offer_feeds(visit: Visit, fetcher: PostFetcher, sections: list[Section]) -> None:
    """Offer the posts of each section's feed, from the first to the last."""
    forget_list(visit.state, ListName.FEED)
    feeds = [Feed(visit, section=section) for section in sections]
    for feed in feeds:
        async for entries in feed:
            await fetcher.offer_all(ListName.FEED, (entry.permalink for entry in entries))
    set_whole(visit.state, ListName.FEED, all(feed.whole for feed in feeds))


async def offer_new_in_feeds(visit: Visit, fetcher: PostFetcher, sections: list[Section]) -> None:
    """Offer the posts of each section's feed, until it reaches posts that are known."""
    was_whole = ListName.FEED in visit.state.whole_lists
    before = set(visit.state.lists.get(ListName.FEED, ()))
    for feed in (Feed(visit, section=section) for section in sections):
        async for entries in feed:
            urls = [entry.permalink for entry in entries]
            has_unknown = await fetcher.offer_all(ListName.FEED, urls, before)
            if url_key(urls[-1]) in before:
                break
            # Read on to keep a whole list whole, to find more posts, or for authors and dates.
            if not (was_whole or has_unknown or fetcher.reader.lacks_author_or_date):
                break
        else:
            set_whole(visit.state, ListName.FEED, was_whole and feed.whole)


async def read_whole_feed(visit: Visit) -> None:
    """Archive the feed for the authors and dates in it."""
    async for _ in Feed(visit):
        pass


async def newest_comments(visit: Visit) -> list[FeedEntry] | None:
    """The entries of the blog's comment feed; None if there is no such feed."""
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
            return False  # the blog ignores the order that was asked for
        for entry, time in zip(entries, times, strict=True):
            note = fetcher.note_of(entry.permalink)
            if note and time >= note.fetched:
                await fetcher.fetch(note.url)
        if times[-1] < _checked_until(visit):
            return True
    return feed.whole


async def refresh_commented(visit: Visit, fetcher: PostFetcher) -> bool:
    """Fetch the posts with new comments. Returns whether the feeds could tell."""
    newest = await newest_comments(visit)
    times = [entry.published.timestamp() for entry in newest or () if entry.published]
    reaches_back = False  # whether the feed's oldest comment is known from an earlier visit
    for entry in newest or ():
        note = fetcher.note_of(entry.permalink) or fetcher.note_of(
            classify(entry.url, visit.blog.url).post_url or ""
        )
        if not note:
            reaches_back = False
            continue
        # A comment's date does not tell whether it is new: it may have waited for approval.
        was_just_fetched = url_key(note.url) in fetcher.tried
        reaches_back = linked_comment(entry.url) in note.comments and not was_just_fetched
        if not reaches_back:
            await fetcher.fetch(note.url)
    if newest == [] or reaches_back or (times and min(times) < _checked_until(visit)):
        return True
    # The comment feed has only the newest few, and all of them are new: there may be more.
    return await _refresh_by_comment_counts(visit, fetcher)


async def _refresh_by_comment_counts(visit: Visit, fetcher: PostFetcher) -> bool:
    """Fetch the posts whose count in the feed has changed. Returns whether the feed could tell."""
    feed = Feed(visit)
    has_counts = False
    async for entries in feed:
        for entry in entries:
            note = fetcher.note_of(entry.permalink)
            if note and entry.comments is not None:
                has_counts = True
                if entry.comments != len(note.comments):
                    await fetcher.fetch(note.url)
    return has_counts and feed.whole


def _checked_until(visit: Visit) -> float:
    """The time before which earlier visits have seen every change."""
    return visit.state.current_at - 3600  # allows for a server's clock that is slow
