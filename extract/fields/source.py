"""A parsed page, with everything that the readers of its fields share."""

import re
from collections.abc import Iterator
from functools import cached_property

from detect.address import split, url_key
from detect.base import find_base
from detect.clues import Clue
from detect.post_pages import cut_part
from extract.body.convert import absolute
from extract.fields.head import Head
from extract.fields.saved_links import restore_links
from extract.habits import NO_HABITS, Habits
from extract.markup.document import Document
from extract.markup.element_index import Index
from extract.markup.scope import post_number
from extract.markup.text import one_line
from extract.markup.tree import Element
from extract.rules import RuleSet

_BODY_ID = re.compile(r"(?:postid|page-id|attachmentid)-(\d{1,18})", re.A)
_LINKED_ID = re.compile(r"(?:[?&](?:p|page_id)=|/wp/v2/(?:posts|pages)/)(\d{1,18})(?:$|[&#])", re.A)
_CLUES = {
    "https://api.w.org/": "api-link",
    "shortlink": "shortlink",
    "pingback": "xmlrpc-link",
    "edituri": "xmlrpc-link",
}
_FEEDS = ("application/rss+xml", "application/atom+xml")


class Source:
    def __init__(
        self, document: Document, url: str | None, rules: RuleSet, habits: Habits = NO_HABITS
    ) -> None:
        """Raises `Unreadable`."""
        if document.error:
            raise document.error
        if url:
            restore_links(document, url)
        self._document = document
        self.markup, self.root, self.classes = document.markup, document.root, document.classes
        self.url = url
        self.rules = rules
        self.habits = habits
        self.head = Head(self.root)
        self.index = Index(self.root, microdata=b"itemprop" in self.markup)

    @cached_property
    def base_url(self) -> str | None:
        """What relative links are resolved against."""
        return self.url or self.stated_url

    @cached_property
    def stated_url(self) -> str | None:
        """The address that the page gives for itself."""
        for href in (self.head.link("canonical"), self.head.first("og:url")):
            if href and (url := absolute(href, self.url)) and split(url).host:
                return url
        return None

    @cached_property
    def blog(self) -> str | None:
        """The base URL of the blog."""
        if not (url := self.base_url) or not split(url).host:
            return None
        api = self.head.link("https://api.w.org/")
        if api == f"{(origin := split(url).origin)}/wp-json/":  # the usual case, at little cost
            return f"{origin}/"
        hrefs = [(name, self.head.link(rel)) for rel, name in _CLUES.items()]
        if not api:
            feeds = (link for link in self.head.links["alternate"] if link.get("type") in _FEEDS)
            hrefs += [("feed-link", link.get("href", "")) for link in feeds]
        clues = [Clue(name, to) for name, href in hrefs if href and (to := absolute(href, url))]
        return find_base(url, clues)

    @cached_property
    def language(self) -> str | None:
        """The language tag, as the page declares it."""
        head = self.head
        tag = self._document.language or head.first("og:locale") or head.first("content-language")
        return one_line(tag[:35]) or None

    @cached_property
    def post_id(self) -> int | None:
        only = self.post_numbers[0] if not self.stated_id and len(self.post_numbers) == 1 else None
        return self.stated_id or only or None

    @cached_property
    def stated_id(self) -> int | None:
        """The id that the page gives as its own. A listing of one post gives none."""
        return next(filter(None, self._stated_ids()), None)

    def is_own_address(self, href: str) -> bool:
        """Whether a link leads to this very page, or to the permalink of its post."""
        target = None if "#" in href else absolute(href, self.base_url)
        urls = (self.url, self.url and cut_part(self.url)[0], self.stated_url)
        own = {url_key(url) for url in urls if url}
        return bool(href and target and url_key(target) in own)

    def _stated_ids(self) -> Iterator[int]:
        yield from (int(found[1]) for found in map(_BODY_ID.fullmatch, self.classes) if found)
        links = [*self.head.links["shortlink"], *self.head.links["alternate"]]
        hrefs = [*(link.get("href", "") for link in links), self.stated_url or "", self.url or ""]
        yield from (int(found[1]) for found in map(_LINKED_ID.search, hrefs) if found)
        for field in self.root.iter("input"):
            value = field.get("value", "") if field.get("name") == "comment_post_ID" else ""
            if re.fullmatch("[0-9]{1,18}", value):
                yield int(value)

    @cached_property
    def post_numbers(self) -> list[int]:
        """The ids of all posts that the page wraps as such."""
        wrappers = (*self.index.find(".hentry"), *self.index.find(".post"))
        return list(dict.fromkeys(n for n in map(post_number, wrappers) if n is not None))

    @cached_property
    def wrappers(self) -> list[Element]:
        """The elements that are marked with this post's id."""
        if self.post_id is None:
            return []
        name = f"post-{self.post_id}"
        return [*self.index.find(f".{name}"), *self.index.ids.get(name, ())]
