"""Dates from a comment feed, for the comments that a theme shows without one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from detect.post_pages import cut_comment_page, linked_comment
from extract.comments.read import are_doubted
from extract.habits import Habits
from extract.lists.syndication import read_feed
from extract.model import Post
from flux.posts.feed import truth_of
from flux.posts.pieces import Piece, post_keys


class CommentDates(NamedTuple):
    """What one feed says of the comments on one post. It holds no text and no name."""

    by_id: dict[int | None, str]


def read_comment_feed(content: bytes) -> Iterator[Piece]:
    """A piece for each post that the feed of a post's comments, or of the whole blog's, names."""
    posts: dict[str, CommentDates] = {}
    for entry in read_feed(content) or ():
        number, date = linked_comment(entry.url), truth_of(entry).date
        if number and date:
            permalink, _ = cut_comment_page(entry.permalink)
            posts.setdefault(permalink, CommentDates({})).by_id[number] = date
    for permalink, dates in posts.items():
        yield Piece(dates, post_keys(None, permalink))


def with_comment_dates(post: Post, values: Iterable[object], habits: Habits) -> Post:
    """The post with the dates that a bundle's values have for its undated comments.

    A comment that stays undated raises a doubt, on whichever of the post's pages it stands.
    """
    if all(comment.date for comment in post.comments):
        return post
    feeds = (value.by_id for value in values if isinstance(value, CommentDates))
    dates = {number: habits.local_time(date) for feed in feeds for number, date in feed.items()}
    comments = tuple(replace(c, date=c.date or dates.get(c.id)) for c in post.comments)
    doubts = set(post.doubts)
    if are_doubted(comments, post.declared_language):
        doubts.add("comments")
    elif comments != post.comments:
        doubts.discard("comments")
    return replace(post, comments=comments, doubts=tuple(sorted(doubts)))
