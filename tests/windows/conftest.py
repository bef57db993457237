"""flux in a Python for Windows, under Wine. scripts/wine.sh sets that up.

FLUX_WINE names its folder, if that is not .venv/wine. The code that runs is this checkout's.
"""

import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support import ROOT, require

PATIENCE = 240  # seconds, after which a command counts as hanging


class Wine:
    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def started(self, program, *arguments, cwd):
        """Start `flux` or `python`. Should it outlast the block, it is killed."""
        with subprocess.Popen(
            [self.folder / "bin" / program, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"FLUX_CHECKOUT": str(ROOT)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, program, *arguments, cwd, expect=0):
        """Standard output and error, read as UTF-8 and with their line ends as they came."""
        with self.started(program, *arguments, cwd=cwd) as process:
            output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == expect, errors.decode(errors="replace")
        assert b"Traceback" not in errors, errors.decode(errors="replace")
        return output.decode(), errors.decode()


@pytest.fixture(scope="session")
def wine():
    folder = Path(os.environ.get("FLUX_WINE", ROOT / ".venv" / "wine")).resolve()
    require((folder / "bin" / "flux").exists(), f"{folder} is missing: run scripts/wine.sh")
    return Wine(folder)


@pytest.fixture
def share(wine, tmp_path):
    """The name by which Wine finds `tmp_path` as a network drive. No server is asked."""
    link = wine.folder / "prefix" / "dosdevices" / "unc" / "server" / uuid4().hex
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(tmp_path)
    yield rf"\\server\{link.name}"
    link.unlink()
