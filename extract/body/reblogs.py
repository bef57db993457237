"""Reblogs: an excerpt of another blog's post, perhaps with a few words of the reblogger's."""

from collections.abc import Sequence
from typing import NamedTuple

from extract.markup.element_index import Index
from extract.markup.scope import is_within
from extract.markup.tree import Element


class Reblog(NamedTuple):
    foreign: list[Element]  # the excerpt, and the platform's wording
    own: list[Element]  # WordPress.com sets the reblogger's words as a quotation
    href: str | None  # of the original


def find_reblog(parts: Sequence[Element], index: Index) -> Reblog | None:
    """By the markup of WordPress.com, which exports carry to other hosts."""

    def named(*names: str) -> list[Element]:
        return [box for name in names for box in index.find(name) if is_within(box, parts)]

    foreign = named(".reblog-post", ".reblogged-content", ".reblog-from", ".reblog-source")
    if not foreign:
        return None
    # The last line links to the post. The first does too, but in early years also to its blog.
    links = [
        a for box in named(".reblog-from", ".reblog-source") for a in box.iterfind(".//a[@href]")
    ]
    return Reblog(
        foreign + named(".reblogger-headline"),
        [quote for box in named(".reblogger-note-content") for quote in box.iterfind("blockquote")],
        links[-1].get("href") if links else None,
    )
