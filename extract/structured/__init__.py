"""The structured data in a page, as RDF triples. Nothing is ever fetched."""

from extract.markup.tree import Element
from extract.structured import jsonld, microdata, microformats, rdfa
from extract.structured.triples import Graph

__all__ = ["FORMATS", "Graph", "read_structured"]

FORMATS = ("jsonld", "microdata", "rdfa", "mf1", "mf2")  # mf1: classic microformats


def read_structured(root: Element, base: str, label: str = "b") -> dict[str, Graph]:
    """A graph for each format. The names of blank nodes start with `label`."""
    graphs = {name: Graph(base, f"{label}x{number}x") for number, name in enumerate(FORMATS)}
    jsonld.read(root, graphs["jsonld"])
    microdata.read(root, graphs["microdata"])
    rdfa.read(root, graphs["rdfa"])
    microformats.read(root, graphs["mf1"], graphs["mf2"])
    return graphs
