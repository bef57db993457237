"""Fetching the posts that a blog's lists name, and noting what came of each."""

import re
from collections.abc import Awaitable, Callable, Container, Iterable

from detect.address import split
from detect.urls import UrlKind, classify, host_key, url_key
from flux.crawl.crawl_state import PageNote, Shortfall
from flux.crawl.pages.reader import Inspect, PostReader
from flux.crawl.pages.sitemaps import SitemapPosts
from flux.crawl.post_lists import ListName, add_to_list, forget_list, set_whole
from flux.crawl.visit import Visit
from flux.responses.capture import Capture
from flux.responses.opt_out import is_reserved

# So many updates ask again for a post that arrived incomplete. After them, only full checks do.
MAX_TRIES = 2

# A sitemap or feed knows better than the look of a URL, except for these.
_NEVER_POSTS = {UrlKind.HOME, UrlKind.MEDIA, UrlKind.ADMIN, UrlKind.API, UrlKind.SITEMAP}

MultipartSearch = Callable[[], Awaitable[set[str] | None]]


class PostFetcher:
    """Fetches each post at most once in a visit, and only if it is new or may have changed.

    Lists *offer* their URLs, and the fetcher decides from its page notes which of them to request.
    """

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._origin = split(visit.blog.url).origin
        self._notes = visit.state.pages
        self._search: MultipartSearch | None = None
        self.tried: set[str] = set()  # the keys of the posts requested in this visit
        self.offered: set[str] = set()  # of those that a list or a link has named in this visit
        self.from_api: set[str] = set()  # of those that the API gives
        self.api_has_news = False  # the API's list must be checked against a second one again
        self.reader = PostReader(visit, self.tried)

    def note_of(self, url: str) -> PageNote | None:
        """The page note for a URL, or for the URL that it redirects to."""
        note = self._notes.get(url_key(url))
        return self._notes.get(note.moved_to) if note and note.moved_to else note

    async def offer(self, url: str) -> None:
        """Fetch a post unless it is known."""
        for key in self._possible_posts([url]):
            await self._offer(key, url)

    async def offer_all(
        self, name: ListName, urls: Iterable[str], listed: Container[str] = ()
    ) -> bool:
        """Offer URLs, and add those not yet `listed` to the list `name`.

        Returns whether any of them was unknown before.
        """
        posts = self._possible_posts(urls)
        add_to_list(self._visit.state, name, (key for key in posts if key not in listed))
        were_unknown = [await self._offer(key, url) for key, url in posts.items()]
        return any(were_unknown)

    async def offer_sitemap(self, sitemap: SitemapPosts) -> None:
        """Replace the sitemap's list, and fetch the posts that are new or have a new `lastmod`."""
        posts = self._possible_posts(sitemap.posts)
        forget_list(self._visit.state, ListName.SITEMAP)
        add_to_list(self._visit.state, ListName.SITEMAP, posts)
        set_whole(self._visit.state, ListName.SITEMAP, sitemap.whole)
        for key, url in posts.items():
            await self._offer(key, url, sitemap.posts[url])

    async def follow_neighbours(self) -> None:
        """Offer the previous and next posts that fetched pages link to, until none is left."""
        while self.reader.neighbours:
            await self.offer(self.reader.neighbours.popleft())

    async def recheck_unlisted(self) -> None:
        """Ask for the known posts that no list names any more. Only that shows them to be gone."""
        state = self._visit.state
        listed = set[str]().union(*state.lists.values())
        listed |= {note.moved_to for key, note in self._notes.items() if key in listed}
        for key in sorted(self._notes.keys() - listed):
            note = self._notes[key]
            is_post = note.found and self._visit.settings.wants_type(note.kind or "post")
            if note.shortfall or (is_post and (state.whole_lists or self._visit.full)):
                await self.fetch(note.url, if_changed=True)

    async def refetch_lacking(self) -> None:
        """Fetch again the posts that earlier visits left incomplete, or with damaged copies."""
        visit, lacking = self._visit, self._visit.state.lacking
        broken = [
            note
            for note in self._notes.values()
            if note.damaged or note.shortfall == Shortfall.REFUSED
        ]
        for note in broken:
            await self.fetch(note.url)
        if visit.settings.needs_pages:
            from_feed = [note for note in self._notes.values() if note.from_feed]
            for note in from_feed:
                await self.fetch(note.url)
        for url, tries in lacking.items():
            if (visit.full or tries < MAX_TRIES) and url_key(url) not in self.tried:
                lacking[url] += 1
                await self.fetch(url, counts_as_edit=False)
        await self.follow_neighbours()

    async def reread_discussed(self, keys: Iterable[str]) -> None:
        """At a full check, fetch those of these posts that have comments.

        No list shows that a comment was edited, nor always that one was deleted.
        """
        if not self._visit.rereads:
            return
        discussed = set(self._visit.state.discussed)
        for key in keys:
            note = self._notes.get(key)
            if note and note.found and (note.comments or key in discussed):
                await self.fetch(note.url, counts_as_edit=False)

    async def set_multipart_search(self, search: MultipartSearch) -> None:
        """Set how to find posts with unlinked parts. The search runs before the first fetch.

        An update that fetches no post thus saves the request.
        """
        self._search = search
        if self._visit.full or "parts" in self._visit.state.doubts:
            await self._find_multipart()

    async def fetch(
        self,
        url: str,
        *,
        lastmod: str = "",
        if_changed: bool = False,
        counts_as_edit: bool = True,
        inspect: Inspect | None = None,
    ) -> bool:
        """Fetch a post with all its pages. Returns whether no later visit need try again.

        With `if_changed`, the request is conditional. Otherwise the caller knows of a change, and
        the post counts as edited unless `counts_as_edit` is false. `inspect` is called with the
        post's first page, if that arrives.
        """
        visit, key = self._visit, url_key(url)
        await self._find_multipart()
        if key not in self.tried and self._may_fetch(url):
            self.tried.add(key)
            old = self._notes.get(key)
            # If the visit ends during the request, the post must not pass for fetched.
            pending = old or PageNote(url, 0, found=False)
            self._notes[key] = pending._replace(shortfall=Shortfall.REFUSED)

            # A conditional request is of use only if the archived copy is whole.
            reusable = old if if_changed and old and not (old.damaged or old.shortfall) else None
            answer = await visit.ask(url, _conditional_headers(reusable) if reusable else None)
            if reusable and isinstance(answer, Capture) and answer.status == 304:
                self._notes[key] = reusable
                return True

            if old and not lastmod:
                lastmod = old.lastmod
            new = await self.reader.read(url, answer, old, lastmod, inspect)
            if new:
                self._notes[key] = new
                is_edit = new.found and counts_as_edit and not if_changed
                if is_edit or _has_changed(old, new):
                    visit.changes += 1
        note = self._notes.get(key)
        return not (note and note.shortfall)

    def _possible_posts(self, urls: Iterable[str]) -> dict[str, str]:
        """The URLs that may be posts of this blog, by their keys."""
        posts = {}
        for url in urls:
            key = url_key(url)
            if key not in self._notes and key not in self.from_api:
                kind = classify(url, self._visit.blog.url).kind
                if kind == UrlKind.FOREIGN:
                    self._visit.skip(url, "off_site", "listed by the blog, but not part of it")
                if kind == UrlKind.FOREIGN or kind in _NEVER_POSTS:
                    continue
            posts[key] = url
        return posts

    async def _offer(self, key: str, url: str, lastmod: str = "") -> bool:
        """Fetch the post if it is new or edited. Returns whether it was unknown before."""
        is_first = key not in self.offered
        self.offered.add(key)
        if key in self.from_api or not is_first:
            return False
        note = self._notes.get(key)
        is_known = note and (note.found or note.moved_to)
        is_edited = note and lastmod and lastmod != note.lastmod
        if is_edited or not is_known:
            # An old sitemap's http would cost a redirect for every post.
            await self.fetch(re.sub("^[^/]*//[^/?]*", self._origin, url), lastmod=lastmod)
        return note is None

    def _may_fetch(self, url: str) -> bool:
        """Whether the URL is on the blog's host, and neither opted out nor removed."""
        visit = self._visit
        if host_key(url) != host_key(visit.blog.url):  # only its own shard may talk to a host
            visit.skip(url, "off_site", "listed by the blog, but not part of it")
            return False
        if is_reserved(url, visit.tdm_rules) and not visit.settings.keep_tdm_reserved:
            visit.skip(url, "opted_out", "tdmrep.json reserves it")
            return False
        return not visit.removed.has_url(url)

    async def _find_multipart(self) -> None:
        """Run the pending search for posts with unlinked parts, and refetch its new finds.

        If the search is closed or fails, each post is asked for its second part.
        """
        search = self._search
        if not search:
            return
        self._search = None
        found = await search()
        self.reader.any_may_have_parts = found is None
        if found is None and "parts" in self._visit.state.doubts:  # as flux 1.1 left it
            for note in [note for note in self._notes.values() if note.found]:
                await self.fetch(note.url, counts_as_edit=False)
        self._visit.set_doubt("parts", None)
        new_keys = (found or set()) - self.reader.multipart
        self.reader.multipart |= new_keys
        self._visit.state.multipart = sorted(self.reader.multipart)
        for key in sorted(new_keys & self._notes.keys()):
            self.tried.discard(key)
            await self.fetch(self._notes[key].url)


def _has_changed(old: PageNote | None, new: PageNote) -> bool:
    """Whether the post has appeared or gone, or has other comments than before."""
    if old is None:
        return new.found or bool(new.comments)
    return old.found != new.found or list(old.comments) != list(new.comments)


def _conditional_headers(note: PageNote) -> dict[str, str]:
    headers = {"If-None-Match": note.etag, "If-Modified-Since": note.last_modified}
    return {name: value for name, value in headers.items() if value and value.isascii()}
