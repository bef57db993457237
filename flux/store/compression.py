"""How records in the databases are packed: as zlib does it, by the faster zlib-ng."""

from typing import cast

from zlib_ng import zlib_ng

ZlibError = cast(type[Exception], zlib_ng.error)


def compressed(record: bytes) -> bytes:
    """The result has a checksum. Level 1 would make it a third larger."""
    return zlib_ng.compress(record, 2)


def decompressed(packed: bytes) -> bytes:
    """Raises `ZlibError` if the record is damaged."""
    return zlib_ng.decompress(packed)
