"""The links that lead to a blog's posts, and from a post to the rest of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from lxml import etree

from detect.address import split
from detect.post_pages import cut_comment_page, cut_part, cut_reply, is_numbered, linked_comment
from detect.urls import Place, UrlKind, classify, url_key
from extract.body.convert import absolute
from extract.fields.kinds import kind_by_classes
from extract.markup.document import Document
from extract.markup.tree import Element

Slot = tuple[Literal["part", "comments"], int]

_COMMENT_ID = re.compile(r"(?:li-|div-)?comment-([0-9]{1,18})")
_POST_CLASS = re.compile(r"(?:^| )post-([0-9]{1,18})(?: |$)")
_POSTID_CLASS = re.compile(r"postid-([0-9]{1,18})")
_THEME_FOLDER = re.compile(rb"/wp-content/themes/(?:pub/)?([\w.-]+)/")
_DEFAULT_THEME = re.compile(rb"twenty[a-z]+|default|classic")
_DIGIT = re.compile("[0-9]")
_ALTERNATES = etree.XPath("//link[@hreflang and contains(@rel, 'alternate')]")
_IDS = etree.XPath("/descendant::*/@id", smart_strings=False)
_HREFS = etree.XPath("/descendant::*/@href", smart_strings=False)
_WITH_REL = etree.XPath("/descendant::*/@rel/parent::*[self::a or self::link]")
_BLOCK_ROOT = etree.XPath("/descendant::div/@class[contains(., 'wp-site-blocks')]")

# A test of the attributes is several times as fast as one of their elements.
ENTRIES = etree.XPath(
    "(/html/body/descendant::article | /html/body/descendant::*/@id[starts-with(., 'post-')]/.."
    " | /html/body/descendant::*/@class[contains(., 'type-post') or contains(., 'hentry')]/..)"
    "[not(contains(@class, 'type-page'))]"
)
_PERMALINKS = etree.XPath(
    ".//a[contains(@rel, 'bookmark') or contains(@class, 'more-link') or .//time or parent::time"
    " or parent::h1 or parent::h2 or parent::h3 or h2 or h3 or contains(../@class, 'title')]/@href"
)
_TITLE = etree.XPath(
    ".//*[contains(@class, 'entry-title') or contains(@class, 'post-title')]/a/@href"
)
_OWN_ADDRESSES = etree.XPath("(//a[contains(@rel, 'bookmark')] | //link[@rel='canonical'])/@href")
_LOOKALIKES = (UrlKind.ATTACHMENT, UrlKind.ARCHIVE, UrlKind.TERM, UrlKind.TRAP)
_LINKS = etree.XPath(
    "descendant::a/@href | descendant::option/@value | descendant::link[@rel='next']/@href",
    smart_strings=False,
)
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


def has_block_theme(page: Document) -> bool:
    return bool(_BLOCK_ROOT(page.root))


def surely_links_parts(page: Document) -> bool:
    """Whether the theme is a classic one of WordPress's own, which all link to a post's parts."""
    themes = set(_THEME_FOLDER.findall(page.markup))
    is_default = bool(themes) and all(map(_DEFAULT_THEME.fullmatch, themes))
    return is_default and not has_block_theme(page)


def is_themed(page: Document) -> bool:
    """Whether WordPress made the page. An error page with status 200 is often the server's."""
    return bool(page.classes) or b"/wp-content/" in page.markup


def comment_ids(page: Document) -> set[int]:
    return {int(found[1]) for found in map(_COMMENT_ID.fullmatch, _IDS(page.root)) if found}


def further_pages(page: Document, post_url: str) -> dict[Slot, str]:
    """The other parts and comment pages of a post that one of its pages links to."""
    key = url_key(post_url)
    path_key = key.partition("?")[0]  # which spares a closer look at the links to each month
    pages: dict[Slot, str] = {}
    by_comment: dict[int | None, Slot] = {}
    hrefs = map(str.strip, _HREFS(page.root))
    for href in dict.fromkeys(filter(is_numbered, hrefs)):
        url = (absolute(href, post_url) or "").partition("#")[0]
        if url_key(url).startswith(path_key) and (slot := _slot(url, key)):
            pages.setdefault(slot, url)
            if slot[0] == "comments":
                by_comment[linked_comment(href)] = slot
    # A comment's link to itself leads to the page at hand.
    shown = {by_comment.get(comment) for comment in comment_ids(page)} if by_comment else set()
    return {slot: url for slot, url in pages.items() if slot not in shown and slot != ("part", 1)}


def is_part(page: Document, number: int) -> bool:
    return not {f"single-paged-{number}", f"paged-{number}"}.isdisjoint(page.classes)


def locate(url: str, page: Document, post_id: int | None) -> tuple[str, Slot | None]:
    """The permalink of the post that a page shows, and which of its further pages this is.

    A permalink may itself end in a number, so the page has the last word on what is a part.
    """
    url, comments = cut_comment_page(url)
    slot: Slot | None = None
    permalink, part = cut_part(url)
    if part is not None:
        untold = "single" not in page.classes and part != post_id and part < 50
        if untold or is_part(page, part) or _names_as_permalink(page, permalink):
            url, slot = permalink, ("part", part) if part > 1 else None
    return url, slot if comments is None else ("comments", comments)


def _names_as_permalink(page: Document, url: str) -> bool:
    """Whether the page gives `url` as its post's address. Some give the home page for any post."""
    if classify(url, split(url).folder(0)).kind != UrlKind.POST:
        return False
    hrefs = (*_OWN_ADDRESSES(page.root), *_TITLE(page.root))
    return any(url_key(absolute(href, url) or "") == url_key(url) for href in hrefs)


def _slot(url: str, post_key: str) -> Slot | None:
    if cut_reply(url)[1] is not None:
        return None
    url, comments = cut_comment_page(url)
    url, part = (url, None) if url_key(url) == post_key else cut_part(url)
    if url_key(url) != post_key:
        return None
    if comments is not None:
        return "comments", comments
    return None if part is None else ("part", part)


def neighbours(page: Document, url: str, blog: str) -> list[str]:
    """The previous and the next post."""
    links = _WITH_REL(page.root)
    adjacent = (a for a in links if {"prev", "next"} & set(a.get("rel", "").lower().split()))
    return _posts(_places(filter(None, (a.get("href") for a in adjacent)), url, blog))


def numbered_entries(page: Document, url: str, blog: str) -> dict[int, str]:
    """The id and permalink of each entry that WordPress itself marks as a post."""
    return {number: link for number, link, _ in marked_entries(page, url, blog)}


def marked_entries(page: Document, url: str, blog: str) -> Iterator[tuple[int, str, Element]]:
    for entry in ENTRIES(page.root):
        classes = entry.get("class", "")
        if "type-post" in classes.split() and (number := _POST_CLASS.search(classes)):
            links = _posts(_places([*_TITLE(entry), *_PERMALINKS(entry)], url, blog))
            yield from ((int(number[1]), link, entry) for link in links[:1])


def translations(page: Document, url: str) -> dict[str, str]:
    """The address of this page in each language but its own, by `hreflang`."""
    own = _language(page.root.get("lang", ""))
    found: dict[str, str] = {}
    for link in _ALTERNATES(page.root):
        language, target = _language(link.get("hreflang")), absolute(link.get("href", ""), url)
        if target and language not in (own, "x", "") and url_key(target) != url_key(url):
            found.setdefault(language, target)
    return found


def _language(tag: str) -> str:
    return re.split("[-_]", tag.strip().lower())[0]


def page_kind(page: Document) -> tuple[str, int | None]:
    """What the body's classes call a page, and its id.

    The kind is a post type, `page`, `attachment`, `home` or `listing`; empty if they do not tell.
    """
    ids = (found[1] for found in map(_POSTID_CLASS.fullmatch, page.classes) if found)
    post_id = next(map(int, ids), None)
    if "single" not in page.classes and (names := {"home", "blog"} & set(page.classes)):
        return max(names).replace("blog", "listing"), None
    kind = kind_by_classes(page.classes)
    return "" if kind is None else kind.removeprefix("post type ") or "post", post_id


def read_listing(page: Element, url: str, blog: str) -> Listing:
    """Where a home page, a page of older posts or a month's page leads."""

    def places(links: etree.XPath, scope: Element) -> Iterator[Place]:
        return _places(links(scope), url, blog)

    posts = []
    for entry in ENTRIES(page):
        titled = [p.url for p in places(_PERMALINKS, entry) if p.kind == UrlKind.POST_PART]
        titled += _posts(places(_PERMALINKS, entry))  # /category/12/ only looks like a part
        posts += _misleading_title(entry, url, blog) or titled or _posts(places(_LINKS, entry))
    # Pages and months have a number, which spares classifying most of the menus and tag clouds.
    everything = list(_places(filter(_DIGIT.search, _LINKS(page)), url, blog))
    return Listing(
        posts=list(dict.fromkeys(posts or _posts(places(_LINKS_OUTSIDE_MENUS, page)))),
        entries=bool(posts),
        pages=[p for p in everything if p.number and p.kind in (UrlKind.LISTING, UrlKind.ARCHIVE)],
        months=[p.url for p in everything if p.kind == UrlKind.ARCHIVE and not p.number],
    )


def search_hits(page: Document, url: str, blog: str) -> list[str] | None:
    """The posts on a page of search results; None if the blog sent its front page instead."""
    if "search" not in page.classes and {"home", "blog"} & set(page.classes):
        return None
    if "search-no-results" in page.classes:  # which may suggest other posts
        return []
    listing = read_listing(page.root, url, blog)
    # Early themes mark no entries, but set the hits in headings, unlike the sidebar's links.
    return listing.posts if listing.entries else _posts(_places(_PERMALINKS(page.root), url, blog))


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
