"""Posts as the feed and the listings describe them, ready to be compared with their pages.

Texts are kept only as hashes, since a whole blog's candidates are in memory at once.
"""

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
# Signs of shortcodes, hidden text, licences and mail addresses, which a page may show otherwise.
_SPECIAL_TEXT = ("[", "style=", "hidden", "creativecommons.org", "@")


def text_hash(post: Post) -> int:
    """A hash of the post's body and links, valid within this process only."""
    return hash((post.body, post.links))


@dataclass(frozen=True, slots=True, kw_only=True)
class EntrySummary:
    """A feed entry, reduced to what the trial compares."""

    post: Post  # without body and links
    text_hash: int  # of body and links
    size: int  # characters of markup
    digest: str  # by which extraction finds this version of the entry
    terms: tuple[str, ...]
    published: datetime
    comments: int | None  # WordPress states no number if there are none and they are closed
    traits: frozenset[str]  # features that a theme or plugin may treat specially

    @classmethod
    def of(cls, entry: FeedEntry) -> Self | None:
        """The entry's summary; None if the entry plainly cannot stand in for its page."""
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
        if is_cut(post.body):
            traits.add("ends in an ellipsis")
        traits |= {f"term with {sign}" for sign in re.findall(r"[^\w ]", "".join(terms))}
        return cls(
            post=replace(post, body=(), links=()),
            text_hash=text_hash(post),
            size=len(entry.markup),
            digest=digest_of(entry),
            terms=terms,
            published=entry.published,
            comments=entry.comments,
            traits=frozenset(map(sys.intern, traits)),
        )


def _markup_traits(markup: str) -> set[str]:
    """The markup's elements, classes and special text. Digits in classes are ids, and ignored."""
    elements = {f"<{tag}" for tag in _TAG.findall(markup)}
    class_names = re.sub(r"\d+", "", " ".join(_CLASSES.findall(markup))).split()
    classes = {f".{name}" for name in class_names}
    special = {text for text in _SPECIAL_TEXT if text in markup}
    return elements | classes | special


class FeedCandidate(NamedTuple):
    """A post that might be taken from the feed: its entry, joined with its listing."""

    entry: EntrySummary
    noted: NotedPost  # without dates
    # For `date` and `modified`: the values that the page may show. Each position stands for one
    # habit of themes, such as the day without the time. The trial finds the blog's habit.
    date_forms: dict[str, tuple[str | None, ...]]
    traits: frozenset[str]

    @classmethod
    def of(cls, entry: EntrySummary, listed: ListedPost, lastmod: str) -> Self | None:
        """The candidate; None if it has a password, or its terms or its day are in doubt."""
        link = entry.post.url or ""
        category_count = listed.count_categories(entry.terms)
        date = listed.local_date(entry.published, link)
        if category_count is None or not date or "post-password-required" in listed.classes:
            return None
        sitemap_time = read_time(lastmod)
        is_edited = bool(sitemap_time and sitemap_time > entry.published)
        sitemap_date = read_date(lastmod) or UNKNOWN
        date_forms = {
            "date": (date, date[:10]),
            "modified": (
                listed.modified,
                None,
                sitemap_date,
                sitemap_date if is_edited or not sitemap_time else None,
            ),
        }
        noted = NotedPost(
            link=link,
            digest=entry.digest,
            post_id=listed.post_id,
            category_count=category_count,
            date=None,
        )
        # Posts that are dated in different ways need samples of their own.
        is_utc = date.endswith("+00:00")
        dating = f"dated {len(date)} {is_utc} {is_edited} {bool(listed.modified)}"
        return cls(
            entry, noted, date_forms, entry.traits | {dating, *map(sys.intern, listed.traits)}
        )
