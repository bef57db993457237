"""Redirects, and the statuses that say that a page is gone."""

import re
from urllib.parse import quote, urljoin

from flux.responses.capture import Capture

GONE = (404, 410)
_REDIRECTS = {301, 302, 303, 307, 308}
_UNKNOWN_BLOG = re.compile(r"/typo/?\?subdomain=|/wp-signup\.php\?new=")
_PUNCTUATION = "!#$%&'()*+,/:;=?@[]"


def redirect_target(capture: Capture) -> str | None:
    """The absolute URL that a response redirects to, if it does. It need not be a valid one."""
    if capture.status not in _REDIRECTS:
        return None
    locations = (value for name, value in capture.headers if name.lower() == "location")
    location = next(locations, "").strip()
    if not location:
        return None
    location = _decode_location(location).partition("#")[0].replace(" ", "%20")
    try:
        return urljoin(capture.url, location)
    except ValueError:
        return location


def is_unknown_blog(location: str) -> bool:
    """Whether this is where WordPress.com, or a multisite, sends a name that it does not have."""
    return bool(_UNKNOWN_BLOG.search(location))


def _decode_location(location: str) -> str:
    """Headers are read as Latin-1, but servers put raw UTF-8, or other bytes, in Location."""
    try:
        return location.encode("latin-1").decode("utf-8")
    except UnicodeEncodeError:
        return location
    except UnicodeDecodeError:
        return quote(location, safe=_PUNCTUATION, encoding="latin-1")
