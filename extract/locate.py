"""Where on a page the post's body is."""

from collections.abc import Container
from typing import NamedTuple

from extract.density import Density, text_length
from extract.scope import is_foreign, post_number
from extract.source import Source
from extract.tree import Element

GENERIC = "text-density"
_SUBSTANTIAL = 600  # characters of running text, with which a match is not doubted


class Located(NamedTuple):
    rule: str
    parts: list[Element]  # in reading order; page builders spread a post over several


def locate_body(source: Source, comments: Container[Element]) -> Located | None:
    """The match of the first rule that holds up, or else the densest text."""
    doubted: list[Located] = []
    for rule in source.rules["body"]:
        if not (matches := _outermost(source.index.elements(rule))):
            continue
        if rule.trusted:
            return Located(rule.name, matches)
        if not (matches := _own(matches, source, comments)):
            continue
        best = matches[0] if len(matches) == 1 else max(matches, key=_mass)
        located = Located(rule.name, _with_siblings(best, matches))
        if _is_substantial(best) or _is_certain(best, source):
            return located
        doubted.append(located)
    return _by_density(source, comments, doubted)


def _by_density(
    source: Source, comments: Container[Element], doubted: list[Located]
) -> Located | None:
    marks = [*source.wrappers[:1], *source.index.find("h1")[:3], *source.index.find("main")[:1]]
    keep = {element for mark in marks for element in (mark, *mark.iterancestors())}
    density = Density(source.root, source.post_id, comments, keep)
    densest = density.body()
    for wrapper in source.wrappers:
        if densest is not None and density.mass.get(wrapper, 0) > 0.3 * density.mass[densest]:
            densest = density.body(wrapper)
            break
    most = 0.0 if densest is None else density.mass[densest]
    for located in doubted:
        best = located.parts[0]
        if most < 3 * density.mass.get(best, 0) + 200 or (
            _is_wrapped(best, source) and not (densest is not None and _is_wrapped(densest, source))
        ):
            return located
    return None if densest is None else Located(GENERIC, [densest])


def _outermost(elements: list[Element]) -> list[Element]:
    if len(elements) < 2:
        return elements
    known = set(elements)
    return [element for element in elements if known.isdisjoint(element.iterancestors())]


def _own(matches: list[Element], source: Source, comments: Container[Element]) -> list[Element]:
    """The matches in the post's own wrapper, or else those with the fewest signs against them."""
    faults = {match: _faults(match, source, comments) for match in matches[:200]}
    fewest = min(faults.values())
    return [match for match, count in faults.items() if count == fewest < 100]


def _faults(element: Element, source: Source, comments: Container[Element]) -> int:
    count = 0
    for step in (element, *element.iterancestors()):
        if step in comments or step.tag in ("noscript", "template"):
            return 100
        if source.post_id and (number := post_number(step)) and step.tag != "body":
            return count - 10 if number == source.post_id else count + 10
        count += step.tag in ("aside", "footer") or is_foreign(step, None)
    return count


def _with_siblings(best: Element, matches: list[Element]) -> list[Element]:
    """Some themes close the body for an advert and open it again."""
    return [match for match in matches if match.getparent() is best.getparent()]


def _mass(element: Element) -> int:
    return text_length(element) + sum(map(text_length, element.iter("p", "li")))


def _is_substantial(element: Element) -> bool:
    total = 0
    for paragraph in element.iter("p"):
        if (total := total + text_length(paragraph)) > _SUBSTANTIAL:
            return True
    return False


def _is_wrapped(element: Element, source: Source) -> bool:
    return not set(source.wrappers).isdisjoint((element, *element.iterancestors()))


def _is_certain(element: Element, source: Source) -> bool:
    """WordPress itself marks the body, so it is right even if it is empty."""
    names = element.get("class", "").split()
    return "wp-block-post-content" in names or (
        "entry-content" in names and element.getparent() in source.wrappers
    )
