"""A corpus keeps every setting that is not given again, by whichever way a run begins."""

import pickle
from dataclasses import replace

import pytest

from flux import Corpus, Settings, build_corpus, export_corpus, update_corpus
from flux.web import runs
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.pipeline import toy
from tests.flux.web.served import sent, visiting
from tests.servers import serve

CHOSEN = {
    "name": "Mine", "creators": ("Berg, Anna", "Roth, Ben"), "allow_private": True, "delay": 0,
    "drop_gone": False, "drop_marked": (), "lang": ("en",), "min_words": 1, "sample": 50,
}  # fmt: skip
RULES = "# No rule yet.\n"


@pytest.fixture
def site():
    with serve(toy.blog()) as served:
        yield served


@pytest.fixture
def corpus(site, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(RULES)
    build_corpus(site.url, tmp_path / "corpus", Settings(**CHOSEN, rules=rules), shards=1)
    rules.unlink()
    return tmp_path / "corpus"


def test_commands_change_only_what_they_name(run, site, corpus):
    before = Corpus(corpus).settings
    run("build", site.url, "-o", corpus, "--keep-undated")
    run("update", corpus, "--timeout", 9)
    assert Corpus(corpus).settings == replace(before, keep_undated=True, timeout=9)
    assert Corpus(corpus).rule_texts() == [RULES]

    run("build", "-o", corpus, "--reset", "drop-gone,creator", "--reset", "keep_undated")
    run("update", corpus, "--reset", "timeout,sample,rules", "--lang", "none")
    taken_back = {"drop_gone": True, "creators": (), "sample": None, "rules": (), "lang": ()}
    assert Corpus(corpus).settings == replace(before, **taken_back)
    assert "Did you mean 'lang'" in run("update", corpus, "--reset", "lnag", expect=2).stderr


def test_keeping_deleted_posts_is_a_choice_that_stays_until_it_is_taken_back(run, corpus):
    for flags, drops in (["--drop-gone"], True), (["--keep-gone"], False), ([], False):
        run("build", "-o", corpus, *flags)
        assert Corpus(corpus).settings.drop_gone is drops
    assert Settings.from_values({"keep_gone": True}) == Settings(drop_gone=False)


def test_functions_change_only_what_the_settings_were_made_with(site, corpus):
    before = Corpus(corpus).settings
    build_corpus(site.url, corpus, pickle.loads(pickle.dumps(Settings(drop_gone=True))))
    update_corpus(corpus, Settings(max_posts_per_blog=7), reset="sample")
    changed = replace(before, drop_gone=True, max_posts_per_blog=7, sample=None)
    assert Corpus(corpus).settings == changed
    build_corpus([], corpus, before)
    assert Corpus(corpus).settings == before


def test_a_recipe_changes_only_its_keys_and_names_the_others(run, site, corpus):
    before, recipe = Corpus(corpus).settings, corpus.with_name("recipe.toml")
    recipe.write_text(f'sources = "{site.url}"\noutput = "corpus"\nallow_private = true\ndelay = 0')
    assert "does not name: name, creators" in run("build", recipe, "--seed", 4).stderr
    assert Corpus(corpus).settings == replace(before, seed=4)
    assert "does not name" not in run("build", recipe, "--reset", "all").stderr
    assert Corpus(corpus).settings == Settings(allow_private=True, delay=0)


def test_a_manifest_sets_up_only_a_new_corpus(run, corpus):
    export_corpus(corpus, "manifest", manifest := corpus.with_name("manifest.jsonl"))
    build_corpus(
        manifest, other := corpus.with_name("other"), Settings(allow_private=True, delay=0)
    )
    assert Corpus(other).settings == Settings(**CHOSEN | {"creators": (), "drop_gone": True})

    run("build", "-o", corpus, "--name", "Renamed", "--drop-signal", "any")
    before = Corpus(corpus).settings
    run("build", manifest, "-o", corpus)
    assert Corpus(corpus).settings == before


def test_the_form_changes_only_what_was_changed_in_it(corpus, monkeypatch):
    started = []
    monkeypatch.setattr(runs, "start_run", lambda folder, status: started.append(status.order))
    before = Corpus(corpus).settings
    with visiting(corpus) as visitor:
        shown = sent(visitor.page("/build"), "//form[.//@name='blogs']")
        visitor.submit("/build", **shown)
        visitor.submit("/build", action="add", blogs="a.example", endpoint="http://a.example/")
        changes = {"lang": "", "allow_private": "off", "drop_gone": "on", "reset": "rules"}
        visitor.submit("/build", **shown | changes)
    taken_back = replace(before, lang=(), allow_private=False, drop_gone=True, rules=())
    chosen = [before.changed(Settings(**order["changes"]), order["reset"]) for order in started]
    assert chosen == [before, before, taken_back]


def test_a_filter_ends_keep_all_and_taking_one_back_does_not():
    everything = Settings(keep_all=True, lang="de")
    assert not everything.changed(Settings(min_words=20)).keep_all
    assert everything.changed(Settings(name="Mine"), reset="lang").keep_all
