"""What each stored post contributes to its blog's completeness. A record is read once for it."""

from collections.abc import Iterator
from typing import NamedTuple

from detect.urls import url_key
from extract.model import Drop, Post
from flux.store.posts import PostStore

_SCHEMA = """CREATE TABLE IF NOT EXISTS holdings (
    id TEXT PRIMARY KEY, blog TEXT NOT NULL, revision TEXT NOT NULL,
    key, post_id, post_type, flaw, gone, comments, comments_missing
) WITHOUT ROWID"""
_CURRENT = "posts.id = holdings.id AND posts.revision = holdings.revision"
_NOT_WHOLE = (Drop.NOT_FOUND, Drop.CHALLENGE, Drop.TRUNCATED, Drop.OVERSIZED, Drop.UNREADABLE)


class Holding(NamedTuple):
    key: str  # of its URL
    post_id: int | None
    post_type: str
    flaw: str | None  # the verdict of extraction
    gone: bool
    comments: int
    comments_missing: int  # of those that its page or feed entry states

    @property
    def is_got(self) -> bool:
        """Whether we have all that the blog shows of it, whatever the filters make of that."""
        return not self.gone and self.flaw not in (*_NOT_WHOLE, Drop.NOT_A_POST)

    @property
    def is_no_post(self) -> bool:
        return self.flaw == Drop.NOT_A_POST

    @property
    def is_broken(self) -> bool:
        return not self.gone and self.flaw in _NOT_WHOLE and self.flaw != Drop.NOT_FOUND


def prepare_holdings(store: PostStore) -> None:
    """Make the table, and delete from it what is no longer true of any post."""
    with store.database as database:
        database.execute(_SCHEMA)
        database.execute(
            f"DELETE FROM holdings WHERE NOT EXISTS (SELECT 1 FROM posts WHERE {_CURRENT})"
        )


def holdings_of(store: PostStore, blog: str) -> list[Holding]:
    with store.database as database:
        database.executemany(
            "INSERT INTO holdings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", _lacking(store, blog)
        )
    columns = ", ".join(f"holdings.{name}" for name in Holding._fields)
    query = f"SELECT {columns} FROM posts JOIN holdings USING (id) WHERE posts.blog = ?"
    return list(map(Holding._make, store.database.execute(query, (blog,))))


def _lacking(store: PostStore, blog: str) -> Iterator[tuple[object, ...]]:
    query = f"""SELECT id, revision, flaw FROM posts
        WHERE blog = ? AND NOT EXISTS (SELECT 1 FROM holdings WHERE {_CURRENT})"""
    for identifier, revision, flaw in store.database.execute(query, (blog,)).fetchall():
        if not (post := store.extracted(identifier)):
            raise store.garbled(identifier)
        yield identifier, blog, revision, *_holding(post, flaw)


def _holding(post: Post, flaw: str | None) -> Holding:
    is_open = flaw not in (Drop.PROTECTED, Drop.OPTED_OUT, Drop.PAYWALLED)
    missing = max(0, (post.comments_stated or 0) - len(post.comments)) if is_open else 0
    key = url_key(post.url or "")
    return Holding(key, post.post_id, post.post_type, flaw, post.gone, len(post.comments), missing)
