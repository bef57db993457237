"""Lasting names for hits, by which labels are kept.

A hit is named by its text, a hash of its paragraph, and its characters there. No token enters the
name, so it outlasts another tokeniser, and any change to the text's other paragraphs.
"""

import re
from bisect import bisect_right
from collections import Counter
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple, Self

from flux.corpus.texts.text import Text
from flux.errors import UsageError

BETWEEN_PARAGRAPHS = "\n\n"
_HASH_BYTES = 5
_HIT_ID = re.compile(r"(\w+):([0-9a-f]{10}):(\d{1,9})-(\d{1,9})", re.ASCII)


class HitId(NamedTuple):
    text: str  # the id of the post or comment
    paragraph: str  # the hash of the one in which the hit begins
    start: int  # in characters, from the start of that paragraph
    end: int

    def __str__(self) -> str:
        return f"{self.text}:{self.paragraph}:{self.start}-{self.end}"

    @classmethod
    def parse(cls, written: str) -> Self:
        found = _HIT_ID.fullmatch(written)
        if not found or int(found[3]) >= int(found[4]):
            raise UsageError(f"{written[:80]!r} is no value of the column hit that flux wrote.")
        return cls(found[1], found[2], int(found[3]), int(found[4]))

    @property
    def post(self) -> str:
        """The id of the post that is, or holds, the text."""
        return self.text.partition("_")[0]


class HitPlaces:
    """Converts between the ids of a text's hits and their places in its `content`."""

    def __init__(self, text: Text) -> None:
        self._text_id = text.id
        self.paragraphs = text.paragraphs()
        self.content = BETWEEN_PARAGRAPHS.join(self.paragraphs)
        lengths = (len(each) + len(BETWEEN_PARAGRAPHS) for each in self.paragraphs)
        self.starts = list(accumulate(lengths, initial=0))
        self._hashes = _hashes(self.paragraphs)
        self._starts_by_hash = dict(zip(self._hashes, self.starts, strict=False))

    def paragraph_at(self, place: int) -> int:
        return bisect_right(self.starts, place) - 1

    def hit_id(self, start: int, end: int) -> HitId:
        number = self.paragraph_at(start)
        shift = self.starts[number]
        return HitId(self._text_id, self._hashes[number], start - shift, end - shift)

    def span(self, hit: HitId) -> tuple[int, int] | None:
        """Where a hit starts and ends. None if its paragraph has changed."""
        shift = self._starts_by_hash.get(hit.paragraph)
        if shift is None or shift + hit.end > len(self.content):
            return None
        return shift + hit.start, shift + hit.end


def _hashes(paragraphs: list[str]) -> list[str]:
    """Equal paragraphs are numbered. If one comes or goes, none can pass for another."""
    totals = Counter(paragraphs)
    seen: Counter[str] = Counter()
    hashes = []
    for paragraph in paragraphs:
        seen[paragraph] += 1
        numbered = f"{seen[paragraph]}/{totals[paragraph]} {paragraph}"
        hashes.append(blake2b(numbered.encode(), digest_size=_HASH_BYTES).hexdigest())
    return hashes
