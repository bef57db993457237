"""The comments on a page, one by one, threaded."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from extract.body import line_of
from extract.dating import date_of
from extract.evidence import is_small
from extract.model import Comment
from extract.scope import post_number
from extract.source import Source
from extract.tree import Element
from extract.walk import Walk

T = TypeVar("T")

# Core's ids, those of common themes, and wpDiscuz's, which also name the parent.
_ID = re.compile(
    r"(?:(?:li|div|dsq|post|blog)[-_])?comment[-_]?(?:id[-_])?(\d{1,18})|w(?:c|pd)-comm-(\d{1,18})_(\d{1,18})",
    re.A,
)
_DEPTH = re.compile(r"(?<!\S)depth-(\d{1,4})(?!\S)", re.A)
_PING = re.compile(r"pingback|trackback|ping-?list|(?<!\w)pings(?!\w)")
_WIDGET = re.compile(r"(?:recent|latest|last)[-_]?comments")
_SAYS = re.compile(
    r"\s*\b(?:says?|said|wrote|writes|sagte?|schrieb|schreibt|meinte?|dit|a dit|dice|dijo|diz|disse"
    r"|ha detto|schreef|zegt|pisze|skriver|говорит)\s*(?::.*|\.\.\.|…)?$|\s*より:$|[\s:,|–—-]+$"
)
_LEAD_IN = re.compile(
    r"^(?:(?:comment|kommentar|pingback|trackback|posted) (?:by|von|from)|by|von|pingback:|trackback:)\s+",
    re.I,
)


class Thread:
    """Finds the elements that are comments at once, and reads them on demand."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._parents: dict[Element, int] = {}  # as far as ids state them
        self._owners: dict[Element, Element | None] = {}
        self.elements: dict[Element, int | None] = {}
        #: The comments, and copies of comments that are not to be read.
        self.everything: set[Element] = set()
        self._find()

    def _find(self) -> None:
        source, seen = self._source, set[int]()
        for name, elements in source.index.ids.items():
            if "comm" in name and (found := _ID.fullmatch(name)):
                for element in elements:
                    element = _container(element)
                    number = int(found[1] or found[2])
                    if number in seen and self.elements.get(self._around(element)) == number:
                        continue  # a box within the comment
                    self.everything.add(element)
                    if number and number not in seen and not self._is_foreign(element):
                        seen.add(number)
                        self.elements[element] = number
                        if found[3]:
                            self._parents[element] = int(found[3])
        if not self.elements:
            for rule in source.rules["comment"]:
                if elements := [e for e in source.index.elements(rule) if not self._is_foreign(e)]:
                    self.elements = dict.fromkeys(elements)
                    self.everything.update(elements)
                    break

    def _around(self, element: Element) -> Element:
        near = (element, *islice(element.iterancestors(), 5))
        return next((above for above in near if above in self.elements), element)

    def _is_foreign(self, comment: Element) -> bool:
        """Whether it is shown by a widget, or by a block about another post."""
        if not hasattr(self, "_foreign"):
            self._foreign: dict[Element | None, bool] = {None: False}
        path, element = [], comment.getparent()
        while element is not None and element not in self._foreign:
            path.append(element)
            element = element.getparent()
        foreign = self._foreign[element]
        for step in reversed(path):
            names = f"{step.get('class', '')} {step.get('id', '')}"
            foreign = foreign or bool(_WIDGET.search(names))
            if "wp-block-post " in names:
                foreign = foreign or post_number(step) != self._source.post_id
            self._foreign[step] = foreign
        return foreign

    def read(self) -> tuple[Comment, ...]:
        if not self.elements:
            return ()
        language = self._source.language
        texts = self._parts("comment_body", lambda element: True)
        self._texts = {element for element, _ in texts.values()}
        authors = self._parts("comment_author", _name)
        dates = self._parts("comment_date", lambda element: date_of(element, language))
        omit = self.everything | {e for parts in (authors, dates) for e, _ in parts.values()}
        for rule in self._source.rules["comment_clutter"]:
            omit.update(self._source.index.elements(rule))
        walk = Walk(self._source.rules.is_clutter, omit)
        comments = []
        for element, parent in self._threaded():
            author, date = authors.get(element), dates.get(element)
            is_ping = _is_ping(element)
            body = walk.body(texts[element][0] if element in texts else _text_box(element))
            name = author[1] if author else None
            if is_ping and not author:
                name = next(filter(None, map(line_of, element.iter("a"))), None)
                body = body if element in texts else ()
            if body or name:
                comments.append(
                    Comment(
                        id=self.elements[element],
                        parent=parent,
                        type="pingback" if is_ping else "comment",
                        author=name,
                        date=date[1] if date else None,
                        body=body,
                    )
                )
        return tuple(comments)

    def _parts(
        self, field: str, read: Callable[[Element], T | None]
    ) -> dict[Element, tuple[Element, T]]:
        """For each comment, the first match of a field's rules that can be read, and its value."""
        parts: dict[Element, tuple[Element, T]] = {}
        for rule in self._source.rules[field]:
            if rule.anchors:
                matches = self._source.index.elements(rule)
            else:
                lacking = [comment for comment in self.elements if comment not in parts]
                matches = self._source.index.elements(rule, lacking)
            for element in matches:
                owner = self._owner(element)
                if owner is not None and owner not in parts and (value := read(element)):
                    parts[owner] = element, value
            if len(parts) == len(self.elements):
                break
        return parts

    def _owner(self, element: Element) -> Element | None:
        """The innermost comment around `element`."""
        path, current = [], element.getparent()
        while current is not None and current not in self.elements and current not in self._owners:
            path.append(current)
            current = current.getparent()
        owner = current if current is None or current in self.elements else self._owners[current]
        self._owners.update(dict.fromkeys(path, owner))
        return owner

    def _threaded(self) -> Iterator[tuple[Element, int | None]]:
        """Each comment with its parent's id: as stated, by depth class, or by nesting."""
        last_at_depth: dict[int, int | None] = {}
        for element, number in self.elements.items():
            if element in self._parents:
                parent = self._parents[element] or None
            elif depth := _DEPTH.search(element.get("class", "")):
                last_at_depth[int(depth[1])] = number
                parent = last_at_depth.get(int(depth[1]) - 1)
            else:
                owner = self._owner(element)
                parent = None if owner is None else self.elements[owner]
            yield element, parent


def _container(element: Element) -> Element:
    """The id may be on an empty anchor, or on a box within the list item."""
    parent = element.getparent()
    if parent is None:
        return element
    if not len(element) and not (element.text or "").strip():
        return (
            parent
            if parent.tag in ("li", "article") or "comment " in f"{parent.get('class')} "
            else element
        )
    is_item = parent.tag == "li" or _DEPTH.search(parent.get("class", ""))
    is_first = (
        is_item and not parent.get("id") and element.tag != "li" and element.getprevious() is None
    )
    return parent if is_first else element


def _text_box(comment: Element) -> Element:
    """In a definition list the byline has the id, and the text follows."""
    following = comment.getnext()
    return following if comment.tag == "dt" and following is not None else comment


def _is_ping(element: Element) -> bool:
    parent = element.getparent()
    around = "" if parent is None else f"{parent.get('class', '')} {parent.get('id', '')}"
    return bool(_PING.search(element.get("class", "")) or _PING.search(around))


def _name(element: Element) -> str | None:
    if not is_small(element, 12):
        return None
    name = line_of(element)[:300]
    if element.tag != "a" and "fn" not in element.get("class", "").split():
        name = _LEAD_IN.sub("", _SAYS.sub("", name))
    return name if len(name) <= 245 else None
