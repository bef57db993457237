"""The last way to find posts: by reading the blog as a person would."""

from collections import deque
from collections.abc import AsyncIterator
from itertools import count

from detect.urls import UrlKind, classify, url_key
from extract.lists.listed_posts import ListedPost
from extract.lists.navigation import Listing, marked_entries, read_listing
from extract.markup.document import Document
from flux.crawl.post_fetcher import PostFetcher
from flux.crawl.post_lists import ListName, forget_list, set_whole
from flux.crawl.visit import (
    PageMarks,
    Section,
    Visit,
    cause_of,
    is_absent,
    is_page,
    is_refusal,
    parse_page,
    with_query,
)
from flux.responses.opt_out import read_opt_out
from flux.responses.robots import Robots

_NOTHING = Listing(posts=[], pages=[], months=[], entries=False)


class Listings:
    def __init__(self, visit: Visit, pages: PostFetcher) -> None:
        self._visit, self._fetcher = visit, pages
        self._seen: set[str] = set()
        self._months: deque[str] = deque()
        self._before: set[str] = set()  # a walk ends where it comes to one of these posts

    async def offer_all(self, sections: list[Section], *, static_home: bool) -> None:
        """Offer the posts on the paged listings and, if need be, on month pages."""
        forget_list(self._visit.state, ListName.LISTING)
        lengths = [await self._walk_section(section, static_home) for section in sections]
        await self._fetcher.follow_neighbours()
        while self._fetcher.reader.listings or (self._months and min(lengths) < 2):
            await self._walk((self._fetcher.reader.listings or self._months).popleft())
            await self._fetcher.follow_neighbours()
        set_whole(self._visit.state, ListName.LISTING, all(lengths))

    async def offer_news(self, sections: list[Section], *, static_home: bool) -> None:
        """Bring a listing that was read whole up to date."""
        self._before = set(self._visit.state.lists.get(ListName.LISTING, ()))
        lengths = [await self._walk_section(section, static_home) for section in sections]
        set_whole(self._visit.state, ListName.LISTING, all(lengths))

    async def listed_posts(self, *, static_home: bool) -> AsyncIterator[dict[str, ListedPost]]:
        """What each page of the blog's own listing says of its posts, by their keys."""
        blog, shown = self._visit.blog.url, set[str]()
        url = Section(blog).url(*["post_type=post"] * static_home)
        for number in count(2):
            if not isinstance(found := await self._fetch(url), tuple):
                return
            address, page = found
            posts = {
                url_key(link): ListedPost.of(post_id, entry, page.language)
                for post_id, link, entry in marked_entries(page, address, blog)
            }
            if shown >= posts.keys():
                return
            shown.update(posts)
            yield posts
            url, _ = self._next(url, read_listing(page.root, address, blog), number)

    async def find_multipart_posts(self) -> set[str] | None:
        """Block themes do not link to a classic post's further parts, but a search finds them.

        Returns their keys, or None if the search failed. It asks for the bare word, since
        firewalls take `<!--` for an attack.
        """
        search = f"{self._visit.blog.url}?s=nextpage"
        robots = await self._visit.session.robots(search)
        if isinstance(robots, Robots) and robots.refusal(search):
            self._visit.skip(search, "robots", "posts with unlinked parts could not be looked for")
            return None
        found: set[str] = set()
        number = 1
        while listing := await self._read(search + f"&paged={number}" * (number > 1)):
            if not listing.entries or found >= set(map(url_key, listing.posts)):
                return None if listing is _NOTHING and number == 1 else found
            found.update(map(url_key, listing.posts))
            number += 1
        return None

    async def _walk_section(self, section: Section, static_home: bool) -> int:
        # Under a static front page, `post_type` still brings up the list of posts.
        if static_home and section.post_type == "post":
            length = await self._walk(section.url("post_type=post"))
            if length < 2:
                await self._walk(section.url())
            return length
        return await self._walk(section.url())

    async def _walk(self, url: str) -> int:
        """Read a listing page by page. Returns how many it has, or 0 if its end was not seen.

        Whatever brings no further post leads nowhere, which is what ends a calendar.
        """
        shown: set[str] = set()
        number, is_linked = 1, False
        while url_key(url) not in self._seen:
            self._seen.add(url_key(url))
            listing = await self._read(url, has_begun=number > 1)
            if not listing or shown >= set(listing.posts):
                is_blank = listing is not None and not listing.entries
                return number - 1 if is_blank and not is_linked else 0
            shown.update(listing.posts)
            unknown = await self._fetcher.offer_all(ListName.LISTING, listing.posts, self._before)
            if url_key(listing.posts[-1]) in self._before:
                return number
            if unknown or len(self._seen) == 1:
                self._months.extend(m for m in listing.months if url_key(m) not in self._seen)
            number += 1
            url, is_linked = self._next(url, listing, number)
        return 0

    def _next(self, url: str, listing: Listing, number: int) -> tuple[str, bool]:
        """Page `number`, and whether it is linked; themes that scroll without end link none."""
        of_month = classify(url, self._visit.blog.url).kind == UrlKind.ARCHIVE
        for place in listing.pages:
            if place.number == number and of_month == (place.kind == UrlKind.ARCHIVE):
                return place.url, True
        address, _, query = url.partition("?")
        first = address.partition("/page/")[0] + "/" * ("/page/" in address)
        kept = [pair for pair in query.split("&") if pair and not pair.startswith("paged=")]
        return with_query(first, *kept, f"paged={number}"), False

    async def _read(self, url: str, *, has_begun: bool = False) -> Listing | None:
        """`_NOTHING` if the blog has no such page; None if that is left open."""
        found = await self._fetch(url, has_begun=has_begun)
        if not isinstance(found, tuple):
            return found
        return read_listing(found[1].root, found[0], self._visit.blog.url)

    async def _fetch(
        self, url: str, *, has_begun: bool = False
    ) -> tuple[str, Document] | Listing | None:
        """The page and the address that it came from, or else as `_read`."""
        visit = self._visit
        answer = await visit.ask(url, optional=True)
        if not is_page(answer):
            if has_begun and is_refusal(answer):
                visit.note_break(url, cause_of(answer))
            return _NOTHING if is_absent(answer) else None
        page = parse_page(answer)
        if read_opt_out(answer, page).nofollow:
            visit.skip(url, "opted_out", "the listing says nofollow")
            return None
        if "error404" in page.classes:
            return _NOTHING
        if page.error:
            visit.skip(url, "unreadable", str(page.error))
            return None
        if visit.marks.themed and not PageMarks.of(answer, page).themed:
            return None
        return answer.url, page
