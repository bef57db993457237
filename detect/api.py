"""URLs of the REST API, under every form that its root takes.

The roots are `BASE/wp-json/`, `BASE/index.php/wp-json/`, `BASE/?rest_route=/`,
`BASE/index.php?rest_route=/` and WordPress.com's `HOST/wp/v2/sites/SITE/`.
"""

import re
from urllib.parse import parse_qsl, unquote, urlencode

from detect.address import split

WPCOM_HOST = "public-api.wordpress.com"
_CORE = "wp/v2"
_WPCOM_ROOT = re.compile(r"/wp/v2/sites/[^/]+/?$")
_WPCOM_ROUTE = re.compile(r"(?:wp-json/)?(wp/v2/)?sites/([^/]+)/?(.*)")


def api_url(root: str, route: str, **params: str | int) -> str:
    """The URL of a route such as `wp/v2/posts`; the empty route is the API's index."""
    path, _, query = root.partition("?")
    route = route.strip("/")
    pairs = dict(parse_qsl(query, keep_blank_values=True))
    if "rest_route" in pairs:
        pairs["rest_route"] = f"/{route}"
    elif _WPCOM_ROOT.search(path):
        path = f"{path.rstrip('/')}/{route.removeprefix(_CORE).lstrip('/')}"
    else:
        path = f"{path.rstrip('/')}/{route}"
    query = urlencode(pairs | params, safe="/,:")
    return f"{path}?{query}" if query else path


def parse_api_url(url: str) -> tuple[str, str, dict[str, str]] | None:
    """The blog, route and parameters of an API URL: the reverse of `api_url`."""
    address = split(url)
    params = dict(parse_qsl("&".join(address.query), keep_blank_values=True))
    segments = address.segments
    if address.host == WPCOM_HOST or segments[:3] == ("wp", "v2", "sites"):  # or a stand-in
        route = params.pop("rest_route", "/".join(segments)).strip("/")
        if not (found := _WPCOM_ROUTE.fullmatch(route)):
            return None
        site = unquote(found[2]).replace("::", "/").strip("/")
        return f"https://{site}/", f"{_CORE}/{found[3]}" if found[3] else "", params
    if "wp-json" in segments:
        depth = segments.index("wp-json")
        route = params.pop("rest_route", "/".join(segments[depth + 1 :]))
    elif "rest_route" in params:
        depth, route = len(segments), params.pop("rest_route")
    else:
        return None
    depth -= segments[:depth][-1:] == ("index.php",)
    return address.folder(depth), route.strip("/"), params


def wpcom_root(blog: str) -> str:
    """Where WordPress.com serves the API of a blog that it hosts."""
    address = split(blog)
    site = "::".join((address.origin.partition("://")[2], *address.segments))
    return f"https://{WPCOM_HOST}/{_CORE}/sites/{site}/"
