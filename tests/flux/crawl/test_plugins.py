"""What firewalls and SEO plugins do by default."""

import pytest

from tests.flux.crawl.model_blog import XML, ModelBlog
from tests.flux.pipeline.builds import build, only_blog

BLOCK = "<html><title>Dein Zugriff wurde eingeschränkt</title><p>Erzeugt von Wordfence</p></html>"
NOFOLLOW = '<head><!-- All in One SEO 4.9.9 --><meta name="robots" content="noindex, nofollow">'


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "3600"}])
@pytest.mark.parametrize("served", [3, 5])
def test_a_lasting_block_parks_the_blog_at_once(served, headers, tmp_path):
    with ModelBlog(3).serve() as blog:
        blog.fault = lambda *_: (503, headers, BLOCK) if len(blog.requests) > served else None
        assert build(blog.url, tmp_path).reasons == {("parked", "blocked"): 1}
        assert len(blog.requests) == served + 1


def test_the_defaults_of_all_in_one_seo_give_a_verdict(tmp_path):
    def plugin(path, query, answer):
        status, headers, body = answer
        if path == "/robots.txt":
            return status, headers, f"{body}\nSitemap: {blog.url}sitemap.rss\nSitemap: /newest"
        if path in ("/sitemap.rss", "/newest"):
            return (
                200,
                XML,
                f"<rss><channel><item><link>{blog.link(12)}</link></item></channel></rss>",
            )
        if int(query.get("paged", 1)) > 1:
            return status, headers, body.replace("<head>", NOFOLLOW)
        return None

    with ModelBlog(12, offers=["sitemap"]).serve() as blog:
        blog.fault = plugin
        assert build(blog.url, tmp_path).kept == 12
    assert only_blog(tmp_path).completeness_reason == "sitemap and listing name the same 12 posts"
