"""Finding posts on listings: the home page, its older pages and the month pages.

Listings cost the most requests of all lists, so they are read last.
"""

from collections import deque
from collections.abc import AsyncIterator
from itertools import count

from detect.urls import UrlKind, classify, url_key
from extract.lists.listed_posts import ListedPost
from extract.lists.navigation import Listing, marked_entries, read_listing, search_hits
from extract.markup.document import Document
from flux.crawl.pages.fetcher import PostFetcher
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

_NO_SUCH_PAGE = Listing(posts=[], pages=[], months=[], entries=False)
# This plugin marks every page of a listing but the first nofollow. That is no wish of the owner's,
# which the first page would show.
_ALL_IN_ONE_SEO = b"<!-- All in One SEO"


class Listings:
    """Walks through a blog's listings, and offers their posts to the fetcher."""

    def __init__(self, visit: Visit, fetcher: PostFetcher) -> None:
        self._visit, self._fetcher = visit, fetcher
        self._walked_pages: set[str] = set()
        self._months: deque[str] = deque()
        self._known_posts: set[str] = set()  # a walk ends where it comes to one of these posts

    async def offer_all(self, sections: list[Section], *, static_home: bool) -> None:
        """Offer the posts on the paged listings and, if need be, on month pages."""
        forget_list(self._visit.state, ListName.LISTING)
        page_counts = [await self._walk_section(section, static_home) for section in sections]
        await self._fetcher.follow_neighbours()
        # Month pages are a second way to the old posts, where a listing could not be paged through.
        needs_months = min(page_counts) < 2
        discovered = self._fetcher.reader.listings
        while discovered or (needs_months and self._months):
            url = discovered.popleft() if discovered else self._months.popleft()
            await self._walk(url)
            await self._fetcher.follow_neighbours()
        set_whole(self._visit.state, ListName.LISTING, all(page_counts))

    async def offer_new(self, sections: list[Section], *, static_home: bool) -> None:
        """Offer the posts that are new since the listing was last read to its end."""
        self._known_posts = set(self._visit.state.lists.get(ListName.LISTING, ()))
        page_counts = [await self._walk_section(section, static_home) for section in sections]
        set_whole(self._visit.state, ListName.LISTING, all(page_counts))

    async def listed_posts(self, *, static_home: bool) -> AsyncIterator[dict[str, ListedPost]]:
        """What each page of the blog's own listing says of its posts, by their keys."""
        blog, shown = self._visit.blog.url, set[str]()
        url = with_query(blog, "post_type=post") if static_home else blog
        for number in count(2):
            found = await self._fetch(url)
            if not isinstance(found, tuple):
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
            url, _ = self._next_page(url, read_listing(page.root, address, blog), number)

    async def find_multipart_posts(self) -> set[str] | None:
        """Block themes and many early ones do not link to a post's parts, but a search finds them.

        Returns their keys, or None if the search failed. It asks for the bare word, since
        firewalls take `<!--` for an attack.
        """
        search = f"{self._visit.blog.url}?s=nextpage"
        robots = await self._visit.session.robots(search)
        if isinstance(robots, Robots) and robots.refusal(search):
            self._visit.skip(search, "robots", "so each post is asked for a second part")
            return None
        found: set[str] = set()
        number = 1
        while True:
            url = search if number == 1 else with_query(search, f"paged={number}")
            answer = await self._fetch(url)
            if not isinstance(answer, tuple):
                return found if answer is _NO_SUCH_PAGE and number > 1 else None
            address, page = answer
            hits = search_hits(page, address, self._visit.blog.url)
            if hits is None:
                return None
            keys = set(map(url_key, hits))
            if keys <= found:
                return found
            found |= keys
            number += 1

    async def _walk_section(self, section: Section, static_home: bool) -> int:
        """Walk the listing of one section. Returns its number of pages, as `_walk` does."""
        # Under a static front page, `post_type` still brings up the list of posts.
        if static_home and section.post_type == "post":
            page_count = await self._walk(section.url("post_type=post"))
            if page_count < 2:
                await self._walk(section.url())
            return page_count
        return await self._walk(section.url())

    async def _walk(self, url: str) -> int:
        """Offer a listing's posts page by page. Returns its pages, or 0 if its end was not seen.

        A page without a further post ends the walk. That keeps flux out of endless calendars.
        """
        shown: set[str] = set()
        number, is_linked = 1, False
        while url_key(url) not in self._walked_pages:
            self._walked_pages.add(url_key(url))
            listing = await self._read(url, has_begun=number > 1)
            if not listing or shown >= set(listing.posts):
                is_blank = listing is not None and not listing.entries
                return number - 1 if is_blank and not is_linked else 0
            shown.update(listing.posts)
            has_unknown = await self._fetcher.offer_all(
                ListName.LISTING, listing.posts, self._known_posts
            )
            if url_key(listing.posts[-1]) in self._known_posts:
                return number
            if has_unknown or len(self._walked_pages) == 1:
                self._months.extend(
                    m for m in listing.months if url_key(m) not in self._walked_pages
                )
            number += 1
            url, is_linked = self._next_page(url, listing, number)
        return 0

    def _next_page(self, url: str, listing: Listing, number: int) -> tuple[str, bool]:
        """The URL of page `number`, and whether the listing links to it.

        Themes that scroll without end link to no page, so the URL is then guessed.
        """
        is_month_page = classify(url, self._visit.blog.url).kind == UrlKind.ARCHIVE
        for place in listing.pages:
            if place.number == number and is_month_page == (place.kind == UrlKind.ARCHIVE):
                return place.url, True
        address, _, query = url.partition("?")
        if "/page/" in address:
            address = address.partition("/page/")[0] + "/"
        kept = [pair for pair in query.split("&") if pair and not pair.startswith("paged=")]
        return with_query(address, *kept, f"paged={number}"), False

    async def _read(self, url: str, *, has_begun: bool = False) -> Listing | None:
        """A listing's page; `_NO_SUCH_PAGE` if it does not exist, None if the request failed."""
        found = await self._fetch(url, has_begun=has_begun)
        if not isinstance(found, tuple):
            return found
        return read_listing(found[1].root, found[0], self._visit.blog.url)

    async def _fetch(
        self, url: str, *, has_begun: bool = False
    ) -> tuple[str, Document] | Listing | None:
        """A page's final URL and its document, or else `_NO_SUCH_PAGE` or None as in `_read`.

        With `has_begun`, a refusal is noted as a break in the middle of the list.
        """
        visit = self._visit
        answer = await visit.ask(url, optional=True)
        if not is_page(answer):
            if has_begun and is_refusal(answer):
                visit.note_break(url, cause_of(answer))
            return _NO_SUCH_PAGE if is_absent(answer) else None
        page = parse_page(answer)
        is_by_default = _ALL_IN_ONE_SEO in answer.body and _is_later_page(url, visit.blog.url)
        if read_opt_out(answer, page).nofollow and not is_by_default:
            visit.skip(url, "opted_out", "the listing says nofollow")
            return None
        if "error404" in page.classes:
            return _NO_SUCH_PAGE
        if page.error:
            visit.skip(url, "unreadable", str(page.error))
            return None
        if visit.marks.themed and not PageMarks.of(answer, page).themed:
            return None
        return answer.url, page


def _is_later_page(url: str, blog: str) -> bool:
    return (classify(url, blog).number or 1) > 1
