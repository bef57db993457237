import json

import pytest

import flux
from flux import Selection, UsageError
from flux.corpus.texts.facets import FACETS, facets
from flux.corpus.texts.text import separate, text_of
from flux.export.manifest import read_manifest
from tests.flux.corpus.stored import store
from tests.flux.export.corpora import comment, corpus_of, post, records

REMARKS = (
    comment(1, "x", author="Ben"),
    comment(2, "x", author="Anna Quell", by_author=True),
    comment(3, "x", type="pingback"),
)
POSTS = [
    post(1, "x", author="Anna Quell", tags=("Früh",), comments=REMARKS),
    post(2, "x", blog="https://a.wordpress.com/", categories=("Essen",), signals=("ai-train=no",)),
    post(3, "x", blog="https://notwordpress.com/", author="Ben & Cem", authors=("Ben", "Cem")),
    post(4, "x", blog="https://www.wien.at/", attributes={"genre": "food"}),
]


@pytest.fixture
def corpus(tmp_path):
    return corpus_of(tmp_path / "corpus", POSTS)


def short(identifiers):
    return " ".join(sorted(identifier[16:] for identifier in identifiers))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"tag": "FRU\u0308H", "kind": "post"}, "1"),
        ({"category": ("essen", "trinken")}, "2"),
        ({"author": "ben"}, "1_c1 3"),
        ({"where": "author=Ben", "blog": "fluss.example"}, "1_c1"),
        ({"where": "type=pingback"}, "1_c3"),
        ({"domain": ("wordpress.com", ".at")}, "2 4"),
        ({"by_author": True}, "1_c2"),
        ({"by_author": False, "pingbacks": False}, "1_c1"),
        ({"kind": "comment", "pingbacks": False}, "1_c1 1_c2"),
        ({"signal": "ai-train=no"}, "2"),
        ({"where": ("blog!=wien.at", "blog!=http://notwordpress.com", "kind=post")}, "1 2"),
        ({"where": "genre=food"}, "4"),
        ({"where": ("signal!=ai-train=no", "genre != food", "type=post")}, "1 3"),
    ],
)
def test_a_subcorpus_is_the_same_in_queries_and_exports(corpus, filters, expected):
    flux.define_subcorpus(corpus, "some", Selection(**filters))
    assert flux.list_subcorpora(corpus) == {"some": Selection(**filters)}
    named = Selection(subcorpus="some")
    assert short(hit.id for hit in flux.search_corpus(corpus, "x", selection=named)) == expected
    for pseudonymise in (False, True):
        found = records(corpus, selection=named, split_comments=True, pseudonymise=pseudonymise)
        assert short(record["id"] for record in found) == expected
    # By default comments come inside their posts, unless the selection has no post.
    posts = " ".join(name for name in expected.split() if name.isdigit())
    assert short(record["id"] for record in records(corpus, selection=named)) == (posts or expected)


def test_an_export_counts_the_selected_comments_that_it_leaves_out(corpus, caplog):
    assert len(records(corpus, selection=Selection(author="Ben"))) == 1
    assert "left out with their post: 1. --split-comments" in caplog.text


def test_a_format_that_cannot_part_comments_refuses_a_selection_of_comments(corpus, tmp_path):
    with pytest.raises(flux.UsageError, match="only comments"):
        flux.export_corpus(
            corpus, "tei", tmp_path / "out", selection=Selection(where="type=pingback")
        )


@pytest.mark.parametrize(
    "ask",
    [
        lambda corpus, selection, _: list(flux.search_corpus(corpus, "x", selection=selection)),
        lambda corpus, selection, _: records(corpus, selection=selection),
        lambda corpus, selection, out: flux.export_corpus(
            corpus, "deposit", out, selection=selection
        ),
        lambda corpus, selection, _: flux.report_subcorpus(corpus, selection.subcorpus),
    ],
    ids=["query", "export", "deposit", "report"],
)
def test_a_mistyped_column_is_refused(corpus, tmp_path, ask):
    flux.define_subcorpus(corpus, "typo", Selection(where="gnere!=food"))
    with pytest.raises(flux.UsageError, match=r"no column 'gnere'.*'genre'"):
        ask(corpus, Selection(subcorpus="typo"), tmp_path / "out")


def test_every_text_has_the_declared_facets_and_kind_is_post_or_comment(corpus):
    texts = [text for each in corpus.posts() for text in separate(text_of(each))]
    assert {name for text in texts for name in facets(text)} == {*FACETS, "genre"}
    exported = records(corpus, split_comments=True)
    assert {(record["kind"], record["type"]) for record in exported} == {
        ("post", "post"),
        ("comment", "comment"),
        ("comment", "pingback"),
    }


def test_pingbacks_also_leave_the_posts_of_an_export(corpus):
    (record,) = records(corpus, selection=Selection(tag="früh", pingbacks=False))
    assert [remark["type"] for remark in record["comments"]] == ["comment", "comment"]


def test_a_pseudonymised_export_does_not_name_whom_it_selects(corpus, tmp_path):
    flux.define_subcorpus(corpus, "hers", Selection(author="Anna Quell"))
    options = {"selection": Selection(subcorpus="hers", where="author=Anna Quell")}
    assert flux.export_corpus(corpus, "jsonl", tmp_path / "out/a", pseudonymise=True, **options)
    assert not any("Quell" in path.read_text("utf-8") for path in (tmp_path / "out").iterdir())


def test_a_manifest_holds_the_filters_of_its_subcorpus(corpus, tmp_path):
    flux.define_subcorpus(corpus, "early", Selection(tag="früh"))
    flux.export_corpus(corpus, "manifest", tmp_path / "m", selection=Selection(subcorpus="early"))
    assert read_manifest(tmp_path / "m").selection.subcorpus == Selection(tag="früh")


def test_the_command_defines_lists_and_deletes(run, corpus):
    run("subcorpus", corpus.path, "talk", "--kind", "comment", "--no-pingbacks")
    run("subcorpus", corpus.path, "others", "--subcorpus", "talk", "--not-by-author")
    store(corpus, [post(9, "x", blog="https://new.example/", comments=(comment(1, "x y"),))])
    assert run("subcorpus", corpus.path).stdout.splitlines()[1:] == [
        "others\t0\t2\t3\tby_author: False; kind: comment; no pingbacks",
        "talk\t0\t3\t4\tkind: comment; no pingbacks",
    ]
    exported = run("export", corpus.path, "--subcorpus", "others", "--author", "Ben").stdout
    assert json.loads(exported)["author"] == "Ben"
    run("subcorpus", corpus.path, "talk", "--delete")
    assert "no subcorpus" in run("search", corpus.path, "x", "--subcorpus", "talk", expect=2).stderr


@pytest.mark.parametrize("content", ["tags = 'x'", "since = [", "subcorpus = 'bad'", "tag = 3"])
def test_a_file_that_was_edited_wrongly_is_named(corpus, content):
    flux.define_subcorpus(corpus, "bad", Selection(tag="x"))
    (corpus.path / "subcorpora/bad.toml").write_text(content)
    with pytest.raises(UsageError, match=r"bad\.toml"):
        flux.list_subcorpora(corpus)


def test_a_name_is_no_path(corpus):
    with pytest.raises(UsageError, match="cannot name"):
        flux.define_subcorpus(corpus, "../corpus", Selection(tag="x"))


def test_the_size_counts_no_pingback_as_a_comment(run, corpus):
    header, row = run("subcorpus", corpus.path, "all", "--kind", "comment").stdout.splitlines()
    assert dict(zip(header.split("\t"), row.split("\t"), strict=True))["comments"] == "2"


@pytest.mark.parametrize(
    ("filters", "note"),
    [
        ({"tag": "Früh", "pingbacks": False}, None),
        ({"tag": "Fruh"}, "No text of the corpus has the tag 'Fruh'."),
        ({"where": "genre!=fod"}, "No text of the corpus has the genre 'fod'."),
        ({"tag": "Früh", "category": "Essen"}, "No text meets these filters."),
        ({"where": ("type=post", "depth<2")}, "since their depth is not known: 4."),
        ({"kind": "comment"}, "Pingbacks and reactions among these comments: 1."),
        ({"kind": "comment", "pingbacks": False}, None),
    ],
)
def test_a_query_says_what_a_filter_did_unasked(corpus, caplog, filters, note):
    flux.count_corpus(corpus, "x", selection=Selection(**filters))
    assert [note in message for message in caplog.messages] == ([True] if note else [])


@pytest.mark.parametrize("clause", ["type!=pingbacks", "kind=comments", "by_author=yes"])
def test_a_value_that_no_text_can_have_is_refused(clause):
    with pytest.raises(UsageError, match=f"not '{clause.partition('=')[2]}'"):
        Selection(where=clause)
