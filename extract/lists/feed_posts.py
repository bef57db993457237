"""Posts that are made of their feed entries, and the note by which a crawl vouches for them.

A feed alone cannot show that an entry is the whole post, or that its page does not opt out. So an
entry becomes a post only if the archive holds a note that names it. The note is a feed itself,
so a removal takes a post out of it as out of any other.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields

from lxml import etree

from extract.body.convert import convert_markup, plain_text
from extract.dates.parse import read_date
from extract.fields.names import split_names
from extract.lists.syndication import FeedEntry, parse_xml
from extract.markup.text import one_line, printable_url
from extract.model import Post
from extract.rules import RuleSet

_EXPLANATION = (
    "Written by flux, not sent by the blog: these posts are taken from their feed entries, since "
    "sample pages gave the same records. The values are those of listings, sitemap and samples."
)
OF_THE_BLOG = ("blog_title", "licence", "declared_language")


@dataclass(frozen=True, slots=True, kw_only=True)
class NotedPost:
    """What a post has beyond its feed entry."""

    link: str
    digest: str  # of the entry that was checked
    post_id: int
    category_count: int  # the entry's other terms are tags
    date: str | None
    modified: str | None = None
    blog_title: str | None = None
    licence: str | None = None
    declared_language: str | None = None


def digest_of(entry: FeedEntry) -> str:
    told = (entry.title or "", entry.author or "", entry.markup or "", *entry.terms)
    return hashlib.blake2b("\0".join(told).encode(), digest_size=8).hexdigest()


def read_entry(entry: FeedEntry, rules: RuleSet | None = None) -> Post:
    """All that the entry alone gives. Raises `Unreadable`."""
    link, author = printable_url(entry.permalink), plain_text(entry.author or "") or None
    body, links, reason, reblog_of = convert_markup(entry.markup or "", link, rules)
    drop, detail = reason or (None, None)
    return Post(
        url=link,
        canonical_url=link,
        title=plain_text(entry.title or "") or None,
        author=author,
        authors=tuple(split_names(author)) if author else (),
        body=body,
        links=links,
        reblog_of=reblog_of,
        drop=drop,
        drop_detail=detail,
    )


def terms_of(entry: FeedEntry) -> tuple[str, ...]:
    return tuple(map(plain_text, entry.terms))


def noted_fields(noted: NotedPost, terms: tuple[str, ...]) -> dict[str, object]:
    """The fields of the post that `read_entry` leaves empty."""
    own = {name: getattr(noted, name) for name in ("post_id", "date", "modified", *OF_THE_BLOG)}
    count = noted.category_count
    return own | {"categories": terms[:count], "tags": terms[count:]}


def write_note(blog: str, posts: Iterable[NotedPost]) -> bytes:
    root = etree.Element("rss", version="2.0")
    channel = etree.SubElement(root, "channel")
    etree.SubElement(channel, "description").text = _EXPLANATION
    for post in posts:
        item = etree.SubElement(channel, "item")
        for name, value in (asdict(post) | {"guid": f"{blog}?p={post.post_id}"}).items():
            if value is not None:
                etree.SubElement(item, name).text = str(value)
    return etree.tostring(root, encoding="utf-8")


def read_note(content: bytes) -> Iterator[NotedPost]:
    """Raises `ValueError` if it is not as flux writes it."""
    if not (document := parse_xml(content)):
        raise ValueError("the note of the posts that are taken from the feed is no XML")
    for item in document[0].iter("item"):
        text = {f.name: one_line(item.findtext(f.name) or "") for f in fields(NotedPost)}
        yield NotedPost(
            link=text["link"],
            digest=text["digest"],
            post_id=int(text["post_id"][:18]),
            category_count=int(text["category_count"]),
            date=read_date(text["date"]),
            modified=read_date(text["modified"]),
            **{name: text[name] or None for name in OF_THE_BLOG},
        )
