import shutil
from dataclasses import replace

import conllu
import pytest

import flux
from flux import Selection, UsageError
from flux.corpus.publication import prepare_snapshot
from flux.corpus.texts import annotation
from flux.engine import Engine
from flux.pipeline.outputs import publish
from flux.progress import silent
from flux.search.part_tags import annotate_parts
from flux.search.table_files import read_table
from flux.text.taggers import installed_models
from tests.cluster import dask_cluster
from tests.flux.corpus.stored import put
from tests.flux.export.corpora import GARDEN, comment, corpus_of, exported, post
from tests.support import ROOT, require

WALK = post(
    1,
    "Die Kinder gingen nach Hause. Wir gehen & singen.",
    author="Annegret Quell",
    comments=(comment(1, "Annegret went home", language="en"), comment(2)),
)
POSTS = [WALK, post(2, "Sie geht."), post(3, "zzz", blog=GARDEN, language="xh")]
GOING = ["gingen", "gehen", "geht"]


@pytest.fixture
def corpus(tmp_path):
    corpus = corpus_of(tmp_path / "corpus", POSTS)
    assert flux.annotate_corpus(corpus) == 5
    return corpus


@pytest.fixture
def model(monkeypatch):
    folder = ROOT / ".venv/spacy-model"
    require(folder.exists(), "spaCy's German model is missing: see install_spacy_model in .ci/run")
    monkeypatch.syspath_prepend(folder)


def test_a_model_is_found_that_was_installed_after_spacy_was_loaded(request):
    pytest.importorskip("spacy")
    request.getfixturevalue("model")
    assert installed_models()["de"] == "de_core_news_sm"


def found(corpus, query, **options):
    return [hit.match for hit in flux.search_corpus(corpus, query, cql=True, **options)]


def test_lemmas_in_the_language_of_each_text(corpus):
    assert found(corpus, '[lemma="gehen|go"]') == ["gingen", "gehen", "went", "geht"]
    rows = flux.count_corpus(corpus, '[lemma="g.*n"]', cql=True, by="lemma")
    assert [(row["lemma"], row["hits"]) for row in rows] == [("gehen", 3)]
    assert "| simplemma | 2" in (corpus.path / "datasheet.md").read_text("utf-8")


def test_a_missing_attribute_says_how_to_get_it(corpus):
    with pytest.raises(UsageError, match=r"no pos yet.*flux annotate .* --tagger spacy"):
        found(corpus, '"nowhere" [pos="NOUN"]')


def test_lemmas_need_no_annotation_and_follow_the_language(tmp_path):
    posts = [post(1, "Er war da, sie Ging."), post(2, "The war has gone on.", language="en")]
    corpus = corpus_of(tmp_path, posts)
    assert found(corpus, '[lemma="sein"]') == found(corpus, '[lemma="war"]') == ["war"]
    rows = flux.count_corpus(corpus, "war", by="lemma")
    assert [(row["lemma"], row["hits"]) for row in rows] == [("sein", 1), ("war", 1)]


def test_a_query_warns_of_the_texts_that_have_no_tags(corpus, caplog):
    caplog.clear()
    found(corpus, '[lemma="zzz"]', selection=Selection(lang="de"))
    assert found(corpus, '"zzz"') == ["zzz"]
    assert not caplog.messages
    assert found(corpus, '[lemma="zzz"]') == ["zzz"]
    assert "without lemma" in caplog.text and "1 (xh: 1)" in caplog.text


def test_only_new_texts_are_tagged(corpus):
    more = replace(WALK, comments=(comment(9, "Er ging."), *WALK.comments))
    snapshot = prepare_snapshot(put(corpus, [more, POSTS[1]]), Engine())
    assert annotate_parts(snapshot, annotation.Annotation.of(corpus.path), Engine(), silent) == 1
    publish(corpus, Engine(), silent)
    assert found(corpus, '[lemma="gehen"]') == ["gingen", "gehen", "ging", "geht"]


def test_a_run_keeps_the_annotation_up_and_leaves_nothing_of_a_removed_post(corpus):
    publish(put(corpus, [post(7, "Zebras liefen")]), Engine(), silent)
    tables = [read_table(path, "lemma.lexicon") for path in corpus.path.glob("cache/*.tags")]
    assert {v for table in tables for v in table["value"].to_pylist()} == {"Zebra", "laufen", "zzz"}


def test_lost_tags_are_made_again_but_never_by_another_version(model, corpus, monkeypatch):
    def lose():
        shutil.rmtree(corpus.path / "search")
        for path in corpus.path.glob("cache/*.tags"):
            path.write_bytes(path.read_bytes().replace(b"\0", b"\1"))

    flux.annotate_corpus(corpus, "spacy")
    lose()
    assert found(corpus, '[pos="DET"]') == ["Die"]
    monkeypatch.setattr(annotation, "tagger_versions", lambda models: {"simplemma": "99"})
    assert found(corpus, '[pos="DET"]') == ["Die"]
    assert "gingen\tgehen\tVERB\n" in exported(corpus, "vrt")
    lose()
    assert found(corpus, '"gingen"') == ["gingen"]
    with pytest.raises(flux.CorpusError, match="other versions are installed"):
        found(corpus, '[lemma="gehen"]')
    assert flux.annotate_corpus(corpus) == 5
    assert found(corpus, '[pos="DET"]') == ["Die"]
    assert len(list(corpus.path.glob("cache/*.tags"))) == 2


def test_a_pseudonymised_export_leaks_no_name_through_a_lemma(corpus):
    vertical = exported(corpus, "vrt", pseudonymise=True)
    assert "went\tgo\n" in vertical and "annegret" not in vertical.lower()


def test_dask_can_annotate(tmp_path):
    with dask_cluster(1) as cluster:
        corpus = corpus_of(tmp_path, [post(1, "went", language="en")])
        assert flux.annotate_corpus(corpus, scheduler=cluster.address) == 1
    assert found(corpus, '[lemma="go"]') == ["went"]


def test_spacy_fills_queries_and_exports(run, model, corpus, tmp_path):
    said = run("annotate", corpus.path, "--tagger", "spacy").stderr
    assert "without pos" in said and "en: 1" in said
    assert found(corpus, '[pos="DET"] [pos="NOUN" & lemma="Kind"]') == ["Die Kinder"]
    assert flux.annotate_corpus(corpus) == 0
    assert "de_core_news_sm (for de) | 3.8" in (corpus.path / "datasheet.md").read_text("utf-8")

    tokens = [token for each in conllu.parse(exported(corpus, "conllu")) for token in each]
    tags = {token["form"]: (token["lemma"], token["upos"]) for token in tokens}
    assert [tags[word] for word in ("Kinder", ".", "went")] == [
        ("Kind", "NOUN"),
        (".", "PUNCT"),
        ("go", "_"),
    ]
    flux.export_corpus(corpus, "vrt", tmp_path / "c.vrt")
    assert "\nKinder\tKind\tNOUN\n" in (tmp_path / "c.vrt").read_text("utf-8")
    assert "-P lemma -P pos -S" in (tmp_path / "c.vrt.cwb.sh").read_text()
    assert "word\nATTRIBUTE lemma\nATTRIBUTE pos\n" in (tmp_path / "c.vrt.manatee").read_text()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--model de_core_news_sm", "LANG=NAME"),
        ("--model de=de_nothing", "spacy download"),
        ("--tagger simplemma --model de=x", "takes no --model"),
    ],
)
def test_a_wrong_call_changes_nothing(run, corpus, options, complaint):
    assert complaint in run("annotate", corpus.path, *options.split(), expect=2).stderr
    assert found(corpus, '[lemma="gehen"]') == GOING
