"""Long work as a process of its own, which outlives the tab and the server.

The two speak through the corpus's folder `.serve/`: `run-PAGE.json` is a page's last order and how
far it is, `uploads/` has a build's sources until the corpus has them, and a file `stop` ends a run.
"""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, Literal, get_args

from filelock import FileLock, Timeout

from flux.errors import CorpusInUse
from flux.files import atomic_text, delete_file, read_file
from flux.store.folder import LOCK, SERVE

RunPage = Literal["build", "annotate", "check", "erase", "pseudonyms"]

_children: dict[Path, subprocess.Popen[bytes]] = {}  # they take a moment to get their lock
_starting = Lock()


@dataclass(slots=True, kw_only=True)
class RunStatus:
    page: RunPage  # the one that started the run, and shows it
    order: dict[str, Any] = field(default_factory=dict)  # what the page's task is to do
    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    download: dict[str, Any] | None = None  # see download_progress.py
    ending: str | None = None  # done, stopped or failed; None also after a kill
    ended: float | None = None  # when
    error: str | None = None
    result: dict[str, Any] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        with atomic_text(_status_file(folder, self.page)) as stream:
            json.dump(asdict(self), stream)


def last_run(folder: Path, page: RunPage) -> RunStatus | None:
    with suppress(OSError, ValueError, TypeError):
        return RunStatus(**json.loads(read_file(_status_file(folder, page))))
    return None


def start_run(folder: Path, status: RunStatus) -> None:
    """Raises `CorpusInUse` while another run is at work."""
    # Ctrl-C, and the closing of its terminal, are for the server alone.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    else:
        flags = 0
    with _starting:
        if is_at_work(folder):
            raise CorpusInUse
        delete_file(stop_file(folder))
        for killed in _unended(folder):
            killed.ending = "stopped"
            killed.save(folder)
        status.save(folder)
        with (folder / SERVE / "errors.log").open("wb") as errors:
            _children[folder] = subprocess.Popen(
                [sys.executable, "-P", "-m", "flux.web.run_process", folder.resolve(), status.page],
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


def running_page(folder: Path) -> RunPage | None:
    """The page of the run that is at work, if one has begun in the browser."""
    has_child = folder in _children and _children[folder].poll() is None
    unended = _unended(folder)
    return unended[0].page if unended and (has_child or _is_held(run_lock(folder))) else None


def is_at_work(folder: Path) -> bool:
    """Whether any run is, also one from a terminal."""
    has_holder = (folder / f"{LOCK}.holder").exists()
    return bool(running_page(folder)) or (has_holder and _is_held(FileLock(folder / LOCK)))


def shown_run(folder: Path, page: RunPage) -> dict[str, Any]:
    """The values that templates/run.html needs."""
    running = running_page(folder) == page  # first, or a run that just ends would seem killed
    stopping = stop_file(folder).exists()
    return {"running": running, "run": last_run(folder, page), "stopping": stopping}


def _status_file(folder: Path, page: str) -> Path:
    return folder / SERVE / f"run-{page}.json"


def _unended(folder: Path) -> list[RunStatus]:
    statuses = (last_run(folder, page) for page in get_args(RunPage))
    return [status for status in statuses if status and not status.ending]


def _is_held(lock: FileLock) -> bool:
    try:
        with lock.acquire(timeout=0):
            return False
    except OSError as error:  # which is another one in a read-only folder
        return isinstance(error, Timeout)
