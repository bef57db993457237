"""Laying decisions over the extracted posts, as they are published. No capture changes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from detect.urls import blog_key, url_key
from extract.comment_keys import comment_key
from extract.model import Comment, Drop, Post
from extract.replies import with_replies
from flux.corpus.decisions import Decision, Scope, in_force
from flux.store.posts import PostStore

CURATED = "curated"  # in `Post.rules`, for a field that a decision has set
FIELDS: dict[Scope, tuple[str, ...]] = {
    "blog": ("author", "language", "licence", "blog_title"),
    "post": ("title", "author", "date", "language", "categories", "tags", "licence"),
    "comment": ("author", "date", "language"),
}
_LISTS = ("categories", "tags")
_FILTERED = {
    Drop.GONE, Drop.SHORT, Drop.UNDATED, Drop.LANGUAGE, Drop.LICENCE, Drop.SPAM, Drop.DUPLICATE,
    Drop.NEAR_DUPLICATE, Drop.SAMPLED_OUT,
}  # fmt: skip
_WITHHELD = (Drop.OPTED_OUT, Drop.PROTECTED)

Verdict = dict[str, Any]  # a row of `PostStore.verdicts`
Item = TypeVar("Item", Post, Comment)


@dataclass(frozen=True, slots=True)
class CurationSummary:
    """What a snapshot remembers of the decisions that it was made with."""

    columns: tuple[str, ...] = ()  # the makers' own
    counts: tuple[tuple[str, str, str, int], ...] = ()  # action, scope, field, and how many

    @classmethod
    def of(cls, decisions: Iterable[Decision]) -> "CurationSummary":
        standing = in_force(decisions)
        counts = Counter((each.action, each.scope, each.field or "") for each in standing)
        columns = {each.field for each in standing if each.field and _is_column(each)}
        return cls(tuple(sorted(columns)), tuple((*key, n) for key, n in sorted(counts.items())))


def obstacle_to_keeping(post: Post) -> str | None:
    """Why no decision can keep this dropped post."""
    if post.drop == Drop.PROTECTED:
        return "it is behind a password"
    if post.drop in _FILTERED:  # the filters look at a reservation first
        return None
    if post.drop == Drop.OPTED_OUT or post.tdm_reserved or "opt_out" in post.rules:
        return "its site has opted out"
    return None if post.body else "no text of it was found"


class Curation:
    """The decisions in force on one shard's posts. One on a post outranks one on its blog."""

    def __init__(self, decisions: Iterable[Decision], store: PostStore) -> None:
        self.store = store
        self._on_blogs: dict[str, list[Decision]] = defaultdict(list)
        self._on_posts: dict[str, list[Decision]] = defaultdict(list)
        for decision in in_force(decisions):
            if decision.scope == "blog":
                self._on_blogs[decision.target].append(decision)
            else:
                self._on_posts[decision.target.partition("_")[0]].append(decision)
        self._keys = {blog: blog_key(blog) for blog in store.stamps()}
        self._follow_new_ids()

    def verdicts(self) -> Iterator[Verdict]:
        """The store's verdicts with the decisions applied. A correction changes the revision."""
        for row in map(dict, self.store.verdicts()):
            for decision in reversed(self._on(row["blog"], row["id"])):
                if decision.action != "set" and decision.scope != "comment":
                    row |= self._verdict(row, decision)
                    break
            if edits := self._edits(row["blog"], row["id"]):
                choices = [(each.action, each.target, each.field, each.value) for each in edits]
                row["revision"] = _digest((row["revision"], choices))
            yield row

    def changes(self, blog: str, identifier: str) -> bool:
        """Whether `apply` would do anything to this post."""
        return bool(self._edits(blog, identifier))

    def apply(self, post: Post) -> Post:
        """`post` with the fields that were set, and without the comments that were excluded."""
        edits = self._edits(post.blog or "", post.id or "")
        comments = [kept for _, kept in self.comments(post) if kept]
        for decision in (each for each in edits if each.scope != "comment"):
            post = _with_field(post, decision)
        if len(comments) < len(post.comments):
            post = replace(post, corrected=tuple(sorted({*post.corrected, "comments"})))
        return with_replies(replace(post, comments=tuple(comments)))

    def comments(self, post: Post) -> Iterator[tuple[str, Comment | None]]:
        """The key of each extracted comment, and the comment as decided; None if excluded."""
        edits = [each for each in self._on_posts.get(post.id or "", ()) if each.scope == "comment"]
        for comment in post.comments:
            key = comment_key(comment)
            own = [each for each in edits if each.target.partition("_")[2] == key]
            for decision in (each for each in own if each.action == "set"):
                comment = _corrected(comment, decision)
            yield key, None if any(each.action == "exclude" for each in own) else comment

    def _on(self, blog: str, identifier: str) -> Sequence[Decision]:
        on_blog = self._on_blogs.get(self._keys.get(blog, ""), [])
        return on_blog + self._on_posts.get(identifier, [])

    def _edits(self, blog: str, identifier: str) -> list[Decision]:
        decisions = self._on(blog, identifier)
        return [each for each in decisions if each.action == "set" or each.scope == "comment"]

    def _verdict(self, row: Verdict, decision: Decision) -> Verdict:
        if row["verdict"] in _WITHHELD:
            return {}
        if decision.action == "exclude":
            excluded = {"verdict": Drop.EXCLUDED.value, "detail": decision.why}
            # What was dropped anyway keeps its reason, unless it was named itself.
            is_named = decision.scope == "post"
            return excluded | {"duplicate_of": None} if is_named or not row["verdict"] else {}
        if row["verdict"] and row["verdict"] not in _FILTERED:
            post = self.store.get(row["id"]) if decision.scope == "post" else None
            if not post or obstacle_to_keeping(post):
                return {}
        return dict.fromkeys(("verdict", "detail", "duplicate_of"))

    def _follow_new_ids(self) -> None:
        """A post gets another id when WordPress's number for it becomes known. Its URL stays."""
        here = set(self._keys.values())
        strays: dict[str, dict[str, str]] = defaultdict(dict)  # by blog: URL key to the old id
        for identifier, (decision, *_) in self._on_posts.items():
            if decision.blog in here and not self.store.packed(identifier):
                strays[decision.blog][url_key(decision.url)] = identifier
        for blog in (blog for blog, key in self._keys.items() if key in strays):
            for post in self.store.posts(dropped=True, blog=blog):
                if old := strays[self._keys[blog]].get(url_key(post.url or "")):
                    self._on_posts[post.id or ""][:0] = self._on_posts[old]


def _is_column(decision: Decision) -> bool:
    return decision.field not in FIELDS[decision.scope]


def _with_field(post: Post, decision: Decision) -> Post:
    name = decision.field or ""
    if _is_column(decision):
        attributes = {**post.attributes, name: decision.value}
        return replace(post, attributes={k: v for k, v in sorted(attributes.items()) if v})
    post = _corrected(post, decision)
    if name == "author":
        post = replace(post, authors=(post.author,) if post.author else ())
    if name == "language":
        post = replace(post, language_confidence=None)
    doubts = tuple(doubt for doubt in post.doubts if doubt != name)
    return replace(post, rules={**post.rules, name: CURATED}, doubts=doubts)


def _corrected(item: Item, decision: Decision) -> Item:
    name, text = decision.field or "", decision.value or ""
    values: dict[str, Any] = {
        name: tuple(filter(None, text.split("|"))) if name in _LISTS else text or None,
        "corrected": tuple(sorted({*item.corrected, name})),
    }
    if isinstance(item, Comment) and name == "language":
        values["language_inherited"] = False
    return replace(item, **values)


def _digest(values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()
