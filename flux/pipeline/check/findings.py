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
