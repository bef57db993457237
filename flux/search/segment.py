"""Reading a segment: the index of some parts, in one file. docs/internals/index.md has the layout.

A position is the number of a token within the segment. The token there is one integer: the number
of its type, and in the lowest two bits the level of the border before it.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.search.array_files import ArrayFile
from flux.search.arrays import Mask, Numbers, between, bounds_of, encoded, numbers, strings
from flux.search.lexicon import Lexicon
from flux.search.postings import Postings

Unit = Literal["s", "p", "text"]
LEVELS: dict[Unit, int] = {"s": 1, "p": 2, "text": 3}  # 0 is a border inside a sentence

QUOTED, CODE, JOINED = 1, 2, 4  # the marks of a type
SEPARATOR = "\x1f"  # between several values in one string

# What a segment holds of each text, beside its facets.
TEXT_NUMBERS = {
    "tokens": np.int32,
    "shard": np.int16,
    "place": np.int32,  # in its post: 0, then the comments
    "answers": np.int32,  # the place of the text that it answers, or -1
    "published": np.int64,  # as in 20140503102000, with zeros for what is not known
    "modified": np.int64,
    "hash": np.uint64,  # of its id
    "writer": np.uint64,  # a hash; the nameless texts of a blog share one, so no count is too high
}


class IndexedPart(NamedTuple):
    name: str
    shard: int
    tagged_by: str  # the key of the annotation whose tags the types have; empty for none
    texts: int
    tokens: int


class Segment:
    """It can hold parts that a snapshot no longer has. Raises `UnreadableFile`."""

    def __init__(self, path: Path) -> None:
        self.file = file = ArrayFile(path)
        self.parts = [IndexedPart(*part) for part in file.about["parts"]]
        self.languages: list[str] = file.about["languages"]  # the empty one is unknown
        self.language_sizes: list[int] = file.about["language_sizes"]  # in tokens
        # By blog, a hash of the removals that had been carried out when it was written.
        self.erased: dict[str, int] = file.about["erased"]
        self._passages: dict[int, tuple[Numbers, Numbers]] = {}
        self.tokens: Numbers = file["tokens"]  # with one more at the end, which opens a text
        self.size = len(self.tokens) - 1
        self.words = Lexicon("word", file)  # a row for each type
        self.marks: Numbers = file["types.marks"]
        self.type_count = len(self.marks)

    @cached_property
    def postings(self) -> Postings:
        return Postings(self.file, self.size)

    @cached_property
    def part_bounds(self) -> Numbers:
        """The first text of each part, and the number of all texts."""
        return bounds_of([part.texts for part in self.parts])

    def types_at(self, positions: Numbers) -> Numbers:
        return self.tokens.take(positions) >> 2

    def starts_of(self, unit: Unit) -> Numbers:
        """Where each sentence, paragraph or text begins, and where the last one ends."""
        return np.asarray(self.file[f"starts.{unit}"])

    def units_at(self, unit: Unit, positions: Numbers) -> Numbers:
        """The number of the sentence, paragraph or text around each position."""
        if not len(positions):
            return np.zeros(0, np.int64)
        starts = self.starts_of(unit)
        near = between(starts, positions.min() + 1, positions.max() + 1)
        found = starts[near].searchsorted(positions.astype(starts.dtype, copy=False), "right")
        return np.asarray(found + (near.start - 1))

    def passages(self, marks: int) -> tuple[Numbers, Numbers]:
        """The starts and ends of the paragraphs that have any of these marks."""
        if marks not in self._passages:
            file, chosen = self.file, self.file["passages.marks"] & marks != 0
            self._passages[marks] = file["passages.starts"][chosen], file["passages.ends"][chosen]
        return self._passages[marks]

    def text_numbers(self, name: str) -> Numbers:
        """A column of `TEXT_NUMBERS`."""
        return np.asarray(self.file[f"texts.{name}"])

    def facet(self, name: str) -> tuple[pa.Array, Numbers]:
        """Distinct strings, and each text's row there. A string holds any number of values."""
        if name not in self.file.about["facets"]:
            return strings([""]), np.zeros(self.part_bounds[-1], np.uint8)
        return self.file[f"facets.{name}.values"], self.file[f"facets.{name}.rows"]

    def having(self, name: str, accepts: Callable[[str], bool]) -> Mask:
        """For each text, whether any of its values of a facet is accepted."""
        combinations, rows = self.facet(name)
        lists = pc.split_pattern(combinations, SEPARATOR)
        values, places = encoded(lists.values)
        accepted = np.array([bool(each) and accepts(each) for each in values.to_pylist()], bool)
        met = np.zeros(len(combinations), bool)
        met[numbers(lists.value_parent_indices())[accepted[places]]] = True
        return met.take(rows)
