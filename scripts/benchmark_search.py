"""Measure the memory of `flux export` on generated corpora, and the tokeniser on real posts.

    python -m scripts.benchmark_search export [--posts 30000] [--folder DIR]
    python -m scripts.benchmark_search tokens

A corpus that is already in --folder is used again. Exits with 1 if a target is missed.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from extract.model import Body, Comment, Node, Post
from flux import Corpus
from flux.export.formats import FORMATS, TOKENISERS
from flux.settings import Settings
from flux.warc.reader import read_captures
from tests.extract.pages import extract_page
from tests.flux.corpus.stored import published, put

FLUX = Path(sys.executable).with_name("flux")
GOLD = Path(__file__).resolve().parents[2] / "shared/gold/wordpress.warc.gz"
POSTS_PER_BLOG = 100
SYLLABLES = [consonant + vowel for consonant in "tsdbfklmnr" for vowel in "aeiou"]
WORDS = ["the", "of", "and"] + [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def run(*arguments: object) -> Cost:
    """What a whole command costs. GNU time is its parent, so that our memory is not counted."""
    command = ["/usr/bin/time", "-f", "%e %U %S %M", FLUX, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    wall, user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Cost(wall, user + system, kilobytes / 1024)


def body(chance: random.Random, paragraphs: int, words: int) -> Body:
    texts = (chance.choices(WORDS, cum_weights=ZIPF, k=words) for _ in range(paragraphs))
    return tuple(Node("p", (" ".join(text).capitalize() + ".",)) for text in texts)


def posts_of(number: int, blog: str) -> Iterator[Post]:
    """Posts of 300 words, with two comments of 30 words on average."""
    chance = random.Random(number)
    language = chance.choice(["de", "en", "fr"])
    for serial in range(number * POSTS_PER_BLOG, (number + 1) * POSTS_PER_BLOG):
        date = f"{chance.randrange(2005, 2025)}-05-03"
        comments = tuple(
            Comment(
                id=n, author=f"Reader{n}", date=date, language=language, body=body(chance, 1, 30)
            )
            for n in range(1, 1 + chance.randrange(5))
        )
        yield Post(
            id=f"d{chance.getrandbits(64):016x}",
            url=f"{blog}{serial}/",
            blog=blog,
            title=f"Post {serial}",
            author="Writer",
            date=date,
            language=language,
            body=body(chance, 6, 50),
            comments=comments,
        )


def generated(folder: Path, posts: int) -> Corpus:
    path = folder / f"corpus-{posts}"
    if not path.exists():
        corpus = Corpus.create(folder / "unfinished", Settings())
        for number in range(posts // POSTS_PER_BLOG):
            blog = f"https://blog{number}.example/"
            put(corpus, posts_of(number, blog))
        published(corpus)
        corpus.path.rename(path)
    return Corpus(path)


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 2**20


def measure_export(folder: Path, posts: int) -> bool:
    corpora = [generated(folder, size) for size in (posts // 10, posts)]
    print(f"| Format | MB at {posts // 10:,} | MB at {posts:,} | Ratio | Posts per CPU second |")
    print("|---|---|---|---|---|")
    worst = 0.0
    for options in [*FORMATS, "jsonl --pseudonymise"]:
        with tempfile.TemporaryDirectory(dir=folder) as output:
            small, large = (
                run("export", c.path, "-o", f"{output}/{c.path.name}", "--format", *options.split())
                for c in corpora
            )
        ratio = large.megabytes / small.megabytes
        figures = f"{small.megabytes:.0f} | {large.megabytes:.0f} | {ratio:.2f}"
        print(f"| {options} | {figures} | {posts / large.cpu:,.0f} |", flush=True)
        worst = max(worst, ratio)
    return worst <= 1.5


def measure_tokens() -> bool:
    """Speed on real posts, and how many of SoMaJo's tokens the built-in rules also make."""
    from flux.text.language import with_languages

    pages = (extract_page(capture.body, capture.url) for capture in read_captures(GOLD))
    posts = [with_languages(post) for post, _ in zip(pages, range(150), strict=False)]
    print("| Language | Tokens | Built-in/s | SoMaJo/s | Token F1 | Sentence F1 |")
    print("|---|---|---|---|---|---|")
    for language in ("de", "en"):
        texts = [t for p in posts if p.language == language for t in p.text.split("\n\n")]
        (ours, our_time), (theirs, their_time) = (spans(n, texts, language) for n in TOKENISERS)
        scores = [2 * len(a & b) / (len(a) + len(b)) for a, b in zip(ours, theirs, strict=True)]
        rates = f"{len(ours[0]) / our_time:,.0f} | {len(theirs[0]) / their_time:,.0f}"
        print(f"| {language} | {len(ours[0]):,} | {rates} | {scores[0]:.3f} | {scores[1]:.3f} |")
    return True


def spans(name: str, texts: list[str], language: str) -> tuple[list[set[object]], float]:
    """Where the tokens and the sentences lie, not counting white space; and the CPU time."""
    split = TOKENISERS[name]()
    start = time.process_time()
    results = [split(text, language) for text in texts]
    elapsed = time.process_time() - start
    tokens: set[object] = set()
    sentences: set[object] = set()
    for number, paragraph in enumerate(results):
        end = 0
        for sentence in paragraph:
            ends = list(accumulate((len(token) for token, _ in sentence), initial=end))
            tokens.update((number, *pair) for pair in pairwise(ends))
            sentences.add((number, end, end := ends[-1]))
    return [tokens, sentences], elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["export", "tokens"])
    parser.add_argument("--posts", type=int)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        match arguments.what:
            case "export":
                met = measure_export(folder, arguments.posts or 30_000)
            case _:
                met = measure_tokens()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
