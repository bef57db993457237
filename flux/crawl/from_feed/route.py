"""Taking posts from a full-text feed and the listings, without a request for each one's page.

A feed entry has a post's text, and the listing adds its id, kinds of terms and local date. Themes
and plugins can make a page differ from both, so `FeedTrial` compares them on samples first.
docs/internals/crawl.md has the rules and their limits.
"""

import re
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote

from detect.urls import url_key
from extract.body.convert import plain_text
from extract.lists.feed_posts import NotedPost, write_note
from extract.lists.listed_posts import ListedPost
from extract.lists.notes import FEED_NOTE
from extract.lists.syndication import FeedEntry
from flux.crawl.crawl_state import PageNote
from flux.crawl.from_feed.candidates import EntrySummary, FeedCandidate
from flux.crawl.from_feed.trial import MIN_SAMPLES, FeedTrial
from flux.crawl.home_page import HomePage
from flux.crawl.pages.feeds import Feed, newest_comments
from flux.crawl.pages.fetcher import PostFetcher
from flux.crawl.pages.listings import Listings
from flux.crawl.pages.sitemaps import SitemapPosts
from flux.crawl.pages.unlisted import hides_noindex
from flux.crawl.visit import Visit
from flux.responses.capture import Capture
from flux.responses.opt_out import is_reserved
from flux.responses.robots import Robots

MIN_POSTS = 25  # with fewer new posts, the lists and samples cost as much as they save
_FIRST_SAMPLES = 2  # of the newest posts, before the rest of the feed is read
_LAST_SAMPLES = 3  # spread over the posts that would be taken from the feed


class FeedRoute:
    """Records a page note for each post taken from the feed. The page route fetches the rest.

    The first requests are those that the page route makes anyway, so most blogs that do not qualify
    cost no extra request.
    """

    def __init__(
        self, visit: Visit, fetcher: PostFetcher, home_page: HomePage, sitemap: SitemapPosts
    ) -> None:
        self._visit, self._fetcher, self._home_page, self._sitemap = (
            visit,
            fetcher,
            home_page,
            sitemap,
        )
        self._lastmods = {url_key(url): lastmod for url, lastmod in sitemap.posts.items()}
        self._known_keys = set(visit.state.pages)
        self._entries: dict[str, EntrySummary] = {}
        self._listed: dict[str, ListedPost | None] = {}  # None if the listings disagree
        self._feed = Feed(visit)
        self._trial = FeedTrial(home_page.opt_out)
        self._test_word = ""  # tells whether the blog's search sees the posts' raw markup

    async def run(self) -> None:
        """Try the blog's feed on samples, and record the posts that need no page."""
        if not self._is_applicable():
            return
        feed = aiter(self._feed)
        listings = Listings(self._visit, self._fetcher).listed_posts(
            static_home=self._home_page.is_static
        )
        if not await self._is_promising(feed, listings):
            return
        multipart = await self._search_for_parts()
        if multipart is None:
            return
        await self._read_remaining(feed, listings)
        unfetched = await self._try_all(multipart)

        trial = self._trial
        search_missed_parts = not trial.multipart <= multipart
        if trial.has_failed or trial.agreed < MIN_SAMPLES or search_missed_parts:
            return
        noted = (trial.noted(candidate) for candidate in unfetched)
        self._record([post for post in noted if post])

    def _is_applicable(self) -> bool:
        """Whether the blog may qualify, as far as that is known without a request."""
        if self._visit.settings.needs_pages or self._home_page.translations:
            return False
        if self._visit.state.links:  # the API has, or has had, better records
            return False
        if not (self._sitemap.posts and self._sitemap.all_files_read):
            return False
        if hides_noindex(self._home_page, self._sitemap):
            return False
        return len(self._lastmods.keys() - self._known_keys) >= MIN_POSTS

    async def _read_remaining(
        self, feed: AsyncIterator[list[FeedEntry]], listings: AsyncIterator[dict[str, ListedPost]]
    ) -> None:
        """Read the feed while it has new posts, and the listing until it has shown them all."""
        async for entries in feed:
            if not await self._add_entries(entries):
                break
        while self._entries.keys() - self._listed.keys():
            posts = await anext(listings, None)
            if not posts:
                break
            self._add_listed(posts)

    async def _is_promising(
        self, feed: AsyncIterator[list[FeedEntry]], listings: AsyncIterator[dict[str, ListedPost]]
    ) -> bool:
        """Whether the newest posts save more requests than they cost, and agree with samples."""
        newest: list[FeedEntry] = await anext(feed, [])
        await self._add_entries(newest)
        uncommented = [entry for entry in self._entries.values() if not entry.comments]
        if not uncommented:
            return False
        listed: dict[str, ListedPost] = await anext(listings, {})
        self._add_listed(listed)
        if not listed:
            return False
        # In requests for each post: one without comments needs no page, but every post costs
        # its share of a feed page and of a listing page.
        saved = len(uncommented) / len(newest)
        spent = 1 / len(newest) + 1 / len(listed)
        if saved <= spent:
            return False
        plainest = sorted(self._candidates(), key=lambda candidate: len(candidate.traits))
        await self._sample(plainest[:_FIRST_SAMPLES])
        if self._trial.has_failed or not self._trial.agreed:
            return False
        # A feed that states no comment counts is safe only on a blog without any comments.
        states_counts = any(entry.comments is not None for entry in newest)
        return states_counts or await newest_comments(self._visit) == []

    async def _add_entries(self, entries: list[FeedEntry]) -> bool:
        """Keep the usable entries of one feed page. Returns whether the page has a new post."""
        by_key = {url_key(entry.permalink): entry for entry in entries}
        new = {key: entry for key, entry in by_key.items() if key not in self._known_keys}
        for key, entry in new.items():
            if not await self._may_take_from_feed(key, entry.permalink):
                continue
            summary = EntrySummary.of(entry)
            if summary:
                self._entries[key] = summary
                self._test_word = self._test_word or _test_word_for(entry)
        return bool(new)

    async def _may_take_from_feed(self, key: str, url: str) -> bool:
        """Whether flux would be allowed the post's page. The feed is no way around an opt-out."""
        visit = self._visit
        if not url.startswith(visit.blog.url):
            return False
        # Plugins take a post that says `noindex` out of the sitemap, but not out of the feed.
        if key not in self._lastmods:
            return False
        robots = await visit.session.robots(url)
        if not isinstance(robots, Robots) or robots.refusal(url):
            return False
        return not (is_reserved(url, visit.tdm_rules) or visit.removed.has_url(url))

    def _add_listed(self, posts: dict[str, ListedPost]) -> None:
        """Keep what a listing page says of its posts. A URL shown with two ids is unusable."""
        for key, post in posts.items():
            earlier = self._listed.get(key, post)
            self._listed[key] = post if earlier and earlier.post_id == post.post_id else None

    def _candidates(self) -> list[FeedCandidate]:
        """The posts that both feed and listing describe, and whose pages are not yet fetched."""
        candidates = []
        for key, entry in self._entries.items():
            listed = self._listed.get(key)
            if listed and key not in self._visit.state.pages:
                candidate = FeedCandidate.of(entry, listed, self._lastmods.get(key, ""))
                if candidate:
                    candidates.append(candidate)
        return candidates

    async def _search_for_parts(self) -> set[str] | None:
        """The keys of the posts that have several parts; None if the search cannot tell.

        A feed has only a post's first part. A search for `nextpage`, the marker between parts,
        finds the posts with more. But search plugins index the text alone and would silently find
        none, so a test search comes first.
        """
        test_search = aiter(Feed(self._visit, query=f"s={self._test_word}"))
        if not self._test_word or await anext(test_search, None) is None:
            return None
        search = Feed(self._visit, query="s=nextpage")
        found: set[str] = set()
        async for entries in search:
            found.update(url_key(entry.permalink) for entry in entries)
            # With hits in over a fifth of the posts, the search ignores the word, or so many
            # posts need their pages that the feed saves little.
            if len(found) > len(self._lastmods) / 5:
                return None
        return found if search.whole else None

    async def _try_all(self, multipart: set[str]) -> list[FeedCandidate]:
        """Fetch the pages that are needed, as samples. Returns the candidates left unfetched.

        Posts with comments come first: their pages are needed anyway, and prove traits for free.
        """
        trial = self._trial
        unfetched = []
        for candidate in sorted(self._candidates(), key=lambda each: not each.entry.comments):
            if trial.is_refuted(candidate):
                continue  # left to the page route
            has_parts = url_key(candidate.noted.link) in multipart
            if candidate.entry.comments or has_parts or trial.has_unproven_trait(candidate):
                await self._sample([candidate])
            else:
                unfetched.append(candidate)

        # Feeds may cut long texts, and a blog's habits change with the years.
        longest = sorted(unfetched, key=lambda each: each.entry.size)[-1:]
        step = len(unfetched) // _LAST_SAMPLES + 1
        spread_from_oldest = unfetched[::-step]
        await self._sample([*longest, *spread_from_oldest])
        return [each for each in unfetched if not self._fetcher.note_of(each.noted.link)]

    async def _sample(self, candidates: Iterable[FeedCandidate]) -> None:
        """Fetch the candidates' pages, and let the trial compare each with its feed entry."""
        for candidate in candidates:
            url = candidate.noted.link
            if self._trial.has_failed or self._fetcher.note_of(url):
                continue
            lastmod = self._lastmods.get(url_key(url), "")
            await self._fetcher.fetch(
                url, lastmod=lastmod, inspect=partial(self._trial.compare, candidate)
            )
            note = self._visit.state.pages.get(url_key(url))
            if not (note and (note.found or note.shortfall)):  # the feed names what is not there
                self._trial.has_failed = True

    def _record(self, posts: list[NotedPost]) -> None:
        """Archive the note that tells extraction which feed entries are posts.

        Each post also gets a page note, so that the page route takes it for fetched.
        """
        visit = self._visit
        if not posts:
            return
        headers = (("Content-Type", "application/rss+xml; charset=utf-8"),)
        body = write_note(visit.blog.url, posts)
        url = visit.blog.url + FEED_NOTE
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


def _test_word_for(entry: FeedEntry) -> str:
    """A word of the entry without its first and last letter, for a test search.

    WordPress's own search matches any substring and finds it. An index of words does not.
    """
    words: list[str] = re.findall(r"[^\W\d_]{5,}", plain_text(entry.markup or "")[:1000])
    return quote(max(words, key=len, default="")[1:-1][:12])
