"""Servers that fail, lie or never end: each costs only its own pages, and is counted."""

import pytest

from flux import Corpus, Settings, detect_blogs
from flux.corpus.census import problems
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, by_title, only_blog, records
from tests.servers import bomb, cut, endless, in_turn, page, redirect, refusing, serve, trusted_tls

CHALLENGE = page(
    "<html><head><title>Just a moment...</title></head><body>"
    '<script src="/cdn-cgi/challenge-platform/h/b/x.js"></script></body></html>',
    403,
    {"cf-mitigated": "challenge"},
)


def test_a_bad_page_costs_only_itself(tmp_path):
    faults = {"b": endless(), "c": bomb(128), "d": cut(), "e": redirect("/e/"), "f": page("", 410)}
    with serve(toy.blog(7, **faults)) as site:
        census = build(site.url, tmp_path)
    assert by_title(tmp_path).keys() == {"Post 1", "Post 7"}
    assert census.skipped == {"too_large": 2, "truncated": 1, "redirect_loop": 1, "not_found": 1}


def test_a_host_that_speaks_only_https_is_found_without_a_scheme(tmp_path, monkeypatch):
    with serve(toy.blog(), tls=trusted_tls("127.0.0.1", tmp_path, monkeypatch)) as site:
        bare = site.url.removeprefix("https://")
        [found] = detect_blogs([bare], Settings(allow_private=True, delay=0))
        assert build(bare, tmp_path / "corpus").kept == 2
    assert found.blog == only_blog(tmp_path / "corpus").url == site.url


def test_a_bad_blog_does_not_stop_the_others(tmp_path):
    with (
        serve(toy.blog()) as good,
        serve(default=page("<html><body>Plain</body></html>"), host="127.0.0.2") as other,
        refusing("127.0.0.3") as dead,
    ):
        census = build([dead, other.url, "ht!tp://", good.url], tmp_path)
    assert census.kept == 2
    assert census.seeds == {"blog": 1, "not_wordpress": 1, "connection": 1}
    assert {reason for _, reason, _ in problems(Corpus(tmp_path))} == {
        "not_wordpress", "connection", "rejected_line",
    }  # fmt: skip


def test_a_retry_fetches_only_what_failed(tmp_path):
    with serve(toy.blog(3, b=in_turn(*[page("", 503)] * 3, page(toy.post(2))))) as site:
        assert build(site.url, tmp_path).reasons == {("done", "incomplete"): 1}
        site.requests.clear()
        assert build(site.url, tmp_path).kept == 2
        assert site.paths == []
        census = build(site.url, tmp_path, retry=True)
        assert [path for path in site.paths if len(path) == 3] == ["/b/"]
    assert (census.kept, census.reasons, census.skipped) == (3, {}, {})


def test_a_challenge_parks_the_blog_and_keeps_what_came_before(tmp_path):
    with serve(toy.blog(3, b=CHALLENGE)) as site:
        census = build(site.url, tmp_path)
        assert site.paths[-1] == "/b/"
        assert site.paths.count("/b/") == 1
    assert (census.kept, census.reasons) == (1, {("parked", "challenge"): 1})


def test_calendars_and_endless_listings_end(tmp_path):
    def anything(handler):
        n = len(handler.server.requests)
        links = (
            f'<a href="/{1980 + n % 100}/0{n % 9 + 1}/">Month</a><a href="/page/{n}/">Older</a>'
            f'<a href="/?query-0-page={n}">Loop</a><a href="a/b/a/b/?PHPSESSID={n}">Deeper</a>'
        )
        page(toy.home("a", more=links))(handler)

    with serve({"/a/": page(toy.post(1))}, default=anything) as site:
        assert build(site.url, tmp_path).kept == 1
        assert len(site.requests) < 25


def test_a_blog_of_endless_posts_is_parked_at_the_cap(tmp_path):
    def chain(handler):
        n = len(handler.server.requests)
        page(toy.post(n, more=f'<a rel="next" href="/next-{n}/">Next</a>'))(handler)

    with serve({"/": page(toy.home("a"))}, default=chain) as site:
        census = build(site.url, tmp_path, max_pages=30)
        assert len(site.requests) <= 32
    assert census.reasons == {("parked", "page_limit"): 1}


def test_a_post_whose_part_is_missing_is_not_passed_off_as_whole(tmp_path):
    routes = toy.blog(1, a=page(toy.post(1, more='<a href="/a/2/">2</a>')))
    with serve(routes | {"/a/2/": page("", 500)}) as site:
        build(site.url, tmp_path)
    [record] = records(tmp_path, dropped=True)
    assert (record["drop"], record["drop_detail"]) == ("truncated", "part 2 is missing")


def test_a_permalink_may_look_like_anything(tmp_path):
    slugs = ["art", "art/print", "art/img-1234", "events/today", "autor/kafka", "2014"]
    with serve({"/": page(toy.home(*slugs))}) as site:
        for number, slug in enumerate(slugs, 1):
            canonical = f'<link rel="canonical" href="{site.url}{slug}/">'
            site.routes[f"/{slug}/"] = page(toy.post(number, head=canonical))
        assert build(site.url, tmp_path).kept == len(slugs)


def test_a_theme_that_gives_all_posts_one_id_loses_none(tmp_path):
    second = toy.post(1, title="Another", more="<p>More.</p>").replace("T10:", "T11:")
    with serve(toy.blog(b=page(second))) as site:
        assert build(site.url, tmp_path).kept == 2


def test_a_redirect_to_another_host_merges_with_the_blog_there(tmp_path):
    with (
        serve(toy.blog(), host="127.0.0.2") as new,
        serve({"/": redirect(new.url)}) as old,
    ):
        census = build([old.url, new.url + "a/"], tmp_path)
        assert new.paths.count("/b/") == 1
    assert only_blog(tmp_path).url == new.url
    assert census.seeds == {"moved": 1, "blog": 1, "alias": 1}


@pytest.mark.parametrize("real_host_lives", [True, False])
def test_a_mirror_yields_to_the_host_that_it_names_unless_that_is_dead(tmp_path, real_host_lives):
    with serve(toy.blog(), host="127.0.0.2") as real, refusing("127.0.0.3") as dead:
        named = real.url if real_host_lives else dead
        headers = {
            "X-Pingback": f"{named}xmlrpc.php",
            "Link": f'<{named}wp-json/>; rel="https://api.w.org/"',
        }
        with serve(toy.blog() | {"/": page(toy.home("a", "b"), headers=headers)}) as mirror:
            assert build(mirror.url, tmp_path).kept == 2
    assert only_blog(tmp_path).url == (real.url if real_host_lives else mirror.url)


def test_no_url_or_title_reaches_outside_the_corpus(tmp_path):
    routes = {
        "/": page(toy.home("%2e%2e%2f%2e%2e%2fout", "CON")),
        "/%2e%2e%2f%2e%2e%2fout/": page(toy.post(1, title="../../out")),
        "/CON/": page(toy.post(2, title='nul: "a|b" &lt;?&gt;. ')),
    }
    with serve(routes) as site:
        assert build(site.url, tmp_path / "a" / "corpus").kept == 2
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["corpus"]
    names = [path.name for path in (tmp_path / "a/corpus/tei").rglob("*")]
    assert len(names) == 3
    assert not any(set(name) & set('<>:"\\|?*') for name in names)


def test_links_are_followed_for_so_many_rounds(tmp_path):
    def linking(url):
        return toy.blog(1, a=page(toy.post(1, more=f'<p>See <a href="{url}a/">this</a>.</p>')))

    with (
        serve(toy.blog(1), host="127.0.0.3") as third,
        serve(linking(third.url), host="127.0.0.2") as second,
        serve(linking(second.url)) as first,
    ):
        assert build(first.url, tmp_path, follow_links=1).blogs == {"done": 2}
        assert third.paths == []
        assert build(first.url, tmp_path, follow_links=2).blogs == {"done": 3}
