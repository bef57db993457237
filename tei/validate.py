"""Check a document against the project's schema, and check that its pointers resolve."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from lxml import etree

from tei.write import NAMESPACE

SCHEMA = files("tei") / "flux.rng"

# What each kind of pointer must lead to.
_POINTERS = {"who": "person", "replyTo": "post", "corresp": "post", "rendition": "rendition"}
_WITH_ID = ("TEI", "rendition", "person", "post")
_WITH_POINTER = ("text", "post", "hi")
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_TEI = f"{{{NAMESPACE}}}"


@dataclass(frozen=True, slots=True, order=True)
class Fault:
    line: int
    cause: str


class _Tools(threading.local):
    """Each keeps the errors of its last run, so threads cannot share them."""

    def __init__(self) -> None:
        self.schema = etree.RelaxNG(etree.fromstring(SCHEMA.read_bytes()))
        self.parser = etree.XMLParser(
            resolve_entities=False, no_network=True, collect_ids=False, huge_tree=True
        )


_tools = _Tools()


def validate(document: bytes) -> list[Fault]:
    """What is wrong with a `TEI` or `teiCorpus` document, by line. Nothing outside it is read."""
    try:
        root = etree.fromstring(document, _tools.parser)
    except etree.XMLSyntaxError as error:
        return [Fault(error.lineno or 1, f"not well-formed XML: {_one_line(error.msg)}")]
    if root.getroottree().docinfo.doctype:
        line = document.count(b"\n", 0, max(document.find(b"<!DOCTYPE"), 0)) + 1
        return [Fault(line, "a DOCTYPE is not allowed")]
    if root.tag not in (f"{_TEI}TEI", f"{_TEI}teiCorpus"):
        return [_at(root, f"the root is {root.tag!s}, not TEI or teiCorpus in {NAMESPACE}")]
    return sorted([*_schema_faults(root), *_pointer_faults(root)])


def _one_line(message: str) -> str:
    return " ".join(message.split())


def _at(element: etree._Element, cause: str) -> Fault:
    return Fault(element.sourceline or 1, _one_line(cause))


def _schema_faults(root: etree._Element) -> Iterator[Fault]:
    """The first of each line: libxml2 often reports one fault in several ways."""
    if not _tools.schema.validate(root):
        causes = {error.line: error.message for error in reversed(list(_tools.schema.error_log))}
        for line, cause in (causes or {1: "does not match the schema"}).items():
            yield Fault(line or 1, _one_line(cause))


def _pointer_faults(root: etree._Element) -> Iterator[Fault]:
    tags: dict[str, object] = {}
    for element in root.iter([_TEI + name for name in _WITH_ID]):
        if (identifier := element.get(_ID)) is not None:
            if f"#{identifier}" in tags:
                yield _at(element, f'xml:id="{identifier}" is used twice')
            tags.setdefault(f"#{identifier}", element.tag)
    for element in root.iter([_TEI + name for name in _WITH_POINTER]):
        for name, value in element.items():
            for pointer in (value.split() or [""]) if name in _POINTERS else ():
                if tags.get(pointer) != _TEI + _POINTERS[name]:
                    yield _at(element, f'{name}="{pointer}" points to no {_POINTERS[name]}')
