import pytest

from extract.body.convert import convert_markup, plain_text
from extract.model import Node


def n(kind, *children):
    return Node(kind, children)


def p(*children):
    return n("p", *children)


@pytest.mark.parametrize(
    ("markup", "body"),
    [
        ("", []),
        ("<p>&nbsp;</p><p>\u200b</p><ul><li></li></ul>", []),
        ("a<br>b<br> <br>c", [p("a", n("br"), "b"), p("c")]),
        ("<h2>a</h2>b", [n("heading", "a"), p("b")]),
        ("a<b> b <i>c</i> </b>d", [p("a ", n("b", "b ", n("i", "c")), " d")]),
        ("<i><div>a</div><div>b</div></i>", [p(n("i", "a")), p(n("i", "b"))]),
        ("<kbd>a<br>b</kbd> c", [p(n("code", "a"), n("br"), n("code", "b"), " c")]),
        ("<pre><span>  </span>a\n<b>b</b><br>c</pre>", [n("pre", "  a\nb\nc")]),
        ("<blockquote>a<cite>b</cite></blockquote>", [n("quote", p("a b"))]),
        (
            "<ol>a<li>b</li><ul><li>c</ul></ol>",
            [n("numbered", n("item", p("a")), n("item", p("b"), n("list", n("item", p("c")))))],
        ),
        ("<li>a</li><td>b</td>", [p("a"), p("b")]),
        (
            "<table><caption>a</caption><tr><td></td><th>b</table>",
            [n("caption", "a"), n("table", n("row", n("cell"), n("cell", p("b"))))],
        ),
        (
            '<p class="wp-caption-text">a</p><figcaption>b</figcaption>',
            [n("caption", "a"), n("caption", "b")],
        ),
        ("<ruby>漢<rt>かん</rt></ruby>字 e\u0301", [p("漢字 é")]),
        ("a</div></div></body>b", [p("a"), p("b")]),
        ('<p onclick="show(x1)">a</p><p id="x1" style="display:none">b</p>', [p("a"), p("b")]),
        ('<p class="spoiler" style="display:none">a</p><p style="display:none">b</p>', [p("a")]),
        ("a\ud83db", [p("ab")]),
    ],
    ids=lambda value: ascii(value[:30]) if isinstance(value, str) else "",
)
def test_markup_becomes_nodes(markup, body):
    assert convert_markup(markup).body == tuple(body)


def test_links_are_absolute_web_addresses_of_the_text():
    markup = (
        '<p><a href="/a b">1</a> <a href="/a b">2</a> <a href="mailto:x@y.example">3</a> '
        '<a href="//[">4</a> <a href="//z.example/">5</a></p>'
        '<div class="sharedaddy"><a href="/share">6</a></div>'
    )
    links = convert_markup(markup, "https://x.example/post/").links
    assert links == ("https://x.example/a%20b", "https://z.example/")


def test_a_generated_box_of_links_goes_and_an_authors_list_stays():
    links = '<ul><li><a href="/a">Another walk</a></li></ul>'
    assert convert_markup(f'<div class="more-box">{links}</div>').body == ()
    assert convert_markup(f'<div class="wp-block-group">{links}</div>').body


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Tom &amp; Jerry&#8217;s\n", "Tom & Jerry’s"),
        ("a <em>b</em><br>c\x01", "a b c"),
        ("1 < 2", "1 < 2"),
        ("“MAÇÃ”, MAÇÃ… «HÂLÂ» e “Ã”", "“MAÇÃ”, MAÇÃ… «HÂLÂ» e “Ã”"),
        ("MAÃ‡Ãƒ, Â«JAÂ»", "MAÇÃ, «JA»"),
    ],
)
def test_plain_text(markup, text):
    assert plain_text(markup) == text
