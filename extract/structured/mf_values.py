"""The values of microformat properties, by the microformats2 parsing rules."""

import re
from collections.abc import Callable, Iterator

from extract.markup.text import one_line
from extract.markup.tree import Element
from extract.structured.dom import text_of

_TEXT = {"abbr": "title", "link": "title", "data": "value", "input": "value"}
_TEXT |= {"img": "alt", "area": "alt"}
_URL = dict.fromkeys(("a", "area", "link"), "href") | {"object": "data"}
_URL |= dict.fromkeys(("img", "audio", "video", "source", "iframe"), "src")
_DATE = dict.fromkeys(("time", "ins", "del"), "datetime")
_DATE |= {"abbr": "title", "data": "value", "input": "value"}
_NAME = {"img": "alt", "area": "alt", "abbr": "title"}
_PHOTO = {"img": "src", "object": "data"}
_HOME = {"a": "href", "area": "href"}

_DAY = re.compile(r"\d{4}-(?:\d\d-\d\d|\d{3})")
_ZONE = re.compile(r"Z|[+-]\d\d:?(?:\d\d)?")
_CLOCK = re.compile(rf"(\d\d?)((?::\d\d){{0,2}}) ?(?:([ap])\.?m\.?)?({_ZONE.pattern})?", re.I)


def plain(element: Element) -> str:
    """A `p-` property."""
    if parts := list(_value_parts(element, _TEXT)):
        return "".join(parts)
    stated = _attribute(element, _TEXT)
    return content(element) if stated is None else stated


def content(element: Element) -> str:
    """An `e-` property, as text. An image is its `alt`, and never its address."""
    return text_of(element, lambda image: image.get("alt", ""))


def url(element: Element) -> str:
    """A `u-` property, not yet made absolute."""
    reference = _attribute(element, _URL)
    if reference is None:
        reference = element.get("poster") or plain(element)
    return reference


def moment(element: Element) -> str:
    """A `dt-` property. Its date, time and zone may be marked up apart."""
    parts = list(_value_parts(element, _DATE))
    day, clock, zone = (next(filter(p.fullmatch, parts), "") for p in (_DAY, _CLOCK, _ZONE))
    if day or clock:
        return f"{day} {_on_24_hours(clock, zone)}".strip()
    return parts[0] if parts else _attribute(element, _DATE) or text_of(element)


def implied_name(item: Element, is_item: Callable[[Element], bool]) -> str:
    for element in _only_children(item, is_item):
        if name := _attribute(element, _NAME):
            return name
    return content(item)


def implied_links(item: Element, is_item: Callable[[Element], bool]) -> Iterator[tuple[str, str]]:
    """The photo and the URL of an item that marks neither."""
    for name, attributes in (("photo", _PHOTO), ("url", _HOME)):
        found = [item]
        for parent in list(_only_children(item, is_item))[:2]:
            of_a_kind = ([child for child in parent if child.tag == tag] for tag in attributes)
            found += [one[0] for one in of_a_kind if len(one) == 1 and not is_item(one[0])]
        references = (_attribute(element, attributes) for element in found)
        if (reference := next((r for r in references if r is not None), None)) is not None:
            yield name, reference


def _only_children(element: Element, is_item: Callable[[Element], bool]) -> Iterator[Element]:
    """An element, its only child, and that one's only child."""
    for _ in range(3):
        yield element
        if len(element) != 1 or is_item(element := element[0]):
            return


def _attribute(element: Element, by_tag: dict[str, str]) -> str | None:
    value = element.get(by_tag[str(element.tag)]) if element.tag in by_tag else None
    return value and one_line(value)


def _value_parts(element: Element, by_tag: dict[str, str]) -> Iterator[str]:
    """The value class pattern."""
    for child in element:
        classes = child.get("class", "").split()
        if "value-title" in classes:
            yield one_line(child.get("title", ""))
        elif "value" in classes:
            yield _attribute(child, by_tag) or text_of(child)


def _on_24_hours(clock: str, zone: str) -> str:
    if not (parts := _CLOCK.fullmatch(clock)):
        return ""
    hour = int(parts[1])
    if parts[3]:
        hour = hour % 12 + (12 if parts[3].lower() == "p" else 0)
    return f"{hour:02}{parts[2] or ':00'}{(parts[4] or zone).replace(':', '')}"
