"""Against real pywb first, then against a fake for what only the Wayback Machine does."""

import asyncio
import gzip
from datetime import UTC, datetime

import pytest

from flux.crawl.archived.blog_pages import add_archives, archived_captures
from flux.crawl.archived.web_archives import INDEX_SECONDS
from flux.net.client import Client
from flux.responses.failure import Failure
from flux.settings import Settings
from tests.archives import response
from tests.seeds.services import Archived, json_page, web_archive
from tests.servers import delayed, page, redirect, refusing, serve, silence

NEW, OLD = "CC-MAIN-2025-33", "CC-MAIN-2014-10"
ORIGINS = ["commoncrawl", "wayback"]
API_LINK = '<{}wp-json/>; rel="https://api.w.org/"'


def collect(origin, blog, endpoint, have=lambda url: False, index_seconds=INDEX_SECONDS, **more):
    settings = Settings(origins=(origin,), endpoint=endpoint, delay=0, allow_private=True, **more)

    async def run():
        async with Client(settings) as client, client.session() as session:
            add_archives(client, settings)
            found = archived_captures(
                session, origin, blog, settings, have, index_seconds=index_seconds
            )
            return [item async for item in found]

    return asyncio.run(run())


@pytest.fixture(scope="module")
def site():
    """The blog's own server, which nothing may ask."""
    with serve(host="127.0.0.2") as site:
        yield site
    assert site.requests == []


@pytest.fixture(scope="module")
def blog(site):
    return f"{site.url}blog/"


@pytest.fixture(scope="module")
def archive(tmp_path_factory, site, blog):
    def archived(path, text, year=2014, status=200):
        headers = ["Content-Type: text/html", f"Link: {API_LINK.format(blog)}"]
        return Archived(blog + path, response(text, headers, status), f"{year}-03-04T05:06:07Z")

    others = ["category/x/", "2014/05/", "feed/", "a/amp/", "a/?replytocom=1", "c/embed/"]
    old = [
        *(
            archived(path, f"old {path}")
            for path in ("", "a/", "a/2/", "a/comment-page-1/", "?p=7")
        ),
        *(archived(path, f"old {path}") for path in ("b/amp/", "deleted/", "parked/", *others)),
    ]
    new = [
        Archived(f"{site.url}blog2/a/"),
        archived("a/", "new a/", 2025),
        archived("deleted/", "Not found", 2025, status=404),
        Archived(f"{blog}parked/", response("This domain is for sale"), "2025-03-04T05:06:07Z"),
    ]
    with web_archive(tmp_path_factory.mktemp("pywb"), {NEW: new, OLD: old}) as archive:
        yield archive


@pytest.mark.parametrize("origin", ORIGINS)
def test_one_good_capture_of_each_page_with_its_provenance(archive, blog, origin):
    captures = collect(origin, blog, archive.url)
    assert captures[0].url == blog
    assert sorted((c.url.removeprefix(blog), c.body.decode(), c.time.year) for c in captures) == [
        ("", "old ", 2014),
        ("?p=7", "old ?p=7", 2014),
        ("a/", "new a/", 2025),
        ("a/2/", "old a/2/", 2014),
        ("a/comment-page-1/", "old a/comment-page-1/", 2014),
        ("b/amp/", "old b/amp/", 2014),
        ("deleted/", "old deleted/", 2014),
        ("parked/", "old parked/", 2014),
    ]
    assert captures[0].time == datetime(2014, 3, 4, 5, 6, 7, tzinfo=UTC)
    assert {(c.source, c.status, c.header("link")) for c in captures} == {
        (origin, 200, API_LINK.format(blog))
    }
    assert "/robots.txt" not in archive.paths


@pytest.mark.parametrize("origin", ORIGINS)
def test_stored_pages_and_unknown_blogs_give_nothing(archive, site, blog, origin):
    missing = collect(origin, blog, archive.url, have=lambda url: url != f"{blog}?p=7")
    assert [capture.url for capture in missing] == [f"{blog}?p=7"]
    assert collect(origin, f"{site.url}other/", archive.url) == []


@pytest.mark.parametrize("answer", [page("Slow down", 503), page("all of it"), page("junk", 206)])
def test_unreadable_record_gives_way_to_an_older_one(archive, blog, monkeypatch, answer):
    def only_a(url):
        return url != f"{blog}a/"

    monkeypatch.setitem(archive.routes, f"/{NEW}.warc.gz", answer)
    assert [c.body for c in collect("commoncrawl", blog, archive.url, only_a)] == [b"old a/"]
    monkeypatch.setitem(archive.routes, f"/{OLD}.warc.gz", answer)
    (failure,) = collect("commoncrawl", blog, archive.url, only_a)
    assert isinstance(failure, Failure)
    assert failure.url == f"{blog}a/"


def test_failing_crawl_is_reported_and_the_others_are_read(archive, blog, monkeypatch):
    monkeypatch.setitem(archive.routes, f"/{NEW}-index", page("<h1>Timeout</h1>", 504))
    failure, *captures = collect("commoncrawl", blog, archive.url)
    assert (failure.url, failure.transient, len(captures)) == (blog, True, 8)


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize(
    ("answer", "transient"),
    [(page("", 503), True), (page("", 500), True), (page("<p>Hi"), True), (page("", 403), False)],
)
def test_index_error_is_a_failure_not_an_empty_blog(blog, origin, answer, transient):
    with serve(default=answer) as archive:
        (failure,) = collect(origin, blog, archive.url)
    assert (failure.url, failure.transient) == (blog, transient)
    assert archive.url in str(failure)


def test_an_index_gets_more_time_than_a_page_and_then_a_smaller_query(blog):
    def index(handler):
        (silence() if "limit=5000" in handler.path else delayed(0.1, json_page([])))(handler)

    with serve(default=index) as archive:
        assert collect("wayback", blog, archive.url, timeout=0.05, index_seconds=1) == []
    assert "limit=1250" in archive.paths[-1]


def test_unreachable_archive_is_a_failure(blog):
    with refusing() as url:
        assert [failure.reason for failure in collect("wayback", blog, url)] == ["connection"]


def memento(body, status=200, year=2015, **headers):
    marks = {
        "Memento-Datetime": f"Sat, 03 Jan {year} 00:00:00 GMT",
        "Link": '<http://a.example/>; rel="original"',
        "Server": "archive",
        "X-Archive-Orig-Link": API_LINK.format("http://a.example/"),
    }
    return page(body, status, marks | {k.replace("_", "-"): v for k, v in headers.items()})


def replayed(url, blog, answers):
    """The capture of `url` from an archive that lists it for 2010 and 2015."""
    header = ["timestamp", "original", "mimetype", "statuscode", "digest"]
    rows = [[year, url, "text/html", "200", year] for year in ("2010", "2015")]
    routes = {f"/web/{year}id_/{url}": answer for year, answer in answers.items()}
    with serve(routes | {"/cdx/search/cdx": json_page([header, *rows])}) as archive:
        (capture,) = collect("wayback", blog, archive.url)
    return capture


def test_wayback_gives_original_headers_and_url():
    answers = {2015: memento("text", X_Archive_Orig_X_Robots_Tag="noindex")}
    capture = replayed("http://a.example:80/post/", "https://a.example/", answers)
    assert capture.url == "http://a.example/post/"
    assert capture.headers == (
        ("Content-Type", "text/html; charset=utf-8"),
        ("Link", API_LINK.format("http://a.example/")),
        ("X-Robots-Tag", "noindex"),
    )


@pytest.mark.parametrize(
    "answer", [memento(gzip.compress(b"text")), memento("text", Content_Encoding="gzip")]
)
def test_wrong_content_encoding_is_seen_through(blog, answer):
    assert replayed(f"{blog}a/", blog, {2015: answer}).body == b"text"


def test_nearest_capture_has_its_own_time(blog):
    answers = {2015: redirect(f"/web/2016id_/{blog}a/", 302), 2016: memento("near", year=2016)}
    capture = replayed(f"{blog}a/", blog, answers)
    assert (capture.body, capture.time.year) == (b"near", 2016)


@pytest.mark.parametrize("case", ["notice", "archived error", "archived redirect", "live", "loop"])
def test_what_is_not_the_page_is_never_taken_for_it(blog, case):
    newest = {
        "notice": page("This URL has been excluded from the Wayback Machine."),
        "archived error": memento("Down", 500),
        "archived redirect": memento("", 301, Location=blog),
        "live": redirect(f"{blog}a/", 302),
        "loop": redirect(f"/web/2015id_/{blog}a/", 302),
    }[case]
    assert replayed(f"{blog}a/", blog, {2015: newest, 2010: memento("old")}).body == b"old"
    assert isinstance(replayed(f"{blog}a/", blog, {2015: newest}), Failure)


@pytest.mark.parametrize(
    ("answer", "pages", "transient"),
    [(page("", 500), 5, True), (memento("<p>Static", X_Archive_Orig_Link=""), 50, False)],
)
def test_hopeless_blog_is_given_up_with_a_failure(blog, answer, pages, transient):
    header = ["timestamp", "original", "mimetype", "statuscode", "digest"]
    rows = [["2015", f"{blog}post-{n}/", "text/html", "200", ""] for n in range(60)]
    with serve({"/cdx/search/cdx": json_page([header, *rows])}, default=answer) as archive:
        *tried, failure = collect("wayback", blog, archive.url)
    assert (len(tried), failure.url, failure.transient) == (pages, blog, transient)


def test_public_services_get_their_own_rates():
    declared = {}

    class Recorder:
        def add_service(self, url, *, interval, documented_api):
            declared[url] = interval

    add_archives(Recorder(), Settings(origins=("live", *ORIGINS)))
    assert declared == {
        "https://index.commoncrawl.org": 1,
        "https://data.commoncrawl.org": 0.55,
        "https://web.archive.org": 0.125,
        "https://web.archive.org/cdx/": 2.5,
    }
