"""What a query can ask of a token. Each attribute gives every type of a segment one value.

Lemmas and parts of speech lie in a file beside the segment, because looking up lemmas takes time.
A run writes it for a large segment, and the first query that needs it for a small one.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flux.editions import edition
from flux.progress import Progress
from flux.search.array_files import ArrayFile, Arrays, UnreadableFile, is_sound, write_arrays
from flux.search.arrays import Numbers, encoded, strings, taken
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
    tags = taken(segment.file["pos.values"], tag_rows(segment, "pos")).to_pylist()
    arrays = _arrays("lemma", lemmas) | _arrays("pos", [tag or NO_POS for tag in tags])
    if not is_sound(path):  # another process may have been quicker, and have it mapped by now
        write_arrays(path, arrays, {})
    return ArrayFile(path)


def stored_values(file: ArrayFile, name: str) -> TypeValues:
    return TypeValues(Lexicon(name, file), file[f"{name}.rows"])


def _lemmas(
    segment: Segment, others: Iterable[Segment], progress: Progress, task_map: TaskMap
) -> list[str]:
    found = np.array(segment.file["lemma.values"].to_pylist(), object)[tag_rows(segment, "lemma")]
    missing = np.flatnonzero(found == "")
    pairs, firsts, pair_rows = np.unique(_pair_hashes(segment)[missing], True, True)
    lemmas = np.full(len(pairs), "", object)
    unknown = np.arange(len(pairs))
    for other in others:
        if len(unknown) * _TYPES_READ_PER_LOOK_UP > other.type_count:
            progress("Finding lemmas", 0, len(unknown))
            lemmas[unknown] = _known_lemmas(pairs[unknown], other)
            unknown = unknown[lemmas[unknown] == ""]

    def words_from(start: int) -> _Words:
        types = missing[firsts[unknown[start : start + _WORDS_IN_A_TASK]]]
        rows = segment.file["types.language"][types].tolist()
        languages = (segment.languages[row] or None for row in rows)
        return list(zip(taken(segment.words.values, types).to_pylist(), languages, strict=True))

    starts = range(0, len(unknown), _WORDS_IN_A_TASK)
    for start, some in zip(starts, task_map(_looked_up, map(words_from, starts)), strict=True):
        lemmas[unknown[start : start + len(some)]] = some
        progress("Finding lemmas", start + len(some), len(unknown))
    found[missing] = lemmas[pair_rows]
    return list(found)


def _looked_up(words: _Words) -> list[str]:
    return [lemma(word, language) for word, language in words]


def _known_lemmas(pairs: Numbers, other: Segment) -> Numbers:
    """For each of the sorted pairs the lemma that a dictionary gave it in `other`, or else ""."""
    lemmas = np.full(len(pairs), "", object)
    with suppress(UnreadableFile):
        file = ArrayFile(lemmas_path(other.file.path))
        is_untagged = np.array(other.file["lemma.values"].to_pylist(), object) == ""
        theirs = _pair_hashes(other)
        places = pairs.searchsorted(theirs).clip(max=len(pairs) - 1)
        is_shared = (pairs[places] == theirs) & is_untagged[tag_rows(other, "lemma")]
        if file.is_whole():
            values, types = stored_values(file, "lemma"), np.flatnonzero(is_shared)
            lemmas[places[types]] = values.lexicon.forms(values.rows_of(types)).to_pylist()
    return lemmas


def _pair_hashes(segment: Segment) -> Numbers:
    """For each type, a hash of its word and its language."""
    languages = hashes_of(segment.languages)[segment.file["types.language"]]
    return np.asarray(segment.words.hashes(ignore_case=False) + languages)


def _arrays(name: str, of_types: list[str]) -> Arrays:
    values, rows = encoded(strings(of_types))
    arrays, order = lexicon_arrays(name, values)
    return arrays | {f"{name}.rows": np.argsort(order).astype(np.min_scalar_type(len(order)))[rows]}
