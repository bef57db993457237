"""Web archives as dumps: the text in which URLs are looked for."""

from collections.abc import Iterator
from typing import IO

from extract.markup.decode import decode
from flux.warc.http_block import parse_http
from flux.warc.parsers import Malformed, Record, parse_records
from flux.warc.reader import starts_archive
from seeds.failures import BadFile

_MEDIA = ("image/", "audio/", "video/", "font/")
_BOOKKEEPING = ("warcinfo", "request")


def archive_texts(head: bytes, stream: IO[bytes]) -> Iterator[str] | None:
    """What a WARC or ARC file says: each record's URL, and its decoded content."""
    return _record_texts(head, stream) if starts_archive(head) else None


def _record_texts(head: bytes, stream: IO[bytes]) -> Iterator[str]:
    try:
        for record in parse_records(head, stream):
            if record.kind not in _BOOKKEEPING:
                yield f"<{record.url}>"
                yield _content(record)
            if record.cut:
                raise Malformed("a record is cut off")
    except Malformed as error:
        raise BadFile(f"damaged or cut short ({error})") from None


def _content(record: Record) -> str:
    if not (http := parse_http(record.block)):
        return decode(record.block, record.fields.get("content-type", ""))
    head = http.head.decode("latin-1")
    if http.content_type.lower().startswith(_MEDIA):
        return head
    return head + decode(http.decode()[0], http.content_type)
