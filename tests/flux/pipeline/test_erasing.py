"""A removal leaves no trace, lets nothing take the removed text's place, and improves no figure."""

import io
import re

import pytest

import flux
from extract.redact import Removed, redact
from extract.redact_quotations import opening_of
from flux.pipeline.uploads import discard_uploads, store_upload, uploads_folder, waiting_uploads
from tests.flux.pipeline.builds import build, only_blog, records
from tests.flux.pipeline.living_blog import living_blog, traces

POST = "https://a.example/2014/05/heron/"
SAID = "I live at Brimsfeld Lane, so come by."
EXCERPT = "I live at Brimsfeld Lane, so…"
OTHER = f'<a href="{POST}#comment-8">Bo</a>'
BOXES = [
    f'<div><h3><a href="{POST}#comment-7">Heron</a></h3><b>Quendolin</b><p>…Lane</p></div>',
    f'<ul><li><b>Quendolin</b> on <a href="{POST}">it</a>: “{EXCERPT}”</li><li>{OTHER}</li></ul>',
    f"<dl><dt>Quendolin</dt><dd>{EXCERPT}</dd><dt>{OTHER}</dt><dd>Fine</dd></dl>",
    f'<p><a href="{POST}" title="{EXCERPT}">Quendolin</a><br>{OTHER}</p>',
]


@pytest.mark.parametrize("box", BOXES)
def test_a_comment_leaves_any_box_while_a_post_that_begins_alike_stays(box):
    markup = (
        '<html><body class="single single-post postid-3"><div><article class="post hentry">'
        '<h1 class="entry-title">Crane</h1><div class="entry-content">'
        f"<p>I live at Brimsfeld too, with a crane.</p></div></article>{box}</div></body></html>"
    ).encode()
    removed = Removed.of({f"{POST}#comment-7": 2, f"{POST}#opening-{opening_of(SAID)}": None})
    url = "https://a.example/2014/05/crane/"
    assert removed.may_be_in(url, markup)
    left = redact(url, markup, "text/html; charset=utf-8", removed)
    assert b"with a crane" in left
    assert not re.search(b"Quendolin|Lane", left)


TEASERS = [
    '<ul><li><a href="{}">Quendolin</a><p>At the Lane…</p></li><li>{}</li></ul>',
    '<div><div><h4><a href="{}"><img alt="Quendolin"></a></h4>At the Lane</div><p>{}</p></div>',
    '<nav><a rel="prev" href="{}" title="Lane"><b>Quendolin</b></a> {}</nav>',
]


@pytest.mark.parametrize("box", TEASERS)
def test_a_post_s_title_and_excerpt_leave_other_pages_whose_own_text_stays(box):
    stork = '<a href="https://a.example/2014/05/stork/">Stork</a>'
    markup = (
        f'<html><head><link rel="prev" title="Quendolin" href="{POST}"></head>'
        '<body class="single single-post postid-3"><div><article class="post hentry">'
        f'<h1 class="entry-title">Crane</h1><div class="entry-content"><p>See <a href="{POST}">'
        f"my heron</a>.</p></div></article>{box.format(POST, stork)}</div></body></html>"
    ).encode()
    url, removed = "https://a.example/2014/05/crane/", Removed.of({POST: 2})
    left = redact(url, markup, "text/html; charset=utf-8", removed)
    assert re.findall(b"Crane|my heron|Stork|Quendolin|Lane", left) == [
        b"Crane",
        b"my heron",
        b"Stork",
    ]
    assert redact(url, left, "text/html; charset=utf-8", removed) == left


def test_a_comment_without_a_number_is_removed_for_good_and_no_id_slides(tmp_path):
    def ids():
        return [(each["key"], each["author"]) for each in records(tmp_path)[0]["comments"]]

    with living_blog(1, api=False) as blog:
        for number in (1, 2, 3):
            blog.add_comment(number, 1)
        numbered = blog.post_page
        blog.post_page = lambda number: re.sub(r' id="comment-\d"', "", numbered(number))
        build(blog.url, tmp_path)
        first, *others = ids()
        flux.remove_from_corpus(tmp_path, f"{records(tmp_path)[0]['id']}_{first[0]}")
        assert (ids(), traces(tmp_path, "commentword1x")) == (others, [])

        del blog.comments[2]
        flux.update_corpus(tmp_path, full=True)
    assert ids() == others[1:]
    assert traces(tmp_path, "commentword1x") == traces(tmp_path, "Reader1x") == []


def test_a_copy_does_not_take_the_place_of_a_removed_post(tmp_path):
    with living_blog(1) as blog:
        for number in (2, 3, 4):
            blog.add_post(number, " ".join(f"Heron number {n} flew by." for n in range(30)))
        build(blog.url, tmp_path, keep_all=False, min_words=1)
    flux.remove_from_corpus(tmp_path, blog.link(2))
    assert [each["post_id"] for each in records(tmp_path)] == [1]


def test_removing_the_one_flawed_post_does_not_make_a_blog_complete(tmp_path):
    with living_blog(2, api=False) as blog:
        whole = blog.post_page
        stated = '<h2 class="comments-title">5 comments</h2><ol'
        blog.post_page = lambda n: whole(n).replace("<ol", stated, 1) if n == 2 else whole(n)
        blog.add_comment(1, 2)
        build(blog.url, tmp_path)
    assert only_blog(tmp_path).comments_missing == 4
    flux.remove_from_corpus(tmp_path, f"{blog.link(2)}#comment-1")
    assert only_blog(tmp_path).comments_missing == 4
    flux.remove_from_corpus(tmp_path, blog.link(2))
    assert only_blog(tmp_path).completeness == "unknown"


def test_an_export_waits_outside_the_corpus_and_a_removal_deletes_waiting_texts(tmp_path):
    with living_blog(1) as blog:
        build(blog.url, tmp_path)
    export = b'<rss xmlns:wp="http://wordpress.org/export/1.2/">ida@mail.example</rss>'
    [warc] = tmp_path.glob("warc/*/*.warc.gz")
    uploads = {"export.xml": export, "crawl.warc.gz": warc.read_bytes(), "list.txt": b"a.example"}
    for number, (name, content) in enumerate(uploads.items()):
        store_upload(uploads_folder(tmp_path) / str(number), name, io.BytesIO(content))
    waiting = waiting_uploads(tmp_path)
    assert {path.name: path.read_bytes() for path in waiting} == uploads
    assert traces(tmp_path, "ida@mail") == []

    flux.remove_from_corpus(tmp_path, blog.link(1))
    assert [path.name for path in waiting if path.exists()] == ["list.txt"]
    assert traces(tmp_path, "postword1x") == []
    discard_uploads(tmp_path)
    assert waiting_uploads(tmp_path) == []
