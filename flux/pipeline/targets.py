"""What the URLs and ids that are given to `flux remove` stand for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Row
from typing import Literal

from detect.address import split
from detect.urls import belongs_to, classify, host_key, url_key
from extract.lists.rest import number
from extract.model import Post
from extract.redact_comments import comment_number
from flux.corpus.snapshot import Snapshot
from flux.errors import UnfinishedCorpus, UsageError
from flux.posts.merge import post_identifier
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.removals import Removal, read_removals
from flux.store.shard import read_state
from seeds.typed_urls import BadUrl, parse_url

_ID = re.compile(r"(d[0-9a-f]{16})(?:_([cn])(\d{1,18}))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class RemovalTarget:
    """Something that a removal takes out. As a string, it is named for people."""

    kind: Literal["blog", "post", "comment"]
    url: str
    about: str  # enough to recognise it by
    removal: Removal
    post: Post | None = None  # None if it has gone already

    def __str__(self) -> str:
        return f"{self.kind} {self.url} ({self.about})"


class TargetFinder:
    def __init__(self, corpus: CorpusFolder, snapshot: Snapshot | None) -> None:
        self._corpus, self._snapshot = corpus, snapshot
        self._earlier = read_removals(corpus)

    def find(self, name: str) -> list[RemovalTarget]:
        """What is removed already counts too, so that an interrupted removal can be repeated."""
        if parts := _ID.fullmatch(name.strip()):
            if parts[2] == "n":
                raise UsageError(
                    f"{name} has no number in its blog, so later downloads could not be kept free "
                    "of it. Remove its post."
                )
            found = self._by_id(parts[1], number(parts[3]))
        else:
            found = self._by_url(name.strip())
        if not found and self._snapshot is None:
            raise UnfinishedCorpus(self._corpus.path)
        if not found:
            raise UsageError(
                f"{name} is neither a blog's base URL nor a post or comment of this corpus."
            )
        return found

    def copies(self, targets: list[RemovalTarget]) -> list[RemovalTarget]:
        """The other posts that were found to have the text of one of these."""
        posts = [target.post for target in targets if target.kind == "post" and target.post]
        going = {post.id for post in posts}
        blogs = {target.url for target in targets if target.kind == "blog"}
        copies = {post.duplicate_of for post in posts if post.duplicate_of}
        originals = going | copies
        if not (snapshot := self._snapshot):
            return []
        for blog in blogs:
            originals.update(row[0] for row in self._select("id FROM posts WHERE blog = ?", blog))
        query = "SELECT id, duplicate_of FROM posts WHERE verdict NOT NULL"
        for shard in snapshot.shards:
            with snapshot.catalogue(shard) as catalogue:
                copies.update(row[0] for row in catalogue.execute(query) if row[1] in originals)
        ids = sorted(copies - going)
        found = (post for shard in snapshot.shards for post in snapshot.get_many(ids, shard))
        return [_of_post(post) for post in found if post.blog not in blogs]

    def _by_id(self, identifier: str, comment: int | None) -> list[RemovalTarget]:
        post = self._snapshot.get(identifier) if self._snapshot else None
        if post and (found := self._targets(post, comment)):
            return found
        return [
            _of_earlier(earlier)
            for earlier in self._earlier
            if comment_number(earlier.url) == comment
            and identifier
            in (post_identifier(earlier.blog, n, earlier.url) for n in (earlier.post_id, None))
        ]

    def _by_url(self, name: str) -> list[RemovalTarget]:
        address, _, fragment = name.partition("#")
        comment = comment_number(name)
        if comment is None and re.search("comm|respond", fragment, re.IGNORECASE):
            raise UsageError(f"{name} names no single comment. Its URL ends in #comment-NUMBER.")
        try:
            url = parse_url(address)
        except BadUrl:
            raise UsageError(
                f"{name!r} is neither a URL nor the id of a post or comment."
            ) from None
        for blog in self._blogs_around(url):
            if url_key(blog) == url_key(url):
                return [] if comment is not None else [self._of_blog(blog)]
            permalink = (classify(url, blog).post_url or url) if comment else url
            keys = {url_key(url), url_key(permalink)}
            posts = self._posts_at(blog, url, keys)
            if found := [target for post in posts for target in self._targets(post, comment)]:
                return found
            for earlier in self._earlier:
                if url_key(earlier.url) in keys and comment_number(earlier.url) == comment:
                    return [_of_earlier(earlier)]
        return []

    def _blogs_around(self, url: str) -> list[str]:
        """The innermost first."""
        if not self._corpus.has_state(shard := self._corpus.shard_of(url)):
            return []
        with read_state(self._corpus, shard) as state:
            blogs = [blog.url for blog in state.blogs(host_key(url)) if belongs_to(url, blog.url)]
        return sorted(blogs, key=len, reverse=True)

    def _of_blog(self, blog: str) -> RemovalTarget:
        query = "total(posts), total(comments) FROM tallies WHERE blog = ?"
        posts, comments = next(self._select(query, blog), (0, 0))
        about = f"posts: {posts:,.0f}, comments: {comments:,.0f}"
        return RemovalTarget("blog", blog, about, Removal(blog, blog))

    def _posts_at(self, blog: str, url: str, keys: set[str]) -> list[Post]:
        """The catalogue is asked first. It lacks canonical URLs, which only the records have."""
        shard = self._corpus.shard_of(blog)
        if not self._snapshot or shard not in self._snapshot.shards:
            return []
        rows = list(self._select("id, ifnull(url, '') FROM posts WHERE blog = ?", blog))
        ids = [row[0] for row in rows if row[1] == url]
        ids = ids or [row[0] for row in rows if url_key(row[1]) in keys]
        ids = ids or [post_identifier(blog, number(split(url).parameters.get("p")), url)]
        if posts := list(self._snapshot.get_many(ids, shard)):
            return posts
        everything = self._snapshot.posts(dropped=True, has_blog=blog.__eq__)
        return [post for post in everything if url_key(post.canonical_url or "") in keys]

    def _select(self, query: str, blog: str) -> Iterator[Row]:
        if self._snapshot and (shard := self._corpus.shard_of(blog)) in self._snapshot.shards:
            with self._snapshot.catalogue(shard) as catalogue:
                yield from catalogue.execute(f"SELECT {query}", (blog,)).fetchall()

    def _targets(self, post: Post, number: int | None) -> list[RemovalTarget]:
        whole, comments = _of_post(post), post.comments
        if number is None:
            return [whole]
        if "comments" in post.corrected:  # no snapshot has the comments that were excluded
            with PostStore(
                self._corpus.posts_path(self._corpus.shard_of(post.blog or ""))
            ) as store:
                comments = (store.get(post.id or "") or post).comments
        removal = whole.removal._replace(url=f"{whole.url}#comment-{number}")
        authors = [comment.author or "nobody named" for comment in comments if comment.id == number]
        return [
            RemovalTarget("comment", removal.url, f"by {a}", removal, post) for a in authors[:1]
        ]


def _of_post(post: Post) -> RemovalTarget:
    blog, url = post.blog or "", (post.url or "").partition("#")[0]
    if not host_key(url) or url_key(url) == url_key(blog):  # which would not tell it from others
        url = f"{blog}?p={post.post_id}"
    about = f"“{post.title or 'no title'}”, comments: {len(post.comments):,}"
    return RemovalTarget("post", url, about, Removal(blog, url, post.post_id), post)


def _of_earlier(removal: Removal) -> RemovalTarget:
    kind: Literal["post", "comment"] = "comment" if comment_number(removal.url) else "post"
    return RemovalTarget(kind, removal.url, "removed before", removal)
