"""Which of a corpus's dropped posts their authors have withdrawn, and what may be shown of them."""

from collections.abc import Iterator

from extract.model import Drop, Post
from flux.corpus.snapshot import Snapshot
from flux.responses.reservations import binding_reservation
from flux.settings import Settings

_REASONS = (Drop.GONE, Drop.PROTECTED, Drop.OPTED_OUT)


def withdrawal_of(post: Post, settings: Settings) -> Drop | None:
    """How its author has withdrawn a dropped post. Another reason in `drop` can hide that."""
    if not post.drop:
        return None
    if post.gone and settings.drop_gone:
        return Drop.GONE
    if post.drop in _REASONS:
        return post.drop
    if "opt_out" in post.rules or binding_reservation(post.tdm_reserved, post.signals, settings):
        return Drop.OPTED_OUT
    return None


def shown_posts(snapshot: Snapshot, posts: Iterator[Post]) -> Iterator[Post]:
    """A snapshot's posts as they may leave it: the withdrawn ones without any words or names."""
    for post in posts:
        # A blog still shows the title and date of a post that has a password.
        is_bare = post.drop == Drop.PROTECTED and not (post.gone or post.body or post.comments)
        is_shown = is_bare or not withdrawal_of(post, snapshot.settings)
        yield post if is_shown else without_content(post)


def without_content(post: Post) -> Post:
    return Post(
        id=post.id,
        url=post.url,
        blog=post.blog,
        post_id=post.post_id,
        post_type=post.post_type,
        provenance=post.provenance,
        gone=post.gone,
        tdm_reserved=post.tdm_reserved,
        signals=post.signals,
        drop=post.drop,
        drop_detail=post.drop_detail,
    )
