"""A corpus folder: what is where, and which version wrote it."""

import os
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import tomli_w

from extract.model import Post
from flux.corpus.posts import PostStore
from flux.errors import CorpusError, UsageError
from flux.files import atomic_write
from flux.settings import Settings

FORMAT = 1
DEFAULT_SHARDS = 16


class Corpus:
    """An existing corpus. Opening one changes nothing in it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).resolve()
        described = self.path / "corpus.toml"
        if not described.is_file():
            raise UsageError(f"{path} is not a corpus: it has no corpus.toml.")
        stored = tomllib.loads(described.read_text(encoding="utf-8"))
        if stored["format"] > FORMAT:
            raise CorpusError(f"{path} was written by a newer flux. Upgrade flux to open it.")
        self.shards: int = stored["shards"]
        self.sources: tuple[str, ...] = tuple(stored["sources"])
        values = {k: tuple(v) if isinstance(v, list) else v for k, v in stored["settings"].items()}
        self.settings = Settings(**values)  # type: ignore[arg-type]

    @classmethod
    def create(cls, path: Path, settings: Settings, shards: int = DEFAULT_SHARDS) -> Self:
        values = {key: value for key, value in asdict(settings).items() if value is not None}
        with atomic_write(path / "corpus.toml") as stream:
            tomli_w.dump(
                {"format": FORMAT, "shards": shards, "sources": [], "settings": values}, stream
            )
        return cls(path)

    def posts(self, *, dropped: bool = False) -> Iterator[Post]:
        """The kept posts, with the dropped ones on request. A blog's posts come together."""
        for shard in self.post_shards():
            with PostStore(self.posts_path(shard)) as store:
                yield from store.posts(dropped=dropped)

    def shard_of(self, url: str) -> int:
        host = (urlsplit(url).hostname or "").removeprefix("www.")
        return zlib.crc32(host.encode()) % self.shards

    def post_shards(self) -> list[int]:
        """The shards that hold posts."""
        return [shard for shard in range(self.shards) if self.posts_path(shard).exists()]

    def posts_path(self, shard: int) -> Path:
        return self.path / "posts" / f"{shard:03}.sqlite"
