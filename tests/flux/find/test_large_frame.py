"""100,000 hosts, of which 3% qualify."""

import random
from collections import Counter
from urllib.parse import urlsplit

import pytest
from scipy import stats

from flux.find import checking
from flux.find.host_check import CheckedHost, HostOutcome
from tests.made_up import hosts
from tests.made_up.hosts import DOMAIN, NEW_CRAWL, OLD_CRAWL

CHANCE = random.Random(0)
NAMES = [f"b{number:05}.{DOMAIN}" for number in range(100_000)]
GERMAN = CHANCE.sample(NAMES, 3000)
OTHERS = ["en", "deleted", "unknown", "static", "down"]
KINDS = dict(zip(NAMES, CHANCE.choices(OTHERS, [20, 40, 20, 19, 1], k=len(NAMES)), strict=True))
KINDS |= dict.fromkeys(GERMAN, "de")
# The old crawl has a third of the hosts, some with many pages. The graph lacks half of those.
CRAWLED = NAMES[::3]
ONLY_CRAWLED = set(CRAWLED[::2])
LARGE = set(CRAWLED[::5])


@pytest.fixture(scope="module")
def files():
    stated = {"de": "deu,eng", "en": "eng"}
    pages = [
        (f"http://{name}/{n}/", stated.get(KINDS[name], "deu"))
        for name in CRAWLED
        for n in range(8 if name in LARGE else 1)
    ]
    neighbours = [f"h{n}.{tld}" for n in range(50_000) for tld in ("example", "test")]
    return (
        hosts.crawl_list(NEW_CRAWL, OLD_CRAWL)
        | hosts.crawl_files(NEW_CRAWL, [(f"http://{n}/robots.txt", "") for n in NAMES[:500]])
        | hosts.crawl_files(OLD_CRAWL, pages, block=80)
        | hosts.graph_files([*(n for n in NAMES if n not in ONLY_CRAWLED), *neighbours], parts=48)
    )


@pytest.fixture
def server(files, monkeypatch):
    with hosts.web(files, lambda host: hosts.site_of(KINDS[host], host), monkeypatch) as server:
        yield server


def names(sample):
    return [urlsplit(blog.url).netloc for blog in sample.blogs]


def test_a_sample_costs_a_part_of_the_index_and_three_requests_a_host(server, find):
    sample = find(server, 20, seed=1)
    blocks = len([path for path in server.paths if "/cdx-" in path])
    print(f"{len(server.asked)} hosts, {server.asked.total()} requests, {blocks} blocks read")
    print(sample.estimate)

    assert len(set(names(sample))) == 20
    assert {KINDS[name] for name in names(sample)} == {"de"}
    assert max(server.asked.values()) == 3
    assert len(server.asked) <= sum(sample.outcomes.values()) + checking.HOSTS_AT_ONCE
    assert not any(KINDS[name] == "en" for name in server.asked.keys() & set(CRAWLED))
    assert sample.estimate.low < 3000 < sample.estimate.high
    assert f"the crawl {OLD_CRAWL} or the host graph {hosts.GRAPH}" in sample.method
    assert blocks < 100  # of 1,000


def test_every_blog_has_the_same_chance_and_the_estimate_holds(server, find, monkeypatch):
    """The hosts are not asked here, since the test needs 40,000 checks."""

    def outcome(checker, host):
        is_german = KINDS[urlsplit(host.url).netloc] == "de"
        return (
            CheckedHost(HostOutcome.FOUND, host.url) if is_german else CheckedHost(HostOutcome.GONE)
        )

    monkeypatch.setattr(checking.HostChecker, "outcome_without_request", outcome)
    samples = [find(server, 200, seed=seed, crawl=OLD_CRAWL) for seed in range(6)]
    drawn = [name for sample in samples for name in names(sample)]
    print(*(sample.estimate for sample in samples), sep="\n")

    def source(name):
        return name in LARGE, name in ONLY_CRAWLED, int(name[1:6]) % 3 == 0

    for trait in (source, lambda name: name[1], lambda name: name[5]):
        observed, whole = Counter(map(trait, drawn)), Counter(map(trait, GERMAN))
        expected = [count * len(drawn) / len(GERMAN) for count in whole.values()]
        assert stats.chisquare([observed[group] for group in whole], expected).pvalue > 0.01
    assert len(set(drawn)) > 900  # independent samples would have 1,017
    assert sum(sample.estimate.blogs for sample in samples) / 6 == pytest.approx(3000, rel=0.1)
