import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from extract.model import Drop
from flux import Corpus
from flux.corpus import tei_files
from flux.corpus.tei_files import Validation, validation_results, write_shard
from flux.corpus.tei_names import tei_path
from flux.settings import Settings
from flux.store.posts import PostStore
from flux.store.shard import Shard
from tei.write import to_tei
from tests.flux.corpus.stored import published, replace_blog
from tests.tei.posts import MORNING

POSTS = [replace(MORNING, id=f"d{number:016x}") for number in range(3)]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(tei_files, "_BATCH_POSTS", 2)
    return Corpus.create(tmp_path / "corpus", Settings(name="Ufer"), shards=1)


def write(corpus, posts, thorough=False):
    with Shard(corpus, 0), PostStore(corpus.posts_path(0), write=True) as store:
        replace_blog(store, MORNING.blog, posts)
    return dict(+write_shard(published(corpus), 0, thorough=thorough))


def files(corpus):
    paths = (path for path in corpus.path.glob("tei/**/*") if path.is_file())
    return {path.relative_to(corpus.path).as_posix(): path.read_bytes() for path in paths}


def expected(posts, publisher="Ufer"):
    return {tei_path(post): to_tei(post, publisher=publisher) for post in posts}


def test_each_kept_post_gets_a_file(corpus):
    assert write(corpus, [*POSTS, replace(MORNING, drop=Drop.SHORT)]) == {"written": 3}
    assert files(corpus) == expected(POSTS)
    assert validation_results(published(corpus)) == Validation(files=3)


def test_a_second_run_touches_nothing(corpus):
    def identities():
        paths = [*corpus.path.glob("tei/*/*"), *corpus.path.glob("posts/*.tei")]
        return [(path.stat().st_ino, path.stat().st_mtime_ns) for path in paths]

    write(corpus, POSTS)
    before = identities()

    assert write(corpus, POSTS) == {"unchanged": 3}
    assert identities() == before


def test_changed_posts_are_written_again_and_leave_no_old_name(corpus):
    write(corpus, POSTS)
    changed = [replace(POSTS[0], title="Neu"), replace(POSTS[1], date="2020-01-01"), POSTS[2]]

    assert write(corpus, changed) == {"written": 2, "unchanged": 1}
    assert files(corpus) == expected(changed)


def test_a_new_corpus_name_reaches_every_file(corpus):
    write(corpus, POSTS)
    described = corpus.path / "corpus.toml"
    described.write_text(described.read_text().replace("Ufer", "Strand"))
    write(corpus, POSTS)

    assert files(corpus) == expected(POSTS, "Strand")


def test_missing_and_empty_files_are_written_again(corpus):
    write(corpus, POSTS)
    (corpus.path / tei_path(POSTS[0])).unlink()
    (corpus.path / tei_path(POSTS[2])).write_bytes(b"")

    assert write(corpus, POSTS, thorough=True) == {"written": 2, "unchanged": 1}
    assert files(corpus) == expected(POSTS)


def test_a_deleted_folder_is_written_again_by_any_run(corpus):
    write(corpus, POSTS)
    shutil.rmtree(corpus.path / "tei")

    assert write(corpus, POSTS) == {"written": 3}


def test_files_go_with_their_posts_and_the_folder_with_the_last(corpus):
    write(corpus, POSTS)

    assert write(corpus, [POSTS[0], replace(POSTS[1], drop=Drop.SPAM)])["deleted"] == 2
    assert files(corpus) == expected(POSTS[:1])
    write(corpus, [])
    assert list(corpus.path.glob("tei/*")) == []


def test_other_files_stay(corpus):
    write(corpus, POSTS)
    (corpus.path / tei_path(MORNING)).write_bytes(b"mine")
    write(corpus, [])

    assert files(corpus) == {tei_path(MORNING): b"mine"}


@pytest.mark.parametrize("kept", [POSTS, []])
def test_an_interrupted_run_leaves_nothing_behind(corpus, monkeypatch, kept):
    def die(_):
        (corpus.path / tei_path(MORNING)).with_name(".0123.part").write_bytes(b"<TEI")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tei_files, "validate", die)
        write(corpus, POSTS)
    write(corpus, kept)

    assert files(corpus) == expected(kept)


def test_an_invalid_file_is_reported_by_later_runs_too(corpus, monkeypatch):
    monkeypatch.setattr(tei_files, "to_tei", lambda post, publisher: b"\n<TEI>")
    write(corpus, [MORNING])

    assert write(corpus, [MORNING]) == {"unchanged": 1, "invalid": 1}
    results = validation_results(published(corpus))
    assert (results.files, results.invalid) == (1, 1)
    assert results.faults[0].startswith(f"{tei_path(MORNING)}:2: not well-formed")


@pytest.mark.parametrize(
    ("blog", "rest", "name"),
    [
        ("https://a.example/", "2014/05/am-fluss/", "a.example/2014-05-03-am-fluss"),
        ("http://a.example:81/b/", "?p=12", "a.example_81_b/2014-05-03"),
        ("http://a.example/", "?p=12", "a.example/2014-05-03"),
        ("http://a.example/", "Gr%C3%B6%C3%9Fe.html", "a.example/2014-05-03-grosse"),
        ("http://a.example/", "туман/", "a.example/2014-05-03"),
    ],
)
def test_names_are_readable(blog, rest, name):
    assert tei_path(replace(MORNING, blog=blog, url=blog + rest)) == f"tei/{name}-{MORNING.id}.xml"


@pytest.mark.parametrize(
    "odd", ["aux.example", "con", "..", "a/../..", "a.", "[::1]", "x" * 999, 'A<|>*"\\\0\ud800', ""]
)
def test_names_are_safe_on_every_system(odd):
    post = replace(MORNING, blog=f"http://{odd}/", url=f"http://{odd}/{odd}", date=odd)
    _, folder, name = tei_path(post).split("/")

    assert len(folder + name) < 140
    for part in (folder, name):
        assert re.fullmatch(r"[a-z0-9][a-z0-9._-]*[a-z0-9]", part)
        assert part.split(".")[0] not in ("aux", "con")


def test_new_code_in_tei_reaches_every_file(corpus, monkeypatch):
    write(corpus, POSTS)
    monkeypatch.setattr(tei_files, "edition", lambda *_, **__: "another")

    assert write(corpus, POSTS) == {"written": 3}


def test_the_results_are_read_while_a_writer_locks_the_ledger(corpus):
    write(corpus, POSTS)
    with closing(sqlite3.connect(tei_files.ledger_path(corpus.path, 0))) as ledger:
        ledger.execute("BEGIN EXCLUSIVE")
        assert validation_results(published(corpus)) == Validation(files=3)
