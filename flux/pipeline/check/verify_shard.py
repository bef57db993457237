"""Holding a shard's WARC files, state and posts against each other, and against the snapshot."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from flux.corpus.snapshot import Snapshot
from flux.errors import DamagedCorpus
from flux.pipeline.check.findings import Finding
from flux.store.captures import CaptureEntry, entries_of_file
from flux.store.database import connect, database_fault
from flux.store.folder import FORMAT, CorpusFolder
from flux.store.posts import PostStore, unpack_post
from flux.store.state import State
from flux.warc.recovery import whole_members
from flux.warc.writer import is_blank

_SMALLEST_RECORD = 250  # bytes; no response fits in less
_FETCH_AGAIN = (
    "Run flux update to fetch it again, or give flux build the archive that it came from. "
    "If neither has it, give it up with flux check --repair --discard."
)


class Stretch(NamedTuple):
    file: str
    offset: int
    length: int


@dataclass(slots=True)
class ShardHealth:
    number: int
    state_fault: str | None = None
    posts_fault: str | None = None
    damaged: list[tuple[str | None, CaptureEntry]] = field(default_factory=list)  # by blog's key
    rubble: list[Stretch] = field(default_factory=list)  # neither a record nor in the index
    marked: set[str] = field(default_factory=set)  # keys of blogs that wait to be fetched again
    unerased: bool = False

    def findings(self, corpus: CorpusFolder) -> Iterator[Finding]:
        state = f"state/{self.number:03}.sqlite"
        if self.state_fault:
            yield Finding(state, self.state_fault)
        if self.posts_fault:
            yield Finding(f"posts/{self.number:03}.sqlite", self.posts_fault)
        if self.unerased and not self.damaged:
            yield Finding(state, "lists a removal that has not been carried out")
        unmarked = {entry.file for key, entry in self.damaged if key not in self.marked}
        places: list[CaptureEntry | Stretch] = [*(entry for _, entry in self.damaged), *self.rubble]
        for file, count in sorted(Counter(place.file for place in places).items()):
            first = min(place.offset for place in places if place.file == file)
            fault = f"has damaged records ({count:,}), from offset {first} on"
            if not (corpus.path / file).exists():
                fault = f"is missing, with its records ({count:,})"
            is_noted = file not in unmarked and all(each.file != file for each in self.rubble)
            yield Finding(file, fault, _FETCH_AGAIN) if is_noted else Finding(file, fault)
        if lacking := self.marked - {key for key, _ in self.damaged}:
            fault = f"may lack records of {min(lacking)}" + " and other blogs" * (len(lacking) > 1)
            yield Finding(f"warc/{self.number:03}", fault, _FETCH_AGAIN)


def verify_shard(corpus: CorpusFolder, snapshot: Snapshot | None, number: int) -> ShardHealth:
    """Check a shard's state, archive and posts. An interrupted run's backlog is no damage."""
    health = ShardHealth(number)
    if snapshot and number not in snapshot.shards:
        snapshot = None
    if not (snapshot or corpus.has_data(number) or corpus.has_state(number)):
        return health
    health.state_fault = database_fault(corpus.state_path(number))
    if not health.state_fault:
        try:
            with closing(connect(corpus.state_path(number))) as state:
                _verify_archive(corpus, state, health)
                health.state_fault = health.state_fault or _state_fault(state, snapshot, number)
                query = "SELECT owner FROM skips JOIN blogs ON key = owner WHERE skips.reason = ?"
                health.marked = {row[0] for row in state.execute(query, ("damaged",))}
                health.unerased = bool(State(state).unerased())
        except (sqlite3.DatabaseError, zlib.error, TypeError):
            health.state_fault = "is corrupt"
    if health.state_fault:  # so its index is no measure of the WARC files
        health = ShardHealth(number, health.state_fault)
        _verify_archive(corpus, None, health)
    if corpus.format == FORMAT:  # a migration replaces an older database
        health.posts_fault = _posts_fault(corpus, snapshot, number)
    return health


def _verify_archive(
    corpus: CorpusFolder, state: sqlite3.Connection | None, health: ShardHealth
) -> None:
    folder = f"warc/{health.number:03}"
    ends = dict(state.execute("SELECT name, indexed FROM files")) if state else {}
    present = {f"{folder}/{path.name}" for path in (corpus.path / folder).glob("[0-9]*.warc.gz")}
    is_running = corpus.is_unfinished()
    for file in sorted(present | ends.keys()):
        path = corpus.path / file
        records, blanks = _members(path)
        entries = entries_of_file(state, file) if state else []
        indexed = {(entry.offset, entry.length) for _, entry in entries}
        sound = records | blanks if is_running else records
        health.damaged += [(key, e) for key, e in entries if (e.offset, e.length) not in sound]
        size = path.stat().st_size if path.exists() else 0
        if is_running:  # the next run indexes what follows, and cuts off half a record
            size = min(size, ends.get(file, 0)) if state else max(map(sum, sound), default=0)
        if state and any(offset < size for offset, _ in records - indexed):
            health.state_fault = f"does not know all records of {file}"
        end = 0
        for offset, length in [*sorted(records | blanks | indexed), (size, 0)]:
            if (gap := min(offset, size) - end) >= (_SMALLEST_RECORD if length else 1):
                health.rubble.append(Stretch(file, end, gap))
            end = max(end, offset + length)


def _members(path: Path) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """Offset and length of the intact responses, and of the records that were blanked."""
    records: set[tuple[int, int]] = set()
    blanks: set[tuple[int, int]] = set()
    with suppress(FileNotFoundError), path.open("rb") as stream:
        for offset, length in whole_members(path):
            stream.seek(offset)
            (blanks if is_blank(stream.read(64)) else records).add((offset, length))
    return records, blanks


def _state_fault(state: sqlite3.Connection, snapshot: Snapshot | None, number: int) -> str | None:
    for (memory,) in state.execute("SELECT memory FROM memories"):
        zlib.decompress(memory)
    state.execute("SELECT * FROM seeds").fetchall()  # which raises if a text is garbled
    state.execute("SELECT * FROM skips").fetchall()
    known = {blog.key for blog in State(state).blogs()}
    wanted = {row[0] for row in state.execute("SELECT DISTINCT blog FROM captures") if row[0]}
    if snapshot:
        with suppress(DamagedCorpus), snapshot.account(number) as account:
            wanted.update(row[0] for row in account.execute("SELECT key FROM blogs"))
    return f"lacks the blog {min(wanted - known)}" if wanted - known else None


def _posts_fault(corpus: CorpusFolder, snapshot: Snapshot | None, number: int) -> str | None:
    published = None
    if snapshot:
        with suppress(DamagedCorpus), snapshot.catalogue(number) as catalogue:
            published = {row[0] for row in catalogue.execute("SELECT id FROM posts")}
    if not (published or corpus.has_posts(number)):
        return None
    if fault := database_fault(corpus.posts_path(number)):
        return fault
    try:
        with PostStore(corpus.posts_path(number)) as store:
            stored = {row["id"] for row in store.verdicts()}
            for identifier in stored:
                unpack_post(store.packed(identifier))
    except (sqlite3.DatabaseError, ValueError):
        return "holds a garbled post"
    if published is not None and stored != published and not corpus.is_unfinished():
        return "holds other posts than the snapshot"
    return None
