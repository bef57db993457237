import csv
import json
from dataclasses import replace

import pytest

import flux
from extract.model import Comment, Drop
from flux import Corpus, Selection
from flux.corpus.census import blog_descriptions
from flux.report.report_files import write_report
from flux.settings import Settings
from tests.flux.clean.made_up import body, post
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.corpus.stored import published, store

DIARY, SHOP = "https://diary.example/", "https://shop.example/"
REMARK = Comment(id=1, author="Ben", date="2023-01-01", body=body("two words"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    diary = post("one two three", blog=DIARY, author="Ida")
    shop = post("one two three", blog=SHOP, marks={"shop": "prices"}, date="2022-11-01")
    posts = [
        replace(diary, id="a", date="2019-12-24", comments=(REMARK,)),
        replace(
            diary, id="b", date="2021-07-01", comments=(replace(REMARK, type="pingback", body=()),)
        ),
        replace(diary, id="c", date="2021-07-02", modified="2024-01-01"),
        replace(diary, id="d", date="2021-07-03", drop=Drop.SHORT),
        replace(diary, id="e", date="2001-01-01", drop=Drop.NOT_A_POST),
        *(replace(shop, id=f"s{n}", author=f"Clerk {n}") for n in range(3)),
    ]
    return store(Corpus.create(tmp_path_factory.mktemp("corpus"), Settings(), 2), posts)


def test_the_figures_count_dropped_posts_too(corpus):
    assert blog_descriptions(corpus) == {
        DIARY: (1, 2019, 2021, 2, 0.2, 0.25, None),
        SHOP: (3, 2022, 2022, 1, 3.0, 0.0, "shop"),
    }


@pytest.mark.parametrize(
    ("clauses", "blogs"),
    [
        (["writers=1"], {DIARY}),
        (["writers!=1"], {SHOP}),
        (["writers=1", "writers=3"], {DIARY, SHOP}),
        (["posts_a_month=3"], {SHOP}),
        (["posts_a_month<=3", "share_with_comments>=0.1"], {DIARY}),
        (["active_years>=9"], set()),
    ],
)
def test_exports_and_queries_filter_by_the_figures(clauses, blogs, corpus, run):
    where = [word for clause in clauses for word in ("--where", clause)]
    exported = run("export", corpus.path, *where).stdout.splitlines()
    assert {json.loads(line)["blog"] for line in exported} == blogs
    counted = run("count", corpus.path, "three", "--by", "blog", *where)
    assert {
        row["blog"] for row in csv.DictReader(counted.stdout.splitlines(), delimiter="\t")
    } == blogs


def test_a_figure_must_be_a_number(corpus, run):
    assert "takes a number" in run("export", corpus.path, "--where", "writers=one", expect=2).stderr


def test_the_data_sheet_says_how_much_text_is_young(corpus):
    write_report(published(corpus))
    sheet = (corpus.path / "datasheet.md").read_text("utf-8")
    assert "flux cannot tell whether a person or a machine wrote a text" in sheet
    assert "11 tokens (55" in sheet and "A further 3 (15" in sheet


def test_a_few_signed_posts_do_not_tell_the_writers(tmp_path):
    posts = [post("text", id=f"p{n}", blog=DIARY, author=None if n else "Ida") for n in range(3)]
    corpus = store(Corpus.create(tmp_path, Settings(), 1), posts)
    assert blog_descriptions(corpus)[DIARY].writers is None


def test_a_count_goes_by_a_figure_and_each_row_has_its_lines(corpus):
    rows = flux.count_corpus(corpus, "three", by=["posts_a_month", "writers"])
    assert [(row["posts_a_month"], row["writers_value"], row["hits"]) for row in rows] == [
        (0.2, 1, 3),
        (3.0, 3, 3),
    ]
    for row, blog in zip(rows, (DIARY, SHOP), strict=True):
        assert [hit.blog for hit in flux.search_corpus(corpus, **rows.search_for(row))] == [
            blog
        ] * 3


def test_a_figure_tells_the_sides_of_keywords_apart(corpus):
    sides = flux.find_keywords(corpus, Selection(where="posts_a_month<1")).sides
    assert [(side.tokens, side.blogs) for side in sides] == [(11, 1), (9, 1)]


def test_a_deposit_keeps_the_figures_of_the_whole_blogs(corpus, tmp_path):
    chosen = Selection(since=2021, where="posts_a_month<1")
    flux.export_corpus(corpus, "deposit", deposit := tmp_path / "deposit", selection=chosen)
    rows = flux.count_corpus(deposit, "three", by="first_year", selection=chosen)
    assert [(row["first_year"], row["hits"]) for row in rows] == [(2019, 2)]
    assert SHOP not in (deposit / "data/whole_blogs.json").read_text()
