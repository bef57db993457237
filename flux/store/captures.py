"""The WARC files of one shard, and the index of the responses in them.

Records are written at once, the index only at each checkpoint. What a killed run wrote after its
last checkpoint is indexed when the shard is next opened, so no response is fetched twice.
"""

import logging
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from zlib_ng import zlib_ng

from detect.address import split
from detect.urls import blog_key
from flux.files import delete_file
from flux.responses.capture import Capture
from flux.responses.status import redirect_target
from flux.warc.reader import DamagedRecord, read_capture_at
from flux.warc.recovery import whole_members
from flux.warc.writer import blank_record, is_blank, response_record

log = logging.getLogger(__name__)

MAX_FILE_SIZE = 1 << 30

SCHEMA = """
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, indexed INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    blog TEXT,  -- its key; NULL for what belongs to no blog
    method TEXT NOT NULL,
    url TEXT NOT NULL,
    status INTEGER NOT NULL,
    time REAL NOT NULL,
    size INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    file TEXT NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS captures_by_url ON captures (url);
CREATE INDEX IF NOT EXISTS captures_by_blog ON captures (blog, time)
"""
_ENTRY = "SELECT id, url, status, time, file, offset, length FROM captures"


class CaptureEntry(NamedTuple):
    """A row of the index: where in the WARC files a response is."""

    id: int
    url: str
    status: int
    time: float
    file: str  # relative to the corpus
    offset: int
    length: int

    @property
    def place(self) -> str:
        return f"{self.file}#offset={self.offset}"


def is_site_file(url: str) -> bool:
    """Whether the response speaks for all blogs on its host."""
    return split(url).segments in (("robots.txt",), (".well-known", "tdmrep.json"))


def entries_of_file(
    database: Connection, file: str, *, ending_after: int = 0
) -> list[tuple[str | None, CaptureEntry]]:
    """Each indexed response of a WARC file, after its blog's key."""
    query = f"{_ENTRY.replace('SELECT', 'SELECT blog,')} WHERE file = ? AND offset + length > ?"
    return [
        (row[0], CaptureEntry(*row[1:])) for row in database.execute(query, (file, ending_after))
    ]


class CaptureStore:
    def __init__(
        self, database: Connection, corpus: Path, folder: str, *, owned: bool = True
    ) -> None:
        self._database = database
        self._corpus = corpus
        self._folder = folder
        self._stream: FileIO | None = None
        self._file = ""
        if owned:  # else it only reads, and the owner may be writing
            self._recover()

    def add(self, capture: Capture) -> None:
        record = response_record(capture)
        stream = self._writable()
        offset = stream.tell()
        try:
            written = 0
            while written < len(record):
                written += stream.write(record[written:])
            self._index(capture, self._file, offset, len(record))
        except BaseException:  # a full disk or Ctrl-C must not leave half a record
            stream.truncate(offset)
            stream.seek(offset)
            raise

    def read(self, entry: CaptureEntry) -> Capture:
        """The response at an entry of the index. Raises `DamagedRecord`."""
        try:
            capture = read_capture_at(self._corpus / entry.file, entry.offset)
        except FileNotFoundError:
            raise DamagedRecord(f"{self._corpus / entry.file} is missing.") from None
        end = entry.offset + entry.length
        if capture.truncated == "unspecified" and self._size(entry.file) < end:
            raise DamagedRecord(f"{self._corpus / entry.file} ends within a record.")
        return capture

    def unpack(self, entry: CaptureEntry) -> bytes:
        """The bytes of a record, checked but not parsed. Raises `DamagedRecord`."""
        try:
            with FileIO(f"{self._corpus}/{entry.file}") as stream:
                stream.seek(entry.offset)
                return zlib_ng.decompress(stream.read(entry.length), 31)
        except (FileNotFoundError, zlib_ng.error):  # type: ignore[misc]
            raise DamagedRecord(f"{self._corpus / entry.place} cannot be read.") from None

    def latest(
        self, url: str, *, method: str = "GET", after: int = 0, filed: bool = False
    ) -> CaptureEntry | None:
        """The newest response to a request: with an id above `after`, and if `filed`, a blog's."""
        query = f"""{_ENTRY} WHERE url = ? AND method = ? AND id > ? AND (blog NOT NULL OR NOT ?)
            ORDER BY time DESC, id DESC"""
        row = self._database.execute(query, (url, method, after, filed)).fetchone()
        return CaptureEntry(*row) if row else None

    def superseded(self, file: str) -> list[CaptureEntry]:
        """The responses in a WARC file whose URL has since given a page again."""
        query = f"""{_ENTRY} AS older WHERE file = ? AND status = 200 AND EXISTS (
            SELECT 1 FROM captures WHERE url = older.url AND method = 'GET' AND status = 200
            AND (time, id) > (older.time, older.id))"""
        return [CaptureEntry(*row) for row in self._database.execute(query, (file,))]

    def page_at(self, url: str) -> Capture | None:
        """The newest successful response for `url`, past any archived redirects."""
        query = f"{_ENTRY} WHERE url = ? AND method = 'GET' AND status < 500 ORDER BY time DESC"
        for _ in range(5):
            if not (row := self._database.execute(query, (url,)).fetchone()):
                return None
            capture = self.read(CaptureEntry(*row))
            if not (url := redirect_target(capture) or ""):
                return capture if capture.status == 200 else None
        return None

    def holds(self, capture: Capture) -> bool:
        """Whether the archive has an undamaged copy of this response."""
        values = (capture.url, capture.time.timestamp(), zlib.crc32(capture.body))
        return self._is_readable("(?, ?, ?)", values)

    def has_twin(self, damaged: CaptureEntry) -> bool:
        """Whether the same response has been added once more, and is whole."""
        same = "(SELECT url, time, checksum FROM captures WHERE id = ?)"
        return self._is_readable(same, (damaged.id,))

    def _is_readable(self, response: str, values: tuple[object, ...]) -> bool:
        query = f"{_ENTRY} WHERE (url, time, checksum) = {response}"
        for row in self._database.execute(query, values).fetchall():
            with suppress(DamagedRecord):
                if not is_blank(self.unpack(CaptureEntry(*row))):
                    return True
        return False

    def of_blog(self, key: str) -> Iterator[CaptureEntry]:
        """A blog's responses to GET, oldest first."""
        query = f"{_ENTRY} WHERE blog = ? AND method = 'GET' ORDER BY time, id"
        return (CaptureEntry(*row) for row in self._database.execute(query, (key,)))

    def between(self, key: str, after: int, last: int) -> list[CaptureEntry]:
        """A blog's successful responses to GET, with ids above `after` and up to `last`."""
        query = f"""{_ENTRY} WHERE blog = ? AND id > ? AND id <= ?
            AND method = 'GET' AND status = 200 ORDER BY id"""
        return [CaptureEntry(*row) for row in self._database.execute(query, (key, after, last))]

    def damaged(self, key: str) -> list[CaptureEntry]:
        """Those of a blog's responses that cannot be read."""
        found = []
        for entry in self.of_blog(key):
            try:
                self.unpack(entry)  # which also finds a wrong checksum
                self.read(entry)
            except DamagedRecord:
                found.append(entry)
        return found

    def cut_off(self) -> list[tuple[str | None, CaptureEntry]]:
        """The responses beyond the end of their files, as `entries_of_file`. It reads no record."""
        return [
            found
            for file, indexed in self._indexed().items()
            if (size := self._size(file)) < indexed
            for found in entries_of_file(self._database, file, ending_after=size)
        ]

    def unclaimed(self) -> Iterator[CaptureEntry]:
        """The responses that belong to no blog: robots.txt, and what detection asked for."""
        return (
            CaptureEntry(*row) for row in self._database.execute(f"{_ENTRY} WHERE blog IS NULL")
        )

    def claim(self, entry: CaptureEntry, key: str) -> bool:
        """File a response under a blog. Returns False if it is already another's."""
        query = "UPDATE captures SET blog = ?1 WHERE id = ?2 AND ifnull(blog, ?1) = ?1"
        return bool(self._database.execute(query, (key, entry.id)).rowcount)

    def last_id(self) -> int:
        return int(self._database.execute("SELECT max(id) FROM captures").fetchone()[0] or 0)

    def counts_after(self, since: int) -> list[tuple[str, int, int]]:
        """Of the responses with ids above `since`: each blog's key, count and last id."""
        query = """SELECT blog, count(*), max(id) FROM captures NOT INDEXED
            WHERE id > ? AND blog NOT NULL GROUP BY blog"""
        return [(row[0], row[1], row[2]) for row in self._database.execute(query, (since,))]

    def last_time(self) -> float:
        row = self._database.execute("SELECT time FROM captures ORDER BY id DESC").fetchone()
        return float(row[0]) if row else 0

    def time_after(self, since: int, key: str) -> float | None:
        """When the first of a blog's responses with an id above `since` came."""
        query = "SELECT min(time) FROM captures WHERE blog = ? AND id > ?"
        time: float | None = self._database.execute(query, (key, since)).fetchone()[0]
        return time

    def stamp(self, key: str) -> str:
        """A value that changes whenever a blog's responses do."""
        query = "SELECT count(*) || ':' || ifnull(max(id), 0) FROM captures WHERE blog = ?"
        return str(self._database.execute(query, (key,)).fetchone()[0])

    def erase(self, entries: Iterable[CaptureEntry]) -> None:
        """Overwrite records where they are. Safe to repeat after a kill."""
        for entry in entries:
            if self._size(entry.file) > entry.offset:  # also if the file ends within the record
                with (self._corpus / entry.file).open("r+b") as stream:
                    stream.seek(entry.offset)
                    stream.write(blank_record(entry.length))
                    stream.flush()
                    os.fsync(stream.fileno())
            self._database.execute("DELETE FROM captures WHERE id = ?", (entry.id,))

    def sync(self) -> None:
        """Flush the WARC file before each commit, so that the index never points beyond its end."""
        if self._stream:
            os.fsync(self._stream.fileno())

    def close(self) -> None:
        if self._stream:
            empty = not self._stream.tell()
            self._stream.close()
            self._stream = None
            if empty:
                delete_file(self._corpus / self._file)

    def _index(self, capture: Capture, file: str, offset: int, length: int) -> None:
        blog = capture.blog and blog_key(capture.blog)
        response = (capture.method, capture.url, capture.status, capture.time.timestamp())
        body = (len(capture.body), zlib.crc32(capture.body))
        self._database.execute(
            "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (blog, *response, *body, file, offset, length),
        )
        self._database.execute("REPLACE INTO files VALUES (?, ?)", (file, offset + length))

    def _indexed(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT name, indexed FROM files"))

    def _size(self, file: str) -> int:
        path = self._corpus / file
        return path.stat().st_size if path.exists() else 0

    def _writable(self) -> FileIO:
        if self._stream and self._stream.tell() < MAX_FILE_SIZE:
            return self._stream
        self.sync()
        self.close()
        indexed = self._indexed()
        self._file = max(indexed, default="")
        if not self._file or not self._size(self._file) == indexed[self._file] < MAX_FILE_SIZE:
            self._file = f"{self._folder}/{len(indexed) + 1:04}.warc.gz"
        (self._corpus / self._folder).mkdir(parents=True, exist_ok=True)
        self._stream = FileIO(self._corpus / self._file, "a")
        return self._stream

    def _recover(self) -> None:
        indexed = self._indexed()
        for path in sorted((self._corpus / self._folder).glob("[0-9]*.warc.gz")):
            file = f"{self._folder}/{path.name}"
            if path.stat().st_size > indexed.get(file, 0):
                self._index_tail(file, indexed.get(file, 0))
            if not path.stat().st_size and file not in indexed:
                delete_file(path)

    def _index_tail(self, file: str, end: int) -> None:
        """Index the whole records from `end` on, and cut off the half one that may follow."""
        path = self._corpus / file
        for offset, length in whole_members(path, end):
            try:
                self._index(read_capture_at(path, offset), file, offset, length)
            except DamagedRecord as error:
                log.debug("%s", error)
            end = offset + length
        os.truncate(path, end)
        if end:  # the last record may be a blank one
            self._database.execute("REPLACE INTO files VALUES (?, ?)", (file, end))
