"""Pages to mine, and readers of what comes out."""

import gzip
import json

import pyarrow.parquet as pq
from pyoxigraph import RdfFormat, parse


def jsonld(**properties):
    node = {"@context": "https://schema.org", **properties}
    return f'<script type="application/ld+json">{json.dumps(node)}</script>'


def post(title="A post", links=()):
    """A WordPress post with structured data, a table and links."""
    return (
        '<html><head><meta name="generator" content="WordPress 6.1">'
        + jsonld(type="Article", headline=title)
        + "</head><body><table><tr><th>Town<th>People<tr><td>Ulm<td>126</table>"
        + "".join(f'<a href="{link}">link</a>' for link in links)
    )


def quads(folder):
    """All quads, through a strict parser."""
    files = sorted(folder.glob("quads/*.nq.gz"))
    return [q for f in files for q in parse(gzip.decompress(f.read_bytes()), RdfFormat.N_QUADS)]


def rows(folder, worker):
    files = sorted(folder.glob(f"{worker}/*.jsonl.gz"))
    return [
        json.loads(line) for f in files for line in gzip.decompress(f.read_bytes()).splitlines()
    ]


def graph(folder, level):
    """The nodes by name, and the edges as pairs of names."""
    nodes, edges = (
        pq.read_table(folder / "links" / f"{level}-{kind}.parquet").to_pylist()
        for kind in ("nodes", "edges")
    )
    assert [node["id"] for node in nodes] == list(range(len(nodes)))
    pairs = [(nodes[edge["source"]]["name"], nodes[edge["target"]]["name"]) for edge in edges]
    return {node["name"]: node for node in nodes}, pairs


def results(folder):
    """The bytes of every file of the output."""
    files = (file for file in folder.rglob("*") if file.is_file())
    found = {file.relative_to(folder): file.read_bytes() for file in files}
    return {path: content for path, content in found.items() if path.parts[0] != "work"}
