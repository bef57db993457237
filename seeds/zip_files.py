"""ZIP files whose members give no more than the size that they state.

zipfile cuts a member to that size only after it has unpacked a piece. With bzip2 and LZMA, or
when a member is read whole, one piece can grow to gigabytes.
"""

import bz2
import copy
import io
import lzma
import struct
import zlib
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from detect.limits import Expansion

_BLOCK = 1 << 16
_HAS_END_MARK = 0b10  # among the flags of a member in LZMA


class BoundedZip(ZipFile):
    """For reading. The sizes of all members are added to `expansion`, which raises `OverLimit`."""

    def __init__(self, file: IO[bytes], expansion: Expansion) -> None:
        super().__init__(file)
        if not expansion.unpacked:
            expansion.packed = file.seek(0, io.SEEK_END)
        expansion.add(sum(member.file_size for member in self.infolist()))

    def open(self, name: str | ZipInfo, *_: Any, **__: Any) -> IO[bytes]:
        member = self._member(name)
        if member.compress_type not in (ZIP_BZIP2, ZIP_LZMA):
            return super().open(member)
        as_stored = copy.copy(member)
        as_stored.compress_type, as_stored.file_size = ZIP_STORED, member.compress_size
        del as_stored.CRC  # which is that of the unpacked bytes
        with super().open(as_stored) as packed:
            try:
                return _unpacked_copy(packed, member)
            except (lzma.LZMAError, ValueError) as error:
                raise BadZipFile(f"{member.filename}: {error}") from None

    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        with self.open(name) as stream:
            return stream.read(self._member(name).file_size)

    def _member(self, name: str | ZipInfo) -> ZipInfo:
        return name if isinstance(name, ZipInfo) else self.getinfo(name)


def _unpacked_copy(packed: IO[bytes], member: ZipInfo) -> IO[bytes]:
    """A temporary file with the member's content, written block by block."""
    decompressor, checksum = _decompressor(packed, member), 0
    with ExitStack() as on_error:
        file = on_error.enter_context(TemporaryFile())
        while file.tell() < member.file_size and not decompressor.eof:
            data = packed.read(_BLOCK) if decompressor.needs_input else b""
            if decompressor.needs_input and not data:
                break
            try:
                block = decompressor.decompress(data, min(_BLOCK, member.file_size - file.tell()))
            except OSError as error:  # as bz2 reports damage
                raise ValueError(error) from None
            file.write(block)
            checksum = zlib.crc32(block, checksum)
        if checksum != member.CRC:
            raise ValueError("it does not match its size or checksum")
        on_error.pop_all()
    file.seek(0)
    return file


def _decompressor(
    packed: IO[bytes], member: ZipInfo
) -> bz2.BZ2Decompressor | lzma.LZMADecompressor:
    if member.compress_type == ZIP_BZIP2:
        return bz2.BZ2Decompressor()
    # ZIP puts four bytes before LZMA's five of properties. A .lzma file puts the size after them.
    size = -1 if member.flag_bits & _HAS_END_MARK else member.file_size
    decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE)
    decompressor.decompress(packed.read(9)[4:] + struct.pack("<q", size))
    return decompressor
