"""What readers may know of a shard's crawl: a copy of its state, without the index of captures."""

import hashlib
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from extract.lists.notes import NOTES_FOLDER
from flux.corpus.snapshot import StoredFile
from flux.files import atomic_write
from flux.store.database import connect, connect_in_memory

_RECENT = 600  # seconds over which the rate is taken
_COPY = f"""
BEGIN;
CREATE TABLE seeds AS SELECT url, outcome, detail FROM state.seeds;
CREATE TABLE skips AS SELECT * FROM state.skips;
CREATE TABLE blogs AS SELECT * FROM state.blogs ORDER BY key;
CREATE TABLE traffic AS SELECT blog, count(*) AS requests, sum(size) AS size
    FROM state.captures WHERE url NOT LIKE '%/{NOTES_FOLDER}%' GROUP BY blog;
CREATE INDEX traffic_by_blog ON traffic (blog);
COMMIT
"""


def copy_account(state: Path, *, patience: float = 60) -> sqlite3.Connection:
    """The account as of the state's last checkpoint, in memory."""
    connect(state, patience=patience).close()  # which raises if it is missing
    account = connect_in_memory(patience=patience)
    try:
        account.execute("ATTACH ? AS state", (str(state),))
        account.executescript(f"{_COPY}; DETACH state")
    except BaseException:
        account.close()
        raise
    return account


def write_account(state: Path, shard: int, folder: Path) -> StoredFile:
    """Write a shard's account into `folder`. An unchanged account keeps its file."""
    with closing(copy_account(state)) as account:
        content = account.serialize()
    path = folder / f"{shard:03}-{hashlib.blake2b(content, digest_size=10).hexdigest()}.account"
    if not path.exists() or path.read_bytes() != content:
        with atomic_write(path) as stream:
            stream.write(content)
    return StoredFile.of(path)


def recent_requests(state: Path, *, patience: float = 60) -> tuple[int, float | None]:
    """How many responses have come of late, and when the first of them did."""
    with closing(connect(state, patience=patience)) as database:
        query = "SELECT count(*), min(time) FROM captures WHERE time > ?"
        count, first = database.execute(query, (time.time() - _RECENT,)).fetchone()
    return count, first
