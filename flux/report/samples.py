"""A seeded sample of posts to read: of the kept ones, and for each reason to drop one."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b

from extract.model import Drop, Post
from flux.corpus.folder import Corpus
from flux.corpus.posts import PostStore

KEPT = "kept"
COLUMNS = ("outcome", "url", "title", "date", "language", "detail", "duplicate_of", "excerpt")

_SIZE = 10  # posts for each outcome
_EXCERPT = 600  # characters
_WITHHELD = (Drop.OPTED_OUT, Drop.GONE)  # their authors do not want these texts passed on

_Lot = tuple[bytes, str, int]  # the number drawn, the post's id, and its shard


@dataclass(slots=True)
class Draw:
    """Keeps the posts with the lowest hashes, so neither order nor sharding changes the sample."""

    seed: int
    lots: dict[str, list[_Lot]] = field(default_factory=dict)

    def offer(self, verdict: str | None, shard: int, identifier: str) -> None:
        number = blake2b(f"report {self.seed} {identifier}".encode(), digest_size=8).digest()
        self._enter(verdict or KEPT, (number, identifier, shard))

    def merge(self, other: Draw) -> None:
        for outcome, lots in other.lots.items():
            for lot in lots:
                self._enter(outcome, lot)

    def _enter(self, outcome: str, lot: _Lot) -> None:
        lots = self.lots.setdefault(outcome, [])
        insort(lots, lot)
        del lots[_SIZE:]


def sample_rows(corpus: Corpus, draw: Draw) -> Iterator[tuple[str | None, ...]]:
    for outcome in sorted(draw.lots, key=lambda outcome: (outcome != KEPT, outcome)):
        for _, identifier, shard in draw.lots[outcome]:
            if not (post := _read(corpus, [shard], identifier)):
                continue  # a running build has just removed it
            original = _read(corpus, corpus.post_shards(), post.duplicate_of)
            title, excerpt = (
                (None, None) if post.drop in _WITHHELD else (post.title, _excerpt(post))
            )
            yield (
                *(outcome, post.url, title, post.date, post.language, post.drop_detail),
                *(original.url if original else None, excerpt),
            )


def _read(corpus: Corpus, shards: list[int], identifier: str | None) -> Post | None:
    for shard in shards if identifier else ():
        with PostStore(corpus.posts_path(shard)) as store:
            if post := store.get(identifier or ""):
                return post
    return None


def _excerpt(post: Post) -> str:
    text = " ".join(post.text.split())
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT].rstrip()}…"
