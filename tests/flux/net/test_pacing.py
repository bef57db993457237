"""Pauses are checked as the server sees them, and only from below: a slow machine passes."""

import asyncio
import gc
from contextlib import ExitStack
from datetime import UTC, datetime
from time import monotonic

import pytest

from flux.crawl.running_tasks import RunningTasks
from flux.net.pacing import Gate, Pacer, platform_of, retry_after
from flux.responses.capture import Capture
from tests.flux.net.fetching import (
    Notebook,
    fetch,
    fetch_all,
    fetch_at_once,
    names,
    visit,
    with_client,
)
from tests.servers import delayed, in_turn, page, redirect, serve


def test_the_delay_holds_for_robots_txt_redirects_www_ports_and_all_sessions():
    lookup = names(blog_test="127.0.0.1", www_blog_test="127.0.0.1")
    with serve({"/": redirect("/b")}) as one, serve() as other:
        other.requests = one.requests
        urls = [f"http://blog.test:{one.port}/", f"http://WWW.blog.test:{other.port}/"]
        fetch_at_once(*urls, delay=0.1, lookup=lookup)
    assert len(one.gaps) == 4
    assert min(one.gaps) >= 0.1


def test_the_delay_outlasts_a_session():
    async def twice(client):
        await visit(client, site.url)
        gc.collect()
        await visit(client, site.url)

    with serve() as site:
        with_client(twice, delay=0.4)
    assert min(site.gaps) >= 0.4


def test_crawl_delay_is_honoured_up_to_the_cap():
    with serve({"/robots.txt": page("User-agent: *\nCrawl-delay: 0.15")}) as site:
        fetch_all(site.url, site.url)
        assert min(site.gaps) >= 0.15
        site.routes["/robots.txt"] = page("User-agent: *\nCrawl-delay: 3600")
        assert fetch(site.url).reason == "crawl_delay"


def test_crawl_delay_outlasts_a_restart():
    journal = Notebook()
    with serve({"/robots.txt": page("User-agent: *\nCrawl-delay: 0.5")}) as site:
        fetch(site.url, journal=journal)
        fetch_all(site.url, site.url + "next", journal=Notebook(journal.captures))
    assert site.paths == ["/robots.txt", "/", "/next"]
    assert site.gaps[-1] >= 0.5


def test_retry_after_is_waited_for():
    with serve({"/": in_turn(page("", 429, {"Retry-After": "1"}), page())}) as site:
        assert fetch(site.url).status == 200
    assert site.gaps[-1] >= 1


def test_a_long_retry_after_ends_all_requests_even_after_a_restart():
    journal = Notebook()
    with serve({"/a": page("", 503, {"Retry-After": "86400"})}) as site:
        answers = fetch_all(site.url + "a", site.url + "b", journal=journal)
        answers.append(fetch(site.url + "a", journal=Notebook(journal.captures)))
    assert [failure.reason for failure in answers] == ["rate_limited"] * 3
    assert site.paths == ["/robots.txt", "/a"]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "120"}, 120),
        ({"Retry-After": "Mon, 01 Jan 2024 00:01:00 GMT"}, 60),
        ({"Retry-After": "Sun, 01 Jan 2023 00:00:09 GMT", "Date": "1 Jan 2023 00:00 GMT"}, 9),
        ({"Retry-After": "Sun, 01 Jan 2023 00:00:00 GMT"}, 0),
        ({"Retry-After": "9" * 5000}, 7 * 86400),
        *[({"Retry-After": value}, None) for value in ("", "soon", "-5", "nan", "²")],
    ],
)
def test_retry_after_is_seconds_or_a_date(headers, seconds):
    time = datetime(2024, 1, 1, tzinfo=UTC)
    capture = Capture(url="", status=503, headers=tuple(headers.items()), body=b"", time=time)
    assert retry_after(capture) == seconds


def test_pauses_grow_while_a_host_fails():
    with serve({"/": page("", 500)}) as site:
        fetch(site.url, delay=0.05)
    assert site.gaps[1] >= 0.1 and site.gaps[2] >= 0.2


def test_pauses_are_bounded_and_shrink_when_a_host_recovers():
    gate = Gate(1.0, last_request=0.0)
    pauses = []
    for failed in [True] * 5 + [False] * 5:
        gate.adapt(failed=failed)
        pauses.append(gate.opens_at)
    assert pauses == [2, 4, 8, 16, 16, 8, 4, 2, 1, 1]


def test_many_hosts_do_not_start_in_step():
    before, pacer = monotonic(), Pacer(1.0, 0.1)
    gates = [pacer.gate("host", str(number)) for number in range(300)]
    starts, after = [gate.opens_at for gate in gates], monotonic()
    assert starts[0] <= after + 0.01
    assert before + 0.5 < max(starts) <= after + 1


def test_a_slow_host_rests_as_long_as_it_worked():
    with serve({"/slow": delayed(0.2, page())}) as site:
        fetch_all(site.url + "slow", site.url, delay=0.02)
    assert site.gaps[-1] >= 0.4


@pytest.mark.parametrize("shared", ["address", "domain", "declared"])
def test_blogs_share_a_budget_that_is_divided_among_processes(shared):
    hosts = [f"b{n}.platform.test" if shared == "domain" else f"b{n}.test" for n in range(4)]
    addresses = {
        host: "127.0.0.1" if shared == "address" else f"127.0.0.{number}"
        for number, host in enumerate(hosts, 2)
    }
    times = []
    journal = Notebook()
    journal.before_request = lambda url: times.append(monotonic())

    async def blog(client, url):
        async with client.session(journal) as session:
            if shared == "declared":
                session.set_platform(url, "platform.test")
            await session.fetch(url)

    with ExitStack() as stack:
        urls = [
            f"http://{host}:{stack.enter_context(serve(host=address)).port}/"
            for host, address in addresses.items()
        ]
        with_client(
            lambda client: asyncio.gather(*(blog(client, url) for url in urls)),
            lookup=lambda host: [addresses[host]],
            delay=0.02,
            shared_hosts=2,
            processes=8,
        )
    assert len(times) == 8
    assert times[-1] - times[0] >= 6.5 * 0.08


def test_a_platform_is_a_registered_domain():
    hosts = ["anna.wordpress.com", "a.b.hypotheses.org", "anna.co.uk", "192.0.2.1", "::1"]
    platforms = ["wordpress.com", "hypotheses.org", "anna.co.uk", None, None]
    assert [platform_of(host) for host in hosts] == platforms


def test_the_interval_of_a_service_is_divided_among_processes():
    async def use(client):
        client.add_service(site.url, interval=0.05, documented_api=True)
        await asyncio.gather(*(visit(client, site.url) for _ in range(3)))

    with serve() as site:
        with_client(use, processes=3)
    assert len(site.gaps) == 2
    assert min(site.gaps) >= 0.15


def test_a_path_of_a_service_has_a_further_interval_of_its_own():
    async def use(client):
        client.add_service(site.url + "index/", interval=3600, documented_api=True)
        await visit(client, site.url + "index/1")
        waiting = asyncio.create_task(visit(client, site.url + "index/2"))
        await visit(client, site.url + "a", site.url + "b")
        waiting.cancel()

    with serve() as site:
        with_client(use)
    assert site.paths == ["/index/1", "/a", "/b"]


def test_nothing_is_kept_of_hosts_that_are_done():
    async def many(client):
        for number in range(40):
            await visit(client, f"http://blog{number}.test:{site.port}/")
        await asyncio.sleep(0.1)
        gc.collect()
        return len(client._pacer), client._robots.cache_info().currsize

    with serve() as site:
        kept = with_client(many, delay=0.001, lookup=lambda host: ["127.0.0.1"], robots_kept=5)
    assert kept == (0, 5)


def test_a_process_takes_over_the_shares_of_those_that_have_ended():
    async def use(client):
        client.add_service("http://api.test", documented_api=True)
        client.add_service("http://api.test/index", interval=3)
        gates = [client._pacer.gate(kind, "a.test") for kind in ("host", "platform")]
        client.share_among(2)
        gates += [client._pacer.gate("address", "192.0.2.1"), *client._services.values()]
        assert [gate.interval for gate in gates] == [1, 0.2, 0.2, 2, 6]

    with_client(use, processes=8, delay=1)


def test_only_tasks_that_have_ended_give_up_their_share(tmp_path):
    running = RunningTasks(tmp_path / "ended" / "round", tasks=4, at_once=3)
    counts = [running.count()]
    for task in range(4):
        running.note_end(task)
        counts.append(running.count())
    running.note_start(0)
    running.note_start(1)
    assert (counts, running.count()) == ([3, 3, 2, 1, 1], 2)
