import json

import pytest

from tests.extract.pages import BYLINE, DATE, ENGLISH, PROSE, URL, bare, page, read

CC = "https://creativecommons.org/licenses/by-sa/4.0/"


def yoast(**article):
    person = {"@type": "Person", "@id": "#anna", "name": "Anna Berg"}
    graph = [{"@type": "BlogPosting", "author": {"@id": "#anna"}, **article}, person]
    return f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'


def test_a_clean_page():
    head = (
        f'<link rel="canonical" href="{URL}"><link rel="https://api.w.org/" href="/wp-json/">'
        '<meta property="article:modified_time" content="2015-01-02T03:04:05Z">'
    )
    post = read(page('<a href="../map/">map</a> <a href="#up">up</a>', head=head))
    assert (post.post_id, post.canonical_url, post.blog) == (7, URL, "https://river.example/")
    assert (post.title, post.blog_title, post.author) == ("A walk", "River Notes", "Anna Berg")
    assert (post.date, post.modified) == ("2014-05-03T10:00:00+02:00", "2015-01-02T03:04:05+00:00")
    assert (post.categories, post.tags) == (("Travel",), ("river",))
    assert post.text == f"FIRST. {ENGLISH}\n\nmap up\n\nLAST."
    assert post.links == ("https://river.example/2014/05/map/",)
    assert post.rules == {
        "blog_title": "site-title", "title": "classic-theme", "author": "hcard",
        "date": "classic-theme", "modified": "opengraph", "categories": "category-link",
        "tags": "tag-link", "body": "classic-theme",
    }  # fmt: skip


def test_json_ld_fills_what_the_theme_does_not_show():
    head = yoast(
        datePublished="2014-05-03T08:00:00+00:00", articleSection=["Travel"], keywords="a, b"
    )
    post = read(page(head=head, meta="", terms=""))
    assert (post.author, post.date) == ("Anna Berg", "2014-05-03T08:00:00+00:00")
    assert (post.categories, post.tags) == (("Travel",), ("a", "b"))


def test_nothing_is_guessed():
    script = '<script>var built = "2019-11-05";</script>'
    post = read(page("<p>On May 1, 2012 we met.</p>", head=script, meta="", terms=""), None)
    assert (post.author, post.date, post.categories, post.tags) == (None, None, (), ())


def test_other_posts_lend_no_fields():
    other = (
        '<h2 class="wp-block-post-title">Other</h2><div class="wp-block-post-date">'
        '<time datetime="2001-01-01">x</time></div><a rel="author" href="/author/bo/">Bo</a>'
        '<a rel="tag" href="/tag/other/">other</a>'
    )
    embedded = f'<ul class="wp-block-post-template"><li class="post-9">{other}</li></ul>'
    after = f'<div id="sidebar">{other}</div><div class="related-posts">{other}</div>'
    post = read(page(embedded, meta="", terms="", after=after), None)
    assert (post.title, post.author, post.date, post.tags) == ("A walk", None, None, ())


@pytest.mark.parametrize(
    ("heading", "title_tag", "title"),
    [
        ("Untitled", "River Notes", None),
        ("Ohne Titel", "River Notes", None),
        ("Untitled", "Untitled &#8211; River Notes", "Untitled"),
        ("A walk", "River Notes", "A walk"),
        ("River Notes", "River Notes &#8211; River Notes", "River Notes"),
        ("Ice &amp; <em>snow</em> &lt;b&gt;", "Ice &amp; snow", "Ice & snow <b>"),
        (
            "<span>Travel</span> A long walk home",
            "A long walk home | River Notes",
            "A long walk home",
        ),
    ],
)
def test_titles(heading, title_tag, title):
    assert read(page(title=heading, title_tag=title_tag)).title == title


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ('<span class="byline">Posted by Anna Berg on May 3</span>', "Anna Berg"),
        ('<a rel="author" href="/a">Anna</a> and <a rel="author" href="/b">Bo</a>', "Anna, Bo"),
        ('<a rel="author" href="/a">Zeige alle Beiträge von Anna</a>', "Anna"),
        ('<a href="/?author=2">Anna</a>', "Anna"),
        ("<div>By Anna Berg</div>", "Anna Berg"),
        ("<small>Verfasst von: <b>Anna</b></small>", "Anna"),
        ('<a rel="author" href="/a">Anna<span class="job-title">Editor</span></a>', "Anna"),
        ('<a rel="author" href="/a">Archiv anzeigen <span>→</span></a>', None),
        ('<h2 class="author-title">Published by Bo</h2><a rel="author">View more posts</a>', "Bo"),
    ],
)
def test_authors(byline, author):
    assert read(page(meta=DATE + byline)).author == author


@pytest.mark.parametrize(
    ("meta", "path", "date"),
    [
        (
            '<time class="updated" datetime="2020-01-02">x</time>' + DATE,
            "a",
            "2014-05-03T10:00:00+02:00",
        ),
        ('<span class="date">Updated on May 5, 2020</span>', "a", None),
        ('<span class="date">3. März 2014</span>', "a", "2014-03-03"),
        ('<span class="date">03/05/2014</span>', "a", None),
        ('<span class="date">03/05/2014</span>', "2014/05/a", "2014-05-03"),
        ('<span class="date">June 9, 2020</span>', "2014/05/03/a", "2014-05-03"),
        ("", "2014/05/a", "2014-05"),
    ],
)
def test_dates(meta, path, date):
    assert read(page(meta=meta + BYLINE), f"https://river.example/{path}/").date == date


def test_the_blogs_own_day_outranks_utc():
    head = yoast(datePublished="2014-05-02T23:00:00+00:00")
    assert read(page(head=head, meta='<span class="date">May 3, 2014</span>')).date == "2014-05-03"


def test_terms_under_renamed_bases_are_told_apart_by_their_slugs():
    terms = '<a href="/mot/categories/" rel="tag">categories</a><a href="/r/art/" rel="tag">Art</a>'
    post = read(page(terms=terms, post_classes="category-art tag-categories"))
    assert (post.categories, post.tags) == (("Art",), ("categories",))


@pytest.mark.parametrize("box", ["taxonomy-category wp-block-post-terms", "cat-links"])
def test_categories_under_a_renamed_base_are_no_tags(box):
    terms = f'<div class="{box}"><a href="/rubrique/art/" rel="tag">Art</a></div>'
    post = read(page(terms=terms, post_classes=""))
    assert (post.categories, post.tags) == (("Art",), ())


def test_an_address_is_no_category():
    assert read(page(head=yoast(articleSection=URL), terms="", post_classes="")).categories == ()


def test_search_keywords_are_no_tags():
    post = read(page(head=yoast(keywords="cheap, best"), terms="", post_classes="category-art"))
    assert (post.categories, post.tags) == ((), ())


@pytest.mark.parametrize(
    ("stated", "classes", "canonical"),
    [
        ("/a/comment-page-2/#comments", "", "/a/"),
        ("/?p=7&cpage=2#comments", "", "/?p=7"),
        ("/a/2/", "single-paged-2", "/a/"),
        ("/archives/7/2", "single-paged-2", "/archives/7"),
        ("/archives/7", "single-paged-2", "/archives/7"),
        ("/news/7/", "", "/news/7/"),
        ("/", "", None),
    ],
)
def test_the_canonical_url_is_the_permalink(stated, classes, canonical):
    markup = page(head=f'<link rel="canonical" href="{stated}">', classes=f"single-post {classes}")
    assert read(markup).canonical_url == (canonical and f"https://river.example{canonical}")


def test_a_blog_in_a_folder():
    head = '<link rel="https://api.w.org/" href="https://x.example/anna/wp-json/">'
    assert read(page(head=head), "https://x.example/anna/a/").blog == "https://x.example/anna/"


@pytest.mark.parametrize(
    "markup",
    [
        f'<a href="{URL}trackback/">trackback</a>',
        f'<!-- <rdf:RDF trackback:ping="{URL}trackback/" -->',
    ],
)
def test_trackback(markup):
    assert read(page(after=markup)).trackback_url == f"{URL}trackback/"


@pytest.mark.parametrize(
    ("place", "licence"),
    [
        ({"head": f'<link rel="license" href="{CC}">'}, CC),
        ({"after": f'<footer id="colophon"><a href="{CC}deed.de">CC BY-SA</a></footer>'}, CC),
        ({"extra": f'<p>This work is licensed under <a href="{CC}">CC BY-SA</a>.</p>'}, CC),
        ({"extra": f'<figure><figcaption>Bo, <a href="{CC}">CC</a></figcaption></figure>'}, None),
        ({"extra": f'<p>I like <a href="{CC}">this licence</a>.</p>'}, None),
        ({"after": f'<p>Header photo by Bo, <a href="{CC}">CC BY-SA</a></p>'}, None),
    ],
)
def test_only_a_licence_of_the_post_or_site_counts(place, licence):
    assert read(page(**place)).licence == licence


def test_an_unknown_theme_is_read_by_density():
    menu = (
        '<div class="m">' + '<a href="/x">A rather long entry of the menu here</a>' * 9 + "</div>"
    )
    side = f'<div id="sidebar"><p>SIDE {ENGLISH}</p></div>'
    post = read(
        bare(f'{menu}<div class="a"><h1>A walk</h1><div class="b">{PROSE}</div></div>{side}')
    )
    assert (post.title, post.rules["body"]) == ("A walk", "text-density")
    assert [line[:11] for line in post.text.split("\n\n")] == [f"Paragraph {n}" for n in range(8)]


def test_a_teaser_with_the_class_of_a_body_is_not_the_body():
    post = read(bare(f'<div class="a">{PROSE}</div><div class="entry-content"><p>TEASER</p></div>'))
    assert "Paragraph 7" in post.text and "TEASER" not in post.text


def test_a_post_without_content_in_a_block_theme_has_no_text():
    title = '<h1 class="wp-block-post-title">A walk</h1>'
    body = f'<div class="wp-site-blocks">{title}<p>{ENGLISH * 2}</p></div>'
    post = read(bare(body, classes="single-post postid-7"))
    assert (post.drop, post.title, post.text) == (None, "A walk", "")


def test_a_standfirst_is_text_unless_it_repeats_the_body():
    assert read(page(meta=f'</div><div class="excerpt">LEAD {ENGLISH}')).text.startswith("LEAD")
    assert read(page(meta=f'</div><div class="excerpt">FIRST. {ENGLISH}')).text.count("FIRST") == 1


def test_trafilatura_is_the_last_resort():
    lines = "".join(f"<h3>{ENGLISH} {n}</h3>" for n in range(6))
    post = read(bare(f"<article>{lines}</article>"))
    assert post.rules["body"] == "trafilatura"
    assert f"{ENGLISH} 5" in post.text


def test_a_heading_that_every_page_has_loses_to_the_title_tag():
    markup = page().replace('<h1 class="entry-title">A walk', "<h1>Notes")
    assert read(markup.replace("A walk &", "Two swans &")).title == "Two swans"


def test_a_term_is_named_by_neither_its_count_nor_a_menu():
    terms = '<span class="tags">Tags: Plums, <a href="/tag/boats/" rel="tag">Boats ( 2 )</a></span>'
    menu = '<ul class="top-menu"><li><a href="/category/art/">Start here</a></li></ul>'
    post = read(page(terms=terms, after=menu, post_classes="category-art tag-boats tag-plums"))
    assert (post.categories, post.tags) == ((), ("Boats", "Plums"))


def test_a_list_of_terms_that_lacks_some_is_doubted():
    assert read(page(post_classes="category-travel category-art")).doubts == ("categories",)
    assert read(page(terms="", post_classes="category-uncategorized tag-a")).doubts == ("tags",)


@pytest.mark.parametrize(("classes", "doubts"), [("", ("categories",)), ("category-rivers", ())])
def test_categories_that_only_the_metadata_gives_are_doubted(classes, doubts):
    head = '<meta property="article:section" content="Rivers">'
    post = read(page(head=head, terms="", post_classes=classes))
    assert (post.categories, post.doubts) == (("Rivers",), doubts)


@pytest.mark.parametrize("second_class", ["category-3-id", "category-id-3"])
def test_a_class_with_the_id_of_a_category_is_no_further_category(second_class):
    post = read(page(post_classes=f"category-travel {second_class} tag-river"))
    assert (post.categories, post.doubts) == (("Travel",), ())


@pytest.mark.parametrize(
    ("title_tag", "feed", "name"),
    [
        ("River | River Notes", "River Notes RSS Feed", "River Notes"),
        ("River Notes » A walk", "River Notes » Feed", "River Notes"),
        ("A walk | River Notes", "RSS 2.0", None),
    ],
)
def test_the_feed_tells_which_end_of_the_title_tag_names_the_blog(title_tag, feed, name):
    link = f'<link rel="alternate" type="application/rss+xml" title="{feed}" href="/feed/">'
    assert read(bare(PROSE, f"<title>{title_tag}</title>{link}")).blog_title == name
