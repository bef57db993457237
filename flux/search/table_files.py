"""Files of tables that are computed from a part: a ZIP archive of compressed Arrow streams.

Each table is read by itself, and its checksum with it. What cannot be written to a read-only
corpus goes to a temporary folder that lasts as long as the process.
"""

import errno
import logging
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from flux.files import despite_sweeps, draft_of

log = logging.getLogger(__name__)

_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)
_stand_ins: dict[Path, Path] = {}


class UnreadableTables(Exception):
    """A file is missing or damaged, and has to be made again."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path


def write_tables(path: Path, tables: Mapping[str, pa.Table]) -> None:
    try:
        despite_sweeps(lambda: _write(path, tables))
        _stand_ins.pop(path, None)
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise
        _write(stand_in := Path(_scratch().name) / path.name, tables)
        _stand_ins[path] = stand_in


def has_tables(path: Path) -> bool:
    """A quick look, which notices a file that is missing or cut."""
    return zipfile.is_zipfile(_stand_ins.get(path, path))


def read_table(path: Path, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    """The table, or those of `columns` that it has. Raises `UnreadableTables`."""
    try:
        with zipfile.ZipFile(_stand_ins.get(path, path)) as archive:
            content = archive.read(name)
    except Exception as error:  # zipfile has a different one for each field that can be garbled
        raise UnreadableTables(path) from error
    options = pa.ipc.IpcReadOptions(use_threads=False)
    if columns is not None:
        names = pa.ipc.open_stream(content).schema.names
        options.included_fields = [n for n, column in enumerate(names) if column in columns] or [0]
    return pa.ipc.open_stream(content, options=options).read_all()


def _write(path: Path, tables: Mapping[str, pa.Table]) -> None:
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with draft_of(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, table in tables.items():
            with (
                archive.open(zipfile.ZipInfo(name), "w") as sink,
                pa.ipc.new_stream(sink, table.schema, options=options) as stream,
            ):
                stream.write_table(table)


@cache
def _scratch() -> TemporaryDirectory[str]:
    log.warning("The corpus is read-only, so the index that it lacks is made for this run alone.")
    return TemporaryDirectory(prefix="flux-")
