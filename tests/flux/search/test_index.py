import errno
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import pytest

from flux import Corpus
from flux.corpus.texts.selection import Selection
from flux.engine import Engine
from flux.files import draft_of
from flux.pipeline.workspace import hold
from flux.search import index, part_tokens, table_files
from flux.search.concordance import search_corpus
from flux.search.index import update_index
from flux.search.table_files import read_table
from flux.store.posts import PostStore
from tests.flux.corpus.stored import published
from tests.flux.export.corpora import POSTS, RIVER, body, corpus_of, post, store

TEN = [post(number, f"common {word}") for number, word in enumerate(["zebra", *"abcdefghi"])]


@pytest.fixture
def corpus(tmp_path):
    corpus = corpus_of(tmp_path / "corpus", TEN)
    assert update_index(published(corpus)) == 10
    return corpus


def count(corpus, query):
    return len(list(search_corpus(corpus, query)))


def indexed_words(corpus):
    tables = [read_table(file, "word.lexicon") for file in corpus.path.glob("search/*")]
    return {word for table in tables for word in table["value"].to_pylist()}


def test_only_changed_parts_are_indexed(corpus):
    store(corpus, [POSTS[1]])
    assert update_index(published(corpus)) == 1
    store(corpus, [replace(TEN[0], body=body("common horse")), *TEN[1:], post(10, "common new")])
    assert [count(corpus, word) for word in ("zebra", "horse", "new", "common")] == [0, 1, 1, 11]


def test_a_search_follows_verdicts_at_once(corpus):
    with PostStore(corpus.posts_path(corpus.shard_of(RIVER)), write=True) as shard:
        for verdicts, expected in [
            ([(TEN[0].id, "spam", None, None)], 0),
            ([(TEN[0].id, None, None, None)], 1),
        ] * 3:
            shard.set_verdicts(verdicts)
            published(corpus)
            assert count(corpus, "zebra") == expected


def test_a_search_finds_a_new_shard(corpus):
    store(corpus, [POSTS[1]])
    assert count(corpus, "roses") == 1


def test_the_words_of_a_removed_post_leave_the_index(corpus):
    assert "zebra" in indexed_words(corpus)
    store(corpus, TEN[1:])
    assert (count(corpus, "zebra"), count(corpus, "common")) == (0, 9)
    assert "zebra" not in indexed_words(corpus)


def test_old_versions_do_not_pile_up(corpus):
    for word in ("one", "two"):
        store(corpus, [replace(old, body=body(word)) for old in TEN])
        assert count(corpus, word) == 10
    assert "zebra" not in indexed_words(corpus)


def test_a_discarded_index_is_gone_and_comes_back(corpus):
    shutil.rmtree(corpus.path / "search")
    assert count(corpus, "common") == 10


@pytest.mark.parametrize("length", [0, 10, 2000])
def test_a_cut_index_is_made_anew(corpus, length):
    os.truncate(next(corpus.path.glob("search/*")), length)
    assert count(corpus, "common") == 10


def test_damage_anywhere_in_the_index_changes_no_result(corpus):
    (file,) = corpus.path.glob("search/*")
    sound, options = file.read_bytes(), {"selection": Selection(since=2014), "sort": "date"}
    expected = list(search_corpus(corpus, "common zebra", **options))
    for place in range(0, len(sound), len(sound) // 40):
        file.write_bytes(sound[:place] + b"\xff" * 8 + sound[place + 8 :])
        assert list(search_corpus(corpus, "common zebra", **options)) == expected != []


def test_the_index_of_another_tokeniser_is_replaced(corpus):
    (file,) = corpus.path.glob("search/*")
    file.rename(file.with_name(file.name.partition(".")[0] + ".0123.index"))
    assert count(corpus, "common") == 10
    assert list(corpus.path.glob("search/*")) == [file]


def test_a_read_only_corpus_is_indexed_elsewhere(corpus, monkeypatch):
    def refusing(target):  # modes do not hold back root, who may be running this
        if target.is_relative_to(corpus.path):
            raise OSError(errno.EROFS, "Read-only file system")
        return draft_of(target)

    (file,) = corpus.path.glob("search/*")
    file.write_bytes(b"damaged")
    monkeypatch.setattr(table_files, "draft_of", refusing)
    assert (count(corpus, "common"), file.read_bytes()) == (10, b"damaged")


def test_a_copied_corpus_keeps_its_index(corpus, tmp_path):
    copy = shutil.copytree(corpus.path, tmp_path / "copy", copy_function=shutil.copyfile)
    assert update_index(published(Corpus(copy))) == 0


def test_an_interrupted_update_is_made_up_for(corpus, monkeypatch):
    store(corpus, [*TEN, post(10, "new"), post(11, "new")])
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(index, "sentences", None)
        update_index(published(corpus))
    assert count(corpus, "new") == 2


def test_workers_can_do_the_indexing(tmp_path):
    corpus = corpus_of(tmp_path, POSTS)
    with Engine(jobs=2) as engine:
        assert update_index(published(corpus), engine) == 3
    assert (update_index(published(corpus)), count(corpus, "nebel")) == (0, 5)


def test_a_killed_readers_draft_goes_with_the_next_run(corpus):
    drafts = [corpus.path / folder / ".0123.part" for folder in ("search", "cache")]
    for draft in drafts:
        draft.parent.mkdir(exist_ok=True)
        draft.write_text("zebra")
    with hold(corpus.path):
        pass
    assert not any(draft.exists() for draft in drafts)


def test_a_reader_outlasts_the_loss_of_its_draft(corpus, monkeypatch):
    runs = [hold(corpus.path)]

    @contextmanager
    def overtaken(target):
        with draft_of(target) as draft:
            yield draft
            with runs.pop() if runs else nullcontext():
                pass

    shutil.rmtree(corpus.path / "search")
    monkeypatch.setattr(table_files, "draft_of", overtaken)
    assert (count(corpus, "common"), runs) == (10, [])


def test_another_icu_makes_another_index(monkeypatch):
    before = part_tokens.tokens_edition()
    monkeypatch.setattr(part_tokens, "DICTIONARIES", "icu1")
    assert part_tokens.tokens_edition() != before


def test_indexing_does_not_load_pandas(corpus):
    shutil.rmtree(corpus.path / "search")
    program = """
import sys
from flux.corpus.reading import open_snapshot
from flux.search.index import update_index
with open_snapshot(sys.argv[1]) as snapshot:
    print(update_index(snapshot), "pandas" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program, corpus.path]) == b"10 False\n"
