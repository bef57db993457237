"""Post URLs from a blog's sitemaps."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from detect.post_types import is_custom_type
from detect.urls import belongs_to, host_key
from extract.lists.syndication import MAX_BYTES, Sitemap, read_feed, read_sitemap
from flux.crawl.visit import Visit, is_guarded, is_page
from flux.responses.capture import Capture
from flux.responses.failure import Failure

MAX_SITEMAPS = 2000
WPCOM_SITEMAP_SIZE = 1000  # WordPress.com lists only so many, those that changed last

_USUAL_PLACES = ("wp-sitemap.xml", "sitemap.xml", "sitemap_index.xml", "?sitemap=index")
# How WordPress, Yoast and its like, and two older plugins name the sitemap of one post type.
_POST_TYPE_IN_NAME = re.compile(
    r"wp-sitemap-posts-([\w-]+)-\d+\.xml|sitemap=posts&(?:amp;|#038;)?sitemap-subtype=([\w-]+)"
    r"|sitemap-pt-(\w+)-|posttype-([\w-]+)|/([\w-]+)-sitemap\d*\.xml"
)
_NAME_OF_NON_POSTS = re.compile(
    r"(?<![a-z])(?:image|video|news|category|categories|tags?|authors?|users|taxonomies|tax|page"
    r"|attachment|product|misc|archives|local|comments)(?![a-z])"
)
_NAME_OF_TERMS = re.compile(
    r"(?:.*[-_])?(?:cat|category|categories|tags?|types?|format|taxonomy)|pa_.*"
    r"|authors?|image|video|news|local|geo|misc|addl|archives?|date"
)
_CAPS_ARE_MULTIPLES_OF = 50


@dataclass(slots=True)
class SitemapPosts:
    """The posts that a blog's sitemaps name, and how far that list can be trusted."""

    posts: dict[str, str] = field(default_factory=dict)  # URL: lastmod
    only_posts: bool = True  # else pages are mixed in
    all_files_read: bool = True
    is_core: bool = False  # WordPress's own, which knows nothing of a plugin's noindex
    guarded: bool = False  # a firewall turned a request away
    by_type: Counter[str] = field(default_factory=Counter)  # entries of each custom type

    @property
    def whole(self) -> bool:
        """Whether the sitemaps can be taken to name every post.

        One that mixes posts with pages and has a round size has probably been cut, as
        WordPress.com's is at 1,000 entries.
        """
        is_cut = not self.only_posts and len(self.posts) % _CAPS_ARE_MULTIPLES_OF == 0
        return bool(self.posts) and self.all_files_read and not is_cut


async def read_sitemaps(visit: Visit, *, guesses: int = len(_USUAL_PLACES)) -> SitemapPosts:
    """The posts in the sitemaps that robots.txt names, or else in one at a usual place.

    At most `guesses` attempts are made, of which all those in robots.txt count as one.
    """
    base = visit.blog.url
    robots = await visit.session.robots(base)
    named = [] if isinstance(robots, Failure) else list(robots.sitemaps)
    # All in One SEO also names sitemap.rss, a feed of the newest posts, which is spared.
    named = [url for url in named if belongs_to(url, base) and not url.endswith(".rss")]
    named = _worth_reading(visit, named)
    attempts = [named] if named else []
    attempts += [[url] for url in _usual_urls(visit) if url not in named]
    for starts in attempts[:guesses]:
        result = await _walk(visit, starts)
        if result.posts or result.by_type:
            visit.state.type_counts |= result.by_type
            return result
        if result.guarded:
            break
    return SitemapPosts(only_posts=False, all_files_read=False)


def _usual_urls(visit: Visit) -> list[str]:
    """Where sitemaps usually are, the likeliest first."""
    places = list(_USUAL_PLACES)
    first_link = next(iter(visit.state.links.values()), "")
    if "?p=" in first_link:  # without pretty permalinks, only the address with a query works
        places.sort(key=lambda place: "?" not in place)
    return [visit.blog.url + place for place in places]


async def _walk(visit: Visit, starts: list[str]) -> SitemapPosts:
    """Read the sitemaps in `starts`, and those that their indexes lead to."""
    result, waiting, seen = SitemapPosts(), deque(starts), set(starts)
    while waiting and not result.guarded:
        url = waiting.popleft()
        answer = await visit.ask(url, limit=MAX_BYTES, optional=True)
        result.guarded = is_guarded(answer)
        sitemap = _sitemap_in(answer)
        post_type = _post_type(url) if _go_by_post_type(seen) else None
        if post_type and post_type != "post" and not sitemap.is_index:
            result.by_type += Counter({post_type: len(sitemap.entries)})
            if not visit.settings.wants_type(post_type):
                continue
        if not sitemap.whole:
            result.all_files_read = False
        if sitemap.is_index:
            on_this_host = [child for child in sitemap.entries if host_key(child) == host_key(url)]
            children = [child for child in _worth_reading(visit, on_this_host) if child not in seen]
            if len(seen) + len(children) > MAX_SITEMAPS:
                result.all_files_read = False
            waiting.extend(children[: max(0, MAX_SITEMAPS - len(seen))])
            seen.update(children)
        elif sitemap.entries:
            if post_type is None:
                result.only_posts = False
            result.is_core |= "wp-sitemap-posts-" in url or "sitemap=posts&" in url
            result.posts |= sitemap.entries
        if len(result.posts) > 10 * visit.settings.max_pages:
            break  # far more than a visit may fetch, so reading on would only fill the memory
    if waiting:
        result.all_files_read = False
    return result


def _sitemap_in(answer: Capture | Failure) -> Sitemap:
    """The sitemap in an answer. Without one, it is empty, and as a rule not whole.

    But a feed that is named as a sitemap only repeats the newest posts, so nothing is missing.
    """
    if not is_page(answer):
        return Sitemap(False, {}, whole=False)
    return read_sitemap(answer.body) or Sitemap(False, {}, whole=bool(read_feed(answer.body)))


def _post_type(url: str) -> str | None:
    """`post` or a custom type, if a sitemap is named for it."""
    match = _POST_TYPE_IN_NAME.search(url)
    name = next(filter(None, match.groups())) if match else ""
    is_custom = is_custom_type(name) and not _NAME_OF_TERMS.fullmatch(name)
    return name if name == "post" or is_custom else None


def _go_by_post_type(urls: Iterable[str]) -> bool:
    """Whether these sitemaps are split by post type.

    One of them must be for posts. On its own, `main-sitemap.xml` only looks like the sitemap of a
    type `main`.
    """
    return any("wp-sitemap-posts-" in url or _post_type(url) == "post" for url in urls)


def _worth_reading(visit: Visit, urls: list[str]) -> list[str]:
    """Those of the sitemaps that may list posts, to judge by their names.

    The sitemap of a type that is not collected is read only at a full check, to count its posts.
    """
    if _go_by_post_type(urls):
        wanted = []
        for url in dict.fromkeys(urls):
            post_type = _post_type(url)
            if post_type and (visit.full or visit.settings.wants_type(post_type)):
                wanted.append(url)
        return wanted
    return [url for url in urls if not _NAME_OF_NON_POSTS.search(url.rpartition("/")[2].lower())]
