"""Cuts one capture of a blog into pieces, according to what its URL says it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal, NamedTuple

from detect.api import parse_api_url
from detect.response import examine
from detect.urls import Place, UrlKind, belongs_to, blog_key, classify, url_key
from extract.body.convert import plain_text
from extract.fields.kinds import kind_by_classes
from extract.habits import Habits
from extract.lists.feed_posts import OF_THE_BLOG, read_note
from extract.lists.notes import FEED_NOTE, UNREAD_NOTE, is_note
from extract.lists.syndication import read_feed
from extract.markup.document import peek_classes
from extract.model import Post, Provenance
from extract.rules import load_rules
from flux.posts.api_posts import read_answer
from flux.posts.comment_dates import read_comment_feed
from flux.posts.extract_response import POST_URL_KINDS, extract_response
from flux.posts.feed import FeedPost
from flux.posts.html_posts import page_piece, read_miss
from flux.posts.pieces import Piece, post_keys
from flux.posts.withdrawals import (
    EXTENT_ROUTE,
    STANDING_ROUTE,
    read_extent,
    read_standings,
    read_unread_note,
)
from flux.responses.capture import Capture
from flux.responses.opt_out import OptOut, TdmRule
from flux.store.captures import CaptureEntry, is_site_file

_NO_PAGES = (UrlKind.SITEMAP, UrlKind.ADMIN, UrlKind.API)


class Role(Enum):
    """What a capture is to extraction, as far as its URL and status tell."""

    NONE = auto()
    DATA = auto()  # an answer of the API, a feed of posts, or a note of flux's own
    PAGE = auto()
    POST_PAGE = auto()


class HomePageFacts(NamedTuple):
    """What the home page says about the blog.

    Nothing here may change with each new post, or every update would merge all posts again.
    """

    post: Post = Post()  # with only the fields `OF_THE_BLOG`
    opt_out: OptOut = OptOut()


def role_of(entry: CaptureEntry, base: str) -> Role:
    if is_note(entry.url):
        return Role.DATA if entry.status == 200 else Role.NONE
    if parse_api_url(entry.url):
        return Role.DATA
    place = classify(entry.url, base)
    if place.kind == UrlKind.FEED:
        return Role.DATA if entry.status == 200 else Role.NONE
    if place.kind in _NO_PAGES or is_site_file(entry.url) or entry.status >= 500:
        return Role.NONE
    return Role.POST_PAGE if place.kind == UrlKind.POST else Role.PAGE


def read_data(
    base: str,
    rules: Sequence[str],
    post_types: Sequence[str],
    entry: CaptureEntry,
    capture: Capture,
) -> Iterator[Piece]:
    """The pieces of a capture whose role is `DATA`. They depend on no other capture."""
    api = parse_api_url(entry.url)
    if api:
        _, route, params = api
        if route == STANDING_ROUTE and capture.source == "export":
            yield from read_standings(capture.body)
            return
        origin = _provenance(entry, capture, "export" if capture.source == "export" else "api")
        if route == EXTENT_ROUTE and capture.source == "export":
            yield from read_extent(capture.body, origin.time)
            return
        yield from read_answer(capture, route, params, origin, load_rules(rules), post_types)
        return
    if entry.url.endswith(UNREAD_NOTE):
        yield from read_unread_note(capture.body)
        return
    if entry.url.endswith(FEED_NOTE):
        for noted in read_note(capture.body):
            yield Piece(FeedPost(noted, rules), post_keys(noted.post_id, noted.link))
        return
    if classify(entry.url, base).post_url or "comments" in entry.url[len(base) :]:
        yield from read_comment_feed(capture.body)
        return
    origin = _provenance(entry, capture, "feed")
    for item in read_feed(capture.body) or ():
        author = plain_text(item.author or "") or None
        yield Piece(replace(item, origin=origin), post_keys(None, item.permalink), author)


@dataclass(frozen=True, slots=True, kw_only=True)
class PageReader:
    """Cuts pages into pieces. Its fields are all that the pieces depend on besides the page.

    The reader is stored with the blog, and if it differs in the next run all pages are read again.
    """

    base: str
    front: str  # the key of the URL that `base` redirects to, or else its own
    inner: tuple[str, ...]  # the corpus's other blogs in folders below `base`
    rules: tuple[str, ...]  # the user's extraction rules, in TOML
    post_types: tuple[str, ...]
    themed: bool  # the blog's home page has the marks of a theme
    habits: Habits
    tdm_rules: Sequence[TdmRule]

    def read(self, entry: CaptureEntry, capture: Capture) -> Iterator[Piece]:
        if capture.status != 200:
            yield from read_miss(capture)
        elif capture.content_type and "html" not in capture.content_type.lower():
            yield Piece.of_skip(entry.url, "not_html", capture.content_type)
        elif other := self._other_blog(capture):
            yield Piece.of_skip(entry.url, "off_site", f"a page of {other}")
        else:
            yield from self._read_html(capture, _provenance(entry, capture, "html"))

    def _other_blog(self, page: Capture) -> str | None:
        """The inner blog that `page` belongs to, both by its URL and by its own markup."""
        around = [base for base in self.inner if belongs_to(page.url, base)]
        if not around:
            return None
        named = blog_key(examine(page.url, page.status, page.headers, page.body).blog or "")
        return next((base for base in around if blog_key(base) == named), None)

    def _read_html(self, capture: Capture, origin: Provenance) -> Iterator[Piece]:
        place = classify(capture.url, self.base)
        is_front = url_key(place.url) in (url_key(self.base), self.front)
        # Nothing is kept of such a page unless it turns out to be a post. Half of a mirror is so.
        only_posts = place.kind not in POST_URL_KINDS and not is_front
        if only_posts and _is_plainly_no_post(place, capture.body):
            yield Piece.of_skip(capture.url, "listing")
            return
        rules = load_rules([*self.rules, *self.habits.rules])
        extracted = extract_response(
            capture,
            rules,
            place,
            self.tdm_rules,
            self.post_types,
            self.habits,
            only_posts=only_posts,
        )
        post = extracted.post
        is_recognised = extracted.themed or post.drop or post.post_id or post.date
        if self.themed and not is_recognised:
            yield Piece.of_skip(capture.url, "unreadable", "an error page with status 200")
            return
        if is_front:
            yield Piece(HomePageFacts(_only_blog_fields(extracted.post), extracted.opt_out))
        if place.kind == UrlKind.HOME and url_key(place.url) == url_key(self.base):
            yield Piece.of_skip(capture.url, "listing")
        else:
            yield page_piece(capture, place, extracted, origin)


def _is_plainly_no_post(place: Place, page: bytes) -> bool:
    """Whether the address or the classes of `body` tell so, which spares parsing the page."""
    classes = peek_classes(page)
    if classes and place.kind == UrlKind.LISTING:
        return True
    return kind_by_classes(classes) in ("listing", "page", "attachment")


def _only_blog_fields(home: Post) -> Post:
    rules = {name: home.rules[name] for name in OF_THE_BLOG if name in home.rules}
    return Post(**{name: getattr(home, name) for name in OF_THE_BLOG}, rules=rules)


def _provenance(
    entry: CaptureEntry, capture: Capture, route: Literal["api", "html", "feed", "export"]
) -> Provenance:
    return Provenance(
        file=entry.file,
        offset=entry.offset,
        time=f"{capture.time:%Y-%m-%dT%H:%M:%SZ}",
        route=route,
        source=capture.source or "live",
        size=len(capture.body),
    )
