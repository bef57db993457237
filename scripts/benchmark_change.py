"""What a small change costs in one large blog, as a share of the first build's CPU time.

    python -m scripts.benchmark_change                  5,000 posts, by the API and by pages
    python -m scripts.benchmark_change 50000 --route api

Each step is the `flux` command in a process of its own, against a made-up blog on loopback, and is
checked to have made its change. Needs Linux.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tests.made_up.living_blog import LivingBlog, serve_living

_COUNT = """
import sys, flux
posts = flux.Corpus(sys.argv[1]).posts(dropped=True)
counts = [(1, len(post.comments), post.drop == "excluded") for post in posts]
print(*map(sum, zip(*counts)))"""


class Spent(NamedTuple):
    seconds: float  # of CPU
    megabytes: float


def run_flux(*arguments: str | Path) -> Spent:
    return run_command(Path(sys.executable).with_name("flux"), *arguments, "--quiet")


def run_command(*command: str | Path) -> Spent:
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        # An installed program starts from compiled modules.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""},
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    return Spent(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def expect(corpus: Path, posts: int, comments: int, excluded: int = 0) -> None:
    """In another process, as a child starts out with its parent's peak of memory."""
    found = subprocess.check_output([sys.executable, "-c", _COUNT, corpus], text=True).split()
    if found != (wanted := [str(posts), str(comments), str(excluded)]):
        sys.exit(f"Expected {wanted} posts, comments and exclusions, and found {found}.")


def steps(blog: LivingBlog, corpus: Path) -> Iterator[tuple[str, Spent]]:
    posts, comments = blog.posts, blog.posts * blog.comments
    options = ("--allow-private", "--delay", "0", "--max-pages", str(2 * posts + 1000))
    yield "first build", run_flux("build", blog.url, "-o", corpus, "--jobs", "1", *options)
    yield "nothing new", run_flux("update", corpus, "--jobs", "1")
    expect(corpus, posts, comments)
    blog.add_comment(posts // 2)
    yield "one comment", run_flux("update", corpus, "--jobs", "1")
    expect(corpus, posts, comments + 1)
    yield "one removal", run_flux("remove", corpus, blog.post(posts // 3)["link"], "--jobs", "1")
    expect(corpus, posts - 1, comments + 1 - blog.comments)
    excluded = blog.post(posts // 4)["link"]
    yield "one decision", run_flux("curate", corpus, "exclude", excluded, "--jobs", "1")
    expect(corpus, posts - 1, comments + 1 - blog.comments, excluded=1)


def measure(posts: int, route: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, serve_living(posts, api=route == "api") as blog:
        first = 0.0
        for step, (seconds, megabytes) in steps(blog, corpus := Path(scratch, "corpus")):
            first = first or seconds
            figures = f"{seconds:8.1f} s{seconds / first:8.1%}{megabytes:6.0f} MB"
            print(f"{posts} posts by {route:6}{step:13}{figures}", flush=True)
        for folder in sorted(path for path in corpus.iterdir() if path.is_dir()):
            size = sum(path.stat().st_blocks * 512 for path in folder.rglob("*"))
            print(f"  {folder.name} {size / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("posts", nargs="?", type=int, default=5000)
    parser.add_argument("--route", choices=("api", "pages"), help="only this one")
    options = parser.parse_args()
    for route in [options.route] if options.route else ["api", "pages"]:
        measure(options.posts, route)


if __name__ == "__main__":
    main()
