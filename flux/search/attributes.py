"""What a query can ask of a token. Each attribute gives every type of a segment one value.

Lemmas and parts of speech lie in a file beside the segment, because looking up lemmas takes time.
A run writes it for a large segment, and the first query that needs it for a small one.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.editions import edition
from flux.progress import Progress
from flux.search.array_files import ArrayFile, Arrays, UnreadableFile, is_sound, write_arrays
from flux.search.arrays import (
    Mask,
    Numbers,
    encoded,
    group_starts,
    inverse,
    narrowest,
    numbers,
    order_of_hashes,
    places_of_hashes,
    strings,
    taken,
)
from flux.search.lexicon import Lexicon, hashes_of, lexicon_arrays
from flux.search.segment import CODE, QUOTED, Segment
from flux.search.segment_writer import tag_rows
from flux.text.lemmas import lemma
from flux.text.taggers import NO_POS

LISTED_ATTRIBUTES = ("word", "lemma", "pos", "quoted")  # those that a table can count by
MARKS = {"quoted": QUOTED, "code": CODE}
ATTRIBUTES = ("word", "lemma", "pos", *MARKS)
TRUTH_VALUES = ("false", "true")
_WORDS_IN_A_TASK = 5000
_TYPES_READ_PER_LOOK_UP = 500  # reading so many stored lemmas takes as long as finding one anew

_Words = list[tuple[str, str | None]]  # each with its language
TaskMap = Callable[[Callable[[_Words], list[str]], Iterable[_Words]], Iterator[list[str]]]


class TypeValues(NamedTuple):
    """An attribute in one segment."""

    lexicon: Lexicon
    rows: Numbers | None  # each type's row in the lexicon; None if that is the type's own number

    def rows_of(self, types: Numbers) -> Numbers:
        return types if self.rows is None else self.rows.take(types)

    def types_with(self, rows: Numbers) -> Numbers:
        if self.rows is None:
            return rows
        if len(rows) == 1:
            return np.flatnonzero(self.rows == int(rows[0]))
        is_wanted = np.zeros(len(self.lexicon), bool)
        is_wanted[rows] = True
        return np.flatnonzero(is_wanted.take(self.rows))


def mark_values(segment: Segment, name: str) -> TypeValues:
    lexicon = Lexicon(name, lexicon_arrays(name, strings(TRUTH_VALUES))[0])
    return TypeValues(lexicon, (segment.marks & MARKS[name] != 0).view(np.uint8))


def lemmas_path(segment: Path) -> Path:
    return segment.with_suffix(f".{edition([__name__], ['simplemma'])}.lemmas")


def lemma_file(
    segment: Segment, progress: Progress, others: Iterable[Segment], task_map: TaskMap = map
) -> ArrayFile:
    """The segment's lemmas and parts of speech. A new file takes what it can from `others`."""
    path = lemmas_path(segment.file.path)
    with suppress(UnreadableFile):
        return ArrayFile(path)
    lemmas = _lemmas(segment, others, progress, task_map)
    tags = strings(tag or NO_POS for tag in segment.file["pos.values"].to_pylist())
    arrays = _arrays("lemma", lemmas) | _arrays("pos", taken(tags, tag_rows(segment, "pos")))
    if not is_sound(path):  # another process may have been quicker, and have it mapped by now
        write_arrays(path, arrays, {})
    return ArrayFile(path)


def stored_values(file: ArrayFile, name: str) -> TypeValues:
    return TypeValues(Lexicon(name, file), file[f"{name}.rows"])


class _Lemmas:
    """The lemmas of some types, as they are found. They stay in Arrow, which takes less memory."""

    def __init__(self, segment: Segment) -> None:
        self._values = [segment.file["lemma.values"]]  # spaCy's, and "" where it gave none
        self._rows = tag_rows(segment, "lemma").astype(np.int32)
        self.missing = np.flatnonzero(~_is_tagged(segment))

    def add(self, types: Numbers, lemmas: pa.Array) -> None:
        self._rows[types] = sum(map(len, self._values)) + np.arange(len(types))
        self._values.append(lemmas)

    def share(self, types: Numbers, sources: Numbers) -> None:
        """Give each of the types the lemma of its source."""
        self._rows[types] = self._rows[sources]

    def of_types(self) -> pa.Array:
        return taken(pa.concat_arrays(self._values), self._rows)


def _lemmas(
    segment: Segment, others: Iterable[Segment], progress: Progress, task_map: TaskMap
) -> pa.Array:
    """A word is looked up once for each of its languages, unless another segment knows it."""
    lemmas = _Lemmas(segment)
    order, pairs = order_of_hashes(_pair_hashes(segment)[lemmas.missing])
    missing, firsts = lemmas.missing[order], group_starts(pairs)
    unknown, pairs = missing[firsts], pairs[firsts]
    for other in others:
        if len(unknown) * _TYPES_READ_PER_LOOK_UP > other.type_count:
            progress("Finding lemmas", 0, len(unknown))
            places, known = _known_lemmas(pairs, other)
            lemmas.add(unknown[places], known)
            unknown, pairs = np.delete(unknown, places), np.delete(pairs, places)
    unknown.sort()  # a dictionary is quicker with neighbouring words

    def words_from(start: int) -> _Words:
        types = unknown[start : start + _WORDS_IN_A_TASK]
        rows = segment.file["types.language"][types].tolist()
        languages = (segment.languages[row] or None for row in rows)
        return list(zip(taken(segment.words.values, types).to_pylist(), languages, strict=True))

    starts = range(0, len(unknown), _WORDS_IN_A_TASK)
    for start, some in zip(starts, task_map(_looked_up, map(words_from, starts)), strict=True):
        lemmas.add(unknown[start : start + len(some)], strings(some))
        progress("Finding lemmas", start + len(some), len(unknown))
    lemmas.share(missing, np.repeat(missing[firsts], np.diff(firsts, append=len(missing))))
    return lemmas.of_types()


def _looked_up(words: _Words) -> list[str]:
    return [lemma(word, language) for word, language in words]


def _known_lemmas(pairs: Numbers, other: Segment) -> tuple[Numbers, pa.Array]:
    """Which of the sorted pairs a dictionary gave a lemma in `other`, and these lemmas."""
    with suppress(UnreadableFile):
        if (file := ArrayFile(lemmas_path(other.file.path))).is_whole():
            places = places_of_hashes(_pair_hashes(other), pairs)
            types = np.flatnonzero((places >= 0) & ~_is_tagged(other))
            values = stored_values(file, "lemma")
            return places[types], values.lexicon.forms(values.rows_of(types))
    return np.zeros(0, int), strings([])


def _is_tagged(segment: Segment) -> Mask:
    """For each type, whether spaCy gave it a lemma."""
    lengths = numbers(pc.binary_length(segment.file["lemma.values"]))
    return np.asarray((lengths > 0)[tag_rows(segment, "lemma")])


def _pair_hashes(segment: Segment) -> Numbers:
    """For each type, a hash of its word and its language."""
    languages = hashes_of(segment.languages)[segment.file["types.language"]]
    return np.asarray(segment.words.hashes(ignore_case=False) + languages)


def _arrays(name: str, of_types: pa.Array) -> Arrays:
    values, rows = encoded(of_types)
    arrays, order = lexicon_arrays(name, values)
    return arrays | {f"{name}.rows": narrowest(inverse(order))[rows]}
