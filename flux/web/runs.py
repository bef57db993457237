"""A build or an update as a process of its own, which outlives the tab and the server.

The two speak through the corpus's folder `.serve/`: `run.json` is the order and how far it is,
`uploads/` its sources until the corpus has them, and a file `stop` ends it.
"""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from flux.files import atomic_text, delete_file, read_file
from flux.store.folder import LOCK, SERVE

_children: dict[Path, subprocess.Popen[bytes]] = {}  # they take a moment to get their lock


@dataclass(slots=True, kw_only=True)
class RunStatus:
    action: str  # build, retry or update
    settings: dict[str, Any]
    encoding: str | None = None
    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    ending: str | None = None  # done, stopped or failed; None also after a kill
    error: str | None = None
    messages: list[str] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        with atomic_text(folder / SERVE / "run.json") as stream:
            json.dump(asdict(self), stream)


def last_run(folder: Path) -> RunStatus | None:
    with suppress(OSError, ValueError, TypeError):
        return RunStatus(**json.loads(read_file(folder / SERVE / "run.json")))
    return None


def start_run(folder: Path, status: RunStatus) -> None:
    delete_file(stop_file(folder))
    status.save(folder)
    # Ctrl-C, and the closing of its terminal, are for the server alone.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    else:
        flags = 0
    with (folder / SERVE / "errors.log").open("wb") as errors:
        _children[folder] = subprocess.Popen(
            [sys.executable, "-P", "-m", "flux.web.run_process", folder.resolve()],
            stdin=subprocess.DEVNULL,
            stdout=errors,
            stderr=errors,
            start_new_session=True,
            creationflags=flags,
        )


def stop_file(folder: Path) -> Path:
    return folder / SERVE / "stop"


def run_lock(folder: Path) -> FileLock:
    return FileLock(folder / SERVE / "run.lock")


def is_running(folder: Path) -> bool:
    """Whether a run that began in the browser is at work."""
    has_child = folder in _children and _children[folder].poll() is None
    status = last_run(folder)
    return bool(status and not status.ending and (has_child or _is_held(run_lock(folder))))


def is_at_work(folder: Path) -> bool:
    """Whether any run is, also one from a terminal."""
    has_holder = (folder / f"{LOCK}.holder").exists()
    return is_running(folder) or (has_holder and _is_held(FileLock(folder / LOCK)))


def _is_held(lock: FileLock) -> bool:
    try:
        with lock.acquire(timeout=0):
            return False
    except OSError as error:  # which is another one in a read-only folder
        return isinstance(error, Timeout)
