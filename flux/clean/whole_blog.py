"""The cleaning that needs all the posts of a blog: its template, marks and languages.

All are learnt from small outlines of the posts, so an update need not read every text again.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

from extract.model import Post
from flux.clean.marks import BlogMarks, SiteMark, own_marks, with_marks
from flux.clean.single_post import clean_post
from flux.clean.template import BlockCounts, Template, block_keys
from flux.settings import Settings
from flux.text.language import likeliest_language

_USUAL = 0.1  # share of the posts, from which a language is one of the blog's own


class Outline(NamedTuple):
    """The hashes of a post's blocks, its own marks and its language. Empty for a dropped post."""

    blocks: list[bytes]
    marks: dict[str, str]
    language: str | None = None

    @classmethod
    def of(cls, post: Post) -> Self:
        if post.drop:
            return cls([], {})
        return cls(block_keys(post), own_marks(post), likeliest_language(post))


Outlines = Iterator[tuple[Outline, Callable[[], Post]]]  # each with a function to load its post


class BlogPatterns(NamedTuple):
    """What a blog's posts have in common: a template, the site's marks, and languages."""

    template: Template = Template()
    marks: tuple[SiteMark, ...] = ()
    languages: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, outlines: Callable[[], Outlines], settings: Settings) -> Self:
        """Learn from the posts' outlines. `outlines` is called twice, and must keep its order.

        Of the settings only `keep_template` counts, so changing a filter needs no new extraction.
        """
        site, blocks = BlogMarks(), BlockCounts()
        languages: Counter[str] = Counter()
        for outline, _ in outlines():
            if outline.language:
                languages[outline.language] += 1
            site.add(outline.marks, has_body=bool(outline.blocks))
            if not settings.keep_template:
                blocks.add(outline.blocks)
        template = blocks.learn((outline.blocks, get) for outline, get in outlines())
        usual = (code for code, posts in languages.items() if posts >= _USUAL * languages.total())
        return cls(template, site.of_the_site(), frozenset(usual))

    def clean(self, post: Post, own: dict[str, str]) -> Post:
        """`post` marked, without the template, and cleaned. `own` are the marks in its outline."""
        if not post.drop:
            post = self.template.remove_from(with_marks(post, own, self.marks))
        return clean_post(post, self.languages)
