"""Sitemaps and feeds: which posts a blog says it has, and when they changed."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import pairwise

from lxml import etree

from extract.model import Provenance

MAX_BYTES = 52_428_800  # the sitemap protocol's own limit

_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]")
_DECLARATION = re.compile(rb"<\?xml[ ][^>]{0,200}\?>")
_LOOSE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#x?[0-9a-fA-F]+);)", re.DOTALL
)
_ITEM_START = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|<(?:item|entry)[\s>]", re.DOTALL)
_MOST_ITEMS = 2000  # of a damaged feed that are parsed alone
_KNOWN_ZONE = re.compile(r"(?:[+-]\d\d:?\d\d|\dZ| (?:Z|GMT|UTC?|[ECMP][SD]T))$", re.I)  # RFC 822
_TRACKING = re.compile(r"[?&]utm_.*")
_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
_COMMENT_COUNT = (
    "{http://purl.org/rss/1.0/modules/slash/}comments",
    "{http://purl.org/syndication/thread/1.0}total",
)


@dataclass(frozen=True, slots=True)
class Sitemap:
    is_index: bool
    entries: dict[str, str]  # URL: its lastmod, or nothing
    whole: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedEntry:
    url: str
    author: str | None
    published: datetime | None
    updated: datetime | None
    markup: str | None  # the whole post, or its first part; None in a feed of summaries
    comments: int | None
    is_local: bool = False  # the feed gives no known zone, so `published` is not truly UTC
    title: str | None = None
    terms: tuple[str, ...] = ()  # the categories, and then the tags
    whole: bool = True  # else it is cut or garbled, and may lack anything
    origin: Provenance | None = None  # set by whoever knows where the feed is archived

    @property
    def permalink(self) -> str:
        return _TRACKING.sub("", self.url.partition("#")[0])


def parse_xml(content: bytes) -> tuple[etree._Element, bool] | None:
    """The root of a sitemap or feed, and whether it was all there.

    Whatever precedes the root is cut off: PHP warnings, but also any DTD, so that no entity is
    ever defined, expanded or fetched.
    """
    if content.startswith(b"\x1f\x8b"):
        try:
            content = zlib.decompressobj(31).decompress(content, MAX_BYTES)
        except zlib.error:
            return None
    if not (start := _ROOT.search(content, 0, 1 << 16)):
        return None
    declaration = _DECLARATION.search(content, 0, start.start())
    document = _LOOSE_AMPERSAND.sub(
        lambda found: found[1] or b"&amp;", content[start.start() : MAX_BYTES]
    )
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring((declaration[0] if declaration else b"") + document, parser)
    except etree.XMLSyntaxError:
        return None
    faults = [e for e in parser.error_log if e.type_name != "ERR_DOCUMENT_END"]
    return None if root is None else (root, not any(e.level_name == "FATAL" for e in faults))


def read_sitemap(content: bytes) -> Sitemap | None:
    root, whole = parse_xml(content) or (None, False)
    if root is None or not str(root.tag).endswith(("urlset", "sitemapindex")):
        return None
    entries = {_text(e, "{*}loc"): _text(e, "{*}lastmod") for e in root.iterchildren("{*}*")}
    entries.pop("", None)
    return Sitemap(str(root.tag).endswith("sitemapindex"), entries, whole)


def read_feed(content: bytes) -> list[FeedEntry] | None:
    """The entries of an RSS or Atom feed; None if this is no feed."""
    root, whole = parse_xml(content) or (None, False)
    if root is None or not str(root.tag).endswith(("rss", "feed", "RDF")):
        return None
    entries = _entries(root, whole)
    if whole:
        return entries
    # The parser does not find back after a damaged item, so each is given to it alone.
    alone = [entry for feed in _one_feed_per_item(content) for entry in _entries(*feed)]
    return alone if len(alone) >= len(entries) else entries


def _entries(root: etree._Element, whole: bool) -> list[FeedEntry]:
    return [_entry(item, whole) for item in root.iter("{*}item", "{*}entry") if entry_url(item)]


def _one_feed_per_item(content: bytes) -> Iterator[tuple[etree._Element, bool]]:
    """Each item, parsed within the feed's own root, which declares the namespaces."""
    root = _ROOT.search(content, 0, 1 << 16)
    if not root:
        return
    opening = content[: content.find(b">", root.start()) + 1]
    end_of_root = b"</%s>" % root[0][1:-1]
    marks = _ITEM_START.finditer(content, len(opening), MAX_BYTES)
    starts = [mark.start() for mark in marks if not mark[1]]
    for start, following in pairwise([*starts[:_MOST_ITEMS], len(content)]):
        end = max(content.rfind(tag, start, following) for tag in (b"</item>", b"</entry>"))
        item = content[start : content.index(b">", end) + 1 if end > 0 else following]
        parsed = parse_xml(opening + item + end_of_root)
        if parsed:
            yield parsed


def entry_url(item: etree._Element) -> str:
    for link in item.iterchildren("{*}origLink"):  # FeedBurner's own links only redirect
        return (link.text or "").strip()
    for link in item.iterchildren("{*}link"):
        if link.get("rel", "alternate") == "alternate":
            return (link.get("href") or link.text or "").strip()
    return ""


def _entry(item: etree._Element, whole: bool) -> FeedEntry:
    count = _text(item, *_COMMENT_COUNT)
    published = _text(item, "{*}pubDate", "{*}published")
    return FeedEntry(
        url=entry_url(item),
        author=_text(item, "{*}creator", "{*}author/{*}name") or None,
        published=read_time(published),
        is_local=not _KNOWN_ZONE.search(published),
        updated=read_time(_text(item, "{*}updated")),
        markup=_text(item, _CONTENT, "{http://www.w3.org/2005/Atom}content") or None,
        comments=int(count) if re.fullmatch("[0-9]{1,9}", count) else None,
        title=_text(item, "{*}title") or None,
        terms=tuple(term.get("term") or term.text or "" for term in item.iterfind("{*}category")),
        whole=whole,
    )


def _text(element: etree._Element, *paths: str) -> str:
    return next((text for path in paths if (text := (element.findtext(path) or "").strip())), "")


def read_time(text: str) -> datetime | None:
    """A time as ISO 8601, RSS or HTTP writes it."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            time = parse(text)
        except (ValueError, OverflowError):
            continue
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None
