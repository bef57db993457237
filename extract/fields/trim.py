"""The text of a located body, without what the theme put around it."""

import re
from collections.abc import Set

from lxml import etree

from extract.body.convert import Converted, convert
from extract.body.furniture import after_comments, author_boxes, metadata_lines
from extract.body.withheld import is_cut
from extract.fields.edges import theme_lines
from extract.fields.evidence import Evidence, is_small
from extract.fields.locate import Located
from extract.fields.source import Source
from extract.fields.titles import key
from extract.markup.scope import is_foreign, is_within
from extract.markup.tree import Element
from extract.model import Body, Drop, Reason, inline_text, paragraphs
from extract.rules import TITLE

_BOXES = ("div", "section", "ul", "article", "aside", "header")
_NOT_FREE = re.compile(rb'"isAccessibleForFree"\s*:\s*"?[Ff]alse')
_SHORTEST_LEAD = 60  # letters; less is a subtitle or a label


def read_body(
    evidence: Evidence,
    located: Located,
    comments: Set[Element],
    title: str | None,
    date: str | None,
) -> Converted:
    source = evidence.source
    omit = set(comments)
    headings = [h for h in source.index.find(TITLE) if is_within(h, located.parts[:1])]
    if located.is_wide:
        omit.update(_foreign(located.parts[0], source.post_id))
        for heading in headings:
            omit.update(_before(heading, located.parts[0]))
    is_wide = located.is_wide or bool(headings)  # so the theme's furniture is inside
    if is_wide:
        omit.update(metadata_lines(located.parts[0], headings))
    for part in located.parts:
        omit.update(after_comments(part, source.index))
    omit.update(author_boxes(located.parts))
    for part in located.parts[:1]:
        omit.update(theme_lines(part, source, date, omit, is_wide=is_wide))
    converted = convert(located.parts, source.index, source.rules, source.base_url, omit)
    lead = _lead(evidence, converted.body) if located.parts else ()
    return converted._replace(
        body=lead + _without_title(converted.body, title),
        reason=converted.reason or _teaser(source, located, converted.body),
    )


def _teaser(source: Source, located: Located, body: Body) -> Reason | None:
    """A paywall that the page shows outside the body, in the classes around it."""
    around = {above for part in located.parts[:1] for above in (part, *part.iterancestors())}
    for table in ("paywall", "teaser") if is_cut(body) else ("paywall",):
        for rule in source.rules[table]:
            if not around.isdisjoint(source.index.elements(rule)):
                return Drop.PAYWALLED, rule.name
    if is_cut(body) and _NOT_FREE.search(source.markup):
        return Drop.PAYWALLED, "isAccessibleForFree"
    return None


def _foreign(body: Element, post_id: int | None) -> list[Element]:
    """Sidebars and teasers within the body. What holds most of its text is neither."""
    boxes = [box for box in body.iter(*_BOXES, "footer") if _is_aside(box, post_id)]
    half = _size(body) / 2 if boxes else 0
    sizes = {box: size for box in boxes[:200] if (size := _size(box)) < half}
    outermost = [box for box in sizes if sizes.keys().isdisjoint(box.iterancestors())]
    is_all = sum(sizes[box] for box in outermost) > 1.6 * half  # builders call paragraphs widgets
    return [] if is_all else outermost


def _is_aside(box: Element, post_id: int | None) -> bool:
    return box.tag in ("aside", "footer") or is_foreign(box, post_id)


def _size(element: Element) -> int:
    return len(b"".join(etree.tostring(element, method="text", encoding="utf-8").split()))


def _before(heading: Element, body: Element) -> list[Element]:
    """The boxes of the body that come before the post's title."""
    boxes: list[Element] = []
    for element in (heading, *heading.iterancestors()):
        if element is body:
            return boxes
        boxes += (
            box
            for box in element.itersiblings(_BOXES, preceding=True)
            if is_small(box, 400) and len(box.findall(".//p")) < 3
        )
    return []


def _without_title(body: Body, title: str | None) -> Body:
    for n, block in enumerate(body[:4] if title else ()):
        if block.kind == "heading" and key(inline_text(block)) == key(title or ""):
            return body[:n] + body[n + 1 :]
    return body


def _lead(evidence: Evidence, body: Body) -> Body:
    """The standfirst that magazine themes show above the body, unless it is an excerpt of it."""
    source = evidence.source
    for rule in source.rules["lead"]:
        for element in source.index.elements(rule)[:10]:
            is_near = _level(element, evidence) in (1, 2, 3) and is_small(element, 10)
            if rule.trusted or is_near:
                lead = convert([element], None, source.rules, None).body
                letters = key("".join(paragraphs(lead)))
                is_long = rule.trusted or len(letters) > _SHORTEST_LEAD
                if is_long and letters[:40] not in key("".join(paragraphs(body[:6]))[:1500]):
                    return lead
    return ()


def _level(element: Element, evidence: Evidence) -> int | None:
    """A sibling of the title is as near as the title, whatever its name."""
    for heading in evidence.source.index.find(TITLE):
        if heading.getparent() is element.getparent():
            return evidence.scope.level(heading)
    return evidence.scope.level(element)
