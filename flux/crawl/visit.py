"""One visit to one blog: its requests, the record of those that failed, and kinds of answers."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeGuard

from detect.urls import belongs_to
from extract.lists.navigation import is_themed
from extract.lists.syndication import read_time
from extract.markup.document import Document
from extract.redact import Removed
from flux.crawl.crawl_state import CrawlState
from flux.net.session import Session
from flux.net.wire import MAX_BODY
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.opt_out import TdmRule
from flux.responses.status import GONE, redirect_target
from flux.settings import Settings
from flux.store.state import Blog, BlogState, Skip

_STATE_AFTER_FAILURE = {
    Reason.BLOCKED: BlogState.PARKED,
    Reason.CHALLENGE: BlogState.PARKED,
    Reason.RATE_LIMITED: BlogState.PARKED,
    Reason.CRAWL_DELAY: BlogState.PARKED,
    Reason.HOST_DOWN: BlogState.FAILED,
    Reason.ROBOTS_UNREACHABLE: BlogState.FAILED,
}
_FIREWALL_REASONS = (Reason.CHALLENGE, Reason.RATE_LIMITED)  # firewalls also guard single addresses


class PageMarks(NamedTuple):
    """The signs that tell a blog's own, whole page from an error page with status 200."""

    themed: bool = False  # it has the markup of a WordPress theme
    closed: bool = False  # it has a closing `</html>`

    @classmethod
    def of(cls, capture: Capture, page: Document) -> Self:
        ends = (capture.body.rfind(tag) >= 0 for tag in (b"</html", b"</HTML"))
        return cls(is_themed(page), any(ends))


class Section(NamedTuple):
    """A part of a blog that has a feed and a listing of its own."""

    home: str  # the blog's, or that of another of its languages
    post_type: str = "post"

    def url(self, *pairs: str) -> str:
        """The section's address, with these `name=value` pairs in its query."""
        if self.post_type == "post":
            return with_query(self.home, *pairs)
        return with_query(self.home, *pairs, f"post_type={self.post_type}")


class VisitEnded(Exception):
    """The visit cannot or may not go on. What it has fetched stays."""

    def __init__(self, state: BlogState, reason: str | None, detail: str) -> None:
        self.state, self.reason, self.detail = state, reason, detail


@dataclass(slots=True)
class Visit:
    """What all routes share while they download one blog."""

    session: Session
    blog: Blog
    state: CrawlState
    settings: Settings
    removed: Removed
    full: bool  # a full check: every list is read to its end, whatever earlier visits found
    archive: Callable[[Capture], None]  # stores a record that flux has written itself
    rereads: bool = False  # a full check that is due or asked for: it also looks for silent edits
    marks: PageMarks = field(default_factory=PageMarks)  # of the home page
    tdm_rules: tuple[TdmRule, ...] = ()
    skips: dict[str, Skip] = field(default_factory=dict)
    fetched: set[str] = field(default_factory=set)
    faults: set[str] = field(default_factory=set)  # URLs that failed, but may work next time
    broken_lists: set[str] = field(default_factory=set)  # where a list that had begun broke off
    changes: int = 0  # new, edited and deleted records, by which updates are scheduled
    asked: int = 0  # requests, without their redirects
    redirected: int = 0
    last_asked: float | None = None  # by the monotonic clock
    api_pages_left: int = 0  # of the collection that is being read
    checks: int = 0  # requests that served only to check the API's comments

    async def ask(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        limit: int = MAX_BODY,
        optional: bool = False,
        not_to: str | None = None,
    ) -> Capture | Failure:
        """Request a URL, following redirects within the blog, but `not_to` one URL.

        Raises `VisitEnded` at the page limit, and if the host is down or refuses flux. The visit
        can do without an `optional` request, so a challenge there neither ends it nor pauses the
        platform.
        """
        self.asked += 1
        self.last_asked = time.monotonic()
        if self.asked > self.settings.max_pages:
            detail = f"stopped after {self.settings.max_pages} pages; raise --max-pages to go on"
            raise VisitEnded(BlogState.PARKED, "page_limit", detail)
        answer = await self.session.fetch(
            url,
            headers=headers,
            limit=limit,
            follow=lambda target: belongs_to(target, self.blog.url) and target != not_to,
            control=self.blog.url if optional else "",
        )
        if isinstance(answer, Capture):
            self.redirected += len(answer.redirects)
        elif answer.reason in _STATE_AFTER_FAILURE and not (
            optional and answer.reason in _FIREWALL_REASONS
        ):
            raise VisitEnded(_STATE_AFTER_FAILURE[answer.reason], answer.reason, answer.detail)
        return answer

    @property
    def requests(self) -> int:
        return self.asked + self.redirected

    def note_miss(self, url: str, answer: Capture | Failure) -> None:
        """Count a page that did not arrive as skipped, and as a fault if it may arrive later."""
        self.skips[url] = Skip(url, *describe_miss(answer))
        if is_refusal(answer):
            self.faults.add(url)

    def note_break(self, url: str, cause: str, reason: str = "list_error") -> None:
        """Record that a list failed before its end, so that the next visit reads all lists."""
        self.skip(url, reason, cause)
        self.broken_lists.add(url)

    def set_doubt(self, subject: str, why: str | None) -> None:
        """Record why `subject` could not be checked, or with None that it has been checked."""
        self.state.doubts.pop(subject, None)
        if why:
            self.state.doubts[subject] = why

    def skip(self, url: str, reason: str, detail: str = "") -> None:
        self.skips[url] = Skip(url, reason, detail)


def is_transient(answer: Capture | Failure) -> bool:
    return answer.transient if isinstance(answer, Failure) else answer.status >= 500


def is_refusal(answer: Capture | Failure) -> bool:
    """Whether the answer leaves open what is there, and a later visit may get another."""
    if isinstance(answer, Failure):
        return answer.transient or is_guarded(answer)
    return answer.status >= 400 and answer.status not in GONE


def is_guarded(answer: Capture | Failure) -> bool:
    """Whether a firewall has said no. The same thing is then not asked for at another address."""
    return isinstance(answer, Failure) and answer.reason in _FIREWALL_REASONS


def is_page(answer: Capture | Failure) -> TypeGuard[Capture]:
    return isinstance(answer, Capture) and answer.status == 200


def is_absent(answer: Capture | Failure) -> bool:
    """Whether the server says that there is no such page."""
    return isinstance(answer, Capture) and answer.status in GONE


def with_query(url: str, *pairs: str) -> str:
    """The URL with `name=value` pairs added to its query."""
    if not pairs:
        return url
    separator = "&" if "?" in url else "?"
    return url + separator + "&".join(pairs)


def cause_of(answer: Capture | Failure) -> str:
    return str(answer) if isinstance(answer, Failure) else f"status {answer.status}"


def describe_miss(answer: Capture | Failure) -> tuple[str, str]:
    """The reason and the detail for an answer that is not the page."""
    if isinstance(answer, Failure):
        return answer.reason, answer.detail
    target = redirect_target(answer)
    if target:
        return "off_site", f"redirects to {target}"
    return "not_found" if answer.status in GONE else "http_error", f"status {answer.status}"


def server_time(capture: Capture) -> float:
    """When the server sent a response, by its own clock.

    Feeds date their entries by that clock, which need not agree with ours.
    """
    return int((read_time(capture.header("date")) or capture.time).timestamp())


def parse_page(capture: Capture) -> Document:
    return Document(capture.body, capture.content_type)
