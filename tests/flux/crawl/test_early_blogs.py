"""What a theme does not show is asked for elsewhere: unlinked parts, and the dates of comments."""

import re

import pytest

from tests.flux.crawl.model_blog import XML, ModelBlog
from tests.flux.pipeline.builds import build, by_title, only_blog

STYLE = '<link rel="stylesheet" href="/wp-content/themes/early/style.css">'
LISTS = ["sitemap", "neighbours"]


@pytest.mark.parametrize("search_works", [True, False])
def test_parts_without_links_or_classes_are_fetched_once_each(tmp_path, search_works):
    def early_wordpress(path, query, answer):
        if "s" in query:
            hit = f'<html><body><h2><a href="{blog.link(2)}">Story 2</a></h2></body></html>'
            return (200, {}, hit + STYLE) if search_works else blog._listing(1)
        found = re.fullmatch(r"/2012/01/story-(\d)/(\d)/", path)
        if found:  # it shows the last part for any number
            answer = blog._post(int(found[1]), 2 if found[1] == "2" else 1, 1)
        status, headers, body = answer
        body = re.sub('<div class="page-links">.*?</div>|(?<=<body)[^>]*', "", body)
        return status, headers, body + STYLE

    with ModelBlog(3, LISTS).serve() as blog:
        blog.in_two_parts = {2}
        blog.fault = lambda path, query, answer: (
            early_wordpress(path, query, answer) if "story" in path or "s" in query else None
        )
        build(blog.url, tmp_path)
        guesses = [r.path for r in blog.requests if re.search(r"story-\d/\d/", r.path)]
    assert {post["text"] for post in by_title(tmp_path).values()} == set(map(blog.text, (1, 2, 3)))
    assert len(guesses) == (2 if search_works else 4)


@pytest.mark.parametrize("shown", ["home", "the post", "another post"])
def test_whatever_a_guessed_part_shows_the_post_stays_as_it_is(tmp_path, shown):
    def without_search(path, query, answer):
        if "s" in query or (path.endswith("-1/2/") and shown == "home"):
            return blog._listing(1)
        if path.endswith("-1/2/"):
            return blog._post(1 if shown == "the post" else 2, 1, 1)
        return None

    with ModelBlog(2, LISTS).serve() as blog:
        blog.fault = without_search
        build(blog.url, tmp_path)
    post = by_title(tmp_path)["Story 1"]
    assert (post["url"], post["text"]) == (blog.link(1), blog.text(1))
    assert only_blog(tmp_path).posts_missing == 0


def test_the_comment_feed_dates_comments_and_the_rest_has_a_doubt(tmp_path):
    def comment_feed(path, query, answer):
        if not path.endswith("-1/feed/"):
            return None
        link = f"{blog.link(1)}comment-page-1/#comment-4"
        item = f"<link>{link}</link><pubDate>Tue, 03 Feb 2009 10:00:00 +0000</pubDate>"
        return 200, XML, f"<rss><channel><item>{item}</item></channel></rss>"

    with ModelBlog(3, LISTS).serve() as blog:
        blog.comment_on(1)
        blog.comment_on(2)
        blog.fault = comment_feed
        build(blog.url, tmp_path)
        assert not any(request.path.endswith("-3/feed/") for request in blog.requests)
    dated, undated = (by_title(tmp_path)[f"Story {number}"] for number in (1, 2))
    assert dated["comments"][0]["date"] == "2009-02-03T10:00:00+00:00"
    assert ("comments" in dated["doubts"], "comments" in undated["doubts"]) == (False, True)
