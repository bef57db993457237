"""What one response says of others by `noindex` or a TDM reservation, outside any corpus."""

import re
from collections.abc import Callable
from typing import Any

from detect.address import split
from detect.response import examine
from detect.urls import belongs_to, classify, host_key, url_key
from extract.lists import navigation
from extract.markup.document import Document
from flux.responses.capture import Capture
from flux.responses.opt_out import TdmRule, is_reserved, read_opt_out, read_tdmrep

TDMREP_PATH = "/.well-known/tdmrep.json"

Wish = tuple[str, Any]  # its kind, and what it covers

_MAY_OPT_OUT = re.compile(rb"<meta[^>]*?(?:noindex|\bnone\b|tdm-reservation)", re.IGNORECASE)


def read_wishes(capture: Capture, *, keep_tdm_reserved: bool) -> tuple[bool, list[Wish]]:
    """Whether a response is closed to mining, and what it says of other responses."""
    if capture.url.endswith(TDMREP_PATH):
        rules = [(rule.location, rule.reserved) for rule in read_tdmrep(capture)]
        return False, [("tdmrep", rules)] if rules and not keep_tdm_reserved else []
    has_header = capture.header("x-robots-tag") or capture.header("tdm-reservation")
    if capture.status != 200 or not (has_header or _MAY_OPT_OUT.search(capture.body)):
        return False, []
    page = Document(capture.body, capture.content_type)
    opt_out = read_opt_out(capture, page)
    is_covered = opt_out.tdm_reserved and not keep_tdm_reserved
    blog = examine(capture.url, capture.status, capture.headers, capture.body).blog
    if opt_out.noindex and not is_covered:
        # As in a build, a post's first page speaks for its parts and comment pages.
        _, post_id = navigation.page_kind(page)
        is_covered = not (blog and navigation.locate(capture.url, page, post_id)[1])
    if not is_covered:
        overrides_tdmrep = not read_opt_out(capture, page, [TdmRule("/", True)]).tdm_reserved
        return False, [("unreserved", None)] if overrides_tdmrep else []
    if blog and url_key(blog) == url_key(capture.url):
        return True, [("blog", blog)]
    return True, [("post", None)] if blog else []  # the API may give the same post


def wish_key(url: str, kind: str) -> str:
    """Under what to keep a wish that the response for `url` states."""
    return host_key(url) if kind in ("blog", "tdmrep") else url_key(url)


def is_closed(url: str, stated: Callable[[str, str], list[Any]]) -> bool:
    """Whether other responses close this URL. `stated` gives the wishes for a key and a kind."""
    host, key = host_key(url), url_key(url)
    if not host:
        return False
    permalink = classify(url, split(url).folder(0)).post_url or url
    if stated(key, "post") or stated(url_key(permalink), "post"):
        return True
    if any(belongs_to(url, blog) for blog in stated(host, "blog")):
        return True
    files = ([TdmRule(*rule) for rule in rules] for rules in stated(host, "tdmrep"))
    return any(is_reserved(url, rules) for rules in files) and not stated(key, "unreserved")
