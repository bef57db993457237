"""Errors whose message, one line, names the cause and the remedy."""

import errno
import sqlite3
from pathlib import Path

from flux.shell import shell_word


class FluxError(Exception):
    """Something that flux was asked to do cannot be done. The command exits with 1."""


class UsageError(FluxError):
    """The call itself is wrong: a missing file, a bad value. The command exits with 2."""


class CorpusError(FluxError):
    """A corpus is in use, damaged, or from a newer version."""


class CorpusInUse(CorpusError):
    """Another run holds the corpus."""


class DamagedCorpus(CorpusError):
    """A file of a corpus is missing, or not as it was written."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(folder, cause)
        self.folder, self.cause = folder, cause

    def __str__(self) -> str:
        remedy = f"flux check {shell_word(str(self.folder))} --repair"
        return f"{self.folder} is damaged: {self.cause}. Run {remedy}"


class UnfinishedCorpus(CorpusError):
    """No run has ended yet, so there is nothing whole to read."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder

    def __str__(self) -> str:
        remedy = f"flux build -o {shell_word(str(self.folder))}"
        return f"The build of {self.folder} has not ended. Wait for it, or go on with {remedy}"


class FileInUse(PermissionError):
    """Windows refuses to replace or delete a file while any program has it open."""

    @classmethod
    def at(cls, path: Path) -> "FileInUse":
        cause = "It is open in another program, such as Excel, or write-protected"
        return cls(errno.EACCES, f"{cause}. Close it there, and try again", str(path))


def explained(error: Exception) -> str:
    """The message for a `FluxError`, an `OSError` or an error of SQLite."""
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if full or getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
        return "The disk is full. Nothing is lost: make room, and run the same command again."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, sqlite3.Error):
        return f"A database cannot be used: {error}. If it is damaged, flux check names it."
    return str(error)
