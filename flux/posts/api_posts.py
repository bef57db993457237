"""The posts that a blog's API has given, with their comments and the names of their ids."""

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
from flux.posts.pieces import Piece, comment_key, costing_only, post_keys
from flux.responses.capture import Capture
from flux.store.state import Skip

_COLLECTION = re.compile(r"wp/v2/([\w-]+)(?:/(\d+))?")
_OF_CORE = ("posts", "comments", *rest.NAMED.values())
BLOG_NAME = "blog"  # among the names
# Of plugins that give a post other authors than the one that the API names.
_CO_AUTHORS = ("coauthors/v1", "publishpress-authors/v1")


class ApiNames(NamedTuple):
    """The names in one answer, by their `name_key`."""

    stated: dict[str, str]
    embedded: dict[str, str]  # in posts; they only fill gaps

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
    if not route and isinstance(index := rest.read_json(capture.body), dict):
        yield Piece(ApiNames({BLOG_NAME: name} if (name := rest.read_name(index)) else {}, {}))
        if any(namespace in str(index.get("namespaces")) for namespace in _CO_AUTHORS):
            yield Piece(HasCoAuthors())
    if not (found := _COLLECTION.fullmatch(route)):
        return
    collection = found[1]
    if collection not in _OF_CORE and params.get("_fields") != rest.POST_FIELDS:
        return  # no custom type that flux has asked for
    items = rest.read_items(capture.body) if capture.status == 200 else None
    if items is None or capture.truncated:
        if capture.status == 200 and "html" not in capture.content_type:
            yield Piece.of_skip(capture.url, "unreadable", "no whole JSON records")
        return
    answer, faults = _Answer(origin, rules), list[Skip]()
    for item in items:
        name = rest.rendered(item, "type")
        if collection != "comments" and is_custom_type(name) and not is_wanted(name, post_types):
            continue
        with costing_only(url := f"{capture.url}#{item['id']}", faults):
            try:
                answer.add(collection, item)
            except Unreadable as error:
                faults.append(Skip(url, "unreadable", str(error)))
    yield from answer.pieces()
    yield from (Piece.of_skip(*fault[:3]) for fault in faults)
    if collection == "posts":
        yield Piece(PostsListed())
    if collection not in rest.NAMED.values():
        for number in sorted(_absent(capture, params, items)):
            key = comment_key(number) if collection == "comments" else number
            yield Piece(Absent(collection, number), (key,))


class _Answer:
    def __init__(self, origin: Provenance, rules: RuleSet) -> None:
        self._origin, self._rules = origin, rules
        self._names = ApiNames({}, {})
        self._posts: list[Piece] = []
        self._comments: dict[int | None, list[Comment]] = {}

    def add(self, collection: str, item: Item) -> None:
        if collection in rest.NAMED.values():
            if name := rest.read_name(item):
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
        if any(self._names):
            yield Piece(self._names)


def _absent(capture: Capture, params: dict[str, str], items: list[Item]) -> set[int]:
    """The ids that were asked for by `include` and are not in a complete answer."""
    asked = set(filter(None, map(rest.number, params.get("include", "").split(","))))
    got = {int(item["id"]) for item in items}
    complete = capture.header("x-wp-totalpages") in ("0", "1") and params.get("page", "1") == "1"
    complete &= capture.header("x-wp-total") in ("", str(len(items)))  # else the page is short
    return asked - got if complete and got <= asked else set()


class ApiPosts:
    """Takes a bundle's pieces from the oldest to the newest, so that the newest record stays."""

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
        elif self._comments.get(value.id, [None])[0] not in self._gone:
            self._comments.pop(value.id, None)
            self.deleted_comments.add(value.id)

    def comments_on(self, post_id: int | None) -> list[Comment]:
        found = (comment for on, comment in self._comments.values() if post_id and on == post_id)
        return sorted(found, key=lambda comment: comment.id or 0)

    def name_keys(self) -> Iterator[str]:
        """Those that `named` asks for."""
        for record in self.posts.values():
            for field, collection in rest.NAMED.items():
                yield from (name_key(collection, number) for number in record.ids[field])

    def named(self, record: ApiPost, names: Mapping[str, str]) -> Post:
        """The post with names for its ids."""
        known = {
            field: tuple(filter(None, (names.get(name_key(kind, n)) for n in record.ids[field])))
            for field, kind in rest.NAMED.items()
        }
        return replace(
            record.post,
            author=next(iter(known["author"]), None),
            categories=known["categories"],
            tags=known["tags"],
            gone=record.post.post_id in self._gone,
            rules={**record.post.rules, **{field: "api" for field in known if known[field]}},
        )

    def skips(self, post_ids: set[int | None], base: str) -> Iterator[Skip]:
        counts = Counter(on for on, _ in self._comments.values())
        if strays := sum(count for on, count in counts.items() if not on or on not in post_ids):
            yield Skip(base, "comment_without_post", "on a page or an attachment", strays)
        if deleted := len(self.deleted_comments):
            yield Skip(base, "comment_deleted", "the blog has deleted it", deleted)
