"""What a build may ask for and keep."""

import json

import pytest

from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, by_title, only_blog, records, targets
from tests.lab.content import many_posts
from tests.lab.wordpress import Guise
from tests.servers import page, serve

NOINDEX = '<meta name="robots" content="noindex">'
WPCOM = '<https://public-api.wordpress.com/wp-json/?rest_route=/sites/x>; rel="https://api.w.org/"'


def tdmrep(location):
    rules = [{"location": location, "tdm-reservation": 1}]
    return {"/.well-known/tdmrep.json": page(json.dumps(rules), headers=toy.JSON)}


@pytest.fixture(scope="module")
def site(lab):
    return lab.site(many_posts(3))


def test_the_delay_holds_from_detection_to_the_last_post_and_into_the_next_run(tmp_path):
    with serve(toy.blog()) as site:
        build(site.url, tmp_path, delay=0.1)
        build(site.url + "elsewhere/x/", tmp_path, delay=0.1)
    assert len(site.gaps) > 10
    assert min(site.gaps) >= 0.1


def test_a_private_address_is_refused_until_it_is_allowed(tmp_path):
    with serve(toy.blog()) as site:
        assert build(site.url, tmp_path, allow_private=False).seeds == {"private_address": 1}
        assert site.paths == []
        assert build(site.url, tmp_path).kept == 2


def test_a_blog_that_discourages_search_engines_is_left_alone(site, tmp_path):
    with site.serve(Guise(options={"blog_public": "0"})) as blog:
        census = build(blog.url, tmp_path)
        assert targets(blog) == ["/robots.txt", "/"]
    assert census.reasons == {("opted_out", "noindex"): 1}


def test_a_reserved_blog_is_kept_only_on_request_and_then_marked(site, tmp_path):
    with site.serve(Guise(plugin="header('tdm-reservation: 1');")) as blog:
        assert build(blog.url, tmp_path).reasons == {("opted_out", "tdm_reserved"): 1}
        assert not any("wp-json" in target for target in targets(blog))
        assert build(blog.url, tmp_path, keep_tdm_reserved=True).kept == 3
        assert all(record["tdm_reserved"] for record in records(tmp_path))
        assert build(blog.url, tmp_path).dropped == {"opted_out": 3}


def test_single_pages_can_opt_out(tmp_path):
    routes = toy.blog(
        5,
        b=page(toy.post(2, head=NOINDEX)),
        c=page(toy.post(3), headers={"X-Robots-Tag": "noindex"}),
    )
    routes |= tdmrep("/d/") | {"/robots.txt": page("User-agent: *\nDisallow: /e/")}
    with serve(routes) as site:
        census = build(site.url, tmp_path)
        assert not {"/d/", "/e/"} & set(site.paths)
    assert by_title(tmp_path).keys() == {"Post 1"}
    assert (census.dropped, census.skipped) == ({"opted_out": 2}, {"opted_out": 1, "robots": 1})
    assert [r["text"] for r in records(tmp_path, dropped=True) if r["drop"]] == ["", ""]


def test_the_parts_of_a_page_that_says_nofollow_are_left_alone(tmp_path):
    first = toy.post(1, more='<a href="/a/2/">2</a>')
    with serve(toy.blog(1, a=page(first, headers={"X-Robots-Tag": "nofollow"}))) as site:
        assert build(site.url, tmp_path).dropped == {"opted_out": 1}
        assert "/a/2/" not in site.paths


def test_a_search_for_parts_that_is_forbidden_is_counted(tmp_path):
    routes = toy.blog(1) | {"/": page(toy.home("a", more='<div class="wp-site-blocks"></div>'))}
    with serve(routes | {"/robots.txt": page("User-agent: *\nDisallow: /?s=")}) as site:
        assert build(site.url, tmp_path).skipped == {"robots": 1}


def test_links_in_the_api_lead_the_crawl_to_no_other_host(tmp_path):
    with serve(toy.blog(0)) as site, serve(host="127.0.0.2") as other:
        site.routes["/wp-json/wp/v2/posts"] = toy.api_posts(other.url, 1)
        census = build(site.url, tmp_path)
    assert (census.kept, census.skipped, other.paths) == (1, {"off_site": 1}, [])


def test_what_a_site_says_of_a_page_holds_for_its_record_in_the_api(tmp_path):
    routes = toy.blog(0) | tdmrep("/post-2/")
    with serve(routes | {"/robots.txt": page("User-agent: *\nDisallow: /post-3")}) as site:
        site.routes["/wp-json/wp/v2/posts"] = toy.api_posts(site.url, 1, 2, 3)
        assert build(site.url, tmp_path).dropped == {"opted_out": 2}
    assert by_title(tmp_path).keys() == {"Post 1"}


@pytest.mark.parametrize("allowed", [False, True])
def test_the_api_of_wordpress_com_is_used_only_on_request(tmp_path, allowed):
    routes = toy.blog(1) | {"/": page(toy.home("a"), headers={"Link": WPCOM})}
    with serve(routes) as site, serve(host="127.0.0.2") as api:
        name = site.url.split("/")[2]
        api.routes[f"/wp/v2/sites/{name}/posts"] = toy.api_posts(site.url, 7, 8)
        api.routes[f"/wp/v2/sites/{name}/comments"] = toy.api_posts(site.url)
        build(site.url, tmp_path, wpcom_api=allowed, endpoint=api.url)
        assert bool(api.paths) == allowed
    assert by_title(tmp_path).keys() == ({"Post 7", "Post 8"} if allowed else {"Post 1"})
    assert only_blog(tmp_path).route == ("api" if allowed else "listing")
