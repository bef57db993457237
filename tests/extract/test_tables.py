import csv
import hashlib
from collections import Counter
from pathlib import Path

import pytest

from extract.markup.decode import decode
from extract.markup.tree import parse
from extract.structured.tables import Layout, Table, read_table
from flux.warc.reader import read_captures
from tests.support import shared


def read(markup):
    return read_table(parse(markup).find(".//table"))


def rows(*lines):
    return "".join("<tr>" + "".join(f"<td>{cell}" for cell in line) for line in lines)


DATA = rows(("Ulm", "126"), ("Kiel", "246"))


def test_spans_are_filled_and_header_rows_joined():
    table = read("""<table><caption>Towns</caption>
        <tr><th rowspan=2>Town<th colspan=2>People<tr><th>1990<th>2020
        <tr><td>Bad<br>Ems<td colspan=2>9<tr><td>&nbsp;<tr><td>Ulm<td>110""")
    header = ["Town", "People / 1990", "People / 2020"]
    assert table == Table("Towns", header, [["Bad Ems", "9", "9"], ["Ulm", "110", ""]])


@pytest.mark.parametrize(
    ("markup", "caption", "header"),
    [
        (f"<table>{DATA}", None, None),
        (f"<figure><table>{DATA}</table><figcaption>C</figcaption></figure>", "C", None),
        (f"<table><tr><th colspan=2>C{DATA}", "C", None),
        (f"<table><thead>{rows('AB')}</thead>{DATA}", None, ["A", "B"]),
        (f"<table>{rows(('<b>A</b>', '<b>1</b>'))}{DATA}", None, ["A", "1"]),
        (f"<table>{rows('AB')}{DATA}", None, ["A", "B"]),
        ("<table><tr><th>Ulm<td>126<tr><th>Kiel<td>246", None, None),
    ],
)
def test_caption_and_header(markup, caption, header):
    assert read(markup) == Table(caption, header, [["Ulm", "126"], ["Kiel", "246"]])


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        (f"<table role=presentation>{DATA}", Layout.DECLARED),
        (f"<table>{DATA}<tr><td><table>{DATA}", Layout.NESTED),
        ("<table></table>", Layout.SMALL),
        ("<table>" + rows(*[("<img src=a>", "Text")] * 3), Layout.SMALL),
        ("<table>" + rows(*[("Name", "<input> needed")] * 3), Layout.FORM),
        ("<table>" + rows(*(range(n, n + 7) for n in (1, 8, 15, 22))), Layout.CALENDAR),
        ("<table>" + rows(*[("1.", "<a href=a>A post</a>")] * 3), Layout.LINKS),
        ("<table>" + rows(*[("word " * 200,) * 2] * 2), Layout.PROSE),
        ("<table>" + "<tr><td colspan=999 rowspan=999>a<td>b" * 999, Layout.OVERSIZED),
    ],
    ids=range(9),
)
def test_layout(markup, reason):
    assert read(markup) is reason


def test_precision_and_recall_on_real_tables():
    """The labels are model-labelled; docs/benchmarks/mining.md says how. -s shows the figures."""
    with Path(__file__).with_name("table_labels.tsv").open() as stream:
        labels = list(csv.DictReader(stream, delimiter="\t"))
    counts = Counter()
    for name in ("wordpress", "other"):
        for capture in read_captures(shared(f"gold/{name}.warc.gz")):
            page = hashlib.sha256(capture.url.encode()).hexdigest()[:12]
            if own := [label for label in labels if label["page"] == page]:
                tables = list(parse(decode(capture.body, capture.content_type)).iter("table"))
                for label in own:
                    kept = isinstance(read_table(tables[int(label["table"])]), Table)
                    counts[label["part"], label["label"], kept] += 1
    assert counts.total() == len(labels) >= 200
    for part in ("development", "test"):
        right, missed = counts[part, "relational", True], counts[part, "relational", False]
        wrong = counts[part, "layout", True]
        print(f"{part}: precision {right}/{right + wrong}, recall {right}/{right + missed}")
        assert right / (right + wrong) > 0.85
        assert right / (right + missed) > 0.85
