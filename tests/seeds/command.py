"""`flux harvest`, run within the test's process."""

from typing import NamedTuple

import pytest


class Done(NamedTuple):
    urls: list[str]
    said: str


@pytest.fixture(name="harvest")
def harvest_fixture(run, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def harvest(source, *arguments, at=None, expect=0, delay=0):
        assert source == "dump" or at.startswith("http://127."), "no test asks a public service"
        options = ["--delay", delay] if delay is not None else []
        options += ["--endpoint", at] if at else []
        done = run("harvest", source, *arguments, *options, expect=expect)
        return Done(done.stdout.splitlines(), done.stderr)

    return harvest
