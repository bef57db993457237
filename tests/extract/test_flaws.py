"""Pages with the flaws that real ones have."""

import pytest

from detect.limits import MAX_BYTES, MAX_DEPTH
from extract.model import Drop
from tests.extract.pages import ENGLISH, PROSE, comment, page, read

GERMAN = "Grüße aus Köln: Über die Brücke gingen wir früh zur Bäckerei, danach saßen wir draußen."
SPANISH = "El año pasado mi compañera pasó una mañana en la montaña. ¿Qué ocurrió después?"
RUSSIAN = "Сегодня утром мы гуляли вдоль реки и говорили о саде, погоде и книгах этой зимы."
POLISH = "Dziś rano szliśmy wzdłuż rzeki i mówiliśmy o książkach, które przeczytaliśmy zimą."
CHINESE = "今天早上我们沿着河边散步，谈论花园、天气和去年冬天读过的书。朱镕基"
JAPANESE = "今朝は川沿いを散歩して、庭のことや去年の冬に読んだ本のことを話しました。"
QUOTES = "She said “it’s fine” – the café charges 5 € for a naïve little cake… and we agreed."


def assert_whole(post, has=(), lacks=()):
    assert post.drop is None
    assert [post.text.count(piece) for piece in ("FIRST.", "LAST.", *has)] == [1] * (2 + len(has))
    assert [piece for piece in ("REMARK", *lacks) if piece in post.text] == []
    assert len(post.comments) == 3


@pytest.mark.parametrize(
    ("text", "codec", "declared"),
    [
        (GERMAN, "utf-8", "iso-8859-1"),
        (GERMAN, "utf-8-sig", "no-such-thing"),
        (GERMAN, "utf-16", ""),
        (GERMAN, "latin-1", "base64"),
        (QUOTES, "cp1252", "iso-8859-1"),
        (SPANISH, "latin-1", ""),
        (POLISH, "iso-8859-2", "iso-8859-2"),
        (RUSSIAN, "koi8-r", "koi8-r"),
        (RUSSIAN, "cp1251", ""),
        (CHINESE, "gb18030", "gb2312"),
        (JAPANESE, "shift_jis", "Shift_JIS"),
        (JAPANESE, "iso2022_jp", "iso-2022-jp"),
    ],
)
def test_encodings(text, codec, declared):
    assert_whole(read(page(text=text, head=f'<meta charset="{declared}">').encode(codec)), [text])


def test_the_header_outranks_the_meta_tag():
    content = page(text=RUSSIAN, head='<meta charset="iso-8859-1">').encode("cp1251")
    assert_whole(read(content, content_type="text/html; charset=windows-1251"), [RUSSIAN])


def test_one_bad_byte_spoils_nothing():
    content = page(text=GERMAN).encode().replace(b"LAST.", b"LAST. \xa9 me")
    assert_whole(read(content), [GERMAN, "\ufffd me"])


@pytest.mark.parametrize("text", [GERMAN, QUOTES, RUSSIAN, JAPANESE, "Voilà à Noël 😀"])
@pytest.mark.parametrize("layers", [1, 2])
def test_double_encoding_is_repaired(text, layers):
    content = page(text=text).encode()
    for _ in range(layers):
        content = content.decode("latin-1").encode()
    assert_whole(read(content), [text])


@pytest.mark.parametrize("text", ["„Viel Spaß“, sagte er.", "«CAFÉ» et «IRMÃ»", "„groß“…"])
def test_honest_text_is_not_taken_for_double_encoding(text):
    assert_whole(read(page(text=text)), [text])


def test_a_php_warning_before_the_page():
    post = read("<br /><b>Warning</b>: headers already sent<br />" + page(text=GERMAN, lang="de"))
    assert_whole(post, [GERMAN], ["Warning"])
    assert (post.post_id, post.title, post.declared_language) == (7, "A walk", "de")


@pytest.mark.parametrize(
    ("markup", "has", "lacks"),
    [
        (
            "<p>a\x01b &#11; &#xD83D; \uffff \0done</p>",
            ["ab \ufffd done"],
            ["\x01", "\x0b", "\uffff"],
        ),
        ("</body></html><p>after the close</p>", ["after the close"], []),
        (f"</div><p>spilt {ENGLISH}</p>", ["spilt"], []),
        ("".join(f"<div>level{n}. " for n in range(1500)), ["level1499."], []),
        ("<blockquote>" * 300 + "deep", ["deep"], []),
        ('<p><span class="dropcap">O</span>nce un<em>believ</em>able', ["Once unbelievable"], []),
        ("<p>roses<br>violets</p><ul><li>one<li>two</ul>", ["roses\nviolets", "one\n\ntwo"], []),
        ("<p>Dampf&shy;schiff 👩\u200d💻</p>", ["Dampfschiff", "👩\u200d💻"], []),
        ('<img class="emoji" alt="😀"> <img class="wp-smiley" alt=":-)" />', ["😀 :-)"], []),
        ('<p><img src="a.jpg" alt="IMG_1">', [], ["IMG_1"]),
        (
            '[gallery ids="1,2"] he [sic] said [vc_row]howdy[/vc_row]',
            ["he [sic] said", "howdy"],
            ["[g"],
        ),
        ("<p>[video] of <code>[gallery]</code></p>", ["[video] of [gallery]"], []),
        (
            "<div class='wp-block-group'><blockquote><ul><li><p>only once</ul></blockquote></div>",
            ["only once"],
            [],
        ),
        ('<div class="sharedaddy"><h3>Share this:</h3>Email</div>', [], ["Share", "Email"]),
        ('<div class="post-cta">Book a demo</div><p class="octave">low</p>', ["low"], ["demo"]),
        (
            '<p class="elementor-hidden-mobile">wide</p><p class="elementor-hidden-desktop">narrow',
            ["wide"],
            ["narrow"],
        ),
        ('<p>Write to <a class="__cf_email__">[email&#160;protected]</a>.', ["Write to […]."], []),
        ('<div style="position:absolute; left:-9999px">cheap pills</div>', [], ["pills"]),
        (
            f'<div style="DISPLAY: none">{PROSE}</div><p hidden>pills</p>',
            [],
            ["Paragraph", "pills"],
        ),
        (
            '<p class="post-nav-links">Pages: 1 2</p><p>Seiten: <a class="post-page-numbers">2</a>',
            [],
            ["2"],
        ),
        ('<p>Read also: <a href="/x">Another walk</a></p>', [], ["Another"]),
        ('<p>See also: my <a href="/x">map</a>, which I drew.</p>', ["which I drew"], []),
        (f'<div class="post-share-wrap">{PROSE}</div>', ["Paragraph 7"], []),
        ('<p title="<script>">quoted</p><script>a = "<p>code"</script>', ["quoted"], ["code"]),
    ],
    ids=lambda value: repr(value[:30]) if isinstance(value, str) else "",
)
def test_markup_in_the_text(markup, has, lacks):
    assert_whole(read(page(markup)), has, lacks)


def test_five_thousand_comments():
    post = read(page(comments="".join(map(comment, range(1, 5001)))))
    assert [c.id for c in post.comments] == list(range(1, 5001))
    assert (post.author, post.date) == ("Anna Berg", "2014-05-03T10:00:00+02:00")


def test_a_text_node_above_ten_megabytes_is_whole():
    assert_whole(read(page(f"<p>{'x' * 11_000_000}</p>")))


@pytest.mark.parametrize(
    ("markup", "detail"),
    [(lambda: b" " * MAX_BYTES + b"x", "32 MiB"), (lambda: page("<div>" * MAX_DEPTH), "2048")],
)
def test_pages_beyond_the_limits_are_refused(markup, detail):
    post = read(markup())
    assert (post.drop, post.body) == (Drop.OVERSIZED, ())
    assert detail in post.drop_detail
