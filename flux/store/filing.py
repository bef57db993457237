"""Filing responses that others have archived under the blogs that they belong to."""

from dataclasses import replace

from detect.api import parse_api_url
from detect.response import examine
from flux.responses.capture import Capture
from flux.store.captures import is_site_file
from flux.store.erase import redacted, removed_from
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState


def home_of(capture: Capture) -> str:
    """A URL on the host of the capture's blog, which WordPress.com's API is not."""
    api = parse_api_url(capture.url)
    return capture.blog or (api[0] if api else capture.url)


def file_capture(shard: Shard, capture: Capture, source: str, depth: int = 0) -> Blog | str | None:
    """Add a response unless the shard has it. Returns its blog, or else why it is left out.

    None is for the files that speak for a whole site, which are kept without a blog.
    """
    capture = replace(capture, source=capture.source or source)
    if is_site_file(capture.url):
        if not shard.captures.holds(capture):
            shard.captures.add(replace(capture, blog=None))
        return None
    if not (base := _base(shard, capture)):
        return "not_wordpress" if capture.status == 200 else "not_a_page"
    if not (blog := shard.state.blog(base)):
        blog = Blog(url=base, state=BlogState.DONE, route=source, depth=depth)
        shard.state.save_blog(blog)
    if blog.state == BlogState.REMOVED:
        return "removed"
    kept = redacted(replace(capture, blog=blog.url), removed_from(shard, blog.key))
    if kept is None:
        return "removed"
    if not shard.captures.holds(kept):
        shard.captures.add(kept)
    return blog


def _base(shard: Shard, capture: Capture) -> str | None:
    if capture.blog:
        return capture.blog
    verdict = examine(capture.url, capture.status, capture.headers, capture.body)
    if verdict.wordpress == "no":  # such as the page of whoever bought a dead blog's domain
        return None
    if verdict.blog and capture.status == 200:
        return verdict.blog
    around = shard.state.blogs_around(home_of(capture))
    return around[0].url if around else None
