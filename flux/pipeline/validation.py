"""Find the TEI files that some paths stand for, and validate them."""

import os
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from flux.batches import batches
from flux.engine import Engine
from flux.errors import FluxError, UsageError
from flux.store.folder import DESCRIPTION, is_bag
from tei.validate import validate

_STDIN = Path("-")
_BATCH = 200  # files in one task


def check_files(paths: Sequence[Path], engine: Engine) -> Iterator[list[str]]:
    """For each file, its faults as `file:line: cause`. A corpus stands for its `tei` folder."""
    named = [_files(path) for path in paths if path != _STDIN]
    if _STDIN in paths:
        yield _faults("stdin", sys.stdin.buffer.read())
    files = chain.from_iterable(named)
    yield from chain.from_iterable(engine.map(_check_batch, batches(files, _BATCH)))


def _files(path: Path) -> Iterator[Path]:
    """Raises at once if there are none, so that a wrong path never passes for a valid corpus."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if not path.is_dir():
        return iter([path])
    is_corpus = (path / DESCRIPTION).is_file() and not is_bag(path.resolve().parent)
    folder = path / "tei" if is_corpus else path
    files = _walk(folder)
    if not folder.is_dir() or (first := next(files, None)) is None:
        raise FluxError(f"{folder} holds no .xml files.")
    return chain([first], files)


def _walk(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files such as the `._x.xml` of macOS."""
    with os.scandir(folder) as scan:
        entries = sorted((entry for entry in scan if entry.name[0] != "."), key=lambda e: e.name)
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(folder / entry.name)
        elif entry.name.lower().endswith(".xml"):
            yield folder / entry.name


def _check_batch(files: list[Path]) -> list[list[str]]:
    return [_check(file) for file in files]


def _check(file: Path) -> list[str]:
    try:
        return _faults(str(file), file.read_bytes())
    except OSError as error:
        return [f"{file}:1: cannot be read: {error.strerror}"]


def _faults(name: str, document: bytes) -> list[str]:
    return [f"{name}:{fault.line}: {fault.cause}" for fault in validate(document)]
