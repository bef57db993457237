"""Hits are labelled, counted and filtered, and their labels last as long as their text."""

import csv
import io
import shutil
from random import Random

import krippendorff
import numpy as np
import pytest
from openpyxl import Workbook

import flux
from flux import CorpusError, Selection, UsageError
from flux.search.concordance import all_hits
from flux.search.questions import CountQuestion
from flux.search.row_lines import lines_question
from flux.study.agreement import krippendorff_alpha
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.export.corpora import comment, corpus_of, post, store

PARAGRAPHS = "We sat on the bank. The bank was shut.", "I don't like the river-bank, Cyrilla."
REMARK = "Annabel, my bank is shut too."
BLOG = "https://a.example/"


def story(*paragraphs, language="en"):
    return post(1, *paragraphs, language=language, comments=(comment(7, REMARK, language="en"),))


@pytest.fixture
def corpus(tmp_path):
    return corpus_of(tmp_path / "corpus", [story(*PARAGRAPHS)])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    thread = (
        "<wp:comment><wp:comment_id>7</wp:comment_id><wp:comment_author>Cyrilla</wp:comment_author>"
        f"<wp:comment_content>{REMARK}</wp:comment_content>"
        "<wp:comment_date>2011-05-04 10:00:00</wp:comment_date>"
        "<wp:comment_approved>1</wp:comment_approved></wp:comment>"
    )
    items = "".join(
        f"<item><link>{BLOG}story-{number}/</link><wp:post_id>{number}</wp:post_id>"
        f"<dc:creator>Annabel</dc:creator><content:encoded>{text}</content:encoded>"
        f"<wp:post_date>201{number}-05-03 10:00:00</wp:post_date>"
        f"<wp:post_type>post</wp:post_type><wp:status>publish</wp:status>{said}</item>"
        for number, text, said in ((1, PARAGRAPHS[0], thread), (2, "A bank of reeds.", ""))
    )
    (folder / "blog.xml").write_text(
        '<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        f'xmlns:wp="http://wordpress.org/export/1.2/"><channel><link>{BLOG}</link>'
        f"<wp:base_blog_url>{BLOG}</wp:base_blog_url>{items}</channel></rss>"
    )
    settings = flux.Settings(keep_all=True)
    flux.build_corpus([folder / "blog.xml"], folder / "corpus", settings=settings, shards=1)
    label(folder / "corpus", "RMMP")
    return folder / "corpus"


@pytest.fixture
def labelled(built, tmp_path):
    return shutil.copytree(built, tmp_path / "labelled")


def label(corpus, labels, query="bank", **options):
    hits = [hit.hit for hit in flux.search_corpus(corpus, query)]
    return flux.label_hits(corpus, "sense", dict(zip(hits, labels, strict=True)), **options)


def shown(corpus, query="bank", name="sense", **options):
    hits = flux.search_corpus(corpus, query, label=name, **options)
    return "".join((hit.labels[name] or "-")[0] for hit in hits)


def counted(corpus, query="bank", **options):
    rows = flux.count_corpus(corpus, query, by="label:sense", **options)
    return {row["label:sense"]: row["hits"] for row in rows}


def test_labels_are_counted_and_each_row_has_its_lines(corpus):
    assert label(corpus, ["R", "M", "r", None]) == flux.LabelChanges(added=3, unchanged=1)
    assert counted(corpus) == {"R": 2, "M": 1, None: 1}
    question = CountQuestion("bank", by=("label:sense", "kind"))
    for row in flux.count_corpus(corpus, "bank", by=question.by):
        assert len(list(all_hits(corpus, lines_question(question, row)))) == row["hits"]
    assert label(corpus, ["R", "R", None, None]) == flux.LabelChanges(0, 1, 1, 2)
    assert shown(corpus) == "RR--"


def test_a_filter_narrows_the_hits_of_any_query(corpus):
    label(corpus, ["R", "M", "R", None])
    for clause, expected in {"=r": "RR", "!=R": "M-", "=": "-", "!=": "RMR"}.items():
        selection = Selection(where=f"label:sense{clause}")
        assert shown(corpus, selection=selection) == expected
        assert sum(counted(corpus, selection=selection).values()) == len(expected)
    money = Selection(where="label:sense=M")
    assert shown(corpus, "[]", cql=True, selection=money) == "M"
    assert shown(corpus, '"the"%c @"bank"', cql=True, selection=money) == "M"
    assert shown(corpus, "the bank") == "--"
    rows = flux.find_collocations(corpus, "bank", selection=money, min_texts=1)
    assert {row["word"] for row in rows} == {"The", "was", "shut", "."}


def test_labels_are_refused_where_there_are_no_hits(corpus, run):
    label(corpus, "RMRM")
    for command, *rest in (
        ("export",), ("count",), ("keywords",), ("subcorpus", "rivers"), ("cite",),
        ("new-words", "--since", "2014"),
    ):  # fmt: skip
        said = run(command, corpus.path, *rest, "--where", "label:sense=R", expect=2).stderr
        assert "belongs to hits" in said
    assert "belongs to hits" in run("count", corpus.path, "--by", "label:sense", expect=2).stderr
    said = run("count", corpus.path, "bank", "--by", "label:sens", expect=2).stderr
    assert "Did you mean 'sense'" in said


def test_a_label_stays_on_its_words_or_lapses(corpus):
    label(corpus, "RMRM")
    stale = next(flux.search_corpus(corpus, "bank")).hit
    store(corpus, [story("The bank is new.", *PARAGRAPHS)])
    assert shown(corpus) == "-RMRM"
    store(corpus, [story("We ran to the bank. The bank was shut.", PARAGRAPHS[1])])
    assert (shown(corpus), counted(corpus)) == ("--RM", {None: 2, "R": 1, "M": 1})
    assert [(row["lines"], row["outdated"]) for row in flux.list_labels(corpus)] == [(1, 1)] * 2
    with pytest.raises(UsageError, match="none of these hits"):
        flux.label_hits(corpus, "sense", {stale: "R"})


def test_a_label_outlasts_other_tokens(corpus):
    text = "Peux-tu voir la bank, ou la bank ?"
    store(corpus, [post(1, text, language="fr")])
    label(corpus, "RM")
    label(corpus, "Q", "peux-tu")
    tokens = flux.count_corpus(corpus, by="blog")[0]["tokens"]
    store(corpus, [post(1, text, language="fi")])  # which leaves peux-tu whole
    assert flux.count_corpus(corpus, by="blog")[0]["tokens"] == tokens - 1
    assert shown(corpus, "[]", cql=True, selection=Selection(where="label:sense!=")) == "QRM"


def test_disputes_wait_for_the_final_coder(corpus):
    for coder, labels in {"Anna": "RMRM", "ben": "RMMM", "cy": ["r", "M", "R", None]}.items():
        label(corpus, labels, coder=coder)
    assert counted(corpus) == {"M": 2, "R": 1, "disputed": 1}
    assert shown(corpus, name="sense:ben") == "RMMM"
    before = flux.label_agreement(corpus, "sense")
    assert [(row["coders"], row["lines"], row["agreement"]) for row in before] == [
        ("anna|ben|cy", 4, 0.75), ("anna|ben", 4, 0.75), ("anna|cy", 3, 1), ("ben|cy", 3, 2 / 3),
    ]  # fmt: skip
    label(corpus, [None, None, "R", None], coder="final")
    assert shown(corpus) == "RMRM"
    assert flux.label_agreement(corpus, "sense") == before
    assert flux.delete_labels(corpus, "sense", coder="ben") == 4
    assert flux.label_agreement(corpus, "sense")[0]["alpha"] == 1


def test_alpha_is_that_of_the_package_krippendorff():
    for seed in range(30):
        draw = Random(seed)
        values = [*range(draw.randint(2, 5)), np.nan]
        table = [draw.choices(values, k=40) for _ in range(draw.randint(2, 5))]
        lines = [[str(v) for v in line if not np.isnan(v)] for line in zip(*table, strict=True)]
        expected = krippendorff.alpha(table, level_of_measurement="nominal")
        assert krippendorff_alpha(line for line in lines if line[1:]) == pytest.approx(expected)
    assert krippendorff_alpha([["a", "a"]]) is None


def test_a_sheet_is_read_as_spreadsheets_save_it(corpus, run, tmp_path):
    saved = run("search", corpus.path, "bank", "--label", "sense", "--format", "csv").stdout
    header, *rows = csv.reader(io.StringIO(saved))
    for row, cell in zip(rows, ["Ufer é", "-", 1, ""], strict=True):
        row[0] = cell
    rows.reverse()

    def as_csv(name, rows):
        with (tmp_path / name).open("w", encoding="cp1252", newline="") as stream:
            csv.writer(stream, delimiter=";").writerows([header, *rows])
        return tmp_path / name

    book = Workbook()
    for row in (header, *rows):
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    for coder, sheet in {"a": as_csv("a.csv", rows), "b": tmp_path / "b.xlsx"}.items():
        run("label", corpus.path, "sense", sheet, "--coder", coder)
        assert "flux label" in run("curate", corpus.path, "import", sheet, expect=2).stderr
    expected = {"Ufer é": 1, "-": 1, "1": 1, None: 1}
    assert counted(corpus) == expected
    assert run("label", corpus.path, "sense", "--agreement").stdout.endswith("a|b\t3\t1.0\t1.0\n")

    moved = ["x", *rows[1][1:]]
    moved[header.index("hit")] = rows[0][header.index("hit")]
    for faulty, cause in {"earlier line": ["x", *rows[3][1:]], "sorted or moved": moved}.items():
        sheet = as_csv("c.csv", [*rows, cause])
        said = run("label", corpus.path, "sense", sheet, expect=2).stderr
        assert faulty in said and "line 6" in said
    assert counted(corpus) == expected
    flux.delete_labels(corpus, "sense", coder="b")
    flux.import_labels(corpus, "sense", as_csv("d.csv", [["undo", *rows[3][1:]]]), coder="a")
    assert shown(corpus) == "--1-"


def test_labels_come_with_a_corpus_and_go_with_a_text(labelled, built, tmp_path):
    def stored(corpus):
        files = [path.read_text().splitlines() for path in corpus.glob("**/labels.jsonl")]
        assert len(files) == 2 and files[0] == files[1]
        return len(files[0])

    flux.remove_from_corpus(labelled, f"{BLOG}story-1/#comment-7")
    assert (shown(labelled), stored(labelled)) == ("RMP", 3)
    flux.build_corpus(
        [built, labelled], merged := tmp_path / "merged", flux.Settings(keep_all=True)
    )
    assert (shown(merged), stored(merged)) == ("RMP", 3)
    flux.remove_from_corpus(labelled, f"{BLOG}story-1/")
    assert (shown(labelled), stored(labelled)) == ("P", 1)
    flux.remove_from_corpus(labelled, BLOG)
    assert stored(labelled) == 0


def test_lost_labels_are_noticed_and_restored(labelled):
    file = labelled / "labels.jsonl"
    whole = file.read_bytes()
    for damaged in (whole[:-20], whole.partition(b"\n")[2]):
        file.write_bytes(damaged)
        with pytest.raises(CorpusError, match="--repair"):
            counted(labelled)
        assert [finding.file for finding in flux.check_corpus(labelled)] == ["labels.jsonl"]
        assert flux.check_corpus(labelled, repair=True) == []
        assert file.read_bytes() == whole


def test_a_deposit_carries_the_labels_of_its_study_under_pseudonyms(labelled, tmp_path):
    flux.label_hits(labelled, "private", {next(flux.search_corpus(labelled, "bank")).hit: "x"})
    (study := tmp_path / "study.toml").write_text(
        '[[question]]\nname = "s"\ncommand = "count"\nquery = "bank"\nby = ["label:sense"]\n'
    )
    options = {"study": study, "pseudonymise": True, "selection": Selection(until=2011)}
    flux.export_corpus(labelled, "deposit", deposit := tmp_path / "deposit", **options)
    assert not list(flux.search_corpus(deposit, "Annabel"))
    assert counted(deposit) == {"M": 2, "R": 1}
    assert len((deposit / "data/labels.jsonl").read_text().splitlines()) == 3
    assert flux.verify_study(deposit) == [("s", None)]
    with pytest.raises(UsageError, match="never changes"):
        label(deposit, "RRR")
