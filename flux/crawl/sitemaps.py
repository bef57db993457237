"""Post URLs from a blog's sitemaps."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from detect.post_types import is_custom_type
from detect.urls import belongs_to, host_key
from extract.lists.syndication import MAX_BYTES, Sitemap, read_sitemap
from flux.crawl.visit import Visit, is_guarded, is_page
from flux.responses.failure import Failure

MOST_SITEMAPS = 2000

_USUAL_PLACES = ("wp-sitemap.xml", "sitemap.xml", "sitemap_index.xml", "?sitemap=index")
# How WordPress, Yoast and its like, and two older plugins name the sitemap of one post type.
_OF_A_TYPE = re.compile(
    r"wp-sitemap-posts-([\w-]+)-\d+\.xml|sitemap=posts&(?:amp;|#038;)?sitemap-subtype=([\w-]+)"
    r"|sitemap-pt-(\w+)-|posttype-([\w-]+)|/([\w-]+)-sitemap\d*\.xml"
)
_OF_OTHER_THINGS = re.compile(
    r"(?<![a-z])(?:image|video|news|category|categories|tags?|authors?|users|taxonomies|tax|page"
    r"|attachment|product|misc|archives|local|comments)(?![a-z])"
)
_OF_TERMS = re.compile(
    r"(?:.*[-_])?(?:cat|category|categories|tags?|types?|format|taxonomy)|pa_.*"
    r"|authors?|image|video|news|local|geo|misc|addl|archives?|date"
)
_CAPS_ARE_MULTIPLES_OF = 50


@dataclass(slots=True)
class Mapped:
    posts: dict[str, str] = field(default_factory=dict)  # URL: lastmod
    only_posts: bool = True  # else pages are mixed in
    read: bool = True  # every file came whole
    guarded: bool = False
    by_type: Counter[str] = field(default_factory=Counter)  # entries of each custom type

    @property
    def whole(self) -> bool:
        """A mixed sitemap of a round size has probably been cut, as WordPress.com's is at 1,000."""
        is_cut = not self.only_posts and not len(self.posts) % _CAPS_ARE_MULTIPLES_OF
        return bool(self.posts) and self.read and not is_cut


async def read_sitemaps(visit: Visit, *, guesses: int = len(_USUAL_PLACES)) -> Mapped:
    """From those that robots.txt names, or else from the first `guesses` of the usual places."""
    base = visit.blog.url
    robots = await visit.session.robots(base)
    named = [] if isinstance(robots, Failure) else list(robots.sitemaps)
    named = _worth_reading(visit, [url for url in named if belongs_to(url, base)])
    is_plain = "?p=" in next(iter(visit.state.links.values()), "")  # such blogs have only the last
    usual = sorted(_USUAL_PLACES, key=lambda place: is_plain and "?" not in place)
    places = [[base + place] for place in usual if base + place not in named]
    for starts in filter(None, (named, *places[: guesses - bool(named)])):
        mapped = await _walk(visit, starts)
        if mapped.posts or mapped.by_type:
            visit.state.type_counts |= mapped.by_type
            return mapped
        if mapped.guarded:
            break
    return Mapped(only_posts=False, read=False)


async def _walk(visit: Visit, starts: list[str]) -> Mapped:
    mapped, waiting, seen = Mapped(), deque(starts), set(starts)
    while waiting and not mapped.guarded:
        url = waiting.popleft()
        answer = await visit.ask(url, limit=MAX_BYTES, optional=True)
        mapped.guarded = is_guarded(answer)
        sitemap = (is_page(answer) and read_sitemap(answer.body)) or Sitemap(False, {}, whole=False)
        post_type = _post_type(url) if _are_typed(seen) else None
        if post_type and post_type != "post" and not sitemap.is_index:
            mapped.by_type += Counter({post_type: len(sitemap.entries)})
            if not visit.settings.wants_type(post_type):
                continue
        mapped.read &= sitemap.whole
        if sitemap.is_index:
            here = [child for child in sitemap.entries if host_key(child) == host_key(url)]
            children = [child for child in _worth_reading(visit, here) if child not in seen]
            mapped.read &= len(seen) + len(children) <= MOST_SITEMAPS
            waiting.extend(children[: max(0, MOST_SITEMAPS - len(seen))])
            seen.update(children)
        elif sitemap.entries:
            mapped.only_posts &= post_type is not None
            mapped.posts |= sitemap.entries
        if len(mapped.posts) > 10 * visit.settings.max_pages:
            break
    mapped.read &= not waiting
    return mapped


def _post_type(url: str) -> str | None:
    """`post` or a custom type, if a sitemap is named for it."""
    name = next(filter(None, found.groups())) if (found := _OF_A_TYPE.search(url)) else ""
    is_custom = is_custom_type(name) and not _OF_TERMS.fullmatch(name)
    return name if name == "post" or is_custom else None


def _are_typed(urls: Iterable[str]) -> bool:
    """Whether these sitemaps go by post types. Alone, `main-sitemap.xml` only looks as if."""
    return any("wp-sitemap-posts-" in url or _post_type(url) == "post" for url in urls)


def _worth_reading(visit: Visit, urls: list[str]) -> list[str]:
    """The sitemaps of post types if one is named for posts, or else all but those of other things.

    Those of types that are not collected are read only to count them, at a full check.
    """
    if _are_typed(urls):
        types = {url: name for url in urls if (name := _post_type(url))}
        return [url for url, name in types.items() if visit.full or visit.settings.wants_type(name)]
    return [url for url in urls if not _OF_OTHER_THINGS.search(url.rpartition("/")[2].lower())]
