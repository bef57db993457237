"""What a small change and a question cost in a large corpus, beside a small one.

    python -m scripts.benchmark_growth                       2,000 and 20,000 posts
    python -m scripts.benchmark_growth 20000 1000000 --keep FOLDER --jobs 2

Each corpus has N short posts in N/50 blogs of Zipf sizes, with a vocabulary that keeps growing,
tags, comments, copies and links between the blogs. `flux build` makes it from a WARC file. Each
change is a whole command, and is checked to have been made. Each question is asked by its command,
and by its function and its page in a process that has answered it before. Needs Linux.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, count, islice
from pathlib import Path
from statistics import median

import numpy as np

from flux.responses.capture import Capture
from flux.store.folder import UNFINISHED, CorpusFolder
from flux.store.removals import read_removals
from flux.warc.writer import response_record
from scripts.benchmark_change import Spent, run_flux
from scripts.served import cost, peak_megabytes, server_on

_POSTS_IN_A_BLOG = 50  # on average
_POSTS_IN_AN_ANSWER = 100
_WORDS_IN_A_POST = 40
_COPIES = 0.02  # the share of posts that repeat another
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_CAPTURED = datetime(2025, 1, 1, tzinfo=UTC)
_ROUNDS = 3
_STEPS = ("changes", "questions", "readings", "sheet")
_LONGEST_SHEET = 20_000
_CENSUS = """
import sys, flux
census = flux.take_census(sys.argv[1])
print(census.kept + census.dropped.total(), census.dropped["excluded"])"""
_WORD = "zu"  # about the seventieth in frequency
# For each question its command, the call of its function, and its page.
_QUESTIONS = {
    "First page of a word": (
        f"search {_WORD}",
        f"concordance_page(corpus, '{_WORD}').hits",
        f"/search?q={_WORD}",
    ),
    "A trend": (
        f"count {_WORD} --by year",
        f"count_corpus(corpus, '{_WORD}', by='year')",
        f"/trend?q={_WORD}",
    ),
    "Collocations": (
        f"collocations {_WORD}",
        f"find_collocations(corpus, '{_WORD}', limit=100)",
        f"/collocations?q={_WORD}",
    ),
    "Keywords": (
        "keywords --since 2020",
        "find_keywords(corpus, flux.Selection(since=2020), limit=100)",
        "/keywords?since=2020",
    ),
    "New words": (
        "new-words --since 2020",
        "find_new_words(corpus, 2020, limit=100)",
        "/new-words?since=2020",
    ),
    "Status": ("status", "take_census(corpus).kept", "/"),
}
_CALL = """
import resource, sys, time, flux
corpus = sys.argv[1]
for _ in range(2):
    start = time.process_time()
    assert flux.{call}
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)"""

Costs = Iterator[tuple[str, Spent]]


class MadeUpBlogs:
    """The answers of WordPress's API for any number of blogs."""

    def __init__(self, blogs: int, seed: int) -> None:
        self._blogs, self._random = blogs, np.random.default_rng(seed)
        self._last_text = self._words(_WORDS_IN_A_POST)

    def write(self, path: Path, sizes: dict[str, int]) -> None:
        with path.open("wb") as stream:
            for blog, size in sizes.items():
                for name, page, records in self._answers(blog, size):
                    capture = Capture(
                        url=f"{blog}wp-json/wp/v2/{name}?page={page}",
                        status=200,
                        headers=(("Content-Type", "application/json"),),
                        body=json.dumps(records).encode(),
                        time=_CAPTURED,
                    )
                    stream.write(response_record(capture))

    def _answers(self, blog: str, size: int) -> Iterator[tuple[str, int, list[dict[str, object]]]]:
        yield "tags", 1, [{"id": n, "name": self._words(1)} for n in range(1, 11)]
        for page, first in enumerate(range(1, size + 1, _POSTS_IN_AN_ANSWER), 1):
            numbers = range(first, min(first + _POSTS_IN_AN_ANSWER, size + 1))
            yield "posts", page, [self._post(blog, number, size) for number in numbers]
            yield "comments", page, [self._comment(number) for number in numbers[::4]]

    def _post(self, blog: str, number: int, size: int) -> dict[str, object]:
        if self._random.random() > _COPIES:
            self._last_text = self._words(_WORDS_IN_A_POST)
        text = self._last_text
        if number % 10 == 0:
            text += f' <a href="{blog_url(self._random.zipf(1.3) % self._blogs)}">there</a>'
        return {
            "id": number,
            "link": post_url(blog, number),
            "date": self._date(number, size),
            "tags": [1 + number % 10],
            "title": {"rendered": self._words(3)},
            "content": {"rendered": f"<p>{text}.</p>"},
        }

    def _comment(self, post: int) -> dict[str, object]:
        return {
            "id": post,
            "post": post,
            "author_name": self._words(1).title(),
            "date": "2024-06-01T10:00:00",
            "content": {"rendered": f"<p>{self._words(10)}.</p>"},
        }

    def _date(self, number: int, size: int) -> str:
        """WordPress numbers a blog's posts in the order of time."""
        hours = int(150_000 * (number - self._random.random()) / size)
        return (datetime(2006, 1, 1) + timedelta(hours=hours)).isoformat()

    def _words(self, length: int) -> str:
        """Ranks from Zipf's law without an end, so that new words keep coming."""
        return " ".join(map(_word, (self._random.zipf(1.15, length) % 10**9).tolist()))


def _word(rank: int) -> str:
    rest, syllable = divmod(rank, len(_SYLLABLES))
    return _SYLLABLES[syllable] + (_word(rest) if rest else "")


def blog_url(rank: int) -> str:
    return f"https://blog{rank}.example/"


def post_url(blog: str, number: int) -> str:
    return f"{blog}story-{number}/"


def zipf_sizes(posts: int) -> dict[str, int]:
    shares = 1 / np.arange(1, max(1, posts // _POSTS_IN_A_BLOG) + 1)
    sizes = np.maximum(1, posts * shares / shares.sum()).astype(int)
    sizes[0] += posts - sizes.sum()
    return {blog_url(rank): int(size) for rank, size in enumerate(sizes)}


def census(corpus: Path) -> tuple[int, int]:
    """Its posts, and how many are excluded. A child starts out with its parent's peak of memory."""
    posts, excluded = subprocess.check_output([sys.executable, "-c", _CENSUS, corpus]).split()
    return int(posts), int(excluded)


def changes(corpus: Path, sizes: dict[str, int], turn: int) -> Costs:
    """Each `turn` changes other posts: in the largest blog, and in one of the usual size."""
    posts, excluded = census(corpus)
    largest = blog_url(0)
    usual = [blog for blog, size in sizes.items() if size >= _POSTS_IN_A_BLOG][-1]
    new_blog = corpus.with_name(f"{corpus.name}-new-{turn}.warc.gz")
    MadeUpBlogs(len(sizes), turn + 1).write(new_blog, {f"https://new{turn}.example/": 20})
    commands = {
        "A decision": ("curate", corpus, "exclude", post_url(largest, 2 * turn + 1)),
        "A removal": ("remove", corpus, post_url(usual, turn + 1)),
        "A removal in the largest blog": ("remove", corpus, post_url(largest, 2 * turn + 2)),
        "An update without news": ("update", corpus),
        "A new blog of 20 posts": ("build", new_blog, "-o", corpus),
    }
    for name, arguments in commands.items():
        yield name, run_flux(*map(str, arguments), "--jobs", "1")
    now, now_excluded = census(corpus)
    if not (posts + 16 <= now <= posts + 18 and now_excluded == excluded + 1):  # copies go too
        sys.exit(f"{posts} posts became {now}, and {excluded} exclusions {now_excluded}.")


def questions(corpus: Path) -> Costs:
    for name, (arguments, call, page) in _QUESTIONS.items():
        command, *options = arguments.split()
        yield name, run_flux(command, corpus, *options)
        printed = subprocess.check_output([sys.executable, "-c", _CALL.format(call=call), corpus])
        yield f"{name}, by function", Spent(*map(float, printed.split()))
        with server_on(corpus) as (web, server):
            seconds = [cost(web, server, page, 1) for _ in range(2)][-1]
            spent = Spent(seconds, peak_megabytes(server))
        yield f"{name}, in the browser", spent


def whole_readings(corpus: Path) -> Costs:
    """These read every post, and so must grow with the corpus."""
    yield "An export as JSON Lines", run_flux("export", corpus)
    yield "A check", run_flux("check", corpus, "--jobs", "1")


def sheet_of_decisions(corpus: Path, sizes: dict[str, int], rows: int) -> Spent:
    """Gives so many posts a value in a new column, in a copy of the corpus."""
    urls = (post_url(blog, number) for blog, size in sizes.items() for number in range(1, size + 1))
    removed = {removal.url for removal in read_removals(CorpusFolder(corpus))}
    staying = islice((url for url in urls if url not in removed), rows)
    with tempfile.TemporaryDirectory(dir=corpus.parent) as scratch:
        sheet = Path(scratch, "sheet.csv")
        sheet.write_text("url,genre\n" + "".join(f"{url},diary\n" for url in staying))
        copy = shutil.copytree(corpus, Path(scratch, "corpus"))
        return run_flux("curate", copy, "import", sheet, "--jobs", "1")


def build(corpus: Path, sizes: dict[str, int], jobs: int) -> None:
    """A corpus that is there already is only updated, so that an upgrade's work is not timed."""
    if corpus.exists() and not (corpus / UNFINISHED).exists():
        run_flux("update", corpus, "--jobs", str(jobs))
        return
    MadeUpBlogs(len(sizes), 0).write(archive := corpus.with_suffix(".warc.gz"), sizes)
    seconds, megabytes = run_flux("build", archive, "-o", corpus, "--jobs", str(jobs))
    disk = sum(path.stat().st_blocks * 512 for path in corpus.rglob("*")) / 1e6
    print(
        f"Built {sum(sizes.values()):,} posts in {len(sizes):,} blogs: {seconds:.0f} s of CPU, "
        f"{megabytes:.0f} MB of memory, {disk:,.0f} MB on disk.",
        flush=True,
    )


def measure(posts: int, folder: Path, options: argparse.Namespace) -> dict[str, Spent]:
    """The median cost of each step."""
    corpus, sizes = folder / str(posts), zipf_sizes(posts)
    build(corpus, sizes, options.jobs)
    first = next(n for n in count() if not (folder / f"{posts}-new-{n}.warc.gz").exists())
    steps: list[Costs] = []
    for turn in range(first, first + options.rounds):
        if "changes" in options.only:
            steps.append(changes(corpus, sizes, turn))
        if "questions" in options.only:
            steps.append(questions(corpus))
    if "readings" in options.only:
        steps.append(whole_readings(corpus))
    costs: dict[str, list[Spent]] = defaultdict(list)
    for name, spent in chain.from_iterable(steps):
        costs[name].append(spent)
        print(f"{posts:,} posts: {name}: {spent.seconds:.2f} s", file=sys.stderr)
    if "sheet" in options.only:
        rows = min(posts, _LONGEST_SHEET)
        costs[f"A sheet, a row a post up to {_LONGEST_SHEET:,}"] = [
            sheet_of_decisions(corpus, sizes, rows)
        ]
    return {name: Spent(*map(median, zip(*each, strict=True))) for name, each in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("posts", nargs="*", type=int, default=[2000, 20_000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the corpora here")
    parser.add_argument("--jobs", type=int, default=1, help="for the first build")
    parser.add_argument("--rounds", type=int, default=_ROUNDS, help="of changes and questions")
    parser.add_argument("--only", nargs="+", choices=_STEPS, default=_STEPS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        columns = [measure(posts, folder, options) for posts in options.posts]
    print(f"{'CPU and memory':40}", *(f"{posts:12,} posts" for posts in options.posts), " ratio")
    for name in columns[0]:
        cells = (f"{each[name].seconds:8.2f} s{each[name].megabytes:5.0f} MB" for each in columns)
        print(f"{name:40}", *cells, f"{columns[-1][name].seconds / columns[0][name].seconds:6.1f}")


if __name__ == "__main__":
    main()
