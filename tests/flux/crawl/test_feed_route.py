"""Posts from a real WordPress's feed: the same records as from its pages, or else its pages."""

from dataclasses import replace

import pytest

from flux.corpus.reading import open_snapshot
from flux.curate.source_page import source_page
from flux.pipeline.remove import remove_from_corpus
from flux.pipeline.update import update_corpus
from flux.warc.reader import read_capture_at
from tests.flux.pipeline.builds import build, by_title, only_blog, records
from tests.lab.content import Comment, Post, many_posts
from tests.lab.truth import shortfalls
from tests.lab.wordpress import Guise

CLASSIC = Guise(closed=["rest"])
GERMAN_BLOCKS = Guise("twentytwentythree", "", "de_DE", ["rest"], {"date_format": "j. F Y"})
LATE = "2012-01-09 22:30:00"  # on the next day in UTC
ODD = [
    Post("Parts", "First part.\n\n<!--nextpage-->\n\nSecond part.", LATE, categories=["Home"]),
    Post("Late & odd", "Written at night :-)", LATE, categories=["Home"], tags=["Überall", "x"]),
    Post("Twin terms", "Tagged as it is filed.", LATE, categories=["Home"], tags=["Home"]),
    Post("Locked", "A secret.", LATE, password="open"),
    Post("Table", "<table><tr><td>A cell</td></tr></table>", LATE, categories=["Home"]),
    Post("Tables", "<table><tr><td>Another</td></tr></table>", LATE, categories=["Home"]),
]


def posts():
    return [*many_posts(24, 3), *ODD]


@pytest.fixture(scope="module")
def site(lab):
    return lab.site(posts())


def from_feed(folder):
    return [post for post in records(folder) if post["provenance"]["route"] == "feed"]


def contents(folder):
    """A feed states a count of 0 where a page has none."""
    others = dict.fromkeys(("provenance", "rules", "comments_stated"))
    return {post["id"]: post | others for post in records(folder, dropped=True)}


@pytest.mark.parametrize("guise", [CLASSIC, GERMAN_BLOCKS], ids=["classic", "blocks"])
def test_the_feed_gives_the_records_of_the_pages_also_from_warc_alone(site, tmp_path, guise):
    with site.serve(guise) as blog:
        census = build(blog.url, tmp_path / "feed")
        assert census.requests == len(blog.requests())
        assert build(blog.url, tmp_path / "pages", all_pages=True).requests > census.requests
        assert shortfalls(records(tmp_path / "feed"), blog.truth()) == {}
    assert from_feed(tmp_path / "feed")
    assert not from_feed(tmp_path / "pages")
    assert contents(tmp_path / "feed") == contents(tmp_path / "pages")
    assert only_blog(tmp_path / "feed").completeness == "complete"
    build(tmp_path / "feed" / "warc", tmp_path / "copy")
    assert contents(tmp_path / "copy") == contents(tmp_path / "feed")


NOT_ENOUGH = {
    "a footer": "add_filter('the_content_feed', fn($text) => \"$text<p>Visit us.</p>\");",
    "no counts": "add_filter('get_comments_number', fn($n) => is_feed() ? 0 : $n);"
    "add_filter('comments_open', fn() => !is_feed());",
    "a search by index": "add_filter('posts_search', fn($sql) => $sql ? ' AND 0' : '');",
}


@pytest.mark.parametrize("fault", NOT_ENOUGH)
def test_a_feed_that_is_not_enough_spares_no_page(site, tmp_path, fault):
    with site.serve(replace(CLASSIC, plugin=NOT_ENOUGH[fault])) as blog:
        assert build(blog.url, tmp_path).kept == 29
    assert not from_feed(tmp_path)


def test_only_the_posts_that_a_feed_or_sitemap_treats_otherwise_need_pages(site, tmp_path):
    plugin = """
    add_filter('the_content_feed', fn($text) => str_replace('<td>', '<td>Cut: ', $text));
    $hidden = fn() => get_page_by_path('post-12', OBJECT, 'post')->ID;
    add_filter('wp_sitemaps_posts_query_args', fn($ask) => $ask + ['post__not_in' => [$hidden()]]);
    add_filter('wp_robots', fn($robots) => is_single($hidden()) ? ['noindex' => true] : $robots);
    """
    with site.serve(replace(CLASSIC, plugin=plugin)) as blog:
        build(blog.url, tmp_path)
    held = by_title(tmp_path, dropped=True)
    assert from_feed(tmp_path)
    assert (held["Table"]["text"], held["Tables"]["text"]) == ("A cell", "Another")
    assert held["Post 12"]["drop"] == "opted_out"


def test_posts_from_the_feed_are_shown_removed_and_updated(lab, tmp_path):
    site = lab.site(posts())
    with site.serve(CLASSIC) as blog:
        build(blog.url, tmp_path)
        removed, edited, discussed, deleted, *others = from_feed(tmp_path)
        with open_snapshot(tmp_path) as snapshot:
            post = next(post for post in snapshot.posts() if post.id == edited["id"])
            page = source_page(snapshot, post)
        assert edited["text"][:30] in page
        assert removed["text"][:30] not in page

        remove_from_corpus(tmp_path, removed["url"])
        for post in from_feed(tmp_path):
            origin = post["provenance"]
            feed = read_capture_at(tmp_path / origin["file"], origin["offset"]).body.decode()
            assert post["url"] in feed
            assert removed["url"] not in feed
        assert len(from_feed(tmp_path)) == len(others) + 3

        blog.forget_requests()
        update_corpus(tmp_path)
        assert len(blog.requests()) <= 12

        site.php("wp_update_post(['ID' => $data, 'post_content' => 'Anew.']);", edited["post_id"])
        site.php("wp_delete_post($data, true);", deleted["post_id"])
        site.add_comments(discussed["post_id"], [Comment("Ben", "At last.")])
        update_corpus(tmp_path)
    held = {post["id"]: post for post in records(tmp_path, dropped=True)}
    assert removed["id"] not in held
    assert held[edited["id"]]["text"] == "Anew."
    assert [comment["text"] for comment in held[discussed["id"]]["comments"]] == ["At last."]
    assert [post["id"] for post in held.values() if post["gone"]] == [deleted["id"]]
    assert only_blog(tmp_path).completeness == "complete"
