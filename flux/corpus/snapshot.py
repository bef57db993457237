"""A finished state of a corpus, in files that never change. It is all that readers see.

The posts of a shard are cut into parts, in the order of blog and date. A part is a file of
compressed records, and is named for what it holds. The shard's catalogue says where each post is,
and its account what the crawl has done. docs/internals/store.md has the design.
"""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Self

from zlib_ng import zlib_ng

from extract.model import Post
from flux.corpus.curation import CurationSummary
from flux.errors import DamagedCorpus
from flux.settings import Settings
from flux.store.database import connect_immutable
from flux.store.deposit_note import DepositNote
from flux.store.posts import unpack_post, with_verdict

log = logging.getLogger(__name__)

PUBLISHED = "published"
# What is computed from one part lies in one of these folders, under a name that begins with the
# part's and a dot. It is deleted with the part.
DERIVED = ("search", "cache")
_ALWAYS_READ = 1 << 20  # bytes, which take less than a millisecond


class StoredFile(NamedTuple):
    name: str  # in the folder `PUBLISHED`
    size: int
    checksum: int
    modified: int = 0  # when the file was last written, as the system tells it, in nanoseconds

    @classmethod
    def of(cls, path: Path) -> Self:
        checksum = 0
        with path.open("rb") as stream:
            while piece := stream.read(1 << 20):
                checksum = zlib_ng.crc32(piece, checksum)
        status = path.stat()
        return cls(path.name, status.st_size, checksum, status.st_mtime_ns)

    def is_whole(self, folder: Path, *, thorough: bool = False) -> bool:
        """Whether the file matches its checksum.

        A large file that nothing has written to is read only if `thorough`, so that opening a
        snapshot costs the same at any size. A process reads any other file only once.
        """
        try:
            status = (folder / self.name).stat()
        except FileNotFoundError:
            return False
        if status.st_size != self.size:
            return False
        if self.size > _ALWAYS_READ and status.st_mtime_ns == self.modified and not thorough:
            return True
        return self.checksum == _checksum(folder / self.name, status.st_ctime_ns)

    def renewed(self, folder: Path) -> Self:
        """For a whole file, whose time may have changed when the corpus was copied."""
        return self._replace(modified=(folder / self.name).stat().st_mtime_ns)


@lru_cache(maxsize=4096)
def _checksum(path: Path, touched: int) -> int:
    return StoredFile.of(path).checksum


class ShardFiles(NamedTuple):
    catalogue: StoredFile
    account: StoredFile


class Part(NamedTuple):
    """About a thousand posts. The name changes with any of them, or with any verdict."""

    name: str
    shard: int
    kept: int

    @property
    def file(self) -> str:
        return f"{self.name}.records"


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """Comes from `open_snapshot`, and is valid within its block. It can be sent to a task."""

    path: Path  # the corpus folder
    root: Path  # holds `PUBLISHED` and `DERIVED`; elsewhere for a deposit or a migrated copy
    number: int
    settings: Settings  # those that it was made with
    sources: tuple[str, ...]
    curation: CurationSummary
    shards: Mapping[int, ShardFiles]  # those that hold anything
    shard_count: int
    flux: str  # the version that wrote the outputs
    deposit: DepositNote | None = None  # if the corpus is one

    def posts(
        self, *, dropped: bool = False, has_blog: Callable[[str], bool] | None = None
    ) -> Iterator[Post]:
        """The kept posts, with the dropped ones on request. A blog's posts come together.

        Raises `DamagedCorpus`; for a garbled record only after all other posts have been given.
        """
        return self.posts_at(self._rows(dropped, has_blog))

    def posts_in(self, part: Part, *, dropped: bool = False) -> Iterator[Post]:
        query = "SELECT * FROM posts WHERE part = ? AND (? OR verdict IS NULL) ORDER BY offset"
        with self.catalogue(part.shard) as catalogue:
            rows = catalogue.execute(query, (part.name, dropped)).fetchall()
        return self.posts_at(rows)

    def get(self, identifier: str, shard: int | None = None) -> Post | None:
        """The post with this id, kept or dropped. Naming its shard spares a look into the rest."""
        shards = self.shards if shard is None else [shard]
        return next((post for n in shards for post in self.get_many([identifier], n)), None)

    def get_many(self, identifiers: Iterable[str], shard: int) -> Iterator[Post]:
        """The shard's posts with these ids, in the order given. An unknown id is passed over."""
        query = "SELECT * FROM posts WHERE id = ?"
        with self.catalogue(shard) as catalogue:
            rows = (row for each in identifiers for row in catalogue.execute(query, (each,)))
            yield from self.posts_at(rows)

    def parts(self) -> list[Part]:
        """The parts of all shards, in the order of `posts`."""
        return [part for shard in self.shards for part in self.parts_of(shard)]

    def parts_of(self, shard: int) -> list[Part]:
        with self.catalogue(shard) as catalogue:
            rows = catalogue.execute("SELECT name, kept FROM parts ORDER BY place")
            return [Part(name, shard, kept) for name, kept in rows]

    def derived(self, folder: str, part: Part, suffix: str) -> Path:
        """Where to keep what is computed from a part. Write it whole, and never change it."""
        assert folder in DERIVED
        return self.root / folder / f"{part.name}.{suffix}"

    @contextmanager
    def catalogue(self, shard: int) -> Iterator[sqlite3.Connection]:
        """The tables of flux/corpus/catalogue.py."""
        with self._open(self.shards[shard].catalogue) as database:
            yield database

    @contextmanager
    def account(self, shard: int) -> Iterator[sqlite3.Connection]:
        """The tables of flux/corpus/account.py."""
        with self._open(self.shards[shard].account) as database:
            yield database

    def _open(self, file: StoredFile) -> closing[sqlite3.Connection]:
        if not file.is_whole(self.root / PUBLISHED):
            raise DamagedCorpus(self.path, f"{PUBLISHED}/{file.name} is missing or damaged")
        return closing(connect_immutable(self.root / PUBLISHED / file.name))

    def _rows(self, dropped: bool, has_blog: Callable[[str], bool] | None) -> Iterator[sqlite3.Row]:
        query = "SELECT * FROM posts WHERE blog = ? AND (? OR verdict IS NULL) ORDER BY date, id"
        for shard in self.shards:
            with self.catalogue(shard) as catalogue:
                for (blog,) in catalogue.execute("SELECT DISTINCT blog FROM tallies ORDER BY 1"):
                    if has_blog is None or has_blog(blog):
                        yield from catalogue.execute(query, (blog, dropped))

    def posts_at(self, rows: Iterable[sqlite3.Row]) -> Iterator[Post]:
        """The posts of these rows of a catalogue."""
        lost = 0
        for name, of_part in groupby(rows, itemgetter("part")):
            path = self.root / PUBLISHED / f"{name}.records"
            if not (present := path.is_file()):
                log.warning("%s is missing.", path)
            with path.open("rb") if present else nullcontext() as stream:
                for row in of_part:
                    if stream is None:
                        lost += 1
                        continue
                    stream.seek(row["offset"])
                    try:
                        post = with_verdict(unpack_post(stream.read(row["length"])), row)
                    except ValueError:
                        log.warning("%s is damaged where it holds %s.", path, row["url"])
                        lost += 1
                    else:
                        yield post
        if lost:
            raise DamagedCorpus(self.path, f"{lost:,} of its posts cannot be read")
