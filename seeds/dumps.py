"""Every absolute URL in files of any text format, streamed."""

import html
import logging
import re
import shutil
import tarfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from detect.limits import Expansion, require_shallow
from seeds.batch import Batch, Position
from seeds.failures import BadFile
from seeds.rows import is_one_url
from seeds.text_reader import TextReader
from seeds.typed_urls import MAX_LENGTH
from seeds.unpacking import Source, name_of, open_source, unpack
from seeds.zip_files import BoundedZip

log = logging.getLogger(__name__)

# Given a file's first bytes and its content: the texts in it, or None if it is no web archive.
ArchiveReader = Callable[[bytes, IO[bytes]], Iterator[str] | None]

_CHUNK = 1 << 18
_BATCH = 20_000
_OPAQUE = {
    b"%PDF-": "PDF", b"7z\xbc\xaf": "7z", b"Rar!\x1a": "RAR", b"PAR1\x15": "Parquet",
    b"SQLite format 3\0": "SQLite", b"\xd0\xcf\x11\xe0": "old Office",
}  # fmt: skip
_INNER = r"""[^\s<>"'`\\^{}|\x00-\x1f\x7f“”„‘’«»…，。、；（）「」\ufffd]"""
_URL = re.compile(
    r"""(?=[hHwW/])(?:(?i:https?://|(?<![\w./@-])www\.(?=\w+[\w-]*\.\w))|(?<==["'])//(?=\w))"""
    rf"(?:{_INNER}++|(?<=\w)'(?=\w))++"
)
_NEEDS_CARE = re.compile(r"[&,;()\[\]]|[.:!?*]$")
_ESCAPE = re.compile(r"\\+(?:/|u00(2[fF6]|3[dD]))")  # as JSON writes / & =
_ENTITY = re.compile(r"&(?:amp;)*(?:amp|quot|apos|lt|gt|nbsp|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_BREAK = re.compile(r"""(?s:.*)(="|(?<!=)"|[\s<>]|[,;'|(\[](?=https?://))""")
_NEXT_URL = re.compile(r"[,;()\[\]](?=https?://|www\.)")
_FIELD_END = re.compile(r";|,(?!_)")


def find_urls(text: str) -> Iterator[str]:
    """The URLs in prose, markup, SQL or JSON, without their escapes and surroundings."""
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1] or "2f", 16)), text)
    for found in _URL.finditer(text):
        url = found[0]
        if url[0] not in "hH":
            url = f"http://{url.removeprefix('//')}"
        if not _NEEDS_CARE.search(url):
            yield url
        else:
            around = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
            yield from _tidy(url, delimited=around in ('""', "''", '"\\', "<>"))


def _tidy(url: str, *, delimited: bool) -> Iterator[str]:
    # Only entities with their semicolon: html.unescape would make a sign of `&copy=1`.
    plain = _ENTITY.sub(lambda found: html.unescape(re.sub("(amp;)+(?=.)", "", found[0])), url)
    if plain != url and not _URL.fullmatch(plain):  # escaped markup follows the URL
        yield from find_urls(plain)
    elif delimited and not _NEXT_URL.search(plain):
        yield plain
    else:
        first, *others = _NEXT_URL.split(plain)
        if not (first := _without_surroundings(first)).endswith("://"):
            yield first
        for other in others:
            yield from find_urls(other)


def _without_surroundings(url: str) -> str:
    """Cut at a bracket that the URL did not open, at a table's next field, and before a stop."""
    depth = 0
    for bracket in re.finditer(r"[()\[\]]", url):
        if (depth := depth + (1 if bracket[0] in "([" else -1)) < 0:
            url = url[: bracket.start()]
            break
    url = url.partition("[/")[0].rstrip(".,;:!?*([")  # [/url] closes a forum's link
    return url if is_one_url(url) else _FIELD_END.split(url, maxsplit=1)[0]


def read_dump(
    source: Source, read_archive: ArchiveReader, encoding: str | None = None
) -> Iterator[str]:
    """Raises `BadFile`, after the URLs that lie before the damage."""
    reader, expansion = TextReader(name_of(source), encoding), Expansion()
    with open_source(source, expansion) as (head, stream):
        try:
            for text in _texts(head, stream, read_archive, reader, expansion, 0):
                yield from find_urls(text)
        except (BadFile, tarfile.TarError, RuntimeError) as error:  # the last: an encrypted zip
            raise BadFile(f"{name_of(source)}: {error}") from error


def _texts(
    head: bytes,
    stream: IO[bytes],
    read_archive: ArchiveReader,
    reader: TextReader,
    expansion: Expansion,
    depth: int,
) -> Iterator[str]:
    if (texts := read_archive(head, stream)) is not None:
        yield from texts
    elif head.startswith(b"PK\x03\x04") or head[257:262] == b"ustar":
        require_shallow(depth + 1)
        for member, counted in _members(head, stream, expansion):
            yield from _texts(*unpack(member, counted), read_archive, reader, counted, depth + 1)
    elif kind := next((kind for magic, kind in _OPAQUE.items() if head.startswith(magic)), None):
        if not depth:
            raise BadFile(f"{kind} files cannot be searched: unpack it, or export it as text")
        log.warning("A %s file within an archive is not searched.", kind)
    else:
        yield from _chunks(reader.pieces(head, stream, _CHUNK))


def _members(
    head: bytes, stream: IO[bytes], expansion: Expansion
) -> Iterator[tuple[IO[bytes], Expansion]]:
    """Each with the count that it adds to. In a plain tar file, each is a file of its own."""
    if head.startswith(b"PK\x03\x04"):
        with TemporaryFile() as copy:  # a zip file's directory is at its end
            shutil.copyfileobj(stream, copy)
            archive = BoundedZip(copy, expansion)
            yield from ((archive.open(member), expansion) for member in archive.infolist())
    else:
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in filter(None, (tar.extractfile(item) for item in tar if item.isfile())):
                yield member, expansion if expansion.unpacked else Expansion()


def _chunks(pieces: Iterator[str]) -> Iterator[str]:
    """Pieces that end between URLs. One line of a dump can be as long as the file."""
    rest = ""
    for piece in pieces:
        rest += piece
        if gap := _BREAK.match(rest, max(len(rest) - 2 * MAX_LENGTH, 0)):
            yield rest[: gap.end()]
            rest = rest[gap.start(1) :]  # the next URL's opening quotation mark, perhaps
        elif len(rest) > 2 * MAX_LENGTH:
            yield rest[:-MAX_LENGTH]
            rest = rest[-MAX_LENGTH:]
    yield rest


@dataclass(frozen=True, slots=True)
class Dumps:
    """A damaged file costs only its own rest, and is the error that ends the harvest."""

    sources: Sequence[Source]
    read_archive: ArchiveReader
    encoding: str | None = None

    def __call__(self, position: Position) -> Iterator[Batch]:
        faults: list[str] = position.get("faults", [])
        done = position.get("urls", 0)  # compressed files cannot seek, so these are read again
        for number in range(position.get("file", 0), len(self.sources)):
            urls: list[str] = []
            try:
                found = read_dump(self.sources[number], self.read_archive, self.encoding)
                for url in islice(found, done, None):
                    urls.append(url)
                    if len(urls) == _BATCH:
                        done += _BATCH
                        yield Batch(urls, {"file": number, "urls": done, "faults": faults})
                        urls = []
            except BadFile as error:
                faults = [*faults, str(error)]
            done = 0
            yield Batch(urls, {"file": number + 1, "faults": faults})
        if faults:
            raise BadFile("; ".join(faults))
