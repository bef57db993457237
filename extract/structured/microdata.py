"""Microdata, mapped to RDF as in the W3C's note "Microdata to RDF"."""

import re
from collections.abc import Iterator
from functools import cached_property

from extract.markup.text import one_line
from extract.markup.tree import Element
from extract.structured.dom import finder, language_of, size_of, text_of
from extract.structured.triples import (
    RDF_TYPE,
    Graph,
    Subject,
    Term,
    iri,
    is_absolute,
    literal,
    temporal,
)

_ITEMS = finder("/descendant::*/@itemscope/..")
_LINKS = dict.fromkeys(("a", "area", "link"), "href") | {"object": "data"}
_LINKS |= dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src")
_VOCABULARY = re.compile(r".*#|.*/(?=[^/])")
_NO_SCHEME = re.compile(r"(?://)?(?=(?:www\.)?schema\.org/)")


def read(root: Element, graph: Graph) -> None:
    reader = _MicrodataReader(root, graph)
    # An item with an itemprop but no owner is still an item: themes often leave such ones.
    for element in sorted(_ITEMS(root), key=lambda item: item.get("itemprop") is not None):
        with graph.block():
            reader.item(element, None)


class _MicrodataReader:
    def __init__(self, root: Element, graph: Graph) -> None:
        self._root = root
        self._graph = graph
        self._subjects: dict[Element, Subject] = {}

    @cached_property
    def _by_id(self) -> dict[str | None, Element]:
        return {element.get("id"): element for element in reversed(list(self._root.iter()))}

    def item(self, element: Element, vocabulary: str | None) -> Subject:
        if element in self._subjects:
            return self._subjects[element]
        graph, name = self._graph, element.get("itemid")
        subject = self._subjects[element] = (name and graph.resource(name)) or graph.blank()
        types = [_type(word) for word in element.get("itemtype", "").split()]
        for kind in types:
            graph.add(subject, RDF_TYPE, iri(kind))
        if types and is_absolute(types[0]) and (found := _VOCABULARY.match(types[0])):
            vocabulary = found[0]
        for holder in self._properties(element):
            value = self._value(holder, vocabulary)
            for word in holder.get("itemprop", "").split():
                start = "" if is_absolute(word) else vocabulary or f"{graph.absolute('')}#"
                graph.add(subject, iri(start + word), value)
        return subject

    def _properties(self, item: Element) -> Iterator[Element]:
        names = item.get("itemref", "").split()
        waiting = [*item, *(self._by_id[name] for name in names if name in self._by_id)][::-1]
        while waiting:
            element = waiting.pop()
            if names:  # only references can make the work outgrow the page
                self._graph.spend()
            if element.get("itemprop") and element is not item:
                yield element
            if len(element) and element.get("itemscope") is None:
                waiting += reversed(element)

    def _value(self, element: Element, vocabulary: str | None) -> Term:
        tag = str(element.tag)
        if element.get("itemscope") is not None:
            return self.item(element, vocabulary)
        self._graph.spend(elements=size_of(element))
        if tag in _LINKS and (reference := element.get(_LINKS[tag])) is not None:
            return self._graph.link(reference) if reference.strip() else literal("")
        if tag == "time":
            text = element.get("datetime") or element.get("content") or text_of(element)
            return temporal(text.strip(), language_of(element))
        if tag in ("data", "meter"):
            return literal(element.get("value", ""))
        content = element.get("content")  # search engines read it on any element
        text = text_of(element) if content is None else one_line(content)
        return literal(text, language_of(element))


def _type(word: str) -> str:
    return f"http://{word[found.end() :]}" if (found := _NO_SCHEME.match(word)) else word
