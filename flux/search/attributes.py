"""What a query can ask of a token. Each attribute gives every type of a segment one value.

Lemmas and parts of speech lie in a file beside the segment, because looking up lemmas takes time.
A run writes it for a large segment, and the first query that needs it for a small one.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flux.editions import edition
from flux.progress import Progress
from flux.search.array_files import ArrayFile, Arrays, UnreadableFile, write_arrays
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
_LEMMAS_BETWEEN_REPORTS = 5000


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
    lexicon = Lexicon(name, lexicon_arrays(name, TRUTH_VALUES)[0])
    return TypeValues(lexicon, (segment.marks & MARKS[name] != 0).view(np.uint8))


def lemmas_path(segment: Path) -> Path:
    return segment.with_suffix(f".{edition([__name__], ['simplemma'])}.lemmas")


def lemma_file(segment: Segment, progress: Progress, earlier: Iterable[Segment] = ()) -> ArrayFile:
    """The segment's lemmas and parts of speech. A new file takes what it can from `earlier`."""
    path = lemmas_path(segment.file.path)
    with suppress(UnreadableFile):
        return ArrayFile(path)
    lemmas = _lemmas(segment, earlier, progress)
    tags = taken(segment.file["pos.values"], tag_rows(segment, "pos")).to_pylist()
    arrays = _arrays("lemma", lemmas) | _arrays("pos", [tag or NO_POS for tag in tags])
    write_arrays(path, arrays, {})
    return ArrayFile(path)


def stored_values(file: ArrayFile, name: str) -> TypeValues:
    return TypeValues(Lexicon(name, file), file[f"{name}.rows"])


def _lemmas(segment: Segment, earlier: Iterable[Segment], progress: Progress) -> list[str]:
    found = np.array(segment.file["lemma.values"].to_pylist(), object)[tag_rows(segment, "lemma")]
    missing = np.flatnonzero(found == "")
    pairs, firsts, pair_rows = np.unique(_pair_hashes(segment)[missing], True, True)
    lemmas = _known_lemmas(pairs, earlier)

    # By language, since only a few dictionaries stay loaded.
    languages = segment.file["types.language"][missing[firsts]]
    unknown = np.flatnonzero(lemmas == "")
    unknown = unknown[np.argsort(languages[unknown], kind="stable")]
    for done in range(0, len(unknown), _LEMMAS_BETWEEN_REPORTS):
        progress("Finding lemmas", done, len(unknown))
        some = unknown[done : done + _LEMMAS_BETWEEN_REPORTS]
        words = taken(segment.words.values, missing[firsts[some]]).to_pylist()
        codes = (segment.languages[row] or None for row in languages[some].tolist())
        lemmas[some] = list(map(lemma, words, codes))
    found[missing] = lemmas[pair_rows]
    return list(found)


def _known_lemmas(pairs: Numbers, earlier: Iterable[Segment]) -> Numbers:
    """For each of the sorted pairs the lemma that a dictionary gave it before, or else ""."""
    lemmas = np.full(len(pairs), "", object)
    for segment in earlier if len(pairs) else ():
        with suppress(UnreadableFile):
            file = ArrayFile(lemmas_path(segment.file.path))
            is_untagged = np.array(segment.file["lemma.values"].to_pylist(), object) == ""
            theirs = _pair_hashes(segment)
            places = pairs.searchsorted(theirs).clip(max=len(pairs) - 1)
            is_shared = (pairs[places] == theirs) & is_untagged[tag_rows(segment, "lemma")]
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
    arrays, order = lexicon_arrays(name, values.to_pylist())
    return arrays | {f"{name}.rows": np.argsort(order).astype(np.min_scalar_type(len(order)))[rows]}
