"""Reading the answer for a post: what the page is, its further pages, and its links."""

from collections import deque
from collections.abc import Callable

from detect.post_pages import part_url
from detect.urls import url_key
from extract.lists import navigation
from extract.lists.navigation import Slot
from extract.markup.document import Document
from extract.page import extract_document
from flux.crawl.comment_services import doubt_comments_if_elsewhere
from flux.crawl.crawl_state import PageNote, Shortfall
from flux.crawl.pages.comment_feeds import CommentFeeds
from flux.crawl.visit import (
    PageMarks,
    Visit,
    is_absent,
    is_page,
    is_refusal,
    parse_page,
    server_time,
)
from flux.responses.capture import Capture
from flux.responses.failure import Failure
from flux.responses.opt_out import read_opt_out

MAX_PAGES = 1000  # of one post

Inspect = Callable[[Capture, Document], None]


class PostReader:
    """Turns answers into page notes, and collects what the pages of one visit link to."""

    def __init__(self, visit: Visit, tried: set[str]) -> None:
        """The target of a redirect is added to `tried`."""
        self._visit, self._tried = visit, tried
        self._has_checked_theme = False
        self._comment_feeds = CommentFeeds(visit)
        self.multipart = set(visit.state.multipart)
        self.any_may_have_parts = False  # the search for unlinked parts has failed
        self.neighbours: deque[str] = deque()  # links to previous and next posts, yet to be offered
        self.listings: deque[str] = deque()  # supposed posts that turned out to list posts
        self.kinds: set[str] = set()  # of the pages that were fetched
        self.lacks_author_or_date = False  # the theme shows no author or no date

    async def read(
        self,
        url: str,
        answer: Capture | Failure,
        old: PageNote | None,
        lastmod: str,
        inspect: Inspect | None,
    ) -> PageNote | None:
        """The page note for an answer; None if it leaves open whether the post exists."""
        visit = self._visit
        absent = PageNote(url, 0, lastmod, found=False, neighbours=old.neighbours if old else ())
        if not is_page(answer):
            visit.note_miss(url, answer)
            leads_away = isinstance(answer, Capture) and not is_refusal(answer)
            return absent if is_absent(answer) or leads_away else None
        page = parse_page(answer)
        kind, post_id = navigation.page_kind(page)
        if "html" not in (answer.content_type.lower() or "html"):
            kind = "file"
        elif visit.marks.themed and not PageMarks.of(answer, page).themed:
            visit.faults.add(url)  # extraction counts it
            return None
        visit.fetched.add(url)
        if inspect:
            inspect(answer, page)
        if kind == "home" and not extract_document(page, answer.url).drop:
            kind = ""  # some themes give every page the classes of the home page
        if kind == "home" or "error404" in page.classes:
            return absent
        self.kinds.add(kind or "post")
        note = await self._read_page(answer, page, kind)
        note = note._replace(url=url, lastmod=lastmod, post_id=post_id)
        target = url_key(answer.url)
        if target == url_key(url):
            return note
        if kind in ("page", "listing") and old and old.kind == "post":
            return absent  # a deleted post that now redirects to some other page
        self._tried.add(target)
        visit.state.pages[target] = note._replace(url=answer.url)
        return absent._replace(moved_to=target, neighbours=())

    async def _read_page(self, first: Capture, page: Document, kind: str) -> PageNote:
        """Note a page's comments and neighbours, and fetch its further pages if it allows that."""
        visit = self._visit
        note = PageNote(
            first.url,
            server_time(first),
            etag=first.header("etag"),
            last_modified=first.header("last-modified"),
            kind=kind,
        )
        if kind == "listing":
            self.listings.append(first.url)
        if not self._has_checked_theme:
            doubt_comments_if_elsewhere(visit, first)
        self._check_author_and_date(page, first.url)
        opt_out = read_opt_out(first, page)
        if opt_out.noindex or opt_out.nofollow:
            for url in navigation.further_pages(page, first.url).values():
                visit.skip(url, "opted_out", "its post says noindex or nofollow")
            comment_ids = sorted(navigation.comment_ids(page))
            return note._replace(comments=comment_ids, noindex=opt_out.noindex)
        neighbours = navigation.neighbours(page, first.url, visit.blog.url)
        if not visit.settings.wants_type(kind or "post"):
            neighbours = []
        self.neighbours.extend(neighbours)
        if self.any_may_have_parts and _links_second_part(page, first.url):
            self.any_may_have_parts = False
        is_suspect = self.any_may_have_parts and visit.settings.wants_type(kind or "post")
        may_have_parts = is_suspect or url_key(first.url) in self.multipart
        comments, shortfall = await _fetch_further_pages(
            visit, first, page, has_unlinked_parts=may_have_parts
        )
        if comments:
            await self._comment_feeds.fetch_if_undated(first.url, page)
        return note._replace(
            comments=sorted(comments),
            neighbours=sorted(set(map(url_key, neighbours))),
            shortfall=shortfall or "",
        )

    def _check_author_and_date(self, page: Document, url: str) -> None:
        """Learn from the first real post whether the theme shows authors and dates."""
        if not self._has_checked_theme:
            post = extract_document(page, url, post_types=self._visit.settings.post_types)
            self._has_checked_theme = post.drop is None
            self.lacks_author_or_date = self._has_checked_theme and not (post.author and post.date)


async def _fetch_further_pages(
    visit: Visit, first: Capture, page: Document, *, has_unlinked_parts: bool
) -> tuple[set[int], Shortfall | None]:
    """Fetch a post's further parts and comment pages. Parts without links are guessed.

    Returns the ids of the comments on all its pages, and what went wrong, if anything did.
    """
    comments = navigation.comment_ids(page)
    waiting = navigation.further_pages(page, first.url)
    is_single = "single" in page.classes
    shortfall = Shortfall.CUT if _is_cut(visit, first, page) else None
    done: set[Slot] = set()
    last_part = page
    guesses_parts = has_unlinked_parts and ("part", 2) not in waiting
    if guesses_parts:
        waiting["part", 2] = part_url(first.url, 2)
    while todo := waiting.keys() - done:
        slot = min(todo)
        done.add(slot)
        url = waiting[slot]
        kind, number = slot
        is_guess = guesses_parts and kind == "part"
        if len(done) > MAX_PAGES:
            visit.skip(url, "page_limit", f"a post with over {MAX_PAGES} pages")
            return comments, Shortfall.PARTIAL
        answer = await visit.ask(url, optional=is_guess, not_to=first.url if is_guess else None)
        if not is_page(answer):
            if is_refusal(answer) or not is_guess:
                visit.note_miss(url, answer)
                shortfall = Shortfall.PARTIAL
            continue
        page = parse_page(answer)
        if is_single and "single" not in page.classes:  # some other page came in its place
            shortfall = shortfall if is_guess else Shortfall.PARTIAL
            continue
        if is_guess:
            if not _is_next_part(page, number, last_part):
                continue
            last_part = page
            waiting["part", number + 1] = part_url(first.url, number + 1)
        if not shortfall and _is_cut(visit, answer, page):
            shortfall = Shortfall.CUT
        visit.fetched.add(url)
        page_comments = navigation.comment_ids(page)
        # Comment pages that only repeat known comments could link onwards without end.
        only_repeats = kind != "part" and page_comments and page_comments <= comments
        if not only_repeats:
            waiting = navigation.further_pages(page, first.url) | waiting
        comments |= page_comments
    return comments, shortfall


def _links_second_part(page: Document, url: str) -> bool:
    """Whether the page shows that its theme links to parts. In a block theme only some posts do."""
    is_linked = ("part", 2) in navigation.further_pages(page, url)
    return is_linked and not navigation.has_block_theme(page)


def _is_next_part(page: Document, number: int, last_part: Document) -> bool:
    """Whether the answer to a guessed address has more of the post.

    Early themes have no classes that tell, and WordPress before 5.5 shows the last part again.
    """
    if "single" in page.classes and not navigation.is_part(page, number):
        return False
    new, last = extract_document(page, None), extract_document(last_part, None)
    return new.post_id == last.post_id and new.body != last.body


def _is_cut(visit: Visit, capture: Capture, page: Document) -> bool:
    """Whether the page lacks the closing `</html>` that the blog's home page has."""
    return visit.marks.closed and not PageMarks.of(capture, page).closed
