"""The one thread that plugins such as qTranslate show below every translation of a post."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from extract.model import Post
from flux.clean import minhash
from flux.clean.filters import judge
from flux.clean.single_post import clean_post
from flux.settings import Settings
from flux.text.words import count_words


class ThreadChoice(NamedTuple):
    """The settings that decide which translation has the thread."""

    keeps_copies: bool
    lang: tuple[str, ...] = ()
    min_words: int = 0
    keep_threads: bool = False
    similarity: float = 1

    @classmethod
    def of(cls, settings: Settings) -> Self:
        if settings.keep_all or settings.keep_duplicates:
            return cls(keeps_copies=True)
        return cls(
            False, settings.lang, settings.min_words, settings.keep_threads, settings.similarity
        )


def share_comments(posts: Sequence[Post]) -> bool:
    """Whether several of a bundle's posts are one post of WordPress's, and have comments."""
    ids = [post.post_id for post in posts if post.post_id and post.comments and not post.drop]
    return len(set(ids)) < len(ids)


def with_each_comment_once(posts: Sequence[Post], choice: ThreadChoice) -> list[Post]:
    """The posts, of which the first that passes the filters keeps the comments that they share."""
    if choice.keeps_copies:
        return list(posts)
    filters = Settings(
        lang=choice.lang,
        min_words=choice.min_words,
        keep_threads=choice.keep_threads,
        keep_undated=True,
        keep_tdm_reserved=True,
    )

    def rank(post: Post) -> tuple[bool, bool]:
        return bool(post.drop or post.gone), bool(judge(clean_post(post), filters).drop)

    holders: dict[object, Post] = {}  # of each comment
    result = []
    for post in sorted(posts, key=rank):
        own = []
        for comment in post.comments:
            holder = holders.setdefault((post.post_id or post.id, comment.id or comment.key), post)
            if holder is post or _is_duplicate(post, holder, choice):
                own.append(comment)
        is_whole = len(own) == len(post.comments)
        # The stated number goes too, or the shared comments would count as missing.
        result.append(
            post if is_whole else replace(post, comments=tuple(own), comments_stated=None)
        )
    return result


def _is_duplicate(post: Post, other: Post, choice: ThreadChoice) -> bool:
    """Whether a missing translation shows the original's text, perhaps below a notice.

    Either of the two may be dropped as the duplicate, so both keep the thread. Posts that only
    their threads make long enough are not compared for duplicates.
    """
    if count_words(post.prose) < max(choice.min_words, 1):
        return False
    if minhash.digest(post.text) == minhash.digest(other.text):
        return True
    if choice.similarity >= 1:
        return False
    one, two = minhash.signature(post.text), minhash.signature(other.text)
    if not (one and two):
        return False
    return minhash.similarities(one, [two])[0] >= choice.similarity
