"""A file of lines that nothing could rebuild, and its copy in the state.

By the copy, flux notices that the file was lost or cut, and a repair restores it.
"""

from pathlib import Path

from flux.files import atomic_write, read_file


def content_of(path: Path) -> bytes:
    return read_file(path) if path.exists() else b""


def write_lines(path: Path, lines: list[bytes]) -> None:
    with atomic_write(path) as stream:
        stream.writelines(lines)


def write_with_copy(path: Path, copy: Path, lines: list[bytes]) -> None:
    """At no moment does the copy hold a line that the file lacks, so a kill does no harm."""
    copied = content_of(copy).splitlines(keepends=True)
    if going := set(copied).difference(lines):
        write_lines(copy, [line for line in copied if line not in going])
    write_lines(path, lines)
    write_lines(copy, lines)
