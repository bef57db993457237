"""`flux build` and `flux status` as people type them."""

import json
import subprocess

import pytest

from flux import Corpus
from flux.pipeline.intake import add_seeds
from flux.store.state import Seed
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import OPTIONS, build, records
from tests.servers import page, refusing, serve
from tests.support import FLUX, flux


@pytest.fixture
def site():
    with serve(toy.blog(3, c=page("", 404))) as served:
        yield served


def one_line(done):
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["blogs.txt"], "blogs.txt does not exist"),
        (["lists/blogs"], "lists/blogs does not exist"),
        (["ftp://example.org/"], "the scheme is ftp"),
        (["http://127.0.0.1:1/", "--lang", "xx"], "'xx'"),
        (["http://127.0.0.1:1/", "--from", "waybak"], "Did you mean 'wayback'?"),
        (["http://127.0.0.1:1/", "--rules", "mine.toml"], "mine.toml does not exist"),
        ([], "nothing to build from"),
    ],
)
def test_a_wrong_call_is_one_line_and_leaves_nothing(run, monkeypatch, tmp_path, arguments, cause):
    monkeypatch.chdir(tmp_path)
    done = run("build", *arguments, "-o", "corpus", expect=2)
    assert cause in one_line(done)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_holds_something_else_is_left_alone(run, site, tmp_path):
    (tmp_path / "thesis.docx").write_text("years of work")
    assert "thesis.docx" in one_line(run("build", site.url, "-o", tmp_path, *OPTIONS, expect=2))
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


def test_if_no_source_gives_a_blog_each_says_why_and_the_build_fails(tmp_path):
    with (
        refusing() as dead,
        serve(default=page("<html><p>Hi</p></html>"), host="127.0.0.2") as other,
    ):
        done = flux("build", dead, other.url, "-o", tmp_path, *OPTIONS, expect=1)
    lines = sorted(done.stderr.splitlines())
    assert [line.split(": ")[1:3] for line in lines[1:]] == [
        [dead, "connection"],
        [other.url, "not wordpress"],
    ]


def test_a_list_on_standard_input_gives_a_summary_and_a_status(run, site, tmp_path):
    for name in ("extract.py", "detect.py"):  # these must not be taken for flux's own
        (tmp_path / name).write_text("raise SystemExit('shadowed')")
    done = flux("build", "-", "-o", "c", *OPTIONS, input=f"{site.url}\nnot a url\n", cwd=tmp_path)
    assert "standard input, line 2" in done.stderr
    assert "Posts     2 kept\nSkipped   2: 1 not_found, 1 rejected_line" in done.stdout
    assert "Blogs     1 done" in run("status", tmp_path / "c").stdout
    listed = run("status", tmp_path / "c", "--skipped").stdout
    assert f"{site.url}c/\tnot_found\tstatus 404" in listed


def test_status_holds_the_posts_against_those_that_blogs_state(run, site, tmp_path):
    site.routes["/wp-json/wp/v2/posts"] = toy.api_posts(site.url, 1, 2, 3)
    build(site.url, tmp_path)
    assert "3 posts by the blogs' own count; got 3 of them\n" in run("status", tmp_path).stdout
    add_seeds(Corpus(tmp_path), [Seed(f"{site.url}other/")])
    Corpus(tmp_path).mark_unfinished()
    status = run("status", tmp_path).stdout
    assert "Seeds     1: 1 blog" in status
    assert "at work or interrupted; 1 seeds and blogs are waiting" in status


def test_without_sources_options_change_the_stored_settings(run, site, tmp_path):
    build(site.url, tmp_path, name="Mine")
    done = run("build", "-o", tmp_path, "--lang", "de,fr", "--min-words", "1", "--quiet")
    assert (done.stdout, done.stderr) == ("", "")
    settings = Corpus(tmp_path).settings
    assert (settings.name, settings.lang, settings.keep_all) == ("Mine", ("de", "fr"), False)
    assert {record["drop"] for record in records(tmp_path, dropped=True)} == {"language"}


def test_a_recipe_builds_and_exports_beside_itself(run, site, tmp_path):
    (tmp_path / "blogs.txt").write_text(site.url)
    (tmp_path / "recipe.toml").write_text(
        'sources = ["blogs.txt"]\noutput = "corpus"\nallow-private = true\ndelay = 0\n'
        'lang = "en"\nmin_words = 3\nkeep_duplicates = true\n'
        '[[export]]\nformat = "jsonl"\noutput = "posts.jsonl"\n',
        encoding="utf-16",
    )
    run("build", tmp_path / "recipe.toml")
    lines = (tmp_path / "posts.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["title"] for line in lines) == ["Post 1", "Post 2"]


def test_a_manifest_rebuilds_a_corpus_and_tells_what_differs(run, site, tmp_path):
    build(site.url, tmp_path / "here")
    run("export", tmp_path / "here", "--format", "manifest", "-o", tmp_path / "manifest.jsonl")
    site.routes["/b/"] = page(toy.post(2, more="<p>An afterthought.</p>"))
    done = run("build", tmp_path / "manifest.jsonl", "-o", tmp_path / "there", *OPTIONS[:3])
    assert "1 same, 1 changed text" in done.stderr


def test_a_closed_pipe_is_no_error(site, tmp_path):
    build(site.url, tmp_path)
    with subprocess.Popen(
        [FLUX, "export", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_list_options_reach_the_settings(run, site, tmp_path):
    build(site.url, tmp_path)
    run("build", "-o", tmp_path, "--drop-marked", "none", "--licence", "by,cc0", "--licence", "pdm")
    settings = Corpus(tmp_path).settings
    assert (settings.drop_marked, settings.licence) == ((), ("by", "cc0", "pdm"))
