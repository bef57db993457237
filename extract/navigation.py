"""The links that lead to a blog's posts, and from a post to the rest of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import unescape
from typing import Literal

from lxml import etree

from detect.address import split
from detect.urls import Place, UrlKind, classify, url_key
from extract.body import absolute
from extract.tree import Element

Slot = tuple[Literal["part", "comments"], int]

_PAGED_HREF = re.compile(
    r"""href=["']([^"'<>\s]{0,2000}?(?:page[-=]|/)\d{1,4}/?(?:[#?&][^"'<>\s]{0,200})?)["']"""
)
_COMMENT_PAGE = re.compile(r"/comment-page-(\d+)|[?&]cpage=(\d+)")
_PART = re.compile(r"/(\d+)/?(?=\?|$)|[?&]page=(\d+)")
_COMMENT_ID = re.compile(r"""id=["'](?:li-|div-)?comment-(\d{1,18})["']""")
_COMMENT_LINK = re.compile(r"#comment-(\d{1,18})$")
_NEIGHBOUR = re.compile(r"""<(?:a|link)\s[^<>]{0,2000}?rel=["'](?:prev|next)\b[^<>]{0,2000}>""")
_HREF = re.compile(r"""href=["']([^"']+)""")
_BODY_CLASS = re.compile(r"""<body\s[^>]{0,2000}?class=["']([^"']*)""", re.IGNORECASE)

ENTRIES = etree.XPath(
    "/html/body//*[(self::article or contains(@class, 'type-post') or contains(@class, 'hentry')"
    " or starts-with(@id, 'post-')) and not(contains(@class, 'type-page'))]"
)
_PERMALINKS = etree.XPath(
    ".//a[contains(@rel, 'bookmark') or contains(@class, 'more-link') or .//time or parent::time"
    " or parent::h1 or parent::h2 or parent::h3 or h2 or h3 or contains(../@class, 'title')]/@href"
)
_TITLE = etree.XPath(
    ".//*[contains(@class, 'entry-title') or contains(@class, 'post-title')]/a/@href"
)
_LOOKALIKES = (UrlKind.ATTACHMENT, UrlKind.ARCHIVE, UrlKind.TERM, UrlKind.TRAP)
_LINKS = etree.XPath(".//a/@href | .//option/@value | .//link[@rel='next']/@href")
_LINKS_OUTSIDE_MENUS = etree.XPath(
    "//a[not(ancestor::nav or contains(../@class, 'menu-item')"
    " or contains(../@class, 'page_item'))]/@href"
)


@dataclass(frozen=True, slots=True)
class Listing:
    posts: list[str]
    pages: list[Place]  # further pages of this or another listing
    months: list[str]
    entries: bool  # the posts are those of marked entries, not just any links


def body_classes(html: str) -> frozenset[str]:
    found = _BODY_CLASS.search(html)
    return frozenset(found[1].split() if found else ())


def comment_ids(html: str) -> set[int]:
    return set(map(int, _COMMENT_ID.findall(html)))


def linked_comment(url: str) -> int | None:
    """The id of the comment that a link leads to."""
    found = _COMMENT_LINK.search(url)
    return int(found[1]) if found else None


def further_pages(html: str, post_url: str) -> dict[Slot, str]:
    """The other parts and comment pages of a post that one of its pages links to."""
    key, here = url_key(post_url), comment_ids(html)
    pages: dict[Slot, str] = {}
    shown: set[Slot] = {("part", 1)}
    for href in dict.fromkeys(_PAGED_HREF.findall(html)):
        url = (absolute(unescape(href), post_url) or "").partition("#")[0]
        if "replytocom" not in url and (slot := _slot(url, key)):
            pages.setdefault(slot, url)
            if slot[0] == "comments" and linked_comment(href) in here:  # a comment's link to itself
                shown.add(slot)
    return {slot: url for slot, url in pages.items() if slot not in shown}


def part_url(post_url: str, number: int) -> str:
    if "?" in post_url:
        return f"{post_url}&page={number}"
    return f"{post_url}{number}/" if post_url.endswith("/") else f"{post_url}/{number}"


def is_part(html: str, number: int) -> bool:
    return f"single-paged-{number}" in body_classes(html)


def locate(url: str, html: str, post_id: int | None) -> tuple[str, Slot | None]:
    """The permalink of the post that a page shows, and which of its further pages this is.

    A permalink may itself end in a number, so the page has the last word on what is a part.
    """
    comments = _COMMENT_PAGE.search(url)
    url, part_number = _COMMENT_PAGE.sub("", url), 1
    if part := _PART.search(url):
        number = int(part[1] or part[2])
        untold = "single" not in body_classes(html) and number != post_id and number < 50
        if untold or is_part(html, number):
            url, part_number = url[: part.start()] + url[part.end() :], number
    if comments:
        return url, ("comments", int(comments[1] or comments[2]))
    return url, ("part", part_number) if part_number > 1 else None


def _slot(url: str, post_key: str) -> Slot | None:
    comments = _COMMENT_PAGE.search(url)
    url = _COMMENT_PAGE.sub("", url)
    part = None if url_key(url) == post_key else _PART.search(url)
    if url_key(url[: part.start()] + url[part.end() :] if part else url) != post_key:
        return None
    if comments:
        return "comments", int(comments[1] or comments[2])
    return ("part", int(part[1] or part[2])) if part else None


def neighbours(html: str, url: str, blog: str) -> list[str]:
    """The previous and the next post."""
    tags = (_HREF.search(tag) for tag in _NEIGHBOUR.findall(html))
    return _posts(_places((unescape(found[1]) for found in tags if found), url, blog))


def read_listing(page: Element, url: str, blog: str) -> Listing:
    """Where a home page, a page of older posts or a month's page leads."""

    def places(links: etree.XPath, scope: Element) -> Iterator[Place]:
        return _places(links(scope), url, blog)

    posts = []
    for entry in ENTRIES(page):
        titled = [p.url for p in places(_PERMALINKS, entry) if p.kind == UrlKind.POST_PART]
        titled += _posts(places(_PERMALINKS, entry))  # /category/12/ only looks like a part
        posts += _misleading_title(entry, url, blog) or titled or _posts(places(_LINKS, entry))
    everything = list(places(_LINKS, page))
    return Listing(
        posts=list(dict.fromkeys(posts or _posts(places(_LINKS_OUTSIDE_MENUS, page)))),
        entries=bool(posts),
        pages=[p for p in everything if p.number and p.kind in (UrlKind.LISTING, UrlKind.ARCHIVE)],
        months=[p.url for p in everything if p.kind == UrlKind.ARCHIVE and not p.number],
    )


def _misleading_title(entry: Element, url: str, blog: str) -> list[str]:
    """A post's permalink that looks like something else, as /art/print/ or /events/today/ do."""
    for href in _TITLE(entry)[:1] if "type-post" in entry.get("class", "").split() else ():
        target = (absolute(href, url) or "").partition("#")[0]
        place = classify(target, blog)
        cut = place.kind == UrlKind.POST and split(target).segments != split(place.url).segments
        if cut or place.kind in _LOOKALIKES:
            return [target]
    return []


def entry_links(entry: Element, url: str) -> list[str]:
    """Where the title and the date of an entry in a listing lead."""
    return [target for href in _PERMALINKS(entry) if (target := absolute(href, url))]


def _places(hrefs: Iterable[str], url: str, blog: str) -> Iterator[Place]:
    for href in dict.fromkeys(map(str, hrefs)):
        if not href.startswith("#") and (target := absolute(href, url)):
            yield classify(target, blog)


def _posts(places: Iterable[Place]) -> list[str]:
    return [place.url for place in places if place.kind == UrlKind.POST]
