"""Posts for the cleaning tests."""

import random
import tomllib
from pathlib import Path

from extract.model import Node, Post
from flux import Corpus
from flux.settings import Settings
from tests.flux.corpus.stored import put

_WORDS = """the a of and in to with on by we they saw made took left found river hill town bread
morning evening friend road window garden letter train winter summer story kitchen market bridge
old small quiet bright long cold early slowly again never always walked cooked wrote read waited
harbour forest music neighbour rain stone paper lamp island apple coat village station"""
_VOCABULARY = _WORDS.split()


def prose(seed, words=60):
    """A paragraph that has next to nothing in common with that of another seed."""
    return " ".join(random.Random(seed).choices(_VOCABULARY, k=words)).capitalize() + "."


def body(*blocks):
    return tuple(Node("p", (block,)) if isinstance(block, str) else block for block in blocks)


def heading(text):
    return Node("heading", (text,))


def post(*blocks, **fields):
    return Post(**{"date": "2020-05-01", "body": body(*blocks)} | fields)


def edited(text, share, seed):
    """`text` with about `share` of its words replaced, deleted or doubled by another."""
    chance = random.Random(seed)
    words = text.split()
    for _ in range(max(1, round(share * len(words)))):
        place, other = chance.randrange(len(words)), chance.choice(words)
        words[place : place + 1] = chance.choice([[other], [], [words[place], other]])
    return " ".join(words)


def marked_examples():
    """Each post of marked.toml, with its entry there."""
    entries = tomllib.loads(Path(__file__).with_name("marked.toml").read_text("utf-8"))["post"]
    return [
        (post(e["text"], title=e["title"], tags=e.get("tags", ()), links=e.get("links", ())), e)
        for e in entries
    ]


def store(folder, posts, shards=4):
    """A corpus that holds `posts`, before selection."""
    return put(Corpus.create(folder, Settings(), shards), posts)
