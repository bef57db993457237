"""What an export, or a note of the crawl, says against keeping a post that came another way."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from detect.urls import url_key
from extract.lists.rest import ApiPost, number, number_of_name, read_items, read_json
from extract.model import Comment, Drop, Post
from flux.posts.api_posts import ApiComments
from flux.posts.html_posts import Miss, PostPage
from flux.posts.pieces import Piece, post_keys

# Where the intake of an export archives what it says of each post besides the public text.
STANDING_ROUTE = "flux/standing"
EXTENT_ROUTE = "flux/extent"


class Standing(NamedTuple):
    """Whether a post was public when its blog was exported, and which comments it had then."""

    post_id: int | None
    drop: Drop | None
    comments: frozenset[int]  # the approved ones
    up_to: int  # the export says nothing of comments with higher numbers


class ExportExtent(NamedTuple):
    """The posts that an export of "All content" has, public or not.

    Tools can still cut such an export into parts, or limit it to an author or a period. So it
    speaks only of its own authors, and of the numbers and days between its first post and its last.
    """

    time: str  # in the form of `Provenance.time`
    ids: list[int]  # in order
    authors: list[int]  # the `number_of_name` of each
    first_day: str
    last_day: str

    def shows_deletion(self, post: Post) -> bool:
        """Whether the post was seen before the export was made, and should be in it but is not."""
        if not (post.post_id and post.provenance and post.provenance.time < self.time):
            return False
        place = bisect_left(self.ids, post.post_id)
        return (
            0 < place < len(self.ids)
            and self.ids[place] != post.post_id
            and post.post_type == "post"
            and self.first_day < (post.date or "")[:10] < self.last_day
            and any(
                number_of_name(name or "") in self.authors for name in (post.author, *post.authors)
            )
        )


class PageUnread(NamedTuple):
    """A post's page may say noindex, and did not arrive."""

    key: str


def read_standings(content: bytes) -> Iterator[Piece]:
    for item in read_items(content) or ():
        standing = Standing(
            post_id=number(item["id"]),
            drop=Drop(item["drop"]) if "drop" in item else None,
            comments=frozenset(item.get("comments", ())),
            up_to=item.get("up_to", 0),
        )
        yield Piece(standing, post_keys(standing.post_id))


def read_extent(content: bytes, time: str) -> Iterator[Piece]:
    if isinstance(values := read_json(content), dict):
        yield Piece(ExportExtent(time, *(values[name] for name in ExportExtent._fields[1:])))


def read_unread_note(content: bytes) -> Iterator[Piece]:
    for url in content.decode(errors="replace").splitlines():
        yield Piece(PageUnread(url_key(url)), post_keys(None, url))


class Withdrawals:
    """What holds against the posts of one bundle. Add its values from the oldest to the newest."""

    def __init__(self) -> None:
        self._drops: dict[int | None, Drop] = {}
        self._threads: dict[int | None, Standing] = {}
        self._seen_since: dict[int | None, set[int | None]] = {}  # comments, after their export
        self._unread: set[str] = set()
        self._read: set[str] = set()

    def add(self, value: object) -> None:
        if isinstance(value, Standing) and value.drop:
            self._drops[value.post_id] = value.drop
        elif isinstance(value, Standing):
            self._threads[value.post_id] = value
            self._seen_since.pop(value.post_id, None)
        elif isinstance(value, PageUnread):
            self._unread.add(value.key)
        elif isinstance(value, Miss):
            self._read.add(value.key)
        elif isinstance(value, ApiPost):
            self._drops.pop(value.post.post_id, None)
        elif isinstance(value, PostPage):
            self._read.add(value.key)
            if not value.post.drop:
                self._drops.pop(value.post.post_id, None)
            self._note_public(value.post.post_id, value.post.comments)
        elif isinstance(value, ApiComments):
            self._note_public(value.post_id, value.comments)

    def _note_public(self, post_id: int | None, comments: Iterable[Comment]) -> None:
        if post_id in self._threads:
            self._seen_since.setdefault(post_id, set()).update(each.id for each in comments)

    def applied_to(self, post: Post) -> Post:
        drop = self._drops.get(post.post_id)
        if drop == Drop.GONE:
            post = replace(post, gone=True)
        elif drop:
            detail = "the blog's export says so"
            return replace(post, drop=drop, drop_detail=detail, body=(), comments=(), links=())
        key = url_key(post.url or "")
        if key in self._unread and key not in self._read and not post.drop:
            post = replace(
                post,
                drop=Drop.TRUNCATED,
                drop_detail="its page may say noindex, and has not arrived",
                rules={**post.rules, "opt_out": "unknown"},  # so that no decision keeps it
            )
        thread = self._threads.get(post.post_id)
        if thread is None:
            return post
        public = thread.comments | self._seen_since.get(post.post_id, set())
        comments = (
            c for c in post.comments if c.id in public or not 0 < (c.id or 0) <= thread.up_to
        )
        return replace(post, comments=tuple(comments))
