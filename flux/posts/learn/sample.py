"""A page to learn from, the true values of its post, and whether an extraction agrees with them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from extract.fields.shown_dates import is_same_day
from extract.fields.source import Source
from extract.fields.titles import key
from extract.habits import Habits
from extract.markup.document import Document
from extract.model import Body, Post
from extract.page import extract_document
from extract.rules import load_rules


class Truth(NamedTuple):
    """A post's values as the API or a feed states them. A field is empty if it is not known."""

    title: str | None = None
    author: str | None = None
    date: str | None = None  # a feed's is mostly in UTC
    terms: tuple[str, ...] = ()  # as in a feed: the categories, and then the tags
    body: Body = ()


class SamplePage:
    """A parsed page with its true values. It caches the post that each set of habits gives."""

    def __init__(self, page: Document, url: str, truth: Truth, rules: Sequence[str] = ()) -> None:
        """`rules` are the user's extraction rules, in TOML."""
        self.page, self.url, self.truth, self._rules = page, url, truth, rules
        self._posts: dict[Habits, Post] = {}

    @cached_property
    def source(self) -> Source:
        return Source(self.page, self.url, load_rules(self._rules))

    def source_with(self, habits: Habits) -> Source:
        """The page as the extractor sees it with these habits."""
        return Source(self.page, self.url, load_rules([*self._rules, *habits.rules]), habits)

    def read(self, habits: Habits) -> Post:
        """What the real extractor gives with these habits."""
        if habits not in self._posts:
            rules = load_rules([*self._rules, *habits.rules])
            self._posts[habits] = extract_document(self.page, self.url, rules=rules, habits=habits)
        return self._posts[habits]


def agrees(field: str, post: Post, truth: Truth) -> bool | None:
    """Whether the post has the true value in `field`; None if the truth is not known."""
    if field in ("categories", "tags"):
        return _terms_agree(field, post, truth)
    found, true = getattr(post, field) or "", getattr(truth, field)
    if not true:
        return None
    if field == "date":
        return is_day_of(found, true)
    values = (found, *post.authors) if field == "author" else (found,)
    return any(key(value) == key(true) for value in values)


def is_day_of(found: str, true: str) -> bool:
    """Whether `found` names the day of the time `true`, on the blog's clock or in UTC."""
    if len(found) < len("YYYY-MM-DD"):
        return False
    time = datetime.fromisoformat(true)
    if time.utcoffset() and found.endswith("+00:00"):
        true = time.astimezone(UTC).isoformat()
    return is_same_day(true, found)


def _terms_agree(field: str, post: Post, truth: Truth) -> bool | None:
    """Compare with a feed's terms: the categories and then the tags, with nothing between them.

    A post has at least one category. Where the tags begin is known only if the categories agree.
    """
    terms = [key(term) for term in truth.terms]
    if not terms:
        return None
    categories, tags = set(map(key, post.categories)), set(map(key, post.tags))
    categories_agree = bool(categories) and categories == set(terms[: len(categories)])
    if field == "categories":
        return categories_agree
    if not categories_agree:
        return None
    return tags == set(terms[len(categories) :])
