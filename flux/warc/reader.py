"""The HTTP responses in WARC, ARC and WACZ files. Damage costs only its records."""

import logging
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from extract.lists.notes import is_note
from flux.errors import FluxError, UsageError
from flux.responses.capture import Capture
from flux.responses.payload import GZIP_MAGIC, MAX_BLOCK
from flux.warc.http_block import HttpBlock, parse_http
from flux.warc.parsers import RECORD_START, Record
from flux.warc.recovery import Damage, read_records
from flux.warc.wacz import ZIP_MAGIC, holds_archives, unpacked_records

log = logging.getLogger(__name__)

OnSkip = Callable[[str, str], None]
Accept = Callable[[str, str], bool]

_NOT_HTTP = "the record holds no HTTP response"
_EPOCH = datetime.fromtimestamp(0, UTC)


class DamagedRecord(FluxError):
    """The record that should be at some offset cannot be read."""


def read_captures(
    source: Path | str | IO[bytes],
    on_skip: OnSkip | None = None,
    *,
    accept: Accept | None = None,
    name: str | None = None,
    on_revisit: Callable[[Record], None] | None = None,
) -> Iterator[Capture]:
    """Stream the responses of a file or an open stream, which messages call `name`.

    `on_skip(reason, detail)` hears of each loss, as `damaged`, `not_http` or, without
    `on_revisit`, as `revisit`; by default it is logged.
    A record that the file's end cuts off is reported, and yielded as truncated.
    `accept(url, media_type)` can turn a response down before its body is decoded.
    A capture has no offset if it shares a gzip member with an earlier record.
    """
    name = name or str(
        source if isinstance(source, Path | str) else getattr(source, "name", "stream")
    )
    report = on_skip or (lambda _, detail: log.warning("%s", detail))
    with open_seekable(source) as stream:
        for item in unpacked_records(stream):
            if isinstance(item, Damage):
                report("damaged", f"{name}, offset {item.offset}: {item.cause}")
            elif item.kind == "revisit" and is_url(item.url):
                if on_revisit:
                    on_revisit(item)
                else:
                    report("revisit", f"{name}, {item.url}: a revisit record, which has no body")
            elif not _is_response(item):
                continue
            elif http := _http_block(item):
                media_type = http.content_type.partition(";")[0].strip().lower()
                if not accept or accept(item.url, media_type):
                    yield to_capture(item, http)
            elif not item.cut:
                report("not_http", f"{name}, {item.url}: {_NOT_HTTP}")


def read_capture_at(path: Path, offset: int) -> Capture:
    """The response whose record starts at `offset`. Raises `DamagedRecord`."""
    with path.open("rb") as stream:
        stream.seek(offset)
        item = next(read_records(stream), None)
    cause = item.cause if isinstance(item, Damage) else "no response starts here"
    if isinstance(item, Record) and _is_response(item):
        if http := _http_block(item):
            return to_capture(item, http)
        cause = _NOT_HTTP
    raise DamagedRecord(f"{path} is damaged at offset {offset}: {cause}.")


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def is_archive(path: Path | str) -> bool:
    """Whether this is a WARC, ARC or WACZ file: by its content, or if damaged by its name."""
    path = Path(path)
    try:
        if not path.is_file():
            return False
    except OSError:  # too long for a file name
        return False
    with path.open("rb") as stream:
        start = stream.read(1 << 12)
    if start.startswith(ZIP_MAGIC):
        return path.suffix.lower() == ".wacz" or holds_archives(path)
    named = path.name.lower().endswith((".warc.gz", ".arc.gz"))
    return starts_archive(start) or (named and start.startswith(GZIP_MAGIC))


def starts_archive(start: bytes) -> bool:
    """Whether these first bytes, ideally 4 KB, are those of a WARC or ARC file."""
    if start.startswith(GZIP_MAGIC):
        try:
            start = zlib.decompressobj(31).decompress(start, 1 << 12)
        except zlib.error:
            return False
    return bool(RECORD_START.match(start))


@contextmanager
def open_seekable(source: Path | str | IO[bytes]) -> Iterator[IO[bytes]]:
    """A file or a stream, such that it can seek. A pipe is copied to a temporary file for that."""
    with ExitStack() as stack:
        if isinstance(source, Path | str):
            if not Path(source).exists():
                raise UsageError(f"{source} does not exist.")
            source = stack.enter_context(Path(source).open("rb"))
        if not source.seekable():
            copy = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            source = copy
        yield source


def _is_response(record: Record) -> bool:
    return (record.kind in ("response", "resource") or _is_note(record)) and is_url(record.url)


def _is_note(record: Record) -> bool:
    return record.kind == "metadata" and is_note(record.url)


def _http_block(record: Record) -> HttpBlock | None:
    """Resources and flux's own notes have no HTTP head, and are read as if a server sent them."""
    media_type = record.fields.get("content-type", "")
    if record.kind == "response" or media_type.startswith("application/http"):
        return parse_http(record.block)
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n"
    return parse_http(head.encode() + record.block)


def to_capture(record: Record, http: HttpBlock) -> Capture:
    body, truncated = http.decode()
    if record.length > MAX_BLOCK:
        truncated = "length"
    elif record.cut:
        truncated = "unspecified"
    fields = record.fields
    return Capture(
        url=record.url,
        status=http.status,
        headers=http.headers,
        body=body,
        time=_time(fields.get("warc-date", "")),
        method=fields.get("flux-method", "GET"),
        truncated=fields.get("warc-truncated") or truncated,
        offset=record.offset if record.addressable else None,
        blog=fields.get("flux-blog"),
        source=fields.get("flux-source"),
    )


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return _EPOCH
