import csv
import io
from collections import Counter, defaultdict
from functools import partial

import pandas as pd
import pytest
from association_measures.measures import score
from scipy.stats import binomtest

import flux
from extract.model import Node
from flux import Selection, UsageError
from flux.cli import tables
from flux.search import buckets
from flux.search.rows import Rows
from tests.flux.export.corpora import comment, corpus_of, post

GROUPS = {
    "year": lambda text: [text.year],
    "month": lambda text: [text.source.date[:7] if len(text.source.date or "") > 4 else None],
    "blog": lambda text: [text.post.blog],
    "kind": lambda text: [text.kind],
    "tag": lambda text: text.post.tags or [None],
    "genre": lambda text: [text.post.attributes.get("genre")],
}


@pytest.mark.parametrize("quoted", [True, False])
@pytest.mark.parametrize("by", GROUPS)
def test_counts_by_a_column(letters, texts, by, quoted):
    groups = defaultdict(list)
    for text, tokens in texts:
        words = [t.word for t in tokens if not t.is_code and (quoted or t.quoted == "no")]
        for value in GROUPS[by](text) if words else ():
            groups[value].append((text.post.blog, words.count("c"), len(words)))
    rows = flux.count_corpus(letters, "c", by=by, quoted=quoted)
    assert Counter(row[by] for row in rows) == Counter(groups.keys())
    for row in rows:
        group = groups[row[by]]
        blogs = Counter(blog for blog, hits, _ in group for _ in range(hits))
        hits, tokens = blogs.total(), sum(size for _, _, size in group)
        interval = binomtest(hits, tokens).proportion_ci(method="wilson")
        assert row.pop("per_million_low") <= 1e6 * interval.low + 1e-6
        assert row.pop("per_million_high") >= 1e6 * interval.high
        assert row == {
            by: row[by],
            "hits": hits,
            "tokens": tokens,
            "per_million": pytest.approx(1e6 * hits / tokens),
            "texts": sum(hits > 0 for _, hits, _ in group),
            "blogs": len(blogs),
            "writers": len(blogs),
            "sampled_unit": "text",
            "top_blog_share": pytest.approx(max(blogs.values()) / hits) if hits else None,
        }


def test_years_come_in_order_and_count_what_a_search_lists(letters):
    frame = pd.DataFrame(rows := flux.count_corpus(letters, "b -"))
    assert [row["year"] for row in rows] == [2012, 2013, 2014, None]
    assert frame.hits.sum() == len(pd.DataFrame(flux.search_corpus(letters, "b -")).match) > 0


@pytest.mark.parametrize(("query", "length"), [(None, 1), ("[] []", 2)])
@pytest.mark.parametrize("fold", [str, str.lower])
def test_word_lists_and_n_grams(letters, texts, query, length, fold):
    uses, forms = defaultdict(list), defaultdict(Counter)
    for text, tokens in texts:
        for start in range(len(tokens) - length + 1):
            if not any(t.is_code for t in tokens[start : start + length]):
                form = " ".join(t.word for t in tokens[start : start + length])
                uses[fold(form)].append(text)
                forms[fold(form)][form] += 1
    options = {"cql": True, "by": "word", "ignore_case": fold is not str}
    rows = flux.count_corpus(letters, query, **options)
    assert rows == sorted(rows, key=lambda row: (-row["hits"], row["word"]))
    assert flux.count_corpus(letters, query, limit=3, **options) == rows[:3]
    for row in rows:
        of_word = forms[fold(row["word"])]
        assert of_word[row["word"]] == max(of_word.values())
    expected = [
        (word, len(found), len({t.id for t in found}), len({t.post.blog for t in found}))
        for word, found in sorted(uses.items())
    ]
    assert sorted((fold(r["word"]), r["hits"], r["texts"], r["blogs"]) for r in rows) == expected
    assert {row["tokens"] for row in rows} == {
        sum(not t.is_code for _, each in texts for t in each)
    }


def measured(measure, **cells):
    frame = pd.DataFrame(cells).fillna(0)
    found = score(frame, [measure], digits=None, disc=0.5, discounting="Hardie2014")[measure]
    return found.dropna()


def assert_column(rows, name, expected):
    assert {row["word"]: row[name] for row in rows} == pytest.approx(dict(expected))


@pytest.mark.parametrize(("side", "within"), [("both", "text"), ("left", "s"), ("right", "p")])
def test_collocations(letters, texts, side, within):
    near, far = Counter(), Counter()
    reach = {"both": (-2, -1, 1, 2), "left": (1, 2), "right": (-2, -1)}[side]
    for _, tokens in texts:
        for at, token in enumerate(tokens):
            around = [tokens[at + n] for n in reach if 0 <= at + n < len(tokens)]
            same = [t for t in around if getattr(t, within) == getattr(token, within)]
            is_near = any(t.word == "c" and not t.is_code for t in same) and token.word != "c"
            if not token.is_code:
                (near if is_near else far)[token.word] += 1
    hits = far.pop("c")
    together, frequency = pd.Series(near), pd.Series(near + far)[list(near)]
    rows = flux.find_collocations(letters, "c", window=2, side=side, within=within, min_texts=1)
    assert_column(rows, "together", together)
    assert_column(rows, "frequency", frequency)
    size = near.total() + far.total()
    signature = {"f": together, "f2": frequency, "N": size}
    assert_column(rows, "log_likelihood", measured("log_likelihood", f1=near.total(), **signature))
    dice = {row["word"]: 2 ** (row["log_dice"] - 14) for row in rows}
    assert dice == pytest.approx(dict(measured("dice", f1=hits, **signature)))


@pytest.mark.parametrize("against", [None, Selection(kind="post")])
def test_keywords(tmp_path, against):
    remarks = (comment(1, "danke danke schön der"), comment(2, "danke"))
    corpus = corpus_of(tmp_path, [post(1, "der der der Fluss ist schön", comments=remarks)])
    rows = flux.find_keywords(
        corpus, Selection(kind="comment"), against, min_frequency=0, min_texts=1
    )
    ours = pd.Series({"danke": 3, "schön": 1, "der": 1})
    theirs = pd.Series({"der": 3, "Fluss": 1, "ist": 1, "schön": 1})
    assert list(rows[0].values())[:3] == ["danke", 3, 0]
    for name in ("log_likelihood", "log_ratio"):
        assert_column(rows, name, measured(name, f1=ours, f2=theirs, N1=5, N2=6))


@pytest.mark.parametrize(
    "table",
    [
        partial(flux.count_corpus, by="tag"),
        partial(flux.count_corpus, query="[] []", cql=True, by="word"),
        partial(flux.count_corpus, query="b*", by="word"),
        partial(flux.find_collocations, query="a"),
        partial(flux.find_keywords, selection=Selection(kind="comment")),
        partial(flux.find_new_words, since=2000),
    ],
)
def test_sums_that_go_through_a_file_are_the_same(letters, monkeypatch, table):
    expected = table(letters)
    monkeypatch.setattr(buckets, "BYTES_IN_MEMORY", 200)
    monkeypatch.setattr("flux.search.rows.SORTED_BYTES", 1)
    monkeypatch.setattr("flux.search.rows._BATCH_ROWS", 2)
    first = table(letters, limit=2)
    assert (table(letters), first) == (expected, expected[:2])
    assert first.total == len(expected) > 2
    monkeypatch.setattr("flux.search.ranking.FEW_USES", 0)
    assert table(letters, limit=2) == first


def test_keywords_need_two_sides(letters):
    with pytest.raises(UsageError, match="no texts to compare with"):
        flux.find_keywords(letters, Selection())


@pytest.fixture(scope="module")
def diary(tmp_path_factory):
    other = "https://other.example/"
    late = comment(1, "chatgpt ChatGPT 2023 @anna Zoom", date="2024-01-01")
    posts = [
        post(1, "der Fluss", date="2015-01-01", comments=(late,)),
        post(2, "ChatGPT", date="2016-01-01", modified="2023-03-01"),
        post(3, "Selfie", date="2016-01-01", modified="2017-01-01"),
        post(4, "Der Selfie ChatGPT", date="2023-02-01", blog=other),
        post(5, "Zoom Lockdown", date="2020-04-01", doubts=("date",), blog=other),
        post(6, "Zoom Nirgends", date=None),
    ]
    return corpus_of(tmp_path_factory.mktemp("diary"), posts)


def test_new_words_warn_if_nothing_is_older(diary, caplog):
    assert "der" in [row["word"] for row in flux.find_new_words(diary, 2000)]
    assert "every word counts as new" in caplog.text


@pytest.mark.parametrize(
    ("words", "header"),
    [
        ("count der --by month", "month hits tokens per_million texts blogs"),
        ("count --by word", "word hits tokens per_million texts blogs"),
        ("collocations der --min-texts 1", "word together frequency log_dice log_likelihood"),
        (
            "keywords --kind comment --min-texts 1",
            "word frequency reference_frequency log_likelihood log_ratio",
        ),
        ("new-words --since 2020", "word first_date url hits blogs"),
    ],
)
def test_the_commands_print_tsv(run, diary, words, header):
    command, *options = words.split()
    rows = list(csv.reader(io.StringIO(run(command, diary.path, *options).stdout), "excel-tab"))
    assert rows[0][: len(header.split())] == header.split()
    assert len(rows) > 2
    assert "--limit 0" in run(command, diary.path, *options, "--limit", 1).stderr
    empty = run(command, diary.path, *options, "--lang", "fr", expect=2 * (command == "keywords"))
    assert len(empty.stdout.splitlines()) == (command != "keywords")


def test_a_query_without_hits_gives_empty_lists(diary):
    assert flux.count_corpus(diary, "zebra", by="word") == []
    assert flux.find_collocations(diary, "zebra") == flux.find_new_words(diary, 2030) == []


def test_a_mistyped_column_is_refused(diary):
    with pytest.raises(UsageError, match="Did you mean 'year'"):
        flux.count_corpus(diary, by="yaer")
    with pytest.raises(UsageError, match="no column 'genre'"):
        flux.count_corpus(diary, selection=Selection(where="genre=food"))


def test_words_from_blogs_stay_text_in_tables(capsys, monkeypatch):
    rows = Rows([{"tag": "=A1\x1b", "hits": 1200}, {"tag": "-", "hits": 3}], ["tag", "hits"], 2)
    tables.print_rows(rows)
    assert capsys.readouterr().out == "tag\thits\n'=A1�\t1200\n-\t3\n"
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    tables.print_rows(rows)
    assert capsys.readouterr().out == "tag    hits\n=A1�  1,200\n-         3\n"


def test_lists_and_collocations_go_by_the_target(tmp_path):
    corpus = corpus_of(tmp_path, [post(1, "am breiten Fluss", "am Fluss", "am breiten Weg")])
    rows = flux.count_corpus(corpus, '"am" @[]? "Fluss|Weg"', cql=True, by="word")
    assert [(row["word"], row["hits"]) for row in rows] == [("breiten", 2)]
    rows = flux.find_collocations(
        corpus, '@"am" [] "Weg"', cql=True, window=1, side="right", min_texts=1
    )
    assert [(row["word"], row["together"]) for row in rows] == [("breiten", 1)]


def test_spellings_are_one_word_which_is_shown_in_its_commonest_form(tmp_path):
    text = "O’Brien O'Brien O’Brien ΔΡΌΜΟΣ δρόμος δρόμος cafe\u0301 café café"
    rows = flux.count_corpus(corpus_of(tmp_path, [post(1, text)]), by="word", ignore_case=True)
    assert {row["word"]: row["hits"] for row in rows} == {"O’Brien": 3, "δρόμος": 3, "café": 3}


def test_names_are_one_value_which_is_shown_in_its_commonest_form(tmp_path):
    tags = [("Food", "food"), ("food",), ("FOOD", "tea"), ()]
    corpus = corpus_of(tmp_path, [post(n, "x", tags=each) for n, each in enumerate(tags)])
    rows = flux.count_corpus(corpus, "x", by="tag")
    assert [(row["tag"], row["hits"]) for row in rows] == [("food", 3), ("tea", 1), (None, 1)]
    rows = flux.count_corpus(corpus, "x", by="tag", selection=flux.Selection(tag="tea"))
    assert [row["tag"] for row in rows] == ["FOOD", "tea"]  # as in a deposit of these texts


def test_a_prefix_can_end_in_an_apostrophe_or_a_hyphen(tmp_path):
    corpus = corpus_of(tmp_path, [post(1, "L’été l'eau le e-mail e :*", language="fr")])
    totals = [flux.concordance_page(corpus, query).total for query in ("l'*", "e-*", ":*")]
    assert totals == [2, 1, 1]


def test_collocations_tell_too_few_texts_from_no_hits(tmp_path, caplog):
    corpus = corpus_of(tmp_path, [post(1, "x y")])
    assert not flux.find_collocations(corpus, "z") and not caplog.messages
    assert not flux.find_collocations(corpus, "x") and "--min-texts 2" in caplog.text


def test_code_is_left_out_and_the_answer_says_what_that_cost(tmp_path, caplog):
    blocks = (Node("p", ("x y",)), Node("pre", ("x = x",)))
    corpus = corpus_of(tmp_path, [post(1, body=blocks)])
    (without,), (with_code,) = (flux.count_corpus(corpus, "x", with_code=b) for b in (False, True))
    assert [(row["hits"], row["tokens"]) for row in (without, with_code)] == [(1, 2), (3, 5)]
    assert len(flux.count_corpus(corpus, by="word")) == 2
    assert [message.partition(". ")[0] for message in caplog.messages] == [
        "Hits in listings of code, which are left out: 2",
        "Tokens in listings of code, which are left out: 3",
    ]
    assert flux.concordance_page(corpus, '[code="true"]', cql=True, with_code=True).total == 3


def test_a_rare_word_among_many_tokens(tmp_path):
    corpus = corpus_of(tmp_path, [post(1, "x " * 40_000 + "rare")])
    assert [row["hits"] for row in flux.count_corpus(corpus, "rare")] == [1]
