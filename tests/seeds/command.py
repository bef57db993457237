"""`flux harvest`, run within the test's process."""

import logging
import sys
from typing import NamedTuple

import pytest

from flux.cli import main


class Done(NamedTuple):
    urls: list[str]
    said: str


@pytest.fixture(name="harvest")
def harvest_fixture(monkeypatch, capsys, caplog, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    caplog.set_level(logging.INFO, "flux")

    def run(source, *arguments, at=None, expect=0, delay=0):
        assert source == "dump" or at.startswith("http://127."), "no test asks a public service"
        options = ["--delay", delay] if delay is not None else []
        options += ["--endpoint", at] if at else []
        monkeypatch.setattr(
            sys, "argv", ["flux", "harvest", source, *map(str, [*arguments, *options])]
        )
        caplog.clear()
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr()
        assert ended.value.code == expect, output.err + caplog.text
        return Done(output.out.splitlines(), "\n".join([*caplog.messages, output.err]))

    return run
