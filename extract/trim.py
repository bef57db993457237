"""The text of a located body, without what the theme put among it."""

from collections.abc import Set

from extract.evidence import Evidence, is_small
from extract.locate import GENERIC, Located
from extract.model import Body, inline_text, paragraphs
from extract.scope import is_foreign
from extract.titles import key
from extract.tree import Element
from extract.walk import Walk


def read_body(
    evidence: Evidence, located: Located, comments: Set[Element], title: str | None
) -> tuple[Body, list[str]]:
    """The blocks of the body, and the targets of its links."""
    source = evidence.source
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
    return _lead(evidence, walk, body) + body, walk.links


def _lead(evidence: Evidence, walk: Walk, body: Body) -> Body:
    """The standfirst that magazine themes show above the body, unless it is an excerpt of it."""
    for rule in evidence.source.rules["lead"]:
        for element in evidence.source.index.elements(rule)[:10]:
            if evidence.scope.level(element) in (1, 2, 3) and is_small(element, 10):
                lead = walk.body(element)
                start = key("".join(paragraphs(lead)))
                if len(start) > 60 and start[:40] not in key("".join(paragraphs(body[:6]))):
                    return lead
    return ()
