"""Whether stored work is stale.

Posts, signatures, indexes, TEI files and the report's figures are stored with the edition of the
code that made them, and are made again when it differs. An edition is a digest of that code, so
nobody has to remember to raise a version number.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

_ROOT = Path(__file__).parent.parent  # holds flux, detect, extract, tei and seeds


def edition(
    modules: Iterable[str], libraries: Iterable[str] = (), values: Iterable[str] = ()
) -> str:
    """A short digest that changes whenever one of its ingredients does.

    `modules` are dotted names of this project's modules or packages. They are read, not imported,
    and a package includes its data files. `libraries` are distributions, whose versions count.
    `values` are whatever else shapes the work, such as the user's settings.
    """
    texts = [_code_digest(tuple(modules), tuple(libraries)), *values]
    return hashlib.blake2b(ascii(texts).encode(), digest_size=8).hexdigest()


@cache
def _code_digest(modules: tuple[str, ...], libraries: tuple[str, ...]) -> str:
    digest = hashlib.blake2b(ascii([version(name) for name in libraries]).encode())
    for module in modules:
        for path in _files_of(module):
            # Git on Windows may check files out with CRLF, which must not make a corpus stale.
            digest.update(path.read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()


def _files_of(module: str) -> list[Path]:
    package = _ROOT.joinpath(*module.split("."))
    if not (package / "__init__.py").exists():
        return [package.with_suffix(".py")]
    # Paths themselves sort without regard to case on Windows.
    return sorted(_files_below(package), key=lambda path: path.parts)


def _files_below(package: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        yield from (Path(folder, name) for name in names if not name.startswith("."))
