"""Where a capture is damaged, the post that was once made from it stays until a newer one comes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from detect.api import parse_api_url
from detect.urls import classify, url_key
from extract.lists.rest import ApiPost
from extract.model import Comment, Post
from flux.posts.html_posts import PostPage
from flux.posts.piece_store import PieceStore
from flux.posts.pieces import Key, Piece, post_keys
from flux.store.captures import CaptureEntry

if TYPE_CHECKING:
    from flux.posts.blog_profile import BlogContext

DAMAGED = "damaged"  # the reason of a skip


class Lost(NamedTuple):
    """Stands in for what a damaged capture said of a stored post. It has none of the text."""

    id: str
    keys: tuple[Key, ...]


class CommentsLost(NamedTuple):
    """An answer with comments is damaged, and nothing tells on which posts they were."""


class Losses:
    """Finds the stored posts that damaged captures have had a part in."""

    def __init__(self, pieces: PieceStore) -> None:
        self._pieces = pieces

    def readings(self) -> list[int]:
        query = "SELECT reading FROM pieces WHERE blog = :blog AND kind = 'Skip' AND label = :label"
        return [row[0] for row in self._pieces.select(query, label=DAMAGED)]

    def pieces_for(self, entry: CaptureEntry) -> Iterator[Piece]:
        api = parse_api_url(entry.url)
        if api and "comments" in api[1]:
            yield Piece(CommentsLost())
        permalink = not api and classify(entry.url, self._pieces.blog).post_url
        of_page = self._stored[url_key(permalink)] if permalink else []
        for lost in dict.fromkeys([*self._stored[entry.file, entry.offset], *of_page]):
            yield Piece(lost, lost.keys)

    @cached_property
    def _stored(self) -> defaultdict[object, list[Lost]]:
        """The blog's posts, by the place of their source and by the key of their URL."""
        store, found = self._pieces.store, defaultdict[object, list[Lost]](list)
        for identifier in sorted(store.identifiers(self._pieces.blog)):
            if (post := store.extracted(identifier)) and (source := post.provenance):
                lost = Lost(identifier, post_keys(post.post_id, post.url))
                found[source.file, source.offset].append(lost)
                found[url_key(post.url or "")].append(lost)
        return found


class Salvage:
    """Takes a bundle's pieces from the oldest to the newest."""

    def __init__(self, context: "BlogContext") -> None:
        self._context = context
        self._lost: list[Lost] = []

    def add(self, value: Lost | ApiPost | PostPage) -> None:
        if isinstance(value, Lost):
            self._lost.append(value)
        elif self._lost and (isinstance(value, ApiPost) or not (value.slot or value.post.drop)):
            keys = set(post_keys(value.post.post_id, value.post.url))
            self._lost = [lost for lost in self._lost if keys.isdisjoint(lost.keys)]

    def posts(self) -> dict[str, Post]:
        return {lost.id: post for lost in self._lost if (post := self._context.stored(lost.id))}

    def comments_on(self, post: Post) -> list[Comment]:
        stored = self._context.profile.comments_lost and self._context.stored(post.id or "")
        return [comment for comment in stored.comments if comment.id] if stored else []
