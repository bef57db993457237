"""Decisions reach every output, outlast later runs, and can be undone."""

import csv
import json
from dataclasses import replace

import openpyxl
import pytest

import flux
from extract.comment_keys import comment_labels, with_keys
from extract.model import Drop
from flux.clean.verdicts import select
from flux.corpus.publication import prepare_snapshot
from flux.engine import Engine
from flux.pipeline import finishing
from tei.validate import validate
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.corpus.stored import published, put
from tests.flux.export.corpora import (
    GARDEN,
    MORNING,
    POSTS,
    RIVER,
    ROSES,
    SHORT,
    comment,
    corpus_of,
    exported,
    post,
)
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, by_title, tei_files
from tests.servers import page, serve


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Its posts have no captures, so they are not extracted again."""
    monkeypatch.setattr(finishing, "extract_and_select", lambda *_: None)
    return corpus_of(tmp_path / "corpus", POSTS)


def posts(corpus):
    return {each.id: each for each in corpus.posts(dropped=True)}


def test_decisions_reach_the_outputs_outlast_an_update_and_are_undone(tmp_path):
    with serve(toy.blog(3)) as site:
        build(site.url, tmp_path)
        before = by_title(tmp_path), tei_files(tmp_path)
        flux.curate_corpus(tmp_path, "exclude", f"{site.url}a/", why="an advertisement")
        flux.curate_corpus(tmp_path, "set", f"{site.url}b/", {"author": "Anna Berg"})
        site.routes["/b/"] = page(toy.post(2, more="<p>Edited.</p>"))
        flux.update_corpus(tmp_path)
        records = by_title(tmp_path, dropped=True)
        assert records["Post 1"]["drop_detail"] == "an advertisement"
        assert (records["Post 2"]["author"], records["Post 2"]["corrected"]) == (
            "Anna Berg",
            ("author",),
        )
        assert "Edited." in records["Post 2"]["text"]
        assert len(list(flux.search_corpus(tmp_path, "text of post"))) == 2
        documents = tei_files(tmp_path).values()
        assert [b'<note type="corrected">author' in each for each in documents].count(True) == 1
        assert [validate(each) for each in documents] == [[], []]
        sheet = (tmp_path / "datasheet.md").read_text("utf-8")
        assert "| exclude a post | 1 |" in sheet
        assert "| set author of a post | 1 |" in sheet

    flux.curate_corpus(tmp_path, "undo", [f"{site.url}a/", records["Post 2"]["id"]])
    assert tei_files(tmp_path).keys() == before[1].keys()
    assert by_title(tmp_path)["Post 2"]["author"] == before[0]["Post 2"]["author"]
    assert len(flux.curation_log(tmp_path)) == 4


@pytest.mark.parametrize("cut", [0, 30])
def test_no_decision_keeps_a_page_that_says_noindex(tmp_path, cut):
    markup = toy.post(1, head='<meta name="robots" content="noindex">', more="<p>More</p>" * 9)
    with serve(toy.blog(2, a=page(markup[: len(markup) - cut]))) as site:
        build(site.url, tmp_path)
    with pytest.raises(flux.UsageError, match="opted out"):
        flux.curate_corpus(tmp_path, "keep", f"{site.url}a/")
    flux.curate_corpus(tmp_path, "keep", site.url)
    assert list(by_title(tmp_path)) == ["Post 2"]


def test_a_later_opt_out_ends_a_decision_to_keep(corpus):
    flux.curate_corpus(corpus, "keep", SHORT.id)
    for flaw, verdict in ((Drop.SHORT, None), (Drop.OPTED_OUT, Drop.OPTED_OUT)):
        select(put(corpus, [replace(SHORT, drop=flaw)]), Engine())
        assert published(corpus).get(SHORT.id).drop == verdict


def test_a_decision_on_a_post_outranks_one_on_its_blog(corpus):
    flux.curate_corpus(corpus, "keep", MORNING.url)
    flux.curate_corpus(corpus, "exclude", "www.fluss.example")
    flux.curate_corpus(corpus, "set", MORNING.id, {"genre": "poem"}, columns=["genre"])
    flux.curate_corpus(corpus, "set", [RIVER, GARDEN], {"Genre": "diary"})
    assert {each.id: each.attributes["genre"] for each in corpus.posts()} == {
        MORNING.id: "poem",
        ROSES.id: "diary",
    }
    assert flux.take_census(corpus).dropped == {"excluded": 1, "short": 1}


def test_comments_are_excluded_and_corrected_with_or_without_numbers(corpus):
    thread = with_keys((comment(None, "One"), comment(None, "Two"), comment(9, "Three")))
    published(put(corpus, [first := post(1, "Text", comments=thread)]))
    one, two, _ = comment_labels(thread)
    flux.curate_corpus(corpus, "exclude", f"{first.id}_{one}")
    flux.curate_corpus(corpus, "set", f"{first.id}_{two}", {"author": "Bo"})
    flux.curate_corpus(corpus, "exclude", f"{first.url}#comment-9")
    [left] = posts(corpus)[first.id].comments
    assert (left.text, left.author, left.corrected) == ("Two", "Bo", ("author",))
    assert posts(corpus)[first.id].corrected == ("comments",)

    flux.curate_corpus(corpus, "undo", [each.target for each in flux.curation_log(corpus)])
    assert posts(corpus)[first.id] == first


def test_a_decision_follows_a_post_that_gets_another_id(corpus):
    flux.curate_corpus(corpus, "exclude", MORNING.id)
    published(put(corpus, [replace(MORNING, id="dnew")]))
    assert posts(corpus)["dnew"].drop == Drop.EXCLUDED
    flux.curate_corpus(corpus, "undo", "dnew")
    assert posts(corpus)["dnew"].drop is None


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["exclude", ROSES.url, "https://flus.example/"], "Did you mean fluss.example"),
        (["exclude", f"{RIVER}p11/"], "Did you mean fluss.example/p1"),
        (["exclude", f"{MORNING.url}#comment-70"], "no such comment. Did you mean c7"),
        (["set", MORNING.id, "autor=X"], "Did you mean 'author'"),
        (["set", MORNING.id, "date=3.5.2014"], "no date like"),
        (["set", MORNING.id, "date=2014-02-30"], "no date like"),
        (["set", MORNING.id, "language=German"], "not a language code"),
        (["set", f"{MORNING.id}_c7", "title=X"], "A comment has no field 'title'"),
        (["set", MORNING.id, "text=X", "--column", "text"], "flux's own"),
        (["set", MORNING.id], "set needs one"),
        (["undo", MORNING.id], "no decision"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(corpus, run, words, complaint):
    assert complaint in run("curate", corpus.path, *words, expect=2).stderr
    assert flux.curation_log(corpus) == []


def test_an_edited_export_gives_only_what_was_edited(corpus, tmp_path):
    rows = list(csv.DictReader(exported(corpus, "csv", split_comments=True).splitlines(True)))
    edits = {MORNING.id: {"tags": "a | b"}, f"{MORNING.id}_c7": {"Decision": "Exclude"}}
    with (tmp_path / "sheet.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        table = csv.DictWriter(stream, [*rows[0], "Decision"], delimiter=";")
        table.writeheader()
        table.writerows(row | edits.get(row["id"], {}) for row in rows)

    new = flux.import_decisions(corpus, tmp_path / "sheet.csv")
    assert [(each.action, each.value) for each in new] == [("set", "a|b"), ("exclude", None)]


def test_a_workbook_adds_columns_and_a_second_import_adds_nothing(corpus, tmp_path):
    book = openpyxl.Workbook()
    for row in (["My blogs"], ["url", "state", "Home region"], [RIVER, "done", "Rhein"], [GARDEN]):
        book.active.append(row)
    book.save(path := tmp_path / "blogs.xlsx")
    assert len(flux.import_decisions(corpus, path)) == 1
    assert flux.import_decisions(corpus, path) == []
    assert posts(corpus)[MORNING.id].attributes == {"home_region": "Rhein"}


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        (f"url,decision\n{RIVER},exclude\n{GARDEN},exlude", "line 3: .* Did you mean 'exclude'"),
        (f"url,decison\n{RIVER},exclude", "Did you mean 'decision'"),
        (f"url,decision\n{RIVER},exclude,too many", "column without a name"),
        (f"{RIVER},exclude", "no header"),
    ],
)
def test_one_wrong_row_stops_the_whole_table(corpus, tmp_path, table, complaint):
    (tmp_path / "table.csv").write_text(table)
    with pytest.raises(flux.UsageError, match=complaint):
        flux.import_decisions(corpus, tmp_path / "table.csv")
    assert flux.curation_log(corpus) == []


def test_the_log_tells_what_is_in_force(corpus, run):
    run("curate", corpus.path, "exclude", RIVER, "--why", "=cmd")
    run("curate", corpus.path, "keep", RIVER)
    rows = csv.DictReader(run("curate", corpus.path, "log").stdout.splitlines(), delimiter="\t")
    assert [(row["why"], row["in_force"]) for row in rows] == [("'=cmd", "no"), ("", "yes")]


def test_a_garbled_line_is_named(corpus):
    (corpus.path / "curation.jsonl").write_text(json.dumps({"action": "exclude"}))
    with pytest.raises(flux.CorpusError, match="line 1"):
        prepare_snapshot(corpus, Engine())


@pytest.mark.parametrize(
    ("format", "expected"),
    [("vrt", ' genre="a &amp; b">'), ("conllu", "# meta::genre = a & b"), ("csv", ",a & b,")],
)
def test_own_columns_are_in_the_exports(corpus, format, expected):
    flux.curate_corpus(corpus, "set", GARDEN, {"genre": "a & b"}, columns=["genre"])
    assert exported(corpus, format).count(expected) == 1


def test_the_table_of_blogs_shows_decisions_and_a_removal_takes_its_own(tmp_path, run):
    corpus = tmp_path / "corpus"
    with serve(toy.blog(2)) as site:
        build(site.url, corpus)
    flux.curate_corpus(corpus, "set", site.url, {"genre": "diary"}, columns=["genre"])
    flux.curate_corpus(corpus, "set", f"{site.url}a/", {"author": "Secret Name"})
    (tmp_path / "blogs.tsv").write_text(table := run("status", corpus, "--blogs").stdout)
    assert [line.split("\t")[-2] for line in table.splitlines()] == ["genre", "diary"]
    assert flux.import_decisions(corpus, tmp_path / "blogs.tsv") == []

    flux.remove_from_corpus(corpus, f"{site.url}a/")
    assert [decision.value for decision in flux.curation_log(corpus)] == ["diary"]
