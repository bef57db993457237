"""The page route: read a blog's lists, the cheapest first, until two of them agree."""

from detect.urls import url_key
from flux.crawl.from_feed.route import FeedRoute
from flux.crawl.home_page import HomePage
from flux.crawl.pages.feeds import (
    offer_feeds,
    offer_new_in_feeds,
    refresh_commented,
    refresh_edited,
)
from flux.crawl.pages.fetcher import PostFetcher
from flux.crawl.pages.listings import Listings
from flux.crawl.pages.sitemaps import SitemapPosts, read_sitemaps
from flux.crawl.pages.unlisted import read_unlisted
from flux.crawl.post_lists import ListName, compare_lists, forget_list
from flux.crawl.visit import Section, Visit

_SHORT_LIST = 30  # posts; a list that ended so early without a cause is tried again at each visit


class PageRoute:
    """Fetches the page of every post that the sitemap, the feed or the listings name."""

    def __init__(self, visit: Visit, fetcher: PostFetcher, home_page: HomePage) -> None:
        self._visit, self._state, self._fetcher, self._home_page = (
            visit,
            visit.state,
            fetcher,
            home_page,
        )
        self._read_whole: set[ListName] = set()  # in this visit

    async def run(self) -> None:
        """Fetch the new posts, and in an update also the changed ones."""
        visit, state, fetcher = self._visit, self._state, self._fetcher
        known = [key for key, note in state.pages.items() if note.found]
        in_sitemap_before = set(state.lists.get(ListName.SITEMAP, ()))
        if visit.full:
            forget_list(state, ListName.FEED)
            forget_list(state, ListName.LISTING)
        if not self._home_page.links_parts:
            await fetcher.set_multipart_search(Listings(visit, fetcher).find_multipart_posts)

        sitemap = await read_sitemaps(visit)
        await FeedRoute(visit, fetcher, self._home_page, sitemap).run()
        await fetcher.offer_sitemap(sitemap)
        await read_unlisted(visit, fetcher, self._home_page, sitemap)
        # Only a list that is read to its end shows which posts have gone.
        if not sitemap.posts or (visit.full and not sitemap.whole):
            await self._offer_whole(ListName.FEED)
        else:
            await self._offer_new()
        await fetcher.follow_neighbours()
        await self._recheck_left_sitemap(sitemap, in_sitemap_before)
        await fetcher.refetch_lacking()
        await self._seek_agreement(has_sitemap=bool(sitemap.posts))
        await fetcher.recheck_unlisted()
        self._set_route(sitemap)
        if visit.blog.updating:
            await self._refresh(sitemap, known)

    def _sections(self) -> list[Section]:
        """The blog itself, its wanted languages and its wanted custom types."""
        visit = self._visit
        types = filter(
            visit.settings.wants_type, {*self._state.type_counts} | self._fetcher.reader.kinds
        )
        custom = [Section(visit.blog.url, name) for name in sorted(types) if name != "post"]
        return [Section(visit.blog.url), *self._home_page.editions(visit), *custom]

    async def _offer_new(self) -> None:
        """Offer the new posts in the feed and the listing, since a sitemap may be stale."""
        await offer_new_in_feeds(self._visit, self._fetcher, self._sections())
        if ListName.LISTING in self._state.whole_lists:
            listings = Listings(self._visit, self._fetcher)
            await listings.offer_new(self._sections(), static_home=self._home_page.is_static)

    async def _offer_whole(self, name: ListName) -> None:
        """Read the feed or the listing to its end, and offer its posts."""
        self._read_whole.add(name)
        if name is ListName.FEED:
            await offer_feeds(self._visit, self._fetcher, self._sections())
        else:
            listings = Listings(self._visit, self._fetcher)
            await listings.offer_all(self._sections(), static_home=self._home_page.is_static)
        await self._fetcher.follow_neighbours()

    async def _seek_agreement(self, *, has_sitemap: bool) -> None:
        """Read the feed, and then the listing, until two lists agree.

        A list that disagreed in an earlier visit is read again only if the blog has changed.
        """
        visit = self._visit
        for name in (ListName.FEED, ListName.LISTING):
            comparison = compare_lists(self._state, visit.settings)
            is_current = has_sitemap or ListName.FEED in comparison.whole
            if comparison.is_proof and is_current:
                return
            is_short = len(comparison.lists.get(name, ())) <= _SHORT_LIST
            is_due = visit.full or visit.changes or not is_current
            deserves_retry = is_short and name not in comparison.whole
            if name not in self._read_whole and (is_due or deserves_retry):
                await self._offer_whole(name)

    async def _recheck_left_sitemap(self, sitemap: SitemapPosts, before: set[str]) -> None:
        """Ask for the posts that have left the sitemap: deleted, or pushed out by newer ones."""
        if not (sitemap.posts and sitemap.all_files_read):
            return
        state, fetcher = self._state, self._fetcher
        oldest_lastmod = min(sitemap.posts.values())
        deleted = set()
        for key in sorted(before - fetcher.offered):
            note = state.pages.get(key)
            if not (note and note.found) or key in fetcher.from_api:
                continue
            await fetcher.fetch(note.url, if_changed=True)
            would_be_listed = sitemap.whole or note.lastmod > oldest_lastmod
            if would_be_listed and not state.pages[key].found:
                deleted.add(key)
        if deleted:
            # Sitemap and page agree that these are gone, so the other lists need not be read again.
            for name, keys in state.lists.items():
                state.lists[name] = [key for key in keys if key not in deleted]

    def _set_route(self, sitemap: SitemapPosts) -> None:
        """Record which list led to the posts, and how many posts the sitemap states."""
        blog = self._visit.blog
        if ListName.API in self._state.lists:
            return
        without_sitemap = "feed" if self._state.lists.get(ListName.FEED) else "listing"
        blog.route = "sitemap" if sitemap.posts else without_sitemap
        blog.posts_stated = len(sitemap.posts) if sitemap.only_posts and sitemap.whole else None

    async def _refresh(self, sitemap: SitemapPosts, known: list[str]) -> None:
        """Find which of the posts of earlier visits have been edited or commented on."""
        visit, state, fetcher = self._visit, self._state, self._fetcher
        if ListName.API not in state.lists:  # an API that gave posts may have closed since
            for link in state.present_links():
                if url_key(link) not in state.pages:
                    await fetcher.fetch(link)
        known = [key for key in known if key not in fetcher.from_api]
        if not known:
            return
        has_lastmods = (
            bool(sitemap.posts) and sitemap.all_files_read and all(sitemap.posts.values())
        )
        edits_known = has_lastmods or await refresh_edited(visit, fetcher)
        comments_known = await refresh_commented(visit, fetcher)
        await fetcher.reread_discussed(known)
        if not (edits_known and comments_known):  # then only each post's own page can tell
            for note in (state.pages[key] for key in known):
                if note.found:
                    await fetcher.fetch(note.url, if_changed=True)
