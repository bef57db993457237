"""A sample is drawn, marked in a spreadsheet, and gives each field's accuracy."""

import csv
import shutil
from dataclasses import replace

import pytest
from lxml import html

import flux
from flux.corpus.reading import open_snapshot
from flux.measures import wilson_interval
from flux.report.report_files import write_report
from tests.flux.corpus.stored import published, put
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build
from tests.flux.report.corpora import corpus_of, post
from tests.servers import page, serve

ACTIVE = '<script>alert(1)</script><img src="/x.png" onerror="a()"><a href="/y">Link</a>'


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    routes = toy.blog(8) | {"/a/": page(toy.post(1, more=ACTIVE))}
    with serve(routes) as site:
        build(site.url, folder := tmp_path_factory.mktemp("audited"))
    return folder


@pytest.fixture
def corpus(built, tmp_path):
    return shutil.copytree(built, tmp_path / "corpus")


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def save(sheet, rows):
    with sheet.open("w", encoding="utf-8", newline="") as stream:
        table = csv.DictWriter(stream, list(rows[0]), delimiter=";")
        table.writeheader()
        table.writerows(rows)


@pytest.mark.parametrize(
    ("right", "checked", "bounds"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_the_interval_is_wilsons(right, checked, bounds):
    assert wilson_interval(right, checked) == pytest.approx(bounds, abs=1e-4)


def test_a_seed_draws_the_same_posts_and_a_larger_sample_includes_them(corpus, tmp_path):
    def drawn(name, **options):
        return {row["id"] for row in rows_of(flux.draw_audit(corpus, tmp_path / name, **options))}

    three = drawn("a", sample=3)
    assert len(three) == 3
    assert three == drawn("b", sample=3) < drawn("c", sample=5)
    assert three != drawn("d", sample=3, seed=1)
    with pytest.raises(flux.UsageError, match="may hold your marks"):
        drawn("a", sample=3, seed=2)
    assert flux.audit_corpus(corpus) == []


def test_marks_reach_the_data_sheet_and_a_correction_does_not_hide_an_error(corpus, tmp_path):
    sheet = flux.draw_audit(corpus, tmp_path / "audit", sample=5)
    titles = [row for row in rows_of(sheet) if row["field"] == "title"]
    marks = ["Wrong", "right", "right", "right", ""]
    save(sheet, [row | {"mark": mark} for row, mark in zip(titles, marks, strict=True)])
    expected = [("title", 5, 4, 3, 0.75, 0.3006, 0.9544)]
    assert flux.audit_corpus(corpus, sheet) == expected

    flux.curate_corpus(corpus, "set", titles[0]["id"], {"title": "Mended"})
    assert flux.audit_corpus(corpus) == expected
    assert "| title | 4 | 3 | 75% | 30.1% to 95.4% |" in (corpus / "datasheet.md").read_text()


@pytest.mark.parametrize("cells", [{"mark": "rihgt"}, {"id": "d1"}, {"field": "titel"}])
def test_one_wrong_row_stops_the_sheet(corpus, tmp_path, cells):
    sheet = flux.draw_audit(corpus, tmp_path / "audit")
    first, second, *_ = (row | {"mark": "right"} for row in rows_of(sheet))
    save(sheet, [first, second | cells])
    with pytest.raises(flux.UsageError, match=next(iter(cells.values()))):
        flux.audit_corpus(corpus, sheet)
    assert flux.audit_corpus(corpus) == []


def test_a_source_shows_its_text_and_leads_nowhere(corpus, tmp_path):
    sheet = flux.draw_audit(corpus, tmp_path / "audit")
    [name] = {row["source"] for row in rows_of(sheet) if row["url"].endswith("/a/")}
    source = html.parse(sheet.parent / name)
    assert "text of post 1.Link" in source.getroot().text_content()
    assert source.xpath("//script | //@src | //@href | //@onerror") == []


@pytest.mark.parametrize("deleted", [(), ("row_stamp",), ("row_stamp", "value")])
def test_a_mark_counts_only_for_the_value_that_was_seen(tmp_path, deleted):
    corpus = corpus_of(tmp_path / "corpus", posts := [post(title="One"), post(title="Two")])
    rows = rows_of(sheet := flux.draw_audit(corpus, tmp_path / "audit"))
    rows = [{k: v for k, v in row.items() if k not in deleted} for row in rows]
    save(sheet, [row | {"mark": "right"} for row in rows if row["field"] == "title"])
    published(put(corpus, [posts[0], replace(posts[1], title="Skip to content"), post()]))

    assert [(each.field, each.checked) for each in flux.audit_corpus(corpus, sheet)] == [
        ("title", 1)
    ]
    stated = (corpus.path / "datasheet.md").read_text("utf-8")
    assert "then kept (posts: 2; blogs: 1)" in stated
    assert "now keeps 3" in stated


def test_an_older_state_does_not_overwrite_a_newer_report(corpus):
    with open_snapshot(corpus) as older:
        flux.curate_corpus(corpus, "exclude", next(older.posts()).id)
        newer = (corpus / "report/report.json").read_bytes()
        write_report(older)
    assert (corpus / "report/report.json").read_bytes() == newer
