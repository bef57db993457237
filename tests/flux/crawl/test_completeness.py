"""The completeness on a blog, what it costs, and how what is missing is made up for."""

import pytest

from flux.crawl import blog_download
from flux.crawl.api import query as api_query
from flux.pipeline.update import update_corpus
from tests.flux.crawl.model_blog import ModelBlog
from tests.flux.pipeline.builds import build, only_blog, records

BAN = 403, {}, "<h1>Forbidden</h1>"
CHALLENGE = 403, {"cf-mitigated": "challenge"}, "<title>Just a moment...</title>"


def completeness(folder):
    blog = only_blog(folder)
    return blog.completeness, blog.posts_missing, blog.comments_missing


def gone(folder):
    return {record["post_id"] for record in records(folder, dropped=True) if record["gone"]}


def test_a_post_that_the_api_hides_is_fetched_and_is_not_gone(tmp_path):
    with ModelBlog(12).serve() as blog:
        build(blog.url, tmp_path)
        assert (only_blog(tmp_path).checked_against, *completeness(tmp_path)) == (
            "api,sitemap", "complete", 0, 0,
        )  # fmt: skip
        blog.publish(13)
        blog.hidden = {1, 13}
        assert update_corpus(tmp_path).kept == 13
    assert (gone(tmp_path), completeness(tmp_path)) == (set(), ("complete", 0, 0))


def test_an_api_without_a_second_list_proves_nothing_within_its_allowance(tmp_path):
    with ModelBlog(12, ["api"]).serve() as blog:
        build(blog.url, tmp_path)
        paths = [request.path for request in blog.requests]
    assert sum("sitemap" in path or "feed" in path or "types" in path for path in paths) <= 4
    assert completeness(tmp_path) == ("unknown", 0, 0)


@pytest.mark.parametrize("again", [update_corpus, lambda folder: build([], folder, retry=True)])
def test_what_a_ban_has_cost_is_counted_and_then_fetched(tmp_path, again):
    with ModelBlog(12, ["sitemap", "feed"]).serve() as blog:
        blog.fault = lambda path, *_: BAN if path.endswith(("-3/", "-4/")) else None
        census = build(blog.url, tmp_path)
        assert (census.completeness, census.missing) == ({"incomplete": 1}, {"posts": 2})
        assert "| incomplete | 1 | 10 | 2 | 0 |" in (tmp_path / "datasheet.md").read_text()
        blog.fault = lambda *_: None
        assert again(tmp_path).kept == 12
    assert completeness(tmp_path) == ("complete", 0, 0)


def test_stated_comments_that_no_page_shows_are_missing(tmp_path):
    with ModelBlog(3, ["sitemap", "neighbours"]).serve() as blog:
        for _ in range(4):
            blog.comment_on(2)
        blog.shown_comments = 1
        build(blog.url, tmp_path)
        assert completeness(tmp_path) == ("incomplete", 0, 3)
        blog.shown_comments = None
        build([], tmp_path, retry=True)
    assert completeness(tmp_path) == ("complete", 0, 0)


def test_comments_that_come_and_go_between_two_pages_cost_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(api_query, "PER_PAGE", 10)

    def shift(path, query, answer):
        if path.endswith("comments") and len(blog.comments) == 25:
            del blog.comments[max(blog.comments)]

    with ModelBlog(2).serve() as blog:
        for _ in range(25):
            blog.comment_on(1)
        blog.fault = shift
        build(blog.url, tmp_path)
    assert {c["id"] for r in records(tmp_path) for c in r["comments"]} == set(blog.comments)


def test_a_challenge_to_an_optional_request_parks_no_blog(tmp_path):
    with ModelBlog(3).serve() as blog:
        blog.body_class = "wp-site-blocks"
        blog.fault = lambda path, query, _: CHALLENGE if query else None
        assert build(blog.url, tmp_path).kept == 3
        assert not any("%3C" in r.path or "rest_route" in r.path for r in blog.requests)
        second_parts = [r.path for r in blog.requests if r.path.endswith("/2/")]
        assert len([path for path in second_parts if "/page/" not in path]) == 3  # for the search
    assert (only_blog(tmp_path).state, completeness(tmp_path)[0]) == ("done", "complete")


def test_beyond_a_capped_sitemap_only_the_full_check_finds_deletions(tmp_path, monkeypatch):
    with ModelBlog(61, ["sitemap", "feed"], cap=50).serve() as blog:
        build(blog.url, tmp_path)
        blog.requests.clear()
        update_corpus(tmp_path)
        assert len(blog.requests) <= 12
        assert completeness(tmp_path) == ("complete", 0, 0)

        blog.delete(2)
        blog.delete(30)
        update_corpus(tmp_path)
        assert gone(tmp_path) == {30}
        monkeypatch.setattr(blog_download, "FULL_CHECK_DAYS", 0)
        update_corpus(tmp_path)
    assert (gone(tmp_path), completeness(tmp_path)) == ({2, 30}, ("complete", 0, 0))


def test_a_blog_from_an_archive_is_unknown(tmp_path):
    with ModelBlog(2).serve() as blog:
        build(blog.url, tmp_path / "live")
    assert build(tmp_path / "live" / "warc", tmp_path / "copy").completeness == {"unknown": 1}
