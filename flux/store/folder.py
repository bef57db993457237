"""A corpus folder: what is where, and which version wrote it."""

import os
import zlib
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import tomli_w

from detect.urls import host_key
from extract.toml_text import parse_toml
from flux.errors import CorpusError, DamagedCorpus, UsageError
from flux.files import atomic_write, delete_file, once_free
from flux.options import coerce
from flux.settings import Settings
from flux.store.deposit_note import PAYLOAD, DepositNote

FORMAT = 3
_FIRST_TO_DROP_GONE = 3  # of the formats
DEFAULT_SHARDS = 16
MOST_SHARDS = 1000
DESCRIPTION = "corpus.toml"
_LAST_SETTING = "seed"  # without it the file was cut, and lost settings would pass for defaults
LOCK = ".lock"
MIGRATING = ".migrating"  # is there from the raising of the format until the migration has ended
SERVE = ".serve"  # the runs that begin in the browser
UNFINISHED = ".unfinished"  # is there from the first change of a run until its end


class CorpusFolder:
    """The folder of an existing corpus. It serves as a path, and opening it changes nothing."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).resolve()
        if is_bag(self.path):
            self.path /= PAYLOAD
        described = self.path / DESCRIPTION
        if not described.is_file():
            if is_bag(self.path.parent):
                raise UsageError(
                    f"{path} has no {DESCRIPTION}. A deposit of flux 1.1 or earlier is no corpus: "
                    "export it again, or build from its manifest.jsonl."
                )
            if was_a_corpus(self.path):
                raise DamagedCorpus(self.path, f"{DESCRIPTION} is missing")
            cause = f"it has no {DESCRIPTION}" if self.path.exists() else "it does not exist"
            raise UsageError(f"{path} is not a corpus: {cause}.")
        try:
            stored = parse_toml(once_free(described, lambda: described.read_text("utf-8-sig")))
            if stored["format"] > FORMAT:
                raise CorpusError(
                    f"{path} has corpus format {stored['format']}, and this flux knows only "
                    f"up to {FORMAT}. Upgrade flux to open it."
                )
            self.format: int = coerce("format", stored["format"], int)
            self.shards: int = coerce("shards", stored["shards"], int)
            if not (1 <= self.shards <= MOST_SHARDS and self.format >= 1):
                raise ValueError(f"shards must be from 1 to {MOST_SHARDS}, and format 1 or more")
            self.sources: tuple[str, ...] = coerce("sources", stored["sources"], tuple[str, ...])
            self.settings = Settings.from_stored(stored["settings"])
            note = stored.get("deposit")
            self.deposit = DepositNote.from_values(note) if note else None
            if self.format < _FIRST_TO_DROP_GONE:  # to keep them was the default, not a choice
                self.settings = replace(self.settings, drop_gone=True)
            if _LAST_SETTING not in stored["settings"]:
                raise KeyError(_LAST_SETTING)
        except (ValueError, KeyError, TypeError, AttributeError, UsageError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            cause = f"{DESCRIPTION} does not describe a flux corpus: {cause.rstrip('.')}"
            raise DamagedCorpus(self.path, cause) from None

    def __fspath__(self) -> str:
        return str(self.path)

    def needs_migration(self) -> bool:
        """Whether it is of an older format, or its migration has not ended."""
        return not self.deposit and (self.format < FORMAT or (self.path / MIGRATING).exists())

    def require_changeable(self) -> Self:
        """Whatever writes into a corpus asks here first."""
        if self.deposit:
            raise UsageError(
                f"{self.path.parent} is a deposit, which never changes. "
                "You can search, count and export it."
            )
        return self

    def refuse_output(self, path: Path) -> None:
        """Refuse a place for results that lies within a deposit."""
        if path.resolve().is_relative_to(self.path.parent):
            self.require_changeable()

    def is_unfinished(self) -> bool:
        """Whether a run is at work, or was interrupted."""
        return (self.path / UNFINISHED).exists()

    def mark_unfinished(self) -> None:
        (self.path / UNFINISHED).touch()

    def mark_finished(self) -> None:
        delete_file(self.path / UNFINISHED)

    @classmethod
    def create(
        cls,
        path: Path,
        settings: Settings,
        shards: int = DEFAULT_SHARDS,
        sources: Iterable[str] = (),
        format: int = FORMAT,
        deposit: DepositNote | None = None,
    ) -> Self:
        """Write the description of a corpus, new or not."""
        values = {key: value for key, value in asdict(settings).items() if value is not None}
        values[_LAST_SETTING] = values.pop(_LAST_SETTING)
        names = [name.encode(errors="replace").decode() for name in dict.fromkeys(sources)]
        stored: dict[str, Any] = {"format": format, "shards": shards, "sources": names}
        if deposit:
            stored["deposit"] = asdict(deposit)
        with atomic_write(path / DESCRIPTION) as stream:
            tomli_w.dump(stored | {"settings": values}, stream)
        return cls(path)

    def rule_texts(self) -> list[str]:
        """The corpus's own copies of the user's rule files."""
        try:
            return [(self.path / name).read_text(encoding="utf-8") for name in self.settings.rules]
        except (FileNotFoundError, UnicodeError):
            raise DamagedCorpus(self.path, "a file in rules/ is missing or garbled") from None

    def shard_of(self, url: str) -> int:
        """All ports of a host share a shard, as they share the delay."""
        host = host_key(url)
        name = host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host
        return zlib.crc32(name.encode()) % self.shards

    def state_shards(self) -> list[int]:
        """The shards that hold seeds, blogs or responses."""
        return [shard for shard in range(self.shards) if self.has_state(shard)]

    def post_shards(self) -> list[int]:
        """The shards that hold posts."""
        return [shard for shard in range(self.shards) if self.has_posts(shard)]

    def has_data(self, shard: int) -> bool:
        """Whether it has WARC files or posts, which need a state."""
        return any(self.path.glob(f"warc/{shard:03}/*.warc.gz")) or self.has_posts(shard)

    def has_state(self, shard: int) -> bool:
        return _is_filled(self.state_path(shard))

    def has_posts(self, shard: int) -> bool:
        return _is_filled(self.posts_path(shard))

    def state_path(self, shard: int) -> Path:
        return self.path / "state" / f"{shard:03}.sqlite"

    @property
    def pauses_path(self) -> Path:
        return self.path / "state" / "pauses.json"

    def posts_path(self, shard: int) -> Path:
        return self.path / "posts" / f"{shard:03}.sqlite"


def is_bag(folder: Path) -> bool:
    """Whether it is the outer folder of a deposit."""
    return (folder / "bagit.txt").is_file()


def was_a_corpus(folder: Path) -> bool:
    """Whether it has a snapshot, from which a lost description can be written again."""
    return any(folder.glob("published/[0-9]*.snapshot"))


def _is_filled(database: Path) -> bool:
    return database.is_file() and database.stat().st_size > 0
