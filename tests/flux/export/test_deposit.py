import json
import re
import shutil
import subprocess
from dataclasses import replace

import bagit
import pytest
import yaml
from datacite import schema45
from lxml import etree

import flux
from flux import Corpus, Selection, Settings, UsageError
from flux.corpus.decisions import Decision, write_decisions
from flux.export.manifest import read_manifest
from flux.pipeline.recipe import read_recipe
from flux.report.citation import CorpusLicence
from flux.text.tokens import count_tokens
from tei.validate import validate
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.corpus.stored import store
from tests.flux.export.corpora import GARDEN, MORNING, POSTS, RIVER, corpus_of, post
from tests.support import ROOT, program, require, shared

CC = "https://creativecommons.org/licenses"
ORCID = "0000-0002-1825-0097"  # ORCID's own example
CITED = {
    "name": 'Flüsse: <a> & "b" #1',
    "creators": (f"Carberry, Josiah; {ORCID}; Brown & Co", "no", "Mononym; Institute"),
    "corpus_version": "1.10",
    "description": "First line: yes\n- second\u2028line 🌊",
    "corpus_licence": "CC BY-SA 4.0",
}
LICENSED = [post(5, "Frei", licence=f"{CC}/by/4.0/"), post(6, "Halb", licence=f"{CC}/by-nc/4.0/")]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), POSTS + LICENSED, **CITED)


def deposited(corpus, folder, **options):
    flux.export_corpus(corpus, "deposit", folder, **options)
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.name: path.read_bytes().decode() for path in files}


def test_outside_validators_accept_it(corpus, tmp_path):
    cffconvert = shutil.which("cffconvert", path=ROOT / ".venv/cffconvert/bin")
    cffconvert = cffconvert or shutil.which("cffconvert")
    require(cffconvert, "cffconvert is missing: install it as .ci/run does")
    bare = corpus_of(tmp_path / "bare", POSTS)
    other = corpus_of(tmp_path / "other", POSTS, corpus_licence="https://example.org/terms")
    bags = [tmp_path / f"bag{number}" for number in range(3)]
    for each, bag in zip((corpus, bare, other), bags, strict=True):
        files = deposited(each, bag)
        bagit.Bag(str(bag)).validate()
        subprocess.run([cffconvert, "--validate", "-i", bag / "data/CITATION.cff"], check=True)
        schema45.validator.validate(json.loads(files["datacite.json"]))
        assert validate(files["corpus.xml"].encode()) == []
    documents = [bag / "data/corpus.xml" for bag in bags]
    subprocess.run([program("jing", "jing"), shared("tei/tei_all.rng"), *documents], check=True)


def test_every_file_credits_the_same_makers(corpus, tmp_path):
    files = deposited(corpus, tmp_path / "bag")
    cff, datacite = yaml.safe_load(files["CITATION.cff"]), json.loads(files["datacite.json"])
    header, orcid = etree.fromstring(files["corpus.xml"].encode())[0], f"https://orcid.org/{ORCID}"

    names = {"family-names": "Carberry", "given-names": "Josiah"}
    assert cff["authors"] == [
        names | {"orcid": orcid, "affiliation": "Brown & Co"},
        {"name": "no"},
        {"family-names": "Mononym", "affiliation": "Institute"},
    ]
    assert (cff["title"], cff["abstract"]) == (CITED["name"], CITED["description"])
    assert cff["version"] == datacite["version"] == header.findtext(".//{*}edition") == "1.10"
    assert cff["license"] == datacite["rightsList"][0]["rightsIdentifier"] == "CC-BY-SA-4.0"
    assert datacite["creators"][0]["nameIdentifiers"][0]["nameIdentifier"] == orcid
    assert header.findtext(".//{*}author/{*}idno") == orcid
    assert "Carberry, Josiah; no; Mononym (2026). Flüsse" in files["datasheet.md"]


def test_it_describes_only_what_it_holds(corpus, tmp_path):
    files = deposited(corpus, tmp_path / "bag", selection=Selection(blog=GARDEN))
    for fact in ("| Blogs | 1 |", "| Posts | 1 |", "| Comments | 0 |", "| 2019 to 2019 |", GARDEN):
        assert fact in files["datasheet.md"]
    assert not [name for name, text in files.items() if RIVER in text or "German" in text]
    assert read_manifest(tmp_path / "bag/data/manifest.jsonl").blogs() == [GARDEN]
    files = deposited(corpus, tmp_path / "bag", selection=Selection(kind="post"))
    assert "| Comments | 0 |" in files["datasheet.md"]


def test_the_same_corpus_gives_the_same_bytes(corpus, tmp_path):
    first = deposited(corpus, tmp_path / "a", pseudonymise=True)
    moved = shutil.copytree(corpus.path, tmp_path / "moved")
    assert deposited(moved, tmp_path / "b", pseudonymise=True) == first


def test_pseudonyms_hold_in_every_file(tmp_path):
    settings = Settings(contact="benedikt@example.org")
    corpus = Corpus.create(tmp_path / "corpus", settings, sources=["/home/annegret-export.xml"])
    on_post = {"scope": "post", "target": MORNING.id, "url": MORNING.url, "blog": "fluss.example"}
    fix = Decision(action="set", field="title", value="Neu", why="Benedikt asked", **on_post)
    write_decisions(corpus.path, [fix])
    store(corpus, [replace(MORNING, blog_title="Annegrets Blog")])
    flux.define_subcorpus(corpus, "hers", Selection(author="Annegret Quell"))
    selection = Selection(subcorpus="hers", where="author!=Benedikt")

    files = deposited(corpus, tmp_path / "bag", selection=selection, pseudonymise=True)
    assert not re.findall("(?i)annegret|quell|benedikt", "".join(files.values()))
    assert "| title | 1 |" in files["datasheet.md"]
    posts = etree.fromstring(files["corpus.xml"].encode()).iter("{*}post")
    tokens = sum(count_tokens("".join(each.itertext())) for each in posts)
    assert f"| Tokens | {tokens} |" in files["datasheet.md"]


def test_the_command_counts_texts_without_an_open_licence_first(corpus, run, tmp_path):
    said = run("export", corpus.path, "--format", "deposit", "-o", tmp_path / "bag").stderr
    assert re.match(
        r"flux: 4 of 5 texts have no open licence.* 1 have .* NC or ND.* 2 in all", said
    )
    arguments = ("export", corpus.path, "--format", "deposit", "-o", tmp_path / "b", "--dropped")
    assert "kept posts only" in run(*arguments, expect=2).stderr


def test_a_damaged_corpus_gives_no_deposit(tmp_path):
    corpus = corpus_of(tmp_path / "corpus", POSTS)
    next(corpus.path.glob("published/*.records")).unlink()
    with pytest.raises(flux.CorpusError):
        flux.export_corpus(corpus, "deposit", tmp_path / "bag")
    assert not (tmp_path / "bag").exists()


@pytest.mark.parametrize(
    "creator",
    ["", f"A, B; {ORCID[:-1]}8", "A, B; 0000-0002", ORCID, "A, B; C, D; E, F", "A\x1b[0m"],
)
def test_a_bad_creator_is_refused(creator):
    with pytest.raises(UsageError):
        Settings(creators=creator)


@pytest.mark.parametrize(
    ("written", "spdx"),
    [
        ("by-nc", "CC-BY-NC-4.0"),
        (f"{CC}/by-sa/3.0/deed.de", "CC-BY-SA-3.0"),
        (f"{CC}/by-sa/3.0/de/", None),
        ("CC0", "CC0-1.0"),
        ("CC BY 5.0", None),
        ("CLARIN ACA+BY", None),
    ],
)
def test_only_a_known_licence_gets_an_identifier(written, spdx):
    licence = CorpusLicence.parse(written)
    assert licence.spdx == spdx
    assert spdx or licence.name == written


def test_options_and_recipes_set_the_citation(run, tmp_path):
    corpus = corpus_of(tmp_path / "corpus", [])
    options = ("--creator", "A, B", "--creator", "C", "--corpus-version", "2", "--description", "D")
    run("build", "-o", corpus.path, *options, "--corpus-licence", "CC0", expect=1)  # it is empty
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        'sources = "a.txt"\ncreators = ["A, B", "C"]\n'
        'corpus_version = "2"\ndescription = "D"\ncorpus_licence = "CC0"'
    )
    expected = Settings(
        creators=("A, B", "C"), corpus_version="2", description="D", corpus_licence="CC0"
    )
    assert Corpus(corpus.path).settings == read_recipe(recipe).settings == expected
