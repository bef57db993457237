"""Folders of saved pages, and archives that hold a mirror's addresses."""

import pytest

import flux
from detect.base import find_base
from detect.clues import Clue
from extract.lists.syndication import read_feed
from flux.inputs.saved_pages import read_saved_pages
from tests.archives import pack, record, write_warc
from tests.extract.pages import PROSE, URL, page

WORDPRESS = '<meta charset="utf-8"><meta name="generator" content="WordPress 4.9">'
PAGE = page(PROSE, head=WORDPRESS)


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def addresses(folder):
    return sorted(c.url for c in read_saved_pages(folder, pytest.fail, lambda *_: None))


def built(source, folder):
    flux.build_corpus(source, folder / "corpus", jobs=1)
    return list(flux.Corpus(folder / "corpus").posts(dropped=True))


@pytest.mark.parametrize(
    ("name", "text", "url"),
    [
        ("river.example/a/index.html", PAGE, "http://river.example/a/"),
        ("river.example+8080/index.html@p=7.html", PAGE, "http://river.example:8080/?p=7"),
        ("river.example/archives/7", PAGE, "http://river.example/archives/7"),
        ("river.example/grüße/index.html", PAGE, "http://river.example/gr%C3%BC%C3%9Fe/"),
        ("river.example/feed/index.html", "<rss><channel/></rss>", "http://river.example/feed/"),
        (
            "project/river.example/index5d3a.html",
            f"<!-- Mirrored from river.example/?p=7 by HTTrack Website Copier -->{PAGE}",
            "http://river.example/?p=7",
        ),
        ("2014/05/a-walk/index.html", page(head=f'<link rel="canonical" href="{URL}">'), URL),
        ("a/index.html", PAGE, "http://my-blog.invalid/a/"),
    ],
)
def test_the_address_of_a_saved_file(tmp_path, name, text, url):
    assert addresses(save(tmp_path / "My Blog", {name: text})) == [url]


def test_what_no_visitor_was_served_stays_out(tmp_path):
    export = '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel><wp:wxr_version>1.2'
    files = {
        "index.html": PAGE,
        "tag/node.js/index.html": PAGE,
        "wp-config.php": "<?php $password = 'x'; ?><html>",
        "backup/export.xml": f"{export}</wp:wxr_version></channel></rss>",
        ".git/index.html": PAGE,
        "notes.txt": "private",
    }
    found = addresses(save(tmp_path / "river.example", files))
    assert found == ["http://river.example/", "http://river.example/tag/node.js/"]


def test_a_folder_with_relative_links_gives_terms_and_parts(tmp_path):
    terms = '<a href="../category/travel/index.html">Travel</a> <a href="2/index.html">2</a>'
    second = page(head=WORDPRESS, text="MORE", classes="single postid-7 single-paged-2")
    files = {"a/index.html": page(PROSE, head=WORDPRESS, terms=terms), "a/2/index.html": second}
    (post,) = built(save(tmp_path / "river.example", files), tmp_path)
    assert (post.url, post.categories) == ("http://river.example/a/", ("Travel",))
    assert "MORE" in post.text


def test_a_post_keeps_its_permalink(tmp_path):
    noindex = page(PROSE, head=f'{WORDPRESS}<meta name="robots" content="noindex">')
    listing = page(PROSE, head=WORDPRESS, classes="")
    pages = {
        f"{URL}index0785.html": noindex,
        URL: PAGE,
        f"{URL}indexd4c8.html": PAGE,
        "https://river.example/tag/river/": listing,
        "https://river.example/?s=walk": listing,
    }
    posts = built(write_warc(tmp_path / "mirror.warc.gz", pages), tmp_path)
    assert [(post.url, post.drop) for post in posts] == [(URL, None)]


def test_a_resource_record_is_a_page(tmp_path):
    resource = record(URL, PAGE.encode(), "Content-Type: text/html", kind="resource")
    (tmp_path / "one.warc.gz").write_bytes(pack([resource]))
    assert [post.title for post in built(tmp_path / "one.warc.gz", tmp_path)] == ["A walk"]


@pytest.mark.parametrize("tag", ["rss", "atom", "feed", "comments"])
def test_a_tag_named_like_a_feed_is_no_blog(tag):
    url = f"https://river.example/tag/{tag}/"
    assert find_base(url, [Clue("feed-link", f"{url}feed/")]) == "https://river.example/"


@pytest.mark.parametrize("damage", ["<1024x1024>l.png</1024x1024>", "<b>", "</i></channel>"])
def test_a_damaged_item_costs_a_feed_only_that_item(damage):
    items = (
        f"<item><link>{URL}{n}</link><dc:creator>Bo</dc:creator>{damage if n == 1 else ''}"
        "<description><![CDATA[An <item> tag]]></description></item>"
        for n in range(4)
    )
    feed = f'<rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>{"".join(items)}</channel></rss>'
    entries = read_feed(feed.encode())
    assert [(e.author, e.whole) for e in entries] == [("Bo", n != 1) for n in range(4)]
