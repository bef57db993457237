"""Finds the archive files that the user's arguments stand for: files, folders, URLs and lists."""

import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO
from urllib.parse import urljoin

from detect.limits import OverLimit
from flux.errors import UsageError
from flux.files import atomic_write
from flux.warc.reader import is_archive, is_url, starts_archive
from seeds.failures import SeedError
from seeds.text_reader import TextReader
from seeds.unpacking import unpack

if TYPE_CHECKING:
    from flux.net.pauses import Pauses

COMMON_CRAWL = "https://data.commoncrawl.org/"

_ARCHIVE_NAME = re.compile(r"\.(?:w?arc(?:\.gz)?|wacz)$", re.IGNORECASE)
_LIST_NAME = re.compile(r"(?:paths|\.txt|\.list)(?:\.gz)?$", re.IGNORECASE)
_CRAWL_ROOT = re.compile(r"(?:crawl-data|crawl-00\d|parse-output)/")


def find_archives(
    sources: Iterable[str | os.PathLike[str]],
    *,
    endpoint: str | None = None,
    allow_private: bool = False,
    encoding: str | None = None,
) -> list[str | bytes]:
    """Absolute paths and URLs, each once; for an archive on standard input, its first bytes."""
    if endpoint and not is_url(endpoint):
        raise UsageError(f"--endpoint must be an http or https URL, not {endpoint}.")
    found: list[str | bytes] = []
    for source in (os.fspath(source) for source in sources):
        if source == "-":
            found += _standard_input(endpoint, encoding)
        elif is_url(source):
            found += _remote(source, endpoint, allow_private, encoding)
        else:
            found += _local(Path(source), endpoint, encoding)
    if not found:
        raise UsageError("Name at least one WARC or ARC file.")
    return list(dict.fromkeys(found))


def archives_below(folder: Path) -> list[Path]:
    """The WARC, ARC and WACZ files in a folder, at any depth."""
    named = {*folder.rglob("*[aA][rR][cC]*"), *folder.rglob("*.[wW][aA][cC][zZ]")}
    return [path for path in sorted(named) if path.is_file() and _counts_as_archive(path)]


def _counts_as_archive(path: Path) -> bool:
    """The name is enough, so that a damaged file is reported and not passed over."""
    return bool(_ARCHIVE_NAME.search(path.name)) or is_archive(path)


def as_file(archive: str | bytes, spool: Path) -> str:
    """A path or URL that any worker can open. Standard input is saved in `spool` for that."""
    if isinstance(archive, str):
        return archive
    path = spool / "stdin.warc"
    with atomic_write(path) as stream:
        stream.write(archive)
        shutil.copyfileobj(sys.stdin.buffer, stream)
    return str(path)


def open_archive(source: str, *, allow_private: bool, pauses: "Pauses | None" = None) -> BinaryIO:
    """A file or an http(s) URL as a stream."""
    if is_url(source):
        from flux.net.download import open_remote  # HTTP takes long to import

        return open_remote(source, allow_private=allow_private, pauses=pauses)
    if not Path(source).exists():
        raise UsageError(f"{source} does not exist.")
    return Path(source).open("rb")


def _local(path: Path, endpoint: str | None, encoding: str | None) -> list[str]:
    if path.is_dir():
        files = archives_below(path)
        if not files:
            raise UsageError(f"{path} is a folder without WARC or ARC files.")
        return [str(file.resolve()) for file in files]
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if _counts_as_archive(path):
        return [str(path.resolve())]
    with path.open("rb") as stream:
        entries = _entries(stream, str(path), encoding)
    return [_locate(entry, path.resolve().parent, endpoint) for entry in entries]


def _remote(url: str, endpoint: str | None, allow_private: bool, encoding: str | None) -> list[str]:
    if not _LIST_NAME.search(url.partition("?")[0]):
        return [url]
    with open_archive(url, allow_private=allow_private) as stream:
        entries = _entries(stream, url, encoding)
    # Common Crawl's lists give paths from the root of its data, and not from the list's folder.
    root = _CRAWL_ROOT.search(url)
    crawls = url[: root.start()] if root else urljoin(url, "/")
    found = [
        urljoin(_folder(endpoint) or (crawls if _CRAWL_ROOT.match(entry) else url), entry)
        for entry in entries
    ]
    stray = next((entry for entry in found if not is_url(entry)), None)
    if stray:
        raise UsageError(f"{url} lists {stray}, which is no http or https URL.")
    return found


def _standard_input(endpoint: str | None, encoding: str | None) -> list[str | bytes]:
    start = sys.stdin.buffer.read(4096)
    if starts_archive(start):
        return [start]
    entries = _entries(BytesIO(start + sys.stdin.buffer.read()), "standard input", encoding)
    return [_locate(entry, Path.cwd(), endpoint) for entry in entries]


def _entries(stream: IO[bytes], name: str, encoding: str | None) -> list[str]:
    """The lines of a list of archives."""
    try:
        head, content = unpack(stream)
        reader = TextReader(name, encoding)
        lines = [] if reader.is_binary(head) else [line.strip() for line in reader.lines(content)]
    except (SeedError, EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise UsageError(f"Cannot read {name}: {error}") from None
    except OverLimit as error:
        raise UsageError(f"{name} {error}.") from None
    entries = [line.strip('"') for line in lines if line and not line.startswith("#")]
    if not any(_ARCHIVE_NAME.search(entry.partition("?")[0]) for entry in entries):
        raise UsageError(f"{name} is neither a WARC or ARC file nor a list of such files.")
    return entries


def _locate(entry: str, folder: Path, endpoint: str | None) -> str:
    """Where a line of a local list leads. A copy on this machine is preferred."""
    if is_url(entry):
        return entry
    if endpoint and not Path(entry).is_absolute():
        return urljoin(_folder(endpoint), entry)
    in_crawl = _CRAWL_ROOT.match(entry)
    for start in (folder, *(folder.parents if in_crawl else ()), Path.cwd()):
        if os.path.exists(start / entry):  # noqa: PTH110 - Path's raises for a name too long
            return str((start / entry).resolve())
    return COMMON_CRAWL + entry if in_crawl else str(folder / entry)


def _folder(endpoint: str | None) -> str:
    return endpoint.rstrip("/") + "/" if endpoint else ""
