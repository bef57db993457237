"""The output folder of `flux mine`."""

import logging
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from flux.errors import FluxError, UsageError
from flux.files import atomic_write, delete_file, remove_drafts
from flux.store.lock import exclusive

log = logging.getLogger(__name__)

FORMAT = 1
FOLDERS = ("blogs", "entities", "links", "quads", "report", "tables", "work")
_MARK = "mine.toml"
_OUTPUT = re.compile(r"-[0-9a-f]{12}\.(?:nq|jsonl)\.gz$")


@contextmanager
def claim(folder: Path, plugins: Collection[str]) -> Iterator[None]:
    """Make `folder` ours, without overwriting what something else wrote."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. -o needs a folder.")
    if not (mark := folder / _MARK).exists():
        for name in (*FOLDERS, *plugins):
            if (folder / name).exists():
                raise UsageError(f"{folder / name} was not made by flux mine. Use another -o.")
        with atomic_write(mark) as stream:
            stream.write(f"format = {FORMAT}\n".encode())
    _check_format(mark)
    with exclusive(folder / "work" / "mine.lock", str(folder)):
        for name in (*FOLDERS, *plugins):
            remove_drafts(folder / name)
        yield


def require_shared(folder: Path) -> None:
    """Fail on a worker that does not see the folder, and would write to a disk of its own."""
    if not (folder / _MARK).exists():
        raise FluxError(f"A worker cannot see {folder}. A cluster needs shared storage.")


def remove_others(folder: Path, current: Collection[Path]) -> None:
    """Delete the output of inputs that an earlier run had and this one has not."""
    stale = [
        file for file in folder.glob("*.gz") if _OUTPUT.search(file.name) and file not in current
    ]
    for file in stale:
        delete_file(file)
    if stale:
        log.warning(
            "Removed %d files from %s: their inputs are not in this run.", len(stale), folder
        )


def _check_format(mark: Path) -> None:
    try:
        newer = tomllib.loads(mark.read_text(encoding="utf-8"))["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise FluxError(f"{mark} is damaged. It should read: format = {FORMAT}") from None
    if newer:
        raise FluxError(f"{mark.parent} was written by a newer flux. Upgrade flux to use it.")
