"""Keep `tei/` in step with the kept posts of a shard.

A ledger beside the shard's posts lists each file that flux wrote, with what it was made from and
what validation found. Only files in the ledger are ever deleted. A file is entered before it is
written, so a killed run leaves none that the ledger does not know. Readers see only its summary,
which is replaced whole. The ledger also lists the parts whose files are all written, and a run
looks only at the others.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from flux.batches import batches
from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.tei_names import tei_path
from flux.editions import edition
from flux.files import atomic_write, delete_file, remove_drafts
from flux.store.database import connect
from flux.version import FLUX_VERSION
from tei.validate import validate
from tei.write import to_tei

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    stamp TEXT,  -- what it was made from; NULL until it is written
    fault TEXT   -- line and cause of its first fault; NULL if it is valid
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_id ON files (id);
CREATE INDEX IF NOT EXISTS faulty_files ON files (path) WHERE fault NOT NULL;
CREATE TABLE IF NOT EXISTS parts (
    name TEXT PRIMARY KEY,
    made_by TEXT,   -- the edition of the code that wrote its files; NULL until all are written
    first_id TEXT,
    ids TEXT        -- of its kept posts, in JSON
)
"""
_NOT_FINISHED = "name NOT IN (SELECT value FROM json_each(:finished))"
_BATCH_POSTS = 1000
_BATCH_BYTES = 4_000_000
_FAULTS_SHOWN = 100


@dataclass(frozen=True, slots=True)
class Validation:
    """What validation found when the files were written."""

    files: int = 0
    invalid: int = 0
    faults: tuple[str, ...] = ()  # the first hundred, as `path:line: cause`


class _File(NamedTuple):
    path: str
    id: str
    stamp: str
    document: bytes


def write_shard(snapshot: Snapshot, shard: int, *, thorough: bool = False) -> Counter[str]:
    """Write, rewrite and delete the shard's files as needed.

    Only a `thorough` run notices every file that someone else has deleted.
    Counts the files `written`, `unchanged` and `deleted`, and how many of all are `invalid`.
    """
    counts: Counter[str] = Counter()
    summary, parts = _summary_path(snapshot.path, shard), snapshot.parts_of(shard)
    with closing(connect(ledger_path(snapshot.path, shard), _SCHEMA)) as ledger:
        finished = set() if thorough else _finished_parts(ledger, snapshot, parts)
        _list_wanted(ledger, snapshot, shard, [p for p in parts if p.name not in finished])
        counts["deleted"] = _delete_outdated(ledger, snapshot.path, finished)
        _enter_parts(ledger, parts, finished)
        missing = _missing(ledger, snapshot, shard)
        for batch in batches(
            missing, _BATCH_POSTS, size=lambda file: len(file.document), full_at=_BATCH_BYTES
        ):
            _write(ledger, snapshot.path, batch)
            counts["written"] += len(batch)
        found = _summarise(ledger, parts, summary)
        with ledger:
            query = "UPDATE parts SET made_by = ? WHERE made_by IS NULL"
            ledger.execute(query, (_made_by(snapshot),))
    counts["unchanged"], counts["invalid"] = found.files - counts["written"], found.invalid
    return counts


def is_written(snapshot: Snapshot, shard: int) -> bool:
    """Whether `write_shard` has nothing to do."""
    parts, summary = snapshot.parts_of(shard), _read_summary(_summary_path(snapshot.path, shard))
    with closing(connect(ledger_path(snapshot.path, shard), _SCHEMA)) as ledger:
        entered = ledger.execute("SELECT count(*) FROM parts").fetchone()[0]
        finished = _finished_parts(ledger, snapshot, parts)
        return len(parts) == len(finished) == entered and summary == _totals(ledger, parts)


def validation_results(snapshot: Snapshot) -> Validation:
    """What validation found the last time that each shard's files were all written."""
    summaries = (_read_summary(_summary_path(snapshot.root, shard)) for shard in snapshot.shards)
    found = [summary for summary in summaries if summary]
    faults = [fault for each in found for fault in each.faults][:_FAULTS_SHOWN]
    return Validation(sum(v.files for v in found), sum(v.invalid for v in found), tuple(faults))


def ledger_path(corpus: Path, shard: int) -> Path:
    return corpus / "posts" / f"{shard:03}.tei"


def _summary_path(corpus: Path, shard: int) -> Path:
    return ledger_path(corpus, shard).with_suffix(".validation")


def _read_summary(path: Path) -> Validation | None:
    with suppress(FileNotFoundError, ValueError, TypeError):
        count, invalid, faults = json.loads(path.read_bytes())
        return Validation(count, invalid, tuple(faults))
    return None


def _summarise(ledger: Connection, parts: list[Part], path: Path) -> Validation:
    if (found := _totals(ledger, parts)) != _read_summary(path):
        with atomic_write(path, sync=False) as stream:
            stream.write(json.dumps(astuple(found)).encode())
    return found


def _totals(ledger: Connection, parts: list[Part]) -> Validation:
    invalid = ledger.execute("SELECT count(*) FROM files WHERE fault NOT NULL").fetchone()[0]
    query = "SELECT path || ':' || fault FROM files WHERE fault NOT NULL ORDER BY path LIMIT ?"
    faults = tuple(fault for (fault,) in ledger.execute(query, (_FAULTS_SHOWN,)))
    return Validation(sum(part.kept for part in parts), invalid, faults)


def _has_content(path: Path | str) -> bool:
    """A power cut can leave a file empty."""
    try:
        return os.stat(path).st_size > 0  # noqa: PTH116 (a Path costs more than the look-up)
    except FileNotFoundError:
        return False


def _made_by(snapshot: Snapshot) -> str:
    """The writer and the schema count, so that an upgrade of either reaches every file."""
    return edition(["tei"], values=[FLUX_VERSION, str(snapshot.settings.name)])


def _finished_parts(ledger: Connection, snapshot: Snapshot, parts: list[Part]) -> set[str]:
    """Those whose files are written. One of each is looked for, in case tei/ was deleted."""
    query = "SELECT name, path FROM parts LEFT JOIN files ON id = first_id WHERE made_by = ?"
    return {part.name for part in parts}.intersection(
        name
        for name, path in ledger.execute(query, (_made_by(snapshot),))
        if path is None or _has_content(f"{snapshot.path}/{path}")
    )


def _list_wanted(ledger: Connection, snapshot: Snapshot, shard: int, parts: list[Part]) -> None:
    """List these parts' kept posts in a temporary table, which moves to disk when it grows."""
    kept = """SELECT id, part, revision || ? FROM posts
        WHERE part = ? AND +verdict IS NULL ORDER BY offset"""
    made_by = f" {_made_by(snapshot)}"
    with ledger, snapshot.catalogue(shard) as catalogue:
        ledger.execute("CREATE TEMP TABLE wanted (id TEXT UNIQUE, part TEXT, stamp TEXT)")
        for part in parts:
            rows = catalogue.execute(kept, (made_by, part.name))
            ledger.executemany("INSERT INTO wanted VALUES (?, ?, ?)", rows)


def _delete_outdated(ledger: Connection, root: Path, finished: set[str]) -> int:
    """Delete the files of posts that are no longer kept, and what a killed run left unfinished."""
    outdated = "(stamp IS NULL OR id NOT IN (SELECT id FROM wanted))"
    if finished:
        outdated += f""" AND id IN (
            SELECT value FROM parts CROSS JOIN json_each(ids) WHERE {_NOT_FINISHED})"""
    values = {"finished": json.dumps(sorted(finished))}
    query = f"SELECT path, stamp FROM files WHERE {outdated} ORDER BY +path"
    swept = None
    for path, stamp in ledger.execute(query, values):
        if stamp is None and swept != (folder := (root / path).parent):
            remove_drafts(swept := folder)
        _delete(root / path)
    with ledger:
        return ledger.execute(f"DELETE FROM files WHERE {outdated}", values).rowcount


def _enter_parts(ledger: Connection, parts: list[Part], finished: set[str]) -> None:
    """Replace the parts that are not finished by those whose files are about to be written."""
    with ledger:
        values = {"finished": json.dumps(sorted(finished))}
        ledger.execute(f"DELETE FROM parts WHERE {_NOT_FINISHED}", values)
        ledger.execute(
            """INSERT INTO parts
            SELECT part, NULL, min(id), json_group_array(id) FROM wanted GROUP BY part"""
        )
        without_kept_posts = ((part.name,) for part in parts if not part.kept)
        ledger.executemany("INSERT OR IGNORE INTO parts (name) VALUES (?)", without_kept_posts)


def _delete(path: Path) -> None:
    delete_file(path)
    with suppress(OSError):  # unless the folder is now empty
        path.parent.rmdir()


def _missing(ledger: Connection, snapshot: Snapshot, shard: int) -> Iterator[_File]:
    """The files that are not there as they should be. The ledger may change between two of them."""
    query = """SELECT wanted.rowid, id, wanted.stamp, files.stamp, path
        FROM wanted LEFT JOIN files USING (id) WHERE wanted.rowid > ? ORDER BY 1 LIMIT ?"""
    last = 0
    while rows := ledger.execute(query, (last, _BATCH_POSTS)).fetchall():
        last = rows[-1][0]
        stamps = {
            identifier: wanted
            for _, identifier, wanted, stamp, path in rows
            if wanted != stamp or not _has_content(f"{snapshot.path}/{path}")
        }
        for post in snapshot.get_many(stamps, shard):
            document = to_tei(post, publisher=snapshot.settings.name)
            yield _File(tei_path(post), post.id or "", stamps[post.id], document)


def _write(ledger: Connection, root: Path, batch: list[_File]) -> None:
    with ledger:
        for file in batch:
            renamed = "FROM files WHERE id = ? AND path != ?"
            for (path,) in ledger.execute(f"SELECT path {renamed}", (file.id, file.path)):
                _delete(root / path)
            ledger.execute("DELETE FROM files WHERE id = ?", (file.id,))
            ledger.execute("INSERT INTO files (path, id) VALUES (?, ?)", (file.path, file.id))
    with ledger:
        for file in batch:
            with atomic_write(root / file.path, sync=False) as stream:
                stream.write(file.document)
            faults = validate(file.document)
            fault = f"{faults[0].line}: {faults[0].cause}" if faults else None
            ledger.execute(
                "UPDATE files SET stamp = ?, fault = ? WHERE path = ?",
                (file.stamp, fault, file.path),
            )
