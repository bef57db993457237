"""Taking single comments out of a page, while the replies to them keep their places."""

import json
import re
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from lxml import etree

from extract.comment_keys import hashed_key, letters
from extract.comment_template import Draft
from extract.comments.read import draft_comments
from extract.comments.thread import Thread
from extract.fields.source import Source
from extract.markup.document import Document
from extract.markup.tree import Element
from extract.rules import RuleSet

_FRAGMENT = re.compile(r"#(?:/schema/)?(?:li-|div-)?comment[-/](\d{1,18})$", re.ASCII | re.I)
_MOST_WORDS = 8  # of a name with the words that a theme puts around it
_WIDGET = re.compile(r"(?:recent|latest|last)[-_]?comments")


def comment_number(url: str) -> int | None:
    """WordPress's number of the comment that `url` points at."""
    return int(found[1]) if (found := _FRAGMENT.search(url)) else None


def blank_comments(
    document: Document, url: str, rules: RuleSet, numbers: Set[int], keys: Set[str]
) -> bool:
    """Empty the comments with these numbers or hashed keys, in the document's own tree.

    Returns whether it held any.
    """
    if not (numbers or keys):
        return False
    source = Source(document, url, rules)
    thread = Thread(source)
    choices = "|".join(map(str, numbers)) or "(?!)"
    marks = re.compile(rf"comm(?:ent)?[-_]?(?:id[-_])?(?:{choices})(?!\d)")
    unwanted = [
        element
        for element in thread.everything
        if thread.ids.get(element) in numbers or marks.search(element.get("id", ""))
    ]
    by_key = set(_with_keys(source, thread, keys)) if keys else set()
    unwanted += by_key
    others = {element for element, number in thread.ids.items() if number not in numbers} - by_key
    around_others = {above for element in others for above in element.iterancestors()}
    before = [etree.tostring(element) for element in unwanted]
    for element in unwanted:
        _empty(element, others, around_others)
        if element.tag == "dt" and (text := element.getnext()) is not None and text.tag == "dd":
            _empty(text, others, around_others)
    found = before != [etree.tostring(element) for element in unwanted]
    scripts = document.root.iterfind(".//script[@type='application/ld+json']")
    return bool(sum(_prune_linked_data(script, numbers) for script in scripts)) or found


def _with_keys(source: Source, thread: Thread, keys: Set[str]) -> Iterator[Element]:
    """The elements of the comments that have these keys."""
    drafts = draft_comments(source, thread)
    has_all = len(drafts) == len(thread.ids)  # an element without a name or a text gives no draft
    elements = iter(thread.ids)
    for draft in drafts:
        element = next((each for each in elements if has_all or _shows(each, draft, thread)), None)
        if element is not None and not keys.isdisjoint(_possible_keys(draft)):
            yield element


def _shows(element: Element, draft: Draft, thread: Thread) -> bool:
    """Whether the element itself, without its replies, has the draft's number or name and text."""
    if draft.comment.id or thread.ids[element]:
        return draft.comment.id == thread.ids[element]

    def own_text(part: Element) -> str:
        inner = (
            ("" if each in thread.ids else own_text(each)) + (each.tail or "") for each in part
        )
        return (part.text or "") + "".join(inner)

    following = element.getnext() if element.tag == "dt" else None
    shown = letters(own_text(element) + ("" if following is None else own_text(following)))
    words = [*draft.names[:1], *draft.comment.text.split()[:_MOST_WORDS]]
    return bool(shown) and all(letters(word) in shown for word in words)


def _possible_keys(draft: Draft) -> Iterator[str]:
    """The keys that a comment can have, whatever the rest of the blog shows to be the theme's."""
    authors = {""}
    for words in (name.split()[:_MOST_WORDS] for name in draft.names):
        spans = combinations(range(len(words) + 1), 2)
        authors.update(" ".join(words[start:end]) for start, end in spans)
    body = draft.comment.body
    bodies = {body[start : len(body) - end] for start in range(3) for end in range(3)}
    for author, part in product(authors | set(draft.names), filter(None, bodies) if body else [()]):
        yield hashed_key(replace(draft.comment, author=author, body=part))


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
