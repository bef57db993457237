"""A seeded corpus of few words in small parts, and its tokens for plain loops to count."""

import random
from typing import NamedTuple

import pytest

from extract.model import Node
from flux.corpus import catalogue
from flux.corpus.texts.text import separate, text_of
from flux.text.tokens import sentences
from tests.flux.export.corpora import comment, corpus_of, post

WORDS = ["a", "a", "a", "b", "b", "B", "ab", "äb", "c", "a-b", "b-b-b", "!", "\ufe0f"]


class Token(NamedTuple):
    word: str
    quoted: str
    p: int
    s: tuple[int, int]
    start: int
    text: int = 0


def random_corpus(folder):
    draw = random.Random(15)

    def paragraph():
        return " ".join(draw.choices(WORDS, k=draw.randint(1, 9)))

    def block():
        inner = Node("p", (paragraph(),))
        return Node("quote", (inner,)) if draw.random() < 0.2 else inner

    def date():
        return draw.choice([None, "2012", "2013-04-05", "2014-01-02T10:00:00"])

    posts = [
        post(
            number,
            blog=f"https://one.example/{draw.choice('xxxyz')}/"
            if number % 5
            else "https://two.at/",
            title=draw.choice([None, paragraph()]),
            body=tuple(block() for _ in range(draw.randint(0, 3))),
            date=date(),
            tags=tuple(draw.sample(["t", "u"], draw.randint(0, 2))),
            attributes={"genre": "food"} if number == 7 else {},
            comments=tuple(comment(n, paragraph(), date=date()) for n in range(draw.randint(0, 2))),
        )
        for number in range(30)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(catalogue, "_LARGEST", 7)  # so that blogs go on from one part to the next
        return corpus_of(folder, posts)


def tokenised(corpus):
    """Each text with its tokens."""
    return [(t, _tokens(t)) for post in corpus.posts() for t in separate(text_of(post))]


def _tokens(text):
    content, tokens, end = "\n\n".join(text.paragraphs()), [], 0
    for p, (paragraph, quoted, _) in enumerate(text.marked_paragraphs()):
        for s, sentence in enumerate(sentences(paragraph, text.source.language)):
            for word, _ in sentence:
                end = (start := content.index(word, end)) + len(word)
                tokens.append(Token(word, "yes" if quoted else "no", p, (p, s), start))
    return tokens
