"""Microformats, classic and version 2. Both get the names of version 2."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from pyoxigraph import Literal

from extract.markup.tree import Element
from extract.structured import classic as old
from extract.structured import mf_values
from extract.structured.dom import finder, language_of, size_of
from extract.structured.triples import RDF_TYPE, Graph, Subject, Term, iri, literal, temporal

VOCABULARY = "http://microformats.org/profile/"

_NAME = r"(?:[a-z0-9]+-)?[a-z]+(?:-[a-z]+)*"
_ROOT = re.compile(f"h-{_NAME}")
_PROPERTY = re.compile(f"(?:p|u|dt|e)-{_NAME}")
# The heights of CSS frameworks, which look like roots.
_HEIGHTS = re.compile(r"h-(?:auto|full|screen|fit|min|max|px|[dls]vh|lh|(?:sm|md|lg|xl|xxl)-.*)")
_CLASSED = finder("/descendant::*/@class/..")
_VALUES = {"p": mf_values.plain, "e": mf_values.content, "u": mf_values.url, "dt": mf_values.moment}


class _Classes(NamedTuple):
    words: tuple[str, ...]
    types: tuple[str, ...]
    classic: bool  # whether the types come from classic classes
    properties: tuple[str, ...]  # of version 2


@lru_cache(maxsize=1 << 14)
def _read_classes(attribute: str) -> _Classes:
    words = tuple(dict.fromkeys(attribute.split()))
    new = tuple(
        w for w in words if w[:2] == "h-" and _ROOT.fullmatch(w) and not _HEIGHTS.fullmatch(w)
    )
    types = new or tuple(old.ROOTS[word] for word in words if word in old.ROOTS)
    return _Classes(words, types, not new, tuple(filter(_PROPERTY.fullmatch, words)))


def _classes(element: Element) -> _Classes:
    return _read_classes(element.get("class", ""))


def _is_item(element: Element) -> bool:
    return bool(_classes(element).types)


def read(root: Element, as_classic: Graph, as_new: Graph) -> None:
    """Read each outermost item, with all that it holds, into the graph of its version."""
    seen: set[Element] = set()
    for element in _CLASSED(root):
        classes = _classes(element)
        if classes.types and element not in seen:
            graph = as_classic if classes.classic else as_new
            with graph.block():
                _Item(element, classes.types, graph, seen).read()


class _Item:
    def __init__(
        self, element: Element, types: tuple[str, ...], graph: Graph, seen: set[Element]
    ) -> None:
        self._element, self._types, self._graph, self._seen = element, types, graph, seen
        self._classic = _classes(element).classic
        self._rules = {k: v for kind in types for k, v in old.PROPERTIES.get(kind, {}).items()}
        self._subject = graph.blank()
        self._found: set[str] = set()  # the classes of its properties; `h-` for a nested item
        seen.add(element)

    def read(self) -> Subject:
        for kind in self._types:
            self._graph.add(self._subject, RDF_TYPE, iri(VOCABULARY + kind))
        waiting = list(reversed(self._element))
        while waiting:
            element = waiting.pop()
            if element.tag != "template" and not self._take(element):
                waiting += reversed(element)
        if not self._classic and "h-" not in self._found:
            self._imply()
        return self._subject

    def _take(self, element: Element) -> bool:
        """Record the properties on an element, and say whether it is an item of its own."""
        classes = _classes(element)
        meanings = list(self._meanings(element, classes))
        names = [meaning for meaning in meanings if meaning[:2] != "h-"]
        types = classes.types or tuple(meaning for meaning in meanings if meaning[:2] == "h-")
        if not types:
            for name in names:
                self._add(name, self._value(name.partition("-")[0], element))
            return False
        self._found.add("h-")
        if names:  # else it is a mere child, which is read in its turn
            item = _Item(element, types, self._graph, self._seen)
            subject = item.read()
            if item._classic and not item._found:  # such as <span class="author">Ann</span>
                item._imply()
            for name in names:
                self._add(name, subject)
        return True

    def _meanings(self, element: Element, classes: _Classes) -> Iterator[str]:
        if not self._classic:
            yield from classes.properties
            return
        for word in classes.words:
            yield from self._rules.get(word, ())
        if element.tag == "a" and (relations := element.get("rel", "").split()):
            if "bookmark" in relations and not old.BOOKMARKED.isdisjoint(self._types):
                yield "u-url"
            if "tag" in relations and not old.TAGGED.isdisjoint(self._types):
                yield "tag-category"

    def _value(self, kind: str, element: Element) -> Term:
        if kind == "tag":  # its value is the end of the link's path, not the link's text
            path = re.split("[?#]", element.get("href", ""))[0]
            slug = unquote(path.rstrip("/").rpartition("/")[2])
            return (
                Literal(slug)
                if slug and "?" not in element.get("href", "")
                else self._value("p", element)
            )
        self._graph.spend(elements=size_of(element))
        text = _VALUES[kind](element)
        if kind == "u":
            return self._graph.link(text)
        return temporal(text) if kind == "dt" else literal(text, language_of(element))

    def _add(self, name: str, value: Term) -> None:
        self._found.add(name)
        self._graph.add(self._subject, iri(VOCABULARY + name.partition("-")[2]), value)

    def _imply(self) -> None:
        kinds = {name.partition("-")[0] for name in self._found}
        named = {name.partition("-")[2] for name in self._found}
        if kinds.isdisjoint(("p", "e")) and "name" not in named:
            name = mf_values.implied_name(self._element, _is_item)
            self._add("p-name", literal(name, language_of(self._element)))
        if "u" not in kinds:
            for name, reference in mf_values.implied_links(self._element, _is_item):
                if name not in named:
                    self._add(f"u-{name}", self._graph.link(reference))
