"""What the decisions make of the extracted posts. No capture or stored record changes.

Selection asks here before any filter does, and publication applies the corrections.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

from detect.urls import blog_key, url_key
from extract.comment_keys import comment_key
from extract.model import Comment, Drop, Post, Reason
from extract.replies import with_replies
from flux.corpus.decisions import CONFIRMED, Decision, Scope, in_force, read_decisions
from flux.corpus.field_stamps import stamp
from flux.store.folder import CorpusFolder
from flux.store.posts import Position, PostStore

CURATED = "curated"  # in `Post.rules`, for a field that a decision has set
FIELDS: dict[Scope, tuple[str, ...]] = {
    "blog": ("author", "language", "licence", "blog_title"),
    "post": ("title", "author", "date", "language", "categories", "tags", "licence"),
    "comment": ("author", "date", "language"),
}
ALL_FIELDS = tuple(dict.fromkeys(name for names in FIELDS.values() for name in names))
_LISTS = ("categories", "tags")
_FILTERED = {
    Drop.SHORT, Drop.UNDATED, Drop.LANGUAGE, Drop.LICENCE, Drop.SPAM, Drop.DUPLICATE,
    Drop.NEAR_DUPLICATE, Drop.SAMPLED_OUT,
}  # fmt: skip
_WITHDRAWN = (
    Drop.OPTED_OUT,
    Drop.PROTECTED,
    Drop.GONE,
)  # by the author, which no decision outranks
_NOTED = "decisions"  # the name of a note in a shard's posts
_blog_key = lru_cache(maxsize=1024)(blog_key)

Verdict = dict[str, Any]  # a row of `PostStore.verdicts`
Item = TypeVar("Item", Post, Comment)


@dataclass(frozen=True, slots=True)
class CurationSummary:
    """What a snapshot remembers of the decisions that it was made with."""

    columns: tuple[str, ...] = ()  # the makers' own
    counts: tuple[tuple[str, str, str, int], ...] = ()  # action, scope, field, and how many

    @property
    def total(self) -> int:
        return sum(count for *_, count in self.counts)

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
    if post.drop == Drop.GONE:
        return "its author has deleted it"
    if post.drop in _FILTERED:  # the filters look at a reservation first
        return None
    if post.drop == Drop.OPTED_OUT or post.tdm_reserved or "opt_out" in post.rules:
        return "its site has opted out"
    return None if post.body else "no text of it was found"


def decisions_by_shard(corpus: CorpusFolder) -> dict[int, list[Decision]]:
    """The decisions in force, with a list for every shard."""
    by_shard: dict[int, list[Decision]] = {number: [] for number in range(corpus.shards)}
    shard_of = lru_cache(maxsize=None)(corpus.shard_of)
    for decision in in_force(read_decisions(corpus.path)):
        # A key has lost one www, and must not lose another.
        prefix = "http://www." if decision.blog.startswith("www.") else "http://"
        by_shard[shard_of(prefix + decision.blog)].append(decision)
    return by_shard


def has_noted(store: PostStore, decisions: Sequence[Decision]) -> bool:
    """Whether these are the decisions of the shard's last `Curation.note_changes`."""
    return (store.note(_NOTED) or "") == _digest_of(decisions)


class Curation:
    """The decisions in force on one shard's posts. One on a post outranks one on its blog."""

    def __init__(self, decisions: Iterable[Decision], store: PostStore) -> None:
        self.store = store
        self._on_blogs: dict[str, list[Decision]] = defaultdict(list)
        self._on_posts: dict[str, list[Decision]] = defaultdict(list)
        self._decisions = in_force(decisions)
        for decision in self._decisions:
            if decision.scope == "blog":
                self._on_blogs[decision.target].append(decision)
            else:
                self._on_posts[decision.target.partition("_")[0]].append(decision)
        self._follow_new_ids()

    def note_changes(self) -> None:
        """Have the posts selected and published again whose decisions have changed."""
        now = {key: _digest_of(each) for key, each in (self._on_blogs | self._on_posts).items()}
        with self.store.database as database:
            before = dict(database.execute("SELECT target, digest FROM decided"))
            changed = {target for target, _ in now.items() ^ before.items()}
            self.store.mark_changed(filter(self.store.has, changed))
            for blog in self._blogs_named({key for key in changed if not self.store.has(key)}):
                self.store.mark_changed(self.store.identifiers(blog))
            for target in changed:
                database.execute("DELETE FROM decided WHERE target = ?", (target,))
                if target in now:
                    database.execute("INSERT INTO decided VALUES (?, ?)", (target, now[target]))
            self.store.set_note(_NOTED, _digest_of(self._decisions))

    def ruling(self, blog: str, identifier: str) -> Decision | None:
        """The decision to exclude or to keep this post, be it on the post or on its blog."""
        for decision in reversed(self._on(blog, identifier)):
            if decision.action != "set" and decision.scope != "comment":
                return decision
        return None

    def reason_to_drop(
        self, identifier: str, ruling: Decision | None, flaw: Reason | None, filtered: Reason | None
    ) -> Reason | None:
        """Weigh a post's `ruling` against the reasons of extraction and of the filters."""
        reason = flaw or filtered
        if not ruling or (reason and reason[0] in _WITHDRAWN):
            return reason
        is_named = ruling.scope == "post"
        if ruling.action == "exclude":
            # What was dropped anyway keeps its reason, unless it was named itself.
            return (Drop.EXCLUDED, ruling.why or "") if is_named or not reason else reason
        if flaw and flaw[0] not in _FILTERED:
            post = self.store.extracted(identifier) if is_named else None
            if not post or obstacle_to_keeping(post):
                return flaw
        return filtered if filtered and filtered[0] in _WITHDRAWN else None

    def verdicts(self, after: Position | None = None) -> Iterator[Verdict]:
        """The store's verdicts, as they are published. A correction changes the revision."""
        for row in map(dict, self.store.verdicts(after)):
            ruling = self.ruling(row["blog"], row["id"])
            if ruling and ruling.action == "exclude" and not row["verdict"]:
                # Selection drops such a post. No snapshot may show it even if that has not run.
                row |= {"verdict": Drop.EXCLUDED.value, "detail": ruling.why}
            if edits := self.digest_of_edits(row["blog"], row["id"]):
                row["revision"] = _digest((row["revision"], edits))
            yield row

    def digest_of_edits(self, blog: str, identifier: str) -> str:
        """Changes with what `apply` does to this post; empty if that is nothing."""
        choices = list(map(_choice, self._edits(blog, identifier)))
        return _digest(choices) if choices else ""

    def changes(self, blog: str, identifier: str) -> bool:
        """Whether `apply` would do anything to this post."""
        return bool(self._edits(blog, identifier))

    def apply(self, post: Post) -> Post:
        """`post` with the fields that were set, and without the comments that were excluded."""
        edits = self._edits(post.blog or "", post.id or "")
        comments = [kept for _, kept in self.comments(post) if kept]
        for decision in edits:
            if decision.scope != "comment" and decision.field != CONFIRMED:
                post = _with_field(post, decision)
        if len(comments) < len(post.comments):
            post = replace(post, corrected=tuple(sorted({*post.corrected, "comments"})))
        post = with_replies(replace(post, comments=tuple(comments)))
        return _without_confirmed_doubts(post, edits)

    def comments(self, post: Post) -> Iterator[tuple[str, Comment | None]]:
        """The key of each extracted comment, and the comment as decided; None if excluded."""
        edits = defaultdict(list)
        for decision in self._on_posts.get(post.id or "", ()):
            edits[decision.target.partition("_")[2]].append(decision)
        for comment in post.comments:
            own = edits[key := comment_key(comment)]
            for decision in (each for each in own if each.action == "set"):
                comment = _corrected(comment, decision)
            yield key, None if any(each.action == "exclude" for each in own) else comment

    def _on(self, blog: str, identifier: str) -> Sequence[Decision]:
        on_blog = self._on_blogs.get(_blog_key(blog), [])
        return on_blog + self._on_posts.get(identifier, [])

    def _edits(self, blog: str, identifier: str) -> list[Decision]:
        decisions = self._on(blog, identifier)
        return [each for each in decisions if each.action == "set" or each.scope == "comment"]

    def _blogs_named(self, keys: Collection[str]) -> list[str]:
        """The base URLs of the shard's blogs with these keys."""
        return [blog for blog in self.store.stamps() if blog_key(blog) in keys] if keys else []

    def _follow_new_ids(self) -> None:
        """A post gets another id when WordPress's number for it becomes known. Its URL stays."""
        strays: dict[str, dict[str, str]] = defaultdict(dict)  # by blog: URL key to the old id
        for identifier, (decision, *_) in self._on_posts.items():
            if not self.store.has(identifier):
                strays[decision.blog][url_key(decision.url)] = identifier
        for blog in self._blogs_named(strays):
            for post in self.store.posts(dropped=True, blog=blog):
                if old := strays[blog_key(blog)].get(url_key(post.url or "")):
                    self._on_posts[post.id or ""][:0] = self._on_posts[old]


def _is_column(decision: Decision) -> bool:
    return decision.field not in (*FIELDS[decision.scope], CONFIRMED)


def _without_confirmed_doubts(post: Post, edits: Iterable[Decision]) -> Post:
    """A doubt comes back once its value is no longer the one that was confirmed."""
    confirmed = {doubt: judged for each in edits for doubt, judged in each.confirmed().items()}
    ended = {
        doubt for doubt in confirmed.keys() & post.doubts if confirmed[doubt] == stamp(post, doubt)
    }
    return replace(post, doubts=tuple(doubt for doubt in post.doubts if doubt not in ended))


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


def _choice(decision: Decision) -> tuple[str | None, ...]:
    choice = (decision.action, decision.target, decision.field, decision.value)
    return (*choice, decision.stamps) if decision.stamps else choice


def _digest_of(decisions: Sequence[Decision]) -> str:
    rows = [(*_choice(each), each.why) for each in decisions]
    return _digest(rows) if rows else ""


def _digest(values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()
