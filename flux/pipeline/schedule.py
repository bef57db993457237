"""Which blogs to revisit first, when requests are scarce.

A blog's changes are taken to be a Poisson process. Its rate is estimated from the posts of the year
before the first visit and from all that later visits found; the expected gain of a visit is that
rate times the time since the last one.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from typing import NamedTuple

from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.shard import read_state
from flux.store.state import Blog, BlogState

YEAR = 365 * 86_400
USUAL_COST = 8  # requests, for a blog that has not yet been revisited
_PRIOR = 0.5  # changes, so that a dormant blog is also due some day


class Due(NamedTuple):
    """A blog that an update may visit, with what the visit is expected to bring and to cost."""

    gain: float  # expected changes
    cost: int  # expected requests
    shard: int
    url: str

    @property
    def is_open(self) -> bool:
        """Whether the blog is in the middle of a visit."""
        return self.gain == float("inf")


def expected_gain(blog: Blog, recent_posts: int, now: float) -> float:
    """How many changes the blog is expected to have had since its last visit."""
    assert blog.first_visit and blog.last_visit
    observed_seconds = YEAR + blog.last_visit - blog.first_visit
    observed_changes = recent_posts + blog.changes + _PRIOR
    rate = observed_changes / observed_seconds
    return rate * (now - blog.last_visit)


def due_blogs(corpus: CorpusFolder, now: float) -> list[Due]:
    """The live blogs that were last visited before `now`, the most promising first.

    Those in the middle of a visit come before all others.
    """
    return sorted(
        (due for shard in corpus.state_shards() for due in _due_in_shard(corpus, shard, now)),
        key=lambda due: (-due.gain, due.url),
    )


def _due_in_shard(corpus: CorpusFolder, shard: int, now: float) -> Iterator[Due]:
    with read_state(corpus, shard) as state:
        blogs = state.blogs_due(now)
    path = corpus.posts_path(shard)
    with PostStore(path) if blogs and path.exists() else nullcontext() as store:
        for blog in blogs:
            gain = float("inf")
            if blog.state != BlogState.WAITING:
                gain = expected_gain(blog, _recent_posts(store, blog) if store else 0, now)
            yield Due(gain, blog.cost or USUAL_COST, shard, blog.url)


def _recent_posts(store: PostStore, blog: Blog) -> int:
    """How many posts the blog published in the year up to its first visit."""
    first = blog.first_visit or 0
    start, end = (
        f"{datetime.fromtimestamp(t, UTC):%Y-%m-%d}" for t in (first - YEAR, first + 86_400)
    )
    query = "SELECT count(*) FROM posts WHERE blog = ? AND date BETWEEN ? AND ?"
    return int(store.database.execute(query, (blog.url, start, end)).fetchone()[0])
