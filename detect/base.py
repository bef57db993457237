"""Where a blog begins, from the URLs that its responses name."""

import re
from collections.abc import Iterator, Sequence

from detect import paths
from detect.address import Address, split
from detect.api import WPCOM_HOST, parse_api_url
from detect.clues import Clue

_CORE_FILE = re.compile(r"wp-(?:content|includes|admin)|wp-[a-z-]+\.php|xmlrpc\.php")
_BELOW_A_BASE = re.compile(
    rf"/{paths.YEAR}/{paths.MONTH}(?:/|$)|/(?:category|tag|author)(?:/|$)|\.html?$"
)
# What follows a page in the path of its feed. The order counts: /tag/rss/feed/ is that of a tag.
_FEED_ENDING = re.compile(r"(?:/index\.php)?(?:/comments)?(?:/feed)?(?:/(?:rss2?|atom|rdf))?$")


def find_base(url: str, clues: Sequence[Clue]) -> str:
    """The base URL of the blog that served `url`, always with the origin of `url`."""
    page = split(url)
    local = [(clue, named) for clue in clues if (named := split(clue.url)).host == page.host]
    for clue, _ in local:
        if clue.name == "api-link":
            return "/".join((page.origin, *split(_api_base(clue.url)).segments, ""))
    if "rest-response" in (clue.name for clue in clues) and (api := parse_api_url(url)):
        return api[0]
    if claimed := claimed_base(url, clues):  # an alias has the paths of the real domain
        mirrored = split(claimed)._replace(host=page.host)
        if not local and page.is_below(mirrored):
            return page.folder(len(mirrored.segments))
    return page.folder(next(_depths(page, local, Clue("post") in clues), 0))


def claimed_base(url: str, clues: Sequence[Clue]) -> str | None:
    """The base URL on another host, if that is where the response says its blog is."""
    for name in ("api-link", "x-pingback", "xmlrpc-link"):
        for clue in clues:
            if clue.name == name and (named := split(clue.url)).host:
                if named.host in (split(url).host, WPCOM_HOST):
                    return None
                if name == "api-link":
                    return _api_base(clue.url)
                return named.folder(core_depth(named) or 0)
    return None


def core_depth(address: Address) -> int | None:
    """How many segments stand before one of WordPress's own files or folders."""
    return next((n for n, name in enumerate(address.segments) if _CORE_FILE.fullmatch(name)), None)


def _api_base(root: str) -> str:
    if api := parse_api_url(root):
        return api[0]
    return split(root).folder(-1)  # wp-json can be renamed


def _depths(page: Address, local: Sequence[tuple[Clue, Address]], is_post: bool) -> Iterator[int]:
    """How much of the page's path is the base, by the surest sign first."""
    for clue, named in local:
        if clue.name in ("shortlink", "login-redirect") and page.is_below(named):
            yield len(named.segments)
    # The core files may lie in a folder of their own, below the base or beside it.
    by_core = [
        min(depth, page.shared_depth(named))
        for _, named in local
        if (depth := core_depth(named)) is not None
    ]
    # A post and its categories have feeds too. The blog's own is the shortest, if it is there.
    feeds = (feed_owner(named) for clue, named in local if clue.name in ("feed-link", "feed-home"))
    by_feed = [len(feed.segments) for feed in feeds if page.is_below(feed) and _may_be_base(feed)]
    if by_feed and (min(by_feed) < len(page.segments) or not (by_core or is_post)):
        yield min(by_feed)
    if by_core:
        yield max(by_core)


def _may_be_base(address: Address) -> bool:
    return not _BELOW_A_BASE.search(paths.normal(address.segments))


def feed_owner(feed: Address) -> Address:
    """The page that a feed is the feed of."""
    path = _FEED_ENDING.sub("", paths.normal(feed.segments))
    return feed._replace(segments=feed.segments[: path.count("/")])
