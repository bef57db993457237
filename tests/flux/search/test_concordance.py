import csv
import io
import json
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.model import Node
from flux.corpus.reading import open_snapshot
from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from flux.search.concordance import concordance_page, search_corpus
from flux.search.kwic import write_hits
from tests.flux.export.corpora import MORNING, POSTS, ROSES, UNDATED, comment, corpus_of, post
from tests.support import flux

REPLY = f"{MORNING.id}_c8"
PARAGRAPHS = (
    "Schon schön, SCHÖN und scho\u0308n: Straße İzmir ΟΔΟΣ café",
    "I don’t like C++ AND e-mail :-) (really) NEAR “quoted” Leser*innen 👍🏽 ❤️love",
    "我喜欢北京的秋天。東京タワーへ行く ภาษาไทย हिन्दी में",
    f"first ends here {string.punctuation}",
    "second begins",
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), POSTS)


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("scripts"), [post(1, *PARAGRAPHS)])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("schon", ["Schon"]),
        ("schön", ["schön", "SCHÖN", "schön"]),
        ("scho\u0308n und", ["SCHÖN und"]),
        ("sch", []),
        ("schö*", ["schön", "SCHÖN", "schön"]),
        ("s* u*", ["SCHÖN und"]),
        ("cafe", []),
        ("strasse", []),
        ("izmir οδος", ["İzmir ΟΔΟΣ"]),
        ("don't", ["don’t"]),
        ('"like C++"', ["like C++"]),
        ("AND", ["AND"]),
        ("mail", ["mail"]),
        ("e-mail :-)", ["e-mail :-)"]),
        ("(really", ["(really"]),
        ('near "quoted', ["NEAR “quoted"]),
        ("leser*innen", ["Leser*innen"]),
        ("schön schön", []),
        ("schön, schön", ["schön, SCHÖN"]),
        ("👍", ["👍"]),
        ("❤ love", ["❤️love"]),
        ("北京", ["北京"]),
        ("京", ["京", "京"]),
        ("京北", []),
        ("タワー", ["タワー"]),
        ("ไทย", ["ไทย"]),
        ("हिन्दी", ["हिन्दी"]),
        ("ह", []),
        ("~ second", []),
        (string.punctuation, [string.punctuation]),
    ],
)
def test_matches(scripts, query, expected):
    assert [hit.match for hit in search_corpus(scripts, query)] == expected


@settings(deadline=None)
@given(st.text(string.punctuation + " aANDOR\0", min_size=1))
def test_no_query_is_a_syntax_error(scripts, query):
    try:
        hits = list(search_corpus(scripts, query))
    except UsageError:
        assert not query.strip('" \0')
    else:
        assert all(hit.match for hit in hits)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Selection(), [MORNING.id, MORNING.id, REPLY, ROSES.id, UNDATED.id]),
        (Selection(since=2016, until=2016), [REPLY]),
        (Selection(since=2015, kind="post"), [ROSES.id]),
        (Selection(since="2016-01-03", until="2016-01"), [REPLY]),
        (Selection(since="2016-01-04", until=2016), []),
        (Selection(kind="comment"), [REPLY]),
        (Selection(lang=("en", "fr")), [ROSES.id]),
        (Selection(blog=("garden.example", "other.example")), [ROSES.id]),
        (Selection(blog=("garden.example/no",)), []),
    ],
)
def test_selection(corpus, selection, expected):
    assert sorted(hit.id for hit in search_corpus(corpus, "nebel", selection=selection)) == expected


def test_a_hit_has_its_context_and_its_source(corpus):
    (hit,) = search_corpus(corpus.path, "benedikt", context=4)
    assert (hit.left, hit.match, hit.right) == ("ke, ", "Benedikt", ". Ne")
    assert (hit.kind, hit.date, hit.url) == ("comment", "2016-01-03", f"{MORNING.url}#comment-8")


def test_every_hit_of_a_frequent_word_is_found_once(tmp_path):
    thread = tuple(comment(number, "ja") for number in range(1, 2500))
    hits = list(search_corpus(corpus_of(tmp_path, [post(1, "ja", comments=thread)]), "ja"))
    assert len(hits) == len({hit.id for hit in hits}) == 2500


def test_lines_are_aligned_and_hold_no_control_codes(tmp_path):
    corpus = corpus_of(tmp_path, [post(1, "北京北京 x \x9b\nb"), post(2, "ab x")])
    stream = io.StringIO()
    write_hits(search_corpus(corpus, "x", context=5), "txt", 5, stream)
    assert stream.getvalue().splitlines() == [
        "北京 x b     2014-05-03  https://fluss.example/p1/",
        "  ab x       2014-05-03  https://fluss.example/p2/",
    ]


def test_csv_holds_no_formula(corpus):
    stream = io.StringIO()
    write_hits(search_corpus(corpus, "roses", context=5), "csv", 5, stream)
    assert next(csv.DictReader(io.StringIO(stream.getvalue())))["left"] == "'=1+1 "


def test_the_command_says_when_there_is_more(corpus):
    done = flux("search", corpus.path, "nebel", "--limit", 2, "--format", "jsonl")
    assert [json.loads(line)["match"] for line in done.stdout.splitlines()] == ["Nebel"] * 2
    assert "2 of 5 hits. --limit 0" in done.stderr


@pytest.mark.parametrize(
    ("query", "expected"),
    [("schön", ["schön", "schön"]), ("SCH*", ["SCHÖN"]), ("Mail", []), ("I don't", ["I don’t"])],
)
def test_matching_case(scripts, query, expected):
    assert [hit.match for hit in search_corpus(scripts, query, match_case=True)] == expected


@pytest.mark.parametrize("query", ["*ung", '[lemma="gehen"]', "geh.*", '"a" "b"', "ja|nein"])
def test_a_pattern_that_is_taken_literally_says_so(corpus, caplog, query):
    assert concordance_page(corpus, query).total == 0
    assert "--cql" in caplog.text


def test_a_word_that_is_missing_is_not_called_a_pattern(corpus, caplog):
    assert [*search_corpus(corpus, "zebra*"), *caplog.messages] == []


@pytest.fixture(scope="module")
def sortable(tmp_path_factory):
    texts = ["Zebra x b 1", "ähnlich x a 2", "x", "Berg x Ä 1", "a berg x c"]
    dates = ["2015", None, "2011-02-03", "2019-01-01T10:00", "2011-02-02"]
    posts = [
        post(number, text, date=date, blog=f"https://{number}.example/")
        for number, (text, date) in enumerate(zip(texts, dates, strict=True))
    ]
    return corpus_of(tmp_path_factory.mktemp("sortable"), posts)


@pytest.mark.parametrize(
    ("sort", "expected"), [("date", "42031"), ("left", "21340"), ("right", "23104")]
)
def test_sorting_and_pages(sortable, sort, expected):
    hits = list(search_corpus(sortable, "x", sort=sort))
    assert "".join(hit.id[-1] for hit in hits) == expected
    with open_snapshot(sortable) as snapshot:
        pages = [concordance_page(snapshot, "x", sort=sort, offset=n, limit=1) for n in range(6)]
    assert [hit for page in pages for hit in page.hits] == hits
    assert {page.total for page in pages} == {5}


def test_a_sample_depends_on_its_seed_alone(sortable):
    def drawn(**options):
        page = concordance_page(sortable, "x", sample=2, **options)
        assert (len(page.hits), page.total) == (2, 5)
        return frozenset(hit.id for hit in page.hits)

    samples = [drawn(seed=seed) for seed in range(12)]
    assert len(frozenset().union(*samples)) == 5
    assert [drawn(seed=seed, sort="date") for seed in range(12)] == samples


def test_a_hit_has_its_place_in_the_text(scripts):
    content = "\n\n".join(PARAGRAPHS)
    places = [
        content[h.start : h.end] for q in ("schön", "mail :") for h in search_corpus(scripts, q)
    ]
    assert places == ["schön", "SCHÖN", "scho\u0308n", "mail :"]


def test_a_hit_tells_what_makes_its_date_uncertain(tmp_path):
    posts = [
        post(1, "x", modified="2023-02-01T09:00", comments=(comment(1, "x"),)),
        post(2, "x", modified="2014-05-03T23:00", doubts=("date",)),
        post(3, body=(Node("quote", (Node("p", ("x",)),)),)),
    ]
    corpus, stream = corpus_of(tmp_path, posts), io.StringIO()
    write_hits(search_corpus(corpus, "x"), "txt", 0, stream)
    notes = [line.partition("[")[2] for line in stream.getvalue().splitlines()]
    assert notes == ["modified 2023-02-01]", "", "doubtful date]", "quoted]"]
    assert concordance_page(corpus, "x", quoted=False).total == 3
