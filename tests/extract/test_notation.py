"""Struck words, superscripts, footnote marks, formulas and shortcodes."""

import pytest

from extract.body.convert import convert_markup
from extract.model import Post
from tei.write import to_tei

MATH = "<math><semantics><msup><mi>a</mi><mn>2</mn></msup>{}</semantics></math>"
TEX = '<annotation encoding="application/x-tex">a^2</annotation>'


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("on <del>Monday</del><ins>Tuesday</ins>.", "on Monday Tuesday."),
        ("<s>3</s>4 days, good<strike>awful</strike>", "3 4 days, good awful"),
        ('<span style="text-decoration: line-through;">bad,</span>good', "bad, good"),
        ("colo<del>u</del>r, cat<s>s</s> (<del>no</del>)", "colour, cats (no)"),
        ("很<del>坏</del>好", "很坏好"),
        ("10<sup>6</sup> cells, 5 km<sup>2</sup>, 10<sup>-3</sup>", "10⁶ cells, 5 km², 10⁻³"),
        ("2<sup>n</sup>, e<sup>x+1</sup>, <sup>14</sup>C", "2ⁿ, e^(x+1), ¹⁴C"),
        ("1<sup>st</sup>, XIX<sup>e</sup>, M<sup>me</sup>, H<sub>2</sub>O", "1st, XIXe, Mme, H2O"),
        ("101<sub>2</sub>, 1<sup>1</sup>/<sub>2</sub>, Acme<sup>TM</sup>", "101₂, 1¹/₂, Acme™"),
        ('in 1850<sup class="fn"><a href="#a">1</a></sup> by', "in 1850[1] by"),
        ('10<a href="#_ftn2"><sup>[2]</sup></a>then 12<a href="#fn3">3</a>', "10[2] then 12[3]"),
        ("in 1850<sup>1</sup>, masons<sup>2,3</sup>.<sup>4</sup>", "in 1850[1], masons[2,3].[4]"),
        ('<sup>1</sup>See there. <a href="#a-link">↩︎</a>', "[1] See there."),
        ('see <a href="#notes">the notes</a>', "see the notes"),
        ("small<sup>print up here</sup>too", "small print up here too"),
        ('is<img class="latex" src="/latex.php?latex=x" alt="a^2">for', "is a^2 for"),
        ('is <img src="https://latex.example/gif.latex?x"> for', "is […] for"),
        ('a <img src="/2014/latex-gloves.jpg" alt="Gloves"> b', "a b"),
        ('is <script type="math/tex">a^2</script>.<script>x()</script>', "is a^2."),
        (f"is {MATH.format('')}.", "is a 2."),
        (f'<span>{MATH.format(TEX)}</span><span class="katex-html">a2</span>', "a^2"),
        ("[latex]a^2[/latex] or", "a^2 or"),
        ("[dropcap]O[/dropcap]nce, un[su_highlight]real[/su_highlight]ly", "Once, unreally"),
        ("so [dropcap]<b>O</b>[/dropcap]nce[vc_row]<i>more</i>", "so Once\n\nmore"),
        ('<div class="dropcap">O</div>nce', "Once"),
        ("word[efn_note]A note.[/efn_note] on", "word [A note.] on"),
        ("[caption id=”1″ caption=”The mill”][/caption]Then", "The mill\n\nThen"),
        ("[:en]A walk.[:de]Ein Gang.[:]", "A walk. Ein Gang."),
        ("{:en}A walk.{:}{:de}Ein Gang.{:}", "A walk. Ein Gang."),
        ("[:en]A <b>long</b> walk[:de]Ein <b>langer</b> Gang[:]", "A long walk Ein langer Gang"),
        ("copy with <code>a[:]</code>, f()[:] or a[:nn].", "copy with a[:], f()[:] or a[:nn]."),
    ],
)
def test_words_are_neither_joined_nor_split_nor_lost(markup, text):
    assert Post(body=convert_markup(markup).body).text == text


def test_tei_shows_what_is_struck():
    post = Post(body=convert_markup("on <del>Monday <code>x</code></del>Tuesday").body)
    assert b"<p>on <del>Monday <code>x</code></del> Tuesday</p>" in to_tei(post, publisher="test")


def test_a_note_that_is_a_link_stays_among_the_links():
    markup = 'So<sup><a href="https://source.example/">1</a></sup>'
    assert convert_markup(markup).links == ("https://source.example/",)


def test_notes_that_are_only_tooltips_are_listed_as_on_the_page():
    def mark(number, note):
        link = (
            f"<a href='/a/#easy-footnote-bottom-{number}-7' title='{note}'><sup>{number}</sup></a>"
        )
        return f"<span class='easy-footnote'>{link}</span>"

    def text(first, below=""):
        one, two = mark(first, "See &lt;em&gt;Grimm&lt;/em&gt;."), mark(first + 1, "Or not.")
        return Post(body=convert_markup(f"<p>In 1850{one}, and later{two}.</p>{below}").body).text

    listed = '<ol class="easy-footnotes-wrapper"><li>See <em>Grimm</em>.</li><li>Or not.</li></ol>'
    assert text(3) == text(1, listed) == "In 1850[1], and later[2].\n\nSee Grimm.\n\nOr not."
