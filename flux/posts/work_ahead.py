"""Extracts posts while the crawl goes on, in a thread of the process that owns the shards.

The thread reads the state as of the last checkpoint, and writes only to `posts/`. It leaves each
blog as a killed extraction would, so the stage after the crawl finishes the blog as usual.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from flux.clean.verdicts import sketch_posts
from flux.posts.extract_shard import BlogExtractor
from flux.store.captures import CaptureStore
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.shard import read_shard
from flux.store.state import Blog, BlogState, State

log = logging.getLogger(__name__)

_GROWTH = 1.1  # each extraction has a fixed cost, so a blog must have grown by a tenth


class Pace(NamedTuple):
    """How often the thread looks for work, and how many captures make a blog worth extracting."""

    rest_seconds: float = 1.0
    first_captures: int = 40  # by then the pages that the theme is learnt from have mostly come
    further_captures: int = 5


_USUAL_PACE = Pace()


def work_ahead(
    corpus: CorpusFolder,
    last_ids: dict[int, int],
    give_way: Callable[[float], None],
    pace: Pace = _USUAL_PACE,
) -> None:
    """Extract the captures above each shard's last id as they come, until `give_way` raises.

    `give_way(seconds)` rests for that long, and returns when the crawl can spare the processor.
    """
    backlogs = {number: _Backlog(last_id, pace) for number, last_id in last_ids.items()}
    while True:
        give_way(pace.rest_seconds)
        for number, backlog in backlogs.items():
            give_way(0)
            try:
                _extract_due(corpus, number, backlog, partial(give_way, 0))
            except Exception:  # the stage after the crawl meets it again, and deals with it
                log.debug(
                    "Shard %d could not be extracted during the crawl:", number, exc_info=True
                )


def _extract_due(
    corpus: CorpusFolder, number: int, backlog: "_Backlog", give_way: Callable[[], None]
) -> None:
    with read_shard(corpus, number) as (state, archive):
        blogs = list(backlog.take_due(state, archive))
        if not blogs:
            return
        with _YieldingStore(corpus.posts_path(number), give_way) as store:
            extractor = BlogExtractor(corpus, state, archive, store)
            with store.database:
                for blog in blogs:
                    extractor.make_posts(blog)
                    store.commit_if_due()
            sketch_posts(store)


class _Backlog:
    """How many captures each blog of a shard has gained, and how many of those were extracted."""

    def __init__(self, last_id: int, pace: Pace) -> None:
        self._last_id, self._pace = last_id, pace
        self._gained: Counter[str] = Counter()
        self._taken: Counter[str] = Counter()

    def take_due(self, state: State, archive: CaptureStore) -> Iterator[Blog]:
        """The blogs whose download has ended or has grown enough. They then count as extracted."""
        for key, count, last_id in archive.counts_after(self._last_id):
            self._gained[key] += count
            self._last_id = max(self._last_id, last_id)
        for key, gained in list(self._gained.items()):
            taken, blog = self._taken[key], state.blog_with_key(key)
            if not blog or blog.state != BlogState.WAITING:
                del self._gained[key], self._taken[key]
            elif gained >= self._next_threshold(taken):
                self._taken[key] = gained
            else:
                continue
            # The crawl blanks damaged records, perhaps while they would be read here.
            if blog and blog.state != BlogState.REMOVED and not state.has_damage(key):
                yield blog

    def _next_threshold(self, taken: int) -> float:
        pace = self._pace
        return max(pace.first_captures, taken + pace.further_captures, taken * _GROWTH)


class _YieldingStore(PostStore):
    """A store that lets the crawl run wherever a killed extraction could be resumed.

    If the thread is stopped there, the work done so far is committed.
    """

    def __init__(self, path: Path, give_way: Callable[[], None]) -> None:
        super().__init__(path, write=True)
        self._give_way = give_way

    def commit_if_due(self) -> None:
        super().commit_if_due()
        try:
            self._give_way()
        except BaseException:
            self.database.commit()
            raise
