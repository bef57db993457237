"""Real pages, against extruct and mf2py. Run with -s to see the figures."""

from collections import Counter
from itertools import islice

import extruct
import mf2py

from extract.markup.decode import decode
from extract.markup.tree import parse
from extract.structured import Graph, jsonld, microdata
from flux.warc.reader import read_captures
from tests.extract.structured import oracles
from tests.support import shared


def gold_pages():
    for name in ("wordpress", "other"):
        for capture in read_captures(shared(f"gold/{name}.warc.gz")):
            yield capture.url, decode(capture.body, capture.content_type)


def test_we_find_what_extruct_finds():
    theirs, both = Counter(), Counter()
    for url, text in gold_pages():
        if "ld+json" not in text and "itemscope" not in text.lower():
            continue
        found = extruct.extract(
            text.encode(), url, syntaxes=["json-ld", "microdata"], errors="ignore"
        )
        blocks, items = found.get("json-ld", []), found.get("microdata", [])
        expected = {*oracles.jsonld_pairs(blocks)}.union(*map(oracles.microdata_pairs, items))
        graph, root = Graph(url), parse(text)
        jsonld.read(root, graph)
        microdata.read(root, graph)
        theirs.update(pages=bool(blocks or items), values=len(expected))
        both.update(
            pages=bool((blocks or items) and graph.triples),
            values=len(expected & oracles.pairs(graph)),
        )
    print(f"extruct finds {dict(theirs)}; of these flux finds {dict(both)}")
    assert theirs["pages"] > 400
    assert both["pages"] >= 0.98 * theirs["pages"]
    assert both["values"] >= 0.99 * theirs["values"]


def test_we_find_what_mf2py_finds():
    theirs = ours = both = 0
    small = (page for page in gold_pages() if len(page[1]) < 40_000 and "hentry" in page[1])
    for url, text in islice(small, 12):
        items = mf2py.parse(doc=text, url=url)["items"]
        graphs = oracles.graphs(text, url)
        expected = set().union(*map(oracles.microformat_pairs, items))
        found = oracles.pairs(graphs["mf1"], graphs["mf2"])
        theirs, ours, both = theirs + len(expected), ours + len(found), both + len(expected & found)
    print(f"mf2py finds {theirs} values, flux {ours}, both {both}")
    assert both >= 0.9 * max(theirs, ours) > 50
