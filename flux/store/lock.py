"""One writer at a time, for a corpus and for each of its shards."""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from flux.errors import CorpusInUse
from flux.files import delete_file


@contextmanager
def exclusive(lock: Path, what: str, *, patience: float = 0) -> Iterator[None]:
    """Hold `lock`, or say who does. The system frees it when its holder dies."""
    note = lock.with_name(f"{lock.name}.holder")
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=patience)
    except Timeout:
        raise CorpusInUse(f"{what} is in use by {_holder(note)}. Wait for it or stop it.") from None
    with held:
        try:
            since = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
            note.write_text(json.dumps([os.getpid(), socket.gethostname(), since]), "utf-8")
            yield
        finally:
            delete_file(note)


def _holder(note: Path) -> str:
    try:
        return "process {} on {}, since {}".format(*json.loads(note.read_bytes()))
    except (OSError, ValueError):
        return "another process"
