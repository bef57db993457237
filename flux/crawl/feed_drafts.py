"""What a post's record would be without its page. No text is kept, since a blog has much of it."""

import re
import sys
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, Self

from extract.body.withheld import is_cut
from extract.dates.parse import read_date
from extract.fields.titles import is_placeholder, key
from extract.lists.feed_posts import NotedPost, digest_of, read_entry, terms_of
from extract.lists.listed_posts import ListedPost
from extract.lists.syndication import FeedEntry, read_time
from extract.markup.tree import Unreadable
from extract.model import Post, inline_text

UNKNOWN = "?"  # a date that only the page can give

_TAG = re.compile(r"<([a-zA-Z][\w:-]{0,40})")
_CLASSES = re.compile(r"""\sclass=["']([^"'<>]{0,500})""")
_SIGNS = ("[", "style=", "hidden", "creativecommons.org", "@")


def text_hash(post: Post) -> int:
    return hash((post.body, post.links))


@dataclass(frozen=True, slots=True, kw_only=True)
class EntryDraft:
    post: Post  # without body and links
    text: int  # their hash
    size: int
    digest: str
    terms: tuple[str, ...]
    published: datetime
    comments: int | None  # WordPress states no number if there are none and they are closed
    traits: frozenset[str]  # what in it a page may show otherwise

    @classmethod
    def of(cls, entry: FeedEntry) -> Self | None:
        """None if the entry is plainly not enough."""
        if not (entry.whole and entry.markup and entry.published) or "<" in (entry.title or ""):
            return None
        try:
            post, terms = read_entry(entry), terms_of(entry)
        except Unreadable:
            return None
        if post.drop or not (post.body and post.title and post.author):
            return None
        headings = (inline_text(block) for block in post.body if block.kind == "heading")
        if is_placeholder(post.title) or key(post.title) in map(key, headings):
            return None
        traits = _markup_traits(entry.markup) | {f"by {post.author}"}
        traits |= {"ends in an ellipsis"} if is_cut(post.body) else set()
        traits |= {f"term with {sign}" for sign in re.findall(r"[^\w ]", "".join(terms))}
        return cls(
            post=replace(post, body=(), links=()),
            text=text_hash(post),
            size=len(entry.markup),
            digest=digest_of(entry),
            terms=terms,
            published=entry.published,
            comments=entry.comments,
            traits=frozenset(map(sys.intern, traits)),
        )


def _markup_traits(markup: str) -> set[str]:
    classes = re.sub(r"\d+", "", " ".join(_CLASSES.findall(markup))).split()
    signs = {sign for sign in _SIGNS if sign in markup}
    return {*(f"<{tag}" for tag in _TAG.findall(markup)), *(f".{c}" for c in classes), *signs}


class PostDraft(NamedTuple):
    entry: EntryDraft
    noted: NotedPost  # without dates
    forms: dict[str, tuple[str | None, ...]]  # of each date, the ways in which a page may give it
    traits: frozenset[str]

    @classmethod
    def of(cls, entry: EntryDraft, listed: ListedPost, lastmod: str) -> Self | None:
        """None if entry and listing leave a doubt."""
        link = entry.post.url or ""
        count = listed.count_categories(entry.terms)
        date = listed.local_date(entry.published, link)
        if count is None or not date or "post-password-required" in listed.classes:
            return None
        changed = read_time(lastmod)
        is_edited = bool(changed and changed > entry.published)
        mapped = read_date(lastmod) or UNKNOWN
        forms = {
            "date": (date, date[:10]),
            "modified": (
                listed.modified,
                None,
                mapped,
                mapped if is_edited or not changed else None,
            ),
        }
        noted = NotedPost(
            link=link, digest=entry.digest, post_id=listed.post_id, category_count=count, date=None
        )
        dating = f"dated {len(date)} {date.endswith('+00:00')} {is_edited} {bool(listed.modified)}"
        return cls(entry, noted, forms, entry.traits | {dating, *map(sys.intern, listed.traits)})
