"""What `flux remove` takes out for each target, and which other posts have the same text."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from sqlite3 import Row

from detect.urls import belongs_to, host_key, url_key
from extract.comment_keys import comment_key, shared_key
from extract.model import Comment, Post
from extract.redact import is_comment_removal, is_post_removal
from extract.redact_quotations import opening_of
from flux.corpus.decisions import Scope, read_decisions
from flux.corpus.snapshot import Snapshot
from flux.corpus.targets import CorpusTarget, TargetName, Targets, UnknownTarget
from flux.errors import UnfinishedCorpus
from flux.posts.merge import post_identifier
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.removals import Removal, read_removals


@dataclass(frozen=True, slots=True)
class RemovalTarget:
    """Something that a removal takes out. As a string, it is named for people."""

    kind: Scope
    url: str
    about: str  # enough to recognise it by
    removal: Removal
    post: Post | None = None  # None if it has gone already
    comments: Sequence[Comment] = ()  # those that go

    def removals(self) -> set[Removal]:
        """Its own, and one for the opening of each comment, by which quotations are found."""
        page = self.removal.url.partition("#")[0]
        openings = filter(None, (opening_of(comment.text) for comment in self.comments))
        return {
            self.removal,
            *(Removal(self.removal.blog, f"{page}#opening-{o}") for o in openings),
        }

    def __str__(self) -> str:
        return f"{self.kind} {self.url} ({self.about})"


class RemovalFinder:
    """Turns URLs and ids into removals. The caller holds the corpus."""

    def __init__(self, corpus: CorpusFolder, snapshot: Snapshot | None) -> None:
        self._corpus, self._snapshot = corpus, snapshot
        self._targets = Targets(corpus, snapshot, read_decisions(corpus.path))
        self._earlier = read_removals(corpus)

    def close(self) -> None:
        self._targets.close()

    def find(self, text: str) -> list[RemovalTarget]:
        """What is removed already counts too, so that an interrupted removal can be repeated."""
        name = TargetName.parse(text)
        try:
            return [self._removal_of(target) for target in self._targets.find(name)]
        except UnknownTarget:
            if earlier := [_of_earlier(each) for each in self._earlier if _names(name, each)]:
                return earlier
            if self._snapshot is None:
                raise UnfinishedCorpus(self._corpus.path) from None
            raise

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
        query = "SELECT id FROM posts WHERE duplicate_of IN (SELECT value FROM json_each(?))"
        for shard in snapshot.shards:
            with snapshot.catalogue(shard) as catalogue:
                copies.update(
                    row[0] for row in catalogue.execute(query, (json.dumps([*originals]),))
                )
        ids = sorted(copies - going)
        found = (post for shard in snapshot.shards for post in snapshot.get_many(ids, shard))
        return [_of_post(post) for post in found if post.blog not in blogs]

    def _removal_of(self, target: CorpusTarget) -> RemovalTarget:
        if not target.post:
            return self._of_blog(target.blog)
        whole = _of_post(self._extracted(target.post))
        if not target.comment_key:
            return whole
        removal = whole.removal._replace(url=whole.url + _fragment(target.comment_key))
        about = f"by {target.comment.author or 'nobody named'}" if target.comment else "excluded"
        going = [each for each in whole.comments if comment_key(each) == target.comment_key]
        return RemovalTarget("comment", removal.url, about, removal, target.post, going)

    def _extracted(self, post: Post) -> Post:
        """The post with its excluded comments too, which only the writer still has."""
        shard = self._corpus.shard_of(post.blog or "")
        if "comments" not in post.corrected or not self._corpus.has_posts(shard):
            return post
        with PostStore(self._corpus.posts_path(shard)) as store:
            return store.extracted(post.id or "") or post

    def _of_blog(self, blog: str) -> RemovalTarget:
        query = "total(posts), total(comments) FROM tallies WHERE blog = ?"
        posts, comments = next(self._select(query, blog), (0, 0))
        about = f"posts: {posts:,.0f}, comments: {comments:,.0f}"
        return RemovalTarget("blog", blog, about, Removal(blog, blog))

    def _select(self, query: str, blog: str) -> Iterator[Row]:
        if self._snapshot and (shard := self._corpus.shard_of(blog)) in self._snapshot.shards:
            with self._snapshot.catalogue(shard) as catalogue:
                yield from catalogue.execute(f"SELECT {query}", (blog,)).fetchall()


def _fragment(key: str) -> str:
    """The end of the URL under which a comment's removal is listed. Its repetitions share it."""
    return f"#comment-{key[1:] if key.startswith('c') else shared_key(key)}"


def _names(name: TargetName, removal: Removal) -> bool:
    """Whether `name` is that of a post or comment that was removed before."""
    if name.comment and not removal.url.endswith(_fragment(name.comment)):
        return False
    if not name.comment and (removal.url == removal.blog or not is_post_removal(removal.url)):
        return False
    if name.url is None:
        numbers = (removal.post_id, None)  # the id came from the URL until the number was known
        return name.identifier in [post_identifier(removal.blog, n, removal.url) for n in numbers]
    if removal.post_id and removal.post_id == name.post_number():
        return belongs_to(name.url, removal.blog)
    return url_key(removal.url) in map(url_key, name.post_urls(removal.blog))


def _of_post(post: Post) -> RemovalTarget:
    blog, url = post.blog or "", (post.url or "").partition("#")[0]
    if not host_key(url) or url_key(url) == url_key(blog):  # which would not tell it from others
        url = f"{blog}?p={post.post_id}"
    about = f"“{post.title or 'no title'}”, comments: {len(post.comments):,}"
    return RemovalTarget("post", url, about, Removal(blog, url, post.post_id), post, post.comments)


def _of_earlier(removal: Removal) -> RemovalTarget:
    kind: Scope = "comment" if is_comment_removal(removal.url) else "post"
    return RemovalTarget(kind, removal.url, "removed before", removal)
