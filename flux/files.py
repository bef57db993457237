"""Output that appears whole or not at all, and files that another program may have open.

Windows refuses to replace or delete an open file. Readers and virus scanners let go after a
moment, so flux tries again. Excel does not, so in the end the user is told to close the file.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar
from uuid import uuid4

from flux.errors import FileInUse

_PATIENCE_SECONDS = 3
_RETRY_SECONDS = 0.02
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(\.|$)", re.IGNORECASE)

Result = TypeVar("Result")


def is_device_name(name: str) -> bool:
    """Whether Windows reserves this name, as it does `con` and `aux.toml`, for a device."""
    return bool(_DEVICE.match(name))


def replace_file(source: Path, target: Path) -> None:
    """Give `source` the name `target`, in place of any file of that name."""
    once_free(target, lambda: source.replace(target))


def delete_file(path: Path) -> None:
    """Delete `path`, if it exists."""
    once_free(path, lambda: path.unlink(missing_ok=True))


def read_file(path: Path) -> bytes:
    """Read a file that a writer may be replacing. Windows cannot open it in that instant."""
    return once_free(path, path.read_bytes)


def require_closed(path: Path) -> None:
    """Raise `FileInUse` if an open file would keep this file or folder from being replaced."""
    if sys.platform == "win32":
        for file in [path, *path.rglob("*")]:
            if file.is_file():
                replace_file(file, file)  # changes nothing, and is refused like any replacement


def once_free(path: Path, action: Callable[[], Result]) -> Result:
    """Do `action` as soon as Windows lets it have `path`. Raises `FileInUse` if that takes long."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return action()
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if time.monotonic() > deadline:
                raise FileInUse.at(path) from error
            time.sleep(_RETRY_SECONDS)


@contextmanager
def draft_of(target: Path, *, sync: bool = False) -> Iterator[Path]:
    """A path to write to, which becomes `target` only if the block succeeds.

    Without `sync` it survives a kill, but maybe not a power cut.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid4().hex}.part")  # a retried task can overlap its predecessor
    try:
        yield draft
        if sync:
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
        replace_file(draft, target)
    finally:
        delete_file(draft)


@contextmanager
def atomic_write(target: Path, *, sync: bool = True) -> Iterator[BinaryIO]:
    """Open a draft of `target`."""
    with draft_of(target, sync=sync) as draft, draft.open("wb") as stream:
        yield stream


@contextmanager
def atomic_text(target: Path) -> Iterator[TextIO]:
    """Like `atomic_write` without `sync`, for UTF-8. Line ends are written as they are given."""
    with (
        draft_of(target) as draft,
        # A file name or an archived URL need not be valid Unicode.
        draft.open("w", encoding="utf-8", errors="replace", newline="") as stream,
    ):
        yield stream


def despite_sweeps(write: Callable[[], None]) -> None:
    """For a reader, whose draft a run that is ending may take for that of a killed one."""
    try:
        write()
    except FileNotFoundError:
        write()


def sync_folder(folder: Path) -> None:
    """Let the names in a folder outlast a power cut. Windows has no way to ask for that."""
    if os.name != "nt":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def remove_drafts(folder: Path) -> None:
    """Delete what killed runs left half written below `folder`."""
    for draft in folder.rglob(".*.part"):
        with suppress(PermissionError):  # on Windows: a reader is writing this draft now
            draft.unlink(missing_ok=True)
