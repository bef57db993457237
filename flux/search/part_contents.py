"""Tokenising a part of a snapshot into what a segment is made of.

A type is a word together with all else that a query can ask of a token: its language, its marks,
and the tags that spaCy gave it. So every test of a token is a test of its type.
"""

import re
from array import array
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.texts.annotation import Annotation
from flux.corpus.texts.facets import facets
from flux.corpus.texts.text import Text
from flux.search.arrays import Encoder, Mask, Numbers, bounds_of, numbers, strings, taken
from flux.search.lexicon import hashes_of
from flux.search.part_tags import stored_tags
from flux.search.part_tokens import texts_in
from flux.search.segment import CODE, JOINED, LEVELS, QUOTED, SEPARATOR, IndexedPart
from flux.text.keys import name_key
from flux.text.search_terms import LETTER
from flux.text.tokens import sentences

TYPE_FIELDS = ("word", "language", "marks", "lemma", "pos")
_LETTER = regex.compile(LETTER, regex.V1)
_NO_DIGIT = re.compile(r"\D")
_TIME_DIGITS = 14

StringColumn = tuple[pa.Array, Numbers]  # some strings, and for each item its row among them


@dataclass(frozen=True, slots=True)
class Contents:
    """The texts of one part, or of several that follow each other."""

    parts: list[IndexedPart]
    types: pa.Array  # each is its `TYPE_FIELDS`, with `SEPARATOR` between them
    tokens: Numbers  # as in a segment, with the rows of `types`
    texts: dict[str, Numbers]  # the columns of `segment.TEXT_NUMBERS`
    facets: dict[str, StringColumn]


def joined_types(fields: list[pa.Array]) -> pa.Array:
    return pc.binary_join_element_wise(*fields, strings([SEPARATOR])[0])


def read_part(snapshot: Snapshot, annotation: Annotation | None, part: Part) -> Contents:
    """With the tags of `annotation`, unless they are neither stored nor can be made here."""
    tokens, columns = _Tokens(), _TextColumns()
    for text in texts_in(snapshot, part):
        columns.add(text, tokens.add(text))
    fields = tokens.fields()
    tags = stored_tags(snapshot, annotation, part) if annotation else None
    if annotation and tags:
        # Texts in a language without a model get their lemmas as in a corpus without annotation.
        languages, rows = fields[1]
        is_tagged = np.array([each in annotation.models for each in languages.to_pylist()])[rows]
        for values, ids in tags:
            with_empty = pa.concat_arrays([strings([""]), values])
            fields.append((with_empty, (ids.astype(np.int64) + 1) * is_tagged))
    else:
        fields += [(strings([""]), np.zeros(len(tokens.words), np.int8))] * 2
    types, ids = _distinct(fields)
    tagged_by = annotation.key if annotation and tags else ""
    about = IndexedPart(part.name, part.shard, tagged_by, len(columns), len(ids))
    packed = (ids << 2 | tokens.levels()).astype(np.int32)
    return Contents([about], types, packed, columns.numbers(part.shard), columns.facets())


def _distinct(fields: list[StringColumn]) -> StringColumn:
    """The distinct combinations of the fields' values, and each token's row among them."""
    ids = np.zeros(len(fields[0][1]), np.int64)
    for values, rows in fields:
        if len(values) > 1:
            ids = np.unique(ids * len(values) + rows, return_inverse=True)[1]
    examples = np.zeros(ids.max(initial=-1) + 1, np.int64)
    examples[ids] = np.arange(len(ids))
    return joined_types([taken(values, rows[examples]) for values, rows in fields]), ids


class _Tokens:
    """The running tokens, and what is known of each sentence."""

    def __init__(self) -> None:
        self.words, self._languages = Encoder(), Encoder()
        self._spaces = bytearray()
        self._lengths, self._levels, self._marks = array("i"), array("b"), array("b")

    def add(self, text: Text) -> int:
        """Returns the text's number of tokens."""
        before, language, level = len(self.words), text.source.language, LEVELS["text"]
        for paragraph in text.marked_paragraphs():
            marks = (QUOTED if paragraph.is_quoted else 0) | (CODE if paragraph.is_code else 0)
            level = max(level, LEVELS["p"])
            for sentence in sentences(paragraph.text, language):
                words, spaces = zip(*sentence, strict=True)
                self.words.extend(words)
                self._spaces.extend(spaces)
                self._languages.extend([language or ""])
                self._lengths.append(len(words))
                self._levels.append(level)
                self._marks.append(marks)
                level = LEVELS["s"]
        return len(self.words) - before

    def levels(self) -> Numbers:
        levels = np.zeros(len(self.words), np.int8)
        levels[bounds_of(self._lengths)[:-1]] = self._levels
        return levels

    def fields(self) -> list[StringColumn]:
        """The word, the language and the marks of each token."""
        ids = numbers(self.words.rows())
        marks = np.repeat(self._marks, self._lengths) | self._are_joined(ids) * JOINED
        languages = np.repeat(numbers(self._languages.rows()), self._lengths)
        return [
            (strings(self.words.values), ids),
            (strings(self._languages.values), languages),
            (strings(map(str, range(marks.max(initial=0) + 1))), marks),
        ]

    def _are_joined(self, ids: Numbers) -> Mask:
        """Which tokens were cut from the next between two letters, as `do` from `n't`."""
        words = list(self.words.values)
        places = np.flatnonzero(~np.frombuffer(self._spaces, bool)[:-1])
        for distance, character in ((1, 0), (0, -1)):
            distinct, rows = np.unique(ids[places + distance], return_inverse=True)
            is_letter = [bool(_LETTER.match(words[each][character])) for each in distinct.tolist()]
            places = places[np.array(is_letter, bool)[rows]]
        joined = np.zeros(len(ids), bool)
        joined[places] = True
        return joined


class _TextColumns:
    def __init__(self) -> None:
        self._ids: list[str] = []
        self._writers = Encoder()
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._facets: dict[str, Encoder] = defaultdict(Encoder)

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, text: Text, tokens: int) -> None:
        for name, values in facets(text).items():
            self._padded(self._facets[name]).extend([SEPARATOR.join(values)])
        self._ids.append(text.id)
        self._writers.extend([text.writer or text.post.blog or ""])
        is_post = text.kind == "post"
        self._numbers["tokens"].append(tokens)
        self._numbers["place"].append(0 if is_post else self._numbers["place"][-1] + 1)
        self._numbers["answers"].append(-1 if text.turn.answers is None else text.turn.answers)
        self._numbers["published"].append(_as_number(text.source.date))
        self._numbers["modified"].append(_as_number(text.post.modified if is_post else None))

    def numbers(self, shard: int) -> dict[str, Numbers]:
        columns = {name: np.array(values, np.int64) for name, values in self._numbers.items()}
        writers = hashes_of(map(name_key, self._writers.values))
        columns["writer"] = writers[numbers(self._writers.rows())]
        return columns | {"shard": np.full(len(self), shard), "hash": hashes_of(self._ids)}

    def facets(self) -> dict[str, StringColumn]:
        return {
            name: (strings(self._padded(column).values), numbers(column.rows()))
            for name, column in self._facets.items()
        }

    def _padded(self, column: Encoder) -> Encoder:
        """Not every text has the user's own columns."""
        if len(column) < len(self):
            column.extend([""] * (len(self) - len(column)))
        return column


def _as_number(time: str | None) -> int:
    """2014-05-03T10:20 is 20140503102000, 2014 is 20140000000000, and no time is 0."""
    return int(_NO_DIGIT.sub("", (time or "")[:19]).ljust(_TIME_DIGITS, "0")[:_TIME_DIGITS])
