"""Shortcodes go by their form, their words stay, and other brackets are text."""

from base64 import b64encode
from urllib.parse import quote

import pytest

from extract.body.convert import convert_comment, convert_markup
from extract.model import Post, marked_paragraphs
from flux.inputs.typed_markup import to_markup
from tests.extract.pages import page, read


def exported(typed):
    return convert_markup(to_markup(typed, {})).body


def served(markup):
    return convert_markup(markup).body


def shown(markup):
    return read(page(markup)).body[1:-1]  # the page has a first and a last paragraph


def packed(markup):
    return b64encode(quote(markup, safe="").encode()).decode()


every_route = pytest.mark.parametrize("route", [exported, served, shown])


@every_route
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('Read [shelf item="X1" title="Buy"]this atlas[/shelf], too.', "Read this atlas, too."),
        ("I liked [shelf item=&#8221;X1&#8243;]<i>this</i>[/shelf].", "I liked this."),
        ("See [pictures id=1] and [poll_list] and [map /] here.", "See and and here."),
        ("A [googlevideo=http://v.example/1] B [youtube https://v.example/2] C", "A B C"),
        ("A [embed]https://v.example/1[/embed] B [youtube]dQw4w9[/youtube] C", "A B C"),
        ("[note]Mind the step.[/note]", "Mind the step."),
        ("[tab]One[/tab][tab]Two[/tab]", "One\n\nTwo"),
        ("Take [red][big]this[/big][/red] one.", "Take this one."),
        ("[initial]O[/initial]nce more", "Once more"),
        ('[fold title="May dogs come?" open="no"]Yes.[/fold]', "May dogs come?\n\nYes."),
        ("[fold title='Why not?']<p>Because.</p>[/fold]", "Why not?\n\nBecause."),
        ('[et_pb_blurb title="The %22Mill%22" admin_label="Blurb 2"][/et_pb_blurb]', 'The "Mill"'),
        ('[vc_cta h2="Visit" h4="us" style="flat"]Daily.[/vc_cta]', "Visit\n\nus\n\nDaily."),
        ('[et_pb_text content_phone="<p>Come.</p>" a="b"]<p>Come by.</p>[/et_pb_text]', "Come by."),
        ('A [contact-form-7 id="1" title="Contact form 1"] B', "A B"),
        (f"[vc_raw_html]{packed('<p>At <b>nine</b>.</p><p>Or ten.</p>')}[/vc_raw_html]",
         "At nine.\n\nOr ten."),
        (f"A[vc_raw_js]{packed('<script>track()</script>')}[/vc_raw_js] B", "A B"),
        ("[vc_raw_html]Opening[/vc_raw_html]", "Opening"),
        ('Type [[gallery ids="1"]] there.', 'Type [gallery ids="1"] there.'),
        ("[:en]A walk.[:de]Ein Gang.[:]", "A walk. Ein Gang."),
    ],
)  # fmt: skip
def test_tags_go_and_words_stay(route, markup, text):
    assert Post(body=route(markup)).text == text


@every_route
@pytest.mark.parametrize(
    "text",
    [
        "He [sic] said so [1], [emphasis mine] […] [Edit: no] [via http://a.example/].",
        "I prefer [:], or {:} or just [:]",
        "Readers [n=20] were old [mean age=74], and cars heavy [kg].",
        'Use input[type="text"] or row[user_id], and write [your_name] there.',
        '[using the old option mode="fast" as before] it ran.',
        "[sarcasm]What a day.[/sarcasm] And so on. [/rant]",
        "It was [re-edited] and [off-topic], see [video] or [python].",
    ],
)
def test_other_brackets_are_text(route, text):
    assert Post(body=route(text)).text == text


@pytest.mark.parametrize(
    ("route", "markup"),
    [
        (exported, 'Try:\n[python gutter="false"]\nif a <b:\n    c[i_j]\n\nd()\n[/python]\nDone.'),
        (exported, "Try:<pre>[code]\nif a <b:\n    c[i_j]\n\nd()\n[/code]</pre>Done."),
        *(
            (route, "<p>Try:<br>\n[cc lang=”py”]<br>\nif a &lt;b:<br>\n    c[i_j]</p>\n"
                    "<p>d()<br>\n[/cc]<br>\nDone.</p>")
            for route in (served, shown, convert_comment)
        ),
    ],
)  # fmt: skip
def test_a_code_shortcode_is_a_listing(route, markup):
    found = [(each.text, each.is_code) for each in marked_paragraphs(route(markup))]
    assert found == [("Try:", False), ("if a <b:\n    c[i_j]\n\nd()", True), ("Done.", False)]


@every_route
def test_a_code_shortcode_within_a_sentence_stays_part_of_it(route):
    body = route("Call [code]open()[/code] first.")
    assert list(marked_paragraphs(body)) == [("Call open() first.", False, False)]


@pytest.mark.parametrize(
    "text", ["Share this", "Loading...", 'Put [gallery ids="1,2"] or [vc_row] in your post.']
)
def test_nothing_is_cut_from_a_comment_for_looking_like_a_plugin(text):
    assert Post(body=convert_comment(f"<p>{text}</p>")).text == text


def test_a_comment_loses_the_tags_of_a_forum():
    body = convert_comment("See [url=http://a.example/]my [b]own[/b] page[/url].")
    assert Post(body=body).text == "See my own page."


@pytest.mark.parametrize(
    "unit", ["[", "[a ", '[a b="', "[a]", "[/a]", "[code]", "[caption]x", "<svg>", "[a b='c' /]x "]
)
def test_many_unclosed_tags_cost_no_text(unit):
    assert Post(body=exported(f"First. {unit * 1500} Last.")).text.endswith("Last.")


@every_route
@pytest.mark.parametrize("end", ["</svg", "", "</svg>"])
def test_a_drawing_takes_no_text_with_it(route, end):
    markup = f'<p>A wheel.<svg><text>Axle</text><path d="M0"/>{end}</p><h2>Sluice</h2><p>Open.</p>'
    assert Post(body=route(markup)).text == "A wheel.\n\nSluice\n\nOpen."


@pytest.mark.parametrize("route", [exported, served, convert_comment])
@pytest.mark.parametrize(
    "tag", ['<iframe src="/a"/>', "<TITLE>", "<script>", "<textarea>", "<select>", "<video muted>"]
)
def test_a_tag_that_is_never_closed_takes_no_text_with_it(route, tag):
    markup = f"<p>Use <style>b {{}}</style>the {tag} tag.</p><p>It works.</p>"
    assert Post(body=route(markup)).text == "Use the tag.\n\nIt works."


@every_route
@pytest.mark.parametrize(
    "tag",
    [
        "[audio:http://a.example/b.mp3]", "[poll=2]", "[singlepic=12,320,240]", "[ad#top]",
        "[photo-set:id=1]", '[3d-flip-book id="3"]', "[shop asin=B00]", "[divider]",
        "[tweet 123456]", "[wpvideo OcobLTq3]",
    ],
)  # fmt: skip
def test_the_forms_of_early_plugins_go(route, tag):
    body = route(f"<p>So [n=20] {tag} it [Video:2009] is [issue#4].</p>")
    assert [each.text for each in marked_paragraphs(body)] == [
        "So [n=20] it [Video:2009] is [issue#4]."
    ]


@pytest.mark.parametrize(
    ("typed", "is_code"),
    [
        ("[c++]\nint y;\n[/c++]", True),
        (".note {\ncolor: red;\n}", True),
        ("def twice(n):\nx = 2 * n\nreturn x", True),
        ("bread: 2.10\nmilk: 1.05\neggs: 3.20", False),
        ("Then I tried this one, which did the trick\nif (late) {\n}", False),
    ],
)
def test_code_in_a_plain_paragraph(typed, is_code):
    assert [each.is_code for each in marked_paragraphs(exported(typed))] == [is_code]


def test_an_unclosed_formula_takes_no_text_with_it():
    *_, last = marked_paragraphs(served("<p>Let <math><mi>x</p><p>It is so.</p>"))
    assert (last.text, last.is_code) == ("It is so.", False)
