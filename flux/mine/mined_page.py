"""A response as workers see it, decoded and parsed at most once."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from urllib.parse import urljoin

from detect.api import parse_api_url
from extract.lists.rest import read_items, rendered, robots_directives
from extract.markup.decode import decode
from extract.markup.tree import Element, parse
from flux.responses.capture import Capture
from flux.warc.reader import is_url

_HTML_START = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)


class MinedPage:
    """One response. All workers share it, so none may change its tree."""

    def __init__(
        self, capture: Capture, blog: str | None = None, *, is_opted_out: bool = False
    ) -> None:
        self.url = capture.url
        self.status = capture.status
        self.truncated = capture.truncated is not None
        self.headers = capture.headers
        self.body = capture.body
        self.time = capture.time
        self._capture = capture
        self.api_blog = blog  # for a post out of an answer of the REST API
        self.is_opted_out = is_opted_out  # no worker gets such a page

    @cached_property
    def media_type(self) -> str:
        stated = re.split("[;,]", self._capture.content_type)[0].strip().lower()
        return stated or ("text/html" if _HTML_START.search(self.body, 0, 4096) else "")

    @cached_property
    def text(self) -> str:
        """The body as characters, markup included."""
        return decode(self.body, self._capture.content_type)

    @cached_property
    def tree(self) -> Element:
        """The lxml `html` element."""
        return parse(self.text)

    @cached_property
    def base(self) -> str:
        """The URL that relative links start from."""
        stated = next(filter(None, (base.get("href") for base in self.tree.iter("base"))), "")
        try:
            base = urljoin(self.url, stated.strip())
        except ValueError:
            base = self.url
        return (base if is_url(base) else self.url).partition("#")[0]


def lists_posts(url: str) -> bool:
    """Whether `url` asks WordPress's REST API for posts."""
    request = parse_api_url(url) if "posts" in url else None
    return request is not None and request[1] == "wp/v2/posts"


def pages_in(capture: Capture) -> Iterator[MinedPage]:
    """The response itself, and each post in it if it comes from the REST API.

    A corpus that was built through the API holds no other HTML of its posts.
    """
    yield MinedPage(capture)
    request = parse_api_url(capture.url) if lists_posts(capture.url) else None
    if request is None:
        return
    for item in read_items(capture.body) or ():
        link = rendered(item, "link").encode(errors="ignore").decode()
        if is_url(link):
            body = f"<html><body>{rendered(item, 'content')}".encode(errors="ignore")
            headers = (("Content-Type", "text/html; charset=utf-8"),)
            post = replace(capture, url=link, headers=headers, body=body)
            says_noindex = "noindex" in (robots_directives(item) or ())
            yield MinedPage(post, request[0], is_opted_out=says_noindex)
