"""The posts and comments that a corpus knows to be withdrawn, although its WARC files hold them."""

import re
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from detect.api import parse_api_url
from detect.urls import belongs_to, blog_key, url_key
from extract.comment_keys import letters
from extract.lists.rest import Item, number, read_comment, read_items, rendered
from extract.markup.tree import Unreadable
from extract.model import Comment, Drop, Post
from extract.redact import Removed
from flux.corpus.current import has_snapshot
from flux.corpus.decisions import in_force, read_decisions
from flux.corpus.reading import open_snapshot
from flux.corpus.withdrawn_posts import withdrawal_of, without_content
from flux.responses.capture import Capture
from flux.store.folder import DESCRIPTION, CorpusFolder
from flux.store.shard import read_shard
from flux.warc.reader import is_url

_COMMENT_NUMBER = re.compile(rb"comment-(\d{1,18})\b")
_TO_THE_SECOND = len("2020-01-31T12:00:00")


@dataclass
class WithdrawnOfBlog:
    """A corpus keeps no list of deleted or edited comments: they are those it no longer has."""

    posts: list[Post] = field(default_factory=list)  # each only with its address and its reason
    wordings: dict[int, set[int]] = field(default_factory=dict)  # of the comments, by number
    last_changes: dict[int, str] = field(default_factory=dict)  # of the posts, by number

    def add_remaining(self, post: Post) -> None:
        for comment in (each for each in post.comments if each.id):
            self.wordings.setdefault(comment.id or 0, set()).add(_wording(comment))
        is_from_record = post.provenance and post.provenance.route in ("api", "export")
        if post.post_id and post.modified and is_from_record:
            self.last_changes[post.post_id] = post.modified[:_TO_THE_SECOND]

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
        request = parse_api_url(capture.url)
        items = (read_items(capture.body) or []) if request else []
        if request and request[1].startswith("wp/v2/comments"):
            comments = {number(each["id"]) or 0 for each in items if not self._has_record(each)}
        else:
            comments = set(map(int, _COMMENT_NUMBER.findall(capture.body))) - self.wordings.keys()
            edited = {
                number(each["id"]) or 0
                for each in items
                if self._has_changed_since(number(each["id"]), rendered(each, "modified"))
            }
            if edited:
                return replace(removed, ids=removed.ids | edited, comments=frozenset(comments))
        if comments:
            return replace(removed, comments=frozenset(comments))
        record = f"{capture.url} ".encode() + capture.body
        return removed if self.posts and removed.may_be_in(capture.url, record) else None

    def post_at(self, url: str) -> Post | None:
        """The withdrawn post that has this permalink."""
        return self._by_name.get(url_key(url))

    def applied_to(self, post: Post) -> Post | None:
        """A post of the API with only its current comments; None for an earlier version of it.

        If it is withdrawn itself, it has no text.
        """
        withdrawn = self._by_name.get(post.post_id or "") or self.post_at(post.url or "")
        if not withdrawn and self._has_changed_since(post.post_id, post.modified or ""):
            return None
        return withdrawn or replace(post, comments=tuple(filter(self._has, post.comments)))

    def _has(self, comment: Comment) -> bool:
        return _wording(comment) in self.wordings.get(comment.id or 0, ())

    def _has_record(self, item: Item) -> bool:
        try:
            return "content" not in item or self._has(read_comment(item))
        except Unreadable:
            return False

    def _has_changed_since(self, post_id: int | None, time: str) -> bool:
        return bool(time) and time[:_TO_THE_SECOND] < self.last_changes.get(post_id or 0, "")


@dataclass(frozen=True)
class Withdrawn:
    """What may no longer be taken from one WARC file of a corpus."""

    blogs: dict[str, WithdrawnOfBlog] = field(default_factory=dict)  # by their URLs
    superseded: frozenset[int] = frozenset()  # the offsets of pages that were fetched again later

    def is_superseded(self, capture: Capture) -> bool:
        """An older copy of a page may show what has since been deleted or reworded."""
        return capture.offset in self.superseded

    def of_response(self, capture: Capture) -> WithdrawnOfBlog | None:
        # What detection has fetched, such as the first home page, names no blog.
        return self.blogs.get(capture.blog) if capture.blog else self.of_url(capture.url)

    def of_url(self, url: str) -> WithdrawnOfBlog | None:
        blogs = (blog for blog in self.blogs if belongs_to(url, blog))
        return self.blogs.get(max(blogs, key=len, default=""))


def withdrawn_in(source: str, *, keep_tdm_reserved: bool) -> Withdrawn:
    """What is withdrawn from this WARC file. Nothing if the file is no corpus's."""
    path = Path(source).absolute()
    shard, folder = path.parent.name, path.parent.parent.parent
    if is_url(source) or not (shard.isdecimal() and (folder / DESCRIPTION).is_file()):
        return Withdrawn()
    corpus = CorpusFolder(folder)
    if not (has_snapshot(corpus) or corpus.needs_migration()):
        return Withdrawn()
    with open_snapshot(corpus) as snapshot:
        files = snapshot.shards.get(int(shard))
        if files is None:
            return Withdrawn()
        blogs = _read_shard(
            folder, int(shard), (snapshot.number, files.catalogue.name), keep_tdm_reserved
        )
    with read_shard(corpus, int(shard)) as (_, archive):
        older = archive.superseded(path.relative_to(folder).as_posix())
    # An answer of the API adds to the earlier ones, so its records are judged one by one.
    return Withdrawn(blogs, frozenset(each.offset for each in older if not parse_api_url(each.url)))


@lru_cache(maxsize=1)
def _read_shard(
    folder: Path, shard: int, _state: object, keep_tdm_reserved: bool
) -> dict[str, WithdrawnOfBlog]:
    """A shard has many WARC files, so this is kept until there is another snapshot."""
    blogs: dict[str, WithdrawnOfBlog] = {}
    excluded = {
        each.target for each in in_force(read_decisions(folder)) if each.action == "exclude"
    }
    with open_snapshot(CorpusFolder(folder)) as snapshot:
        for part in snapshot.parts_of(shard):
            for post in snapshot.posts_in(part, dropped=True):
                blog = blogs.setdefault(post.blog or "", WithdrawnOfBlog())
                reason = withdrawal_of(post, snapshot.settings)
                is_exempt = keep_tdm_reserved and post.tdm_reserved and post.body
                if reason == Drop.OPTED_OUT and is_exempt:
                    reason = None
                if post.drop and not reason and excluded & {post.id, blog_key(post.blog or "")}:
                    reason = Drop.EXCLUDED
                if reason and post.url:
                    blog.posts.append(replace(without_content(post), drop=reason))
                else:
                    blog.add_remaining(post)
    return blogs


def _wording(comment: Comment) -> int:
    return zlib.crc32(letters(comment.text).encode())
