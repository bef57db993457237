"""Kills, full disks, damage and rivals: the same command goes on, and nothing is lost."""

import random
import resource
import signal
import subprocess
import threading
from collections import Counter
from contextlib import ExitStack

import pytest

from flux import Corpus
from flux.errors import CorpusError
from flux.pipeline.workspace import hold
from tests.cluster import dask_cluster
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import OPTIONS, build, records, tei_files
from tests.flux.pipeline.kills import assert_sound_archives, start_watched
from tests.servers import delayed, page, serve
from tests.support import flux

# A moment within each stage, by what it does to the corpus folder.
STAGES = {
    "seeds": "os.rename:*/state/*.part sqlite3.connect:*/state/*.sqlite",
    "first capture": "open:*/warc/*.gz",
    "download": "",  # the blog sends the signal
    "extraction": "sqlite3.connect:*/posts/*.sqlite open:*/warc/*.gz",
    "verdicts": "sqlite3.connect:*/candidates.sqlite sqlite3.connect:*/posts/*.sqlite",
    "parts": "os.rename:*/published/* os.rename:*/published/*",
    "index": "os.rename:*/search/*",
    "TEI": "os.rename:*/tei/* os.rename:*/tei/*",
    "report": "os.rename:*/report/* os.rename:*/report/*",
}


@pytest.fixture
def sites():
    with ExitStack() as stack:
        yield [stack.enter_context(serve(toy.blog(8), host=f"127.0.0.{n}")) for n in (2, 3, 4)]


def texts(folder):
    return sorted((record["url"], record["text"]) for record in records(folder, dropped=True))


def expected(sites):
    return sorted(
        (f"{site.url}{slug}/", f"This is the text of post {number}.")
        for site in sites
        for number, slug in enumerate("abcdefgh", 1)
    )


def repeats(sites):
    return sum(count - 1 for site in sites for count in Counter(site.paths).values())


def assert_whole(folder, sites):
    assert texts(folder) == expected(sites)
    assert len(tei_files(folder)) == 24
    assert not list(folder.rglob("*.part"))
    assert_sound_archives(folder)


@pytest.mark.parametrize("sign", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_killed_in_every_stage_still_comes_to_its_end(sites, tmp_path, sign):
    urls, post = [site.url for site in sites], sites[0].routes["/d/"]

    def kill_once(handler):
        sites[0].routes["/d/"] = post
        run.send_signal(sign)

    sites[0].routes["/d/"] = kill_once
    for stage, steps in STAGES.items():
        run = start_watched(steps, sign, "build", *urls, "-o", tmp_path, *OPTIONS)
        said = run.communicate()[1]
        assert run.returncode in (-sign, 128 + sign), (stage, said)
        assert "Traceback" not in said
    build(urls, tmp_path)
    assert_whole(tmp_path, sites)
    assert repeats(sites) <= 2 * len(sites)  # what was in flight at the two kills in the crawl


def test_half_a_record_at_the_end_of_a_file_is_cut_off(sites, tmp_path):
    urls = [site.url for site in sites]
    build(urls, tmp_path)
    for path in tmp_path.glob("warc/*/*.gz"):
        # A kill can tear only a record that is not yet indexed, so one is added.
        path.write_bytes(path.read_bytes() + path.read_bytes()[:100])
    build(urls, tmp_path)
    assert_whole(tmp_path, sites)


def test_a_full_disk_is_one_line_and_loses_nothing(sites, tmp_path):
    noise = random.Random(0).randbytes(200_000).hex()
    sites[0].routes["/d/"] = page(toy.post(4, head=f"<!-- {noise} -->"))
    urls = [site.url for site in sites]

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    done = flux("build", *urls, "-o", tmp_path, *OPTIONS, expect=1, preexec_fn=limit_files)
    assert done.stderr.splitlines() == [
        "flux: The disk is full. Nothing is lost: make room, and run the same command again."
    ]
    assert_sound_archives(tmp_path)
    build(urls, tmp_path)
    assert_whole(tmp_path, sites)
    assert repeats(sites) <= len(sites)


def test_a_second_run_is_told_who_holds_the_corpus(sites, tmp_path):
    with hold(tmp_path), pytest.raises(CorpusError, match=r"in use by process \d+ on .+, since"):
        build(sites[0].url, tmp_path)
    assert sites[0].paths == []


@pytest.mark.parametrize("route", ["pages", "api"])
def test_a_damaged_record_costs_no_post_and_a_retry_replaces_it(tmp_path, caplog, route):
    with serve(toy.blog(8)) as site:
        if route == "api":
            site.routes["/wp-json/wp/v2/posts"] = toy.api_posts(site.url, *range(1, 9))
        build(site.url, tmp_path)
        victim = list(Corpus(tmp_path).posts())[3].provenance
        with (tmp_path / victim.file).open("r+b") as stream:
            stream.seek(victim.offset + 100)
            stream.write(bytes(40))
        census = build([], tmp_path, keep_template=True)
        assert (census.kept, census.skipped["damaged"]) == (8, 1)
        assert f"damaged at offset {victim.offset}" in caplog.text

        site.requests.clear()
        census = build([], tmp_path, retry=True)
        assert sum(len(path) == len("/a/") for path in site.paths) <= 1
    assert (census.kept, census.skipped["damaged"]) == (8, 0)
    assert_sound_archives(tmp_path)


def test_the_same_archives_give_the_same_tei_whatever_the_jobs(sites, tmp_path):
    build([site.url for site in sites], tmp_path / "live", jobs=2)
    assert_whole(tmp_path / "live", sites)
    for jobs in (1, 2):
        build(tmp_path / "live" / "warc", tmp_path / str(jobs), jobs=jobs)
    assert tei_files(tmp_path / "1") == tei_files(tmp_path / "2")
    assert texts(tmp_path / "1") == expected(sites)


def test_a_cluster_that_loses_a_worker_gives_the_same_corpus_as_politely(sites, tmp_path):
    with dask_cluster() as cluster:
        once = threading.Lock()

        def kill_a_worker(handler):
            if once.acquire(blocking=False):
                cluster.kill_worker()
            delayed(0.5, page(toy.post(3)))(handler)

        sites[0].routes["/c/"] = kill_a_worker
        build(
            [site.url for site in sites], tmp_path / "dask", scheduler=cluster.address, delay=0.05
        )
        assert sum(worker.poll() is not None for worker in cluster.workers) == 1
        build(tmp_path / "dask" / "warc", tmp_path / "again", scheduler=cluster.address)
    assert_whole(tmp_path / "dask", sites)
    assert min(gap for site in sites for gap in site.gaps) >= 0.05
    build(tmp_path / "dask" / "warc", tmp_path / "local")
    assert tei_files(tmp_path / "again") == tei_files(tmp_path / "local")
    subprocess.run(["gzip", "-t", *tmp_path.glob("*/warc/*/*.gz")], check=True)
