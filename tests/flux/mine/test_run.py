import contextlib
import errno
import gzip
import io
import json
import os
import signal
import sys
from itertools import islice

import pytest

from flux.errors import FluxError, UsageError
from flux.inputs.archive_lists import find_archives
from flux.mine import part
from flux.mine.plugins import Worker
from flux.mine.run import mine_archives
from flux.warc.recovery import whole_members
from seeds.lists import read_list
from tests.archives import response, write_warc
from tests.cluster import dask_cluster
from tests.flux.mine.outputs import graph, post, quads, results, rows
from tests.servers import page, serve
from tests.support import flux, shared


@pytest.fixture
def files(tmp_path):
    return [
        write_warc(
            tmp_path / f"in{n}" / "a.warc.gz",
            {f"http://b{n}.example/2020/01/p{m}/": post(links=["//b0.example/"]) for m in range(2)},
        )
        for n in range(3)
    ]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_all_workers(files, out):
    report = mine_archives(files, out)
    assert list(read_list(out / "blogs" / "blogs.txt")) == [
        f"http://b{n}.example/" for n in range(3)
    ]
    posts = list(read_list(out / "blogs" / "posts.txt"))
    assert {quad.graph_name.value for quad in quads(out)} == set(posts)
    assert len({quad.subject for quad in quads(out)}) == len(posts) == 6
    table = {"index": 0, "caption": None, "header": ["Town", "People"], "rows": [["Ulm", "126"]]}
    assert sorted(rows(out, "tables"), key=str) == [{"url": url, **table} for url in posts]
    assert report["tables"]["header_labels"][0] == {"name": "people", "tables": 6, "domains": 3}
    assert report["tables"]["columns"] == {"min": 2, "median": 2, "mean": 2, "max": 2}
    found = report["structured"]["formats"]["jsonld"]
    assert (found["pages"], found["domains"], found["quads"]) == (6, 3, 12)
    assert found["types_by_domains"] == [
        {"name": "http://schema.org/Article", "pages": 6, "domains": 3}
    ]
    assert json.loads((out / "report" / "report.json").read_text()) == report


def test_the_report_escapes_what_pages_say(tmp_path, out):
    markup = post().replace("Town", "&lt;script&gt;")
    mine_archives(
        write_warc(tmp_path / "a.warc.gz", {"http://a.example/": markup}), out, only="tables"
    )
    assert "<td>&lt;script&gt;<td" in (out / "report" / "index.html").read_text()
    assert not (out / "quads").exists()


def test_odd_responses(tmp_path, out):
    pages = {
        "http://a.example/gone": response(post(), status=404),
        "http://a.example/image": response(post(), ["Content-Type: image/png"]),
        "http://a.example/deep": post() + "<div>" * 3000,
        "http://a.example/untyped": response(post(), []),
        "http://a.example/wide": response(post().encode("utf-16")),
        "http://a.example/a b|ä": post(),
    }
    report = mine_archives(write_warc(tmp_path / "a.warc.gz", pages), out)
    assert report["workers"]["structured"] == {"mined": 3, "no_content": 1, "unreadable": 1}
    names = {quad.graph_name.value.rpartition("/")[2] for quad in quads(out)}
    assert names == {"untyped", "wide", "a%20b%7C%C3%A4"}


def test_posts_in_rest_answers_are_pages(tmp_path, out):
    item = {"id": 1, "link": "http://a.example/p/", "content": {"rendered": '<a href="/q">q</a>'}}
    answer = response(json.dumps([item]), ["Content-Type: application/json"])
    write_warc(
        tmp_path / "c" / "warc" / "0.warc.gz", {"http://a.example/wp-json/wp/v2/posts": answer}
    )
    mine_archives(tmp_path / "c", out)
    assert graph(out, "page")[1] == [("http://a.example/p/", "http://a.example/q")]
    assert (out / "blogs" / "posts.txt").read_text() == "http://a.example/p/\n"


def test_noindex_and_reservations_hold_in_whatever_file_they_stand(tmp_path, out):
    def saying(name, content):
        return f'<meta name="{name}" content="{content}">{post(links=["//z.example/"])}'

    def mined(**options):
        mine_archives([first, second], out, **options)
        hosts = {row["url"].split("/")[2][0] for row in rows(out, "tables")}
        assert {source[0] for source, _ in graph(out, "host")[1]} == hosts
        return "".join(sorted(hosts))

    pages = {f"http://{host}.example/2020/01/p/": saying("robots", "all") for host in "abc"}
    pages["http://d.example/2020/01/p/"] = saying("robots", "noindex")
    pages["http://e.example/2020/01/p/"] = saying("tdm-reservation", "1")
    pages["http://c.example/2020/01/q/"] = saying("robots", "all")
    rules = json.dumps([{"location": "/", "tdm-reservation": 1}])
    wishes = {
        "http://b.example/": saying("robots", "noindex"),
        "http://c.example/.well-known/tdmrep.json": response(rules, ["Content-Type: text/json"]),
    }
    first = write_warc(tmp_path / "first.warc.gz", pages)
    second = write_warc(tmp_path / "second.warc.gz", wishes)
    assert mined() == "a"
    assert mined(keep_tdm_reserved=True) == "ace"


def test_finished_work_is_not_redone(files, out, capsys):
    def spy(page):
        print(page.url)

    mine_archives(files[:2], out, workers=[spy])
    written = {file: file.stat().st_ino for file in out.glob("quads/*")}
    mine_archives(files, out, workers=[spy])
    assert written.items() < {file: file.stat().st_ino for file in out.glob("quads/*")}.items()
    mine_archives(files, out, workers=[spy], clean=True)
    assert len(capsys.readouterr().out.split()) == 6
    write_warc(files[0], {"http://new.example/": post()})
    mine_archives(files, out, workers=[spy])
    assert capsys.readouterr().out.split() == ["http://new.example/"]


def test_a_later_run_gives_what_a_first_one_would(files, out, tmp_path):
    mine_archives(files, out, only=["tables"])
    mine_archives(files, out, clean=True, min_rank=1)
    for file in (*out.glob("tables/*"), *out.glob("work/*/links.rows.gz")):
        file.unlink()
    mine_archives(files[1:], out)
    mine_archives(files[1:], tmp_path / "fresh")
    assert results(out) == results(tmp_path / "fresh")


def test_bad_files_are_reported_while_the_rest_go_on(files, out, tmp_path):
    files[0].write_text("<html>Not found</html>")
    files[1].write_bytes(files[1].read_bytes()[:-300])
    listed = tmp_path / "list.txt"
    listed.write_text("in0/a.warc.gz\nin1/a.warc.gz\nin2/a.warc.gz\nlost.warc.gz\n")
    read = mine_archives(listed, out)["input"]
    assert [entry["source"] for entry in read["failed"]] == [
        str(files[0]),
        str(tmp_path / "lost.warc.gz"),
    ]
    assert (read["files"], read["damaged"]) == (2, 1)
    with pytest.raises(FluxError, match="is no WARC or ARC file"):
        mine_archives(files[0], out)


def test_a_full_disk_ends_the_run(files, out, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(part.gzip.GzipFile, "write", full)
    with pytest.raises(OSError, match="No space"):
        mine_archives(files, out)
    assert not list(out.rglob("*.part"))


def test_remote_lists_and_files(files, out, tmp_path):
    paths = [f"crawl-data/C/segments/{n}.warc.gz" for n in range(3)]
    routes = {f"/{path}": page(f.read_bytes()) for path, f in zip(paths, files, strict=True)}
    packed = gzip.compress("\n".join(paths).encode())
    (local := tmp_path / "warc.paths.gz").write_bytes(packed)
    with serve({**routes, "/crawl-data/C/warc.paths.gz": page(packed)}) as site:
        listed = site.url + "crawl-data/C/warc.paths.gz"
        with pytest.raises(FluxError, match="--allow-private"):
            mine_archives(listed, out)
        assert mine_archives(listed, out, allow_private=True)["input"]["responses"] == 6
        assert (
            mine_archives(local, out, endpoint=site.url, allow_private=True)["input"]["responses"]
            == 6
        )
    assert len(site.paths) == 4
    assert find_archives([local]) == [f"https://data.commoncrawl.org/{path}" for path in paths]


def test_standard_input(files, out, monkeypatch):
    for given in (files[0].read_bytes(), f"{files[1]}\r\n".encode("utf-16")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        assert mine_archives("-", out, only="blogs")["blogs"]["posts"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["blogs", "nonsense"]}, "no worker 'nonsense'"),
        ({"only": ["links"], "clean": True}, "need the worker structured"),
        ({"max_domain_share": 5}, "must be (above 0|1 or less)"),
        ({"min_rank": float("nan")}, "min_rank must be a number"),
        ({"workers": [Worker(print, name="work")]}, "is taken"),
        ({"workers": ["absent.py:f"]}, "Cannot load"),
        ({"sources": ["absent.warc"]}, "does not exist"),
        ({"sources": [os.devnull]}, "neither a WARC"),
    ],
)
def test_wrong_calls_write_nothing(files, out, options, message):
    with pytest.raises(UsageError, match=message):
        mine_archives(**{"sources": files, "folder": out} | options)
    assert not out.exists()


def test_another_programs_folder_is_left_alone(files, out):
    (out / "report").mkdir(parents=True)
    with pytest.raises(UsageError, match="not made by flux mine"):
        mine_archives(files, out)


def test_a_cluster_that_loses_a_worker_gives_the_local_output(tmp_path):
    gold = shared("gold/wordpress.warc.gz")
    data, starts = gold.read_bytes(), [start for start, _ in islice(whole_members(gold), 0, 31, 5)]
    for number in range(6):
        (tmp_path / f"{number}.warc.gz").write_bytes(data[starts[number] : starts[number + 1]])
    files, fuse, parent, seen = sorted(tmp_path.glob("*.gz")), tmp_path / "fuse", os.getpid(), []

    def dies_once(page):
        seen.append(page.url)
        if len(seen) == 3 and os.getpid() != parent:
            with contextlib.suppress(FileExistsError):
                fuse.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return {"size": len(page.body)}

    options = {"workers": [dies_once], "max_domain_share": 0.5, "min_rank": 0.1}
    with dask_cluster() as cluster:
        report = mine_archives(files, tmp_path / "cluster", scheduler=cluster.address, **options)
        assert {worker.poll() for worker in cluster.workers} == {None, -signal.SIGKILL}
    mine_archives(files, tmp_path / "local", **options)
    assert results(tmp_path / "cluster") == results(tmp_path / "local")
    counts = report["workers"]["dies_once"]
    assert (counts["rows"], counts["opted_out"]) == (29, 1)
    assert len(quads(tmp_path / "cluster")) == report["structured"]["quads"] > 100


KILLER = """
import os, pathlib

def killer(page):
    fuse = pathlib.Path(__file__).with_name("fuse")
    if page.url == "http://b1.example/2020/01/p1/" and fuse.exists():
        fuse.unlink()
        os.kill(os.getpid(), 9)
"""


def test_a_killed_run_resumes(files, out, tmp_path):
    (tmp_path / "killer.py").write_text(KILLER)
    (tmp_path / "fuse").touch()
    worker = f"{tmp_path / 'killer.py'}:killer"
    flux("mine", *files, "-o", out, "--worker", worker, expect=-signal.SIGKILL)
    assert list(out.rglob("*.part"))
    mine_archives(files, out, workers=[worker])
    mine_archives(files, tmp_path / "whole", workers=[worker])
    assert results(out) == results(tmp_path / "whole")
    assert not list(out.rglob("*.part"))
