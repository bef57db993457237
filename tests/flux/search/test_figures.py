"""Figures for a paper: intervals, dispersion, cross-tables, and the lines behind rows."""

import random
import shlex
from collections import Counter
from itertools import product

import numpy as np
import pytest

import flux
from flux import Selection
from flux.search.corpus_index import open_index
from flux.search.intervals import UnitSums, rate_interval
from tests.flux.export.corpora import comment, corpus_of, post

COLUMNS = ["year", "day", "blog", "tag", "genre", "kind", "role", "word", "lemma"]
QUERIES = [None, "a", "b*", "a b", '"a" @[]? "c"', '[] "b"%c']
SELECTIONS = [Selection(), Selection(tag="t"), Selection(since=2013, where="kind=post")]


def random_table(draw, corpus):
    options = {"selection": draw.choice(SELECTIONS), "quoted": draw.random() < 0.7}
    options["with_code"] = draw.random() < 0.3
    kind = draw.choice(["count", "count", "collocations", "keywords", "new-words"])
    if kind == "new-words":
        options |= {"by": draw.choice(["word", "lemma"]), "doubtful": draw.random() < 0.3}
        return flux.find_new_words(corpus, draw.choice([2000, "2012-06", 2013]), **options), "hits"
    options["ignore_case"] = draw.random() < 0.5
    if kind == "keywords":
        options["selection"] = draw.choice(SELECTIONS[1:])
        return flux.find_keywords(corpus, **options), "frequency"
    query = draw.choice(QUERIES if kind == "count" else QUERIES[1:])
    options["cql"] = '"' in (query or "")
    if kind == "count":
        by = draw.sample(COLUMNS, draw.randint(1, 2))
        return flux.count_corpus(corpus, query, by=by, **options), "hits"
    options |= {"window": draw.randint(1, 4), "side": draw.choice(["both", "left", "right"])}
    return flux.find_collocations(corpus, query, **options), "together"


def test_each_row_opens_as_many_lines_as_it_states(letters):
    draw, checked = random.Random(25), Counter()
    with open_index(letters) as index:
        for _ in range(75):
            rows, count = random_table(draw, index)
            for row in draw.sample(rows, min(len(rows), 3)):
                hits = list(flux.search_corpus(index, **rows.search_for(row)))
                assert len(hits) == row[count], (rows.question, row)
                assert len({hit.blog for hit in hits}) == row["blogs"]
                assert len({hit.id for hit in hits}) == row["texts"]
                assert "url" not in row or hits[0].url == row["url"]
                checked[rows.question.command] += bool(hits)
    assert len(checked) == 4 and min(checked.values()) > 5


def test_the_command_of_a_row_gives_its_lines(letters, run):
    table = run("count", letters.path, "a", "--by", "tag", "--by", "kind", "--commands").stdout
    for row in table.splitlines()[1:3]:
        cells = row.split("\t")
        lines = run(*shlex.split(cells[-1])[1:], "--limit", 0).stdout.splitlines()
        assert len(lines) == int(cells[2]) > 0


def test_a_cross_table_has_each_pair_of_values(letters, texts):
    hits, tokens = Counter(), Counter()
    for text, of_text in texts:
        words = [token.word for token in of_text if not token.is_code]
        for cell in product(text.post.tags or [None], [text.kind]):
            hits[cell] += words.count("c")
            tokens[cell] += len(words)
    rows = flux.count_corpus(letters, "c", by=["tag", "kind"])
    found = {(row["tag"], row["kind"]): (row["hits"], row["tokens"]) for row in rows}
    assert found == {cell: (hits[cell], tokens[cell]) for cell in +tokens}


def test_a_word_has_the_same_figures_in_a_list_and_alone(letters):
    (alone,) = flux.count_corpus(letters, "c", by="drop", selection=Selection(kind="post"))
    words = flux.count_corpus(letters, by="word", selection=Selection(kind="post"))
    (listed,) = (row for row in words if row["word"] == "c")
    assert list(listed.values())[1:] == list(alone.values())[1:]


def unit_sums(rows, units, hits, tokens):
    pairs, places = np.unique(rows * 10**6 + units, return_inverse=True)
    hits, tokens = np.bincount(places, hits), np.bincount(places, tokens)
    sums = None, hits > 0, hits**2, hits * tokens, tokens**2
    return UnitSums(*(np.bincount(pairs // 10**6, each) for each in sums))


@pytest.mark.parametrize("is_pooled", [True, False])
@pytest.mark.parametrize(
    ("blogs", "texts", "share", "blog_spread"),
    [(1, 60, 0.2, 0), (1, 500, 0.05, 0), (3, 60, 0.2, 0), (12, 500, 0.1, 1), (200, 1000, 0.1, 1)],
)
def test_intervals_hold_the_rate_of_a_bursty_word(blogs, texts, share, blog_spread, is_pooled):
    """Blogs have Zipf's sizes and rates of their own, and a word comes five times on average."""
    draw, periods = np.random.default_rng(blogs), 400
    rows, sizes = np.repeat(np.arange(periods), texts), 1 / np.arange(1, blogs + 1)
    blog = draw.choice(blogs, len(rows), p=sizes / sizes.sum())
    tokens = draw.lognormal(5.7, 0.7, len(rows)).astype(int) + 30
    habit = draw.exponential(1, (periods, blogs))[rows, blog] if blog_spread else 1
    bursts = draw.poisson(share * habit * tokens / tokens.mean())
    hits = bursts + draw.negative_binomial(np.maximum(bursts, 1), 1 / 5) * (bursts > 0)
    true, totals = share * 5 / tokens.mean(), (np.bincount(rows, hits), np.bincount(rows, tokens))
    of_units = (unit_sums(rows, unit, hits, tokens) for unit in (np.arange(len(rows)), blog))
    pools = np.arange(periods) // (20 if is_pooled else 1)

    low, high, is_by_blog = rate_interval(*totals, *of_units, pools)
    assert np.mean((low <= true) & (true <= high)) >= 0.9
    assert np.median(high - low) < 1.5 * 3.92 * np.std(totals[0] / totals[1])
    assert is_by_blog.all() == (blogs > 3)


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    def remark(number, text, author, language="de"):
        return comment(number, text, author=author, language=language)

    remarks = (
        remark(1, "kauf " * 50, "Spam"),
        *(remark(n, "billig danke", "Cy") for n in (2, 3)),
        remark(4, "danke", "CY"),
        remark(5, "danke", "Di"),
        remark(6, "thanks", "Ed", "en"),
    )
    posts = [post(1, "der Fluss", language="de", comments=remarks), post(2, "a b c", language="en")]
    corpus = corpus_of(tmp_path_factory.mktemp("talk"), posts)
    flux.define_subcorpus(corpus, "posts", Selection(kind="post"))
    flux.define_subcorpus(corpus, "comments", Selection(kind="comment"))
    return corpus


def test_neither_a_busy_spammer_nor_an_omission_makes_a_keyword(tmp_path):
    spam = [comment(n, "buy now", author="Spam") for n in range(1, 6)]
    remarks = [comment(n, "[…] thanks [...]", author=f"Reader {n}") for n in range(6, 16)]
    posts = [post(1, "the river", comments=(*spam, *remarks)), post(2, "the river")]
    corpus = corpus_of(tmp_path, posts)

    def keywords(selection, **options):
        return {row["word"] for row in flux.find_keywords(corpus, selection, **options)}

    comments = Selection(kind="comment")
    assert keywords(comments) == {"thanks"}
    assert keywords(comments, min_writers=1) == keywords(comments, min_texts=1)
    assert keywords(comments, min_writers=1) == {"thanks", "buy", "now"}
    assert "river" in keywords(Selection(kind="post"))


def test_one_text_makes_no_keyword_and_writers_are_counted(talk):
    rows = flux.find_keywords(talk, "comments")
    spread = [(row["word"], row["texts"], row["writers"], row["blogs"]) for row in rows]
    assert sorted(spread) == [("billig", 2, 1, 1), ("danke", 4, 2, 1)]
    assert [row["word"] for row in flux.find_keywords(talk, "comments", min_writers=2)] == ["danke"]
    assert flux.find_collocations(talk, "billig", min_writers=2) == []


@pytest.mark.parametrize(
    ("selection", "against", "filters", "tokens"),
    [
        (Selection(kind="comment", lang="de"), "posts", "lang: de; kind: post", 2),
        (Selection(subcorpus="comments", lang="de"), "posts", "lang: de; kind: post", 2),
        (Selection(subcorpus="comments", lang="de"), None, "all other texts with lang: de", 2),
        (Selection(kind="comment", lang="de"), None, "all other texts with lang: de", 2),
        (Selection(author="Cy"), "posts", "kind: post", 5),
        (Selection(lang="de"), None, "all other texts", 4),
        (Selection(kind="comment", lang="de"), Selection(kind="post"), "kind: post", 5),
    ],
)
def test_filters_narrow_both_sides_of_a_comparison(talk, selection, against, filters, tokens):
    reference = flux.find_keywords(talk, selection, against).sides[1]
    assert (reference.filters, reference.tokens) == (filters, tokens)


def test_a_vague_date_is_no_day(tmp_path):
    dates = ["2014", "2014-05", "2014-05-03"]
    corpus = corpus_of(tmp_path, [post(n, "x", date=date) for n, date in enumerate(dates, 1)])
    rows = flux.count_corpus(corpus, "x", by="day", selection=Selection(since=2014))
    assert [(row["day"], row["hits"]) for row in rows] == [("2014-05-03", 1), (None, 2)]
