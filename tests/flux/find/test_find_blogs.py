import csv
from collections import Counter

import pytest

from flux import FluxError
from flux.find import checking
from flux.find.estimate import StretchCount, estimate_blogs
from tests.made_up import hosts
from tests.made_up.hosts import DOMAIN, GRAPH, NEW_CRAWL, OLD_CRAWL, TEXTS, site_of, web
from tests.servers import page, raw

NAMES = [f"b{number:02}.{DOMAIN}" for number in range(40)]
GERMAN = NAMES[::2]


def half_german(host):
    return site_of("de" if host in GERMAN else "en", host)


def crawl(name, names, languages="deu"):
    return hosts.crawl_files(name, [(f"http://{host}/", languages) for host in names], block=4)


def urls(sample):
    return [blog.url for blog in sample.blogs]


def test_the_seed_decides_the_sample(find, monkeypatch):
    with web(hosts.graph_files(NAMES), half_german, monkeypatch) as server:
        first, again, other = (find(server, 5, seed=n, sources="hostgraph") for n in (1, 1, 2))
    assert first == again
    assert set(urls(first)) != set(urls(other))
    assert first.estimate is None and "too small to tell" in first.method


def test_other_crawls_and_then_links_make_up_for_sources_that_run_out(find, monkeypatch):
    def sites(host):
        number = NAMES.index(host)
        links = f'<a href="//b{number + 2:02}.{DOMAIN}/x">1</a> <a href="http://no.localhost">2</a>'
        routes = half_german(host)
        if number == 10:
            routes["/"] = hosts.home(links)
        elif number == 12:
            routes["/feed/"] = hosts.feed(host, TEXTS["de"] + links)
        return routes

    files = hosts.crawl_list(NEW_CRAWL, OLD_CRAWL) | hosts.graph_files(NAMES[3:8])
    files |= crawl(NEW_CRAWL, NAMES[:5]) | crawl(OLD_CRAWL, NAMES[7:11])
    with web(files, sites, monkeypatch) as server:
        sample = find(server, 10)
    assert sorted(urls(sample)) == [f"http://{host}/" for host in GERMAN[:8]]
    sources = Counter(blog.source for blog in sample.blogs)
    assert sources == {NEW_CRAWL: 3, GRAPH: 1, OLD_CRAWL: 2, "link": 2}
    assert sample.estimate is None
    for said in ("fewer than the 10", "2 more came by links", "at least 8", "no random sample"):
        assert said in sample.method


def test_several_crawls_name_each_host_once(find, monkeypatch):
    files = crawl(NEW_CRAWL, NAMES[:25]) | crawl(OLD_CRAWL, sorted(NAMES[13:] * 3))
    with web(files, half_german, monkeypatch) as server:
        sample = find(server, 99, crawl=[NEW_CRAWL, OLD_CRAWL], sources="crawls", domain=None)
    assert sample.outcomes == {"found": 20, "other_language": 20}
    assert "/collinfo.json" not in server.paths


def test_the_index_tells_the_folder_of_a_blog(find, monkeypatch):
    files = hosts.crawl_files(OLD_CRAWL, [(f"http://{NAMES[0]}/blog/2020/03/post/", "deu")])
    routes = {"/blog/feed/": hosts.feed(NAMES[0], TEXTS["de"], folder="blog")}
    with web(files, lambda host: routes, monkeypatch) as server:
        assert urls(find(server, 1, crawl=OLD_CRAWL)) == [f"http://{NAMES[0]}/blog/"]


@pytest.mark.parametrize("stage", ["Reading the index", "Finding blogs"])
def test_an_interrupted_search_goes_on_to_the_same_sample(stage, find, monkeypatch):
    def interrupt(name, done, total):
        if (name, done) == (stage, 6):
            raise KeyboardInterrupt

    monkeypatch.setattr(checking, "HOSTS_AT_ONCE", 1)
    options = {"crawl": OLD_CRAWL, "sources": "crawls"}
    with web(crawl(OLD_CRAWL, NAMES), half_german, monkeypatch) as server:
        whole = find(server, 12, **options)
        cost = len(server.requests)
        with pytest.raises(KeyboardInterrupt):
            find(server, 12, **options, progress=interrupt)
        assert find(server, 12, **options) == whole
    assert len(server.requests) <= 2 * cost + 5  # cluster.idx again, and the last host


def test_hosts_are_not_taken_for_dead_while_the_network_is_down(find, monkeypatch):
    hang_up = raw(b"")
    online = False

    def sites(host):
        return half_german(host) if online else {None: hang_up}

    with web(hosts.graph_files(NAMES) | {"/robots.txt": hang_up}, sites, monkeypatch) as server:
        with pytest.raises(FluxError, match="again to resume"):
            find(server, 20, sources="hostgraph")
        online = True
        assert len(find(server, 20, sources="hostgraph").blogs) == 20


def test_a_failing_source_is_not_an_absent_one(find, monkeypatch):
    files = crawl(OLD_CRAWL, NAMES) | dict.fromkeys(hosts.graph_files(NAMES), page("Busy", 503))
    with web(files, half_german, monkeypatch) as server, pytest.raises(FluxError, match="503"):
        find(server, 5, crawl=OLD_CRAWL)


def test_the_command_prints_a_table_below_its_method(run, monkeypatch):
    with web(hosts.graph_files(NAMES), half_german, monkeypatch) as server:
        local = [
            "--endpoint",
            server.url,
            "--delay",
            0,
            "--allow-private",
            "--sources",
            "hostgraph",
        ]
        done = run("find", "--lang", "de", "--domain", DOMAIN, "--blogs", 3, *local)
        nothing = run("find", "--lang", "fr", "--blogs", 3, *local, expect=1)
    lines = [line for line in done.stdout.splitlines() if not line.startswith("#")]
    assert [row["source"] for row in csv.DictReader(lines, delimiter="\t")] == [GRAPH] * 3
    assert "biased towards" in done.stdout and "biased towards" in done.stderr
    assert not nothing.stdout and "40 in another language" in nothing.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--blogs 3", "--lang is missing"),
        ("--lang german --blogs 3", "not a language code"),
        ("--lang de --blogs 0", "--blogs must be 1 or more"),
        ("--lang de --blogs 3 --domain example.org/blog", "has a path"),
        ("--lang de --blogs 3 --sources crawl", "Did you mean 'crawls'"),
        ("--lang de --blogs 3 --sources links", "needs crawls or hostgraph"),
        ("--lang de --blogs 3 --sources hostgraph --graph x", "no host graph x"),
    ],
)
def test_a_wrong_call_is_named(arguments, complaint, run, monkeypatch):
    with web({}, half_german, monkeypatch) as server:
        local = ["--endpoint", server.url, "--delay", 0]
        assert complaint in run("find", *arguments.split(), *local, expect=2).stderr


def test_a_census_is_exact_and_a_sample_has_poissons_interval():
    assert estimate_blogs([StretchCount(7, 1.0), StretchCount(5, 1.0)], 2) == (12, 12, 12)
    blogs, low, high = estimate_blogs([StretchCount(400, 0.001)], 1)
    assert (blogs, round(low, -3), round(high, -3)) == (400_000, 363_000, 441_000)
