"""The text of a located body, without what the theme put among it."""

from collections.abc import Set

from extract.locate import GENERIC, Located
from extract.model import Body, inline_text
from extract.scope import is_foreign
from extract.source import Source
from extract.titles import key
from extract.tree import Element
from extract.walk import Walk


def read_body(
    source: Source, located: Located, comments: Set[Element], title: str | None
) -> tuple[Body, list[str]]:
    """The blocks of the body, and the targets of its links."""
    omit = set(comments)
    for rule in source.rules["clutter"]:
        omit.update(source.index.elements(rule))
    if located.rule == GENERIC:
        part = located.parts[0]
        omit.update(part.iter("aside", "footer", "form"))
        omit.update(
            e for e in part.iter("div", "section", "ul", "article") if is_foreign(e, source.post_id)
        )
    walk = Walk(source.rules.is_clutter, omit)
    body = walk.body(*located.parts)
    for n, block in enumerate(body[:4] if title else ()):
        if block.kind == "heading" and key(inline_text(block)) == key(title or ""):
            body = body[:n] + body[n + 1 :]
            break
    return body, walk.links
