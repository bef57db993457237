"""WARC 1.1 records, each as a gzip member of its own."""

import base64
import hashlib
import struct
import zlib
from datetime import UTC, datetime
from http.client import responses
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid4, uuid5

from zlib_ng import zlib_ng

from extract.lists.notes import is_note
from flux.responses.capture import Capture

# The body is stored decoded, so these no longer describe it. Common Crawl renames them alike.
_OUTDATED = frozenset({"content-encoding", "transfer-encoding", "content-length"})
_PRINTABLE = "".join(map(chr, range(33, 127)))
_STORED_BLOCK = 60_000  # below deflate's limit of 65,535


def response_record(capture: Capture) -> bytes:
    """The record of `capture`. The same capture always gives the same bytes.

    A note of flux's own becomes a `metadata` record, so that no tool takes it for the blog's.
    """
    if is_note(capture.url) and capture.status == 200:
        return _record(capture, "metadata", capture.content_type, capture.body)
    lines = [f"HTTP/1.1 {capture.status} {responses.get(capture.status, 'Unknown')}"]
    for name, value in capture.headers:
        prefix = "X-Crawler-" if name.lower() in _OUTDATED else ""
        lines.append(f"{prefix}{name}: {value}".replace("\r", " ").replace("\n", " "))
    lines.append(f"Content-Length: {len(capture.body)}\r\n\r\n")
    block = b"\r\n".join(map(_header_bytes, lines)) + capture.body
    return _record(capture, "response", "application/http; msgtype=response", block)


def _record(capture: Capture, kind: str, content_type: str, block: bytes) -> bytes:
    url, digest = quote(capture.url, safe=_PRINTABLE), _digest(block)
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": url,  # before the id, which tells a note from a blank record
        "WARC-Record-ID": f"<{uuid5(NAMESPACE_URL, f'{url} {capture.time} {digest}').urn}>",
        "WARC-Date": f"{capture.time:%Y-%m-%dT%H:%M:%S.%fZ}",
        "WARC-Block-Digest": digest,
        "WARC-Payload-Digest": _digest(capture.body),
        "WARC-Truncated": capture.truncated,
        "Flux-Blog": capture.blog,
        "Flux-Source": capture.source,
        "Flux-Method": None if capture.method == "GET" else capture.method,
        "Content-Type": content_type,
        "Content-Length": str(len(block)),
    }
    return zlib_ng.compress(_head(fields) + block + b"\r\n\r\n", level=2, wbits=31)


def blank_record(length: int) -> bytes:
    """A record of exactly `length` bytes that says nothing.

    It can overwrite a response while all others keep their offsets, which TEI files cite.
    """
    blocks = length // _STORED_BLOCK + 1
    size = length - 18 - 5 * blocks  # gzip's header and trailer, and each block's header
    fields = {
        "WARC-Type": "metadata",
        "WARC-Record-ID": f"<{uuid4().urn}>",
        "WARC-Date": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "Content-Length": "0" * 10,
    }
    padding = size - len(_head(fields)) - 4
    record = _head(fields | {"Content-Length": f"{padding:010}"}) + b" " * padding + b"\r\n\r\n"
    member = bytearray(b"\x1f\x8b\x08\0\0\0\0\0\0\xff")
    for number in range(blocks):
        part = record[size * number // blocks : size * (number + 1) // blocks]
        member += struct.pack("<BHH", number == blocks - 1, len(part), len(part) ^ 0xFFFF) + part
    return bytes(member + struct.pack("<II", zlib.crc32(record), size))


def is_blank(start: bytes) -> bool:
    """Whether these first bytes, packed or not, are those of a `blank_record`."""
    return b"WARC/1.1\r\nWARC-Type: metadata\r\nWARC-Record-ID" in start[:64]


def _header_bytes(line: str) -> bytes:
    try:
        return line.encode("latin-1")  # as it came over the wire
    except UnicodeEncodeError:
        return line.encode(errors="replace")


def _head(fields: dict[str, str] | dict[str, str | None]) -> bytes:
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value)
    return f"WARC/1.1\r\n{lines}\r\n".encode()


def _digest(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()
