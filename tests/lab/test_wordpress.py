"""The lab itself: other tests prove nothing if a closed route is open or a comparison is blind."""

import httpx
import pytest

from tests.lab.content import Comment, Post, many_posts
from tests.lab.truth import shortfalls
from tests.lab.wordpress import Guise

ROUTES = {
    "rest-users": "wp-json/wp/v2/users",
    "rest-comments": "wp-json/wp/v2/comments",
    "rest": "wp-json/wp/v2/posts",
    "sitemap": "wp-sitemap.xml",
    "feed": "feed/",
}


def get(url):
    return httpx.get(url, trust_env=False, timeout=60)


def test_a_guise_closes_its_routes_and_no_others(lab):
    with lab.site(many_posts(2, 3)).serve() as blog:
        for name in ROUTES:
            blog.wear(Guise(closed=[name]))
            closed = {n for n, path in ROUTES.items() if get(blog.url + path).status_code != 200}
            assert closed == {route for route in ROUTES if route.startswith(name)}


def test_a_site_is_served_in_a_sub_directory_and_can_be_edited(lab):
    thread = Comment("Ben", "Wo?", replies=[Comment("Anna", "Hier.")])
    site = lab.site(
        [Post("Größe", "Alt", "2014-05-03 10:00:00", comments=[thread])], blogname="Ufer"
    )
    with site.serve(Guise(locale="de_DE"), address="127.0.0.9", path="/a/b/") as blog:
        [post] = blog.truth()
        site.php("wp_update_post(['ID' => $data, 'post_content' => 'Frisch']);", post["id"])
        site.add_comments(post["id"], [Comment("Cem", "Danke.")], post["comments"][1]["id"])
        page = get(post["url"]).text

        assert post["url"] == f"{blog.url}2014/05/03/grose/"
        assert all(part in page for part in ("Frisch", "Ufer", 'lang="de-DE"', "depth-3"))
        assert get(f"{blog.server}/").status_code == 404
        assert [request.target for request in blog.requests()] == ["/a/b/2014/05/03/grose/", "/"]


def test_failing_php_is_an_error(lab):
    with pytest.raises(RuntimeError, match="no_such_function"):
        lab.site().php("no_such_function();")


def test_the_comparison_notices_a_fault_in_each_field():
    comment = {"id": 2, "parent": None, "author": "Ben", "date": "2014-05-04", "type": "comment"}
    post = {"title": "T", "date": "2014-05-03", "author": "A", "categories": ["C"], "tags": ["t"]}
    truth = [post | {"id": 1, "html": "<p>a</p><p>b</p>", "comments": [comment | {"html": "c"}]}]
    record = post | {"post_id": 1, "text": "a b", "comments": [comment | {"text": "c"}]}
    wrong = {"title": None, "date": "2014", "author": "B", "categories": [], "tags": ["C"]}
    wrong |= {"text": "ab", "comments": [comment | {"text": "c", "parent": 7}]}

    assert shortfalls([record], truth) == {}
    assert list(shortfalls([record, record], truth)) == ["posts"]
    for name, value in wrong.items():
        assert list(shortfalls([record | {name: value}], truth)) == [name]
