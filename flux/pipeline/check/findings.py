"""What a check of a corpus finds."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from flux.lines import printable
from flux.store.database import connect

REPAIR = "Run flux check --repair."


@dataclass(frozen=True, slots=True)
class Finding:
    """A damaged or missing file of a corpus. As a string, it is one line for people."""

    file: str  # relative to the corpus folder
    fault: str
    remedy: str = REPAIR

    def __str__(self) -> str:
        return printable(f"{self.file}: {self.fault}. {self.remedy}")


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
