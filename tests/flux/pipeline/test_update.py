"""`flux update`, with a real WordPress edited between the runs."""

import pytest

from flux.pipeline.schedule import YEAR, expected_gain
from flux.pipeline.update import update_corpus
from flux.settings import Settings
from flux.store.state import Blog
from tests.flux.pipeline.builds import build, by_title, records, targets, tei_files
from tests.lab.content import Comment, Post, many_posts
from tests.lab.truth import shortfalls
from tests.lab.wordpress import Guise

EDIT = "wp_update_post(['ID' => $data, 'post_content' => 'Rewritten from start to end.']);"


def test_an_unchanged_blog_costs_six_requests_however_large(lab, tmp_path):
    with lab.site(many_posts(130, 130)).serve() as blog:
        build(blog.url, tmp_path)
        before = tei_files(tmp_path)
        blog.forget_requests()
        update_corpus(tmp_path)
        assert len(blog.requests()) <= 6
        assert "/robots.txt" in targets(blog)
        assert tei_files(tmp_path) == before

        # These leave both totals as they were, and lie beyond the first page of any listing.
        oldest, second, *_ = (post["id"] for post in blog.truth())
        blog.site.php("wp_delete_post($data, true);", oldest)
        blog.site.add_posts([Post("Backdated", "Written long ago.", "2011-01-01 10:00:00")])
        blog.site.php(EDIT, second)
        update_corpus(tmp_path)
        assert shortfalls(records(tmp_path), blog.truth()) == {}
    assert by_title(tmp_path)["Post 2"]["text"] == "Rewritten from start to end."


LASTMOD = """add_filter('wp_sitemaps_posts_entry',
    fn($entry, $post) => $entry + ['lastmod' => $post->post_modified_gmt], 10, 2);"""
ROUTES = {  # with the most post pages that an update may ask for
    "api": (Guise(), 0),
    "comments hidden": (Guise(closed=["rest-comments"]), 3),
    "sitemap": (Guise(closed=["rest"]), 4),
    "sitemap with lastmod": (Guise(closed=["rest"], plugin=LASTMOD), 4),
    "feed": (Guise(closed=["rest", "sitemap"]), 4),
    "listing": (Guise(closed=["rest", "sitemap", "feed"]), 6),
}


@pytest.mark.parametrize("route", ROUTES)
def test_new_changed_and_deleted_posts_are_found(lab, tmp_path, route):
    guise, most_pages = ROUTES[route]
    site = lab.site(many_posts(5, 3), posts_per_page=3, posts_per_rss=3)
    with site.serve(guise) as blog:
        build(blog.url, tmp_path)
        edited, commented, deleted, *_ = (post["id"] for post in blog.truth())
        site.add_posts([Post("Fresh", "A new post.", author="Cem", tags=["new"])])
        site.php(EDIT, edited)
        site.add_comments(commented, [Comment("Dora", "A late remark")])
        site.php("wp_delete_post($data, true);", deleted)
        blog.forget_requests()

        update_corpus(tmp_path, Settings(drop_gone=False))

        assert sum(target.startswith("/20") for target in targets(blog)) <= most_pages
        assert [record["title"] for record in records(tmp_path) if record["gone"]] == ["Post 3"]
        assert by_title(tmp_path)["Post 1"]["text"] == "Rewritten from start to end."
        assert build([], tmp_path).dropped == {"gone": 1}
        assert shortfalls(records(tmp_path), blog.truth()) == {}


def test_a_deleted_comment_leaves_its_post_and_is_counted(lab, tmp_path):
    site = lab.site(
        [Post("Post", "Text", comments=[Comment("Ben", "Stays"), Comment("X", "Goes")])]
    )
    with site.serve() as blog:
        build(blog.url, tmp_path)
        site.php("wp_delete_comment($data, true);", blog.truth()[0]["comments"][-1]["id"])
        census = update_corpus(tmp_path)
        assert shortfalls(records(tmp_path), blog.truth()) == {}
    assert len(records(tmp_path)[0]["comments"]) == 1
    assert census.skipped == {"comment_deleted": 1}


def test_a_budget_goes_to_the_livelier_blog(lab, tmp_path):
    lively = lab.site([Post(f"Today {n}", f"Text {n}") for n in range(5)])
    with lively.serve(address="127.0.0.3") as busy, lab.site(many_posts(5)).serve() as dormant:
        build([busy.url, dormant.url], tmp_path)
        busy.forget_requests(), dormant.forget_requests()
        update_corpus(tmp_path, budget=5)
        assert (len(busy.requests()), len(dormant.requests())) == (5, 0)

        lively.add_posts([Post("Later", "More text")])
        update_corpus(tmp_path, budget=2)
        assert len(busy.requests()) + len(dormant.requests()) == 7
        update_corpus(tmp_path)
    assert "Later" in by_title(tmp_path)


def test_the_gain_grows_with_the_rate_and_with_the_time_since_the_last_visit():
    blog = Blog(url="http://a.example/", first_visit=YEAR, last_visit=2 * YEAR, changes=10)
    assert expected_gain(blog, 9, now=3 * YEAR) == pytest.approx(9.75)
    assert expected_gain(blog, 9, now=4 * YEAR) == pytest.approx(19.5)


def test_a_blog_that_opts_out_later_leaves_the_corpus(lab, tmp_path):
    with lab.site(many_posts(3)).serve() as blog:
        build(blog.url, tmp_path)
        blog.wear(Guise(options={"blog_public": "0"}))
        census = update_corpus(tmp_path)
    assert (census.kept, census.dropped, census.blogs) == (0, {"opted_out": 3}, {"opted_out": 1})
    assert tei_files(tmp_path) == {}
