"""Readers see the last finished corpus, whatever a writer does meanwhile."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from flux.corpus import catalogue
from flux.corpus.census import take_census
from flux.corpus.current import collect_garbage
from flux.corpus.publication import prepare_snapshot
from flux.corpus.reading import open_snapshot
from flux.engine import Engine
from flux.errors import DamagedCorpus
from tests.flux.corpus.stored import published, put, store
from tests.flux.export.corpora import GARDEN, RIVER, body, corpus_of, post

POSTS = [post(n, f"Text {n}", title=f"Title-{n}-") for n in range(40)]
POSTS += [post(40, "Roses", blog=GARDEN)]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_SMALLEST", 2)
    monkeypatch.setattr(catalogue, "_ODDS", 3)
    return corpus_of(tmp_path, POSTS)


def by_id(posts):
    return sorted(posts, key=lambda each: each.id)


def files(corpus):
    return {path.name: path.read_bytes() for path in corpus.path.glob("published/*")}


def test_a_prepared_snapshot_is_not_seen(corpus):
    prepare_snapshot(put(corpus, POSTS[:1]), Engine())
    assert by_id(corpus.posts()) == POSTS


def test_a_slow_reader_keeps_its_state_and_its_files_go_after_it(corpus):
    reader = corpus.posts()
    first = next(reader)
    store(corpus, [POSTS[0], replace(POSTS[-1], body=body("Tulips"))])

    assert {each.text for each in corpus.posts()} == {"Text 0", "Tulips"}
    assert collect_garbage(corpus) == 1
    assert by_id([first, *reader]) == POSTS
    assert collect_garbage(corpus) == 0
    assert not any(b"Title-7-" in content for content in files(corpus).values())


def test_readers_need_none_of_the_writers_databases(corpus):
    corpus.mark_unfinished()
    shard = corpus.shard_of(RIVER)
    with (
        closing(sqlite3.connect(corpus.posts_path(shard))) as posts,
        closing(sqlite3.connect(corpus.state_path(shard))) as state,
    ):
        posts.execute("BEGIN EXCLUSIVE")
        state.execute("BEGIN EXCLUSIVE")
        assert take_census(corpus).kept == len(list(corpus.posts())) == len(POSTS)


def test_a_change_rewrites_only_its_part(corpus):
    before = set(published(corpus).parts())
    after = set(published(put(corpus, [replace(POSTS[0], title="New"), *POSTS[1:]])).parts())
    assert len(before) > 5
    assert len(after - before) == len(before - after) == 1


def test_no_change_makes_no_new_snapshot(corpus):
    before = files(corpus)
    store(corpus, POSTS)
    assert files(corpus) == before


def test_posts_are_found_by_id_and_by_part(corpus):
    with open_snapshot(corpus) as snapshot:
        assert [snapshot.get(each.id) for each in POSTS] == POSTS
        assert snapshot.get("unknown") is None
        in_parts = [each for part in snapshot.parts() for each in snapshot.posts_in(part)]
        assert in_parts == list(snapshot.posts())


def test_a_garbled_record_costs_only_itself_and_is_reported(corpus):
    with next(corpus.path.glob("published/*.records")).open("r+b") as stream:
        stream.seek(20)
        stream.write(bytes(8))
    read = []
    with pytest.raises(DamagedCorpus, match="1 of its posts cannot be read"):
        read.extend(corpus.posts())
    assert len(read) == len(POSTS) - 1


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 0)])
@pytest.mark.parametrize("kind", ["snapshot", "catalogue", "records"])
def test_a_lost_file_is_reported_and_the_next_run_replaces_it(corpus, kind, harm):
    harm(next(corpus.path.glob(f"published/*.{kind}")))
    with pytest.raises(DamagedCorpus, match="--repair"):
        list(corpus.posts())
    published(corpus)
    assert by_id(corpus.posts()) == POSTS
