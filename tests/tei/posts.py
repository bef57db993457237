"""A post with everything in it, and a strategy for posts with anything in them."""

from hypothesis import strategies as st

from extract.model import Comment, Drop, Node, Post, Provenance


def node(kind, *children):
    return Node(kind, children)


def p(*children):
    return node("p", *children)


MORNING = Post(
    id="d4f1c09a7b2e6d358",
    url="https://uferwege.example.org/2014/05/03/ein-morgen-am-fluss/",
    blog="https://uferwege.example.org/",
    blog_title="Uferwege",
    title="Ein Morgen am Fluss",
    author="Anna",
    date="2014-05-03T10:00:00+02:00",
    categories=("Unterwegs", "Alltag"),
    tags=("Rhein", "Nebel"),
    licence="https://creativecommons.org/licenses/by/4.0/",
    language="de",
    body=(
        p(
            "Der Nebel lag ",
            node("i", "ganz"),
            " flach über dem Wasser.",
            node("br"),
            "Niemand war unterwegs.",
        ),
        node("list", node("item", p("Thermoskanne"))),
    ),
    comments=(
        Comment(
            id=17,
            author="Ben",
            date="2014-05-03T12:30:00+02:00",
            language="en",
            body=(p("Lovely, where is this?"),),
        ),
        Comment(
            id=18,
            parent=17,
            depth=2,
            author="Anna",
            date="2014-05-04",
            language="de",
            language_inherited=True,
            body=(p("Bei Köln."),),
        ),
    ),
    provenance=Provenance(
        file="warc/017/0001.warc.gz", offset=48213, time="2026-06-01T08:00:00Z", route="api"
    ),
)


def _of(kinds, children, least=1):
    return st.builds(Node, st.sampled_from(kinds), _some(children, least))


def _some(items, least=0):
    return st.lists(items, min_size=least, max_size=3).map(tuple)


def bodies(text):
    """Every body of the model's grammar, with these strings."""
    atoms = text | _of(["code"], text) | st.sampled_from([node("br"), node("gap")])
    inline = st.recursive(atoms, lambda inner: _of(["b", "i", "del"], inner), max_leaves=4)
    lines = _of(["p", "heading", "caption"], inline) | _of(["pre"], text)

    def containers(block):
        return (
            _of(["quote"], block)
            | _of(["list", "numbered"], _of(["item"], block))
            | _of(["table"], _of(["row"], _of(["cell"], block, least=0)))
        )

    return _some(st.recursive(lines, containers, max_leaves=4))


_AWKWARD = ["", " ", "\x00", "\r\n", "\ud800", "\uffff", "<&>\"'", "]]>", "%", "#", "[", "a:"]
_text = st.lists(st.sampled_from(_AWKWARD) | st.text(max_size=4), max_size=3).map("".join)
_name = st.none() | _text
_url = _name | st.builds("{}{}".format, st.sampled_from(["http://", "http://a.example/"]), _text)
_language = _name | st.sampled_from(["de", "de_DE", "zh-Hant", "x-", "toolongsubtag", "en\n"])
_date = _name | st.builds(
    "{}{}".format,
    st.sampled_from(["2014", "0000", "2014-05", "2014-13", "2014-02-30", "0001-01-01", "２０１４"])
    | st.sampled_from(["2014-05-03T10:00", "2014-05-03 10:00:59.5", "2014-05-03T24:00:61"]),
    st.sampled_from(["", "", "Z", "+14:00", "-14:00", "+23:59", "+00:53:28", "+0200", "\n"]),
)
_number = st.none() | st.integers(-1, 3)
_comments = st.builds(
    Comment,
    id=_number,
    parent=_number,
    type=st.sampled_from(["comment", "pingback", "reaction"]),
    addressees=st.lists(st.integers(-1, 3), max_size=2, unique=True).map(tuple),
    by_author=st.booleans(),
    author=_name,
    date=_date,
    body=bodies(_text),
    language=_language,
    language_inherited=st.booleans(),
)
POSTS = st.builds(
    Post,
    **dict.fromkeys(["url", "canonical_url", "blog", "licence", "reblog_of"], _url),
    **dict.fromkeys(["blog_title", "title", "author"], _name),
    **dict.fromkeys(["date", "modified"], _date),
    **dict.fromkeys(["categories", "tags"], _some(_text)),
    **dict.fromkeys(["post_id", "comments_stated"], _number),
    **dict.fromkeys(["language", "declared_language"], _language),
    **dict.fromkeys(["tdm_reserved", "gone"], st.booleans()),
    id=_name | st.sampled_from(["p", "u1", "c1", "1", MORNING.id]),
    body=bodies(_text),
    comments=_some(_comments),
    language_confidence=st.none() | st.floats(),
    marks=st.dictionaries(_text, _text, max_size=2),
    drop=st.none() | st.sampled_from(Drop),
    provenance=st.none()
    | st.builds(Provenance, file=_text, offset=st.integers(0), time=_date.map(str), source=_text),
)
