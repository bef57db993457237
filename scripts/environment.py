"""The checkout's virtual environment, made on first use. Needs only the standard library."""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")

_OLDEST = (3, 11)
_INSTALLED = VENV / "flux-installed"  # the fingerprint, and the extra if there is one
_UNFINISHED = VENV / "flux-installing"


def prepare(extra=""):
    """Install flux, with this extra, unless that has been done for the present pyproject.toml."""
    if _is_ready(extra):
        return
    try:
        with _lock():  # both ends of a pipe may arrive here
            if not _is_ready(extra):
                _install(extra)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"flux: cannot set up {VENV}: {error}")


def become(*command):
    """Go on as `command`, which then gets the signals and decides the exit code."""
    arguments = [str(argument) for argument in command]
    if os.name == "nt":
        sys.exit(subprocess.call(arguments))
    os.execv(arguments[0], arguments)


def _fingerprint():
    """The environment holds absolute paths, so a moved checkout needs a new installation too."""
    return hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def _is_ready(extra):
    done = _INSTALLED.read_text().split() if _INSTALLED.exists() else []
    return {_fingerprint(), *extra.split()} <= set(done) and PYTHON.exists()


@contextmanager
def _lock():
    with Path(__file__).open("rb") as this_file:
        if os.name != "nt":
            import fcntl

            fcntl.flock(this_file, fcntl.LOCK_EX)
        yield


def _install(extra):
    print(f"flux: installing into {VENV}; this takes a minute or two, once", file=sys.stderr)
    fingerprint = _fingerprint()
    if PYTHON.is_symlink() and not PYTHON.exists():  # its Python has been removed
        shutil.rmtree(VENV)
    if not _works(PYTHON, "-m", "pip", "--version"):
        _run("venv failed; on Debian, install python3-venv", _python(), "-m", "venv", VENV)
    # A killed pip can leave half a package, which it would later take for a whole one.
    repair = ["--ignore-installed"] if _UNFINISHED.exists() else []
    _INSTALLED.unlink(missing_ok=True)
    _UNFINISHED.touch()
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *repair]
    _run("pip failed; run this again to retry", *pip, "--editable", f".[{extra}]" if extra else ".")
    _INSTALLED.write_text(f"{fingerprint} {extra}\n")
    _UNFINISHED.unlink()


def _python():
    if sys.version_info >= _OLDEST:
        return sys.executable
    for minor in range(_OLDEST[1], 30):
        if _works(f"python3.{minor}", "--version"):
            return f"python3.{minor}"
    return sys.exit(f"flux: needs Python 3.11 or later, and found only {sys.version.split()[0]}.")


def _works(*command):
    return bool(shutil.which(str(command[0]))) and not _call(*command, output=subprocess.DEVNULL)


def _run(failure, *command):
    if _call(*command):
        sys.exit(f"flux: {failure}.")


def _call(*command, output=sys.stderr):
    """Standard input and output belong to the command that is being prepared for."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
    return subprocess.call([str(part) for part in command], cwd=ROOT, **streams)
