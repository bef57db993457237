"""What other parsers find in a page, and what we find, as comparable (name, value) pairs.

White space is left out of values, since each parser has its own way with it.
"""

import re
import unicodedata
from contextlib import suppress
from urllib.parse import unquote

from pyoxigraph import BlankNode

from extract.markup.tree import parse
from extract.structured import read_structured

BASE = "http://blog.example/post/"


def graphs(markup, url=BASE):
    return read_structured(parse(markup), url)


def pair(name, value):
    value = re.sub(r"[\s\xad]", "", unicodedata.normalize("NFC", unquote(str(value))))
    value = re.sub(r"(?<=:\d\d[+-]\d\d):(?=\d\d$)", "", value)  # mf2py rewrites time zones
    with suppress(ValueError):
        value = str(float(value))
    return re.split("[/#]", str(name))[-1], {"True": "true", "False": "false"}.get(value, value)


def pairs(*graphs):
    return {
        pair(predicate.value, value.value)
        for graph in graphs
        for _, predicate, value in graph.triples
        if not isinstance(value, BlankNode)
    }


def jsonld_pairs(value, name=None):
    if isinstance(value, dict):
        for key, inner in value.items():
            if key in ("@graph", "@value") or not (key.startswith("@") or key in ("id", "type")):
                yield from jsonld_pairs(inner, name if key == "@value" else key)
    elif isinstance(value, list):
        for inner in value:
            yield from jsonld_pairs(inner, name)
    elif value is not None:
        yield pair(name, value)


def microdata_pairs(item):
    for name, values in item.get("properties", {}).items():
        for value in values if isinstance(values, list) else [values]:
            yield from microdata_pairs(value) if isinstance(value, dict) else [pair(name, value)]


def microformat_pairs(item):
    for kind in item["type"]:
        yield pair("type", f"http://microformats.org/profile/{kind}")
    for child in item.get("children", ()):
        yield from microformat_pairs(child)
    for name, values in item["properties"].items():
        for value in values:
            if isinstance(value, dict) and "type" in value:
                yield from microformat_pairs(value)
            else:
                yield pair(name, value["value"] if isinstance(value, dict) else value)


def rdfa_pairs(nodes):
    for node in nodes:
        for kind in node.get("@type", ()):
            yield pair("type", kind)
        for name, values in node.items():
            if not (name.startswith("@") or name.endswith(("#role", "#usesVocabulary"))):
                for value in values:
                    text = str(value.get("@value", value.get("@id")))
                    if not text.startswith("_:"):
                        yield pair(name, text)
