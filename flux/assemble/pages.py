"""The posts that a blog's pages give, each joined from its parts and its comment pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from detect.urls import Place, UrlKind, url_key
from extract.decode import decode
from extract.model import Comment, Drop, Post, Provenance
from extract.navigation import Slot, further_pages, locate
from extract.page import extract_page
from extract.rules import RuleSet
from flux.assemble.spool import Spool
from flux.net.optout import OptOut
from flux.warc.capture import Capture

_ACCIDENTS = (Drop.TRUNCATED, Drop.CHALLENGE, Drop.UNREADABLE)  # no reason to lose an older copy
_OF_A_POST = (UrlKind.POST, UrlKind.POST_PART, UrlKind.COMMENT_PAGE, UrlKind.ATTACHMENT)


@dataclass(frozen=True, slots=True)
class _Page:
    key: str
    post: Post
    owner: str  # the key of its post's permalink
    slot: Slot | None  # None for the page at the permalink itself
    further: dict[Slot, str]

    @property
    def time(self) -> str:
        return self.post.provenance.time if self.post.provenance else ""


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
        url = place.url if place.kind in _OF_A_POST else capture.url
        key = url_key(url)
        older = self._pages.get(key)
        if older and not older.post.drop:
            if post.drop == Drop.NOT_FOUND:
                self._absent[key] = 404
            lesser_view = url_key(capture.url) != key == url_key(older.post.url or "")  # AMP
            if lesser_view or post.drop in (*_ACCIDENTS, Drop.NOT_FOUND):
                return
        self._absent.pop(key, None)
        html = decode(capture.body, capture.content_type)
        permalink, slot = locate(url, html, post.post_id)
        post = replace(post, provenance=origin, tdm_reserved=wishes.tdm_reserved)
        if wishes.nofollow:
            post = replace(post, links=())
        # Plugins mark further pages noindex only to keep them from competing with the first.
        if wishes.noindex and not post.drop and not slot:
            post = replace(post, drop=Drop.OPTED_OUT, drop_detail="the page says noindex")
        page = _Page(key, post, url_key(permalink), slot, further_pages(html, permalink))
        self._pages.put(key, page, page.owner)

    def posts(self) -> Iterator[Post]:
        for owner in self._pages.groups():
            pages = sorted(self._pages.group(owner), key=_reading_order)
            first, others = pages[0], [p for p in pages[1:] if p.key not in self._absent]
            post = self._joined(first, others)
            yield replace(post, gone=True) if self._absent.get(first.key, 0) >= 404 else post

    def _joined(self, first: _Page, others: list[_Page]) -> Post:
        post = first.post
        if first.slot and first.slot[0] == "part" and not post.drop:
            return replace(post, drop=Drop.TRUNCATED, drop_detail="its first part is missing")
        linked = {slot: url for page in (first, *others) for slot, url in page.further.items()}
        parts = {page.slot: page for page in others}
        for number in count(2):
            url, part = linked.get(("part", number)), parts.get(("part", number))
            # An unlinked part that is older than the first may be one that the post no longer has.
            if post.drop or not (url or (part and part.time >= first.time)):
                break
            if part and not part.post.drop:
                post = _append(post, part.post)
            elif not part and (
                url_key(url or "") in self._absent or url_key(url or "") in self._pages
            ):
                break  # the link only looked like one to a part
            else:
                post = replace(post, drop=Drop.TRUNCATED, drop_detail=f"part {number} is missing")
        comments = (comment for page in (first, *others) for comment in page.post.comments)
        return replace(post, comments=united(comments, ids_only=not others))


def _reading_order(page: _Page) -> tuple[int, int]:
    """A comment page shows the first part too, so it can stand in for the permalink."""
    kind, number = page.slot or ("", 0)
    return ("", "comments", "part").index(kind), number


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
