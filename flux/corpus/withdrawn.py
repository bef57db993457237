"""The posts and comments that a corpus knows to be withdrawn, although its WARC files hold them."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from detect.api import parse_api_url
from detect.urls import belongs_to, url_key
from extract.lists.rest import number, read_items
from extract.model import Drop, Post
from extract.redact import Removed
from flux.corpus.current import has_snapshot
from flux.corpus.reading import open_snapshot
from flux.responses.capture import Capture
from flux.store.folder import DESCRIPTION, CorpusFolder
from flux.warc.reader import is_url

_REASONS = (Drop.GONE, Drop.PROTECTED, Drop.OPTED_OUT)
_COMMENT_NUMBER = re.compile(rb"comment-(\d{1,18})\b")


@dataclass
class WithdrawnOfBlog:
    """A corpus keeps no list of deleted comments: they are those that it no longer has."""

    posts: list[Post] = field(default_factory=list)  # each only with its address and its reason
    remaining_comments: set[int] = field(default_factory=set)

    @cached_property
    def _removed(self) -> Removed:
        return Removed.of({post.url or "": post.post_id for post in self.posts})

    @cached_property
    def _by_name(self) -> dict[str | int, Post]:
        names = ((post, (url_key(post.url or ""), post.post_id)) for post in self.posts)
        return {name: post for post, of_post in names for name in of_post if name}

    def in_response(self, capture: Capture) -> Removed | None:
        """What is to be cut from the response; None if it holds nothing withdrawn."""
        removed = self._removed
        deleted = _comment_numbers(capture) - self.remaining_comments
        if deleted:
            return replace(removed, comments=frozenset(deleted))
        record = f"{capture.url} ".encode() + capture.body
        return removed if self.posts and removed.may_be_in(capture.url, record) else None

    def post_at(self, url: str) -> Post | None:
        """The withdrawn post that has this permalink."""
        return self._by_name.get(url_key(url))

    def applied_to(self, post: Post) -> Post:
        """The post without deleted comments, or without any text if it is withdrawn itself."""
        withdrawn = self._by_name.get(post.post_id or "") or self.post_at(post.url or "")
        remaining = (c for c in post.comments if not c.id or c.id in self.remaining_comments)
        return withdrawn or replace(post, comments=tuple(remaining))


class Withdrawn(dict[str, WithdrawnOfBlog]):
    """What is withdrawn from each blog of a shard, by the blog's URL."""

    def of_response(self, capture: Capture) -> WithdrawnOfBlog | None:
        # What detection has fetched, such as the first home page, names no blog.
        return self.get(capture.blog) if capture.blog else self.of_url(capture.url)

    def of_url(self, url: str) -> WithdrawnOfBlog | None:
        blogs = (blog for blog in self if belongs_to(url, blog))
        return self.get(max(blogs, key=len, default=""))


def withdrawn_in(source: str, *, keep_tdm_reserved: bool) -> Withdrawn:
    """What is withdrawn in the shard that has this WARC file. Empty if the file is no corpus's."""
    shard = Path(source).absolute().parent
    folder = shard.parent.parent
    if is_url(source) or not (shard.name.isdecimal() and (folder / DESCRIPTION).is_file()):
        return Withdrawn()
    corpus = CorpusFolder(folder)
    if not (has_snapshot(corpus) or corpus.needs_migration()):
        return Withdrawn()
    with open_snapshot(corpus) as snapshot:
        files = snapshot.shards.get(int(shard.name))
        if files is None:
            return Withdrawn()
        return _read_shard(folder, int(shard.name), files.catalogue.name, keep_tdm_reserved)


@lru_cache(maxsize=1)
def _read_shard(folder: Path, shard: int, _catalogue: str, keep_tdm_reserved: bool) -> Withdrawn:
    """A shard has many WARC files, so this is kept until the name of its catalogue changes."""
    withdrawn = Withdrawn()
    with open_snapshot(CorpusFolder(folder)) as snapshot:
        for part in snapshot.parts_of(shard):
            for post in snapshot.posts_in(part, dropped=True):
                blog = withdrawn.setdefault(post.blog or "", WithdrawnOfBlog())
                if post.gone and snapshot.settings.drop_gone:
                    post = replace(post, drop=Drop.GONE)  # whatever else it was dropped for
                is_exempt = keep_tdm_reserved and post.tdm_reserved and post.body and not post.gone
                if post.drop in _REASONS and post.url and not is_exempt:
                    blog.posts.append(_without_content(post))
                else:
                    blog.remaining_comments.update(each.id for each in post.comments if each.id)
    return withdrawn


def _without_content(post: Post) -> Post:
    return Post(
        url=post.url,
        blog=post.blog,
        post_id=post.post_id,
        gone=post.gone,
        drop=post.drop,
        drop_detail=post.drop_detail,
    )


def _comment_numbers(capture: Capture) -> set[int]:
    request = parse_api_url(capture.url)
    if request and request[1].startswith("wp/v2/comments"):
        return {number(item["id"]) or 0 for item in read_items(capture.body) or ()}
    return set(map(int, _COMMENT_NUMBER.findall(capture.body)))
