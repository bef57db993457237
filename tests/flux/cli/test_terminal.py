"""What a person sees, on a real pseudo-terminal."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

SCRIPT = """
import logging, sys
from flux.cli.terminal import log_to_standard_error, progress_bars, show_messages_from

log_to_standard_error()
if "quiet" in sys.argv:
    show_messages_from(logging.ERROR)
with progress_bars(beside_results="results" in sys.argv) as progress:
    progress("Reading", 500, 2000)
    logging.getLogger("seeds").warning("Mind this.")
"""
COLOUR = re.compile(r"\x1b\[(?:\d+;)*[39]\d[;m]")


def shown(*arguments, stdout=None, **environment):
    screen, terminal = pty.openpty()
    subprocess.run(
        [sys.executable, "-c", SCRIPT, *arguments],
        env={"TERM": "xterm-256color", "PYTHONUTF8": "1"} | environment,
        stdout=stdout or terminal,
        stderr=terminal,
        check=True,
    )
    os.close(terminal)
    content = b""
    with suppress(OSError):  # how Linux ends the output
        while piece := os.read(screen, 4096):
            content += piece
    os.close(screen)
    return content.decode()


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_message_gets_its_own_line_above_the_bar(no_colour):
    text = shown(NO_COLOR=no_colour)
    assert "500 of 2,000" in text
    assert "\x1b[2Kflux: Mind this.\r\n" in text  # after erasing the bar
    assert bool(COLOUR.search(text)) == (not no_colour)


def test_quiet_shows_nothing():
    assert shown("quiet") == ""


def test_a_bar_never_mixes_with_results(tmp_path):
    assert shown("results") == "flux: Mind this.\r\n"
    with (tmp_path / "results").open("w") as file:
        assert "Reading" in shown("results", stdout=file)
