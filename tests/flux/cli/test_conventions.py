"""What holds for every command."""

import os
import re
import subprocess
import typing
from pathlib import Path

import pytest
import typer

from flux.cli import application
from flux.export.export_options import FormatName
from flux.export.formats import FORMATS
from tests.archives import write_warc
from tests.flux.export.corpora import POSTS, corpus_of
from tests.support import FLUX, flux


def commands(command=None, words=()):
    command = command or typer.main.get_command(application())
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))
    if not hasattr(command, "commands"):
        yield words, command


COMMANDS = dict(commands())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), POSTS).path


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_help_shows_every_option_and_no_python(run, words):
    shown = run(*words, "--help").stdout
    options = {name for parameter in COMMANDS[words].params for name in parameter.opts}
    assert {name for name in options if name[0] == "-"} | {"--quiet"} <= {*re.split("[ ,]", shown)}
    assert not re.search(r"<\w|[{}]", shown)


def test_the_overview_cuts_no_description_short(run):
    for words in ((), ("harvest",)):
        assert "..." not in run(*words, "--help").stdout.partition("Options:")[2]


def test_export_offers_every_format():
    assert typing.get_args(FormatName) == tuple(FORMATS)


def test_several_values_may_be_repeated_or_joined_by_commas(run, corpus):
    joined = run("search", corpus, "nebel", "--lang", "de, en").stdout
    assert joined == run("search", corpus, "nebel", "--lang", "de", "--lang", "en").stdout
    assert len(joined) > len(run("search", corpus, "nebel", "--lang", "en").stdout) > 0


def test_the_shell_completes_commands_options_and_values():
    for line, offered in {
        "flux ex": "export extract",
        "flux export c --format p": "parquet",
    }.items():
        asked = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        done = flux(env=os.environ | asked | {"_FLUX_COMPLETE": "complete_bash"})
        assert done.stdout.split() == offered.split()


def test_a_closed_pipe_does_not_hide_invalid_files(tmp_path):
    (tmp_path / "a.xml").write_text("<TEI")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([FLUX, "validate", tmp_path], **pipes) as command:
        command.stdout.close()
        assert (command.stderr.read(), command.wait()) == (b"", 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line(corpus):
    with Path("/dev/full").open("w") as full:
        pipes = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
        [line] = flux("status", corpus, expect=1, **pipes).stderr.splitlines()
    assert "disk is full" in line


def test_status_prints_one_table_at_a_time(run, corpus):
    assert "one at a time" in run("status", corpus, "--blogs", "--skipped", expect=2).stderr


def test_quiet_leaves_out_every_summary(run, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    archive = write_warc(tmp_path / "a.warc.gz", {"http://a.example/": "<p>Hi</p>"})
    assert run("mine", archive, "-o", tmp_path / "mined", "--only", "blogs,tables", "-q") == (
        "",
        "",
    )
    assert run("harvest", "dump", archive, "-q", "--limit", 0) == ("http://a.example/\n", "")


def test_the_help_lists_each_command_once_under_its_purpose(run):
    sections = run("--help").stdout.split("\n\n")
    [questions] = [text for text in sections if text.startswith("Ask it questions:")]
    assert "\n  collocations  " in questions
    listed = [line.split()[0] for text in sections for line in text.splitlines()[1:]]
    names = typer.main.get_command(application()).commands
    assert {listed.count(name) for name in names} == {1}


@pytest.mark.parametrize(
    "arguments",
    [
        "audit {corpus} -o {new} --sample",
        "serve {corpus} --port",
        "mine {corpus} -o {new} --min-rank",
        "mine {corpus} -o {new} --max-domain-share",
        "harvest dump {new} --per-blog",
        "harvest dump {new} --delay",
    ],
)
def test_a_number_out_of_all_bounds_is_refused_by_name(run, corpus, tmp_path, arguments):
    words = [word.format(corpus=corpus, new=tmp_path / "new") for word in arguments.split()]
    for number in ("-1", "nan", "inf", "9" * 400):
        assert words[-1] in run(*words, number, expect=2).stderr
