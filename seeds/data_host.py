"""Files on Common Crawl's data host, which are read in ranges."""

import io
import re
from functools import partial
from typing import Any

from seeds.commoncrawl import range_header
from seeds.failures import ServiceError, Unavailable
from seeds.service import Reply, Service


class NoSuchFile(ServiceError):
    """The data host does not have a file, such as a crawl's `cluster.idx`."""


def data_error(reply: Reply) -> ServiceError:
    """The error for anything but 206 from the data host, which also throttles with 403."""
    if reply.status == 200:
        return ServiceError(f"{reply.place} ignores the Range header")
    if reply.status == 404:
        return NoSuchFile(str(reply.error()))
    return Unavailable(str(reply.error())) if reply.status == 403 else reply.error()


def stated_size(reply: Reply) -> int:
    """The size of the whole file, from the answer to a request for a range of it."""
    if reply.status != 206:
        raise data_error(reply)
    if not (size := re.search(r"/(\d+)$", reply.headers.get("content-range", ""))):
        raise reply.garbled()
    return int(size[1])


class RemoteFile:
    """A file of which only the ranges that are asked for are downloaded."""

    def __init__(self, service: Service, url: str) -> None:
        self.url = url
        self._service = service
        self._size: int | None = None
        self._whole: bytes | None = None  # if the server sent all of it for a range

    def size(self) -> int:
        if self._size is None:
            self.read(0, 1)
        return self._size or 0

    def read(self, start: int, length: int) -> bytes:
        """Fewer bytes than `length` come only at the end of the file."""
        if self._whole is not None:
            return self._whole[start : start + length]
        if self._size is not None and start >= self._size:
            return b""
        read = partial(self._read_range, start=start, length=length)
        return self._service.ask(self.url, read, range_header(start, length))

    def stream(self, chunk: int) -> io.RawIOBase:
        """The file from its start, in requests of at most `chunk` bytes."""
        return _RangeStream(self, chunk)

    def _read_range(self, reply: Reply, start: int, length: int) -> bytes:
        if reply.status == 200:
            self._whole, self._size = reply.body, len(reply.body)
            return reply.body[start : start + length]
        self._size = stated_size(reply)
        if len(reply.body) != (expected := min(length, self._size - start)):
            raise Unavailable(f"{reply.place} sent {len(reply.body)} bytes of {expected}")
        return reply.body


class _RangeStream(io.RawIOBase):
    def __init__(self, file: RemoteFile, chunk: int) -> None:
        self._file = file
        self._chunk = chunk
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(self._position, min(len(buffer), self._chunk))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
