"""Finding the blog, post or comment that a decision is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from detect.urls import belongs_to, blog_key, url_key
from extract.model import Comment, Post, comment_labels
from flux.corpus.curation import Curation
from flux.corpus.decisions import Decision, Scope
from flux.corpus.snapshot import Snapshot
from flux.errors import UsageError
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore

_COMMENT_ANCHOR = re.compile(r"(?:div-|li-)?comment-(\d+)")


@dataclass(frozen=True, slots=True)
class Subject:
    scope: Scope
    target: str  # as in `Decision`
    url: str
    blog: str  # its key
    item: Post | Comment | None = None  # as readers see it; None for a blog or an excluded comment


class Subjects:
    """Looks into the writer's databases too, so it needs the corpus's lock."""

    def __init__(self, snapshot: Snapshot, decisions: Sequence[Decision]) -> None:
        self._snapshot, self._decisions = snapshot, decisions
        self._corpus = CorpusFolder(snapshot.path)
        self._ids: dict[str, dict[str, str]] = {}  # by blog, then by URL key
        self._blogs: dict[str, str] = {}  # by key
        for shard in snapshot.shards:
            with snapshot.account(shard) as account, snapshot.catalogue(shard) as catalogue:
                rows = account.execute("SELECT url FROM blogs WHERE state != 'removed'").fetchall()
                rows += catalogue.execute("SELECT DISTINCT blog FROM tallies").fetchall()
            self._blogs |= {blog_key(url): url for (url,) in rows}

    def find(self, name: str) -> Subject:
        """By a URL or an id. Raises `UsageError`, with a suggestion if there is one."""
        name = name.strip()
        identifier, _, label = name.partition("_")
        if post := self._snapshot.get(identifier) if identifier.isalnum() else None:
            return self._comment(post, label, name) if label else _of_post(post)
        url, _, anchor = (name if "://" in name else f"https://{name}").partition("#")
        is_comment = _COMMENT_ANCHOR.fullmatch(anchor)
        key = url_key(url)
        blogs = self._blogs_around(url)
        for blog in blogs:
            if key == url_key(blog) and not is_comment:
                return Subject("blog", blog_key(blog), blog, blog_key(blog))
            if post := self._snapshot.get(self._ids_of(blog).get(key, "")):
                return (
                    self._comment(post, f"c{is_comment[1]}", name) if is_comment else _of_post(post)
                )
        known = self._ids_of(blogs[0]) if blogs else self._blogs
        raise UsageError(f"{name} is no blog, post or comment of this corpus.{_like(key, known)}")

    def _blogs_around(self, url: str) -> list[str]:
        """The innermost first."""
        steps = blog_key(url).split("/")
        keys = ("/".join(steps[:end]) for end in range(len(steps), 0, -1))
        return [blog for key in keys if (blog := self._blogs.get(key)) and belongs_to(url, blog)]

    def _ids_of(self, blog: str) -> dict[str, str]:
        if blog not in self._ids:
            query = "SELECT url, id FROM posts WHERE blog = ? ORDER BY verdict IS NULL"
            with self._snapshot.catalogue(self._corpus.shard_of(blog)) as catalogue:
                rows = catalogue.execute(query, (blog,))
                self._ids[blog] = {url_key(url or ""): identifier for url, identifier in rows}
        return self._ids[blog]

    def _comment(self, post: Post, label: str, name: str) -> Subject:
        """`label` is a comment's key, or what exports call it."""
        with PostStore(self._corpus.posts_path(self._corpus.shard_of(post.blog or ""))) as store:
            extracted = store.get(post.id or "") or post
            comments = dict(Curation(self._decisions, store).comments(extracted))
        shown = {key: comment for key, comment in comments.items() if comment}
        key = dict(zip(comment_labels(shown.values()), shown, strict=True)).get(label, label)
        if key not in comments:
            raise UsageError(f"{name}: the post has no such comment.{_like(label, comments)}")
        anchor = f"#comment-{key[1:]}" if key[0] == "c" else ""
        url, blog = f"{post.url}{anchor}", blog_key(post.blog or "")
        return Subject("comment", f"{post.id}_{key}", url, blog, comments[key])


def _of_post(post: Post) -> Subject:
    return Subject("post", post.id or "", post.url or "", blog_key(post.blog or ""), post)


def _like(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=1, cutoff=0.75)
    return f" Did you mean {close[0]}?" if close else ""
