"""What a user does with a corpus, from the build to the browser, on Windows."""

import csv
import shutil
import time

import pytest

from flux import Corpus
from flux.demo import ARCHIVE
from flux.web.runs import last_run
from tests.flux.web.served import Visitor
from tests.made_up.living_blog import serve_living
from tests.servers import serve, silence
from tests.support import flux
from tests.windows.conftest import PATIENCE

NAME = "Bücher 語 #1"  # with a space, a letter beyond code page 1252, and a sign that URIs reserve
LOCAL = ("--allow-private", "--delay", "0")
# Wine has no console here, so a thread raises Ctrl-C, as the console's own thread would.
SERVE_UNTIL_CTRL_C = """
import os, signal, threading, time
from flux.cli import main
def press_ctrl_c():
    while not os.path.exists("ctrl-c"):
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=press_ctrl_c, daemon=True).start()
main()
"""


@pytest.fixture(scope="module")
def blog():
    with serve_living(12, api=True) as served:
        yield served


@pytest.fixture(scope="module")
def built(wine, blog, tmp_path_factory):
    """A folder with the same corpus twice: built on Windows with two workers, and on Linux."""
    folder = tmp_path_factory.mktemp("built")
    shutil.copy(ARCHIVE, folder)
    # The command prompt leaves it to flux to find the files of a pattern.
    wine.run("flux", "build", blog.url, "*.warc.gz", "-o", NAME, "--jobs", 2, *LOCAL, cwd=folder)
    flux("build", blog.url, ARCHIVE.name, "-o", "linux", "--jobs", 1, *LOCAL, cwd=folder)
    return folder


@pytest.fixture
def corpus(built, tmp_path):
    return shutil.copytree(built / NAME, tmp_path / NAME)


@pytest.fixture
def on_windows(wine, corpus):
    """Runs a command on the test's own copy of the corpus. Gives standard output and error."""

    def run(command, *arguments, expect=0):
        return wine.run("flux", command, NAME, *arguments, cwd=corpus.parent, expect=expect)

    return run


def contents(corpus):
    return {
        post.url: (post.title, post.date, post.language, post.text, len(post.comments))
        for post in Corpus(corpus).posts()
    }


def tei_files(corpus):
    return {path.relative_to(corpus) for path in corpus.glob("tei/*/*.xml")}


def test_two_workers_build_the_same_corpus_as_linux(built, blog):
    found = contents(built / NAME)
    assert len(found) > sum(url.startswith(blog.url) for url in found) == blog.posts
    assert found == contents(built / "linux")
    assert tei_files(built / NAME) == tei_files(built / "linux") != set()


def test_queries_print_the_same_bytes_as_on_linux(on_windows, corpus):
    (corpus.parent / "Wasserkraft.txt").touch()  # a query is no pattern for the names of files
    for command, *arguments in (["search", "Wasser*"], ["export", "--format", "csv"]):
        output, _ = on_windows(command, *arguments)
        assert "Wasser" in output and not output.isascii()
        assert output == flux(command, corpus, *arguments, encoding=None).stdout.decode()


def test_update_curate_and_remove_leave_a_sound_corpus_while_it_is_read(
    wine, on_windows, corpus, blog
):
    before = contents(corpus)
    commented, excluded, removed = (blog._link(number) for number in (1, 2, 3))
    blog.add_comment(1)
    on_windows("update", "--jobs", 2)
    reader = f"""
import subprocess, sys
from flux import Corpus
posts = Corpus({NAME!r}).posts()
next(posts)
flux = [sys.executable, "-c", "from flux.cli import main; main()"]
subprocess.run([*flux, "curate", {NAME!r}, "exclude", {excluded!r}], check=True)
print(1 + len(list(posts)))
"""
    output, _ = wine.run("python", "-c", reader, cwd=corpus.parent)
    assert int(output.split()[-1]) == len(before)
    on_windows("remove", removed, "--yes")
    on_windows("check")

    after = contents(corpus)
    assert before.keys() - after.keys() == {excluded, removed}
    assert after[commented][-1] == before[commented][-1] + 1
    assert len(tei_files(corpus)) == len(after)


def test_an_export_is_replaced_unless_another_program_has_it_open(wine, on_windows, corpus):
    export = ("--format", "csv", "-o", "Übersicht 語.csv")
    table = corpus.parent / export[-1]
    on_windows("export", *export)
    with table.open(encoding="utf-8-sig", newline="") as stream:
        assert contents(corpus).keys() <= {row["url"] for row in csv.DictReader(stream)}
    whole = table.read_bytes()

    export += ("--lang", "de")
    holding = f"held = open({table.name!r}); from flux.cli import main; main()"
    _, errors = wine.run(
        "python", "-c", holding, "export", NAME, *export, cwd=corpus.parent, expect=1
    )
    assert f"{table.name}: It is open in another program, such as Excel" in errors
    assert table.read_bytes() == whole
    on_windows("export", *export)
    assert 0 < len(table.read_bytes()) < len(whole)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_browser_searches_and_stops_a_build_and_ctrl_c_ends_the_server(wine, corpus):
    command = ("python", "-c", SERVE_UNTIL_CTRL_C, "serve", NAME, "--port", 0, "--no-browser")
    with serve(default=silence()) as site, wine.started(*command, cwd=corpus.parent) as server:
        visitor = Visitor(server.stdout.readline().decode().split()[-1])
        hits = visitor.table("/search?q=Wasser")
        assert hits and all("Wasser" in hit.values() for hit in hits)

        visitor.submit("/build", action="add", blogs=site.url, allow_private="on")
        eventually(lambda: site.requests or last_run(corpus, "build").ending)
        visitor.submit("/build/stop")
        eventually(lambda: last_run(corpus, "build").ending)
        assert last_run(corpus, "build").ending == "stopped", last_run(corpus, "build")
        visitor.close()

        (corpus.parent / "ctrl-c").touch()
        assert b"Traceback" not in server.communicate(timeout=PATIENCE)[1]
        assert server.returncode in (0, 130)
