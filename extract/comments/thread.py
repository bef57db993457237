"""Which elements of a page are its post's comments, and which answers which."""

import re
from collections.abc import Iterator
from itertools import islice

from extract.fields.source import Source
from extract.markup.scope import post_number
from extract.markup.tree import Element

# Core's ids, those of common themes, and wpDiscuz's, which also name the parent.
_ID = re.compile(
    r"(?:(?:li|div|dsq|post|blog)[-_])?comment[-_]?(?:id[-_])?(\d{1,18})"
    r"|w(?:c|pd)-comm-(\d{1,18})_(\d{1,18})",
    re.A,
)
_LINKED_ID = re.compile(r"replytocom=(\d{1,18})|#comment-(\d{1,18})$", re.A)
_DEPTH = re.compile(r"(?<!\S)depth-(\d{1,4})(?!\S)", re.A)
_PINGS = (".pingback", ".trackback")
_PING_LISTS = (".pinglist", ".ping-list", ".pings", ".trackbacks", ".trackbacklist", ".pingbacks")
_WIDGET = re.compile(r"(?:recent|latest|last)[-_]?comments")


class Thread:
    def __init__(self, source: Source) -> None:
        self._post_id = source.post_id
        self._stated_parents: dict[Element, int] = {}
        self._owners: dict[Element, Element | None] = {}
        self._foreign: dict[Element | None, str] = {None: ""}  # why, if so
        #: The post's comments in the order of the page, with WordPress's numbers.
        self.ids: dict[Element, int | None] = {}
        #: These, their copies, and comments on other posts.
        self.everything: set[Element] = set()
        self._find_by_id(source)
        for rule in source.rules["comment"]:
            if self.ids and not rule.trusted:
                break
            if matches := set(source.index.elements(rule)):
                self._add([element for element in source.root.iter() if element in matches])
        self._add_pings(source)

    def _add_pings(self, source: Source) -> None:
        """Themes that number their comments often list the pingbacks without ids."""
        pings = [
            element
            for anchor in _PINGS
            for element in source.index.find(anchor)
            if element.tag == "li" and _links_elsewhere(element)
        ]
        for anchor in _PING_LISTS:
            lists = (box for box in source.index.find(anchor) if box.tag in ("ol", "ul"))
            pings += (item for box in lists for item in box if _links_elsewhere(item))
        unnumbered = [ping for ping in pings if self.everything.isdisjoint(ping.iter())]
        if unnumbered:
            self._add(list(dict.fromkeys(unnumbered)))

    def _add(self, matches: list[Element]) -> None:
        """Comments that a rule found. Their links may still give their numbers."""
        self.everything.update(matches)
        new = [match for match in matches if match not in self.ids and not self._is_foreign(match)]
        self.ids.update(dict.fromkeys(new))
        self._owners.clear()
        seen = set(self.ids.values())
        for comment in new:
            if (number := self._linked_number(comment)) not in seen:
                seen.add(number)
                self.ids[comment] = number

    def _linked_number(self, comment: Element) -> int | None:
        for link in islice(comment.iter("a"), 20):
            if (found := _LINKED_ID.search(link.get("href", ""))) and self.owner(link) is comment:
                is_in_text = next(link.iterancestors("p"), None) is not None
                if found[1] or not is_in_text:
                    return int(found[1] or found[2])
        return None

    def _find_by_id(self, source: Source) -> None:
        seen: set[int] = set()
        for name, elements in source.index.ids.items():
            if "comm" not in name or not (found := _ID.fullmatch(name)):
                continue
            number = int(found[1] or found[2])
            for marked in elements:
                if number in seen and self._is_within(marked, number):
                    continue
                element = box if (box := _container(marked)) not in self.ids else marked
                self.everything.add(element)
                if number and number not in seen and not self._is_foreign(element):
                    seen.add(number)
                    self.ids[element] = number
                    if found[3]:
                        self._stated_parents[element] = int(found[3])

    def _is_within(self, box: Element, number: int) -> bool:
        return any(
            self.ids.get(above) == number for above in (box, *islice(box.iterancestors(), 5))
        )

    def _is_foreign(self, comment: Element) -> bool:
        """Whether it is shown by a widget, or by a block about another post."""
        path, element = [], comment.getparent()
        while element is not None and element not in self._foreign:
            path.append(element)
            element = element.getparent()
        foreign = self._foreign[element]
        for step in reversed(path):
            names = f"{step.get('class', '')} {step.get('id', '')}"
            if step.tag != "body" and _WIDGET.search(names):
                is_widget = step.tag == "aside" or "widget" in names
                foreign = "elsewhere" if is_widget else foreign or "latest"
            elif "wp-block-post " in names and post_number(step) != self._post_id:
                foreign = "elsewhere"
            elif foreign == "latest" and step.get("id") == "comments":  # the post's own, after all
                foreign = ""
            self._foreign[step] = foreign
        return bool(foreign)

    def owner(self, element: Element) -> Element | None:
        """The innermost comment around `element`."""
        path, current = [], element.getparent()
        while current is not None and current not in self.ids and current not in self._owners:
            path.append(current)
            current = current.getparent()
        owner = current if current is None or current in self.ids else self._owners[current]
        for step in path:
            self._owners[step] = owner
        return owner

    def with_parents(self) -> Iterator[tuple[Element, int | None]]:
        """Each comment with its parent's id: as stated, by nesting, or by depth class."""
        last_at_depth: dict[int, int | None] = {}
        for element, number in self.ids.items():
            found = _DEPTH.search(element.get("class", ""))
            depth = int(found[1]) if found else 0
            last_at_depth[depth] = number
            if element in self._stated_parents:
                yield element, self._stated_parents[element] or None
            elif depth == 1:  # even if an unclosed tag has put it inside the one before
                yield element, None
            elif depth > 1:
                yield element, last_at_depth.get(depth - 1)
            else:
                owner = self.owner(element)
                yield element, None if owner is None else self.ids[owner]


def _links_elsewhere(item: Element) -> bool:
    """Whether a list item has a link to another page, and not just the post's trackback address."""
    hrefs = (link.get("href", "") for link in item.iter("a"))
    return any("//" in href and "trackback" not in href[-30:] for href in hrefs)


def _container(element: Element) -> Element:
    """The id may be on an empty anchor, or on a box within the list item."""
    parent = element.getparent()
    if parent is None or element.tag == "li":
        return element
    names = parent.get("class", "")
    if not len(element) and not (element.text or "").strip():
        if parent.tag in ("li", "article") or "comment" in names.split():
            return parent
        following = element.getnext()
        is_box = following is not None and "comment" in following.get("class", "").split()
        return following if following is not None and is_box else element
    if not _DEPTH.search(element.get("class", "")):
        for above in islice(element.iterancestors(), 3):
            if _ID.fullmatch(above.get("id", "")):
                return element
            if _DEPTH.search(above.get("class", "")):
                return above
    is_item = parent.tag == "li" and not parent.get("id") and element.getprevious() is None
    return parent if is_item else element
