"""A deposit opens as a corpus, counts as its selection did, and carries a study."""

import json
import shutil

import httpx
import pytest

import flux
from flux import CorpusError, Selection, UsageError
from flux.corpus.labels import checked_name
from flux.export.destination import checksum
from flux.study.study_file import read_study, write_study
from flux.web.server import serving
from tei.validate import validate
from tests.flux.cli.in_process import run_fixture  # noqa: F401

COLUMNS = (
    "year", "kind", "blog", "language", "tag", "author", "parent", "depth", "comment_count",
    "writer", "role", "reply_to_role", "reply_minutes", "newcomer", "addressee", "word",
    "posts_a_month",
)  # fmt: skip
STUDY = """
[[question]]
name = "and"
command = "count"
query = "und"
by = ["year"]

[[question]]
name = "lines"
command = "search"
query = "und"
subcorpus = "talk"
"""


@pytest.fixture(scope="module")
def corpus(demo_folder, tmp_path_factory):
    copy = shutil.copytree(demo_folder, tmp_path_factory.mktemp("source") / "corpus")
    flux.define_subcorpus(copy, "talk", Selection(kind="comment"))
    return copy


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    (path := tmp_path_factory.mktemp("study") / "study.toml").write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def made(corpus, study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("made") / "deposit"
    flux.export_corpus(corpus, "deposit", folder, study=study)
    return folder


@pytest.fixture
def deposit(made, tmp_path):
    return shutil.copytree(made, tmp_path / "deposit")


def exported(corpus, path, **options):
    flux.export_corpus(corpus, "jsonl", path, split_comments=True, **options)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(
    "selection",
    [Selection(lang="de"), Selection(where="role=owner"), Selection(where="newcomer=false")],
    ids=Selection.described,
)
def test_it_counts_as_its_selection_did(corpus, tmp_path, selection):
    flux.export_corpus(corpus, "deposit", deposit := tmp_path / "deposit", selection=selection)
    for by in COLUMNS:
        expected = flux.count_corpus(corpus, by=by, selection=selection)
        assert expected
        assert flux.count_corpus(deposit, by=by) == expected, by
    texts = exported(corpus, tmp_path / "a.jsonl", selection=selection)
    assert exported(deposit, tmp_path / "b.jsonl") == texts
    assert flux.take_census(deposit).kept == sum(text["kind"] == "post" for text in texts)
    assert validate((deposit / "data/corpus.xml").read_bytes()) == []


def test_it_has_no_word_of_a_post_whose_comments_alone_are_selected(corpus, tmp_path):
    flux.export_corpus(corpus, "deposit", tmp_path / "bag", selection=Selection(subcorpus="talk"))
    content = "".join(path.read_text("utf-8") for path in (tmp_path / "bag/data").iterdir())
    openings = [post.text[:30] for post in flux.Corpus(corpus).posts() if post.comments]
    assert openings
    assert not [opening for opening in openings if opening in content]
    citation = flux.cite_corpus(corpus, Selection(subcorpus="talk"))
    assert "subcorpus talk (kind: comment)" in citation
    assert flux.cite_corpus(tmp_path / "bag") == citation != flux.cite_corpus(corpus)


def test_nothing_is_written_into_it(deposit, run, tmp_path):
    before = checksum(deposit)
    for command in (
        ("search", "und"), ("count", "--by", "lemma"), ("collocations", "und"), ("status",),
        ("keywords", "--kind", "comment"), ("new-words", "--since", "2015"), ("status", "--blogs"),
        ("report",), ("report", "--subcorpus", "talk"), ("subcorpus",), ("cite",), ("validate",),
        ("export", "--pseudonymise"), ("check",), ("study", "-o", tmp_path / "tables"),
    ):  # fmt: skip
        result = run(command[0], deposit, *command[1:])
        assert result.stdout or result.stderr, command
    blog = next(flux.Corpus(deposit).posts()).blog
    for command in (
        ("update", deposit), ("build", "-o", deposit), ("remove", deposit, blog),
        ("curate", deposit, "exclude", blog), ("annotate", deposit), ("check", deposit, "--repair"),
        ("subcorpus", deposit, "new", "--lang", "de"), ("export", deposit, "-o", deposit / "x.csv"),
        ("study", deposit, "-o", deposit / "data/results"),
    ):  # fmt: skip
        assert "never changes" in run(*command, expect=2).stderr, command
    with pytest.raises(UsageError, match="never changes"):
        flux.draw_audit(deposit, tmp_path / "audit")
    assert "manifest.jsonl" in run("build", deposit, "-o", tmp_path / "new", expect=2).stderr
    with serving(deposit, 0) as address, httpx.Client(trust_env=False, timeout=60) as client:
        start = client.get(address, follow_redirects=True)
        for page in ("/", "/blogs", "/search?q=und", "/report/index.html"):
            assert client.get(start.url.join(page)).status_code == 200, page
    assert checksum(deposit) == before


def test_the_deposited_tables_are_those_of_the_corpus(corpus, study, deposit, run, tmp_path):
    files = flux.run_study(corpus, study, tmp_path / "tables")
    assert [file.name for file in files] == ["and.svg", "and.tsv", "lines.tsv"]
    for file in files:
        assert file.read_bytes() == (deposit / "data/results" / file.name).read_bytes()
    assert files[1].read_text("utf-8") == run("count", corpus, "und", "--by", "year").stdout
    assert flux.verify_study(deposit) == [("and", None), ("lines", None)]


def test_any_change_fails_the_verification(deposit, run):
    def changed(name, old, new):
        content = (path := deposit / "data" / name).read_bytes()
        assert old in content
        path.write_bytes(content.replace(old, new, 1))
        result = run("study", deposit, "--verify", expect=1)
        assert [finding.file for finding in flux.check_corpus(deposit)] == [f"data/{name}"]
        path.write_bytes(content)
        return result.stdout + result.stderr

    assert "and\tdiffers\tline 2 was" in changed("results/and.tsv", b"\n20", b"\n19")
    assert "does not match its checksum" in changed("posts.jsonl", b" und ", b" oder ")
    assert "not as it was made" in changed("corpus.xml", b" und ", b" oder ")


def test_the_cache_follows_the_deposits(deposit, made, deposit_cache):
    flux.count_corpus(deposit, "und")
    (posts := deposit / "data/posts.jsonl").write_bytes(posts.read_bytes()[:-1])
    with pytest.raises(CorpusError, match="damaged"):
        flux.count_corpus(deposit, "und")
    shutil.rmtree(deposit)
    flux.count_corpus(made, "und")
    origins = [path.read_text() for path in deposit_cache.glob("*/origin")]
    assert str(made / "data") in origins
    assert str(deposit / "data") not in origins


def test_a_name_in_a_study_stops_a_pseudonymised_deposit(corpus, tmp_path):
    (study := tmp_path / "study.toml").write_text(STUDY + 'author = "Anna"')
    with pytest.raises(UsageError, match="'lines' filters by a writer's name"):
        flux.export_corpus(corpus, "deposit", tmp_path / "bag", study=study, pseudonymise=True)
    assert not (tmp_path / "bag").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"lines"', '"AND"', "question 2: An earlier question"),
        ('"lines"', '"../lines"', "question 2: It needs a name"),
        ('"search"', '"serach"', "question 2: .*search"),
        ("subcorpus =", "subcorpos =", "question 2: .*subcorpus"),
        ('"talk"', '"tlak"', "'lines': There is no subcorpus"),
        ("[[question]]", "[question]", "not valid TOML"),
        ("[[question]]\n", "", "outside any question"),
    ],
)
def test_a_wrong_study_writes_nothing(corpus, tmp_path, old, new, message):
    (study := tmp_path / "study.toml").write_text(STUDY.replace(old, new, 1))
    with pytest.raises(UsageError, match=message):
        flux.run_study(corpus, study, tmp_path / "tables")
    assert not list(tmp_path.glob("tables/*"))


def test_a_study_is_written_as_it_was_read(study, tmp_path):
    write_study(tmp_path / "copy.toml", read_study(study))
    assert read_study(tmp_path / "copy.toml") == read_study(study)


@pytest.mark.parametrize("name", ["cafe\u0301", "हिंदी", "น้ำ"])
def test_a_name_may_have_vowel_signs_and_accents(corpus, tmp_path, name):
    copy = shutil.copytree(corpus, tmp_path / "corpus")
    flux.define_subcorpus(copy, name, Selection(kind="post"))
    question = f'[[question]]\nname = "{name}"\ncommand = "count"\nsubcorpus = "{name}"\n'
    (study := tmp_path / "study.toml").write_text(question, "utf-8")
    flux.run_study(copy, study, tmp_path / "tables")
    assert (tmp_path / "tables" / f"{name}.tsv").exists()
    assert len(checked_name(name, "scheme")) >= 3
