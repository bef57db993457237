"""What users may rely on in every later version. Lines may be added to the pins, never removed."""

import asyncio
import dataclasses
import inspect
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import typer

import flux
from flux.cli import application
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, records, tei_files
from tests.servers import serve
from tests.support import flux as run

HERE = Path(__file__).parent


def command_lines(command, name="flux"):
    for parameter in command.params:
        yield from (f"{name} {o}" for o in parameter.opts + parameter.secondary_opts if o[0] == "-")
    for sub, subcommand in getattr(command, "commands", {}).items():
        yield from command_lines(subcommand, f"{name} {sub}")


def python_lines():
    for name in flux.__all__:
        thing = getattr(flux, name)
        yield f"flux.{name}"
        if dataclasses.is_dataclass(thing):
            yield from (f"flux.{name}.{field.name}" for field in dataclasses.fields(thing))
        elif inspect.isfunction(thing):
            for place, p in enumerate(inspect.signature(thing).parameters.values()):
                position = "*" if p.kind == p.KEYWORD_ONLY else place
                yield f"flux.{name}({position}: {p.name}{'' if p.default is p.empty else '=…'})"
        else:
            members = getattr(thing, "_fields", None) or getattr(thing, "__members__", ())
            yield from (f"flux.{name}.{member}" for member in members)


def surface():
    return [*python_lines(), *command_lines(typer.main.get_command(application()))]


def test_the_api_and_the_options_are_those_that_are_pinned():
    assert set(surface()) == set((HERE / "promised.txt").read_text("utf-8").splitlines())


def test_every_public_name_is_documented():
    manual = (HERE.parent / "docs/python.md").read_text("utf-8")
    assert [name for name in flux.__all__ if f"`{name}" not in manual] == []


def test_a_file_that_hides_part_of_flux_is_named(tmp_path):
    (tmp_path / "extract.py").touch()
    command = [sys.executable, "-c", "import flux"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert f"{tmp_path / 'extract.py'} hides flux's own package" in done.stderr


def test_a_build_runs_within_a_notebooks_event_loop(tmp_path):
    async def cell(url):
        return build(url, tmp_path)

    with serve(toy.blog()) as site:
        assert asyncio.run(cell(site.url)).kept == 2


def unpacked(archive, folder):
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return folder / "corpus"


def lasting(record):
    """What a migration keeps of a post. It extracts again, so the rest may get better."""
    comments = [(comment["id"], comment["author"]) for comment in record["comments"]]
    return [record[name] for name in ("id", "url", "title", "date", "text", "drop")], comments


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_a_stored_corpus_opens_whole_and_can_be_worked_on(tmp_path, name):
    corpus = unpacked(HERE / f"corpora/{name}.tar.gz", tmp_path)
    stored = [json.loads(line) for line in (tmp_path / "records.jsonl").read_bytes().splitlines()]
    assert list(map(lasting, records(corpus, dropped=True))) == list(map(lasting, stored))
    assert [hit.match for hit in flux.search_corpus(flux.Corpus(corpus), "Fährmann")]

    names = tei_files(corpus).keys()
    census = flux.build_corpus([], corpus)
    assert tei_files(corpus).keys() == names
    assert (census.blogs, census.kept + census.dropped.total()) == ({"done": 3}, len(stored))
    assert flux.remove_from_corpus(corpus, records(corpus)[0]["id"]).dropped.total() <= 5
    run("validate", corpus)


@pytest.mark.parametrize("command", ["status", "update", "export", "report", "build -o"])
def test_a_corpus_from_a_newer_version_is_refused_and_left_untouched(tmp_path, command):
    corpus = unpacked(HERE / "corpora/format-1.tar.gz", tmp_path)
    described = corpus / "corpus.toml"
    described.write_text(described.read_text().replace("format = 1", "format = 999"))
    before = contents(corpus)
    assert "Upgrade flux" in run(*command.split(), corpus, expect=1).stderr
    assert contents(corpus) == before
