import json

import pytest

from tests.extract.structured.oracles import graphs, pairs
from tests.servers import serve

GOOD = '{"@context": "https://schema.org", "@type": "Person", "name": "Ann"}'
ANN = {("type", "http://schema.org/Person"), ("name", "Ann")}


def read(*blocks):
    scripts = (f'<script type="application/ld+json">{block}</script>' for block in blocks)
    return graphs("".join(scripts))["jsonld"]


def statements(graph):
    return {" ".join(map(str, triple)) for triple in graph.triples}


def test_terms_are_resolved_typed_and_escaped():
    node = {"@context": "http://schema.org/", "@id": "#a b", "url": "/x|y", "wordCount": 3}
    node["name"] = {"@value": "Ä\n", "@language": "de_AT"}
    subject = "<http://blog.example/post/#a%20b> <http://schema.org/"
    assert statements(read(json.dumps(node))) == {
        subject + "url> <http://blog.example/x%7Cy>",
        subject + 'wordCount> "3"^^<http://www.w3.org/2001/XMLSchema#integer>',
        subject + 'name> "Ä\\n"@de-at',
    }


@pytest.mark.parametrize(
    "block",
    [
        f"<!-- {GOOD} -->",
        f"//<![CDATA[\n{GOOD}\n//]]>",
        f"/* a note */ {GOOD};",
        GOOD.replace("}", ",}"),
        GOOD.replace('"', "&quot;"),
        GOOD.replace("{", '{"@id": null,'),
        GOOD.replace("{", '{"@id": 7,'),
        GOOD.replace("https://", "www."),
        GOOD.replace("@type", "type"),
        f"{GOOD}\n{GOOD}",
        f"[{GOOD}]",
    ],
)
def test_common_slips_are_mended(block):
    graph = read(block)
    assert (pairs(graph), graph.faults) == (ANN, {})


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        ('{"name": "a "quote"}', "invalid_json"),
        ('{"@context": 5, "name": "x"}', "invalid_jsonld"),
        ('{"name": "no context"}', "undefined_term"),
        ("{}", "no_statements"),
        ('{"a":' * 500 + "1" + "}" * 500, "too_large"),
        ("[" * 100_000, "too_large"),
        (json.dumps({"@context": {f"a{n}": f"a{n + 1}:x" for n in range(20_000)}}), "too_large"),
    ],
    ids=range(7),
)
def test_a_broken_block_costs_only_itself(block, fault):
    graph = read(block, GOOD)
    assert (pairs(graph), graph.faults) == (ANN, {fault: 1})


def test_a_broken_node_leaves_its_neighbours():
    nodes = [{"@type": "Person", "name": "Ann"}, {"@type": {"not": "a name"}}]
    graph = read(json.dumps({"@context": "https://schema.org", "@graph": nodes}))
    assert (pairs(graph), graph.faults) == (ANN, {"invalid_jsonld": 1})


def test_remote_contexts_are_counted_and_never_fetched():
    with serve() as site:
        both = GOOD.replace('"https://schema.org"', f'["https://schema.org", "{site.url}"]')
        imported = json.dumps({"@context": {"@import": site.url}, "name": "x"})
        graph = read(both, imported)
    assert (pairs(graph), site.paths) == (ANN, [])
    assert graph.faults == {"remote_context": 1, "invalid_jsonld": 1}


def test_blank_nodes_belong_to_their_block():
    block = GOOD.replace("{", '{"@id": "_:a",')
    assert len({subject for subject, _, _ in read(block, block).triples}) == 2


def test_half_an_emoji_does_not_cost_the_block():
    assert ("name", "Ann?") in pairs(read(GOOD.replace("Ann", r"Ann\ud83d")))
