import asyncio

import pytest

from flux.find.host_check import HostOutcome, check_host
from flux.net.client import Client
from flux.settings import Settings
from tests.made_up.hosts import TEXTS, feed, home, site_of, web
from tests.servers import page, redirect

HOST, WWW, OTHER = "anna.localhost", "www.anna.localhost", "other.localhost"
GERMAN, ENGLISH = TEXTS["de"], TEXTS["en"]
API_LINK = {"Link": f'<http://{HOST}/wp-json/>; rel="https://api.w.org/"'}


def check(sites, monkeypatch, url=f"http://{HOST}/"):
    async def run():
        async with Client(Settings(delay=0, allow_private=True)) as client:
            return await check_host(client, url, ["de"])

    with web({}, lambda host: sites.get(host, {}), monkeypatch) as server:
        return asyncio.run(run()), server.asked


def moved_to(host):
    return {path: redirect(f"http://{host}{path}") for path in ("/", "/robots.txt", "/feed/")}


@pytest.mark.parametrize(
    ("routes", "outcome", "requests"),
    [
        (site_of("de", HOST), "FOUND", 2),
        ({"/feed/": feed(HOST, GERMAN, tag="description")}, "FOUND", 2),
        ({"/feed/": feed(HOST, ENGLISH, GERMAN, ":-)")}, "FOUND", 2),
        ({"/?feed=rss2": feed(HOST, GERMAN)}, "FOUND", 3),
        ({"/": home(GERMAN), None: page("No feed", 404, API_LINK)}, "FOUND", 3),
        ({"/": home(GERMAN), "/feed/": redirect(f"http://{OTHER}/anna")}, "FOUND", 3),
        ({"/": home(GERMAN), "/robots.txt": page("User-agent: *\nDisallow: /*feed")}, "FOUND", 2),
        ({"/feed/": feed(HOST, ENGLISH, ENGLISH, GERMAN)}, "OTHER_LANGUAGE", 2),
        ({"/feed/": feed(HOST)}, "NO_TEXT", 2),
        ({None: page(f"<html><p>{GERMAN}</p></html>")}, "NOT_WORDPRESS", 2),
        (site_of("static", HOST), "NOT_WORDPRESS", 3),
        (site_of("deleted", HOST), "GONE", 2),
        (site_of("unknown", HOST), "GONE", 2),
        ({"/feed/": redirect("/wp-login.php?redirect_to=x", 302)}, "GONE", 2),
        (moved_to(OTHER), "MOVED", 3),
        ({"/robots.txt": page("User-agent: *\nDisallow: /")}, "REFUSED", 1),
        (site_of("down", HOST), "UNREACHABLE", 3),
        ({"/feed/": page("Down", 503)}, "UNREACHABLE", 3),
        ({"/feed/": redirect("/a"), "/a": redirect("/b")}, "UNDECIDED", 3),
    ],
)
def test_outcome_and_cost(routes, outcome, requests, monkeypatch):
    checked, asked = check({HOST: routes, OTHER: site_of("de", OTHER)}, monkeypatch)
    assert (checked.outcome, asked.total()) == (HostOutcome[outcome], requests)
    assert checked.blog == (f"http://{HOST}/" if outcome == "FOUND" else None)


@pytest.mark.parametrize("own_robots", [{}, {"/robots.txt": page("")}])
def test_a_blog_under_www_is_found_from_the_bare_name(own_robots, monkeypatch):
    checked, asked = check({HOST: moved_to(WWW) | own_robots, WWW: site_of("de", WWW)}, monkeypatch)
    assert checked == (HostOutcome.FOUND, f"http://{WWW}/", "2020-03-10")
    assert max(asked.values()) == 2


@pytest.mark.parametrize(
    "robots",
    [
        page(f"User-agent: *\nDisallow: /wp-admin/\nSitemap: http://{WWW}/wp-sitemap.xml"),
        page("Not found", 404, {"Link": API_LINK["Link"].replace(HOST, WWW)}),
    ],
)
def test_robots_txt_that_names_www_spares_the_redirect(robots, monkeypatch):
    sites = {HOST: moved_to(WWW) | {"/robots.txt": robots}, WWW: site_of("en", WWW)}
    checked, asked = check(sites, monkeypatch)
    assert (checked.outcome, asked.total()) == (HostOutcome.OTHER_LANGUAGE, 3)
    outdated = {HOST: site_of("de", HOST) | {"/robots.txt": robots}}
    outdated[WWW] = moved_to(HOST) | {"/robots.txt": robots}
    assert check(outdated, monkeypatch)[0].blog == f"http://{HOST}/"


def test_a_folder_that_is_no_blog_leads_to_the_blog_above(monkeypatch):
    routes = site_of("de", HOST) | {None: page("Not found", 404, API_LINK)}
    checked, _ = check({HOST: routes}, monkeypatch, f"http://{HOST}/archiv/")
    assert checked.blog == f"http://{HOST}/"
