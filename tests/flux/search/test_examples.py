import pytest

from extract.model import Node
from flux.errors import UsageError
from flux.search import examples, places
from flux.search.concordance import concordance_page, search_corpus
from tests.flux.export.corpora import comment, corpus_of, post

PLAIN = "We saw that the otter was in the water by the old house."
POOR = [
    "otter",
    "We saw that the sea-otter was in the water by the old house.",
    "We saw that the otter was in the water on https://a.example/ too.",
    "and then the otter was in the water by the old house.",
    "We saw that the otter was in the water by the old house",
    "We saw that the otter was in the water" + " and by the old house" * 8 + ".",
    "We saw (12) that the otter was in the WATER [3] by the old house.",
]


def english(number, *paragraphs, **fields):
    return post(number, *paragraphs, language="en", **fields)


def sentences(corpus, query, **options):
    hits = search_corpus(corpus, query, context="sentence", **options)
    return [hit.left + hit.match + hit.right for hit in hits]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    quoted = Node("quote", (Node("p", ("We saw that the otter was by the old water house.",)),))
    said = comment(
        3, "The otter was in the old house by the water, we saw.", language="en", author="Cy"
    )
    late = comment(4, "A heron!", language="en", date="2026-07-01")
    posts = [
        english(1, *POOR, author="Ann", title="Was the otter in the water by the old house?"),
        english(2, body=(quoted,), author="Bo"),
        english(3, "We saw that the otter was zigzagging amid the brackish shoals.", author="Ann"),
        english(
            4,
            PLAIN,
            "Dr. Lee came. A heron stood there! It flew.",
            author="Ann",
            title="Birds",
            blog_title="River",
            comments=(said, late),
        ),
        english(5, PLAIN, author="Di"),
    ]
    return corpus_of(tmp_path_factory.mktemp("examples"), posts)


def test_a_sentence_is_the_context(corpus):
    assert sentences(corpus, "heron") == ["A heron stood there!", "A heron!"]
    assert sentences(corpus, "lee came") == ["Dr. Lee came."]
    assert sentences(corpus, '"!" "It"', cql=True) == ["A heron stood there! It flew."]
    with pytest.raises(UsageError, match="whole number or sentence"):
        search_corpus(corpus, "heron", context="paragraph")


def test_a_hit_is_cited(corpus):
    in_post, in_comment = search_corpus(corpus, "heron")
    assert (in_post.author, in_post.role, in_post.title) == ("Ann", "owner", "Birds")
    assert in_post.citation == (
        "Ann, “Birds”, River, 2014-05-03, https://fluss.example/p4/ (captured 2026-06-01)"
    )
    assert in_comment.role == "visitor"
    assert in_comment.citation == (  # which is younger than the post's capture
        "Anonymous, comment on “Birds”, River, 2026-07-01, https://fluss.example/p4/#comment-4"
    )


def test_whole_plain_sentences_come_first(corpus):
    found = sentences(corpus, "otter", sort="example")
    assert found[:2] == [PLAIN, "The otter was in the old house by the water, we saw."]
    assert "zigzagging" in found[2]
    assert found[-1] == PLAIN  # its repetition
    assert sorted(found) == sorted(sentences(corpus, "otter"))


def test_writers_take_turns_and_pages_agree(tmp_path, monkeypatch):
    for module in (examples, places):
        monkeypatch.setattr(module, "POOL", 30)
    words = "old", "new", "big", "small", "red", "good", "last", "next", "same", "other"
    many = [
        f"We saw that the otter was in the {a} water by the {b} house."
        for a in words
        for b in words
    ]
    posts = [english(n, *many[n::4], author="Ann") for n in range(1, 4)]
    posts += [english(9, "It was late. We saw the otter, and it was in the house.", author="Bo")]
    corpus = corpus_of(tmp_path, posts)
    hits = list(search_corpus(corpus, "otter", sort="example"))
    assert [hit.author for hit in hits[:3]] == ["Ann", "Bo", "Ann"]
    for offset in (0, 25, 60):
        page = concordance_page(corpus, "otter", sort="example", offset=offset, limit=10)
        assert (page.hits, page.total) == (hits[offset : offset + 10], 76)
    drawn = [set(search_corpus(corpus, "otter", sample=9, sort=s)) for s in ("example", None)]
    assert drawn[0] == drawn[1]
