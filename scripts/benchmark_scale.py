"""CPU time, peak memory and disk of each stage of a build, at several sizes.

    python -m scripts.benchmark_scale                       3,000 against 30,000 posts
    python -m scripts.benchmark_scale 200000 --api-share 0  one large run, by HTML alone

Each stage runs in a process of its own, against made-up blogs on loopback. With two sizes, it exits
with 1 if a stage grows more than 1.1 times as fast as the corpus, or to 1.5 times the memory.
Indexing and checking hold one segment of the index, and pass that limit until the segment is full.
A shared machine's speed drifts, so CPU times are compared in units of a fixed piece of work that
keeps being timed on the stage's own core. Needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import harmonic_mean
from typing import NamedTuple

from tests.made_up.fake_blogs import fake_blogs

_SET_UP = """
import logging, sys
from pathlib import Path
import flux
from flux import Corpus
from flux.corpus.reading import open_snapshot
from flux.engine import Engine
from flux.progress import silent
logging.getLogger("flux.export").setLevel(logging.ERROR)  # a deposit warns that it names no creator
corpus, seeds, engine = Corpus(sys.argv[1]), Path(sys.argv[2]), Engine()
"""
STAGES = {
    "crawl": """
from flux.store.state import Seed
from flux.pipeline import crawling
from flux.pipeline import intake
intake.add_seeds(corpus, map(Seed, seeds.read_text().split()))
crawling.crawl(corpus, engine, silent)""",
    "extract": """
from flux.posts.extract_shard import extract_shard
for shard in corpus.state_shards(): extract_shard(corpus.path, shard)""",
    "completeness": """
from flux.crawl.completeness import check_completeness
for shard in corpus.state_shards(): check_completeness(corpus.path, shard)""",
    "select": "from flux.clean.verdicts import select; select(corpus, engine)",
    "snapshot": """
from flux.corpus.current import commit
from flux.corpus.publication import prepare_snapshot
commit(prepare_snapshot(corpus, engine))""",
    "tei": """
from flux.corpus.tei_files import write_shard
with open_snapshot(corpus) as snapshot:
    for shard in snapshot.shards: write_shard(snapshot, shard)""",
    "index": """
from flux.search.index import update_index
with open_snapshot(corpus) as snapshot: update_index(snapshot)""",
    "report": """
from flux.report.report_files import write_report
with open_snapshot(corpus) as snapshot: write_report(snapshot)
corpus.mark_finished()""",
    **{
        f"export {name}": f"flux.export_corpus(corpus, '{name}', seeds.with_name('{name}'))"
        for name in ("jsonl", "vrt", "parquet", "deposit")
    },
    "annotate": "flux.annotate_corpus(corpus)",
    "check": "sys.exit(len(flux.check_corpus(corpus.path)))",
}


class Cost(NamedTuple):
    seconds: float  # of CPU
    units: float  # the same, divided by the time that the fixed work took meanwhile
    megabytes: float


def time_fixed_work() -> float:
    started = time.thread_time()
    for number in range(40):
        Counter(json.loads(json.dumps(f"{_SET_UP} {number}".split() * 5))).most_common()
    return time.thread_time() - started


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@on_one_core()
def run_stage(code: str, corpus: Path, seeds: Path) -> Cost:
    command = [sys.executable, "-c", _SET_UP + code, corpus, seeds]
    process = subprocess.Popen(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    samples, ended = [], 0
    while not ended:
        time.sleep(0.03)
        samples.append(time_fixed_work())
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
    if status:
        sys.exit("A stage failed.")
    seconds = usage.ru_utime + usage.ru_stime
    return Cost(seconds, seconds / harmonic_mean(samples), usage.ru_maxrss / 1024)


def measure(posts: int, options: argparse.Namespace) -> dict[str, Cost]:
    from flux import Corpus, Settings, take_census

    blogs = max(1, round(posts / options.per_blog))
    shape = {"blogs": blogs, "posts": -(-posts // blogs), "api_share": options.api_share}
    with tempfile.TemporaryDirectory() as scratch, fake_blogs(Path(scratch), **shape) as fake:
        settings = Settings(allow_private=True, delay=0, timeout=300, contact="benchmark")
        corpus = Corpus.create(Path(scratch, "corpus"), settings)
        costs = {}
        for stage, code in STAGES.items():
            cost = costs[stage] = run_stage(code, corpus.path, fake.seeds)
            print(f"{posts:>8} {stage:15}{cost.seconds:8.1f} s{cost.megabytes:6.0f} MB", flush=True)
        census = take_census(corpus)
        print(f"{blogs} blogs, {census.kept} posts kept, dropped {dict(census.dropped)},", end=" ")
        print(f"{census.requests} requests, {census.size / 1e6:.0f} MB downloaded; on disk:")
        for folder in sorted(path for path in corpus.path.iterdir() if path.is_dir()):
            size = sum(path.stat().st_blocks * 512 for path in folder.rglob("*"))
            print(f"  {folder.name} {size / 1e6:.0f} MB")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sizes", nargs="*", type=int, default=[3000, 30_000], metavar="POSTS")
    parser.add_argument("--per-blog", type=int, default=44, help="posts in each blog")
    parser.add_argument("--api-share", type=float, default=0.5, help="of blogs with an open API")
    options = parser.parse_args()
    runs = [measure(posts, options) for posts in options.sizes]
    missed = False
    for stage in STAGES if len(runs) > 1 else ():
        raw, cpu, memory = (b / a for a, b in zip(runs[0][stage], runs[-1][stage], strict=True))
        missed |= cpu > 1.1 * options.sizes[-1] / options.sizes[0] or memory > 1.5
        print(f"{stage:15} CPU x {cpu:4.1f} (in seconds, x {raw:4.1f})   memory x {memory:.2f}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
