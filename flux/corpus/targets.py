"""Which blog, post or comment a URL or an id names. Removal and curation both ask here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from sqlite3 import Connection, Row

from detect.address import split
from detect.urls import belongs_to, blog_key, classify, url_key
from extract.comment_keys import comment_key
from extract.lists.rest import number
from extract.model import Comment, Post
from extract.redact_comments import comment_number
from flux.corpus.catalogue import short_hash
from flux.corpus.curation import Curation
from flux.corpus.decisions import Decision, Scope
from flux.corpus.snapshot import Snapshot
from flux.errors import UsageError
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.shard import read_state
from flux.store.state import BlogState, State
from seeds.typed_urls import BadUrl, parse_url

_ID = re.compile(r"(d[0-9a-z]+)(?:_([cn][0-9a-f]+))?", re.ASCII)


class UnknownTarget(UsageError):
    """A URL or id is well formed, but the corpus has nothing of that name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TargetName:
    """A URL or an id as the user gave it, taken apart."""

    text: str
    identifier: str | None = None  # of a post
    url: str | None = None  # without its fragment
    comment: str | None = None  # its `comment_key`

    @classmethod
    def parse(cls, text: str) -> "TargetName":
        """Raises `UsageError`. A fragment is never ignored, since it may name less than the URL."""
        text = text.strip()
        if parts := _ID.fullmatch(text):
            return cls(text=text, identifier=parts[1], comment=parts[2])
        address, _, fragment = text.partition("#")
        try:
            url = parse_url(address)
        except BadUrl:
            raise UsageError(
                f"{text!r} is neither a URL nor the id of a post or comment."
            ) from None
        if not fragment:
            return cls(text=text, url=url)
        if (comment := comment_number(text)) is None:
            raise UsageError(
                f"{text} names no single comment or post: flux does not understand #{fragment}. "
                "Give a post's own URL or id, or a URL that ends in #comment-NUMBER."
            )
        return cls(text=text, url=url, comment=f"c{comment}")

    def post_urls(self, blog: str) -> list[str]:
        """The URLs that the post may have. A comment's link can lead to a page of comments."""
        if not self.url:
            return []
        permalink = classify(self.url, blog).post_url if self.comment else None
        return [self.url, permalink] if permalink else [self.url]

    def post_number(self) -> int | None:
        """WordPress's number of the post, if the URL is a short link such as `?p=2`."""
        return number(split(self.url).parameters.get("p")) if self.url else None


@dataclass(frozen=True, slots=True)
class CorpusTarget:
    """A blog, one of its posts, or a comment on that post."""

    blog: str  # its base URL
    post: Post | None = None  # as readers see it
    comment_key: str | None = None
    comment: Comment | None = None  # as readers see it, so None if it is excluded
    is_removed: bool = False  # only a blog can still be named once it is removed

    @property
    def scope(self) -> Scope:
        if self.comment_key:
            return "comment"
        return "post" if self.post else "blog"


class Targets:
    """Looks names up. It reads the writer's databases too, so the caller holds the corpus.

    Without a snapshot, as before the first build has ended, it finds only blogs.
    It keeps the databases open for the next name, so close it before the corpus changes.
    """

    def __init__(
        self, corpus: CorpusFolder, snapshot: Snapshot | None, decisions: Sequence[Decision]
    ) -> None:
        self._corpus, self._snapshot, self._decisions = corpus, snapshot, decisions
        self._posts: dict[str, _BlogPosts] = {}
        self._open = ExitStack()
        self._catalogue = cache(self._open_catalogue)
        self._state = cache(self._open_state)
        self._curation = cache(self._open_curation)
        # A table names the comments of a thread one after another.
        self._post = lru_cache(maxsize=1)(self._read_post)
        self._last_thread: tuple[str | None, dict[str, Comment | None]] = (None, {})

    def close(self) -> None:
        self._open.close()

    def find(self, name: TargetName) -> list[CorpusTarget]:
        """One target, or several if posts share a URL. Raises `UnknownTarget`."""
        if name.identifier:
            post = self._post(name.identifier)
            if not post:
                raise _unknown(name, ())
            return self._within([post], name)
        assert name.url
        blogs = self._blogs_around(name.url)
        for blog in blogs:
            if url_key(blog.blog) == url_key(name.url) and not name.comment:
                return [blog]
            if self._snapshot and (posts := self._posts_of(blog.blog).named(name)):
                return self._within(posts, name)
        if blogs and self._snapshot:
            raise _unknown(name, self._posts_of(blogs[0].blog).url_keys())
        raise _unknown(name, map(blog_key, self._published_blogs))

    def _open_catalogue(self, shard: int) -> Connection:
        assert self._snapshot
        return self._open.enter_context(self._snapshot.catalogue(shard))

    def _open_state(self, shard: int) -> State:
        return self._open.enter_context(read_state(self._corpus, shard))

    def _open_curation(self, shard: int) -> Curation:
        store = self._open.enter_context(PostStore(self._corpus.posts_path(shard)))
        own = (each for each in self._decisions if each.scope == "comment")
        return Curation(own, store)

    def _read_post(self, identifier: str) -> Post | None:
        if not self._snapshot:
            return None
        for catalogue in map(self._catalogue, self._snapshot.shards):
            rows = catalogue.execute("SELECT * FROM posts WHERE id = ?", (identifier,))
            for post in self._snapshot.posts_at(rows.fetchall()):
                return post
        return None

    def _blogs_around(self, url: str) -> list[CorpusTarget]:
        """The innermost first. If the state knows none, the snapshot may."""
        blogs = []
        if self._corpus.has_state(shard := self._corpus.shard_of(url)):
            blogs = self._state(shard).blogs_around(url)
        if blogs:
            return [CorpusTarget(b.url, is_removed=b.state == BlogState.REMOVED) for b in blogs]
        published = (blog for blog in self._published_blogs if belongs_to(url, blog))
        return [CorpusTarget(blog) for blog in sorted(published, key=len, reverse=True)]

    @cached_property
    def _published_blogs(self) -> list[str]:
        blogs: list[str] = []
        if snapshot := self._snapshot:
            for shard in snapshot.shards:
                with snapshot.catalogue(shard) as catalogue:
                    blogs += (r[0] for r in catalogue.execute("SELECT DISTINCT blog FROM tallies"))
        return blogs

    def _posts_of(self, blog: str) -> "_BlogPosts":
        assert self._snapshot
        if blog not in self._posts:
            shard = self._corpus.shard_of(blog)
            catalogue = self._catalogue(shard) if shard in self._snapshot.shards else None
            self._posts[blog] = _BlogPosts(self._snapshot, blog, catalogue)
        return self._posts[blog]

    def _within(self, posts: list[Post], name: TargetName) -> list[CorpusTarget]:
        """The posts themselves, or their comment if `name` has one."""
        if not name.comment:
            return [CorpusTarget(post.blog or "", post) for post in posts]
        found: list[CorpusTarget] = []
        known: list[str] = []
        for post in posts:
            if self._last_thread[0] != post.id:
                self._last_thread = (post.id, self._comments(post))
            _, comments = self._last_thread
            key = name.comment
            if key in comments:
                found.append(CorpusTarget(post.blog or "", post, key, comments[key]))
            else:
                known += comments
        if not found:
            suggestion = _suggestion(name.comment, known)
            raise UnknownTarget(f"{name.text}: the post has no such comment.{suggestion}")
        return found

    def _comments(self, post: Post) -> dict[str, Comment | None]:
        """By key. Only the writer still has those that were excluded, or their first wording."""
        shard = self._corpus.shard_of(post.blog or "")
        is_curated = "comments" in post.corrected or any(c.corrected for c in post.comments)
        if not (is_curated and self._corpus.has_posts(shard)):
            return {comment_key(comment): comment for comment in post.comments}
        curation = self._curation(shard)
        return dict(curation.comments(curation.store.get(post.id or "") or post))


class _BlogPosts:
    """The published posts of one blog, kept and dropped, by every address that they have."""

    def __init__(self, snapshot: Snapshot, blog: str, catalogue: Connection | None) -> None:
        self._snapshot, self._blog, self._catalogue = snapshot, blog, catalogue

    def url_keys(self) -> Iterable[str]:
        return (url_key(row["url"]) for row in self._rows("blog = ? AND url NOT NULL", self._blog))

    def named(self, name: TargetName) -> list[Post]:
        """A post's own URL counts first, then its short link, then its canonical URL."""
        keys = dict.fromkeys(map(url_key, name.post_urls(self._blog)))
        if keys.keys() == {url_key(self._blog)}:  # the home page, which is no post's address
            return []
        rows = [
            row
            for key in keys
            for row in self._rows("address = ?", short_hash(key))
            if row["blog"] == self._blog and url_key(row["url"]) == key
        ]
        rows = [row for row in rows if row["url"] == name.url] or rows
        for alias in (name.post_number(), *keys):
            if alias and not rows:
                ids = self._by_alias.get(alias, [])
                rows = [row for each in ids for row in self._rows("id = ?", each)]
        return list(self._snapshot.posts_at(rows))

    def _rows(self, condition: str, value: object) -> list[Row]:
        query = f"SELECT * FROM posts WHERE {condition}"
        return self._catalogue.execute(query, (value,)).fetchall() if self._catalogue else []

    @cached_property
    def _by_alias(self) -> dict[int | str, list[str]]:
        """The ids by WordPress's number and by canonical URL, which only the records hold."""
        ids: dict[int | str, list[str]] = defaultdict(list)
        for post in self._snapshot.posts(dropped=True, has_blog=self._blog.__eq__):
            if post.post_id:
                ids[post.post_id].append(post.id or "")
            if post.canonical_url:
                ids[url_key(post.canonical_url)].append(post.id or "")
        return ids


def _unknown(name: TargetName, known_keys: Iterable[str]) -> UnknownTarget:
    return UnknownTarget(
        f"{name.text} is neither a blog's base URL nor a post or comment of this corpus."
        + _suggestion(url_key(name.url or ""), known_keys)
    )


def _suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=1, cutoff=0.75)
    return f" Did you mean {close[0]}?" if close else ""
