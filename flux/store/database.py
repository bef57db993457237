"""The one way in which flux opens SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flux.files import delete_file, draft_of


def connect(path: Path, schema: str | None = None, *, patience: float = 60) -> sqlite3.Connection:
    """Open `path` for writing and apply `schema`; without a schema, open it read-only.

    Databases keep SQLite's rollback journal. A write-ahead log needs memory that all users of a
    file share, which the machines of a cluster do not have.
    """
    if schema is None:
        # Not mode=ro: a reader must be able to roll back what a killed writer left.
        database = sqlite3.connect(f"{_uri(path)}?mode=rw", uri=True, timeout=patience)
        database.execute("PRAGMA query_only = ON")
    else:
        if is_new := not path.exists():  # no reader may find a file without its tables
            with new_database(path) as new:
                new.executescript(f"BEGIN; {schema}; COMMIT")
        database = sqlite3.connect(path, timeout=patience)
        database.execute("PRAGMA secure_delete = ON")  # removed texts must not linger in the file
        if not is_new:
            database.executescript(f"BEGIN; {schema}; COMMIT")
    database.row_factory = sqlite3.Row
    return database


def connect_immutable(path: Path) -> sqlite3.Connection:
    """Open a database that never changes. That takes no lock, and needs no right to write."""
    database = sqlite3.connect(f"{_uri(path)}?immutable=1", uri=True)
    database.row_factory = sqlite3.Row
    return database


def connect_temporary(*, any_thread: bool = False) -> sqlite3.Connection:
    """Open an empty database in a private file on this machine, which goes when it is closed."""
    return sqlite3.connect("", check_same_thread=not any_thread)


def connect_in_memory(*, patience: float = 60) -> sqlite3.Connection:
    """Open an empty database in memory. `patience` is for the files that are attached to it."""
    database = sqlite3.connect(":memory:", timeout=patience)
    database.row_factory = sqlite3.Row
    return database


@contextmanager
def new_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Fill an empty database, which becomes `path` only if the block succeeds."""
    with draft_of(path) as draft, closing(sqlite3.connect(draft)) as database:
        database.execute("PRAGMA journal_mode = OFF")  # a draft that fails is thrown away
        yield database
        database.commit()


def delete_database(path: Path) -> None:
    """Delete a database with its journal, which would else be played into its successor."""
    delete_file(path.with_name(f"{path.name}-journal"))
    delete_file(path)


def commit_stamp(path: Path) -> str:
    """A value that changes with each commit to a database, and if its file is replaced."""
    with path.open("rb") as stream:
        commits = stream.read(28)[24:]  # SQLite counts them there
    status = path.stat()
    return f"{commits.hex()} {status.st_size} {status.st_mtime_ns}"


def _uri(path: Path) -> str:
    """SQLite refuses a URI with a host, so the server of a network drive moves into the path."""
    location = path.resolve().as_uri().removeprefix("file://")
    return f"file://{location}" if location.startswith("/") else f"file:////{location}"


def is_corruption(error: sqlite3.Error) -> bool:
    """As against a full disk, or a lock."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def database_fault(path: Path, *, quick: bool = False) -> str | None:
    """What is wrong with the structure of an SQLite file. A `quick` look spares its indexes."""
    if not path.is_file() or not path.stat().st_size:
        return "is empty" if path.exists() else "is missing"
    check = "quick_check" if quick else "integrity_check"
    try:
        with closing(connect(path)) as database:
            is_sound = database.execute(f"PRAGMA {check}(1)").fetchone()[0] == "ok"
    except (sqlite3.DatabaseError, UnicodeError) as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_BUSY", "SQLITE_CANTOPEN"):
            raise  # which is no reason to replace it
        is_sound = False
    return None if is_sound else "is corrupt"
