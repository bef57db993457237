"""JSON-LD in `script` elements. pyoxigraph expands it; this module mends what pages get wrong."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from extract.markup.tree import Element
from extract.structured.schema import SCHEMA, URL_PROPERTIES
from extract.structured.triples import (
    XSD,
    Graph,
    Overgrown,
    Subject,
    Term,
    iri,
    is_absolute,
    literal,
)

# pyoxigraph recurses into nodes and along term definitions, on a stack that nothing guards.
MAX_DEPTH = 100
MAX_TERMS = 500

_SCHEMA_ORG = re.compile(r"\s*(?:https?:)?(?://)?(?:www\.)?schema\.org(?:[/#].*)?\s*", re.I)
# What matters of schema.org's context, which is almost the only remote one in use.
_SCHEMA_CONTEXT = {"@vocab": SCHEMA, "schema": SCHEMA, "id": "@id", "type": "@type"}
_STRING = r'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)'
_COMMENT = re.compile(_STRING + r"|/\*.*?(?:\*/|\Z)|//[^\n]*|<!--|-->|<!\[CDATA\[|\]\]>", re.S)
_SPARE_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]},])", re.S)
_BETWEEN_VALUES = re.compile(r"[\s;,\ufeff]*")
_WEB_ADDRESS = re.compile(r"(?:https?:/)?/\S*")


def read(root: Element, graph: Graph) -> None:
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower() and (text := (script.text or "").strip()):
            with graph.block():
                _JsonLdReader(graph).read(text)


class _JsonLdReader:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._blanks: dict[str, BlankNode] = {}
        self._remote = False
        self._terms = 0

    def read(self, text: str) -> None:
        if (values := self._load(text)) is None:
            self._graph.faults["invalid_json"] += 1
            return
        if _depth(values) > MAX_DEPTH or self._terms > MAX_TERMS:
            raise Overgrown
        quads = self._expand(values)
        if quads is None:  # one bad node need not take its neighbours with it
            parts = [self._expand(node) for node in _nodes(values)]
            self._graph.faults["invalid_jsonld"] += parts.count(None) or 1
            quads = [quad for part in parts for quad in part or ()]
        elif not quads and not self._remote:
            self._graph.faults["no_statements"] += 1
        if self._remote:
            self._graph.faults["remote_context"] += 1
        for quad in quads:
            self._add(quad)

    def _load(self, text: str) -> list[Any] | None:
        decoder = json.JSONDecoder(strict=False, object_hook=self._mend, parse_constant=str)
        for version in _versions(text):
            with suppress(ValueError):
                return list(_values(decoder, version))
        return None

    def _mend(self, node: dict[str, Any]) -> dict[str, Any]:
        if "@context" in node:
            node["@context"] = self._context(node["@context"])
        for key in ("@id", "id"):
            if type(node.get(key)) is int:
                node[key] = str(node[key])
        for key in ("@id", "@type"):
            if key in node and not node[key]:
                del node[key]
        return node

    def _context(self, context: object) -> object:
        if isinstance(context, list):
            return [self._context(part) for part in context]
        if isinstance(context, dict):
            self._terms += sum(1 for key in context if not key.startswith("@"))
        if not isinstance(context, str):
            return context
        if _SCHEMA_ORG.fullmatch(context):
            return _SCHEMA_CONTEXT
        self._remote = True
        return {}

    def _expand(self, value: object) -> list[Quad] | None:
        data = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        base = iri(self._graph.base)
        try:
            # Lenient, since a strict parser drops a URL with a space in it silently.
            return list(parse(data, RdfFormat.JSON_LD, base_iri=base and base.value, lenient=True))
        except (SyntaxError, ValueError):
            return None

    def _add(self, quad: Quad) -> None:
        predicate, value = quad.predicate.value, quad.object
        if not is_absolute(predicate):
            self._graph.faults["undefined_term"] += 1
            return
        term = self._literal(value, predicate) if isinstance(value, Literal) else self._node(value)
        self._graph.add(self._node(quad.subject), iri(predicate), term)

    def _node(self, node: Any) -> Subject | None:
        if isinstance(node, NamedNode) and (named := iri(node.value)):
            return named
        if node.value not in self._blanks:  # also for an unusable name: its properties stay
            self._blanks[node.value] = self._graph.blank()
        return self._blanks[node.value]

    def _literal(self, value: Literal, predicate: str) -> Term:
        text = value.value
        is_link = predicate.removeprefix(SCHEMA) in URL_PROPERTIES and _WEB_ADDRESS.fullmatch(text)
        if is_link and (link := self._graph.resource(text)):
            return link
        if value.language:
            return literal(text, value.language)
        kind = value.datatype.value
        if kind.startswith(XSD) and kind[len(XSD) :].isalpha():
            return value
        return Literal(text, datatype=None if kind.endswith("angString") else iri(kind))


def _versions(text: str) -> Iterator[str]:
    """The text as it is, then without what JavaScript allows and JSON does not."""
    yield text
    if '"' not in text:
        text = html.unescape(text)
    yield _SPARE_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))


def _values(decoder: json.JSONDecoder, text: str) -> Iterator[Any]:
    position = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        yield from value if isinstance(value, list) else [value]


def _nodes(values: list[Any]) -> Iterator[object]:
    for value in values:
        if isinstance(value, dict) and isinstance(value.get("@graph"), list):
            for node in value["@graph"]:
                yield {"@context": value.get("@context"), "@graph": [node]}
        else:
            yield value


def _depth(values: list[Any]) -> int:
    depth = 0
    while values := [
        child
        for value in values
        for child in (
            value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        )
        if isinstance(child, dict | list)
    ]:
        depth += 1
    return depth
