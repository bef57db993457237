"""Authors' deletions and opt-outs, on every route."""

import json
import re
from itertools import product

import pytest

from flux import Worker, export_corpus, extract_files, mine_archives, update_corpus
from tests.archives import pack, record, response
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, only_blog, records
from tests.flux.pipeline.living_blog import living_blog, traces
from tests.servers import page

NOINDEX = '<meta name="robots" content="noindex">'


def verdicts(folder):
    return {each["post_id"]: each["drop"] for each in records(folder, dropped=True)}


def comments(folder):
    return [comment["text"] for post in records(folder) for comment in post["comments"]]


def list_in_sitemap(blog, *numbers):
    urls = "".join(f"<url><loc>{blog.link(number)}</loc></url>" for number in numbers)
    blog.site.routes["/robots.txt"] = page(f"Sitemap: {blog.url}post-sitemap.xml")
    blog.site.routes["/post-sitemap.xml"] = page(f"<urlset>{urls}</urlset>")


def say_noindex(blog, number):
    markup = blog.post_page(number).replace("<head>", f"<head>{NOINDEX}")
    blog.site.routes[f"/2014/05/story-{number}/"] = page(markup)


def test_a_post_that_the_sitemap_omits_is_kept_only_once_its_page_allows_it(tmp_path):
    with living_blog(4) as blog:
        list_in_sitemap(blog, 1)
        say_noindex(blog, 2)
        blog.site.routes["/2014/05/story-3/"] = page("", 403)
        build(blog.url, tmp_path)
        assert verdicts(tmp_path) == {1: None, 2: "opted_out", 3: "truncated", 4: None}
        extracted = extract_files(tmp_path.glob("warc/*/*.gz"))
        assert {post.drop for post in extracted if post.post_id == 2} == {"opted_out"}

        del blog.site.routes["/2014/05/story-2/"], blog.site.routes["/2014/05/story-3/"]
        list_in_sitemap(blog, 1, 2, 3, 4)
        update_corpus(tmp_path, full=True)
    assert verdicts(tmp_path) == dict.fromkeys([1, 2, 3, 4])
    assert only_blog(tmp_path).completeness == "complete"


def test_without_a_sitemap_an_seo_plugin_has_the_pages_read_unless_the_api_tells(tmp_path):
    with living_blog(3) as blog:
        blog.site.routes["/"] = page(toy.home().replace("<head>", "<head><!-- Rank Math -->"))
        say_noindex(blog, 2)
        build(blog.url, tmp_path / "by pages")
        for number, post in blog.posts.items():
            post["yoast_head_json"] = {"robots": {"index": "noindex" if number == 2 else "index"}}
        blog.site.requests.clear()
        build(blog.url, tmp_path / "by records")
        assert "/2014/05/story-2/" not in blog.site.paths
    expected = {1: None, 2: "opted_out", 3: None}
    assert verdicts(tmp_path / "by pages") == verdicts(tmp_path / "by records") == expected


@pytest.mark.parametrize(("before", "after"), [(True, True), (False, False), (True, False)])
def test_a_full_check_finds_edited_and_deleted_comments(tmp_path, before, after):
    with living_blog(2, api=before) as blog:
        for number in (1, 2, 3):
            blog.add_comment(number, 1)
        build(blog.url, tmp_path)
        blog.api = after
        blog.comments[1]["content"] = {"rendered": "<p>On second thoughts, nothing.</p>"}
        del blog.comments[2]
        update_corpus(tmp_path, full=True)
    assert comments(tmp_path) == ["On second thoughts, nothing.", "I say commentword3x."]


@pytest.mark.parametrize("api", [True, False])
@pytest.mark.parametrize("themed", [True, False])
def test_a_blog_that_has_died_withdraws_nothing(tmp_path, api, themed):
    with living_blog(3, api=api) as blog:
        build(blog.url, tmp_path)
        del blog.posts[3]
        update_corpus(tmp_path)
        blog.answer = lambda *_: page(toy.home() if themed else "Not found", 404)
        update_corpus(tmp_path, full=True)
    assert verdicts(tmp_path) == {1: None, 2: None, 3: "gone"}


def test_a_ban_on_the_advertised_api_closes_its_other_address(tmp_path):
    with living_blog(2) as blog:
        blog.site.routes["/robots.txt"] = page("User-agent: *\nDisallow: /wp-json/")
        assert build(blog.url, tmp_path).kept == 2
        assert not [path for path in blog.site.paths if re.search("rest_route|wp-json", path)]


def test_a_refused_robots_txt_is_asked_for_again_once_the_blog_serves(tmp_path):
    answers = [page("", 403), page("User-agent: *\nDisallow: /2014/05/story-2/")]
    with living_blog(2, api=False) as blog:
        blog.site.routes["/robots.txt"] = lambda handler: answers.pop(0)(handler)
        assert build(blog.url, tmp_path).kept == 1
        assert "/2014/05/story-2/" not in blog.site.paths


@pytest.mark.parametrize(("then", "now"), list(product([True, False], repeat=2)))
def test_what_came_from_an_archive_and_is_deleted_by_now_stays_out(tmp_path, then, now):
    with living_blog(3, api=then) as blog:
        for number in (1, 2):
            blog.add_comment(number, 1)
        build(blog.url, tmp_path / "old")
        blog.api = now
        del blog.posts[2], blog.comments[2]
        build([blog.url, *tmp_path.glob("old/warc/*/*.gz")], tmp_path / "new")
        blog.site.requests.clear()
        update_corpus(tmp_path / "new")
        assert "/2014/05/story-2/" not in blog.site.paths
    assert verdicts(tmp_path / "new") == {1: None, 2: "gone", 3: None}
    assert comments(tmp_path / "new") == ["I say commentword1x."]


@pytest.mark.parametrize("api", [True, False])
def test_a_corpus_s_archives_give_no_deleted_post_or_comment(tmp_path, api):
    words = ["postword1", "postword2", "commentword1", "commentword2", "commentword3"]

    def texts(page):
        yield {"words": re.findall(r"(?:post|comment)word\d", page.text)}

    def mined():
        worker = Worker(texts, mime="*/*")
        mine_archives(tmp_path / "corpus", tmp_path / "mined", workers=worker, only="texts")
        return [word for word in words if traces(tmp_path / "mined" / "texts", word)]

    def extracted():
        posts = list(extract_files(tmp_path.glob("corpus/warc/*/*.gz")))
        gone = {post.url for post in posts if post.drop == "gone"}
        return [word for word in words if word in str(posts)], gone

    with living_blog(2, api=api) as blog:
        for comment, post in ((1, 1), (2, 1), (3, 2)):
            blog.add_comment(comment, post)
        build(blog.url, tmp_path / "corpus")
        assert mined() == words
        assert extracted() == (words, set())
        del blog.posts[2], blog.comments[2], blog.comments[3]
        update_corpus(tmp_path / "corpus", full=True)
    assert mined() == ["postword1", "commentword1"]
    assert extracted() == (["postword1", "commentword1"], {blog.link(2)})


@pytest.mark.parametrize("route", ["api", "pages", "pages without numbers"])
def test_a_corpus_s_archives_give_no_earlier_wording(tmp_path, route):
    def texts(page):
        yield {"words": re.findall(r"\w+word\d", page.text)}

    with living_blog(2, api=route == "api") as blog:
        blog._widget = lambda: ""
        blog._comment_items = lambda: ""
        if route == "pages without numbers":
            numbered = blog.post_page
            blog.post_page = lambda post: re.sub(r' id="comment-\d"', "", numbered(post))
        for number in (1, 2, 3):
            blog.add_comment(number, 1)
        build(blog.url, tmp_path / "corpus")
        blog.comments[1]["content"] = {"rendered": "<p>Rather laterword1x.</p>"}
        del blog.comments[2]
        blog.add_post(1, "Rather laterword2x.")
        blog.posts[1] |= dict.fromkeys(("modified", "modified_gmt"), "2016-01-01T10:00:00")
        update_corpus(tmp_path / "corpus", full=True)
    mine_archives(tmp_path / "corpus", tmp_path / "mined", workers=Worker(texts, mime="*/*"))
    extracted = str(list(extract_files(tmp_path.glob("corpus/warc/*/*.gz"))))
    for word in ("commentword1", "commentword2", "postword1"):
        assert word not in extracted
        assert not traces(tmp_path / "mined" / "texts", word)
    for word in ("laterword1", "laterword2", "commentword3", "postword2"):
        assert word in extracted
        assert traces(tmp_path / "mined" / "texts", word)


def test_the_dropped_posts_of_an_export_have_no_withdrawn_word(tmp_path):
    with living_blog(4) as blog:
        for number in (1, 2, 3, 4):
            blog.add_comment(number, number)
        rules = [{"location": "/2014/05/story-3/", "tdm-reservation": 1}]
        blog.site.routes["/.well-known/tdmrep.json"] = page(json.dumps(rules), headers=toy.JSON)
        build(blog.url, tmp_path / "corpus", keep_all=False)
        del blog.posts[2]
        update_corpus(tmp_path / "corpus")
    assert verdicts(tmp_path / "corpus") == {1: "short", 2: "gone", 3: "opted_out", 4: "short"}
    for name in ("jsonl", "csv", "vrt", "conllu", "txt", "tei", "convokit"):
        (folder := tmp_path / name).mkdir()
        export_corpus(tmp_path / "corpus", name, folder / "export", dropped=True)
        for pattern in ("postword{}x", "commentword{}x"):
            assert [n for n in (1, 2, 3, 4) if traces(folder, pattern.format(n))] == [1, 4]
        assert not traces(folder, "Reader2x")


@pytest.mark.parametrize("names", ["ab", "ba"])
@pytest.mark.parametrize(
    "body", ["<html><h1>Not Found</h1></html>", toy.home()], ids=["plain", "themed"]
)
def test_a_later_404_in_another_s_archive_withdraws_the_post(tmp_path, names, body):
    with living_blog(2) as blog:
        old = [record(blog.link(n), response(blog.post_page(n))) for n in (1, 2)]
    later = record(blog.link(2), response(body, status=404)).replace(b"2024-05-06", b"2025-05-06")
    (tmp_path / "a.warc.gz").write_bytes(pack(old))
    (tmp_path / "b.warc.gz").write_bytes(pack([later]))
    build([tmp_path / f"{name}.warc.gz" for name in names], tmp_path / "corpus")
    assert verdicts(tmp_path / "corpus") == {1: None, 2: "gone"}


@pytest.mark.parametrize("api", [True, False])
def test_a_blog_whose_comments_a_service_keeps_is_not_complete(tmp_path, api):
    script = '<script id="disqus_count-js" src="/count.js"></script></body>'
    with living_blog(2, api=api) as blog:
        list_in_sitemap(blog, 1, 2)
        blog.add_post(2, "I have left &lt;div id=&quot;disqus_thread&quot;&gt; behind.")
        build(blog.url, tmp_path / "own")
        if api:
            blog.site.routes["/"] = page(toy.home().replace("</body>", script))
        else:
            plain = blog.post_page
            blog.post_page = lambda number: plain(number) + '<div id="disqus_thread"></div>'
        build(blog.url, tmp_path / "elsewhere")
    assert only_blog(tmp_path / "own").completeness == "complete"
    assert only_blog(tmp_path / "elsewhere").completeness == "unknown"
    assert "Disqus" in only_blog(tmp_path / "elsewhere").completeness_reason


def test_a_plugin_s_co_authors_come_from_the_pages(tmp_path):
    link = '<a class="author url fn" rel="author" href="/author/{0}/">{0}</a>'
    byline = f'</h1><span class="byline">{link.format("Anna")} and {link.format("Ben")}</span>'
    with living_blog(1) as blog:
        blog.posts[1]["author"] = 7
        blog.site.routes["/2014/05/story-1/"] = page(blog.post_page(1).replace("</h1>", byline))
        answers = {"/wp-json/wp/v2/users": [{"id": 7, "name": "Anna"}], "/wp-json/": {}}
        usual = blog.answer
        blog.answer = lambda path, query: (
            page(json.dumps(answers[path]), headers=toy.JSON)
            if path in answers
            else usual(path, query)
        )
        build(blog.url, tmp_path / "plain")
        assert "/2014/05/story-1/" not in blog.site.paths
        answers["/wp-json/"] = {"namespaces": ["coauthors/v1", "wp/v2"]}
        build(blog.url, tmp_path / "plugin")
    [plain], [plugin] = records(tmp_path / "plain"), records(tmp_path / "plugin")
    assert (plain["authors"], plugin["authors"]) == (("Anna",), ("Anna", "Ben"))
    assert "author" not in plugin["doubts"]


def exported(folder, year, *items):
    path = folder / f"{year}.xml"
    path.write_text(
        '<rss xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        'xmlns:wp="http://wordpress.org/export/1.2/"><channel>'
        f"<pubDate>Mon, 01 Jun {year} 00:00:00 +0000</pubDate>"
        f"<wp:base_blog_url>https://a.example</wp:base_blog_url>{''.join(items)}</channel></rss>"
    )
    return path


def item(number, status="publish", *, password="", meta=("", ""), approved=()):
    thread = "".join(
        f"<wp:comment><wp:comment_id>{n}</wp:comment_id><wp:comment_content>Remark {n}"
        f"</wp:comment_content><wp:comment_approved>{state}</wp:comment_approved></wp:comment>"
        for n, state in dict(approved).items()
    )
    return (
        f"<item><link>https://a.example/{number}-story/</link><wp:post_id>{number}</wp:post_id>"
        f"<content:encoded>Text {number}</content:encoded><wp:post_type>post</wp:post_type>"
        f"<wp:status>{status}</wp:status><wp:post_password>{password}</wp:post_password>"
        f"<wp:postmeta><wp:meta_key>{meta[0]}</wp:meta_key><wp:meta_value>{meta[1]}"
        f"</wp:meta_value></wp:postmeta>{thread}</item>"
    )


def test_the_newest_export_decides_in_whatever_order_they_are_given(tmp_path):
    public = [*map(item, range(1, 5)), item(5, approved={7: 1, 8: 1, 9: 1}), item(6)]
    withdrawn = [
        item(1, "private"),
        item(2, password="x"),
        item(3, meta=("_jetpack_newsletter_access", "subscribers")),
        item(4, meta=("_yoast_wpseo_meta-robots-noindex", "1")),
        item(5, meta=("_jetpack_newsletter_access", "everybody"), approved={7: 1, 8: "spam"}),
    ]
    corpus = tmp_path / "corpus"
    build(exported(tmp_path, 2020, *withdrawn), corpus)
    assert verdicts(corpus) == {5: None}
    build(exported(tmp_path, 2015, *public), corpus)
    drops = {1: "gone", 2: "protected", 3: "protected", 4: "opted_out", 5: None, 6: None}
    assert (verdicts(corpus), comments(corpus)) == (drops, ["Remark 7"])
    assert "Text 2" not in json.dumps(records(corpus, dropped=True))

    build(exported(tmp_path, 2022, *public), corpus)
    assert (len(records(corpus)), len(comments(corpus))) == (6, 3)


@pytest.mark.parametrize("is_all_content", [True, False])
def test_an_export_of_all_content_withdraws_a_post_that_it_lacks(tmp_path, is_all_content):
    def post(number, author="anna", day=None):
        fields = f"<wp:post_date>2012-01-0{day or number} 10:00:00</wp:post_date>"
        return item(number).replace("<link>", f"{fields}<creator>{author}</creator><link>")

    first = [post(1), post(2), post(3, "ben"), post(4, day=9), post(5), post(6, day=3)]
    about = item(9).replace(">post<", ">page<") if is_all_content else ""
    exports = [exported(tmp_path, 2020, post(1), post(5), about), exported(tmp_path, 2015, *first)]
    build(exports, tmp_path / "corpus")
    # The later export may be limited to Anna, or be cut off by day or by number.
    gone = [number for number, drop in verdicts(tmp_path / "corpus").items() if drop]
    assert gone == ([2] if is_all_content else [])


def test_an_export_gives_the_footnotes_that_a_post_shows(tmp_path):
    notes = ("footnotes", '[{"content": "See &lt;em>Grimm&lt;/em>.", "id": "a"}, 3]')
    shown = item(1, meta=notes).replace("Text 1", "Text 1&lt;!-- wp:footnotes /-->")
    build(exported(tmp_path, 2020, shown, item(2, meta=notes)), tmp_path / "corpus")
    texts = {each["post_id"]: each["text"].split() for each in records(tmp_path / "corpus")}
    assert texts == {1: ["Text", "1", "See", "Grimm."], 2: ["Text", "2"]}
