"""Sparing the pages of the posts that a full-text feed and the listings give just as well."""

import re
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote

from detect.urls import url_key
from extract.body.convert import plain_text
from extract.lists.feed_posts import NOTE_PATH, NotedPost, write_note
from extract.lists.listed_posts import ListedPost
from extract.lists.syndication import FeedEntry
from flux.crawl.crawl_state import PageNote
from flux.crawl.feed_drafts import EntryDraft, PostDraft
from flux.crawl.feed_trial import FEWEST_SAMPLES, FeedTrial
from flux.crawl.feeds import Feed, newest_comments
from flux.crawl.front import Front
from flux.crawl.listings import Listings
from flux.crawl.post_fetcher import PostFetcher
from flux.crawl.sitemaps import Mapped
from flux.crawl.visit import Visit
from flux.responses.capture import Capture
from flux.responses.opt_out import is_reserved
from flux.responses.robots import Robots

FEWEST_POSTS = 25  # below that, the lists and samples cost as much as they spare
_FIRST_SAMPLES, _LAST_SAMPLES = 2, 3


class FeedRoute:
    """It leaves a note for each post that it has settled. The route by pages fetches the rest.

    Its first requests are those that the route by pages makes anyway, so that most blogs which
    do not qualify cost none.
    """

    def __init__(self, visit: Visit, fetcher: PostFetcher, front: Front, mapped: Mapped) -> None:
        self._visit, self._fetcher, self._front, self._mapped = visit, fetcher, front, mapped
        self._lastmods = {url_key(url): lastmod for url, lastmod in mapped.posts.items()}
        self._known = set(visit.state.pages)
        self._entries: dict[str, EntryDraft] = {}
        self._listed: dict[str, ListedPost | None] = {}  # None if the listings disagree
        self._feed = Feed(visit)
        self._trial = FeedTrial(front.opt_out)
        self._probe = ""  # what only a search of the posts' own markup finds

    async def run(self) -> None:
        visit, mapped = self._visit, self._mapped
        if (
            visit.settings.needs_pages
            or visit.state.links  # the API has, or has had, better records
            or self._front.translations
            or not (mapped.posts and mapped.read)
            or len(self._lastmods.keys() - self._known) < FEWEST_POSTS
        ):
            return
        feed = aiter(self._feed)
        listings = Listings(visit, self._fetcher).listed_posts(static_home=self._front.static)
        if not await self._is_promising(feed, listings):
            return
        if (in_parts := await self._search_for_parts()) is None:
            return
        async for entries in feed:
            if not await self._add_entries(entries):
                break
        while self._entries.keys() - self._listed.keys() and (posts := await anext(listings, None)):
            self._add_listed(posts)
        spared = await self._try_all(in_parts)
        trial = self._trial
        if not trial.has_failed and trial.agreed >= FEWEST_SAMPLES and trial.in_parts <= in_parts:
            self._settle([noted for draft in spared if (noted := trial.noted(draft))])

    async def _is_promising(
        self, feed: AsyncIterator[list[FeedEntry]], listings: AsyncIterator[dict[str, ListedPost]]
    ) -> bool:
        """Whether the newest posts spare more requests than they cost, and agree with samples."""
        newest: list[FeedEntry] = await anext(feed, [])
        await self._add_entries(newest)
        silent = sum(not entry.comments for entry in self._entries.values())
        if not silent:
            return False
        listed: dict[str, ListedPost] = await anext(listings, {})
        self._add_listed(listed)
        if not listed or silent / len(newest) <= 1 / len(newest) + 1 / len(listed):
            return False
        plainest = sorted(self._drafts(), key=lambda draft: len(draft.traits))
        await self._sample(plainest[:_FIRST_SAMPLES])
        if self._trial.has_failed or not self._trial.agreed:
            return False
        states_counts = any(entry.comments is not None for entry in newest)
        return states_counts or await newest_comments(self._visit) == []

    async def _add_entries(self, entries: list[FeedEntry]) -> bool:
        """Returns whether any of them is new."""
        new = {key: e for e in entries if (key := url_key(e.permalink)) not in self._known}
        for key, entry in new.items():
            if await self._may_spare(key, entry.permalink) and (draft := EntryDraft.of(entry)):
                self._entries[key] = draft
                self._probe = self._probe or _probe_for(entry)
        return bool(new)

    async def _may_spare(self, key: str, url: str) -> bool:
        """Plugins take a post that says `noindex` out of the sitemap, but not out of the feed."""
        visit = self._visit
        if not url.startswith(visit.blog.url) or (self._mapped.whole and key not in self._lastmods):
            return False
        robots = await visit.session.robots(url)
        is_allowed = isinstance(robots, Robots) and not robots.refusal(url)
        return is_allowed and not (is_reserved(url, visit.tdm_rules) or visit.removed.has_url(url))

    def _add_listed(self, posts: dict[str, ListedPost]) -> None:
        for key, post in posts.items():
            earlier = self._listed.get(key, post)
            self._listed[key] = post if earlier and earlier.post_id == post.post_id else None

    def _drafts(self) -> list[PostDraft]:
        """Of the posts whose pages have not been fetched."""
        drafts = (
            PostDraft.of(entry, listed, self._lastmods.get(key, ""))
            for key, entry in self._entries.items()
            if (listed := self._listed.get(key)) and key not in self._visit.state.pages
        )
        return list(filter(None, drafts))

    async def _search_for_parts(self) -> set[str] | None:
        """A feed has only a post's first part. None if the search cannot tell which have more.

        Search plugins index the text alone, and would silently find none.
        """
        probe = aiter(Feed(self._visit, query=f"s={self._probe}"))
        if not self._probe or await anext(probe, None) is None:
            return None
        search, found = Feed(self._visit, query="s=nextpage"), set[str]()
        async for entries in search:
            found.update(url_key(entry.permalink) for entry in entries)
            if len(found) > len(self._lastmods) / 5:  # it ignores the word, or will spare little
                return None
        return found if search.whole else None

    async def _try_all(self, in_parts: set[str]) -> list[PostDraft]:
        """Returns the posts whose pages were not needed. Those that are needed are samples too."""
        trial, spared = self._trial, []
        for draft in sorted(self._drafts(), key=lambda draft: not draft.entry.comments):
            if draft.entry.comments or url_key(draft.noted.link) in in_parts or trial.is_new(draft):
                await self._sample([draft] * (not trial.is_refuted(draft)))
            elif not trial.is_refuted(draft):
                spared.append(draft)
        # Feeds may cut long texts, and a blog's habits change with the years.
        longest = sorted(spared, key=lambda draft: draft.entry.size)[-1:]
        await self._sample([*longest, *spared[:: -(len(spared) // _LAST_SAMPLES + 1)]])
        return [draft for draft in spared if not self._fetcher.note_of(draft.noted.link)]

    async def _sample(self, drafts: Iterable[PostDraft]) -> None:
        for draft in drafts:
            url = draft.noted.link
            if self._trial.has_failed or self._fetcher.note_of(url):
                continue
            lastmod = self._lastmods.get(url_key(url), "")
            await self._fetcher.fetch(
                url, lastmod=lastmod, inspect=partial(self._trial.compare, draft)
            )
            note = self._visit.state.pages.get(url_key(url))
            if not (note and (note.found or note.shortfall)):  # the feed names what is not there
                self._trial.has_failed = True

    def _settle(self, posts: list[NotedPost]) -> None:
        visit = self._visit
        if not posts:
            return
        headers = (("Content-Type", "application/rss+xml; charset=utf-8"),)
        body = write_note(visit.blog.url, posts)
        url = visit.blog.url + NOTE_PATH
        visit.archive(
            Capture(url=url, status=200, headers=headers, body=body, time=datetime.now(UTC))
        )
        for post in posts:
            key = url_key(post.link)
            note = PageNote(post.link, self._feed.began, self._lastmods.get(key, ""))
            visit.state.pages[key] = note._replace(
                kind="post", post_id=post.post_id, from_feed=True
            )
        visit.changes += len(posts)


def _probe_for(entry: FeedEntry) -> str:
    """A word without its ends: WordPress's own search finds it, and an index of words does not."""
    words: list[str] = re.findall(r"[^\W\d_]{5,}", plain_text(entry.markup or "")[:1000])
    return quote(max(words, key=len, default="")[1:-1][:12])
