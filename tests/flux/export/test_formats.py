import csv
import io
import json
import os
import subprocess

import conllu
import pyarrow.csv
import pyarrow.parquet
import pytest
from lxml import etree

from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from flux.export.formats import FORMATS, export_corpus
from tests.flux.export.corpora import (
    MORNING,
    POSTS,
    ROSES,
    SHORT,
    UNDATED,
    comment,
    corpus_of,
    exported,
    post,
    records,
)
from tests.support import flux, program, shared

FIRST, REPLY = f"{MORNING.id}_c7", f"{MORNING.id}_c8"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), POSTS)


def by_id(rows):
    return {row["id"]: row for row in rows}


def vertical(text):
    return etree.fromstring(f"<corpus>{text}</corpus>")


def test_jsonl_has_a_line_for_each_kept_post(corpus):
    found = by_id(records(corpus))
    assert found.keys() == {MORNING.id, ROSES.id, UNDATED.id}
    assert found[MORNING.id]["text"] == MORNING.text
    assert [c["parent"] for c in found[MORNING.id]["comments"]] == [None, 7]


def test_dropped_posts_come_on_request_with_their_reason(corpus):
    assert by_id(records(corpus, dropped=True))[SHORT.id]["drop"] == "short"


def test_split_comments_point_to_what_they_answer(corpus):
    found = by_id(records(corpus, split_comments=True))
    assert [found[i]["parent"] for i in (MORNING.id, FIRST, REPLY)] == [None, MORNING.id, FIRST]
    assert found[FIRST]["url"] == f"{MORNING.url}#comment-7"
    assert (found[FIRST]["year"], found[FIRST]["text"]) == (2016, "Lovely, Annegret!")


def test_comments_without_a_number_of_their_own_get_distinct_ids(tmp_path):
    thread = (comment(None, "a"), comment(1, "b", parent=99), comment(1, "c"), comment(None, "d"))
    found = records(corpus_of(tmp_path, [post(1, "x", comments=thread)]), split_comments=True)
    assert len(by_id(found)) == 5
    assert {row["parent"] for row in found[1:]} == {found[0]["id"]}


@pytest.mark.parametrize(
    ("selection", "split", "expected"),
    [
        (Selection(since=2015), False, {ROSES.id}),
        (Selection(since=2015), True, {ROSES.id, FIRST, REPLY}),
        (Selection(until=2014), False, {MORNING.id}),
        (Selection(lang=("en-GB",)), True, {ROSES.id, FIRST}),
        (Selection(blog=("garden.example",)), False, {ROSES.id}),
        (Selection(blog=("http://garden.example/notes",)), False, {ROSES.id}),
        (Selection(blog=("garden.example/no",)), False, set()),
        (Selection(kind="comment"), False, {FIRST, REPLY}),
    ],
)
def test_selection(corpus, selection, split, expected):
    assert by_id(records(corpus, selection=selection, split_comments=split)).keys() == expected


@pytest.mark.parametrize("format", FORMATS)
def test_posts_alone_hold_no_comments(corpus, format, tmp_path):
    assert export_corpus(corpus, format, tmp_path / "out", selection=Selection(kind="post")) == 3
    if format == "parquet":
        assert pyarrow.parquet.read_table(tmp_path / "out")["comments"].to_pylist() == [[]] * 3
    assert not any(b"Lovely" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_corpus_gives_an_empty_export(format, tmp_path):
    assert export_corpus(corpus_of(tmp_path / "corpus", []), format, tmp_path / "out") == 0
    assert (tmp_path / "out").exists()


def test_pyarrow_reads_csv(corpus):
    table = pyarrow.csv.read_csv(
        io.BytesIO(exported(corpus, "csv").encode()),
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
    )
    found = by_id(table.to_pylist())
    assert found[MORNING.id]["text"] == MORNING.text
    assert found[MORNING.id]["tags"] == "Rhein|früh"
    assert found[MORNING.id]["comments"] == "Lovely, Annegret!\n\n\nDanke, Benedikt. Nebel!"
    assert (found[ROSES.id]["title"], found[ROSES.id]["text"]) == ("-2", f"'{ROSES.text}")


def test_pyarrow_reads_parquet(corpus, tmp_path):
    export_corpus(corpus, "parquet", tmp_path / "out.parquet")
    found = by_id(pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist())
    assert (found[ROSES.id]["text"], found[ROSES.id]["year"]) == (ROSES.text, 2019)
    assert found[MORNING.id]["tags"] == ["Rhein", "früh"]
    assert [(c["parent"], c["text"]) for c in found[MORNING.id]["comments"]] == [
        (MORNING.id, "Lovely, Annegret!"),
        (FIRST, "Danke, Benedikt. Nebel!"),
    ]


def test_parquet_is_written_in_groups(tmp_path):
    corpus = corpus_of(tmp_path / "corpus", [post(n, "x") for n in range(1001)])
    export_corpus(corpus, "parquet", tmp_path / "out")
    about = pyarrow.parquet.read_metadata(tmp_path / "out")
    assert (about.num_rows, about.num_row_groups) == (1001, 2)


@pytest.mark.parametrize(("split", "documents"), [(False, 3), (True, 5)])
def test_the_conllu_package_reads_conllu(corpus, split, documents):
    parsed = conllu.parse(exported(corpus, "conllu", split_comments=split))
    found = {sentence.metadata["sent_id"]: sentence for sentence in parsed}
    assert len(found) == len(parsed)
    assert sum("newdoc id" in sentence.metadata for sentence in parsed) == documents
    assert found[f"{MORNING.id}-1"].metadata["meta::title"] == MORNING.title
    assert found[f"{FIRST}-1"].metadata[f"{'meta' if split else 'comment'}::author"] == "Benedikt"
    assert [(t["form"], t["misc"]) for t in found[f"{FIRST}-1"][:2]] == [
        ("Lovely", {"SpaceAfter": "No"}),
        (",", None),
    ]
    own = [s.metadata["text"] for i, s in found.items() if i.startswith(f"{MORNING.id}-")]
    assert " ".join(own).split() == f"{MORNING.title} {MORNING.text}".split()


def test_somajo_can_tokenise_an_export(corpus):
    parsed = conllu.parse(exported(corpus, "conllu", tokeniser="somajo"))
    assert "<s>" in [token["form"] for sentence in parsed for token in sentence]


def test_vrt_is_xml_with_one_token_or_tag_a_line(corpus):
    written = exported(corpus, "vrt")
    text = vertical(written).find(f"text[@id='{MORNING.id}']")
    assert (text.get("title"), text.get("year")) == (MORNING.title, "2014")
    assert text.findtext("head/s").split() == ["Morgen", "&", '"', "Nebel", '"']
    assert "".join("".join(text.xpath("p/s/text()")).split()) == "".join(MORNING.text.split())
    assert text.xpath("comment/@parent") == [MORNING.id, FIRST]
    assert all(line[0] == "<" or line.split() == [line] for line in written.splitlines())


def test_vrt_keeps_within_the_limits_of_cwb(tmp_path):
    corpus = corpus_of(tmp_path, [post(1, "𐌰" * 2500, author="𐌰" * 2500)])
    text = vertical(exported(corpus, "vrt"))[0]
    assert [len(token) for token in text.findtext("p/s").split()] == [1000, 1000, 500]
    assert len(text.get("author").encode()) < 4096


def test_the_side_files_of_vrt_declare_all_that_it_holds(corpus, tmp_path):
    export_corpus(corpus, "vrt", tmp_path / "2 it's.vrt")
    texts = vertical((tmp_path / "2 it's.vrt").read_text(encoding="utf-8"))
    used = {(element.tag, *element.keys()) for element in texts.iterdescendants()}
    used |= {("quote",), ("code",)}
    for name in ("cwb-encode", "cwb-makeall"):  # neither Debian nor conda-forge has the real ones
        (tmp_path / name).write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {name}.arguments\n')
        (tmp_path / name).chmod(0o700)
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "2 it's.vrt.cwb.sh"], cwd=tmp_path, env=path, check=True)

    arguments = (tmp_path / "cwb-encode.arguments").read_text().splitlines()
    assert (tmp_path / arguments[arguments.index("-f") + 1]).is_file()
    assert {tuple(a.replace(":0", "").split("+")) for a in arguments if ":0" in a} == used
    assert (tmp_path / "cwb-makeall.arguments").read_text().endswith("\nCORPUS_2_IT_S\n")
    configuration = (tmp_path / "2 it's.vrt.manatee").read_text()
    for tag, *names in used:
        block = configuration.split(f"STRUCTURE {tag}")[1].split("STRUCTURE")[0].split()
        assert set(names) <= set(block)
    table = (tmp_path / "2 it's.vrt.cqpweb.tsv").read_text(encoding="utf-8").splitlines()
    assert [row.split("\t")[0] for row in table] == texts.xpath("text/@id")
    assert any(row.startswith(f"{UNDATED.id}\tpost\tunknown\tde\t") for row in table)


def test_txt_has_a_file_for_each_row_of_its_table(corpus, tmp_path):
    export_corpus(corpus, "txt", tmp_path / "out")
    with (tmp_path / "out/metadata.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert {row["filename"] for row in rows} == {f.name for f in tmp_path.glob("out/*.txt")}
    assert (tmp_path / f"out/{MORNING.id}.txt").read_text(encoding="utf-8") == (
        f"{MORNING.title}\n\n{MORNING.text}\n\n\nLovely, Annegret!\n\n\nDanke, Benedikt. Nebel!\n"
    )


def test_jing_accepts_the_tei_corpus_of_each_blog(corpus, tmp_path):
    export_corpus(corpus, "tei", tmp_path / "plain")
    export_corpus(corpus, "tei", tmp_path / "hidden", pseudonymise=True, dropped=True)
    files = sorted(tmp_path.glob("plain/*.xml"))
    assert [f.name.rpartition("-")[0] for f in files] == ["fluss_example", "garden_example_notes"]
    assert [len(etree.parse(f).findall("{*}TEI")) for f in files] == [2, 1]
    jing = [program("jing", "jing"), shared("tei/tei_all.rng"), *tmp_path.glob("*/*.xml")]
    done = subprocess.run(jing, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("xls", {}, "format cannot be 'xls'. Choose from jsonl"),
        ("parquet", {}, "-o FILE"),
        ("txt", {}, "-o FOLDER"),
        ("manifest", {"split_comments": True}, "keeps comments with their post"),
        ("manifest", {"dropped": True}, "Omit --dropped"),
        ("vrt", {"tokeniser": "spacy"}, "tokeniser cannot be"),
    ],
)
def test_wrong_calls(corpus, format, options, message):
    with pytest.raises(UsageError, match=message):
        export_corpus(corpus, format, **options)


def test_the_command_writes_utf8_in_any_locale(corpus):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = flux("export", corpus.path, "--until", "2015", "--lang", "de", env=ascii_only)
    assert json.loads(done.stdout)["text"] == MORNING.text
