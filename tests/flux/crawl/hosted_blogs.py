"""Blogs as WordPress.com serves them: with a cut sitemap, and one API for all on another host."""

from contextlib import ExitStack, contextmanager
from urllib.parse import parse_qsl, urlsplit

from flux.crawl.pages.sitemaps import WPCOM_SITEMAP_SIZE
from tests.flux.crawl.model_blog import ModelBlog
from tests.servers import page, serve

LINK = '<https://public-api.wordpress.com/wp-json/?rest_route=/sites/x>; rel="https://api.w.org/"'


class HostedBlog(ModelBlog):
    def __init__(self, posts):
        super().__init__(posts, ("sitemap", "feed", "neighbours"), cap=WPCOM_SITEMAP_SIZE)
        self.noindex = set()  # ids of posts
        self.before_api = lambda: None

    def api_answer(self, name, query):
        self.before_api()
        return self._api("users" if name in ("categories", "tags") else name, query)

    def _answer(self, path, query):
        status, headers, body = super()._answer(path, query)
        if isinstance(body, str):  # the platform's themes date each comment
            body = body.replace("Ben</b>", 'Ben</b><time datetime="2013-01-01T10:00:00Z"></time>')
        return status, headers | {"Link": LINK}, body

    def _record(self, name, n):
        meta = {"jetpack_seo_noindex": n in self.noindex}
        return super()._record(name, n) | {"categories": [1], "tags": [1], "meta": meta}

    def _api(self, name, query):
        fields = query.get("_fields", "").replace("meta.jetpack_seo_noindex", "meta")
        return super()._api(name, query | {"_fields": fields})


@contextmanager
def platform(*blogs):
    """Serve the blogs, and yield the server of their API, which is to be given as the endpoint."""

    def answer(handler):
        url = urlsplit(handler.path)
        site, _, name = url.path.removeprefix("/wp/v2/sites/").partition("/")
        [blog] = (each for each in blogs if urlsplit(each.url).netloc == site)
        status, headers, body = blog.api_answer(name, dict(parse_qsl(url.query)))
        page(body, status, headers)(handler)

    with ExitStack() as stack:
        for number, blog in enumerate(blogs, 3):
            stack.enter_context(blog.serve(f"127.0.0.{number}"))
        yield stack.enter_context(serve(default=answer, host="127.0.0.2"))
