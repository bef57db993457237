"""Files and pipes as people hand them over: compressed or not."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from detect.limits import Expansion, OverLimit
from seeds.failures import BadFile

Source = Path | str | IO[bytes]  # "-" is standard input

_HEAD = 1024
_SMALL_READ, _BLOCK = 1 << 12, 1 << 16
_BZIP2 = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)")
# NotImplementedError is zipfile's, for a method or version that it does not know.
_DAMAGE = (NotImplementedError, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class _Rewound(io.RawIOBase):
    """A stream whose first bytes were looked at. Pipes cannot seek, and `peek` may fall short."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._read = getattr(rest, "read1", rest.read)
        self._position = 0

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class _Packed(io.RawIOBase):
    """Feeds a decompressor. Its reads are small, so that little is counted before it is used."""

    def __init__(self, stream: IO[bytes], expansion: Expansion) -> None:
        self._stream, self._expansion = stream, expansion

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(min(size, _SMALL_READ))
        self._expansion.packed += len(data)
        return data


class _Unpacked(io.RawIOBase):
    """What a decompressor gives, counted.

    While that may prove excessive it reads ahead, so that a file is refused before it is worked on.
    """

    def __init__(self, decompressor: Any, expansion: Expansion) -> None:
        self._decompressor, self._expansion = decompressor, expansion
        self._ahead: deque[bytes] = deque()
        self._damage: Exception | None = None  # raised after all that lies before it

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (self._ahead or self._damage):
            self._read_ahead()
        if self._damage and not self._ahead:
            raise self._damage
        data = self._ahead.popleft()
        if len(data) > len(buffer):
            self._ahead.appendleft(data[len(buffer) :])
        size = min(len(data), len(buffer))
        buffer[:size] = data[:size]
        return size

    def _read_ahead(self) -> None:
        try:
            while True:
                self._ahead.append(data := self._decompressor.read1(_BLOCK))
                self._expansion.add(len(data))
                if not (data and self._expansion.is_in_doubt):
                    return
        except _DAMAGE as error:
            self._damage = error


def rewound(head: bytes, rest: IO[bytes]) -> IO[bytes]:
    """The whole of a stream from which `head` has been read."""
    return io.BufferedReader(_Rewound(head, rest), _BLOCK)


def name_of(source: Source) -> str:
    return str(source if isinstance(source, Path | str) else getattr(source, "name", "the input"))


@contextmanager
def open_source(
    source: Source, expansion: Expansion | None = None
) -> Iterator[tuple[bytes, IO[bytes]]]:
    """The first bytes and the whole content, decompressed whatever the file is called.

    Damage and `OverLimit` within the block become `BadFile`.
    """
    with ExitStack() as stack:
        try:
            if isinstance(source, Path | str):
                stream = sys.stdin.buffer if str(source) == "-" else None
                yield unpack(stream or stack.enter_context(Path(source).open("rb")), expansion)
            else:
                yield unpack(source, expansion)
        except OverLimit as error:
            raise BadFile(f"{name_of(source)} {error}") from error
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
            raise BadFile(f"{name_of(source)}: {cause}") from error


def unpack(stream: IO[bytes], expansion: Expansion | None = None) -> tuple[bytes, IO[bytes]]:
    """Undo gzip, bzip2, xz or Zstandard. Some downloads are compressed twice.

    `expansion` is that of the whole file, if `stream` is a member of an archive or may hold one.
    """
    expansion = expansion or Expansion()
    for _ in range(3):
        head = stream.read(_HEAD)
        whole = rewound(head, stream)
        is_outermost = not expansion.unpacked
        inner = _decompressor(head, _Packed(whole, expansion) if is_outermost else whole)
        if inner is None:
            break
        stream = io.BufferedReader(_Unpacked(inner, expansion), _BLOCK)
    else:
        raise OSError("compressed more than twice")
    return head, whole


def _decompressor(head: bytes, stream: Any) -> Any:
    if head.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=stream)
    if _BZIP2.match(head):
        return bz2.BZ2File(stream)
    if head.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(stream)
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        import pyarrow  # slow to import, and the only Zstandard decoder among the dependencies

        return io.BufferedReader(pyarrow.CompressedInputStream(stream, "zstd"))
    return None
