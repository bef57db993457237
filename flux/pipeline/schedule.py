"""Which blogs to revisit first, when requests are scarce.

A blog's changes are taken to be a Poisson process. Its rate is estimated from the posts of the year
before the first visit and from all that later visits found; the expected gain of a visit is that
rate times the time since the last one.
"""

from collections.abc import Iterator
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
        blogs = [blog for blog in state.blogs() if blog.state != BlogState.REMOVED]
    for blog in blogs:
        cost = blog.cost or USUAL_COST
        if blog.state == BlogState.WAITING:
            yield Due(float("inf"), cost, shard, blog.url)
        elif blog.last_visit and blog.last_visit < now:
            gain = expected_gain(blog, _recent_posts(corpus, shard, blog), now)
            yield Due(gain, cost, shard, blog.url)


def _recent_posts(corpus: CorpusFolder, shard: int, blog: Blog) -> int:
    """How many posts the blog published in the year up to its first visit."""
    if not corpus.posts_path(shard).exists():
        return 0
    first = blog.first_visit or 0
    start, end = (
        f"{datetime.fromtimestamp(t, UTC):%Y-%m-%d}" for t in (first - YEAR, first + 86_400)
    )
    with PostStore(corpus.posts_path(shard)) as store:
        query = "SELECT count(*) FROM posts WHERE blog = ? AND date BETWEEN ? AND ?"
        return int(store.database.execute(query, (blog.url, start, end)).fetchone()[0])
