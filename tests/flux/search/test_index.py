import errno
import os
import shutil
import subprocess
import sys
import weakref
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import pytest

from flux import Corpus
from flux.corpus import catalogue
from flux.corpus.texts.selection import Selection
from flux.engine import Engine
from flux.files import atomic_write
from flux.pipeline.workspace import hold
from flux.search import array_files, attributes, part_contents, part_tokens
from flux.search.concordance import search_corpus
from flux.search.corpus_index import open_index
from flux.search.index import update_index
from flux.search.index_files import delete_unused_segments, index_faults
from flux.search.segment import Segment
from flux.store.posts import PostStore
from flux.store.removals import Removal, write_removals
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


def segments(corpus):
    return sorted(corpus.path.glob("search/*.segment"))


def stored_bytes(corpus):
    return b"".join(file.read_bytes() for file in corpus.path.glob("search/*"))


def run_ends(corpus, **options):
    """What a run does to the index."""
    update_index(snapshot := published(corpus), **options)
    delete_unused_segments(snapshot)
    return snapshot


def blog_of(number, text):
    return post(number, text, blog=f"https://one.example/{number:02}/", tags=(text,))


@pytest.fixture
def many_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_LARGEST", 1)
    corpus = corpus_of(tmp_path, [blog_of(n, "zebra" if n == 7 else "common") for n in range(20)])
    run_ends(corpus, lemmas_from=0)
    return corpus


def test_a_change_writes_a_small_segment_and_leaves_the_large_one(many_parts):
    (large,) = segments(many_parts)
    run_ends(store(many_parts, [blog_of(7, "horse")]))
    assert sorted(len(Segment(path).parts) for path in segments(many_parts)) == [1, 20]
    assert large in segments(many_parts)
    assert [count(many_parts, word) for word in ("zebra", "horse", "common")] == [0, 1, 19]


def test_merges_keep_the_segments_few(many_parts):
    for number in range(20, 36):
        run_ends(store(many_parts, [blog_of(number, "new")]))
        assert len(segments(many_parts)) <= 5  # at worst, 20 + 8 + 4 + 2 + 1 parts
    assert count(many_parts, "new") == 16


def test_a_removal_erases_every_version_from_segments_and_lemmas(many_parts, monkeypatch):
    run_ends(store(many_parts, [blog_of(7, "horse")]), lemmas_from=0)
    assert b"zebra" in stored_bytes(many_parts).lower()  # replaced, but still there
    gone = blog_of(7, "horse")
    write_removals(many_parts, [Removal(gone.blog, gone.url)])
    with PostStore(many_parts.posts_path(many_parts.shard_of(gone.blog)), write=True) as posts:
        posts.delete([gone.id])
        posts.database.commit()
    monkeypatch.setattr(attributes, "lemma", None)  # those that stay are not looked up again
    run_ends(many_parts, lemmas_from=0)
    assert [word in stored_bytes(many_parts).lower() for word in (b"zebra", b"horse")] == [
        False
    ] * 2
    assert len(list(search_corpus(many_parts, '[lemma="common"%c]', cql=True))) == 19


@pytest.mark.parametrize("is_erased", [True, False])
def test_each_removal_costs_one_rewriting_once_its_run_has_ended(many_parts, is_erased):
    blog = blog_of(7, "").blog
    removals = [Removal(blog, f"{blog}{name}/") for name in ("one", "two")]
    write_removals(many_parts, removals[:1])
    run_ends(store(many_parts, [blog_of(7, "horse")]), is_erased=is_erased)
    run_ends(store(many_parts, [blog_of(7, "mule")]), is_erased=is_erased)
    assert (b"horse" in stored_bytes(many_parts)) == is_erased  # replaced, but still there
    write_removals(many_parts, removals)
    run_ends(many_parts, is_erased=is_erased)
    assert b"horse" not in stored_bytes(many_parts)


@pytest.mark.parametrize("lemmas_from", [0, None])
def test_only_new_words_have_their_lemmas_looked_up(many_parts, monkeypatch, lemmas_from):
    asked = []
    monkeypatch.setattr(attributes, "lemma", lambda word, _: asked.append(word) or word)
    run_ends(store(many_parts, [blog_of(7, "common horse")]), lemmas_from=lemmas_from)
    assert len(list(search_corpus(many_parts, '[lemma="common"%c]', cql=True))) == 20
    assert asked == ["horse"]


def test_a_file_that_another_reader_made_meanwhile_is_not_replaced(corpus):
    def overtake(stage, done, total):
        if stage in ("Indexing", "Finding lemmas") and done == total and not made:
            assert list(search_corpus(corpus, '[lemma="zebra"%c]', cql=True))
            made.update({path: path.stat().st_ino for path in corpus.path.glob("search/seg*")})

    for pattern in ("*", "*.lemmas"):
        for path in corpus.path.glob(f"search/{pattern}"):
            path.unlink()
        made = {}
        assert list(search_corpus(corpus, '[lemma="zebra"%c]', cql=True, progress=overtake))
        assert len(made) == 2
        assert made == {path: path.stat().st_ino for path in made}


def test_a_reader_keeps_its_segments_while_a_run_replaces_them(corpus):
    with open_index(corpus) as before:
        run_ends(store(corpus, [replace(old, body=body("other")) for old in TEN]))
        assert (count(before, "common"), count(corpus, "common")) == (10, 0)
        assert len(segments(corpus)) == 2
    run_ends(corpus)
    assert len(segments(corpus)) == 1


def test_a_closed_index_maps_no_file(corpus):
    with open_index(corpus) as opened:
        assert len(list(search_corpus(opened, '[lemma="common"] []', cql=True, sort="left"))) == 10
        mapped = [weakref.ref(segment.file._memory) for segment in opened.segments]
    assert [each() for each in mapped] == [None]


def test_damage_in_a_large_segment_is_found_by_a_check_and_not_merged(corpus, monkeypatch):
    monkeypatch.setattr(array_files, "ALWAYS_VERIFIED_BYTES", 0)
    (file,) = segments(corpus)
    file.write_bytes(file.read_bytes().replace(b"zebra", b"cobra"))
    array_files._seal(file)  # as when a disk decays
    faults = index_faults(published(corpus), must_exist=True)
    assert list(faults) == [(f"search/{file.name}", "is corrupt")]
    snapshot = run_ends(store(corpus, [blog_of(n, "new") for n in range(20, 40)]))
    assert (count(corpus, "zebra"), list(index_faults(snapshot, must_exist=True))) == (1, [])


def test_a_large_segment_that_something_has_written_to_is_verified(corpus, monkeypatch):
    monkeypatch.setattr(array_files, "ALWAYS_VERIFIED_BYTES", 0)
    assert count(corpus, "zebra") == 1
    (file,) = segments(corpus)
    assert not array_files.ArrayFile(file)._is_verified
    file.write_bytes(file.read_bytes().replace(b"zebra", b"cobra"))
    assert (count(corpus, "zebra"), count(corpus, "cobra")) == (1, 0)


def test_progress_can_stop_a_query(corpus):
    def stop(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(search_corpus(corpus, "common", progress=stop))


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
    assert b"zebra" in stored_bytes(corpus)
    run_ends(store(corpus, TEN[1:]))
    assert (count(corpus, "zebra"), count(corpus, "common")) == (0, 9)
    assert b"zebra" not in stored_bytes(corpus)


def test_old_versions_do_not_pile_up(corpus):
    for word in ("one", "two"):
        run_ends(store(corpus, [replace(old, body=body(word)) for old in TEN]))
        assert count(corpus, word) == 10
    assert b"zebra" not in stored_bytes(corpus)


def test_a_discarded_index_is_gone_and_comes_back(corpus):
    shutil.rmtree(corpus.path / "search")
    assert count(corpus, "common") == 10


@pytest.mark.parametrize("length", [0, 10, 2000])
def test_a_cut_index_is_made_anew(corpus, length):
    os.truncate(segments(corpus)[0], length)
    assert count(corpus, "common") == 10


def test_damage_anywhere_in_the_index_changes_no_result(corpus):
    (file,) = segments(corpus)
    sound, options = file.read_bytes(), {"selection": Selection(since=2014), "sort": "date"}
    expected = list(search_corpus(corpus, "common zebra", **options))
    for place in range(0, len(sound), len(sound) // 40):
        file.write_bytes(sound[:place] + b"\xff" * 8 + sound[place + 8 :])
        assert list(search_corpus(corpus, "common zebra", **options)) == expected != []


def test_the_index_of_another_tokeniser_is_replaced(corpus, monkeypatch):
    (old,) = segments(corpus)
    monkeypatch.setattr(part_tokens, "DICTIONARIES", "icu1")
    assert list(index_faults(published(corpus), must_exist=True)) == []
    assert count(corpus, "common") == 10
    (new,) = set(segments(corpus)) - {old}
    run_ends(corpus)
    assert segments(corpus) == [new]


def test_a_read_only_corpus_is_indexed_elsewhere(corpus, monkeypatch):
    def refusing(target, sync):  # modes do not hold back root, who may be running this
        if target.is_relative_to(corpus.path):
            raise OSError(errno.EROFS, "Read-only file system")
        return atomic_write(target)

    (file,) = segments(corpus)
    file.write_bytes(b"damaged")
    monkeypatch.setattr(array_files, "atomic_write", refusing)
    assert (count(corpus, "common"), file.read_bytes()) == (10, b"damaged")


def test_a_copied_corpus_keeps_its_index(corpus, tmp_path):
    copy = shutil.copytree(corpus.path, tmp_path / "copy", copy_function=shutil.copyfile)
    assert update_index(published(Corpus(copy))) == 0


def test_an_interrupted_update_is_made_up_for(corpus, monkeypatch):
    store(corpus, [*TEN, post(10, "new"), post(11, "new")])
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(part_contents, "sentences", None)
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
    def overtaken(target, sync):
        with atomic_write(target) as draft:
            yield draft
            with runs.pop() if runs else nullcontext():
                pass

    shutil.rmtree(corpus.path / "search")
    monkeypatch.setattr(array_files, "atomic_write", overtaken)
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
