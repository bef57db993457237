"""The cleaning that needs all the posts of a blog."""

from collections.abc import Callable, Iterator

from extract.model import Post
from flux.clean.post import clean_post
from flux.settings import Settings


def clean_blog(posts: Callable[[], Iterator[Post]], settings: Settings) -> Iterator[Post]:
    """The blog's posts, cleaned. `posts` gives the same posts in the same order at each call."""
    return map(clean_post, posts())
