"""The labelled pages as texts, and copies of them planted in a corpus."""

import random
import tempfile
from functools import cache
from pathlib import Path

from flux.clean.verdicts import select
from flux.engine import Engine
from flux.settings import Settings
from flux.text.words import count_words, tokens
from flux.warc.reader import read_captures
from tests.extract.pages import extract_page
from tests.flux.clean.made_up import edited, post, prose, store
from tests.flux.corpus.stored import published
from tests.support import shared


@cache
def gold(name="wordpress"):
    """Each page with the post on it."""
    captures = read_captures(shared(f"gold/{name}.warc.gz"))
    return [(page, extract_page(page.body, page.url)) for page in captures]


def gold_texts():
    """Texts of 50 words or more, without those that share a fifth of theirs with another."""
    texts, seen = [], set()
    for _, found in gold():
        words = tokens(found.text)
        sequences = set(zip(words, words[1:], words[2:], words[3:], words[4:], strict=False))
        if count_words(found.text) >= 50 and len(sequences & seen) < len(sequences) / 5:
            texts.append(found.text)
        seen |= sequences
    return texts


def plant(texts, share, similarity):
    """Recall and precision on a copy of each text, among decoys that share half of it."""
    chance = random.Random(0)

    def footer():
        return " ".join(chance.choice(texts).split()[-chance.randint(10, 25) :])

    planted = {}
    for n, text in enumerate(texts):
        words = text.split()
        half = words[: len(words) // 2]
        planted[f"1-{n}"] = [text, footer()]
        planted[f"2-{n}"] = [edited(text, share, n) if share else text, footer()]
        planted[f"3-{n}"] = [" ".join(half), prose(n, len(half))]
    posts = [post(*v, id=k, blog=f"https://b{k[0]}.example/") for k, v in planted.items()]
    with tempfile.TemporaryDirectory() as folder, Engine() as engine:
        corpus = store(Path(folder), posts)
        corpus.settings = Settings(similarity=similarity)
        select(corpus, engine)
        pairs = [
            (p.id, p.duplicate_of) for p in published(corpus).posts(dropped=True) if p.duplicate_of
        ]
    right = sum(copy[0] == "2" and original == f"1{copy[1:]}" for copy, original in pairs)
    return right / len(texts), right / len(pairs)
