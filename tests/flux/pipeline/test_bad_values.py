"""One bad value from a server costs at most its record, and an absurd setting gets one line."""

import re

import pytest

from flux import remove_from_corpus, update_corpus
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, records
from tests.flux.pipeline.living_blog import living_blog
from tests.servers import page, redirect, serve

CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def assert_printable(run, corpus):
    exports = [("export", "--format", name) for name in ("jsonl", "csv", "vrt", "conllu")]
    for name, *options in [*exports, ("search", "wrote"), ("status", "--skipped")]:
        assert not CONTROL.search(run(name, corpus, *options).stdout)


@pytest.mark.parametrize(
    "link", ["{}x\ud800/", "{}\x1b[2J\x9b/", "http://[bad/", "http://a:b/", ""]
)
def test_a_bad_link_costs_nothing_and_its_post_can_be_removed(tmp_path, run, link):
    with living_blog(3) as blog:
        blog.posts[2] |= {"link": link.format(blog.url), "author": 7}  # so its page is wanted
        assert build(blog.url, tmp_path).reasons == {}
        assert update_corpus(tmp_path).kept == 3
    assert_printable(run, tmp_path)
    remove_from_corpus(tmp_path, records(tmp_path)[1]["id"])
    assert [record["post_id"] for record in records(tmp_path)] == [1, 3]


def test_bad_headers_leave_a_table_of_plain_cells(tmp_path, run):
    answers = {
        "a": page("x", headers={"Content-Type": "=a/\x1b[2J\tb"}),
        "b": redirect("http://[bad/\x1b"),
    }
    with serve(toy.blog(3, **answers)) as site:
        assert build(site.url, tmp_path).kept == 1
    assert_printable(run, tmp_path)
    assert "\tnot_html\t'=a/" in run("status", tmp_path, "--skipped").stdout


ABSURD = {
    "no shards": "shards = 0",
    "sample": f"sample = {10**30}",
    "huge delay": f"delay = {10**400}",
    "long delay": "delay = 1e300",
    "digits": "sample = " + "9" * 5000,
    "arrays": "lang = " + "[" * 5000 + "]" * 5000,
    "tables": "name = " + "{a=" * 5000 + "1" + "}" * 5000,
    "keys": "a" + ".a" * 100_000 + " = 1",
    "escape": 'name = "\\u001b[2J"',
    "long key": "k" * 100_000 + " = 1",
}


@pytest.mark.parametrize("line", ABSURD.values(), ids=ABSURD)
def test_an_absurd_setting_gets_one_line(tmp_path, run, line):
    recipe, corpus = tmp_path / "recipe.toml", tmp_path / "corpus"
    recipe.write_text(f'sources = ["http://127.0.0.1:1/"]\n{line}\n')
    said = [run("build", recipe, "-o", corpus, expect=2).stderr]
    said += [run("extract", recipe, "--rules", recipe, expect=2).stderr]
    assert not corpus.exists()

    corpus.mkdir()
    head = "format = 2\nsources = []\n" + ("" if "shards" in line else "shards = 1\n[settings]\n")
    (corpus / "corpus.toml").write_text(f"{head}{line}\n")
    said += [run("status", corpus, expect=1).stderr]
    assert all(message.count("\n") == 1 and len(message) < 1000 for message in said)
