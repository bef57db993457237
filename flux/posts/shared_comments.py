"""The one thread that plugins such as qTranslate show below every translation of a post."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from extract.model import Post
from flux.settings import Settings


class ThreadChoice(NamedTuple):
    """The settings that decide which translation has the thread."""

    keeps_copies: bool
    lang: tuple[str, ...]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        if settings.keep_all:
            return cls(keeps_copies=True, lang=())
        return cls(settings.keep_duplicates, settings.lang)


def share_comments(posts: Sequence[Post]) -> bool:
    """Whether several of a bundle's posts are one post of WordPress's, and have comments."""
    ids = [post.post_id for post in posts if post.post_id and post.comments and not post.drop]
    return len(set(ids)) < len(ids)


def with_each_comment_once(posts: Sequence[Post], choice: ThreadChoice) -> list[Post]:
    """The posts, of which the first in a wanted language keeps the comments that they share."""
    if choice.keeps_copies:
        return list(posts)
    settings = Settings(lang=choice.lang)

    def rank(post: Post) -> tuple[bool, bool]:
        language = (post.declared_language or "").partition("-")[0].lower()
        return bool(post.drop or post.gone), not settings.wants_language(language)

    taken: set[object] = set()
    result = []
    for post in sorted(posts, key=rank):
        names = [(post.post_id or post.id, comment.id or comment.key) for comment in post.comments]
        own = tuple(c for c, name in zip(post.comments, names, strict=True) if name not in taken)
        taken.update(names)
        is_whole = len(own) == len(post.comments)
        # The stated number goes too, or the shared comments would count as missing.
        result.append(post if is_whole else replace(post, comments=own, comments_stated=None))
    return result
