import csv
import gzip
import re
import subprocess
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from flux import Corpus
from flux.demo import ARCHIVE
from flux.settings import Settings
from tests.manual import blocks, commands, follow
from tests.support import ROOT, flux, program, shared


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder that it ran in, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, flux("demo", cwd=folder).stdout


def test_the_demo_keeps_and_drops_what_it_should(demo):
    posts = list(Corpus(demo[0] / "flux-demo").posts(dropped=True))
    kept = [post for post in posts if not post.drop]

    assert {post.title: post.drop for post in posts if post.drop and post.drop != "protected"} == {
        "Kurze Pause": "short",
        "Sunday": "short",
        "Gastbeitrag: Immer dieselbe Runde": "duplicate",
        "Reading practice: stale bread": "near_duplicate",
    }
    assert Counter(post.drop for post in posts)["protected"] == 1
    assert Counter((post.blog_title, post.provenance.route, post.language) for post in kept) == {
        ("Uferwege", "api", "de"): 37,
        ("Slow Crumb", "html", "en"): 8,
        ("Tandem am Dienstag", "api", "de"): 3,
        ("Tandem am Dienstag", "api", "en"): 1,
        ("Tandem am Dienstag", "api", "fr"): 2,
    }
    assert {post.blog_title for post in kept if post.licence} == {"Uferwege"}


def test_every_comment_that_was_written_is_in_the_corpus(demo):
    def texts(comments):
        for comment in comments:
            yield re.findall(r"\w+", re.sub("<.*?>", "", comment["html"]))
            yield from texts(comment.get("replies", []))

    blogs = [tomllib.loads(path.read_text("utf-8")) for path in ROOT.glob("scripts/demo_blogs/*")]
    threads = [c for blog in blogs for post in blog["posts"] for c in post.get("comments", [])]
    posts = Corpus(demo[0] / "flux-demo").posts(dropped=True)
    found = [re.findall(r"\w+", comment.text) for post in posts for comment in post.comments]

    assert sorted(found) == sorted(texts(threads))


def test_its_tei_is_valid(demo):
    files = list(demo[0].glob("flux-demo/tei/*/*.xml"))

    assert len(files) == 51
    subprocess.run([program("jing", "jing"), shared("tei/tei_all.rng"), *files], check=True)


def test_the_hints_work(run, monkeypatch, demo):
    folder, printed = demo
    monkeypatch.chdir(folder)
    hints = [line.split()[1:] for line in printed.splitlines() if line.startswith("  flux ")]
    offline = [hint for hint in hints if "flux-demo" in hint and hint[0] != "serve"]

    assert len(offline) == 3
    assert all(run(*hint).stdout for hint in offline)


def test_the_tutorial_finds_a_trend_its_collocates_and_keywords(demo, monkeypatch):
    monkeypatch.chdir(demo[0])
    printed = follow(ROOT / "docs/tutorial.md", only=lambda words: "flux-demo" in words)
    trend, collocates, keywords = (
        list(csv.DictReader(printed[name].splitlines(), delimiter="\t"))
        for name in ("count", "collocations", "keywords")
    )

    def rate(word, years):
        rows = [row for row in trend if row["query"] == word and int(row["year"]) in years]
        return sum(int(row["hits"]) for row in rows) / sum(int(row["tokens"]) for row in rows)

    early, late = range(2014, 2018), range(2021, 2025)
    assert rate("Hitze", late) > 5 * rate("Hitze", early) > 0
    assert rate("Schnee", early) > 5 * rate("Schnee", late)
    assert ">Hitze<" in Path("trend.svg").read_text(encoding="utf-8")
    assert "große" in [row["word"] for row in collocates[:3]]
    assert {"du", "danke"} <= {row["word"].lower() for row in keywords[:5]}


def test_the_study_of_threads_has_the_figures_that_it_states(run, demo, monkeypatch):
    monkeypatch.chdir(demo[0])
    page = ROOT / "docs/threads.md"
    sizes, du, lines, replies, quick, thanks, _ = (
        run(*words).stdout for words, _ in commands(page, "sh")
    )

    def column(table, name="texts"):
        return [float(row[name]) for row in csv.DictReader(table.splitlines(), delimiter="\t")]

    stated = " ".join(page.read_text("utf-8").split())
    assert "Visitors wrote {:.0f} comments and owners {:.0f}.".format(*column(sizes)) in stated
    assert "in {:.0f} of the former and {:.0f} of the latter".format(*column(du)) in stated
    assert f"All {lines.count('uferwege')} lines" in stated and "du bist die Erste!" in lines
    assert f"Of {sum(column(replies)):.0f} replies, {sum(column(quick)):.0f} came" in stated
    regulars, newcomers = column(thanks, "per_million")
    assert newcomers == pytest.approx(regulars, rel=0.1)
    assert Path("conversations/utterances.jsonl").stat().st_size


def test_the_study_of_a_new_word_has_the_figures_that_it_states(run, demo, monkeypatch):
    monkeypatch.chdir(demo[0])
    page = ROOT / "docs/new-words.md"
    for name, language in (("known.txt", "text"), ("study.toml", "toml")):
        Path(name).write_text(*blocks(page, language), encoding="utf-8")
    *steps, (verify, _) = commands(page, "sh")
    unknown, *_ = [run(*words).stdout for words, _ in steps]
    Path("known.txt").unlink()  # the deposit has its own copy
    assert run(*verify).stdout.count("same") == 2

    stated = page.read_text("utf-8")
    assert f"leaves {len(unknown.splitlines()) - 1} words" in stated
    for folder in (Path("tables"), Path("deposit/data/results")):
        rows = list(
            csv.DictReader(
                folder.joinpath("candidates.tsv").read_text("utf-8").splitlines(), delimiter="\t"
            )
        )
        assert f"Of the other {len(rows)}," in stated
        (day,) = (row["first_date"][:10] for row in rows if row["word"] == "Kehrwasser")
        assert f"dates the word to {day}" in stated
        assert f"use <time>{day}" in (folder / "kehrwasser.html").read_text("utf-8")


def test_a_second_run_changes_no_tei(run, demo):
    def files():
        return {path: path.stat().st_mtime_ns for path in demo[0].glob("flux-demo/tei/*/*")}

    before = files()
    run("demo", "-o", demo[0] / "flux-demo")

    assert files() == before


def test_fiction_is_never_added_to_another_corpus(run, tmp_path):
    Corpus.create(tmp_path, Settings())

    assert "another corpus" in run("demo", "-o", tmp_path, expect=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.toml"]


def test_the_archive_is_small_and_says_nothing_of_the_recording_machine():
    content = gzip.decompress(ARCHIVE.read_bytes())

    assert ARCHIVE.stat().st_size < 400_000
    assert not [trace for trace in (b"flux-lab", b"/tmp/", b"/usr/", b"127.0.") if trace in content]
