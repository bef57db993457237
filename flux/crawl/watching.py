"""How far the visits of this process are, for another thread that shows a download's progress.

The stored state cannot tell, since a visit saves what it has found only at its end.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flux.crawl.crawl_state import CrawlState
from flux.crawl.post_lists import ListName
from flux.crawl.visit import Visit


class VisitProgress(NamedTuple):
    url: str
    new_posts: int
    posts_listed: int | None  # None until the API or a sitemap has told
    requests: int
    requests_left: int  # those that are known of; comments and further lists can add to them
    seconds: float  # since the visit began
    silence: float  # seconds since its last request was sent

    @property
    def seconds_left(self) -> float:
        return self.requests_left * self.seconds / max(1, self.requests)


class _WatchedVisit(NamedTuple):
    visit: Visit
    began: float
    earlier_posts: int

    def progress(self) -> VisitProgress:
        visit, state, now = self.visit, self.visit.state, time.monotonic()
        in_sitemap = len(state.lists.get(ListName.SITEMAP, ()))
        unfetched = 0 if state.links else max(0, in_sitemap - len(state.pages))
        return VisitProgress(
            visit.blog.url,
            max(0, _posts_in(state) - self.earlier_posts),
            visit.blog.posts_stated or in_sitemap or None,
            visit.asked,
            visit.api_pages_left + unfetched,
            now - self.began,
            now - (visit.last_asked or self.began),
        )


class DownloadWatch:
    def __init__(self) -> None:
        self._in_work: dict[str, _WatchedVisit] = {}
        self.visits_ended = 0
        self.new_posts = 0  # of the visits that have ended

    @contextmanager
    def watching(self, visit: Visit) -> Iterator[None]:
        watched = _WatchedVisit(visit, time.monotonic(), _posts_in(visit.state))
        self._in_work[visit.blog.key] = watched
        try:
            yield
        finally:
            self._in_work.pop(visit.blog.key, None)
            self.visits_ended += 1
            self.new_posts += watched.progress().new_posts

    def in_work(self) -> list[VisitProgress]:
        return [watched.progress() for watched in list(self._in_work.values())]


WATCH = DownloadWatch()


def _posts_in(state: CrawlState) -> int:
    pages = [note for note in list(state.pages.values()) if note.found]
    return max(len(state.links), len(pages))
