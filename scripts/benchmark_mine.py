"""Measure flux mine: python -m scripts.benchmark_mine [speed] [scaling] [graph] [--help]."""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from extract.markup.decode import decode
from flux.mine.graph import merge_graph
from flux.mine.link_worker import Share, digest_of
from flux.mine.part import MinedFile
from flux.warc.reader import read_captures
from flux.warc.recovery import whole_members
from tests.support import FLUX, shared

SYNTAXES = ["json-ld", "microdata", "rdfa", "microformat"]


def measure(*command, **options):
    """Wall seconds, CPU seconds and peak MiB of a command."""
    started = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), **options)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def run_mine(source, folder, *options):
    return measure(FLUX, "mine", source, "-o", folder, *options, stdout=subprocess.DEVNULL)


def gold_records():
    path = shared("gold/wordpress.warc.gz")
    data = path.read_bytes()
    return [data[start : start + length] for start, length in whole_members(path)]


def speed(scratch, arguments):
    """One core: the whole command with all workers, against extruct's parsing alone."""
    import extruct  # here, to keep it out of the other parts' memory

    records = gold_records()[:: arguments.every]
    (path := scratch / "gold.warc.gz").write_bytes(b"".join(records))
    pages = [(page.url, decode(page.body, page.content_type)) for page in read_captures(path)]
    _, ours, memory = run_mine(path, scratch / "out")
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    started = time.process_time()
    for url, text in pages:
        extruct.extract(text.encode(), url, syntaxes=SYNTAXES, errors="ignore")
    theirs, count = time.process_time() - started, len(pages)
    print(f"{count} pages: flux {count / ours:.1f} a CPU second in {memory:.0f} MiB, ", end="")
    print(f"extruct {count / theirs:.2f}; ratio {theirs / ours:.1f}")
    print(f"CPU hours for a billion pages: {1e9 * ours / count / 3600:,.0f}")
    work = size(scratch / "out" / "work")
    output = size(scratch / "out") - work
    print(f"kB a page: {output / count / 1e3:.1f} of output, {work / count / 1e3:.1f} in work/")


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def scaling(scratch, arguments):
    """Two workers against one, by the wall clock. It needs two idle cores."""
    records = cycle(gold_records())
    (scratch / "in").mkdir()
    for number in range(arguments.files):
        data = b"".join(islice(records, arguments.pages))
        (scratch / "in" / f"{number}.warc.gz").write_bytes(data)
    print(f"load average before the run: {os.getloadavg()[0]:.1f}")
    one, two = (run_mine(scratch / "in", scratch / f"out{n}", "--jobs", n)[0] for n in (1, 2))
    print(f"{arguments.files} files of {arguments.pages} pages: ", end="")
    print(f"one worker {one:.1f} s, two {two:.1f} s; ratio {one / two:.2f}")


def graph(scratch, arguments):
    """Peak memory at its worst: one input file, in which every link leads to a new page."""
    code = f"import {__spec__.name} as b; b.build_graph({str(scratch)!r}, {arguments.edges})"
    _, seconds, memory = measure(sys.executable, "-c", code)
    print(f"peak {memory:.0f} MiB, {seconds:.0f} CPU seconds")


def build_graph(folder, edges):
    def node(number):
        url = f"https://blog{number // 20}.example/2020/01/the-long-slug-of-post-number-{number}/"
        return digest_of(url), url

    part = MinedFile("links", Path(folder))
    with ExitStack() as stack:
        share = Share(part, "page", stack)
        for first in range(0, edges, 100):
            share.add(node(-first - 1), [node(number) for number in range(first, first + 100)])
        share.flush()
    found = merge_graph("page", [part], part.folder)
    print(f"{found['nodes']:,} nodes, {found['edges']:,} edges: ", end="")


def main():
    parts = {part.__name__: part for part in (speed, scaling, graph)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--every", type=int, default=1, help="speed: use every Nth page")
    parser.add_argument("--files", type=int, default=20, help="scaling: number of files")
    parser.add_argument("--pages", type=int, default=318, help="scaling: pages in each")
    parser.add_argument("--edges", type=int, default=10_000_000, help="graph: number of links")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {unknown.pop()}")
    for name in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch), arguments)


if __name__ == "__main__":
    main()
