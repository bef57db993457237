"""Runs of `flux` that end badly at a chosen point, and what must hold afterwards."""

import subprocess
import sys

from warcio.archiveiterator import ArchiveIterator

# Calls are counted, so that no timer decides what is tested.
_DOOMED = """
import os, sys
from flux.cli import main

folder, fatal, signal = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
del sys.argv[1:4]
calls = 0

def count(frame, event, argument):
    global calls
    if event == "call" and folder in frame.f_code.co_filename and frame.f_code.co_flags & 1:
        calls += 1
        if calls == fatal:
            os.kill(os.getpid(), signal)

sys.setprofile(count)
main()
"""


def doomed(place, call, signal, *arguments):
    """Run flux, and send it `signal` at the given call of a function in the files at `place`."""
    command = [sys.executable, "-c", _DOOMED, place, str(call), str(int(signal))]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def assert_sound_archives(folder):
    files = list(folder.glob("warc/*/*.warc.gz"))
    subprocess.run(["gzip", "-t", *files], check=True)
    for path in files:
        with path.open("rb") as stream:
            for record in ArchiveIterator(stream, check_digests="raise"):
                record.content_stream().read()
    assert files
