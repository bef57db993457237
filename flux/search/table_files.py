"""Files of tables, which hold the annotation: a ZIP archive of compressed Arrow streams.

Each table is read by itself, and its checksum with it.
"""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from flux.files import draft_of
from flux.search.stand_ins import located, write_somewhere


class UnreadableTables(Exception):
    """A file is missing or damaged, and has to be made again."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path


def write_tables(path: Path, tables: Mapping[str, pa.Table]) -> None:
    write_somewhere(path, lambda target: _write(target, tables))


def has_tables(path: Path) -> bool:
    """A quick look, which notices a file that is missing or cut."""
    return zipfile.is_zipfile(located(path))


def read_table(path: Path, name: str) -> pa.Table:
    """Raises `UnreadableTables`."""
    try:
        with zipfile.ZipFile(located(path)) as archive:
            content = archive.read(name)
    except Exception as error:  # zipfile has a different one for each field that can be garbled
        raise UnreadableTables(path) from error
    return pa.ipc.open_stream(content, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def _write(path: Path, tables: Mapping[str, pa.Table]) -> None:
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with draft_of(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, table in tables.items():
            with (
                archive.open(zipfile.ZipInfo(name), "w") as sink,
                pa.ipc.new_stream(sink, table.schema, options=options) as stream,
            ):
                stream.write_table(table)
