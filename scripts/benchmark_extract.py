"""Score extraction, and time it and whole commands, beside the peers and release 1.1.0.

    python -m scripts.benchmark_extract [--help]

Run it in a git checkout, on Linux. The crawl and pseudonyms are timed by their own scripts.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from html import escape
from io import BytesIO
from itertools import groupby, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import trafilatura
from lxml import etree
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str, detect_encoding

from extract.model import Drop
from flux import Corpus
from flux.batches import batches
from flux.posts.streams import formatted
from flux.responses.capture import Capture
from flux.settings import Settings
from flux.warc.reader import read_captures
from flux.warc.writer import response_record
from flux.web.body_markup import Marker
from scripts.benchmark_change import Spent, run_command
from tests.extract.gold import FIELDS, WORLD, is_set_aside, scores, world_records
from tests.support import FLUX, shared

WARC = "gold/wordpress.warc.gz"
TURN = 64  # pages
RELEASE = "0c89b3a"  # the commit of 1.1.0
RELEASE_LIBRARIES = ["aiohttp", "rensa==0.5.0", "yarl"]
TRAFILATURA_TEI = """
import sys, trafilatura
from fastwarc.warc import ArchiveIterator
options = {"output_format": "xmltei", "with_metadata": True, "include_comments": True}
for record in ArchiveIterator(open(sys.argv[1], "rb")):
    url = record.headers["WARC-Target-URI"]
    print(trafilatura.extract(record.reader.read(), url=url, **options))"""


def flux_runner(warc):
    """All that `flux extract --format jsonl --jobs 1` does, from the WARC file to the lines."""
    options = {"kept_only": False, "jobs": 1, "on_skip": print, "drops": Counter()}
    lines = formatted([shared(warc)], Settings(), "jsonl", **options)
    return lambda pages: list(islice(lines, len(pages)))


def run_trafilatura(pages):
    options = {"output_format": "json", "with_metadata": True, "include_comments": True}
    return [trafilatura.extract(page.body, url=page.url, **options) for page in pages]


def run_resiliparse(pages):
    texts = (bytes_to_str(page.body, detect_encoding(page.body)) for page in pages)
    return [extract_plain_text(text, main_content=True) for text in texts]


def run_parse(pages):
    return [etree.HTML(page.body) is None for page in pages]


def trafilatura_record(output):
    found = json.loads(output or "{}")
    terms = {
        field: (found.get(field) or "").replace(";", ",").split(",")
        for field in ("categories", "tags")
    }
    terms = {field: list(filter(None, names)) for field, names in terms.items()}
    return found | terms | {"comments": [{"text": found.get("comments")}]}


PEERS = {"trafilatura": run_trafilatura, "Resiliparse": run_resiliparse, "bare parse": run_parse}
RECORDS = {
    "flux": json.loads,
    "trafilatura": trafilatura_record,
    "Resiliparse": lambda text: {"text": text},
}


_worker = {}


def start_up(name, warc):
    """Not timed. A peer sees all pages first; flux only a few, as its caches would recall them."""
    _worker["pages"] = pages = list(read_captures(shared(warc)))
    if name in PEERS:
        for page in pages:
            PEERS[name]([page])
    else:
        flux_runner(warc)(pages[:16])
    _worker["run"] = PEERS.get(name) or flux_runner(warc)


def take_turn(first):
    start = time.process_time()
    output = _worker["run"](_worker["pages"][first : first + TURN])
    return output, time.process_time() - start


def measure(warc, peers):
    """The outputs of each tool, and its pages per CPU second.

    Each has a process of its own, since one's heap slows the next. They take turns, so that a busy
    moment of the machine slows all of them.
    """
    count = sum(1 for _ in read_captures(shared(warc)))
    outputs, seconds = defaultdict(list), Counter()
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(
                ProcessPoolExecutor(1, get_context("spawn"), start_up, (name, warc))
            )
            for name in ("flux", *peers)
        }
        for first in range(0, count, TURN):
            for name, pool in pools.items():
                output, taken = pool.submit(take_turn, first).result()
                outputs[name] += output
                seconds[name] += taken
    return outputs, {name: count / seconds[name] for name in outputs}


def score_table(columns):
    table = [["", *columns], ["---"] * (len(columns) + 1)]
    for field in (*FIELDS, "commenters"):
        if any(field in column for column in columns.values()):
            cells = (f"{c[field]:.3f}" if field in c else "" for c in columns.values())
            table.append([field, *cells])
    return table


def print_table(table):
    print("\n".join(f"| {' | '.join(row)} |" for row in table), end="\n\n", flush=True)


def score_world():
    """Only sums are printed, so that the hosts that are set aside stay unseen."""
    ours = world_records()
    pages = [page for page in read_captures(shared(WORLD)) if is_set_aside(page.url)]
    outputs = zip(pages, run_trafilatura(pages), strict=True)
    theirs = {page.url: trafilatura_record(output) for page, output in outputs}
    return {
        f"flux, {len(pages)} unseen pages": scores(ours, is_set_aside, "world"),
        "trafilatura, the same": scores(theirs, is_set_aside, "world"),
        "flux, tuning hosts": scores(ours, lambda url: not is_set_aside(url), "world"),
        "flux, all": scores(ours, pages="world"),
    }


def write_post_pages(corpus, archives, path):
    """A WARC file of the pages from which the corpus has a post, kept or dropped."""
    urls = {post.url for post in real_posts(corpus)}
    pages = (page for archive in archives for page in read_captures(archive) if page.url in urls)
    with path.open("wb") as stream:
        stream.writelines(map(response_record, pages))


def write_api_answers(corpus, path):
    """A WARC file in which WordPress's API gives the corpus's posts and comments."""
    with path.open("wb") as stream:
        for blog, posts in groupby(real_posts(corpus), lambda post: post.blog):
            for name, records in api_records(posts).items():
                for number, batch in enumerate(batches(records, 100), 1):
                    answer = Capture(
                        url=f"{blog}wp-json/wp/v2/{name}?page={number}",
                        status=200,
                        headers=(("Content-Type", "application/json"),),
                        body=json.dumps(batch).encode(),
                        time=datetime(2025, 1, 1, tzinfo=UTC),
                    )
                    stream.write(response_record(answer))


def real_posts(corpus):
    return (post for post in Corpus(corpus).posts(dropped=True) if post.drop != Drop.NOT_A_POST)


def api_records(posts):
    def record(text, number):
        content = {"rendered": Marker().blocks(text.body)}
        return {"id": number, "date": (text.date or "")[:19], "content": content}

    records = {"posts": [], "comments": []}
    for number, post in enumerate(posts, 1):
        own = {"link": post.url, "title": {"rendered": escape(post.title or "")}}
        records["posts"].append(record(post, number) | own)
        for comment in post.comments:
            own = {"post": number, "author_name": comment.author}
            records["comments"].append(record(comment, len(records["comments"]) + 1) | own)
    return records


def release_command(folder):
    """The `flux` command of the earlier release, from git, with the libraries that it alone has."""
    tree = subprocess.run(["git", "archive", RELEASE], stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=BytesIO(tree)) as archive:
        archive.extractall(folder, filter="data")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder / "libraries"]
    subprocess.run([*pip, *RELEASE_LIBRARIES], check=True)
    paths = [str(folder), str(folder / "libraries")]
    start = f"import sys; sys.path[:0] = {paths!r}; from flux.cli import main; main()"
    return [sys.executable, "-c", start]


def in_turns(ours, theirs, rounds, output):
    """What each of two commands spends, as the median of the rounds. They may write `output`."""
    spent = [], []
    for _ in range(rounds):
        for command, runs in zip((ours, theirs), spent, strict=True):
            shutil.rmtree(output, ignore_errors=True)
            runs.append(run_command(*command))
    return [Spent(*map(median, zip(*runs, strict=True))) for runs in spent]


def command_rows(archives, rounds, folder):
    """For each piece of work: its name, the peer's name, and what flux and the peer have spent."""
    release, output = release_command(folder / "release"), folder / "output"
    for command, demo in (([FLUX], "demo"), (release, "old-demo")):
        run_command(*command, "demo", "-q", "-o", folder / demo)  # which also compiles the modules
    for name, *query in (["status"], ["search", "Wasser"], ["count", "Wasser"]):
        ours = [FLUX, name, "-q", folder / "demo", *query]
        theirs = [*release, name, "-q", folder / "old-demo", *query]
        yield f"`{name}` on the demo", "1.1.0", *in_turns(ours, theirs, 5 * rounds, output)

    corpus, pages, answers = folder / "corpus", folder / "pages.warc.gz", folder / "api.warc.gz"
    build = ["build", "-q", "--jobs", "1", "-o", output]
    spent = in_turns([*release, *build, *archives], [FLUX, *build, *archives], rounds, output)
    yield "A build of the whole blogs", "1.1.0", *reversed(spent)
    output.rename(corpus)
    write_post_pages(corpus, archives, pages)
    write_api_answers(corpus, answers)
    peer = [sys.executable, "-c", TRAFILATURA_TEI, pages]
    spent = in_turns([FLUX, *build, pages], peer, rounds, output)
    yield "A build of their post pages", "trafilatura's TEI", *spent
    spent = in_turns([FLUX, *build, answers], [*release, *build, answers], rounds, output)
    yield "A build of their posts by API", "1.1.0", *spent


def print_speeds(archives, rounds):
    header = ["Work", "Peer", "flux, CPU s", "Peer, CPU s", "Times as fast", "flux, MB", "Peer, MB"]
    table = [header, ["---"] * len(header)]
    with tempfile.TemporaryDirectory(prefix="flux-benchmark-") as folder:
        for work, peer, ours, theirs in command_rows(archives, rounds, Path(folder)):
            seconds = (ours.seconds, theirs.seconds, theirs.seconds / ours.seconds)
            memory = (f"{each.megabytes:.0f}" for each in (ours, theirs))
            table.append([work, peer, *(f"{value:.2f}" for value in seconds), *memory])
    print_table(table)
    table = [["Pages per CPU second", "flux", "Resiliparse", "ratio"], ["---"] * 4]
    for name, warc in (("gold", WARC), ("world", WORLD)):
        rates = [measure(warc, ["Resiliparse"])[1] for _ in range(rounds)]
        ours, theirs = (median(rate[tool] for rate in rates) for tool in ("flux", "Resiliparse"))
        table.append([name, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}"])
    print_table(table)


def print_scores(rounds):
    print_table(score_table(score_world()))
    pages = list(read_captures(shared(WARC)))
    results = [measure(WARC, PEERS) for _ in range(rounds)]
    outputs = results[0][0]
    records = {
        name: {page.url: read(output) for page, output in zip(pages, outputs[name], strict=True)}
        for name, read in RECORDS.items()
    }
    columns = {name: scores(records[name]) if name in records else {} for name in outputs}
    columns["Resiliparse"] = {key: columns["Resiliparse"][key] for key in ("text", "snippets")}

    rate = {name: median(rates[name] for _, rates in results) for name in outputs}
    table = score_table(columns)
    table.append(["pages per CPU second", *(f"{value:.0f}" for value in rate.values())])
    ratios = (f"{value / rate['trafilatura']:.1f}" for value in rate.values())
    table.append(["times trafilatura", *ratios])
    print_table(table)
    rules = Counter(record["rules"].get("body", "none") for record in records["flux"].values())
    print("Bodies by rule:", ", ".join(f"{name} {count}" for name, count in rules.most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the median counts (default: 3)")
    parser.add_argument("--speed", action="store_true", help="only the speeds")
    parser.add_argument("--scores", action="store_true", help="only the scores")
    parser.add_argument("--blogs", nargs="+", default=[""], help="how their files' names begin")
    arguments = parser.parse_args()
    if not arguments.scores:
        files = sorted(shared("blogs").glob("*.warc.gz"))
        archives = [file for file in files if file.name.startswith(tuple(arguments.blogs))]
        if not archives:
            parser.error("No file of the blogs begins like that.")
        print_speeds(archives, arguments.rounds)
    if not arguments.speed:
        print_scores(arguments.rounds)


if __name__ == "__main__":
    main()
