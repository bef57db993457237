"""Taking single comments out of a page, while the replies to them keep their places."""

import json
import re
from collections.abc import Callable, Set
from contextlib import suppress
from typing import Any

from lxml import etree

from extract.comments.thread import Thread
from extract.fields.source import Source
from extract.markup.document import Document
from extract.markup.tree import Element
from extract.rules import load_rules

_FRAGMENT = re.compile(r"#(?:/schema/)?(?:li-|div-)?comment[-/](\d{1,18})$", re.ASCII | re.I)
_WIDGET = re.compile(r"(?:recent|latest|last)[-_]?comments")


def comment_number(url: str) -> int | None:
    """WordPress's number of the comment that `url` points at."""
    return int(found[1]) if (found := _FRAGMENT.search(url)) else None


def blank_comments(document: Document, url: str, numbers: Set[int]) -> bool:
    """Empty these comments in the document's own tree. Returns whether it held any."""
    thread = Thread(Source(document, url, load_rules()))
    marks = re.compile(rf"comm(?:ent)?[-_]?(?:id[-_])?(?:{'|'.join(map(str, numbers))})(?!\d)")
    unwanted = [
        element
        for element in thread.everything
        if thread.ids.get(element) in numbers or marks.search(element.get("id", ""))
    ]
    others = {element for element, number in thread.ids.items() if number not in numbers}
    around_others = {above for element in others for above in element.iterancestors()}
    before = [etree.tostring(element) for element in unwanted]
    for element in unwanted:
        _empty(element, others, around_others)
        if element.tag == "dt" and (text := element.getnext()) is not None and text.tag == "dd":
            _empty(text, others, around_others)
    found = before != [etree.tostring(element) for element in unwanted]
    scripts = document.root.iterfind(".//script[@type='application/ld+json']")
    return bool(sum(_prune_linked_data(script, numbers) for script in scripts)) or found


def widget_items(page: Element, is_removed: Callable[[str], bool]) -> list[Element]:
    """The entries in lists of recent comments whose links lead to something removed."""
    lists = (e for e in page.iter("ul", "ol") if _is_widget(e) or _is_widget(e.getparent()))
    return [
        item
        for widget in lists
        for item in widget.iterchildren("li")
        if not item.get("id")  # as a comment in a post's own thread has
        and any(is_removed(link.get("href", "")) for link in item.iter("a"))
    ]


def _is_widget(element: Element | None) -> bool:
    return element is not None and bool(
        _WIDGET.search(f"{element.get('class')} {element.get('id')}")
    )


def _empty(element: Element, others: set[Element], around_others: set[Element]) -> None:
    """Only its id and its depth stay, which tell what the replies answer."""
    classes = element.get("class", "").split()
    for name in set(element.keys()) - {"id"}:
        del element.attrib[name]
    if kept := [name for name in classes if not name.startswith("comment-author-")]:
        element.set("class", " ".join(kept))
    element.text = None
    for child in list(element):
        child.tail = None
        if child in around_others and child not in others:
            _empty(child, others, around_others)
        elif child not in others:
            element.remove(child)


def _prune_linked_data(script: Element, numbers: Set[int]) -> bool:
    def is_removed(value: Any) -> bool:
        names = [value.get("@id"), value.get("url")] if isinstance(value, dict) else []
        return any(comment_number(str(name)) in numbers for name in names)

    def pruned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: pruned(item) for key, item in value.items() if not is_removed(item)}
        if isinstance(value, list):
            return [pruned(item) for item in value if not is_removed(item)]
        return value

    with suppress(ValueError, RecursionError):
        data = json.loads(script.text or "", strict=False)
        if (kept := pruned([data])) != [data]:
            script.text = json.dumps(kept[0] if kept else {}).replace("</", r"<\/")
            return True
    return False
