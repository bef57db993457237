"""The one way in which flux opens SQLite."""

import sqlite3
from contextlib import closing
from pathlib import Path

from flux.files import draft_of


def connect(path: Path, schema: str | None = None, *, patience: float = 60) -> sqlite3.Connection:
    """Open `path` for writing and apply `schema`; without a schema, open it read-only.

    Databases keep SQLite's rollback journal. A write-ahead log needs memory that all users of a
    file share, which the machines of a cluster do not have.
    """
    if schema is None:
        # Not mode=ro: a reader must be able to roll back what a killed writer left.
        database = sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=patience)
        database.execute("PRAGMA query_only = ON")
    else:
        if is_new := not path.exists():  # no reader may find a file without its tables
            with draft_of(path) as draft, closing(sqlite3.connect(draft)) as new:
                new.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {schema}; COMMIT")
        database = sqlite3.connect(path, timeout=patience)
        database.execute("PRAGMA secure_delete = ON")  # removed texts must not linger in the file
        if not is_new:
            database.executescript(f"BEGIN; {schema}; COMMIT")
    database.row_factory = sqlite3.Row
    return database


def connect_immutable(path: Path) -> sqlite3.Connection:
    """Open a database that never changes. That takes no lock, and needs no right to write."""
    database = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    database.row_factory = sqlite3.Row
    return database


def is_corruption(error: sqlite3.Error) -> bool:
    """As against a full disk, or a lock."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
