"""The work on one input file: where it is kept, and which steps are finished."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flux.files import atomic_write, delete_file
from flux.mine.counts import Row, Tally


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=8).hexdigest()


@contextmanager
def packed(path: Path, level: int = 4) -> Iterator[gzip.GzipFile]:
    """Write a gzip file atomically. The same content gives the same bytes."""
    with atomic_write(path) as raw, gzip.GzipFile("", "wb", level, raw, mtime=0) as stream:
        yield stream


def page_line(url: str, rows: object) -> bytes:
    """A line of a work file, as `MinedFile.pages` reads it."""
    return f"{json.dumps([url, rows], allow_nan=False)}\n".encode()


_LARGE_BYTES = 5_000_000


@dataclass(frozen=True, slots=True)
class MinedFile:
    source: str  # an absolute path or a URL
    folder: Path  # of all output

    @property
    def name(self) -> str:
        """Names its output files. The digest keeps files of one name apart."""
        file = re.split(r"[/\\]", self.source.partition("?")[0])[-1]
        stem = re.sub(r"[^\w-]+", "-", re.sub(r"\.w?arc(\.gz)?$", "", file), flags=re.ASCII)
        return f"{stem.strip('-')[:80] or 'archive'}-{digest(self.source)[:12]}"

    @property
    def is_large(self) -> bool:
        """Whether it is worth a process of its own. A remote file is taken to be."""
        path = Path(self.source)
        return not path.is_file() or path.stat().st_size > _LARGE_BYTES

    def path(self, name: str) -> Path:
        return self.folder / "work" / self.name / name

    def rows_path(self, worker: str) -> Path:
        return self.path(f"{worker}.rows.gz")

    def pages(self, worker: str) -> Iterator[tuple[str, list[Any]]]:
        """The URL and rows of each page in which a worker found something."""
        with gzip.open(self.rows_path(worker)) as stream:
            yield from map(json.loads, stream)

    def finish(self, step: str, basis: str, files: Sequence[Path], tally: Tally) -> None:
        """Record that a step wrote `files`. `basis` is a digest of all that it depended on."""
        sizes = {file.relative_to(self.folder).as_posix(): file.stat().st_size for file in files}
        with atomic_write(self.path(f"{step}.done")) as stream:
            stream.write(f"{json.dumps([basis, sizes])}\n{json.dumps(tally.rows())}\n".encode())

    def begin(self, step: str) -> None:
        """Forget a step's last run, whose files are about to be replaced."""
        delete_file(self.path(f"{step}.done"))

    def is_done(self, step: str, basis: str) -> bool:
        try:
            stored, sizes = self._line(step, 0)
            return stored == basis and all(
                (self.folder / file).stat().st_size == size for file, size in sizes.items()
            )
        except (FileNotFoundError, ValueError):
            return False

    def basis(self, step: str) -> str:
        return str(self._line(step, 0)[0])

    def files(self, step: str) -> list[Path]:
        return [self.folder / file for file in self._line(step, 0)[1]]

    def tally(self, step: str) -> list[Row]:
        return list(self._line(step, 1))

    def _line(self, step: str, number: int) -> Any:
        with self.path(f"{step}.done").open("rb") as stream:
            return json.loads([stream.readline() for _ in range(number + 1)][-1])
