"""Reading the index of one part. A position is the number of a token within the part."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from flux.corpus.snapshot import Part
from flux.corpus.texts.selection import Condition
from flux.search.index import SEPARATOR
from flux.search.table_files import read_table

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Unit = Literal["s", "p", "text"]

ATTRIBUTES = ("word", "lemma", "pos", "quoted")
QUOTED = ("false", "true")


class Matches(NamedTuple):
    """Stretches of tokens, in the order of their starts."""

    starts: Numbers
    ends: Numbers  # one past the last token
    # A plain query can begin and end inside a token, at these of its terms.
    first_terms: Numbers
    last_terms: Numbers

    @classmethod
    def of_tokens(cls, starts: Numbers, ends: Numbers) -> "Matches":
        whole = np.full(len(starts), -1)
        return cls(starts, ends, whole, whole)

    def only(self, chosen: Mask | Numbers) -> "Matches":
        return Matches(*(column[chosen] for column in self))


class PartIndex:
    """Each table is read when it is first needed. That can raise `UnreadableTables`."""

    def __init__(self, part: Part, path: Path, annotation: Callable[[str], Path]) -> None:
        self.part = part
        self._path = path
        self._annotation = annotation  # the file that holds an attribute other than `word`
        self._columns: dict[str, pa.Array] = {}

    @property
    def tags_read(self) -> set[str]:
        """Which of lemma and pos have been asked for."""
        return {name.partition(".")[0] for name in self._columns} - {"word"}

    def lexicon(self, attribute: str) -> pa.Array:
        """The distinct values of an attribute."""
        return pa.array(QUOTED) if attribute == "quoted" else self._column(attribute, "lexicon")

    def ids(self, attribute: str) -> Numbers:
        """For each token, its value's row in the lexicon."""
        quoted = attribute == "quoted"
        return self.quoted.astype(np.uint8) if quoted else numbers(self._column(attribute, "ids"))

    @cached_property
    def terms(self) -> pa.ListArray:
        """For each row of the lexicon of words."""
        stored = read_table(self._path, "terms")["terms"].combine_chunks().dictionary_decode()
        joined = pc.coalesce(stored, pc.ascii_lower(self.lexicon("word")))
        return pc.split_pattern(pc.if_else(pc.equal(joined, ""), None, joined), SEPARATOR)

    @cached_property
    def texts(self) -> pa.Table:
        return read_table(self._path, "texts")

    @cached_property
    def text_starts(self) -> Numbers:
        """With the number of all tokens at the end."""
        return _starts(self.texts)

    @property
    def size(self) -> int:
        return int(self.text_starts[-1])

    @cached_property
    def quoted(self) -> Mask:
        lengths = numbers(self._sentences["tokens"])
        return np.repeat(flags(self._sentences["quoted"]), lengths)

    def values(self, attribute: str, *, ignore_case: bool) -> tuple[pa.Array, Numbers]:
        """The lexicon and the ids; on request with one row for all that differ only in case."""
        if not ignore_case:
            return self.lexicon(attribute), self.ids(attribute)
        lower = pc.utf8_lower(self.lexicon(attribute)).dictionary_encode()
        return lower.dictionary, numbers(lower.indices).take(self.ids(attribute))

    def texts_at(self, positions: Numbers) -> Numbers:
        return np.searchsorted(self.text_starts, positions, side="right") - 1

    def starts_of(self, unit: Unit) -> Numbers:
        """Where each sentence, paragraph or text begins, and where the last one ends."""
        if unit == "text":
            return self.text_starts
        starts = _starts(self._sentences)
        return starts if unit == "s" else starts[np.append(flags(self._sentences["opens"]), True)]

    def borders(self, unit: Unit) -> Mask:
        """`starts_of` as a mask, which is one longer than the part."""
        mask = np.zeros(self.size + 1, bool)
        mask[self.starts_of(unit)] = True
        return mask

    def untagged(self, attribute: str) -> Mask:
        """The texts whose language has no tagger for an attribute."""
        return ~flags(read_table(self._annotation(attribute), "texts")[attribute])

    def facet(self, name: str) -> pa.ListArray | None:
        """Each text's values; None if no text of the part has such a facet."""
        table = read_table(self._path, "facets", [name])
        if name not in table.column_names:
            return None
        column = table[name].combine_chunks()
        return pc.split_pattern(column.dictionary, SEPARATOR).take(column.indices)

    def single(self, name: str) -> pa.Array:
        """A facet that every part has, and of which no text has several values."""
        return read_table(self._path, "facets", [name])[name].combine_chunks().dictionary_decode()

    def meeting(self, condition: Condition) -> Mask:
        """For each text, whether it meets a condition."""
        met = np.zeros(len(self.texts), bool)
        if (values := self.facet(condition.facet)) is not None:
            distinct = values.values.dictionary_encode()
            accepted = np.array(list(map(condition.accepts, distinct.dictionary.to_pylist())), bool)
            met[numbers(values.value_parent_indices())[accepted[numbers(distinct.indices)]]] = True
        return ~met if condition.negated else met

    @cached_property
    def _sentences(self) -> pa.Table:
        return read_table(self._path, "sentences")

    def _column(self, attribute: str, table: str) -> pa.Array:
        if (name := f"{attribute}.{table}") not in self._columns:
            path = self._path if attribute == "word" else self._annotation(attribute)
            self._columns[name] = read_table(path, name).column(0).combine_chunks()
        return self._columns[name]


def numbers(column: pa.Array | pa.ChunkedArray) -> Numbers:
    return np.asarray(column)


def flags(column: pa.Array | pa.ChunkedArray) -> Mask:
    return np.asarray(column, bool)


def positions_in(starts: Numbers, ends: Numbers) -> Numbers:
    """Those of each stretch, one stretch after the other."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)


def _starts(table: pa.Table) -> Numbers:
    return np.concatenate([[0], np.cumsum(numbers(table["tokens"]), dtype=np.int64)])
