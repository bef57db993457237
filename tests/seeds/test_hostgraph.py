from datetime import date

import pytest

from seeds import hostgraph
from tests.made_up.hosts import GRAPH, graph_files
from tests.seeds.services import ranged
from tests.servers import in_turn, page, serve

BLOGS = [f"b{number:03}.blog.example" for number in range(300)]
NEIGHBOURS = ["blog-x.example", "a.blog-x.example", "blogs.example"]
HOSTS = [*BLOGS, "blog.example", *NEIGHBOURS, *(f"h{n}.{t}" for n in range(900) for t in "az")]


@pytest.fixture
def site():
    with serve(graph_files(HOSTS, parts=48)) as site:
        yield site


def test_a_domain_is_read_from_its_own_parts_of_the_newest_graph(harvest, site):
    urls = harvest("hostgraph", "*.blog.example", at=site.url).urls
    assert urls == [f"http://{host}/" for host in ["blog.example", *BLOGS]]
    assert len({path for path in site.paths if "part-" in path}) < 20


@pytest.mark.parametrize(
    ("pattern", "count"), [("*.a", 900), ("*.z", 900), ("*.zz", 0), ("blog.example", 1)]
)
def test_the_first_and_last_parts_and_single_hosts(harvest, site, pattern, count):
    assert len(harvest("hostgraph", pattern, "--graph", GRAPH, at=site.url).urls) == count


def test_a_damaged_part_is_an_error_and_the_harvest_resumes(harvest, site, monkeypatch):
    monkeypatch.setattr(hostgraph, "_CHUNK", 100)
    path = next(path for path in site.routes if "part-00025" in path)
    whole, site.routes[path] = site.routes[path], ranged(b"\x1f\x8b\x08 no gzip at all")
    assert "damaged" in harvest("hostgraph", "*.blog.example", at=site.url, expect=1).said
    site.routes[path] = in_turn(page("Slow down", 503), whole)
    assert len(harvest("hostgraph", "*.blog.example", at=site.url).urls) == 301


def test_what_the_graph_cannot_answer_is_named(harvest, site):
    assert "no paths" in harvest("hostgraph", "blog.example/a/*", at=site.url, expect=2).said
    site.routes.clear()
    assert "no host graph" in harvest("hostgraph", "*.at", at=site.url, expect=1).said


def test_ids_that_span_two_years():
    assert list(hostgraph.graph_ids(date(2025, 3, 9)))[:4] == [
        "cc-main-2025-jan-feb-mar",
        "cc-main-2024-25-dec-jan-feb",
        "cc-main-2024-25-nov-dec-jan",
        "cc-main-2024-oct-nov-dec",
    ]
