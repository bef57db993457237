"""Putting an export in place: whole or not at all, and never over somebody's own work.

Beside each export lies a receipt with a checksum of everything that was written. Only what still
matches its checksum is replaced by a later export.
"""

import hashlib
import io
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import TextIO

from flux.errors import UsageError
from flux.files import atomic_write, delete_file, replace_file, require_closed

LITTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})  # left by file managers


def standard_output() -> TextIO:
    """Standard output, set to write the same bytes as a file would get."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    return sys.stdout


@contextmanager
def staged(target: Path, about: Mapping[str, object]) -> Iterator[Path]:
    """A path for a file or folder, which becomes `target` if the block succeeds.

    Side files, written beside the path, move with it. `about` is read last, into the receipt.
    """
    target = target.resolve()
    if Path.cwd().is_relative_to(target):
        raise UsageError(f"An export cannot replace {target}, which you are in. Name a new folder.")
    receipt = target.with_name(f"{target.name}.export.json")
    earlier = _read_receipt(receipt)
    _require_replaceable(target, earlier)
    require_closed(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    stage = Path(mkdtemp(prefix=".flux-export-", dir=target.parent))
    try:
        (stage / "new").mkdir()
        yield stage / "new" / target.name
        written = {path.name: checksum(path) for path in sorted((stage / "new").iterdir())}
        for name in written:
            _require_replaceable(target.with_name(name), earlier)
        _swap(stage, target.parent, written, earlier)
        with atomic_write(receipt) as stream:
            content = {**about, "checksums": written}
            stream.write(json.dumps(content, indent=2).encode() + b"\n")
    finally:
        shutil.rmtree(stage)


def _swap(stage: Path, folder: Path, written: dict[str, str], earlier: dict[str, str]) -> None:
    for name in written.keys() | earlier.keys():  # one open file must not leave half an export
        if Path(name).name == name:
            require_closed(folder / name)
    for name in written:
        new, old = stage / "new" / name, folder / name
        if old.is_dir() or (new.is_dir() and old.exists()):
            old.rename(stage / f"old-{name}")
        replace_file(new, old)
    for name in earlier.keys() - written.keys():  # they could hold the names that are now hidden
        old = folder / name
        if Path(name).name == name and old.is_file() and checksum(old) == earlier[name]:
            delete_file(old)


def _read_receipt(receipt: Path) -> dict[str, str]:
    try:
        return dict(json.loads(receipt.read_bytes())["checksums"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{receipt} is in the way. Move it, or choose another name.") from None


def _require_replaceable(path: Path, earlier: Mapping[str, str]) -> None:
    if not path.exists() or _is_empty(path):
        return
    if path.name not in earlier:
        raise UsageError(f"{path} exists and is no earlier export. Choose another name.")
    if checksum(path) != earlier[path.name]:
        raise UsageError(f"{path} was changed after its export. Delete it, or choose another name.")


def _is_empty(path: Path) -> bool:
    if path.is_dir():
        with os.scandir(path) as entries:
            return all(entry.name in LITTER for entry in entries)
    return path.is_file() and path.stat().st_size == 0


def checksum(path: Path) -> str:
    """SHA-256 of a file; for a folder, a sum over its entries that needs no list of them."""
    if not path.is_dir():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    total = 0
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.name not in LITTER:
                named = os.fsencode(entry.name + checksum(Path(entry)))
                total += int.from_bytes(hashlib.sha256(named).digest())
    return f"{total % 2**256:064x}"
