"""Where Windows differs: each test is a small program that runs under Wine."""

import json
from textwrap import dedent

import pytest


@pytest.fixture
def printed(wine, tmp_path):
    """Runs a program, and gives the lines that it printed."""
    return lambda code: wine.run("python", "-c", dedent(code), cwd=tmp_path)[0].splitlines()


def test_workers_load_libraries_and_ctrl_c_ends_the_wait_for_them(printed):
    assert printed("""
        import signal, sys, threading, time
        from flux.engine import Engine
        def load(name):
            return __import__(name).__name__
        with Engine(2) as engine:
            print(sys.platform, *engine.map(load, ["numpy", "pyarrow", "icu4py"]))
            for method in (engine.map, engine.run):
                threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
                try:
                    list(method(time.sleep, [600]))
                except KeyboardInterrupt:
                    print("interrupted")
    """) == ["win32 numpy pyarrow icu4py", "interrupted", "interrupted"]


def test_workers_end_with_a_killed_parent(printed):
    # Standard error ends only when the worker has closed it too.
    assert printed("""
        import subprocess, sys, time, cloudpickle, psutil
        def outlive(parent):
            psutil.Process(parent).kill()
            time.sleep(600)
        code = (
            "import os, pickle, sys; from flux.engine import Engine; "
            "list(Engine(2).map(pickle.load(sys.stdin.buffer), [os.getpid()]))"
        )
        done = subprocess.run(
            [sys.executable, "-c", code], input=cloudpickle.dumps(outlive), capture_output=True
        )
        print(done.returncode != 0, done.stderr)
    """) == ["True b''"]


def test_a_writer_outwaits_a_reader_and_names_a_file_that_stays_open(printed, tmp_path):
    lines = printed("""
        import threading
        from pathlib import Path
        from flux import files
        from flux.errors import explained
        def write(path):
            with files.atomic_text(path) as stream:
                stream.write("new\\n")
        for action in (files.delete_file, write):
            path = Path(f"{action.__name__}.csv")
            path.write_bytes(b"old")
            with path.open("rb") as held:
                files._PATIENCE_SECONDS = 0.1
                try:
                    action(path)
                except OSError as error:
                    print(explained(error), held.read())
                files._PATIENCE_SECONDS = 60
                threading.Timer(0.3, held.close).start()
                action(path)
    """)
    advice = "It is open in another program, such as Excel, or write-protected. Close it there"
    assert lines == [
        f"{name}.csv: {advice}, and try again. b'old'" for name in ("delete_file", "write")
    ]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"write.csv": b"new\n"}


def test_one_open_file_leaves_the_whole_earlier_export(printed, tmp_path):
    [refused] = printed("""
        from pathlib import Path
        from flux import files
        from flux.export.destination import staged
        files._PATIENCE_SECONDS = 0.1
        def export(text):
            with staged(Path("a.vrt"), {}) as path:
                path.write_text(text)
                path.with_suffix(".vrt.tsv").write_text(text)
        export("first")
        with open("a.vrt.tsv"):
            try:
                export("second")
            except PermissionError as error:
                print(Path(error.filename).name, Path("a.vrt").read_text())
        export("third")
    """)
    assert refused == "a.vrt.tsv first"
    assert (tmp_path / "a.vrt").read_text() == (tmp_path / "a.vrt.tsv").read_text() == "third"


def test_databases_open_on_a_network_drive(printed, share):
    assert printed(f"""
        from pathlib import Path
        from flux.store.database import connect, connect_immutable
        Path.resolve = Path.absolute  # Wine would turn the share into the local folder behind it
        path = Path({share!r}) / "Bücher #1 100%.sqlite"
        connect(path, "CREATE TABLE t AS SELECT 7").close()
        for opened in (connect, connect_immutable):
            print(opened(path).execute("SELECT * FROM t").fetchone()[0])
    """) == ["7", "7"]


def test_suggested_commands_survive_the_command_prompt(printed):
    words = ["C:\\My corpus\\", "C:\\plain", '[word="a|b"] "c"', "it's", "a&b", ""]
    [found] = printed(f"""
        import subprocess, sys
        from flux.shell import shell_word
        show = "import json, sys; print(json.dumps(sys.argv[1:]))"
        command = " ".join(map(shell_word, [sys.executable, "-c", show, *{words!r}]))
        print(subprocess.run(command, shell=True, capture_output=True, text=True).stdout.strip())
    """)
    assert json.loads(found) == words
