"""A page from which a blog's habits are learnt, and what the API or a feed says of its post."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from extract.fields.source import Source
from extract.habits import Habits
from extract.markup.document import Document
from extract.model import Body, Post
from extract.page import extract_document
from extract.rules import load_rules


class Truth(NamedTuple):
    """Empty where nothing is known."""

    title: str | None = None
    author: str | None = None
    date: str | None = None  # a feed's is mostly in UTC
    terms: tuple[str, ...] = ()  # as in a feed: the categories, and then the tags
    body: Body = ()


class SamplePage:
    def __init__(self, page: Document, url: str, truth: Truth, rules: Sequence[str] = ()) -> None:
        """`rules` are the user's."""
        self.page, self.url, self.truth, self._rules = page, url, truth, rules
        self._posts: dict[Habits, Post] = {}

    @cached_property
    def source(self) -> Source:
        return Source(self.page, self.url, load_rules(self._rules))

    def read(self, habits: Habits) -> Post:
        """What the real extractor gives with these habits."""
        if habits not in self._posts:
            rules = load_rules([*self._rules, *habits.rules])
            self._posts[habits] = extract_document(self.page, self.url, rules=rules, habits=habits)
        return self._posts[habits]
