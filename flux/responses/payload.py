"""Undo the transfer and content encodings of an HTTP body, in bounded memory.

Archivers often decode a body and keep the header, so a header alone is never believed.
"""

import re
import zlib
from collections.abc import Callable
from io import BytesIO

from fastwarc.stream_io import BrotliReader, WarcReader, ZstdReader

GZIP_MAGIC = b"\x1f\x8b\x08"
MAX_BLOCK = 64 << 20  # bytes of a record, and of its decoded body, that are held in memory

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# The three containers of deflated data, as zlib's `wbits` names them.
_GZIP = zlib.MAX_WBITS | 16
_ZLIB = zlib.MAX_WBITS
_BARE = -zlib.MAX_WBITS
_MAX_LAYERS = 4  # encodings, one upon the other
_STEP = 1 << 14  # bytes decoded at a time, so that damage costs little of the data before it
_BROKEN = "unspecified"  # WARC-Truncated has no word for damage

Decoded = tuple[bytes, str | None]  # a body and, if it is truncated, why: as in WARC-Truncated


def decode_payload(
    body: bytes, transfer_encoding: str, content_encoding: str, limit: int = MAX_BLOCK
) -> Decoded:
    """At most `limit` bytes of the decoded body. What precedes any damage is kept."""
    truncated = "length" if len(body) > limit else None
    codings = re.findall(r"[\w-]+", f"{content_encoding},{transfer_encoding}".lower())
    if body and len(codings) > _MAX_LAYERS:
        return b"", _BROKEN
    for coding in reversed(codings):
        if body and coding in _DECODERS:
            body, cause = _DECODERS[coding](body, limit)
            truncated = truncated or ("length" if len(body) > limit else cause)
    return body[:limit], truncated


def _dechunk(body: bytes, limit: int) -> Decoded:
    data, position = bytearray(), 0
    while line := _CHUNK_SIZE.match(body, position):
        size = int(line[1], 16)
        if size == 0:
            return bytes(data), None
        position = min(line.end() + size, len(body))
        data += body[line.end() : position]
    if position == 0:  # the body was not chunked after all
        return body, None
    return bytes(data), _BROKEN


def _inflate(body: bytes, container: int, limit: int) -> Decoded:
    data, position = bytearray(), 0
    inflater = zlib.decompressobj(container)
    while position < len(body) and len(data) <= limit:
        piece = body[position : position + _STEP]
        try:
            data += inflater.decompress(piece, limit + 1 - len(data))
        except zlib.error:
            break
        position += len(piece) - len(inflater.unused_data)
        if inflater.eof:
            # A further gzip member is content; anything else is a cache plug-in's signature.
            if not body.startswith(GZIP_MAGIC, position):
                return bytes(data), None
            inflater = zlib.decompressobj(_GZIP)
    return bytes(data), _BROKEN


def _gunzip(body: bytes, limit: int) -> Decoded:
    return _inflate(body, _GZIP, limit) if body.startswith(GZIP_MAGIC[:2]) else (body, None)


def _deflate(body: bytes, limit: int) -> Decoded:
    """Under the name deflate, servers send gzip, zlib and bare deflated data."""
    if body.startswith(GZIP_MAGIC):
        return _inflate(body, _GZIP, limit)
    # RFC 1950: a zlib header names method 8, and its two bytes are a multiple of 31.
    has_zlib_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _unless_plain(body, _inflate(body, _ZLIB if has_zlib_header else _BARE, limit))


def _brotli(body: bytes, limit: int) -> Decoded:
    return _unless_plain(body, _drain(BrotliReader(BytesIO(body)), limit))


def _zstd(body: bytes, limit: int) -> Decoded:
    if not body.startswith(_ZSTD_MAGIC):
        return body, None
    return _drain(ZstdReader(BytesIO(body)), limit)


def _unless_plain(body: bytes, decoded: Decoded) -> Decoded:
    """For encodings without magic bytes: text that fails to decode was never encoded."""
    is_text = not re.search(rb"[\x00-\x08\x0e-\x1a]", body[:1024])
    _, truncated = decoded
    return (body, None) if truncated and is_text else decoded


def _drain(reader: WarcReader, limit: int) -> Decoded:
    data = bytearray()
    try:
        while len(data) <= limit and (part := reader.read(_STEP)):
            data += part
    except OSError:
        return bytes(data), _BROKEN
    return bytes(data), None


_DECODERS: dict[str, Callable[[bytes, int], Decoded]] = {
    "chunked": _dechunk,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
    "compress": lambda body, _: (b"", _BROKEN),
    "x-compress": lambda body, _: (b"", _BROKEN),
}
