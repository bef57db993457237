"""RDFa 1.1 in HTML, which includes Open Graph. The steps are those of RDFa Core, section 7.5.

It leaves out `role`, list order (`inlist`) and property copying; markup in a literal becomes text.
"""

import re
from dataclasses import dataclass, replace

from pyoxigraph import BlankNode, Literal, NamedNode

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

_W3 = "http://www.w3.org/"
_RDF = f"{_W3}1999/02/22-rdf-syntax-ns#"
_PREFIXES = {
    "": f"{_W3}1999/xhtml/vocab#",
    "cc": "http://creativecommons.org/ns#",
    "dc": "http://purl.org/dc/terms/",
    "dc11": "http://purl.org/dc/elements/1.1/",
    "dcat": f"{_W3}ns/dcat#",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "gr": "http://purl.org/goodrelations/v1#",
    "og": "http://ogp.me/ns#",
    "owl": f"{_W3}2002/07/owl#",
    "prov": f"{_W3}ns/prov#",
    "rdf": _RDF,
    "rdfs": f"{_W3}2000/01/rdf-schema#",
    "rev": "http://purl.org/stuff/rev#",
    "schema": "http://schema.org/",
    "sioc": "http://rdfs.org/sioc/ns#",
    "skos": f"{_W3}2004/02/skos/core#",
    "v": "http://rdf.data-vocabulary.org/#",
    "vcard": f"{_W3}2006/vcard/ns#",
    "xhv": f"{_W3}1999/xhtml/vocab#",
    "xsd": f"{_W3}2001/XMLSchema#",
    # Open Graph's own, which pages hardly ever declare.
    **{
        name: f"http://ogp.me/ns/{name}#"
        for name in ("article", "book", "fb", "music", "product", "profile", "video")
    },
}
_TERMS = {"license": f"{_PREFIXES['xhv']}license"}
_DECLARATION = re.compile(r"([\w.-]+):\s+(\S+)")

_STATEMENTS = finder("(/descendant::*/@property | /descendant::*/@typeof)/..")
_RELATIONS = finder("(/descendant::*/@rel | /descendant::*/@rev)/..")


@dataclass(frozen=True, slots=True)
class _Context:
    subject: Subject
    prefixes: dict[str, str]
    vocabulary: str | None = None
    hanging: tuple[tuple[Subject, NamedNode, bool], ...] = ()  # subject, predicate, is reversed


def read(root: Element, graph: Graph) -> None:
    # Nearly every page has a `rel`; alone it is no sign that RDFa was meant.
    if (statements := _STATEMENTS(root)) and (document := graph.resource("")):
        with graph.block():
            _RdfaReader(graph, [*statements, *_RELATIONS(root)]).walk(root, document)


class _RdfaReader:
    def __init__(self, graph: Graph, marked: list[Element]) -> None:
        self._graph = graph
        self._blanks: dict[str, BlankNode] = {}
        self._on_the_way: set[Element] = set()  # only these, and hanging relations, need a visit
        for element in marked:
            step: Element | None = element
            while step is not None and step not in self._on_the_way:
                self._on_the_way.add(step)
                step = step.getparent()

    def walk(self, root: Element, document: Subject) -> None:
        waiting = [(root, _Context(document, _PREFIXES))]
        while waiting:
            element, context = waiting.pop()
            context = self._visit(element, _with_declarations(element, context))
            waiting += [
                (child, context)
                for child in reversed(element)
                if context.hanging or child in self._on_the_way
            ]

    def _visit(self, element: Element, context: _Context) -> _Context:
        """State what an element says, and return the context of its children."""
        given = dict(element.attrib)
        if given.keys().isdisjoint(
            ("property", "typeof", "about", "resource", "href", "src", "rel", "rev")
        ):
            return context
        if "property" in given:  # then HTML's own link types do not count
            for name in ("rel", "rev"):
                if curies := [word for word in given.pop(name, "").split() if ":" in word]:
                    given[name] = " ".join(curies)
        subject, target, typed = self._resources(element, given, context)
        if subject is None:
            return context
        for kind in self._names(given.get("typeof"), context):
            self._graph.add(typed, RDF_TYPE, kind)
        for owner, predicate, reverse in context.hanging:
            self._relate(owner, predicate, subject, reverse)
        if predicates := self._names(given.get("property"), context):
            value = self._value(element, given, context, typed)
            for predicate in predicates:
                self._graph.add(subject, predicate, value)
        relations = tuple(
            (subject, predicate, name == "rev")
            for name in ("rel", "rev")
            for predicate in self._names(given.get(name), context)
        )
        if target is None:
            inner = self._graph.blank() if relations else subject
            return _Context(inner, context.prefixes, context.vocabulary, relations)
        for _, predicate, reverse in relations:
            self._relate(subject, predicate, target, reverse)
        return _Context(target, context.prefixes, context.vocabulary)

    def _resources(
        self, element: Element, given: dict[str, str], context: _Context
    ) -> tuple[Subject | None, Subject | None, Subject | None]:
        """The new subject, the object resource and the typed resource: steps 5 and 6."""
        about = self._resource(given.get("about"), context)
        if about is None and element.tag == "html":
            about = context.subject
        target, has_type = self._target(given, context), "typeof" in given
        is_relation = "rel" in given or "rev" in given
        if is_relation or (
            "property" in given and given.keys().isdisjoint(("content", "datatype"))
        ):
            typed = (about or target or self._graph.blank()) if has_type else None
            if not is_relation:
                return about or context.subject, typed, typed
            return about or context.subject, target or (None if about else typed), typed
        subject = about or target
        if subject is None and has_type and element.tag not in ("head", "body"):
            subject = self._graph.blank()
        elif subject is None and (has_type or "property" in given):
            subject = context.subject
        return subject, None, subject

    def _value(
        self, element: Element, given: dict[str, str], context: _Context, typed: Subject | None
    ) -> Term:
        """The value of a `property`: step 11."""
        stated = given.get("content", given.get("datetime"))
        if stated is None and given.keys().isdisjoint(("datatype", "rel", "rev")):
            target = self._target(given, context) or (None if "about" in given else typed)
            if target:
                return target
        self._graph.spend(elements=size_of(element))
        text = text_of(element) if stated is None else one_line(stated)
        for datatype in self._names(given.get("datatype"), context):
            if not datatype.value.startswith(_RDF):
                return Literal(text, datatype=datatype)
        is_time = "content" not in given and ("datetime" in given or element.tag == "time")
        return (temporal if is_time else literal)(text, language_of(element))

    def _relate(self, owner: Subject, predicate: NamedNode, other: Subject, reverse: bool) -> None:
        self._graph.add(other if reverse else owner, predicate, owner if reverse else other)

    def _target(self, given: dict[str, str], context: _Context) -> Subject | None:
        if resource := self._resource(given.get("resource"), context):
            return resource
        reference = given.get("href", given.get("src"))
        return None if reference is None else self._graph.resource(reference)

    def _resource(self, text: str | None, context: _Context) -> Subject | None:
        if text is None:
            return None
        curie = text.strip().removeprefix("[").removesuffix("]")
        if curie.startswith("_:"):
            return self._blanks.setdefault(curie, self._graph.blank())
        if expanded := _expand(curie, context):
            return iri(expanded)
        return None if text.startswith("[") else self._graph.resource(text)

    def _names(self, words: str | None, context: _Context) -> list[NamedNode]:
        names = []
        for word in words.split() if words else ():
            if ":" in word:
                name = _expand(word, context) or (word if is_absolute(word) else None)
            else:
                name = context.vocabulary + word if context.vocabulary else _TERMS.get(word.lower())
            if name and (node := iri(name)):
                names.append(node)
            elif name:
                self._graph.faults["invalid_iri"] += 1
        return names


def _expand(curie: str, context: _Context) -> str | None:
    prefix, colon, rest = curie.partition(":")
    start = context.prefixes.get(prefix.lower())
    return start + rest if colon and start and not rest.startswith("//") else None


def _with_declarations(element: Element, context: _Context) -> _Context:
    for name, value in element.items():
        if name == "vocab":
            context = replace(context, vocabulary=value.strip() or None)
        elif name == "prefix" or name.startswith("xmlns:"):
            pairs = _DECLARATION.findall(value) if name == "prefix" else [(name[6:], value.strip())]
            declared = {prefix.lower(): start for prefix, start in pairs}
            context = replace(context, prefixes=context.prefixes | declared)
    return context
