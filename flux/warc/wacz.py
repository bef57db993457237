"""WACZ: WARC files in a ZIP file."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from detect.limits import Expansion, OverLimit, require_shallow
from flux.warc.parsers import Record
from flux.warc.recovery import Damage, read_records
from seeds.zip_files import BoundedZip

ZIP_MAGIC = b"PK\x03\x04"

_MEMBER = re.compile(r"(?!__MACOSX/).*\.(?:w?arc(?:\.gz)?|wacz)", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)  # the last, for a password


def holds_archives(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package:
            return any(map(_MEMBER.fullmatch, package.namelist()))
    except _DAMAGE:
        return False


def unpacked_records(stream: IO[bytes]) -> Iterator[Record | Damage]:
    """Like `read_records`, but a ZIP file gives those of all the archives in it."""
    try:
        yield from _records(stream, Expansion(), 0)
    except OverLimit as error:
        yield Damage(0, f"the ZIP file {error}")


def _records(stream: IO[bytes], expansion: Expansion, depth: int) -> Iterator[Record | Damage]:
    position, start = stream.tell(), stream.read(len(ZIP_MAGIC))
    stream.seek(position)
    if start != ZIP_MAGIC:
        yield from read_records(stream)
        return
    require_shallow(depth + 1)
    try:
        with _with_an_end(stream) as whole, BoundedZip(whole, expansion) as package:
            for member in package.infolist():
                if _MEMBER.fullmatch(member.filename):
                    yield from _records_of(package, member, expansion, depth + 1)
    except _DAMAGE as error:
        yield Damage(0, f"the ZIP file is cut off or corrupt ({error})")


def _records_of(
    package: zipfile.ZipFile, member: zipfile.ZipInfo, expansion: Expansion, depth: int
) -> Iterator[Record | Damage]:
    try:
        with package.open(member) as stream:
            for item in _records(stream, expansion, depth):
                if isinstance(item, Record):
                    if member.compress_type != zipfile.ZIP_STORED:  # and perhaps gzipped too
                        expansion.add(len(item.block))
                    yield replace(item, addressable=False)
                else:
                    yield replace(item, cause=f"in {member.filename}, {item.cause}")
    except _DAMAGE as error:
        yield Damage(member.header_offset, f"{member.filename} cannot be unpacked ({error})")


@contextmanager
def _with_an_end(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A ZIP file is read from its end, to which a download cannot seek."""
    if _seeks_to_end(stream):
        yield stream
    else:
        with TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield copy


def _seeks_to_end(stream: IO[bytes]) -> bool:
    if isinstance(stream, zipfile.ZipExtFile):  # it would be unpacked again for each step back
        return False
    try:
        stream.seek(0, 2)
    except OSError:
        return False
    return True
