"""Undoes Content-Encoding in bounded memory."""

import zlib

ACCEPTED = "gzip, deflate"

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP, _ZLIB, _BARE = zlib.MAX_WBITS | 16, zlib.MAX_WBITS, -zlib.MAX_WBITS
_UNSUPPORTED = {"br", "zstd", "compress", "x-compress"}
_MAX_LAYERS = 3
_STEP = 16 * 1024


def decode_body(raw: bytes, encoding: str, limit: int) -> tuple[bytes, str | None]:
    """At most `limit` bytes of the body and, if that is not all, why: as in WARC-Truncated."""
    body, truncated = raw, "length" if len(raw) > limit else None
    layers = [layer.strip() for layer in encoding.lower().split(",")]
    if raw and len(layers) > _MAX_LAYERS:
        return b"", "unspecified"
    for layer in reversed(layers):
        body, fault = _undo(body, layer, limit) if body else (body, None)
        truncated = truncated or fault
    return body[:limit], truncated


def _undo(data: bytes, layer: str, limit: int) -> tuple[bytes, str | None]:
    if layer in ("gzip", "x-gzip", "deflate") and data.startswith(_GZIP_MAGIC):
        return _inflate(data, _GZIP, limit)
    if layer == "deflate":
        wrapped = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
        return _inflate(data, _ZLIB if wrapped else _BARE, limit)
    if layer in _UNSUPPORTED:
        return b"", "unspecified"
    return data, None  # "gzip" on plain text, "identity", or a charset in the wrong header


def _inflate(data: bytes, container: int, limit: int) -> tuple[bytes, str | None]:
    body, position = bytearray(), 0
    stream = zlib.decompressobj(container)
    while position < len(data):
        piece = data[position : position + _STEP]
        try:
            body += stream.decompress(piece, limit + 1 - len(body))
        except zlib.error:
            break
        if len(body) > limit:
            return bytes(body), "length"
        position += len(piece) - len(stream.unused_data)
        if stream.eof:
            # A further gzip member is content; anything else is a cache plug-in's signature.
            if not data.startswith(_GZIP_MAGIC, position):
                return bytes(body), None
            stream = zlib.decompressobj(_GZIP)
    return bytes(body), "unspecified"
