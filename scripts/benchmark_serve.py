"""Measure `flux serve` on a small and a large made-up corpus.

python -m scripts.benchmark_serve --posts 1000 100000
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from extract.model import Comment, Drop, Node, Post
from flux import Corpus
from flux.corpus.reading import open_snapshot
from flux.report.report_files import write_report
from flux.search.index import update_index
from flux.settings import Settings
from scripts.served import cost, peak_megabytes, server_on
from tests.flux.corpus.stored import published, put

PER_BLOG = 44
WORDS = [f"w{rank}" for rank in range(1, 50_001)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
PAGES = (
    "/", "/blogs", "/blogs?sort=tokens", "/posts", "/posts?year=2015",
    "/posts?of=https://b7.example/", "/posts?show=doubtful", "/posts?show=dropped",
    "/post/b7p7?place=5", "/search", "/subcorpora", "/audit", "/decisions", "/export", "/build",
)  # fmt: skip


def posts_of(blog: int) -> Iterator[Post]:
    """60 words and a comment of 10. One in ten is dropped, and one in ten is doubtful."""
    chance, base = random.Random(blog), f"https://b{blog}.example/"

    def words(count: int) -> tuple[Node]:
        return (Node("p", (" ".join(chance.choices(WORDS, cum_weights=ZIPF, k=count)),)),)

    for number in range(PER_BLOG):
        date = f"{chance.randint(2005, 2025)}-01-01"
        yield Post(
            id=f"b{blog}p{number}",
            url=f"{base}?p={number}",
            blog=base,
            title="A title",
            date=date,
            language="en",
            body=words(60),
            tags=(f"tag {int(chance.paretovariate(0.3))}",),
            comments=(Comment(author="A", date=date, language="en", body=words(10)),),
            doubts=("author",) if number % 10 == 1 else (),
            drop=Drop.NOT_FOUND if number % 10 == 2 else None,
        )


def make_corpus(folder: Path, posts: int) -> None:
    corpus = Corpus.create(folder, Settings())
    for blog in range(-(-posts // PER_BLOG)):
        put(corpus, posts_of(blog))
    write_report(published(corpus))


def measure(small: Path, large: Path) -> None:
    with server_on(small) as few, server_on(large) as many:
        print("page", "first, small", "first, large", "small", "large", "ratio", sep="\t")
        for page in PAGES:
            first = [cost(*each, page, 1) for each in (few, many)]
            rounds = [[cost(*each, page, 5) for each in (few, many)] for _ in range(5)]
            later = [sorted(each)[2] for each in zip(*rounds, strict=True)]
            shown = (f"{1000 * seconds:.1f} ms" for seconds in (*first, *later))
            print(page, *shown, f"{later[1] / later[0]:.2f}", sep="\t")
        print("peak memory", f"{peak_megabytes(many[1]):.0f} MB", sep="\t")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--keep", type=Path, help="a folder in which the corpora stay")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(arguments.keep or scratch, str(size)) for size in arguments.posts]
        for folder, size in zip(folders, arguments.posts, strict=True):
            if not folder.exists():
                make_corpus(folder, size)
            with open_snapshot(folder) as snapshot:
                update_index(snapshot)
        measure(*folders)
