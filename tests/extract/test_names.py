"""Authors and commenters, told from the words and markup around them."""

import json

import pytest

from extract.lists.rest import read_comment
from tests.extract.pages import DATE, page, read


def linked(name, slug="u1"):
    return (
        f'<span class="author vcard"><a class="url fn n" href="/author/{slug}/">{name}</a></span>'
    )


def thread(*bylines, text="<p>Remark {n}, as I see it.</p>", **options):
    markup = "".join(
        f'<li id="comment-{n}" class="comment depth-1">{byline}{text.format(n="abcd"[n - 1])}</li>'
        for n, byline in enumerate(bylines, 1)
    )
    return read(page(comments=markup, **options))


@pytest.mark.parametrize(
    ("byline", "lang", "author"),
    [
        *((linked(name), "en", name) for name in (
            "Mum on a Bike", "Alice in Chains", "Von Hartley", "Par Nilsson", "I am Sam",
        )),
        (linked("Di Maria"), "en", "Di Maria"),
        ('<span class="author">Mum on a Bike</span>', "en", "Mum on a Bike"),
        ('<span class="author">Von Hartley</span>', "en", "Von Hartley"),
        ('<span class="author">Von Anna</span>', "de", "Anna"),
        ('<span class="author">di Anna Berg</span>', "it", "Anna Berg"),
        ('<span class="author">作者：王小明</span>', "zh-CN", "王小明"),
        ('<span class="author">بواسطة سمير حداد</span>', "ar", "سمير حداد"),
        ('<span class="author">โดย สมชาย</span>', "th", "สมชาย"),
        ('<span class="author">Mwandishi: Amani Juma</span>', "sw", "Amani Juma"),
        ('<span class="author"><i>By</i><b>Anna Berg</b></span>', "en", "Anna Berg"),
        ('<span class="byline">by Mum on a Bike on May 3, 2014</span>', "en", "Mum on a Bike"),
        ("<div>May 3rd, 2014 by anna</div>", "en", "anna"),
        ("<div>Posted in <a href='/t'>Travel</a> by <a href='/a'>Anna</a></div>", "en", "Anna"),
        ("<div>Publié le 3 mai 2014 par Anna Berg</div>", "fr", "Anna Berg"),
        ("<div>Photo by Bo Kim</div>", "en", None),
        ('<div><a href="/author/">Acerca del autor</a></div>', "es", None),
        (f"<p>{'Sigo con esto y ' * 12}con <a href='/v'>Virus, por Dan Ray</a>.</p>", "es", None),
        ("<div>By the way, it rained</div>", "en", None),
        ("<div>Von Hamburg nach Berlin</div>", "de", None),
        ('<div><h4>Jürgen Öz</h4><a href="/author/jurgen-oz/">Wpisy</a></div>', "pl", "Jürgen Öz"),
        ('<b class="vcard fn">an-berg</b><a href="/author/1">An Berg</a>', "en", "An Berg"),
    ],
)  # fmt: skip
def test_the_author(byline, lang, author):
    assert read(page(meta=DATE + byline, lang=lang)).author == author


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        (f"by {linked('Ann Lee')} and {linked('Bo Kim')}", ("Ann Lee", "Bo Kim")),
        (f"{linked('Ann')}, {linked('Bo')} & {linked('Cy')}", ("Ann", "Bo", "Cy")),
        (f"{linked('Анна')} и {linked('Борис')}", ("Анна", "Борис")),
        ("by Ann Lee and Bo Kim", ("Ann Lee", "Bo Kim")),
        (f"by {linked('Ann Lee')}, reviewed by {linked('Bo Kim')}", ("Ann Lee",)),
        (linked("Salt & Pepper"), ("Salt & Pepper",)),
    ],
)
def test_co_authors(byline, authors):
    assert read(page(meta=f'{DATE}<span class="byline">{byline}</span>')).authors == authors


def test_a_name_that_the_metadata_contradicts_is_doubted():
    def stating(name):
        article = json.dumps({"@type": "Article", "author": name})
        return read(page(head=f'<script type="application/ld+json">{article}</script>'))

    assert (stating("Bo Kim").author, stating("Bo Kim").doubts) == ("Anna Berg", ("author",))
    assert stating("Anna").doubts == stating("admin").doubts == ()


@pytest.mark.parametrize(
    ("byline", "name"),
    [
        ("<cite>Nadim Said</cite>", "Nadim Said"),
        ("<cite>Nadim Said says:</cite>", "Nadim Said"),
        ("<cite>Von Hartley</cite>", "Von Hartley"),
        ("<cite>Agent 47</cite>", "Agent 47"),
        ("<cite>小明 说道：</cite>", "小明"),
        ("<cite>太郎より:</cite>", "太郎"),
        ("<cite>سمير يقول:</cite>", "سمير"),
        ("<cite>Ali dedi ki:</cite>", "Ali"),
        ('<b class="fn">Bo<span>Autor wpisu</span></b>', "Bo"),
        ('<div class="comment-author">Bo <span class="small">Post author</span></div>', "Bo"),
        ('<div class="comment-author"><i>Bo</i> <a href="?replytocom=1">Svara</a></div>', "Bo"),
        ("<h4>Bo <small>· June 7, 2015 at 9:10 am</small></h4>", "Bo"),
        ("<div>Bo <time>June 7, 2015</time></div>", "Bo"),
        ("<h4>Bo June 7, 2015</h4>", "Bo"),
        ('<cite>Comment by Bo — June 7, 2015 @ <a href="#comment-1">9:10</a></cite>', "Bo"),
        ('<div class="comment_meta">bo оставил(а) отзыв в 11:56 9.04.2009:</div>', "bo"),
    ],
)
def test_the_commenter(byline, name):
    (found,) = thread(byline).comments
    assert (found.author, found.text) == (name, "Remark a, as I see it.")


@pytest.mark.parametrize(
    "frame", ["<cite>{} anasema</cite>", "<cite>Maoni ya {}</cite>", "<h4><i>Na</i> {}</h4>"]
)
def test_words_that_recur_around_names_are_the_themes(frame):
    names = ["Amani", "Bo Kim", "cy"]
    assert [c.author for c in thread(*map(frame.format, names)).comments] == names


def test_the_label_of_the_reply_link_tells_the_name_from_a_badge():
    link = '<a class="comment-reply-link" href="#respond" aria-label="Jibu kwa Bo Kim">Jibu</a>'
    text = '<div class="comment-text"><p>Yes.</p></div>'
    assert thread(f"<b>Mgeni</b><i>Bo Kim</i>{link}", text=text).comments[0].author == "Bo Kim"


def test_a_family_keeps_its_name():
    names = ["Ann Lee", "Bo Lee", "Cy Lee"]
    assert [c.author for c in thread(*(f"<cite>{n}</cite>" for n in names)).comments] == names


def test_a_line_under_every_comment_is_the_themes_unless_one_person_signs_so():
    text = "<p>Remark {n}.</p><p>Pendekeza 0</p>"
    several = thread("<cite>Ann</cite>", "<cite>Bo</cite>", "<cite>Cy</cite>", text=text)
    assert [c.text for c in several.comments] == ["Remark a.", "Remark b.", "Remark c."]
    alone = thread(*["<cite>Ann</cite>"] * 3, text=text)
    assert all(c.text.endswith("Pendekeza 0") for c in alone.comments)


def test_a_comment_without_a_name_is_doubted():
    day = "<time>May 4, 2014</time>"
    assert thread(f"<cite>Bo</cite>{day}").doubts == ()
    assert thread(f"<cite>Bo</cite>{day}", day).doubts == ("comments",)


@pytest.mark.parametrize(
    ("classes", "text", "kind"),
    [
        ("like p-like", "", "reaction"),
        ("repost h-cite", "", "reaction"),
        ("webmention", "Seen here.", "pingback"),
        ("webmention p-comment", "I agree.", "comment"),
        ("alt", "[…] as Anna wrote […]", "pingback"),
        ("alt", "You wrote […] and I agree.", "comment"),
    ],
)
def test_kinds_of_comments(classes, text, kind):
    markup = f'<li id="comment-1" class="{classes}"><cite>Bo</cite><p>{text}</p></li>'
    assert [c.type for c in read(page(comments=markup)).comments] == [kind]


def test_kinds_of_comments_in_the_api():
    types = [read_comment({"id": 1, "type": t}).type for t in ("like", "mention", "review")]
    assert types == ["reaction", "pingback", "comment"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("<p><strong>Blogs of the day&#8230;</strong></p><p>Vote for it&#8230;.</p>", "pingback"),
        ("<p><strong>Well&#8230;</strong></p><p>I doubt it.</p>", "comment"),
        ("<p>Well&#8230;</p><p>I doubt it&#8230;</p>", "comment"),
    ],
)
def test_a_trackback_that_the_theme_does_not_mark(text, kind):
    assert [each.type for each in thread('<b class="fn">Ben</b>', text=text).comments] == [kind]
