"""A summary of each stored post, from which the completeness of its blog is worked out.

The summaries are cached in the table `holdings`, so each revision of a post is unpacked only once.
"""

from collections.abc import Iterator
from typing import NamedTuple

from detect.urls import url_key
from extract.model import Drop, Post
from flux.store.posts import PostStore

_SCHEMA = """CREATE TABLE IF NOT EXISTS holdings (
    id TEXT PRIMARY KEY, blog TEXT NOT NULL, revision TEXT NOT NULL,
    key, post_id, post_type, flaw, gone, comments, comments_missing
) WITHOUT ROWID"""
_SAME_REVISION = "posts.id = holdings.id AND posts.revision = holdings.revision"
_DOWNLOAD_FLAWS = (Drop.NOT_FOUND, Drop.CHALLENGE, Drop.TRUNCATED, Drop.OVERSIZED, Drop.UNREADABLE)


class StoredPost(NamedTuple):
    """What the completeness check needs to know of a post."""

    key: str  # of its URL
    post_id: int | None
    post_type: str
    flaw: str | None  # why extraction dropped the post, if it did
    gone: bool
    comments: int
    comments_missing: int  # of those that its page or feed entry states

    @property
    def is_complete(self) -> bool:
        """Whether all that the blog shows of the post is stored, even if a filter drops it."""
        return not self.gone and self.flaw not in (*_DOWNLOAD_FLAWS, Drop.NOT_A_POST)

    @property
    def is_no_post(self) -> bool:
        return self.flaw == Drop.NOT_A_POST

    @property
    def is_broken(self) -> bool:
        """Whether the post exists, but its page came cut short, blocked or unreadable."""
        return not self.gone and self.flaw in _DOWNLOAD_FLAWS and self.flaw != Drop.NOT_FOUND


def prepare_holdings(store: PostStore) -> None:
    """Create the table, and delete the summaries of posts that have changed or gone."""
    with store.database as database:
        database.execute(_SCHEMA)
        database.execute(
            f"DELETE FROM holdings WHERE NOT EXISTS (SELECT 1 FROM posts WHERE {_SAME_REVISION})"
        )


def holdings_of(store: PostStore, blog: str) -> list[StoredPost]:
    """The summaries of a blog's posts. Those that are not cached yet are made and stored."""
    with store.database as database:
        insert = "INSERT INTO holdings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        database.executemany(insert, _missing_rows(store, blog))
    columns = ", ".join(f"holdings.{name}" for name in StoredPost._fields)
    query = f"SELECT {columns} FROM posts JOIN holdings USING (id) WHERE posts.blog = ?"
    return [StoredPost(*row) for row in store.database.execute(query, (blog,))]


def _missing_rows(store: PostStore, blog: str) -> Iterator[tuple[object, ...]]:
    query = f"""SELECT id, revision, flaw FROM posts
        WHERE blog = ? AND NOT EXISTS (SELECT 1 FROM holdings WHERE {_SAME_REVISION})"""
    for identifier, revision, flaw in store.database.execute(query, (blog,)).fetchall():
        post = store.extracted(identifier)
        if post is None:
            raise store.garbled(identifier)
        yield identifier, blog, revision, *_summarise(post, flaw)


def _summarise(post: Post, flaw: str | None) -> StoredPost:
    comments_missing = 0
    comments_are_withheld = flaw in (Drop.PROTECTED, Drop.OPTED_OUT, Drop.PAYWALLED)
    if not comments_are_withheld:
        comments_missing = max(0, (post.comments_stated or 0) - len(post.comments))
    return StoredPost(
        key=url_key(post.url or ""),
        post_id=post.post_id,
        post_type=post.post_type,
        flaw=flaw,
        gone=post.gone,
        comments=len(post.comments),
        comments_missing=comments_missing,
    )
