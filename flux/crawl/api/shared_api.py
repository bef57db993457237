"""Decides which blogs get WordPress.com's API, whose one request a second they all share.

The API gives 100 posts a request, but needs several requests for even the smallest blog. Pages
cost a request a post, at ten times the rate. So the API is worth most to the largest blogs.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from detect.urls import url_key
from flux.crawl.pages.sitemaps import WPCOM_SITEMAP_SIZE, read_sitemaps
from flux.crawl.visit import Visit

# With fewer the queue grows long, and the largest blogs in it end last. With more it runs empty.
_POSTS_PER_QUEUED_BLOG = 12


class SharedApi:
    """The queue of one process's blogs at the API.

    The posts that a blog needs in order to join grow with the queue. An idle API thus takes any
    blog, and the bar rises until the API gets no more work than it can do. No sizes need be known
    in advance.
    """

    def __init__(self) -> None:
        self.queued = 0  # blogs

    def admits(self, posts: int) -> bool:
        """A full sitemap may stand for any number of posts."""
        return posts > _POSTS_PER_QUEUED_BLOG * self.queued or posts >= WPCOM_SITEMAP_SIZE

    async def is_for(self, visit: Visit) -> bool:
        """Whether the blog is to be read by the API. Its sitemap, needed anyway, tells its size."""
        if visit.state.api_root:  # the API's records are what its updates are compared with
            return True
        sitemap = await read_sitemaps(visit, guesses=2)
        if not sitemap.posts:
            return True
        return self.admits(len(set(map(url_key, sitemap.posts)) - visit.state.pages.keys()))

    @contextmanager
    def queueing(self) -> Iterator[None]:
        self.queued += 1
        try:
            yield
        finally:
            self.queued -= 1
