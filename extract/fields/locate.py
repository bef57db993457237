"""Where on a page the post's body is."""

import math
import re
from collections.abc import Container, Set
from itertools import accumulate, islice, takewhile
from typing import NamedTuple, cast

from lxml import etree

from extract.body.convert import line_of
from extract.body.density import Density, is_bare_text, prose_length, text_length
from extract.fields.source import Source
from extract.fields.titles import key
from extract.markup.scope import is_foreign, is_within, post_number
from extract.markup.tree import Element

GENERIC = "text-density"
LEARNT_PLACE = "learnt-place"
_LEAST = 100  # characters, to tell a body from a slogan by density alone
_SHORTEST_SPILL = 80
_SUBSTANTIAL = 1000  # characters of running text, with which a match is not doubted
_BENEFIT = 3000  # characters by which the densest text must exceed a box that is marked as the post
_HEADINGS = ("h1", "h2", "h3")
_SIDEBAR = re.compile(r"(?:side-?bar|footer)(?:[-_]?(?:\d|left|right|wrap\w*))?|secondary|widget")
_OTHER_POST = 10  # faults, for standing in the wrapper of another post
_COUNT_PARAGRAPHS = etree.XPath("count(descendant::p)")


class Located(NamedTuple):
    rule: str
    parts: list[Element]  # in reading order; page builders spread a post over several
    centre: Element | None = None  # where the body would be, if it has no parts

    @property
    def is_guess(self) -> bool:
        return self.rule == GENERIC

    @property
    def is_wide(self) -> bool:
        """Whether the box may hold more than the text, as no rule has named it."""
        return self.rule in (GENERIC, LEARNT_PLACE)


def locate_body(source: Source, comments: Set[Element]) -> Located | None:
    """The match of the first rule that holds up, or else the densest text."""
    doubted: list[Located] = []
    for rule in source.rules["body"]:
        if not (matches := _outermost(source.index.elements(rule))):
            continue
        if rule.trusted:
            return Located(rule.name, matches)
        if matches := _own(matches, source, comments):
            located = Located(rule.name, _parts(matches))
            if _holds_wrapper(located.parts[0], source):
                continue
            located = _narrowed(located, source)
            if _is_beyond_doubt(located.parts, source, comments):
                return located
            doubted.append(located)
    return _by_density(source, comments, doubted)


def _narrowed(located: Located, source: Source) -> Located:
    """Some themes give the name of a body to the whole post, and another to the text within."""
    whole = max(located.parts, key=prose_length) if len(located.parts) > 1 else located.parts[0]
    inner = (
        match
        for rule in source.rules["body"]
        for match in _outermost([m for m in source.index.elements(rule) if is_within(m, [whole])])
    )
    for match in inner:
        if prose_length(match) > 0.8 * prose_length(whole) and _follows_heading(match, whole):
            return Located(located.rule, [match, *_spilt(match)])
    return located


def _follows_heading(match: Element, whole: Element) -> bool:
    before = takewhile(lambda element: element is not match, whole.iter())
    return any(element.tag in ("h1", "h2", "h3") for element in before)


def _is_beyond_doubt(parts: list[Element], source: Source, comments: Set[Element]) -> bool:
    return (
        _is_substantial(parts)
        and not _is_fraction(parts, source, comments)
        and _faults(parts[0], source, comments) < _OTHER_POST
    )


def _by_density(
    source: Source, comments: Container[Element], doubted: list[Located]
) -> Located | None:
    """A match with little text stands, unless there is far more text elsewhere."""
    marks = [*source.wrappers[:1], *source.index.find("h1")[:3], *source.index.find("main")[:1]]
    keep = {element for mark in marks for element in (mark, *mark.iterancestors())}
    density = Density(source.root, source.post_id, comments, keep)
    densest = density.body(source.root)
    wrappers = source.wrappers or _around_heading(source, density, densest)
    for wrapper in wrappers:
        if density.mass[wrapper] > 0.3 * density.mass[densest]:
            densest = density.body(wrapper)
            break
    most = density.mass[densest]
    for located in doubted:
        mass = sum(density.mass[part] for part in located.parts)
        is_rival = most > _SUBSTANTIAL and _are_apart(located.parts[0], densest)
        if _faults(located.parts[0], source, comments) >= _OTHER_POST and is_rival:
            continue
        if most < 3 * mass + _benefit(located.parts[0], densest, source):
            return located
    for place in _learnt_place(source):
        if most < 3 * density.mass[place] + _BENEFIT:
            return Located(LEARNT_PLACE, [place, *_spilt(place)])
    if most < _SUBSTANTIAL and source.index.find(".wp-site-blocks"):
        # A block theme prints no box at all for a post without content.
        for title in source.index.find(".wp-block-post-title")[:1]:
            return Located("block-theme", [], centre=title)
    if most < _BENEFIT and (box := _box_of_short_post(source, densest, keep)) is not None:
        return Located(GENERIC, [density.body(box)])
    if most > (0 if densest in wrappers or is_within(densest, wrappers) else _LEAST):
        return Located(GENERIC, [densest])
    return None


def _learnt_place(source: Source) -> list[Element]:
    """The box in which the blog's other pages have their text, if this page has just one such."""
    matches = source.root.xpath(source.habits.place) if source.habits.place else []
    return matches if len(matches) == 1 else []


def _box_of_short_post(source: Source, densest: Element, keep: Set[Element]) -> Element | None:
    """The box around the post's heading, if the densest text is in a sidebar."""
    around = (densest, *densest.iterancestors())
    is_in_sidebar = any(box not in keep and is_sidebar(box) for box in around)
    for heading in source.root.iter(*_HEADINGS) if is_in_sidebar else ():
        if _is_own_heading(heading, source):
            wrappers = (box for box in heading.iterancestors() if box in source.wrappers)
            box = next(wrappers, heading.getparent())
            if box is not None and _are_apart(box, densest):
                return box
    return None


def is_sidebar(box: Element) -> bool:
    """Whether the box is plainly a sidebar, a widget or a footer."""
    if box.tag in ("html", "body"):  # whose classes name the layout
        return False
    names = f"{box.get('class', '')} {box.get('id', '')}".lower().split()
    return box.tag in ("aside", "footer") or any(map(_SIDEBAR.fullmatch, names))


def _is_own_heading(heading: Element, source: Source) -> bool:
    """Whether a heading is the post's: the page's title has it, and it does not lead home."""
    shown = key(line_of(heading))
    home = ("", (source.blog or "").rstrip("/"))
    is_logo = any(link.get("href", "#").rstrip("/") in home for link in heading.iter("a"))
    return bool(shown) and shown in key(source.head.title) and not is_logo


def _around_heading(source: Source, density: Density, densest: Element) -> list[Element]:
    """Where a short post is, if the theme marks no wrapper: a biography may be longer than it."""
    if density.mass[densest] > _SUBSTANTIAL:
        return []
    for heading in source.index.find("h1")[:3]:
        shown = key(line_of(heading))
        is_logo = any(link.get("href") in ("/", source.blog) for link in heading.iter("a"))
        if shown and not is_logo and key(source.head.title).startswith(shown):
            boxes = islice(heading.iterancestors(), 3)
            return [box for box in boxes if density.mass[box] > 0.3 * density.mass[densest]][:1]
    return []


def _are_apart(one: Element, two: Element) -> bool:
    return one is not two and one not in two.iterancestors() and two not in one.iterancestors()


def _benefit(match: Element, rival: Element, source: Source) -> float:
    """By how many characters the densest text must exceed a match. Posts can be very short."""
    if "wp-block-post-content" in match.get("class", ""):
        return math.inf
    if _is_wrapped(match, source) and not _is_wrapped(rival, source):
        return math.inf if _is_substantial([match]) else _BENEFIT
    return 200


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
            return count + (-_OTHER_POST if number == source.post_id else _OTHER_POST)
        if step.tag in ("aside", "footer") or is_foreign(step, None):
            count += 1
    return count


def _parts(matches: list[Element]) -> list[Element]:
    """The fullest match, with the other pieces of the same body."""
    best = matches[0] if len(matches) == 1 else max(matches, key=_mass)
    parts = [match for match in matches if _are_alike(match, best)]
    return parts + _spilt(parts[-1])


def _are_alike(one: Element, two: Element) -> bool:
    """Themes close the body for an advert or a picture, and open it again."""
    if one.getparent() is two.getparent():
        return True
    articles = [next(element.iterancestors("article"), None) for element in (one, two)]
    names = one.get("class", "")
    is_telling = articles[0] is not None or len(names.split()) > 2
    if articles[0] is not articles[1] or not is_telling:
        return False
    others = two.get("class", "")
    return names == others or (names.split()[:1] == others.split()[:1] and _is_substantial([one]))


def _spilt(body: Element) -> list[Element]:
    """The paragraphs after a stray `</div>` in the post, which ends its body too early."""
    following = (sibling for sibling in body.itersiblings() if not _is_insert(sibling))
    rest = list(takewhile(is_bare_text, following))
    return rest if sum(map(text_length, rest)) > _SHORTEST_SPILL else []


def _is_insert(element: Element) -> bool:
    """A script or a form for a newsletter. Their pasted markup is where stray tags come from."""
    if element.tag in ("script", "style", "link"):
        return True
    return (
        element.find(".//input[@type='email']") is not None and element.find(".//textarea") is None
    )


def _mass(element: Element) -> int:
    return text_length(element) + sum(map(text_length, element.iter("p", "li")))


def _is_substantial(parts: list[Element]) -> bool:
    paragraphs = (paragraph for part in parts for paragraph in part.iter("p"))
    return any(total > _SUBSTANTIAL for total in accumulate(map(text_length, paragraphs)))


def _is_fraction(parts: list[Element], source: Source, comments: Set[Element]) -> bool:
    """Whether the page has several times as many paragraphs, besides those of its comments."""
    return _paragraphs(source.root) - 2 * len(comments) > 4 * sum(map(_paragraphs, parts))


def _paragraphs(element: Element) -> float:
    return cast(float, _COUNT_PARAGRAPHS(element))


def _holds_wrapper(match: Element, source: Source) -> bool:
    """Some themes give the name of a body to the whole column."""
    return (
        bool(source.wrappers)
        and "wp-block-post-content" not in match.get("class", "")
        and all(match in wrapper.iterancestors() for wrapper in source.wrappers)
    )


def _is_wrapped(element: Element, source: Source) -> bool:
    return not set(source.wrappers).isdisjoint((element, *element.iterancestors()))
