import pytest
from hypothesis import given
from hypothesis import strategies as st

from detect.api import api_url, parse_api_url, wpcom_root
from detect.urls import UrlKind, belongs_to, blog_key, classify, url_key

BLOG = "https://example.org/anna/"


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "https://example.org",
            "HTTP://WWW.Example.ORG.:80/#top",
            "http://u:p@example.org/index.php",
        ],
        ["http://a.org/%d0%bf/", "http://a.org/%D0%BF", "http://a.org/п", "http://a.org/x/../п/"],
        ["http://bücher.de/", "http://xn--bcher-kva.de/", "http://B%C3%BCcher.de"],
        ["http://a.org/?p=1&page=2", "http://a.org/?page=2&#038;utm_source=x&p=1&fbclid=y"],
        ["http://a.org/x", "http://a.org/x;jsessionid=9", "http://a.org/x/?PHPSESSID=9"],
    ],
)
def test_spellings_of_a_url_share_a_key(spellings):
    assert len(set(map(url_key, spellings))) == 1


def test_different_urls_have_different_keys():
    tails = ["/", ":8080/", "/a/b", "/a%2Fb", "/A/b", "/?p=1", "/?p=2", "/?sid=7", "/?p=1&cpage=2"]
    urls = [f"http://a.org{tail}" for tail in tails] + ["http://b.a.org/", "http://[::1]/", "junk"]
    assert len(set(map(url_key, urls))) == len(urls)


def test_a_blog_is_a_host_and_a_path():
    assert blog_key("http://www.example.org/anna/?x=1") == blog_key(BLOG) == "example.org/anna"
    assert belongs_to("http://www.example.org/anna", BLOG)
    assert not belongs_to("https://example.org/annabel/", BLOG)
    assert not belongs_to("https://example.org/anna/../ben/", BLOG)
    assert not belongs_to("https://anna.wordpress.com/", "https://wordpress.com/")
    assert not belongs_to("mailto:x", "mailto:x")


KINDS = {
    "post": """2014/05/12/slug/ 2014/05/slug/ 2014/05/123/ 2014/05/12/7/ slug/ slug.html ?p=12
        index.php?p=12 ?page_id=3 archives/123 archives/7 archives/2014 archiv/7 архивы/7 123/
        index.php/2014/05/slug/ blog/2014/05/slug/ news/slug/ news/4711/ slug/2022/12/29/ tag/
        2014/05/amp/ 2012/12/12/12/ slug/?lang=de tips/screenshot-tools/ events/my-party/
        search/ sitemap/ 2014/05/12/news/slug/ news/news/""",
    "home": "? index.php ?utm_source=x amp/ ?lang=de ?m=1",
    "listing": "page/2/ ?paged=2 index.php/page/2/ blog/page/3/ ?page_id=5&paged=2",
    "archive": """2014/ 2014/05/ 2014/05/12/ 2014/05/page/2/ ?m=201405 archives/date/2014/05
        blog/2014/05/ date/2014/ ?year=2014""",
    "term": """category/a/ category/a/b/page/2/ tag/a/ author/anna/ ?cat=1 ?tag=a&paged=2 ?author=1
        archives/category/a blog/tag/a/ de/kategorie/a/ type/video/ tag/2/""",
    "attachment": "?attachment_id=5 slug/attachment/photo/ 2014/05/slug/img_1234/",
    "feed": "feed/ feed/atom/ comments/feed/ ?feed=rss2 slug/feed/ tag/a/feed/ feed/?paged=2",
    "sitemap": "wp-sitemap.xml sitemap_index.xml post-sitemap2.xml ?sitemap=index sitemap.xml.gz",
    "api": "wp-json/ wp-json/wp/v2/posts?page=2 index.php/wp-json/ index.php?rest_route=/",
    "media": "wp-content/uploads/a files/2014/05/a.JPG a.pdf wp-includes/js/a.js?ver=1",
    "admin": "wp-admin/ wp-login.php?redirect_to=x xmlrpc.php?rsd wp-comments-post.php",
    "trap": """?query-0-page=2 slug/?query-5-page=3 ?query-page=2 ?s=x search/x/ a/a/a/ x/a/b/a/b/
        page/2/?orderby=title ?unknown=1 events/2031-05/ events/list/page/90/ slug/?ical=1
        calendar/action~oneday/ dates/?month=5&yr=2031 events/?tribe-bar-date=2031-05-01
        1/2/3/4/5/6/7/8/9/10/11/12/13 slug/http://other.org/""",
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_url(kind):
    found = {tail: classify(BLOG + tail, BLOG).kind for tail in KINDS[kind].split()}
    assert found == dict.fromkeys(found, kind)


@pytest.mark.parametrize(
    ("tail", "kind", "permalink", "number"),
    [
        ("slug/2/", "post_part", "slug/", 2),
        ("2014/05/12/slug/3/", "post_part", "2014/05/12/slug/", 3),
        ("archives/123/2", "post_part", "archives/123", 2),
        ("slug.html/2/", "post_part", "slug.html", 2),
        ("?p=1&page=2", "post_part", "?p=1", 2),
        ("slug/1/", "post", "slug/", None),
        ("slug/comment-page-1/#comments", "comment_page", "slug/", 1),
        ("index.php/slug/2/comment-page-3/", "comment_page", "index.php/slug/", 3),
        ("?p=1&cpage=2", "comment_page", "?p=1", 2),
        ("?p=1&replytocom=7#respond", "post", "?p=1", None),
        ("slug/?share=x&sid=9", "post", "slug/", None),
        ("%D0%BF/amp/", "post", "%D0%BF/", None),
        ("slug/?amp=1", "post", "slug/", None),
        ("slug/embed/", "post", "slug/", None),
        ("slug/trackback/", "post", "slug/", None),
        ("slug/feed/", "feed", "slug/", None),
        ("?feed=rss2&p=1", "feed", "?p=1", None),
    ],
)
def test_views_of_a_post_lead_to_its_permalink(tail, kind, permalink, number):
    place = classify(BLOG + tail, BLOG)
    assert (place.kind, place.post_url, place.number) == (kind, BLOG + permalink, number)


def test_the_url_to_fetch_keeps_the_page_and_loses_the_noise():
    for noisy, clean in {
        "slug/comment-page-2/?replytocom=5#x": "slug/comment-page-2/",
        "?p=1&page=2&PHPSESSID=9": "?p=1&page=2",
        "page/2/?sid=0123456789abcdef": "page/2/",
    }.items():
        assert classify(BLOG + noisy, BLOG).url == BLOG + clean


def test_other_sites_are_foreign():
    for url in ("https://example.org/", "https://other.org/anna/", "javascript:x", "http://[x"):
        assert classify(url, BLOG).kind == UrlKind.FOREIGN


PIECES = st.sampled_from([*"/?&=#%.2²\ud800", "page", "feed", "amp", "p=", "2014", "05", "http:"])


@given(st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join))
def test_any_text_has_a_key_and_a_place_within_the_blog(tail):
    assert url_key(f"http://{tail}")
    permalink = classify(BLOG + tail, BLOG).post_url
    assert permalink is None or belongs_to(permalink, BLOG)


@pytest.mark.parametrize(
    ("root", "posts"),
    [
        (f"{BLOG}wp-json/", f"{BLOG}wp-json/wp/v2/posts?page=2"),
        (f"{BLOG}index.php/wp-json", f"{BLOG}index.php/wp-json/wp/v2/posts?page=2"),
        (f"{BLOG}?rest_route=/", f"{BLOG}?rest_route=/wp/v2/posts&page=2"),
        (f"{BLOG}index.php?rest_route=%2F", f"{BLOG}index.php?rest_route=/wp/v2/posts&page=2"),
        (
            wpcom_root(BLOG),
            "https://public-api.wordpress.com/wp/v2/sites/example.org::anna/posts?page=2",
        ),
    ],
)
def test_api_urls_are_made_and_read_under_every_root(root, posts):
    assert api_url(root, "wp/v2/posts", page=2) == posts
    assert parse_api_url(posts) == (BLOG, "wp/v2/posts", {"page": "2"})
    assert parse_api_url(api_url(root, "")) == (BLOG, "", {})


def test_api_parameters_are_escaped():
    url = api_url(f"{BLOG}wp-json/", "wp/v2/posts", after="2020-01-01T00:00:00+01:00")
    assert parse_api_url(url)[2] == {"after": "2020-01-01T00:00:00+01:00"}
    assert parse_api_url(f"{BLOG}about-wp-json/") is None
