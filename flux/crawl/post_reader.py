"""What came of asking for a post: its note, its further pages, and where it leads."""

from collections import deque
from collections.abc import Callable

from detect.urls import url_key
from extract.lists import navigation
from extract.markup.document import Document
from extract.page import extract_document
from flux.crawl.crawl_state import PageNote
from flux.crawl.further_pages import fetch_further_pages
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

Inspect = Callable[[Capture, Document], None]


class PostReader:
    """It keeps what the posts of one visit have shown."""

    def __init__(self, visit: Visit, tried: set[str]) -> None:
        """The target of a redirect is added to `tried`."""
        self._visit, self._tried = visit, tried
        self._sampled = False
        self.multipart = set(visit.state.multipart)
        self.neighbours: deque[str] = deque()
        self.listings: deque[str] = deque()  # candidates that turned out to list posts
        self.kinds: set[str] = set()  # of the pages that were fetched
        self.lack_details = False  # the theme shows no author or no date

    async def take(
        self,
        url: str,
        answer: Capture | Failure,
        old: PageNote | None,
        lastmod: str,
        inspect: Inspect | None,
    ) -> PageNote | None:
        """The note on what came; None if that leaves open whether the post is there."""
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
        note = await self._read(answer, page, kind)
        note = note._replace(url=url, lastmod=lastmod, post_id=post_id)
        if (target := url_key(answer.url)) == url_key(url):
            return note
        if kind in ("page", "listing") and old and old.kind == "post":
            return absent
        self._tried.add(target)
        visit.state.pages[target] = note._replace(url=answer.url)
        return absent._replace(moved_to=target, neighbours=())

    async def _read(self, first: Capture, page: Document, kind: str) -> PageNote:
        visit = self._visit
        validators = (first.header("etag"), first.header("last-modified"))
        note = PageNote(first.url, server_time(first), "", (), *validators, kind=kind)
        if kind == "listing":
            self.listings.append(first.url)
        self._sample(page, first.url)
        opt_out = read_opt_out(first, page)
        if opt_out.noindex or opt_out.nofollow:
            for url in navigation.further_pages(page, first.url).values():
                visit.skip(url, "opted_out", "its post says noindex or nofollow")
            return note._replace(comments=sorted(navigation.comment_ids(page)))
        neighbours = navigation.neighbours(page, first.url, visit.blog.url)
        if not visit.settings.wants_type(kind or "post"):
            neighbours = []
        self.neighbours.extend(neighbours)
        comments, shortfall = await fetch_further_pages(
            visit, first, page, has_unlinked_parts=url_key(first.url) in self.multipart
        )
        return note._replace(
            comments=sorted(comments),
            neighbours=sorted(set(map(url_key, neighbours))),
            shortfall=shortfall or "",
        )

    def _sample(self, page: Document, url: str) -> None:
        if not self._sampled:
            post = extract_document(page, url, post_types=self._visit.settings.post_types)
            self._sampled = post.drop is None
            self.lack_details = self._sampled and not (post.author and post.date)
