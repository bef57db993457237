"""Only the cells that someone has edited decide anything, whatever happened in between."""

import csv
import io
from dataclasses import replace

import pytest

import flux
from flux.pipeline import finishing
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.corpus.stored import published, put
from tests.flux.export.corpora import exported
from tests.flux.pipeline.builds import build
from tests.flux.pipeline.living_blog import living_blog
from tests.flux.report.corpora import body, comment, corpus_of, post

POSTS = [
    post(id="d1", title="007", date="2014-05-03T10:20:30+02:00", author="Zoë Łuk"),
    post(id="d2", title="=Sum", date="2014-05", comments=(comment(id=7, author="Bo"),)),
]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(finishing, "extract_and_select", lambda *_: None)
    return corpus_of(tmp_path / "corpus", POSTS)


def rows_of(corpus, **options):
    return list(csv.DictReader(io.StringIO(exported(corpus, "csv", **options))))


def imported(corpus, rows):
    with (sheet := corpus.path.parent / "sheet.csv").open(
        "w", encoding="utf-8", newline=""
    ) as file:
        table = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        table.writeheader()
        table.writerows(rows)
    return [(each.target, each.field, each.value) for each in flux.import_decisions(corpus, sheet)]


def test_a_sheet_from_before_an_update_puts_nothing_back(corpus):
    first, second = rows_of(corpus)
    published(put(corpus, [replace(each, title="New", author="N") for each in POSTS]))
    assert imported(corpus, [first, second | {"tags": "x"}]) == [(second["id"], "tags", "x")]
    with pytest.raises(flux.UsageError, match="cannot tell your edits"):
        imported(corpus, [first | {"row_stamp": ""}])


def test_pseudonyms_are_no_corrections(corpus):
    assert imported(corpus, rows_of(corpus, pseudonymise=True, split_comments=True)) == []


@pytest.mark.parametrize(
    ("target", "cells"),
    [
        ("d1", {"title": "7"}),
        ("d1", {"author": "Zoë ?uk"}),
        ("d1", {"date": "03.05.2014 10:20"}),
        ("d1", {"date": "5/3/14 10:20 AM"}),
        ("d1", {"date": "2014-05-03 10:20:30"}),
        ("d1", {"date": "2014-05-03 10:20:30+02:00"}),
        ("d1", {"date": "2014-05-03T10:20:30+0200"}),
        ("d1", {"date": "2014-05-03T08:20:30Z"}),
        ("d2", {"date": "May-14"}),
        ("d2", {"date": "01.05.2014"}),
    ],
)
def test_what_a_spreadsheet_does_by_itself_decides_nothing(corpus, target, cells):
    assert imported(corpus, [row | cells for row in rows_of(corpus) if row["id"] == target]) == []


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2016-05-31 10:00+0200", "2016-06"], ["2016-05-31T10:00:00+02:00", "2016-06"]),
        (["31.5.2016", "2016/06/01"], ["2016-05-31", "2016-06-01"]),
        (["5/31/2016", "6/1/16 3:04 PM"], ["2016-05-31", "2016-06-01T15:04:00"]),
        (["31/05/2016", "06/01/2016"], ["2016-05-31", "2016-01-06"]),
    ],
)
def test_dates_are_read_as_spreadsheets_save_them(corpus, cells, dates):
    rows = [{"id": each.id, "date": cell} for each, cell in zip(POSTS, cells, strict=True)]
    assert [value for *_, value in imported(corpus, rows)] == dates


def test_an_ambiguous_date_is_named(corpus):
    with pytest.raises(flux.UsageError, match="can be 2016-01-06 or 2016-06-01"):
        imported(corpus, [{"id": "d1", "date": "06/01/2016"}])


def test_a_value_for_one_comment_is_not_dropped_in_silence(corpus):
    with pytest.raises(flux.UsageError, match="a comment has its post's consent"):
        imported(corpus, [{"id": "d2_c7", "consent": "no"}])
    filled_down = [{"id": name, "consent": "no"} for name in ("d2_c7", "d2")]
    assert imported(corpus, filled_down) == [("d2", "consent", "no")]


@pytest.mark.parametrize("line", ["No comma", "# Yes, a hash", '"Quoted"; x' * 50])
def test_an_export_with_long_texts_is_read(corpus, line):
    published(put(corpus, [replace(POSTS[0], body=body(line) * 500), POSTS[1]]))
    assert imported(corpus, [row | {"decision": "exclude"} for row in rows_of(corpus)]) == [
        ("d2", None, None),
        ("d1", None, None),
    ]


def test_an_old_table_of_blogs_undoes_no_exclusion(tmp_path, run):
    with living_blog(1) as blog:
        build(blog.url, corpus := tmp_path / "corpus")
    flux.curate_corpus(corpus, "keep", blog.url, why="poems")
    (tmp_path / "blogs.tsv").write_text(run("status", corpus, "--blogs").stdout)
    flux.curate_corpus(corpus, "exclude", blog.url)
    assert flux.import_decisions(corpus, tmp_path / "blogs.tsv") == []
