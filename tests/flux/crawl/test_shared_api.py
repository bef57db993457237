"""With --wpcom-api, the API and the blogs' own pages are read at the same time."""

import asyncio
from threading import Event

from flux.corpus.census import blog_summaries
from flux.crawl.pages import unlisted
from flux.net.pacing import Gate, pass_first, pass_together
from tests.flux.crawl.hosted_blogs import HostedBlog, platform
from tests.flux.pipeline.builds import build


def test_a_small_blog_is_read_by_its_pages_while_a_larger_one_has_the_api(tmp_path):
    large, small = HostedBlog(5), HostedBlog(1)
    api_is_busy, small_is_read = Event(), Event()

    def keep_busy():
        api_is_busy.set()
        small_is_read.wait(30)

    def keep_in_step(path, query, answer):
        if "sitemap" in path:
            api_is_busy.wait(30)
        elif "story" in path:
            small_is_read.set()

    large.before_api, small.fault = keep_busy, keep_in_step
    with platform(large, small) as api:
        census = build([large.url, small.url], tmp_path, wpcom_api=True, endpoint=api.url)
    routes = {blog.url: blog.route for blog in blog_summaries(tmp_path)}
    assert routes == {large.url: "api", small.url: "sitemap"}
    assert (census.kept, census.completeness) == (6, {"complete": 2})


def test_posts_beyond_the_sitemap_need_no_page_to_opt_out(tmp_path, monkeypatch):
    blog = HostedBlog(8)
    blog.cap, blog.noindex = 5, {1}
    monkeypatch.setattr(unlisted, "WPCOM_SITEMAP_SIZE", blog.cap)
    with platform(blog) as api:
        census = build(blog.url, tmp_path, wpcom_api=True, endpoint=api.url)
    assert (census.kept, census.dropped) == (7, {"opted_out": 1})
    assert not any("story" in request.path for request in blog.requests)


def test_the_api_does_not_queue_behind_the_blogs_of_its_platform():
    gate, passed = Gate(0.02), []

    async def request(name, way):
        await way([gate], lambda: True)
        passed.append(name)

    async def crawl():
        blogs = [request("blog", pass_together) for _ in range(4)]
        await asyncio.gather(*blogs, request("api", pass_first))

    asyncio.run(crawl())
    assert passed.index("api") == 1
