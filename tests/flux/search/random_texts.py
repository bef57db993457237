"""A seeded corpus of few words in small parts, and its tokens for plain loops to count."""

import random
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import pytest

from extract.model import Node
from flux.corpus import catalogue
from flux.corpus.texts.text import separate, text_of
from flux.search import blog_counts, index
from flux.text.tokens import sentences
from tests.flux.corpus.stored import published, store
from tests.flux.export.corpora import comment, corpus_of, post

WORDS = ["a", "a", "a", "b", "b", "B", "ab", "äb", "c", "a-b", "b-b-b", "!", "\ufe0f"]


class Token(NamedTuple):
    word: str
    quoted: str
    p: int
    s: tuple[int, int]
    start: int
    is_code: bool
    text: int = 0


def random_post(draw, number):
    def paragraph():
        return " ".join(draw.choices(WORDS, k=draw.randint(1, 9)))

    def block():
        inner = Node("pre" if draw.random() < 0.1 else "p", (paragraph(),))
        return Node("quote", (inner,)) if draw.random() < 0.2 else inner

    def date():
        return draw.choice([None, "2012", "2013-04-05", "2014-01-02T10:00:00"])

    return post(
        number,
        blog=f"https://one.example/{'xyxzx'[number % 7 % 5]}/" if number % 5 else "https://two.at/",
        title=draw.choice([None, paragraph()]),
        body=tuple(block() for _ in range(draw.randint(0, 3))),
        date=date(),
        tags=tuple(draw.sample(["t", "u"], draw.randint(0, 2))),
        attributes={"genre": "food"} if number == 7 else {},
        comments=tuple(comment(n, paragraph(), date=date()) for n in range(draw.randint(0, 2))),
    )


@contextmanager
def small_pieces():
    """Blogs go on from one part to the next, and parts from one segment to the next."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(catalogue, "_LARGEST", 2)
        patch.setattr(index, "SEGMENT_TOKENS", 300)
        patch.setattr(blog_counts, "LEAST_SEGMENT_TOKENS", 50)
        patch.setattr(blog_counts, "LEAST_BLOG_TOKENS", 20)
        patch.setattr(blog_counts, "WORDS", 6)
        yield


def random_corpus(folder):
    """Its segments have replaced parts, and do not lie in the order of the corpus."""
    draw = random.Random(15)
    posts = [random_post(draw, number) for number in range(30)]
    with small_pieces():
        corpus = corpus_of(folder, posts)
        for number in (3, 11, 25):
            index.update_index(published(corpus))
            posts[number] = replace(random_post(draw, number), date=posts[number].date)
            store(corpus, posts)
        index.update_index(published(corpus))
    return corpus


def tokenised(corpus):
    """Each text with its tokens."""
    return [(t, _tokens(t)) for post in corpus.posts() for t in separate(text_of(post))]


def _tokens(text):
    content, tokens, end = "\n\n".join(text.paragraphs()), [], 0
    for p, (paragraph, quoted, is_code) in enumerate(text.marked_paragraphs()):
        for s, sentence in enumerate(sentences(paragraph, text.source.language)):
            for word, _ in sentence:
                end = (start := content.index(word, end)) + len(word)
                tokens.append(Token(word, "yes" if quoted else "no", p, (p, s), start, is_code))
    return tokens
