import io
import os
import shutil

import pytest

from flux import check_corpus, export_corpus, remove_from_corpus, take_census, update_corpus
from flux.errors import DamagedCorpus
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.pipeline.builds import build, records, tei_files
from tests.flux.pipeline.kills import assert_sound_archives
from tests.flux.pipeline.living_blog import contents, garble, garble_records, living_blog, traces


def exported(folder):
    export_corpus(folder, "jsonl", stream := io.StringIO(), pseudonymise=True, dropped=True)
    return stream.getvalue()


def post_ids(folder):
    return sorted(record["post_id"] for record in records(folder) if not record["gone"])


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with living_blog(4) as api, living_blog(2, api=False) as pages:
        api.add_comment(1, 1)
        build([api.url, pages.url], folder)
    remove_from_corpus(folder, api.link(4))
    exported(folder)  # which makes the key
    return folder


@pytest.fixture
def corpus(original, tmp_path):
    return shutil.copytree(original, tmp_path / "corpus")


def test_a_whole_corpus_passes_and_is_left_alone(corpus, run):
    before = contents(corpus)
    for options in ([], ["--repair"]):
        assert run("check", corpus, *options).stdout == "Nothing is damaged or missing.\n"
    assert contents(corpus) == before


REBUILT = [
    "corpus.toml", "removals.jsonl", "state/*.sqlite", "posts/*.sqlite", "posts/*.tei",
    "published/*.snapshot", "published/*.catalogue", "published/*.account", "published/*.records",
    "tei/*/*.xml", "search/*", "report/index.html", "report/report.json",
]  # fmt: skip


@pytest.mark.parametrize("harm", [os.unlink, cut])
@pytest.mark.parametrize("pattern", REBUILT)
def test_a_damaged_file_is_named_and_made_again(original, corpus, pattern, harm):
    path = min(corpus.glob(pattern))
    harm(path)
    damaged = contents(corpus)
    named = [finding.file for finding in check_corpus(corpus)]
    assert any(str(path.relative_to(corpus)).startswith(name.rstrip("*")) for name in named)
    assert contents(corpus) == damaged

    assert check_corpus(corpus, repair=True) == []
    assert exported(corpus) == exported(original)
    assert tei_files(corpus) == tei_files(original)
    assert take_census(corpus) == take_census(original)


def test_a_corrupt_ledger_is_found_after_an_interrupted_run_too(original, corpus):
    garble(ledger := min(corpus.glob("posts/*.tei")), 100)
    (corpus / ".unfinished").touch()
    assert [finding.file for finding in check_corpus(corpus)] == [f"posts/{ledger.name}"]
    assert check_corpus(corpus, repair=True) == []
    assert tei_files(corpus) == tei_files(original)


def test_a_stray_tei_file_goes_and_one_of_the_user_stays(corpus, run):
    path = min(corpus.glob("tei/*/*.xml"))
    stray = shutil.copy(path, path.with_name("old-d0123456789abcdef.xml"))
    own = shutil.copy(path, path.with_name("mine.xml"))
    assert f"{stray.name}: belongs to no kept post. Run" in run("check", corpus, expect=1).stdout
    run("check", corpus, "--repair")
    assert (stray.exists(), own.exists()) == (False, True)


def test_a_damaged_key_is_named_and_never_replaced(corpus):
    (corpus / "pseudonym.key").write_text("abc")
    assert [finding.file for finding in check_corpus(corpus, repair=True)] == ["pseudonym.key"]
    assert (corpus / "pseudonym.key").read_text() == "abc"


def test_an_export_has_all_but_a_garbled_post_and_fails(corpus, run, tmp_path):
    garble(min(corpus.glob("published/*.records")), 20)
    said = run("export", corpus, "-o", tmp_path / "out.jsonl", expect=1).stderr
    assert "1 of its posts cannot be read" in said
    assert len((tmp_path / "out.jsonl").read_bytes().splitlines()) == 4


@pytest.mark.parametrize("lost", [["state"], ["state", "posts", "published", "tei", "search"]])
@pytest.mark.parametrize("api", [True, False], ids=["api", "html"])
def test_a_corpus_that_lost_its_state_is_updated_again(tmp_path, api, lost):
    with living_blog(4, api=api) as blog, living_blog(1) as unwanted:
        blog.add_comment(1, 1)
        build([blog.url, unwanted.url], tmp_path)
        remove_from_corpus(tmp_path, [blog.link(2), blog.link(1) + "#comment-1", unwanted.url])
        before = exported(tmp_path)
        for name in lost:
            shutil.rmtree(tmp_path / name)
        with pytest.raises(DamagedCorpus, match="--repair"):
            update_corpus(tmp_path)
        blog.site.requests.clear()
        unwanted.site.requests.clear()

        assert check_corpus(tmp_path, repair=True) == []
        assert (exported(tmp_path), blog.site.requests) == (before, [])
        blog.add_post(5)
        del blog.posts[3]
        update_corpus(tmp_path)
        build(unwanted.url, tmp_path)
    assert post_ids(tmp_path) == [1, 4, 5]
    assert traces(tmp_path, "postword2x") == traces(tmp_path, "commentword1x") == []
    assert check_corpus(tmp_path) == []


def garble_one(folder):
    garble_records(folder, "postword2x")


def lose_archive(folder):
    shutil.rmtree(folder / "warc")


def cut_archive(folder):
    cut(min(folder.glob("warc/*/*")))


@pytest.mark.parametrize("state_too", [False, True])
@pytest.mark.parametrize("harm", [garble_one, lose_archive, cut_archive])
@pytest.mark.parametrize("api", [True, False], ids=["api", "html"])
def test_damaged_records_cost_no_post_and_are_fetched_again(tmp_path, api, harm, state_too):
    with living_blog(3, api=api) as blog:
        build(blog.url, tmp_path)
        harm(tmp_path)
        if state_too:
            shutil.rmtree(tmp_path / "state")
        assert check_corpus(tmp_path)
        assert any("flux update" in f.remedy for f in check_corpus(tmp_path, repair=True))
        assert post_ids(tmp_path) == [1, 2, 3]
        update_corpus(tmp_path)
    assert post_ids(tmp_path) == [1, 2, 3]
    assert check_corpus(tmp_path) == []
    assert_sound_archives(tmp_path)


def test_a_retry_fetches_what_a_repair_has_marked(tmp_path):
    with living_blog(3) as blog:
        build(blog.url, tmp_path)
        garble_one(tmp_path)
        check_corpus(tmp_path, repair=True)
        build([], tmp_path, retry=True)
    assert (post_ids(tmp_path), check_corpus(tmp_path)) == ([1, 2, 3], [])


def test_a_record_that_nobody_has_can_be_given_up(tmp_path):
    with living_blog(3, api=False) as blog:
        build(blog.url, tmp_path)
    garble_records(tmp_path, "postid-2")
    assert check_corpus(tmp_path, repair=True, discard=True) == []
    assert remove_from_corpus(tmp_path, blog.link(1)).skipped["discarded"] == 1
    assert post_ids(tmp_path) == [3]
