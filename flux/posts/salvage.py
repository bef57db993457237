"""Keeps a stored post whose capture has since been damaged, until a newer capture replaces it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from detect.api import parse_api_url
from detect.urls import classify, url_key
from extract.lists.rest import ApiPost
from extract.model import Comment, Post
from flux.posts.html_posts import PostPage
from flux.posts.pieces import Key, Piece, PieceStore, post_keys
from flux.store.captures import CaptureEntry

DAMAGED = "damaged"  # the reason of a skip


class Lost(NamedTuple):
    """Stands in for a damaged capture's piece. It names the stored post, and holds no text."""

    id: str
    keys: tuple[Key, ...]


class CommentsLost(NamedTuple):
    """An answer with comments is damaged, and nothing tells on which posts they were."""


class Losses:
    """Finds the stored posts that damaged captures have had a part in."""

    def __init__(self, pieces: PieceStore) -> None:
        self._pieces = pieces

    def readings(self) -> list[int]:
        """The readings whose capture was damaged when it was last read."""
        query = "SELECT reading FROM pieces WHERE blog = :blog AND kind = 'Skip' AND label = :label"
        return [reading for (reading,) in self._pieces.execute(query, label=DAMAGED)]

    def pieces_for(self, entry: CaptureEntry) -> Iterator[Piece]:
        """A `Lost` for each stored post that came from this capture, or whose page it is."""
        losses = list(self._stored[entry.file, entry.offset])
        api = parse_api_url(entry.url)
        if api:
            _, route, _ = api
            if "comments" in route:
                yield Piece(CommentsLost())
        else:
            permalink = classify(entry.url, self._pieces.blog).post_url
            if permalink:
                losses += self._stored[url_key(permalink)]
        for lost in dict.fromkeys(losses):
            yield Piece(lost, lost.keys)

    @cached_property
    def _stored(self) -> defaultdict[object, list[Lost]]:
        """The blog's posts, by the place of their source and by the key of their URL."""
        store, found = self._pieces.store, defaultdict[object, list[Lost]](list)
        for identifier in sorted(store.identifiers(self._pieces.blog)):
            post = store.extracted(identifier)
            if post and post.provenance:
                lost = Lost(identifier, post_keys(post.post_id, post.url))
                found[post.provenance.file, post.provenance.offset].append(lost)
                found[url_key(post.url or "")].append(lost)
        return found


class Salvage:
    """The stored posts that one bundle must keep. Add the oldest piece first."""

    def __init__(self, stored: Callable[[str], Post | None], *, comments_lost: bool) -> None:
        self._stored_post, self._comments_lost = stored, comments_lost
        self._lost: list[Lost] = []

    def add(self, value: Lost | ApiPost | PostPage) -> None:
        if isinstance(value, Lost):
            self._lost.append(value)
            return
        replaces_post = isinstance(value, ApiPost) or not (value.slot or value.post.drop)
        if self._lost and replaces_post:
            keys = set(post_keys(value.post.post_id, value.post.url))
            self._lost = [lost for lost in self._lost if keys.isdisjoint(lost.keys)]

    def posts(self) -> dict[str, Post]:
        stored = {lost.id: self._stored_post(lost.id) for lost in self._lost}
        return {identifier: post for identifier, post in stored.items() if post}

    def comments_on(self, post: Post) -> list[Comment]:
        """The post's stored comments, if any answer with comments of this blog is damaged."""
        if not self._comments_lost:
            return []
        stored = self._stored_post(post.id or "")
        return [comment for comment in stored.comments if comment.id] if stored else []
