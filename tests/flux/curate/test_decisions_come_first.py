"""No later stage, lost file or merge undoes a decision, and none outranks an author."""

import shutil
from dataclasses import replace

import pytest

import flux
from extract.model import Drop
from flux.clean.verdicts import select
from flux.corpus.decisions import Decision
from flux.curate.merging import decisions_to_add
from flux.engine import Engine
from flux.pipeline import finishing
from tei.validate import validate
from tests.flux.clean.made_up import prose
from tests.flux.corpus.stored import published, put
from tests.flux.pipeline.builds import build, by_title
from tests.flux.pipeline.living_blog import living_blog
from tests.flux.report.corpora import comment, corpus_of, post

A, B = "https://a.example/", "https://b.example/"
CC_BY = "https://creativecommons.org/licenses/by/4.0/"


@pytest.fixture
def selected(tmp_path, monkeypatch):
    """Makes a corpus whose posts have no captures, so they are selected but not extracted."""
    monkeypatch.setattr(finishing, "extract_and_select", select)

    def make(*posts, **settings):
        select(corpus := corpus_of(tmp_path / "corpus", posts, **settings), Engine())
        published(corpus)
        return corpus

    return make


def drops(corpus):
    return {each.id: each.drop for each in corpus.posts(dropped=True)}


def test_an_excluded_scraper_is_nobodys_original(selected):
    corpus = selected(post(A, prose(1), id="da", date="2010"), post(B, prose(1), id="db"))
    flux.curate_corpus(corpus, "exclude", A)
    assert drops(corpus) == {"da": "excluded", "db": None}
    flux.curate_corpus(corpus, "undo", A)
    assert drops(corpus) == {"da": None, "db": "duplicate"}


def test_a_corrected_date_decides_which_post_is_the_original(selected):
    corpus = selected(post(A, prose(1), id="da", date="2010"), post(B, prose(1), id="db"))
    flux.curate_corpus(corpus, "set", "da", {"date": "2021"})
    assert drops(corpus) == {"da": "duplicate", "db": None}


@pytest.mark.parametrize(
    ("settings", "fault", "correction", "verdict"),
    [
        ({}, {"date": None}, {"date": "2014-05-03"}, "undated"),
        ({"lang": ["en"]}, {"language": "fy"}, {"language": "en"}, "language"),
        ({"licence": ["by"]}, {}, {"licence": CC_BY}, "licence"),
    ],
)
def test_the_filters_see_corrections(selected, settings, fault, correction, verdict):
    corpus = selected(post(A, prose(1), id="da", **fault), **settings)
    flux.curate_corpus(corpus, "set", "da", correction)
    assert drops(corpus) == {"da": None}
    flux.curate_corpus(corpus, "undo", "da")
    assert drops(corpus) == {"da": verdict}


def test_an_excluded_comment_does_not_keep_a_short_post(selected):
    corpus = selected(post(id="da", comments=(comment(prose(1), id=1),)), keep_threads=True)
    flux.curate_corpus(corpus, "exclude", "da_c1")
    assert drops(corpus) == {"da": "short"}


def test_an_excluded_post_frees_its_place_in_a_sample(selected):
    corpus = selected(*(post(A, prose(n), id=f"d{n}") for n in range(6)), sample=3)
    first, *others = (each.id for each in corpus.posts())
    flux.curate_corpus(corpus, "exclude", first)
    kept = {each.id for each in corpus.posts()}
    assert len(kept) == 3
    assert kept > set(others)


@pytest.mark.parametrize("target", [A, "da"])
@pytest.mark.parametrize("flaw", [None, Drop.TRUNCATED])
@pytest.mark.parametrize("wish", [{"gone": True}, {"tdm_reserved": True}])
def test_an_earlier_keep_does_not_outrank_the_author(selected, target, flaw, wish):
    corpus = selected(short := post(A, id="da", drop=flaw))
    flux.curate_corpus(corpus, "keep", target)
    assert drops(corpus) == {"da": flaw if target == A else None}
    select(put(corpus, [replace(short, **wish)]), Engine())
    assert list(published(corpus).posts()) == []


def test_the_report_quotes_no_withdrawn_post_that_is_dropped_for_another_reason(selected):
    corpus = selected(
        post(A, "Heron", id="da"),
        post(B, "Kestrel", id="db", drop=Drop.TRUNCATED, gone=True),
        post(B, "Osprey", id="dc", drop=Drop.REBLOG, tdm_reserved=True),
        post(B, "Plover", id="dd"),
    )
    flux.curate_corpus(corpus, "exclude", A)
    samples = (corpus.path / "report/samples.csv").read_text(encoding="utf-8")
    assert [bird for bird in ("Heron", "Kestrel", "Osprey", "Plover") if bird in samples] == [
        "Plover"
    ]


@pytest.mark.parametrize(
    ("where", "staying"),
    [
        (["author!=Xaver"], {"Yours", "Linked"}),
        (["type=post", "type=comment"], {"Mine", "Yours"}),
        (["kind=post"], set()),
    ],
)
def test_comments_that_a_filter_holds_back_leave_their_posts(tmp_path, where, staying):
    thread = (
        comment("Mine", id=1, author="Xaver"),
        comment("Yours", id=2, author="Bo", parent=1, addressee=1),
        comment("Linked", id=3, type="pingback"),
    )
    corpus = corpus_of(tmp_path / "corpus", [post(A, prose(1), comments=thread)])
    for format in ("jsonl", "csv", "vrt", "conllu", "txt", "tei"):
        (folder := tmp_path / format).mkdir()
        flux.export_corpus(corpus, format, folder / "out", selection=flux.Selection(where=where))
        text = "".join(file.read_text("utf-8") for file in folder.rglob("*") if file.is_file())
        assert {word for word in ("Mine", "Yours", "Linked") if word in text} == staying
    (file,) = folder.rglob("*.xml")
    assert validate(file.read_bytes()) == []


@pytest.fixture(scope="module")
def curated(tmp_path_factory):
    with living_blog(3) as blog:
        build(blog.url, folder := tmp_path_factory.mktemp("curated"))
    flux.curate_corpus(folder, "set", blog.link(1), {"title": "Mended"})
    flux.curate_corpus(folder, "exclude", blog.link(2))
    return folder


@pytest.mark.parametrize("left", [None, 0, 1, 1.5])
def test_lost_decisions_stop_a_run_until_a_repair_restores_them(curated, tmp_path, left):
    file = shutil.copytree(curated, corpus := tmp_path / "corpus") / "curation.jsonl"
    content = file.read_bytes()
    if left is None:
        file.unlink()
    else:
        file.write_bytes(content[: int(left * (content.index(b"\n") + 1))])
    with pytest.raises(flux.CorpusError, match=r"curation\.jsonl"):
        build([], corpus)
    assert [finding.file for finding in flux.check_corpus(corpus)] == ["curation.jsonl"]
    assert flux.check_corpus(corpus, repair=True) == []
    assert file.read_bytes() == content


def test_decisions_that_are_lost_with_their_copy_are_given_up_only_on_request(curated, tmp_path):
    corpus = shutil.copytree(curated, tmp_path / "corpus")
    for file in corpus.rglob("curation.jsonl"):
        file.unlink()
    assert flux.check_corpus(corpus, repair=True)
    with pytest.raises(flux.CorpusError, match="lost decisions"):
        build(corpus, tmp_path / "merged")
    assert flux.check_corpus(corpus, repair=True, discard=True) == []
    build([], corpus)
    assert len(by_title(corpus)) == 3


def test_decisions_go_along_in_a_merge_and_only_once(curated, tmp_path):
    build(curated, tmp_path)
    assert by_title(tmp_path).keys() == {"Mended", "Post 3"}
    flux.curate_corpus(tmp_path, "undo", by_title(tmp_path)["Mended"]["id"])
    build(curated, tmp_path)
    assert by_title(tmp_path).keys() == {"Post 1", "Post 3"}


@pytest.mark.parametrize(
    ("own", "others", "added"),
    [
        ("keep post", "exclude post", ["exclude post"]),
        ("exclude post", "keep post", []),
        ("exclude blog", "keep post", []),
        ("keep post", "exclude blog", ["exclude blog", "exclude post"]),
        ("exclude post", "undo post", []),
    ],
)
def test_in_a_merge_an_exclusion_stands(own, others, added):
    def decision(words):
        action, scope = words.split()
        target = "da" if scope == "post" else "a.example"
        return Decision(action=action, scope=scope, target=target, url=A, blog="a.example")

    found = decisions_to_add([decision(own)], [decision(others)])
    assert [f"{each.action} {each.scope}" for each in found] == added


def test_a_confirmed_doubt_comes_back_when_its_value_changes(tmp_path):
    def edit(text, year):
        blog.add_post(1, text)
        blog.posts[1] |= dict.fromkeys(("modified", "modified_gmt"), f"{year}-01-01T10:00:00")
        flux.update_corpus(tmp_path, full=True)
        return by_title(tmp_path)["Post 1"]["doubts"]

    with living_blog(1) as blog:
        build(blog.url, tmp_path)
        assert edit("A br\ufffdken word.", 2016) == ("encoding",)
        flux.curate_corpus(tmp_path, "set", blog.link(1), {"confirmed": "encoding"})
        assert edit("A br\ufffdken word.", 2017) == ()
        assert edit("An\ufffdther one.", 2018) == ("encoding",)
