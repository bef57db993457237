"""Quotations, threads and dates, as each format shows them."""

import csv
import io
import json
import re
import subprocess
from datetime import datetime

import conllu
import pyarrow.parquet
import pytest
from lxml import etree

from extract.model import Comment, Node
from extract.replies import with_replies
from flux.export.formats import export_corpus
from tests.flux.export.corpora import body, comment, corpus_of, exported, post, records
from tests.support import flux

QUOTE = Node("quote", body("Fremde 𐌰 Worte.", "Noch mehr."))
QUOTED = "Fremde 𐌰 Worte.\n\nNoch mehr."
POST = with_replies(
    post(
        1,
        body=(*body("-Eigene Worte."), QUOTE, *body("R&D <s> <3")),
        title='Tom & "Jerry" \\',
        author="Anna",
        date="2014-05-03T10:00:00+02:00",
        modified="2020-01-02",
        reblog_of="https://carla.example/fähre/",
        comments=(
            comment(1, "Schön.", author="Ben", parent=1, date="2015"),
            Comment(id=2, parent=1, author="Anna", body=(*body("@Ben danke"), QUOTE)),
            comment(3, author="Dora", type="reaction", parent=99),
        ),
    )
)
FIRST = f"{POST.id}_c1"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), [POST])


def quotations(text, spans):
    spans = map(json.loads, spans.split("|")) if isinstance(spans, str) else spans
    return [text[start:end] for start, end in spans]


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_jsonl(corpus):
    (record,) = records(corpus)
    for item in (record, record["comments"][1], records(corpus, split_comments=True)[2]):
        assert quotations(item["text"], item["quotes"]) == [QUOTED]
    assert [c["parent"] for c in record["comments"]] == [None, 1, None]
    assert "carla" not in exported(corpus, pseudonymise=True)


@pytest.mark.parametrize("raw_cells", [False, True])
def test_csv_has_the_quotations_of_its_cells(corpus, raw_cells):
    (row,) = rows(exported(corpus, "csv", raw_cells=raw_cells))
    assert quotations(row["text"], row["quotes"]) == [QUOTED]
    assert quotations(row["comments"], row["comment_quotes"]) == [QUOTED]
    assert (list(row)[17:20], row["modified"]) == (["drop", "text", "comments"], "2020-01-02")


def test_csv_for_r_has_the_thread_and_unescaped_names(corpus):
    done = flux("export", corpus.path, "--format", "csv", "--kind", "comment", "--raw-cells")
    names = ("type", "parent", "by_author", "depth", "addressee")
    assert [tuple(row[name] for name in names) for row in rows(done.stdout)] == [
        ("comment", POST.id, "false", "1", ""),
        ("comment", FIRST, "true", "2", FIRST),
        ("reaction", POST.id, "false", "1", ""),
    ]
    assert rows(done.stdout)[1]["text"].startswith("@Ben")


def test_parquet(corpus, tmp_path):
    export_corpus(corpus, "parquet", tmp_path / "out")
    (row,) = pyarrow.parquet.read_table(tmp_path / "out").to_pylist()
    first, reply, _ = row["comments"]
    assert quotations(row["text"], row["quotes"]) == [QUOTED]
    assert row["datetime"] == datetime(2014, 5, 3, 10)
    assert (row["modified_datetime"], first["datetime"]) == (datetime(2020, 1, 2), None)
    assert (reply["by_author"], reply["depth"], reply["addressee"]) == (True, 2, FIRST)


def test_txt(corpus, tmp_path):
    export_corpus(corpus, "txt", tmp_path / "out")
    (row,) = rows((tmp_path / "out/metadata.csv").read_text("utf-8"))
    text = (tmp_path / "out" / row["filename"]).read_text("utf-8")
    assert quotations(text, row["quotes"]) == [QUOTED, QUOTED]


def test_conllu(corpus):
    about = [sentence.metadata for sentence in conllu.parse(exported(corpus, "conllu"))]
    assert [each["text"] for each in about if "quoted" in each] == QUOTED.split("\n\n") * 2
    assert about[0]["meta::modified"] == "2020-01-02"
    assert [each.get("comment::depth") for each in about if "comment::id" in each] == ["1", "2"]


def test_vrt(corpus):
    text = etree.fromstring(exported(corpus, "vrt"))
    assert [s.text.split()[0] for s in text.findall("quote/p/s")] == ["Fremde", "Noch"]
    assert text.xpath("comment[quote][@by_author='true']/@addressee") == [FIRST]


def test_nosketch_gets_text_without_entities(corpus, tmp_path):
    export_corpus(corpus, "vrt", tmp_path / "it's.vrt")
    configuration = (tmp_path / "it's.vrt.manatee").read_text()
    assert 'LANGUAGE "German"' in configuration and "ATTRIBUTE lc {" in configuration
    command = re.search(r'^VERTICAL "\|([^"]*)"$', configuration, re.M)[1]
    vertical = subprocess.check_output(command, shell=True, cwd=tmp_path, encoding="utf-8")
    assert r'title="Tom & \"Jerry\" \\"' in vertical
    assert "&amp;" not in vertical and "\n<3" in vertical
    assert vertical.count("\n<s>\n") == vertical.count("\n</s>\n")


def test_tei(corpus, tmp_path):
    export_corpus(corpus, "tei", tmp_path / "out")
    (file,) = tmp_path.glob("out/*.xml")
    _, first, reply, like = etree.parse(file).iter("{*}post")
    assert first.get("replyTo") == like.get("replyTo") == f"#{POST.id}.p"
    assert [reply.get(name) for name in ("subtype", "indentLevel", "corresp")] == [
        "byAuthor", "2", f"#{POST.id}.c1",
    ]  # fmt: skip
    assert like.get("type") == "reaction"
    flux("validate", file)


def test_listings_are_kept_and_marked(tmp_path):
    listing = Node("pre", ("print(x)",))
    corpus = corpus_of(tmp_path, [post(1, body=(*body("Es geht."), listing))])
    text = etree.fromstring(exported(corpus, "vrt"))
    assert [s.text.split() for s in text.findall("code/p/s")] == [["print", "(", "x", ")"]]
    tokens = [token for each in conllu.parse(exported(corpus, "conllu")) for token in each]
    assert "".join(each["form"] for each in tokens if "Code" in (each["misc"] or ())) == "print(x)"
    export_corpus(corpus, "parquet", tmp_path / "out.parquet")
    tables = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    for row in (*records(corpus), *rows(exported(corpus, "csv")), *tables):
        assert quotations(row["text"], row["listings"]) == ["print(x)"]
