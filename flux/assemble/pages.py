"""The posts that a blog's pages give, each joined from its parts and its comment pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from detect.urls import Place, UrlKind, url_key
from extract.decode import decode
from extract.model import Comment, Drop, Post, Provenance
from extract.navigation import Slot, further_pages
from extract.page import extract_page
from extract.rules import RuleSet
from flux.assemble.spool import Spool
from flux.net.optout import OptOut
from flux.warc.capture import Capture

_ACCIDENTS = (Drop.TRUNCATED, Drop.CHALLENGE, Drop.UNREADABLE)  # no reason to lose an older copy
_OF_A_POST = (UrlKind.POST, UrlKind.POST_PART, UrlKind.COMMENT_PAGE, UrlKind.ATTACHMENT)


@dataclass(frozen=True, slots=True)
class _Page:
    post: Post
    place: Place
    further: dict[Slot, str]


class Pages:
    """Takes responses from the oldest to the newest, so that the newest of each page stays."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._pages: Spool[_Page] = Spool()
        self._absent: dict[str, int] = {}  # URL key: the status, if the last was a redirect or 404

    def close(self) -> None:
        self._pages.close()

    def add_status(self, url: str, status: int) -> None:
        if status in (301, 302, 307, 308, 404, 410):
            self._absent[url_key(url)] = status

    def add(self, capture: Capture, place: Place, wishes: OptOut, origin: Provenance) -> None:
        post = extract_page(
            capture.body,
            capture.url,
            content_type=capture.content_type,
            truncated=bool(capture.truncated),
            rules=self._rules,
        )
        if post.drop and place.kind not in _OF_A_POST:
            return  # a listing, which only led to posts
        key = url_key(place.url if place.kind in _OF_A_POST else capture.url)
        older = self._pages.get(key)
        if older and not older.post.drop:
            if post.drop == Drop.NOT_FOUND:
                self._absent[key] = 404
            lesser_view = url_key(capture.url) != key == url_key(older.post.url or "")  # AMP
            if lesser_view or post.drop in (*_ACCIDENTS, Drop.NOT_FOUND):
                return
        self._absent.pop(key, None)
        post = replace(post, provenance=origin, tdm_reserved=wishes.tdm_reserved)
        if wishes.nofollow:
            post = replace(post, links=())
        if wishes.noindex and not post.drop and place.kind in (UrlKind.POST, UrlKind.ARCHIVE):
            post = replace(post, drop=Drop.OPTED_OUT, drop_detail="the page says noindex")
        is_further = place.kind != UrlKind.POST and place.post_url and place.number != post.post_id
        permalink = place.post_url if is_further and place.post_url else capture.url
        further = further_pages(decode(capture.body, capture.content_type), permalink)
        self._pages.put(
            key, _Page(post, place, further), url_key(permalink) if is_further else None
        )

    def posts(self) -> Iterator[Post]:
        taken: set[str] = set()
        # A permalink is shorter than the addresses of its further pages, and so comes first.
        for key in sorted(map(str, self._pages.keys()), key=len):
            if key not in taken and (page := self._pages.get(key)):
                post = self._join(key, page, taken)
                yield replace(post, gone=True) if self._absent.get(key, 0) >= 404 else post

    def _join(self, key: str, first: _Page, taken: set[str]) -> Post:
        post, place = first.post, first.place
        if place.kind == UrlKind.COMMENT_PAGE:  # it shows the post too
            key = url_key(place.post_url or "")
        elif _is_lone_part(first):
            return replace(post, drop=Drop.TRUNCATED, drop_detail="its first part is missing")
        others = self._pages.group(key)
        further = dict(first.further)
        for other in others:
            taken.add(url_key(other.place.url))
            further = other.further | further
            if other.place.kind == UrlKind.POST_PART and _time(other) >= _time(first):
                further.setdefault(("part", other.place.number or 0), other.place.url)
        for number in count(2):
            if post.drop or not (url := further.get(("part", number))):
                break
            part = self._pages.get(url_key(url))
            if url_key(url) in self._absent or (part and part.post.drop == Drop.NOT_A_POST):
                break  # it only looked like a part
            if part is None or part.post.drop:
                post = replace(post, drop=Drop.TRUNCATED, drop_detail=f"part {number} is missing")
                break
            taken.add(url_key(url))
            further = part.further | further
            post = _append(post, part.post)
        commented = (other.post for other in others if url_key(other.place.url) not in self._absent)
        comments = (comment for page in (post, *commented) for comment in page.comments)
        return replace(
            post, comments=united(comments) if others else united(post.comments, ids_only=True)
        )


def _is_lone_part(page: _Page) -> bool:
    """A permalink may end in a number too, but then it does not name a shorter one as its own."""
    post, place = page.post, page.place
    is_part = place.kind == UrlKind.POST_PART and place.number != post.post_id and not post.drop
    return is_part and url_key(place.post_url or "") == url_key(post.canonical_url or "")


def _time(page: _Page) -> str:
    return page.post.provenance.time if page.post.provenance else ""


def _append(post: Post, part: Post) -> Post:
    if part.body == post.body:  # the server ignores the number
        return post
    links = tuple(dict.fromkeys(post.links + part.links))
    return replace(post, body=post.body + part.body, links=links)


def united(comments: Iterable[Comment], *, ids_only: bool = False) -> tuple[Comment, ...]:
    """Each comment once, in the order of WordPress's numbers, as the API has them."""
    unique: dict[object, Comment] = {}
    for position, comment in enumerate(comments):
        likeness = position if ids_only else (comment.author, comment.date, comment.body)
        unique.setdefault((comment.id, None) if comment.id else (None, likeness), comment)
    if all(comment.id for comment in unique.values()):
        return tuple(sorted(unique.values(), key=lambda comment: comment.id or 0))
    return tuple(unique.values())
