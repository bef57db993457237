"""What tests of every package need: the command, and the outside things that they rely on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FLUX = Path(sys.executable).with_name("flux")


def flux(*arguments, expect=0, **options):
    """Run the installed command, and check how it ended."""
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 300} | options
    done = subprocess.run([FLUX, *map(str, arguments)], **options)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in str(done.stderr), done.stderr
    return done


def require(present, remedy):
    """Skip a test whose service or data is missing; in CI that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(remedy)


def program(name, package):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    require(path, f"{name} is missing: apt-get install {package}")
    return path


def shared(name):
    """A file of the evaluation data, which lies beside the checkout."""
    path = ROOT.parent / "shared" / name
    require(path.exists(), f"../shared/{name} is missing: put the evaluation data there")
    return path
