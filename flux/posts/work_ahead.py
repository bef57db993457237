"""Extracting while the crawl goes on, in the process that owns the shards.

It reads the state as of the last checkpoint, and writes only to `posts/`. It leaves each blog as
a killed extraction would, so the stage that follows the crawl finishes it with what came later.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from flux.clean.verdicts import sketch_posts
from flux.posts.extract_shard import BlogExtractor
from flux.store.captures import CaptureStore
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.shard import read_shard
from flux.store.state import Blog, BlogState, State

log = logging.getLogger(__name__)

_REST_SECONDS = 1.0
_FIRST_CAPTURES = 40  # by then the pages that the theme is learnt from have mostly come
_FURTHER_CAPTURES = 5


def work_ahead(
    corpus: CorpusFolder, last_ids: dict[int, int], give_way: Callable[[float], None]
) -> None:
    """Follow the captures above each shard's last id, until `give_way` raises."""
    backlogs = {number: _Backlog(last_id) for number, last_id in last_ids.items()}
    while True:
        give_way(_REST_SECONDS)
        for number, backlog in backlogs.items():
            give_way(0)
            try:
                with read_shard(corpus, number) as (state, archive):
                    if blogs := list(backlog.take_due(state, archive)):
                        path, between = corpus.posts_path(number), partial(give_way, 0)
                        with _YieldingStore(path, between) as store:
                            _extract(BlogExtractor(corpus, state, archive, store), blogs, store)
            except Exception:  # the stage after the crawl meets it again, and deals with it
                log.debug(
                    "Shard %d could not be extracted during the crawl:", number, exc_info=True
                )


def _extract(extractor: BlogExtractor, blogs: Iterable[Blog], store: PostStore) -> None:
    with store.database:
        for blog in blogs:
            extractor.make_posts(blog)
            store.commit_if_due()
    sketch_posts(store)


class _Backlog:
    """How many captures each blog of a shard has gained, and how many of those were extracted."""

    def __init__(self, last_id: int) -> None:
        self._last_id = last_id
        self._gained: Counter[str] = Counter()
        self._taken: Counter[str] = Counter()

    def take_due(self, state: State, archive: CaptureStore) -> Iterator[Blog]:
        """Those whose download has ended, or has grown by a tenth: each turn has a fixed cost."""
        for key, count, last_id in archive.counts_after(self._last_id):
            self._gained[key] += count
            self._last_id = max(self._last_id, last_id)
        for key, gained in list(self._gained.items()):
            taken, blog = self._taken[key], state.blog_with_key(key)
            if not blog or blog.state != BlogState.WAITING:
                del self._gained[key], self._taken[key]
            elif gained >= max(_FIRST_CAPTURES, taken + _FURTHER_CAPTURES, taken * 1.1):
                self._taken[key] = gained
            else:
                continue
            # The crawl blanks damaged records, perhaps while they would be read here.
            if blog and blog.state != BlogState.REMOVED and not state.has_damage(key):
                yield blog


class _YieldingStore(PostStore):
    """Gives way wherever a killed run could go on, and keeps its work if it is stopped there."""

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
