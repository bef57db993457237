"""The command, run within the test's process, which spares a second of imports each time."""

import logging
import sys
from typing import NamedTuple

import pytest

from flux.cli import main


class Done(NamedTuple):
    stdout: str
    stderr: str


@pytest.fixture(name="run")
def run_fixture(monkeypatch, capsys, caplog):
    for name in ("flux", "seeds"):
        caplog.set_level(logging.INFO, name)  # which also puts the levels back afterwards

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["flux", *map(str, arguments)])
        caplog.clear()
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr()
        said = "".join(f"flux: {message}\n" for message in caplog.messages) + output.err
        assert ended.value.code == expect, said
        return Done(output.out, said)

    return run
