"""Undo the transfer and content encodings of an archived HTTP body.

Archivers often decode a body and keep the header, so a header alone is never believed.
"""

import re
import zlib
from collections.abc import Callable
from io import BytesIO

from fastwarc.stream_io import BrotliReader, WarcReader, ZstdReader

from flux.warc.members import GZIP_MAGIC
from flux.warc.records import MAX_BLOCK

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

Decoded = tuple[bytes, str | None]  # a body, and why it is truncated if it is


def decode_payload(body: bytes, transfer_encoding: str, content_encoding: str) -> Decoded:
    truncated = None
    codings = re.findall(r"[\w-]+", f"{content_encoding},{transfer_encoding}".lower())
    for coding in reversed(codings[:8]):
        if body and coding in _DECODERS:
            body, cause = _DECODERS[coding](body)
            truncated = truncated or cause
    return body, truncated


def _dechunk(body: bytes) -> Decoded:
    chunks: list[bytes] = []
    position = 0
    while line := _CHUNK_SIZE.match(body, position):
        if not (size := int(line[1], 16)):
            return b"".join(chunks), None
        position = min(line.end() + size, len(body))
        chunks.append(body[line.end() : position])
    return (b"".join(chunks), "unspecified") if chunks else (body, None)


def _inflate(body: bytes, wbits: int) -> Decoded:
    inflater = zlib.decompressobj(wbits)
    data = inflater.decompress(body, MAX_BLOCK)
    while inflater.eof and inflater.unused_data.startswith(GZIP_MAGIC) and len(data) < MAX_BLOCK:
        body, inflater = inflater.unused_data, zlib.decompressobj(31)
        data += inflater.decompress(body, MAX_BLOCK - len(data))
    if len(data) == MAX_BLOCK:
        return data, "length"
    return data, None if inflater.eof else "unspecified"


def _gunzip(body: bytes) -> Decoded:
    if not body.startswith(GZIP_MAGIC):
        return body, None
    try:
        return _inflate(body, 31)
    except zlib.error:
        return b"", "unspecified"


def _deflate(body: bytes) -> Decoded:
    for wbits in (15, -15):  # servers send it with and without the zlib wrapper
        try:
            data, truncated = _inflate(body, wbits)
        except zlib.error:
            continue
        if wbits > 0 or truncated != "unspecified":
            return data, truncated
    return body, None


def _drain(reader: WarcReader) -> Decoded:
    data = bytearray()
    try:
        while len(data) < MAX_BLOCK and (part := reader.read(1 << 16)):
            data += part
    except OSError:
        return bytes(data), "unspecified"
    return bytes(data[:MAX_BLOCK]), "length" if len(data) >= MAX_BLOCK else None


def _brotli(body: bytes) -> Decoded:
    data, truncated = _drain(BrotliReader(BytesIO(body)))
    return (data, truncated) if data or not truncated else (body, None)  # it has no magic bytes


def _zstd(body: bytes) -> Decoded:
    return _drain(ZstdReader(BytesIO(body))) if body.startswith(_ZSTD_MAGIC) else (body, None)


_DECODERS: dict[str, Callable[[bytes], Decoded]] = {
    "chunked": _dechunk,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
