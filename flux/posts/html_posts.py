"""The posts that a blog's pages give, each joined from its parts and its comment pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, groupby
from typing import NamedTuple

from detect.urls import Place, UrlKind, url_key
from extract.lists.navigation import Slot
from extract.model import Comment, Drop, Post, Provenance
from flux.posts.extract_response import POST_URL_KINDS, Extracted
from flux.posts.pieces import Piece, post_keys
from flux.responses.capture import Capture
from flux.responses.status import GONE, redirect_target

# A page with one of these verdicts does not replace an older, good copy.
_FAILED_DOWNLOAD = (Drop.TRUNCATED, Drop.CHALLENGE, Drop.UNREADABLE)
_NO_POST_NOW = (Drop.NOT_FOUND, Drop.NOT_A_POST)


@dataclass(frozen=True, slots=True)
class PostPage:
    """One capture of a page that shows a post: its permalink, a later part, or more comments."""

    key: str  # of the page's URL
    post: Post
    owner: str  # the key of its post's permalink
    slot: Slot | None  # None for the page at the permalink itself
    further: dict[Slot, str]  # the URLs of the other parts and comment pages that it links to
    time: datetime
    is_view: bool  # its own URL only varies the view of the page at `key`, as AMP's does
    nofollow: bool
    renewed: bool = False  # it replaces an older copy


class Miss(NamedTuple):
    """A 404, or a lasting redirect to more than another spelling of the same URL."""

    key: str


def read_miss(capture: Capture) -> Iterator[Piece]:
    key = url_key(capture.url)
    moved = capture.status in (301, 308) and url_key(redirect_target(capture) or "") != key
    if moved or capture.status in GONE:
        yield Piece(Miss(key), (key,))


def page_piece(capture: Capture, place: Place, extracted: Extracted, origin: Provenance) -> Piece:
    """The piece for an extracted page: a `PostPage`, or a skip if the page is a listing."""
    post, key = extracted.post, url_key(extracted.url)
    is_listing = place.kind == UrlKind.LISTING  # its last page may show just one post
    shows_no_post = post.drop not in (None, Drop.OPTED_OUT)
    if is_listing or (shows_no_post and place.kind not in POST_URL_KINDS):
        return Piece.of_skip(capture.url, "listing")
    page = PostPage(
        key=key,
        post=replace(post, provenance=origin),
        owner=url_key(extracted.permalink),
        slot=extracted.slot,
        further=extracted.further,
        time=capture.time,
        is_view=url_key(capture.url) != key,
        nofollow=extracted.opt_out.nofollow,
    )
    parts = (url for (kind, _), url in page.further.items() if kind == "part")
    keys = post_keys(post.post_id, extracted.url, extracted.permalink, post.url, *parts)
    return Piece(page, keys, label=None if post.drop else post.author)


class HtmlPosts:
    """The pages in one bundle. Add the oldest first, so that the newest copy of each stays."""

    def __init__(self) -> None:
        self._pages: dict[str, PostPage] = {}
        self._absent: set[str] = set()  # the keys of URLs that were last missing or moved
        self.noindex: set[str | None] = set()  # the URLs of pages that are dropped for saying so

    def add(self, page: PostPage | Miss) -> None:
        if isinstance(page, Miss):
            self._absent.add(page.key)
            return
        post, key = page.post, page.key
        older = self._pages.get(key)
        if older and page.is_view and not older.is_view and older.post.drop == Drop.OPTED_OUT:
            return
        if older and not older.post.drop:
            if post.drop in _NO_POST_NOW:
                self._absent.add(key)
            # A view such as AMP's shows less than the permalink, and must not replace it.
            is_lesser_view = page.is_view and key == url_key(older.post.url or "")
            if is_lesser_view or post.drop in _FAILED_DOWNLOAD + _NO_POST_NOW:
                return
        self._absent.discard(key)
        self.noindex.discard(post.url)
        if post.drop == Drop.OPTED_OUT:
            self.noindex.add(post.url)
        self._pages[key] = replace(page, renewed=True) if older and not older.is_view else page

    def posts(self) -> Iterator[Post]:
        """A post for each permalink, with the text of its parts and the comments of its pages."""
        in_order = sorted(self._pages.values(), key=lambda p: (p.owner, _reading_order(p), p.key))
        for _, (first, *later) in groupby(in_order, lambda page: page.owner):
            others = [page for page in later if page.key not in self._absent]
            comments = (comment for page in (first, *others) for comment in page.post.comments)
            yield replace(
                self._joined(first, {page.slot: page for page in others}),
                comments=unique_comments(comments, ids_only=not others),
                gone=first.key in self._absent,
            )

    def _joined(self, first: PostPage, others: dict[Slot | None, PostPage]) -> Post:
        """The post with its later parts appended, or dropped if one of them is missing.

        Only links in the parts joined so far count: an old copy of a part may link to a part that
        no longer exists.
        """
        post, linked = first.post, first.further
        if first.slot and first.slot[0] == "part" and not post.drop:
            return replace(post, drop=Drop.TRUNCATED, drop_detail="its first part is missing")
        for number in count(2):
            url, part = linked.get(("part", number)), others.get(("part", number))
            is_part_current = part is not None and _is_current_part(part, first)
            if post.drop or not (url or is_part_current):
                break
            if part and not part.post.drop:
                post, linked = _append(post, part.post), linked | part.further
            elif part and part.post.drop == Drop.PAYWALLED:
                post = replace(post, drop=Drop.PAYWALLED, drop_detail=f"from part {number} on")
            elif not part and self._is_other_page(url or ""):
                break
            elif first.nofollow:
                detail = f"the page says nofollow, so part {number} was not fetched"
                post = replace(post, drop=Drop.OPTED_OUT, drop_detail=detail)
            else:
                post = replace(post, drop=Drop.TRUNCATED, drop_detail=f"part {number} is missing")
        return post

    def _is_other_page(self, url: str) -> bool:
        """Whether a link only looked like one to a part."""
        return url_key(url) in self._absent or url_key(url) in self._pages


def _is_current_part(part: PostPage, first: PostPage) -> bool:
    """Whether a page that no link calls a part is one. A guessed address may show anything."""
    is_obsolete = first.renewed and part.time < first.time  # the post has since come without it
    is_same_post = part.post.post_id == first.post.post_id and part.post.drop not in _NO_POST_NOW
    return is_same_post and not is_obsolete


def _reading_order(page: PostPage) -> tuple[int, int]:
    """Sorts the permalink first, then comment pages, then later parts.

    A comment page shows the first part too, so it can stand in for a missing permalink.
    """
    kind, number = page.slot or ("", 0)
    return ("", "comments", "part").index(kind), number


def _append(post: Post, part: Post) -> Post:
    # The server may ignore the number, or show the last part for any number that is too high.
    if part.body == post.body[-len(part.body) :]:
        return post
    links = tuple(dict.fromkeys(post.links + part.links))
    return replace(post, body=post.body + part.body, links=links)


def unique_comments(comments: Iterable[Comment], *, ids_only: bool = False) -> tuple[Comment, ...]:
    """Each comment once; in the order of their ids, as in the API, if all have one.

    Comments without an id are the same if author, date and text are, unless `ids_only` is set:
    on a single page, two such comments were really posted twice.
    """
    unique: dict[object, Comment] = {}
    for position, comment in enumerate(comments):
        identity: object
        if comment.id:
            identity = ("id", comment.id)
        elif ids_only:
            identity = ("position", position)
        else:
            identity = (comment.author, comment.date, comment.body)
        unique.setdefault(identity, comment)
    if all(comment.id for comment in unique.values()):
        return tuple(sorted(unique.values(), key=lambda comment: comment.id or 0))
    return tuple(unique.values())
