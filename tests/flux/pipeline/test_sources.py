"""Sources besides the web and plain WARC: exports, WACZ, revisit records and other corpora."""

import gzip
import zipfile

import pytest

from extract.body.convert import convert_markup
from extract.model import paragraphs
from flux import Corpus
from flux.errors import UsageError
from flux.inputs.typed_markup import to_markup
from flux.pipeline.remove import remove_from_corpus
from tests.archives import pack, record, response
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, by_title, only_blog, records
from tests.lab.content import Comment, Post
from tests.servers import page, serve

BLOG = "https://anna.example/"


def fields(**values):
    return "".join(f"<wp:{name}><![CDATA[{value}]]></wp:{name}>" for name, value in values.items())


def comment(number, text, **more):
    values = {
        "id": number, "content": text, "approved": 1, "author": "Ben",
        "author_email": "secret@example.org", "author_IP": "192.0.2.77",
    } | more  # fmt: skip
    return f"<wp:comment>{fields(**{f'comment_{k}': v for k, v in values.items()})}</wp:comment>"


def item(number, text, *comments, **more):
    values = {
        "post_id": number, "status": "publish", "post_type": "post",
        "post_date": "2014-05-03 10:00:00", "post_date_gmt": "2014-05-03 08:00:00",
    } | more  # fmt: skip
    return (
        f"<item><title>Post {number}</title><link>{BLOG}post-{number}/</link>"
        f"<dc:creator>anna</dc:creator><content:encoded><![CDATA[{text}]]></content:encoded>"
        f'<category domain="post_tag">Tea</category>{fields(**values)}{"".join(comments)}</item>\n'
    )


def export(*items):
    author = fields(author_login="anna", author_email="secret@x.org", author_display_name="Anna")
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss xmlns:wp="http://wordpress.org/export/1.2/" '
        'xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Notes</title>'
        f"{fields(base_blog_url=BLOG)}<wp:author>{author}</wp:author>\n{''.join(items)}"
        "</channel></rss>"
    )


MIXED = export(
    item(
        1,
        'Grüße :-) "so" -- yes<!-- secret -->\n\nTwo[contact-form to="secret@x.org"]',
        comment(1, "One\n\nmore", author="secret@x.org"),
        comment(2, "secret", approved="spam"),
        comment(3, "secret", type="note"),
    ),
    item(2, "secret", comment(4, "secret"), status="draft"),
    item(3, "secret", post_password="secret"),
    item(4, "secret", post_type="feedback"),
    item(5, "Free <!-- wp:jetpack/paywall /--> secret"),
    item(1, "secret"),
    item(6, '<!-- wp:block {"ref":7} /-->'),
    item(7, "<p>Synced</p>", post_type="wp_block"),
)


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name.replace("_", "."), content)
    return path


def stored_bytes(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return b"".join(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in files
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda path: path.write_bytes(MIXED.encode()),
        lambda path: path.write_bytes(gzip.compress(MIXED.encode("utf-16"))),
        lambda path: zipped(path, a_xml=MIXED, notes_txt="secret"),
        lambda path: path.write_bytes(
            f"\n<b>Warning</b>\n{MIXED}<p>".replace("\n", "\r\n").replace(" yes", "\byes").encode()
        ),
    ],
)
def test_only_the_public_part_of_an_export_enters_the_corpus(tmp_path, save):
    save(tmp_path / "export")
    census = build(tmp_path / "export", tmp_path / "c")
    first, second = (by_title(tmp_path / "c")[f"Post {number}"] for number in (1, 6))
    assert (first["text"], second["text"]) == ('Grüße :-) "so" -- yes\n\nTwo', "Synced")
    assert (first["author"], first["tags"], first["blog_title"]) == ("Anna", ("Tea",), "Notes")
    assert (first["date"], first["provenance"]["source"]) == ("2014-05-03T10:00:00+02:00", "export")
    assert first["provenance"]["route"] == "export"
    assert [(c["author"], c["text"]) for c in first["comments"]] == [(None, "One\n\nmore")]
    assert census.skipped == {
        "not_published": 1, "protected": 2, "type_feedback": 1, "type_wp_block": 1,
        "id_missing_or_repeated": 1, "comment_not_approved": 1, "comment_of_other_type": 1,
        "comment_without_post": 1,
    }  # fmt: skip
    assert census.reasons == {("done", "incomplete"): 1}
    stored = stored_bytes(tmp_path / "c")
    assert b"secret" not in stored and b"192.0.2.77" not in stored


@pytest.mark.parametrize("wanted", ["recipe", "all"])
def test_custom_types_are_taken_from_an_export_but_no_form_entries(tmp_path, wanted):
    entry = item(3, "C", post_type="entry").replace("post-3/", "?post_type=entry&amp;p=3")
    (tmp_path / "e.xml").write_text(export(item(1, "A"), item(2, "B", post_type="recipe"), entry))
    build(tmp_path / "e.xml", tmp_path / "c", post_types=wanted)
    assert sorted(post["post_type"] for post in records(tmp_path / "c")) == ["post", "recipe"]
    blog = only_blog(tmp_path / "c")
    assert (blog.checked_against, blog.completeness) == ("export", "unknown")


def test_an_export_declares_the_language_of_its_posts(tmp_path):
    text = export("<language>de-DE</language>", item(1, "1:0"))
    (tmp_path / "e.xml").write_text(text, encoding="utf-8")
    build(tmp_path / "e.xml", tmp_path / "corpus")
    [post] = Corpus(tmp_path / "corpus").posts()
    assert post.declared_language == "de"


def test_an_export_gives_co_authors_and_footnotes(tmp_path):
    def meta(key, value):
        return f"<wp:postmeta>{fields(meta_key=key, meta_value=value)}</wp:postmeta>"

    byline = [f'<category domain="author">{login}</category>' for login in ("bo-kim", "anna")]
    text = 'In 1850<sup class="fn"><a href="#a">1</a></sup>.<!-- wp:footnotes /-->'
    notes = meta("footnotes", '[{"content":"Or <em>1851</em>.","id":"a"}]')
    guest = [meta("cap-user_login", "bo-kim"), meta("cap-display_name", "Bo Kim")]
    items = item(1, text, *byline, notes), item(2, "", *guest, post_type="guest-author")
    (tmp_path / "e.xml").write_text(export(*items), encoding="utf-8")
    build(tmp_path / "e.xml", tmp_path / "corpus")
    [post] = Corpus(tmp_path / "corpus").posts()
    assert (post.authors, post.text) == (("Bo Kim", "Anna"), "In 1850[1].\n\nOr 1851.")


def test_an_export_in_parts_is_one_blog_and_a_removal_outlasts_it(tmp_path):
    parts = zipped(tmp_path / "e.zip", a_xml=export(item(1, "Erased")), b_xml=export(item(2, "B")))
    first = build(parts, tmp_path / "c")
    assert (first.kept, only_blog(tmp_path / "c").route) == (2, "export")
    assert build(parts, tmp_path / "c").requests == first.requests
    remove_from_corpus(tmp_path / "c", f"{BLOG}post-1/")
    assert build(parts, tmp_path / "c").kept == 1
    assert b"Erased" not in stored_bytes(tmp_path / "c" / "warc")


@pytest.mark.parametrize(
    ("text", "cause"), [(MIXED[:-40], "cut off"), (MIXED.replace("Post 3", "A & B"), r"line \d")]
)
def test_a_damaged_export_is_refused_whole(tmp_path, text, cause):
    (tmp_path / "e.xml").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=cause):
        build(tmp_path / "e.xml", tmp_path / "c")
    assert not (tmp_path / "c").exists()


TYPED = [
    "One\nline\n\nTwo <b>bold\n\nstill</b>\n \nThree<br>\nfour<br><br>Five",
    "Before\n<ul>\n<li>a\nb</li>\n\n<li>c</li>\n</ul>\nAfter\n<blockquote>x\n\ny</blockquote>z",
    "<pre>a\n\n b</pre>\nText <a\nhref='/'>link</a>\n<h2>Head</h2>\nrest<!--more-->\n\nend",
    '[caption id="a" width="9"]<a href="/"><img src="/a.png"></a> A cat[/caption]\n\n[sic] text',
    '[caption width="9" caption="A dog"]<img src="/a.png">[/caption]Text',
    "<!-- wp:paragraph -->\n<p>a\nb</p>\n<!-- /wp:paragraph -->\n\n<!-- wp:search /-->",
]


def test_an_export_gives_what_its_wordpress_shows(lab, tmp_path):
    thread = [Comment("Ben", "Hi\nthere\n\nAnna", replies=[Comment("Cem", "Yes")])]
    posts = [Post(f"T &amp; {n}", t, tags=["A & B"], comments=thread) for n, t in enumerate(TYPED)]
    site = lab.site([*posts, Post("No", "No", status="private"), Post("No", "No", password="x")])
    with site.serve() as blog:
        build(blog.url, tmp_path / "live")
    written = site.php(
        "require ABSPATH . 'wp-admin/includes/export.php';"
        "ob_start(); export_wp(); return ob_get_clean();"
    )
    (tmp_path / "e.xml").write_text(written, encoding="utf-8")
    build(tmp_path / "e.xml", tmp_path / "export")

    def essence(post):
        comments = [(c.id, c.parent, c.author, c.date, c.body) for c in post.comments]
        about = post.title, post.author, post.date, post.tags, post.categories
        return post.post_id, about, list(paragraphs(post.body)), comments

    live, exported = (
        sorted(map(essence, Corpus(tmp_path / c).posts())) for c in ("live", "export")
    )
    assert len(live) == len(TYPED)
    assert exported == live


def test_code_in_a_shortcode_stays_code():
    [block] = convert_markup(to_markup('[code lang="c"]\na <b>\n\nc\n[/code]', {})).body
    assert block == ("pre", ("a <b>\n\nc",))


def post_record(number, *more):
    return record(f"{BLOG}post-{number}/", response(toy.post(number)), *more)


def test_a_wacz_is_read_and_its_damage_counted(tmp_path):
    members = {"a_warc_gz": pack([post_record(1)]), "b_warc": post_record(2), "pages_jsonl": "{}"}
    wacz = zipped(tmp_path / "crawl.wacz", **members)
    assert build(tmp_path, tmp_path / "c").kept == 2
    wacz.write_bytes(wacz.read_bytes()[:-30])
    assert build(wacz, tmp_path / "cut").skipped == {"damaged": 1}


@pytest.mark.parametrize(
    "reference",
    [
        ("WARC-Profile: /revisit/identical-payload-digest", "WARC-Payload-Digest: sha1:A"),
        ("WARC-Refers-To: <urn:uuid:1>",),
        (
            "WARC-Refers-To-Target-URI: http://b.example/",
            "WARC-Refers-To-Date: 2024-05-06T07:08:09Z",
        ),
    ],
)
def test_a_revisit_is_resolved_or_else_counted(tmp_path, reference):
    names = "WARC-Payload-Digest: sha1:A", "WARC-Record-ID: <urn:uuid:1>"
    old, new = tmp_path / "old.warc", tmp_path / "new.warc"
    old.write_bytes(record("http://b.example/", response(toy.post(1)), *names))
    new.write_bytes(record(f"{BLOG}post-1/", response(""), *reference, kind="revisit"))
    assert build(new, tmp_path / "c").skipped == {"revisit": 1}
    assert "revisit" not in build([new, old], tmp_path / "c").skipped
    assert f"{BLOG}post-1/" in [post["url"] for post in records(tmp_path / "c")]


def test_another_corpus_brings_its_posts_its_gaps_and_its_removals(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    with (
        serve(toy.blog(3, c=page("", 500))) as site,
        serve(toy.blog(), host="127.0.0.2") as removed,
    ):
        build([site.url, removed.url], old)
        remove_from_corpus(old, [f"{site.url}a/", removed.url])
        census = build(old, new)
        assert [(r["id"], r["text"]) for r in records(new)] == [
            (r["id"], r["text"]) for r in records(old)
        ]
        assert (census.kept, census.reasons) == (1, {("done", "incomplete"): 1})
        site.routes["/c/"] = page(toy.post(3))
        build([site.url, removed.url], new)
    assert sorted(by_title(new)) == ["Post 2", "Post 3"]
