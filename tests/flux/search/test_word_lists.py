"""A list with a limit takes short cuts. It must be the start of the list that takes none."""

import random
from dataclasses import replace

import numpy as np
import pytest

import flux
from extract.model import Node
from flux.corpus import catalogue
from flux.search import blog_counts, commonest_words, index
from flux.search.arrays import order_of_hashes, strings
from flux.search.index_files import delete_unused_segments
from flux.search.lexicon import Lexicon, lexicon_arrays, sort_key
from flux.store.posts import PostStore
from flux.text.keys import spelling, word_key
from tests.flux.corpus.stored import published, store
from tests.flux.export.corpora import corpus_of
from tests.flux.search.random_texts import random_post

QUESTIONS = (
    {}, {"ignore_case": True}, {"quoted": False}, {"with_code": True}, {"query": "b"},
    {"selection": flux.Selection(kind="post")},
    {"selection": flux.Selection(where=["blog!=https://b1.example/"])},
    {"query": '".*b"', "cql": True},
)  # fmt: skip


def post_of(draw, number):
    post = random_post(draw, number)
    blog = f"https://b{number % 9}.example/"
    rare = " ".join(f"w{int(draw.paretovariate(0.7))}" for _ in range(6))
    forms = " ".join(draw.choices(["O'Neil", "O’Neil"], k=draw.randint(0, 6)))
    return replace(
        post,
        blog=blog,
        url=f"{blog}{number}/",
        body=(*post.body, Node("p", (f"{rare} {forms}",))),
        comments=tuple(replace(c, author=draw.choice(["Ann", "Bo", None])) for c in post.comments),
    )


def test_the_first_rows_are_those_of_the_whole_list_across_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_LARGEST", 2)
    monkeypatch.setattr(index, "SEGMENT_TOKENS", 700)
    monkeypatch.setattr(blog_counts, "LEAST_SEGMENT_TOKENS", 150)
    monkeypatch.setattr(blog_counts, "LEAST_BLOG_TOKENS", 90)
    monkeypatch.setattr(blog_counts, "WORDS", 9)
    monkeypatch.setattr(commonest_words, "_BIN_BITS", 4)
    blogs_taken, sums = [], blog_counts.StoredBlogCounts.sums
    monkeypatch.setattr(
        blog_counts.StoredBlogCounts,
        "sums",
        lambda self, words, blogs: blogs_taken.extend(blogs) or sums(self, words, blogs),
    )
    draw = random.Random(3)
    posts = {number: post_of(draw, number) for number in range(45)}
    corpus = corpus_of(tmp_path, [])
    for _ in range(6):
        store(corpus, posts.values())
        excluded = draw.choice(list(posts.values()))
        with PostStore(corpus.posts_path(corpus.shard_of(excluded.blog)), write=True) as shard:
            shard.set_verdicts([(excluded.id, "spam", None, None)])
        index.update_index(snapshot := published(corpus))
        delete_unused_segments(snapshot)
        for question in QUESTIONS:
            whole = flux.count_corpus(corpus, by="word", **question)
            for limit in (1, 7, 25):
                first = flux.count_corpus(corpus, by="word", limit=limit, **question)
                assert (first, first.total) == (whole[:limit], len(whole))
        number = draw.randrange(55)
        posts[number] = post_of(draw, number)
    assert 20 < sum(blogs_taken) < len(blogs_taken) - 20


@pytest.mark.parametrize("most", [5, 1 << 12, 1 << 64])
def test_hashes_are_sorted_also_if_only_their_lowest_bits_differ(most):
    hashes = np.random.default_rng(1).integers(0, most, 1000, np.uint64)
    order, in_order = order_of_hashes(hashes)
    assert in_order.tolist() == hashes[order].tolist() == sorted(hashes.tolist())
    assert sorted(order.tolist()) == list(range(1000))


def test_a_lexicon_has_the_spellings_and_keys_of_single_words():
    written = ["Zoo", "it`s", "it’s", "It's", "ÄRA", "a\u0308ra", "ära", "IĞDIR", "zoo", "`", "ZOO"]
    arrays, order = lexicon_arrays("word", strings(written))
    lexicon, written = Lexicon("word", arrays), [written[each] for each in order]
    assert lexicon.forms(np.arange(len(written))).to_pylist() == written
    assert written == sorted(written, key=lambda word: sort_key(word_key(word)))
    for column, key, ignore_case in (lexicon.values, spelling, 0), (lexicon.keys, word_key, 1):
        assert column.to_pylist() == list(map(key, written))
        pairs = set(zip(map(key, written), lexicon.hashes(ignore_case=ignore_case), strict=True))
        assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values()))
