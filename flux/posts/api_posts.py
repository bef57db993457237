"""The REST API as a source of posts: cutting its answers into pieces, and joining those again.

The API gives posts, comments and the names of authors and terms in separate answers, which refer
to each other by id.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from detect.post_types import is_custom_type, is_wanted
from detect.urls import url_key
from extract.lists import rest
from extract.lists.rest import ApiPost, Item
from extract.markup.tree import Unreadable
from extract.model import Comment, Post, Provenance
from extract.rules import RuleSet
from flux.posts.pieces import Piece, comment_key, post_keys, skip_on_error
from flux.responses.capture import Capture
from flux.store.state import Skip

_COLLECTION = re.compile(r"wp/v2/([\w-]+)(?:/(\d+))?")
_CORE_COLLECTIONS = ("posts", "comments", *rest.NAMED.values())
BLOG_NAME = "blog"  # the key of the blog's title among the names of users and terms
BLOG_LANGUAGE = "language"  # and that of its language, which only an export states


class ApiNames(NamedTuple):
    """The names of users, categories and tags in one answer, by their `name_key`."""

    stated: dict[str, str]  # by the record of the user or term itself
    embedded: dict[str, str]  # in the record of a post; these only fill gaps

    def add_to(self, names: dict[str, str]) -> None:
        gaps = {key: name for key, name in self.embedded.items() if key not in names}
        names.update(gaps | self.stated)


class ApiComments(NamedTuple):
    """The comments of one answer on one post."""

    post_id: int | None
    comments: list[Comment]


class Absent(NamedTuple):
    """A record that was asked for, and that the API no longer has."""

    collection: str
    id: int


class HasCoAuthors(NamedTuple):
    """The API's index names a plugin for co-authors and guest authors."""


class PostsListed(NamedTuple):
    """The API has answered a request for posts."""


def name_key(collection: str, number: int) -> str:
    return f"{collection}/{number}"


def read_answer(
    capture: Capture,
    route: str,
    params: dict[str, str],
    origin: Provenance,
    rules: RuleSet,
    post_types: Sequence[str] = (),
) -> Iterator[Piece]:
    """The pieces of the API's answer to a request for `route` with `params`."""
    if not route:
        yield from _read_index(capture)
        return
    match = _COLLECTION.fullmatch(route)
    if not match:
        return
    collection = match[1]
    # This is how flux asks for custom types.
    is_requested_type = params.get("_fields", "").startswith(rest.CORE_POST_FIELDS)
    if collection not in _CORE_COLLECTIONS and not is_requested_type:
        return
    items = rest.read_items(capture.body) if capture.status == 200 else None
    if items is None or capture.truncated:
        if capture.status == 200 and "html" not in capture.content_type:
            yield Piece.of_skip(capture.url, "unreadable", "no whole JSON records")
        return

    answer = _Answer(origin, rules)
    skips: list[Skip] = []
    for item in items:
        kind = rest.rendered(item, "type")
        if collection != "comments" and is_custom_type(kind) and not is_wanted(kind, post_types):
            continue
        url = f"{capture.url}#{item['id']}"
        with skip_on_error(url, skips):
            try:
                answer.add(collection, item)
            except Unreadable as error:
                skips.append(Skip(url, "unreadable", str(error)))
    yield from answer.pieces()
    for skip in skips:
        yield Piece.of_skip(skip.url, skip.reason, skip.detail)

    if collection == "posts":
        yield Piece(PostsListed())
    if collection not in rest.NAMED.values():
        for number in sorted(_absent_ids(capture, params, items)):
            key = comment_key(number) if collection == "comments" else number
            yield Piece(Absent(collection, number), (key,))


def _read_index(capture: Capture) -> Iterator[Piece]:
    """The API's root gives the blog's title, and shows its plugins by their namespaces."""
    index = rest.read_json(capture.body)
    if not isinstance(index, dict):
        return
    title = rest.read_name(index)
    stated = {BLOG_NAME: title} if title else {}
    if isinstance(language := index.get("language"), str) and language:
        stated[BLOG_LANGUAGE] = language
    yield Piece(ApiNames(stated=stated, embedded={}))
    if rest.has_co_authors(index):
        yield Piece(HasCoAuthors())


class _Answer:
    """Collects the items of one answer, to give a piece for each post and each post's comments."""

    def __init__(self, origin: Provenance, rules: RuleSet) -> None:
        self._origin, self._rules = origin, rules
        self._names = ApiNames({}, {})
        self._posts: list[Piece] = []
        self._comments: dict[int | None, list[Comment]] = {}

    def add(self, collection: str, item: Item) -> None:
        if collection in rest.NAMED.values():
            name = rest.read_name(item)
            if name:
                self._names.stated[name_key(collection, int(item["id"]))] = name
        elif "content" not in item:  # a mere list of ids
            return
        elif collection == "comments":
            comment = rest.read_comment(item)
            self._comments.setdefault(rest.number(item.get("post")), []).append(comment)
        else:
            record = rest.read_post(item, self._rules)
            post = replace(record.post, provenance=replace(self._origin, size=record.size))
            author = next((name_key("users", number) for number in record.ids["author"]), None)
            keys = post_keys(post.post_id, post.url)
            self._posts.append(Piece(replace(record, post=post), keys, author))
            for kind, number, name in rest.embedded_names(item):
                self._names.embedded.setdefault(name_key(kind, number), name)

    def pieces(self) -> Iterator[Piece]:
        yield from self._posts
        for post_id, comments in self._comments.items():
            keys = (*post_keys(post_id), *(comment_key(comment.id) for comment in comments))
            yield Piece(ApiComments(post_id, comments), keys)
        if self._names.stated or self._names.embedded:
            yield Piece(self._names)


def _absent_ids(capture: Capture, params: dict[str, str], items: list[Item]) -> set[int]:
    """The ids that were asked for by `include` and are not in a complete answer."""
    asked = set(filter(None, map(rest.number, params.get("include", "").split(","))))
    received = {int(item["id"]) for item in items}
    is_only_page = (
        capture.header("x-wp-totalpages") in ("0", "1") and params.get("page", "1") == "1"
    )
    has_stated_total = capture.header("x-wp-total") in ("", str(len(items)))
    # An id that was not asked for shows that the server has ignored `include`.
    if is_only_page and has_stated_total and received <= asked:
        return asked - received
    return set()


class ApiPosts:
    """The API's posts and comments in one bundle. Add the oldest first: the newest stays."""

    def __init__(self) -> None:
        self.posts: dict[int | None, ApiPost] = {}
        self.ids: dict[str, int | None] = {}  # by the key of the permalink
        self.deleted_comments: set[int | None] = set()
        self._comments: dict[int | None, tuple[int | None, Comment]] = {}  # each with its post
        self._gone: set[int | None] = set()

    def add(self, value: ApiPost | ApiComments | Absent) -> None:
        if isinstance(value, ApiPost):
            post = value.post
            self.posts[post.post_id] = value
            self.ids[url_key(post.url or "")] = post.post_id
            self._gone.discard(post.post_id)
        elif isinstance(value, ApiComments):
            self._comments |= {comment.id: (value.post_id, comment) for comment in value.comments}
            self.deleted_comments -= {comment.id for comment in value.comments}
        elif value.collection != "comments":
            self._gone.add(value.id)
        else:
            self._delete_comment(value.id)

    def _delete_comment(self, comment_id: int) -> None:
        """The comments of a deleted post vanish with it, and are kept as long as the post is."""
        post_id, _ = self._comments.get(comment_id, (None, None))
        if post_id not in self._gone:
            self._comments.pop(comment_id, None)
            self.deleted_comments.add(comment_id)

    def comments_on(self, post_id: int | None) -> list[Comment]:
        found = (comment for on, comment in self._comments.values() if post_id and on == post_id)
        return sorted(found, key=lambda comment: comment.id or 0)

    def name_keys(self) -> Iterator[str]:
        """The `name_key` of each author, category and tag that the posts refer to."""
        for record in self.posts.values():
            for field, collection in rest.NAMED.items():
                yield from (name_key(collection, number) for number in record.ids[field])

    def named(self, record: ApiPost, names: Mapping[str, str]) -> Post:
        """The post of `record`, with the names of its author, categories and tags filled in."""
        known: dict[str, tuple[str, ...]] = {}
        for field, collection in rest.NAMED.items():
            found = (names.get(name_key(collection, number)) for number in record.ids[field])
            known[field] = tuple(name for name in found if name)
        return replace(
            record.post,
            author=", ".join(known["author"]) or None,
            authors=known["author"] if len(known["author"]) > 1 else (),  # one may name several
            categories=known["categories"],
            tags=known["tags"],
            gone=record.post.post_id in self._gone,
            rules={**record.post.rules, **{field: "api" for field in known if known[field]}},
        )

    def skips(self, post_ids: set[int | None], base: str) -> Iterator[Skip]:
        """Count the comments that are deleted, or are on none of the posts `post_ids`."""
        counts = Counter(post_id for post_id, _ in self._comments.values())
        strays = sum(n for post_id, n in counts.items() if not post_id or post_id not in post_ids)
        if strays:
            yield Skip(base, "comment_without_post", "on a page or an attachment", strays)
        if self.deleted_comments:
            deleted = len(self.deleted_comments)
            yield Skip(base, "comment_deleted", "the blog has deleted it", deleted)
