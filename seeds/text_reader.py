"""The text of a user's file. Nothing in a list states its encoding, so a guess is reported."""

import codecs
import io
import logging
from collections.abc import Iterator
from functools import partial
from typing import IO

from w3lib.encoding import html_encoding, read_bom

from detect.limits import MAX_LINE, OverLimit
from seeds.failures import BadFile
from seeds.unpacking import rewound

log = logging.getLogger(__name__)

_FIRST_BLOCK = 1 << 16
_GUESSED = "%s is not UTF-8, and is read as %s. If letters are wrong, name its --encoding."
_INVALID = "%s is not valid %s, the encoding that was assumed, so text is lost. See --encoding."


class TextReader:
    """Reads one file, or each member of one archive. Without `encoding`, the first block tells."""

    def __init__(self, name: str, encoding: str | None = None) -> None:
        self.name = name
        self._encoding = encoding and _codec(encoding)
        self._reported: set[str] = set()

    def lines(self, stream: IO[bytes]) -> Iterator[str]:
        """Each line, whichever way it ends. Raises `OverLimit` at one that is too long."""
        return _short_lines(self._reads(stream, MAX_LINE + 1))

    def parts_of_lines(self, stream: IO[bytes]) -> Iterator[str]:
        """Like `lines`, but a long line comes in several parts."""
        return self._reads(stream, _FIRST_BLOCK)

    def _reads(self, stream: IO[bytes], size: int) -> Iterator[str]:
        block = stream.read(_FIRST_BLOCK)
        encoding = self._encoding_of(block)
        text = io.TextIOWrapper(rewound(block, stream), encoding, "replace")
        return self._checked(iter(partial(text.readline, size), ""), encoding)

    def pieces(self, head: bytes, stream: IO[bytes], size: int) -> Iterator[str]:
        """The text as it arrives, so that damage further on costs none of it."""
        encoding = self._encoding_of(head)
        if self.is_binary(head):
            self._report(_INVALID, encoding)
        read = getattr(stream, "read1", stream.read)
        pieces = codecs.iterdecode(iter(lambda: read(size), b""), encoding, "replace")
        return self._checked(pieces, encoding)

    def is_binary(self, head: bytes) -> bool:
        return is_binary(head) and not (self._encoding or "").startswith(("utf-16", "utf-32"))

    def _encoding_of(self, block: bytes) -> str:
        if self._encoding:
            return read_bom(block)[0] or self._encoding
        encoding = html_encoding(None, block)
        if not encoding.startswith("utf-"):
            self._report(_GUESSED, encoding)
        return encoding

    def _checked(self, texts: Iterator[str], encoding: str) -> Iterator[str]:
        for text in texts:
            if "\ufffd" in text:
                self._report(_INVALID, encoding)
            yield text.removeprefix("\ufeff")

    def _report(self, message: str, encoding: str) -> None:
        if message not in self._reported:
            self._reported.add(message)
            log.warning(message, self.name, encoding)


def _short_lines(lines: Iterator[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE and not line.endswith("\n"):
            raise OverLimit(f"has too long a line {number:,}: the limit is {MAX_LINE:,} characters")
        yield line


def _codec(encoding: str) -> str:
    try:
        b"\xff".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise BadFile(f"{encoding!r} is no known encoding, such as utf-8 or cp1251") from None
    name = codecs.lookup(encoding).name
    return f"{name}-le" if name in ("utf-16", "utf-32") else name  # as Windows writes them


def is_binary(head: bytes) -> bool:
    """A stray zero byte, or padding at the end, does not make text binary."""
    zeros = head.rstrip(b"\0").count(0)
    return head.startswith(b"%PDF-") or (zeros > 2 and read_bom(head)[0] is None)
