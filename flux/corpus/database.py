"""The one way in which flux opens SQLite."""

import sqlite3
from pathlib import Path


def connect(path: Path, schema: str | None = None) -> sqlite3.Connection:
    """Open `path` for writing and apply `schema`; without a schema, open it read-only.

    Databases keep SQLite's rollback journal. A write-ahead log needs memory that all users of a
    file share, which the machines of a cluster do not have.
    """
    if schema is None:
        # Not mode=ro: a reader must be able to roll back what a killed writer left.
        database = sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=60)
        database.execute("PRAGMA query_only = ON")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=60)
        database.execute("PRAGMA secure_delete = ON")  # removed texts must not linger in the file
        database.executescript(f"BEGIN; {schema}; COMMIT")
    database.row_factory = sqlite3.Row
    return database
