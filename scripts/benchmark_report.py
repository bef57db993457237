"""Measure the time and peak memory of `flux report` on made-up corpora of several sizes.

python -m scripts.benchmark_report --posts 3000 30000
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from extract.model import Comment, Node, Post
from flux import Corpus
from flux.settings import Settings
from tests.flux.corpus.stored import published, put

FLUX = Path(sys.executable).with_name("flux")
SENTENCE = "When the rain had stopped, we walked down to the harbour and bought two fish. "


def posts_of(blog: int, blogs: int, size: int) -> Iterator[Post]:
    """About 450 words and two comments each; one tag in four is used nowhere else."""
    chance, base = random.Random(blog), f"https://b{blog}.example/"
    comment = Comment(author="A", date="2020-01-01", language="en", body=(Node("p", (SENTENCE,)),))
    for number in range(size):
        common = (f"tag {int(chance.paretovariate(0.3))}" for _ in range(3))
        yield Post(
            id=f"{blog}-{number}",
            url=f"{base}?p={number}",
            blog=base,
            title="A title",
            date=f"{chance.randint(2005, 2025)}-01-01",
            language="en",
            body=(Node("p", (SENTENCE * 6,)),) * 5,
            tags=(*common, f"tag {blog} {number}"),
            links=(
                f"https://b{chance.randrange(blogs)}.example/2020/05/a-post/",
                *(f"https://elsewhere{chance.randrange(10**6)}.example/a/b" for _ in range(3)),
            ),
            comments=(comment, comment),
        )


def make_corpus(folder: Path, posts: int, per_blog: int) -> Corpus:
    corpus, blogs = Corpus.create(folder, Settings()), max(1, posts // per_blog)
    for blog in range(blogs):
        put(corpus, posts_of(blog, blogs, per_blog))
    published(corpus)
    return corpus


def report(corpus: Corpus) -> str:
    with subprocess.Popen([FLUX, "report", corpus.path], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("flux report failed.")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"


def reading(corpus: Corpus) -> float:
    start = time.process_time()
    for _ in corpus.posts():
        pass
    return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, nargs="+", default=[3000, 30_000])
    parser.add_argument("--per-blog", type=int, default=44, help="posts in each blog")
    arguments = parser.parse_args()
    for size in arguments.posts:
        with tempfile.TemporaryDirectory() as name:
            made = make_corpus(Path(name), size, min(size, arguments.per_blog))
            print(f"{size} posts: first {report(made)}; again {report(made)}; ", end="")
            print(f"only reading them {reading(made):.1f} s")
