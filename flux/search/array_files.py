"""The files of the index: named arrays that are mapped into memory, and never change.

A file holds the arrays, then a table of contents in JSON, then that table's length and checksum.
An array of strings is stored as two arrays, its offsets and its bytes.
"""

import json
import mmap
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from flux.files import atomic_write, once_free
from flux.search.arrays import Numbers, string_bytes
from flux.search.stand_ins import located, write_somewhere

# A smaller file is held to its checksum whenever it is opened. For a larger one that would take
# longer than a query, so it is done only if something has written to the file since it was sealed.
ALWAYS_VERIFIED_BYTES = 16 << 20
_SEAL = 60 * 10**9  # a sealed file's time of change is a whole minute, in nanoseconds
_TRAILER = struct.Struct("<QI")
_ALIGNMENT = 64

Arrays = dict[str, Any]  # each is one of NumPy, or Arrow's strings


class UnreadableFile(Exception):
    """A file of the index is missing or damaged, and has to be made again."""


def write_arrays(path: Path, arrays: Arrays, about: Mapping[str, Any]) -> None:
    """`about` holds any further values that JSON can store."""
    flat = dict(_flattened(arrays))
    is_large = sum(array.nbytes for array in flat.values()) > ALWAYS_VERIFIED_BYTES // 2

    def write(target: Path) -> None:
        places, checksum = {}, 0
        with atomic_write(target, sync=is_large) as stream:
            for name, array in flat.items():
                places[name] = (array.dtype.str, len(array), stream.tell())
                for piece in (array.data, bytes(-array.nbytes % _ALIGNMENT)):
                    stream.write(piece)
                    checksum = zlib.crc32(piece, checksum)
            contents = json.dumps({"arrays": places, "checksum": checksum, "about": about}).encode()
            stream.write(contents + _TRAILER.pack(len(contents), zlib.crc32(contents)))
        if is_large:
            _seal(target)

    write_somewhere(path, write)


def is_sound(path: Path) -> bool:
    """Whether the file exists and matches its checksum."""
    try:
        return ArrayFile(path).is_whole()
    except UnreadableFile:
        return False


def _seal(path: Path) -> None:
    """Note that the file matches its checksum. Any later write gives it another time."""
    with suppress(OSError):  # a read-only corpus
        status = path.stat()
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns // _SEAL * _SEAL))


def _flattened(arrays: Arrays) -> Iterator[tuple[str, Numbers]]:
    for name, array in arrays.items():
        if isinstance(array, pa.Array):
            offsets, data = string_bytes(array)
            yield f"{name}/offsets", offsets - offsets[0]
            yield f"{name}/bytes", data[offsets[0] : offsets[-1]]
        else:
            yield name, np.ascontiguousarray(array)


class ArrayFile:
    """The file stays mapped for as long as this object or any of its arrays is in use.

    Raises `UnreadableFile`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with once_free(path, lambda: located(path).open("rb")) as stream:
                self._memory = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
                is_sealed = os.fstat(stream.fileno()).st_mtime_ns % _SEAL == 0
            length, checksum = _TRAILER.unpack(self._memory[-_TRAILER.size :])
        except (FileNotFoundError, ValueError, struct.error):
            raise UnreadableFile(path) from None
        self._size = max(0, len(self._memory) - _TRAILER.size - length)
        stored = self._memory[self._size : -_TRAILER.size] if length <= len(self._memory) else b""
        if not stored or zlib.crc32(stored) != checksum:
            self._memory.close()
            raise UnreadableFile(path)
        contents = json.loads(stored)
        self._places, self._checksum = contents["arrays"], contents["checksum"]
        self.about: dict[str, Any] = contents["about"]
        self._is_verified = False
        is_large = self._size > ALWAYS_VERIFIED_BYTES
        if not (is_large and is_sealed) and not self.is_whole():
            self._memory.close()
            raise UnreadableFile(path)
        if is_large and not is_sealed:  # as after a copy
            _seal(located(path))

    def is_whole(self) -> bool:
        """Whether all arrays match the checksum. This reads the whole file, once."""
        if not self._is_verified:
            with memoryview(self._memory) as view:
                self._is_verified = zlib.crc32(view[: self._size]) == self._checksum
        return self._is_verified

    def __getitem__(self, name: str) -> Any:
        if name in self._places:
            kind, length, offset = self._places[name]
            return np.frombuffer(self._memory, kind, length, offset)
        offsets, data = self[f"{name}/offsets"], self[f"{name}/bytes"]
        buffers = pa.py_buffer(offsets), pa.py_buffer(data)
        return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)

    def sizes(self) -> dict[str, int]:
        """The bytes that each stored array takes."""
        return {name: self[name].nbytes for name in self._places}
