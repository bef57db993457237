"""The cleaning that needs all the posts of a blog: removing its template, and marking the site.

Both are learnt from small outlines of the posts, so an update need not read every text again.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

from extract.model import Post
from flux.clean.marks import BlogMarks, SiteMark, own_marks, with_marks
from flux.clean.single_post import clean_post
from flux.clean.template import BlockCounts, Template, block_keys
from flux.settings import Settings


class Outline(NamedTuple):
    """The hashes of a post's blocks, and its own marks. Both are empty for a dropped post."""

    blocks: list[bytes]
    marks: dict[str, str]

    @classmethod
    def of(cls, post: Post) -> Self:
        return cls([], {}) if post.drop else cls(block_keys(post), own_marks(post))


Outlines = Iterator[tuple[Outline, Callable[[], Post]]]  # each with a function to load its post


class BlogPatterns(NamedTuple):
    """What a blog's posts have in common: the template in their bodies, and the site's marks."""

    template: Template = Template()
    marks: tuple[SiteMark, ...] = ()

    @classmethod
    def learn(cls, outlines: Callable[[], Outlines], settings: Settings) -> Self:
        """Learn from the posts' outlines. `outlines` is called twice, and must keep its order.

        Of the settings only `keep_template` counts, so changing a filter needs no new extraction.
        """
        site, blocks = BlogMarks(), BlockCounts()
        for outline, _ in outlines():
            site.add(outline.marks, has_body=bool(outline.blocks))
            if not settings.keep_template:
                blocks.add(outline.blocks)
        template = blocks.learn((outline.blocks, get) for outline, get in outlines())
        return cls(template, site.of_the_site())

    def clean(self, post: Post, own: dict[str, str]) -> Post:
        """`post` marked, without the template, and cleaned. `own` are the marks in its outline."""
        if not post.drop:
            post = self.template.remove_from(with_marks(post, own, self.marks))
        return clean_post(post)
