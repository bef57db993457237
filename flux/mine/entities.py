"""A page's quads grouped into entities, and all entities of one type as a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyoxigraph import BlankNode, Literal, Quad

from extract.structured.triples import RDF_TYPE, XSD
from flux.files import atomic_text
from flux.mine.part import MinedFile
from flux.tables import in_columns, write_table

ROWS = "structured.entities"
_OWN_COLUMNS = ["@page", "@format", "@id"]

_Entities = dict[Any, list[Quad]]


def entity_rows(quads: list[Quad], types: Sequence[str], syntax: str) -> Iterator[Any]:
    """The type and the cells of each entity that has one of `types`, by IRI or by local name."""
    if not types:
        return
    entities: _Entities = defaultdict(list)
    for quad in quads:
        entities[quad.subject].append(quad)
    for subject, own in entities.items():
        stated = {_text(quad.object) for quad in own if quad.predicate == RDF_TYPE}
        for kind in types:
            if kind in stated or kind in map(local_name, stated):
                cells: defaultdict[str, dict[str, None]] = defaultdict(dict)
                for column, value in _cells(own, entities):
                    cells[column][value] = None
                name = "" if isinstance(subject, BlankNode) else subject.value
                row = {column: " | ".join(values) for column, values in cells.items()}
                yield kind, {"@format": syntax, "@id": name, **row}


def local_name(name: str) -> str:
    return re.split("[/#]", name.rstrip("/#"))[-1]


def entity_path(folder: Path, kind: str) -> Path:
    return folder / "entities" / (re.sub(r"[^\w-]+", "-", kind.rpartition("://")[2]) + ".csv")


def merge_entities(kind: str, parts: Sequence[MinedFile], folder: Path) -> int:
    """Write the table of one type, with the commonest properties first, and count its rows."""
    usage = Counter(column for row in _rows(kind, parts) for column in row)
    others = sorted(usage.keys() - _OWN_COLUMNS, key=lambda column: (-usage[column], column))
    columns = _OWN_COLUMNS + others
    with atomic_text(entity_path(folder, kind)) as stream:
        header = ["page_url", "page_format", "entity_id", *others]
        write_table(stream, header, in_columns(columns, _rows(kind, parts)))
    return usage["@page"]


def _rows(kind: str, parts: Sequence[MinedFile]) -> Iterator[dict[str, str]]:
    for part in parts:
        for url, rows in part.pages(ROWS):
            yield from ({"@page": url, **row} for of_kind, row in rows if of_kind == kind)


def _cells(own: list[Quad], entities: _Entities) -> Iterator[tuple[str, str]]:
    """An entity's values, with those of the entities that it names as `offers.price`."""
    for quad in own:
        column = local_name(quad.predicate.value).lstrip("@")
        if not isinstance(quad.object, BlankNode):
            yield column, _text(quad.object)
        for inner in entities.get(quad.object, ()) if quad.object != quad.subject else ():
            if not isinstance(inner.object, BlankNode):
                yield f"{column}.{local_name(inner.predicate.value)}", _text(inner.object)


def _text(term: Any) -> str:
    if isinstance(term, Literal) and term.datatype.value == f"{XSD}double":
        with suppress(ValueError):
            return repr(float(term.value))  # JSON-LD writes 19.99 as 1.999E1
    return str(term.value)
