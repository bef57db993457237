import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from extract.body.convert import convert_markup
from extract.markup.decode import decode
from extract.model import Drop, paragraphs
from tei.validate import validate
from tei.write import to_tei
from tests.extract.pages import page, read

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

TAGS = [
    "p", "div", "b", "i", "code", "pre", "br", "h2", "ul", "ol", "li", "table", "tr", "td",
    "caption", "blockquote", "figcaption", "span", "a", "body", "html", "del", "sup", "sub",
]  # fmt: skip
tags = st.builds("<{}{}>".format, st.sampled_from(["", "", "/"]), st.sampled_from(TAGS))
oddities = st.sampled_from([
    " ", "\n", "\0", "\xad", "&#1;", "&#xD800;", "\ud800", "[gallery]", "Ã¼", "ï¿¾", "<!--", '"',
    '<a class="__cf_email__">x</a>', '<img class="emoji" alt="&#11;">', '<li id="comment-1">',
])  # fmt: skip
markups = st.lists(tags | tags | oddities | st.text(max_size=5), max_size=40).map("".join)

INLINE = {"b", "i", "del", "code", "br", "gap"}
BLOCKS = {"p", "heading", "caption", "pre", "quote", "list", "numbered", "table"}
CHILDREN = {
    **dict.fromkeys(["p", "heading", "caption", "b", "i", "del"], INLINE),
    **dict.fromkeys(["quote", "item", "cell"], BLOCKS),
    "list": {"item"}, "numbered": {"item"}, "table": {"row"}, "row": {"cell"},
}  # fmt: skip
ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\xad\ud800-\udfff\ufffe\uffff]")


def assert_grammatical(nodes, allowed=BLOCKS):
    for node in nodes:
        if isinstance(node, str):
            assert allowed is INLINE and node and not ILLEGAL.search(node)
            assert not re.search(r"[^\S ]|  ", node)
            continue
        assert node.kind in allowed
        if node.kind in ("pre", "code"):
            (text,) = node.children
            assert text and not ILLEGAL.search(text)
        elif node.kind in ("br", "gap"):
            assert node.children == ()
        else:
            assert node.children or node.kind == "cell"
            assert_grammatical(node.children, CHILDREN[node.kind])


def assert_sound(post):
    assert "internal error" not in (post.drop_detail or "")
    assert (post.drop is None) == (post.drop_detail is None)
    for body in (post.body, *(comment.body for comment in post.comments)):
        assert_grammatical(body)
    assert validate(to_tei(post, publisher="test")) == []


@settings(seeded, max_examples=400)
@given(markups)
def test_any_markup_gives_a_body_in_the_grammar(markup):
    assert_grammatical(convert_markup(markup).body)


@settings(seeded, max_examples=200)
@given(st.lists(tags, max_size=30))
def test_no_word_is_lost_repeated_or_moved(pieces):
    markup = "".join(f"{tag} w{n} " for n, tag in enumerate(pieces))
    words = " ".join(paragraphs(convert_markup(markup).body)).split()
    assert words == [f"w{n}" for n in range(len(pieces))]


@settings(seeded, max_examples=150)
@given(st.binary(max_size=200), st.text(max_size=10))
def test_any_bytes_give_a_text_and_a_record_or_a_reason(content, charset):
    decode(content, f"text/html; charset={charset}").encode()
    post = read(content, None)
    assert post.body or isinstance(post.drop, Drop)
    assert_sound(post)


@settings(seeded, max_examples=150)
@given(st.sampled_from(["extra", "head", "title", "meta", "terms", "comments", "lang"]), markups)
def test_any_post_gives_valid_tei(place, markup):
    assert_sound(read(page(**{place: markup}).encode(errors="surrogatepass")))
