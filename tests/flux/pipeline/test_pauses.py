"""A platform or archive that refuses everyone, for a while or for good."""

from contextlib import ExitStack, contextmanager

import pytest

from flux.corpus.census import take_census
from flux.errors import FluxError
from flux.mine.run import mine_archives
from flux.net.pauses import Paused, Pauses, PauseWaiter
from flux.net.refusals import Refusal
from flux.pipeline.update import update_corpus
from tests.archives import pack, record, response
from tests.cluster import dask_cluster
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build
from tests.seeds.services import json_page
from tests.servers import in_turn, page, redirect, refusing, serve

HOSTED = {"Host-Header": "WordPress.com"}
REFUSALS = {
    "challenge": page("<html><title>Checking your browser...</title>", 403, HOSTED),
    "429": page("", 429, HOSTED),
    "ban": page("<h1>Forbidden</h1>", 403, HOSTED),
}


class Edge:
    """Stands before all blogs. Once `after` posts were asked for, it refuses so many `times`."""

    def __init__(self, refusal, after, times):
        self.refusal, self.after, self.times = refusal, after, times
        self.pages = {"/": toy.home("a", "b"), "/a/": toy.post(1), "/b/": toy.post(2)}
        self.closed = set()

    def __call__(self, handler):
        self.after -= handler.path == "/a/"
        if (handler.server.url, handler.path) in self.closed:
            return self.refusal(handler)
        if self.after <= 0 < self.times:
            self.times -= 1
            return self.refusal(handler)
        body = self.pages.get(handler.path)
        return page(body or "", 200 if body else 404, HOSTED)(handler)


@contextmanager
def platform(edge, blogs=6):
    with ExitStack() as stack:
        hosts = (f"127.0.0.{number + 2}" for number in range(blogs))
        yield [stack.enter_context(serve(default=edge, host=host)).url for host in hosts]


@pytest.mark.parametrize("kind", REFUSALS)
def test_a_passing_refusal_costs_nothing(tmp_path, kind):
    with platform(Edge(REFUSALS[kind], after=1, times=8)) as urls:
        census = build(urls, tmp_path, delay=0.05)
    assert (census.kept, census.blogs, census.reasons) == (12, {"done": 6}, {})


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_lasting_challenge_leaves_the_seeds_waiting_for_the_next_run(tmp_path, jobs):
    edge = Edge(REFUSALS["challenge"], after=0, times=10**6)
    with platform(edge) as urls, serve(toy.blog()) as elsewhere:
        with pytest.raises(FluxError, match=r"wordpress\.com refuses.* 6 seeds and blogs"):
            build([*urls, elsewhere.url], tmp_path, jobs=jobs, max_pause=0.05)
        census = take_census(tmp_path)
        assert (census.kept, census.seeds) == (2, {"waiting": 6, "blog": 1})
        edge.times = 0
        assert build([], tmp_path).kept == 14


def test_the_workers_of_a_cluster_give_up_together(tmp_path):
    edge = Edge(REFUSALS["429"], after=0, times=10**6)
    with platform(edge) as urls, dask_cluster() as cluster, pytest.raises(Paused):
        build(urls, tmp_path, scheduler=cluster.address, max_pause=0)
    assert take_census(tmp_path).seeds == {"waiting": 6}


def test_an_update_ends_too(tmp_path):
    edge = Edge(REFUSALS["429"], after=0, times=0)
    with platform(edge, 2) as urls:
        build(urls, tmp_path, max_pause=0.05)
        edge.times = 10**6
        with pytest.raises(FluxError, match="2 seeds and blogs are still waiting"):
            update_corpus(tmp_path)
        edge.times = 0
        assert update_corpus(tmp_path).blogs == {"done": 2}


def test_one_closed_blog_does_not_hold_up_its_platform(tmp_path):
    edge = Edge(REFUSALS["challenge"], after=0, times=0)
    with platform(edge, 3) as urls:
        edge.closed.add((urls[0], "/"))
        census = build(urls, tmp_path)
    assert (census.kept, census.seeds) == (4, {"blog": 2, "challenge": 1})


@pytest.mark.parametrize("kind", ["challenge", "ban"])
def test_a_lasting_refusal_of_optional_requests_pauses_nothing(tmp_path, kind):
    edge = Edge(REFUSALS[kind], after=0, times=0)

    def guard(handler):
        is_open = handler.path in (*edge.pages, "/robots.txt")
        return (edge if is_open else edge.refusal)(handler)

    with platform(guard) as urls:
        census = build(urls, tmp_path, max_pause=0, delay=0.02)
    assert (census.kept, census.blogs) == (12, {"done": 6})


def test_processes_share_a_pause_and_its_single_trial(tmp_path, monkeypatch):
    monkeypatch.setattr("flux.net.pauses.FIRST_PAUSE", 0)
    monkeypatch.setattr("flux.net.pauses.POLL", -1)
    first, second, third = (PauseWaiter(Pauses(tmp_path / "pauses.json", 300)) for _ in range(3))
    assert first.note_refused("a.example", Refusal("status 429"))
    assert [each.may_send("a.example") for each in (second, third, first)] == [True, False, False]
    assert third.may_send("b.example")
    second.note_served()
    assert first.may_send("a.example") and third.may_send("a.example")


def test_the_silence_that_an_archive_wants_outlasts_the_run(tmp_path):
    with serve(default=page("", 429)) as archive:
        for _ in range(2):
            with pytest.raises(Paused, match=r"wants \d+ s of silence\. 2 seeds"):
                seeds = ["http://a.example/", "http://b.example/"]
                build(seeds, tmp_path, origins=("wayback",), endpoint=archive.url, max_pause=5)
    assert len(archive.requests) == 1


def test_an_archive_that_refuses_connections_uses_up_no_seed(tmp_path):
    with refusing() as url, pytest.raises(Paused, match="no connection"):
        build("http://a.example/", tmp_path, origins=("wayback",), endpoint=url, max_pause=0.05)
    assert take_census(tmp_path).seeds == {"waiting": 1}


@pytest.mark.parametrize("status", [403, 429, 503])
def test_mining_waits_for_a_server_that_throttles(tmp_path, status):
    warc = page(pack([record("http://a.example/", response(toy.post(1)))]))
    refusal = page("", status, {"Retry-After": 0})
    with serve(default=refusal) as site:
        files = [f"{site.url}{number}.warc.gz" for number in range(20)]
        options = {"only": "blogs", "allow_private": True}
        with pytest.raises(Paused, match="20 files are still waiting"):
            mine_archives(files, tmp_path, max_pause=0.05, **options)
        assert len(set(site.paths)) == 1
        site.default = in_turn(*[refusal] * 6, warc)
        read = mine_archives(files[:3], tmp_path, **options)["input"]
    assert (read["files"], read["failed"]) == (3, [])


@pytest.mark.parametrize(
    "answer",
    [
        page("This blog is no longer available.", 410, HOSTED),
        page("", 404, HOSTED),
        redirect("/typo/?subdomain=anna", 302),
    ],
)
@pytest.mark.parametrize("path", ["", "2014/05/03/a/"])
def test_a_deleted_or_unknown_blog_is_read_from_the_archive(tmp_path, answer, path):
    replay = page(toy.post(1), headers={"Memento-Datetime": "Thu, 01 Jan 2015 00:00:00 GMT"})
    with serve(default=answer, host="127.0.0.2") as blog, serve(default=replay) as archive:
        assert build(blog.url + path, tmp_path / "live").seeds == {"gone": 1}
        header = ["timestamp", "original", "mimetype", "statuscode", "digest"]
        row = ["2015", f"{blog.url}2014/05/03/a/", "text/html", "200", ""]
        archive.routes["/cdx/search/cdx"] = json_page([header, row])
        both = {"origins": ("live", "wayback"), "endpoint": archive.url}
        assert build(blog.url + path, tmp_path / "both", **both).kept == 1
