"""What a URL of a WordPress blog leads to, judged from the URL alone.

Where a URL could be either, it is a post: a wasted request costs less than a lost text.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from detect import paths
from detect.address import Address, belongs_to, blog_key, host_key, split, url_key

__all__ = ["Place", "UrlKind", "belongs_to", "blog_key", "classify", "host_key", "url_key"]


class UrlKind(StrEnum):
    POST = auto()  # or a static page, which only its content tells apart
    POST_PART = auto()
    COMMENT_PAGE = auto()
    HOME = auto()
    LISTING = auto()
    ARCHIVE = auto()
    TERM = auto()
    ATTACHMENT = auto()
    FEED = auto()
    SITEMAP = auto()
    API = auto()
    MEDIA = auto()
    ADMIN = auto()
    TRAP = auto()
    FOREIGN = auto()


@dataclass(frozen=True, slots=True)
class Place:
    kind: UrlKind
    url: str  # what to fetch: without fragment, and without what only varies the view
    post_url: str | None = None  # the bare permalink of a post, or of its part, comments or feed
    number: int | None = None  # of the part, the comment page, or the page of any listing


_PATH_KINDS = (
    (UrlKind.API, paths.API),
    (UrlKind.SITEMAP, paths.SITEMAP),
    (UrlKind.ADMIN, paths.ADMIN),
    (UrlKind.MEDIA, paths.MEDIA),
    (UrlKind.TRAP, paths.TRAP),
)
_PARAMETER_KINDS = {
    "rest_route": UrlKind.API,
    "sitemap": UrlKind.SITEMAP,
    "attachment_id": UrlKind.ATTACHMENT,
    "attachment": UrlKind.ATTACHMENT,
}
_TRAP_PARAMETER = re.compile(
    r"s|query(?:-\d+)?-page|e-page-\w+|(?:outlook-)?ical|tribe[-_].*|event(?:Display|Date)"
    r"|ai1ec.*|mc_id|yr|month|cal(?:endar)?(?:[-_].*)?"
)
_POST_PARAMETERS = frozenset({"p", "page_id", "name", "pagename"})
_TERM_PARAMETERS = frozenset(
    {"cat", "category_name", "tag", "author", "author_name", "taxonomy", "term", "post_format"}
)
_DATE_PARAMETERS = frozenset({"m", "year", "monthnum", "day"})
_PERMALINK_PARAMETERS = _POST_PARAMETERS | {"post_type", "lang"}
_LISTING_PARAMETERS = _TERM_PARAMETERS | _DATE_PARAMETERS | _PERMALINK_PARAMETERS | {"paged"}
_LONGEST_URL = 2000


def classify(url: str, blog: str) -> Place:
    """Place `url` within the blog whose base URL is `blog`."""
    address, base = split(url), split(blog)
    whole = url.partition("#")[0]
    if not address.is_below(base):
        return Place(UrlKind.FOREIGN, whole)
    start = len(base.segments)
    start += address.segments[start : start + 1] == ("index.php",)
    path = paths.normal(address.segments[start:])
    if kind := UrlKind.TRAP if len(whole) > _LONGEST_URL else _machinery(path, address):
        return Place(kind, whole)

    feed = paths.FEED.search(path)
    place = _content(address, start, path[: feed.start()] if feed else path)
    if feed or "feed" in address.parameters:
        return Place(UrlKind.FEED, whole, place.post_url, _number(address, "paged"))
    return place


def _machinery(path: str, address: Address) -> UrlKind | None:
    """The kind of a URL that is neither a post nor a list of posts."""
    names = address.parameters
    for name in names:
        if name in _PARAMETER_KINDS:
            return _PARAMETER_KINDS[name]
    for kind, pattern in _PATH_KINDS:
        if pattern.search(path):
            return kind
    return UrlKind.TRAP if any(map(_TRAP_PARAMETER.fullmatch, names)) else None


def _content(address: Address, start: int, path: str) -> Place:
    names = address.parameters.keys()
    paged = paths.PAGED.search(path)
    number = int(paged[1]) if paged else _number(address, "paged")
    path = path[: paged.start()] if paged else path
    at_home = path in ("", "/amp", "/embed")

    if at_home and names & _POST_PARAMETERS and not number:
        return _post(address, start, "")
    if paths.TERM.match(path) or (at_home and names & _TERM_PARAMETERS):
        kind = UrlKind.TERM
    elif paths.ARCHIVE.fullmatch(path) or (at_home and _names_a_date(address)):
        kind = UrlKind.ARCHIVE
    elif number:
        kind = UrlKind.LISTING
    elif at_home:
        kind = UrlKind.HOME
    else:
        return _post(address, start, path)
    # Sort orders and filters multiply a listing without end.
    kind = UrlKind.TRAP if names - _LISTING_PARAMETERS else kind
    return Place(kind, _rebuild(address, len(address.segments), _LISTING_PARAMETERS), None, number)


def _post(address: Address, start: int, path: str) -> Place:
    path = _without(paths.VIEW, path)[0]
    url = _rebuild(address, start + path.count("/"), _PERMALINK_PARAMETERS | {"page", "cpage"})
    path, comment_page = _without(paths.COMMENT_PAGE, path)
    path, part = (path, None) if paths.NUMBERED_POST.fullmatch(path) else _without(paths.PART, path)
    if paths.ATTACHMENT.search(path):
        return Place(UrlKind.ATTACHMENT, url)
    permalink = _rebuild(address, start + path.count("/"), _PERMALINK_PARAMETERS)
    if number := comment_page or _number(address, "cpage"):
        return Place(UrlKind.COMMENT_PAGE, url, permalink, number)
    if (number := part or _number(address, "page") or 1) > 1:
        return Place(UrlKind.POST_PART, url, permalink, number)
    return Place(UrlKind.POST, url if part else permalink, permalink)  # /news/1/ may be post 1


def _without(suffix: re.Pattern[str], path: str) -> tuple[str, int | None]:
    """Cut a suffix and read its number, unless it is all that makes the path a post's."""
    found = suffix.search(path)
    if not found or not found.start() or paths.ARCHIVE.fullmatch(path, 0, found.start()):
        return path, None
    return path[: found.start()], int(found[1]) if suffix.groups else None


def _rebuild(address: Address, depth: int, names: frozenset[str]) -> str:
    """The URL of the first `depth` segments with these parameters, in the blog's own style."""
    url = address.folder(depth)
    last = address.segments[depth - 1] if depth else ""
    if last and (not address.slash or (depth < len(address.segments) and "." in last)):
        url = url[:-1]
    query = "&".join(pair for pair in address.query if pair.partition("=")[0] in names)
    return f"{url}?{query}" if query else url


def _names_a_date(address: Address) -> bool:
    return (_number(address, "m") or _number(address, "year") or 0) > 1000


def _number(address: Address, name: str) -> int | None:
    value = address.parameters.get(name, "")
    return int(value) if value.isascii() and value.isdigit() and len(value) < 15 else None
