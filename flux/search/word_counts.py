"""Counting words across segments, without their strings until the rows are chosen.

A word is known by its `key`, a hash that is the same in all segments. It is shown in its commonest
`form`, and an `example` says where to read that. A "word" can be a lemma, a tag or a sequence too.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.search.arrays import (
    Mask,
    Numbers,
    bounds_of,
    distinct_pairs,
    group_starts,
    numeric,
    order_of_hashes,
    positions_in,
    scrambled,
    strings,
    taken,
)
from flux.search.attributes import TypeValues
from flux.search.buckets import Columns, in_buckets
from flux.search.dispersion import BlogCounts, blog_dispersion, distinct_writers, row_sums
from flux.search.matches import Matches
from flux.search.scope import HitBatch, QueryScope
from flux.search.segment import Segment

_IDENTITY = {"key": np.uint64, "form": np.uint64, "example": np.int64}
# An example is a segment, a length and a position. With the length 0, the position is a type.
_LENGTH_SHIFT, _SEGMENT_SHIFT = 28, 52
_ADDED = ("hits", "texts", "text_squares", "text_products")
_SIEVE_BITS = 24
_TYPES_AT_ONCE = 1 << 18
_NEVER = np.iinfo(np.int32).max


class TypeCounts(NamedTuple):
    """A count for each type of a segment, in little memory: without the zeros."""

    segment: Segment
    types: Numbers
    counts: Numbers

    @classmethod
    def of(cls, segment: Segment, counts: Numbers) -> "TypeCounts":
        types = np.flatnonzero(counts != 0).astype(np.int32)
        return cls(segment, types, counts.take(types))

    def dense(self) -> tuple[Segment, Numbers]:
        counts = np.zeros(self.segment.type_count, np.int32)
        counts[self.types] = self.counts
        return self.segment, counts


class Words:
    """The values of one attribute in a scope."""

    def __init__(self, scope: QueryScope, attribute: str, *, ignore_case: bool) -> None:
        self._scope, self._attribute, self._ignore_case = scope, attribute, ignore_case
        self._numbers = {segment: number for number, segment in enumerate(scope.index.segments)}

    def keys_of(self, segment: Segment) -> Numbers:
        """The key of each type."""
        rows = self._values(segment).rows
        return self._row_keys(segment, slice(None) if rows is None else rows)

    def among(self, keys: Iterable[Numbers]) -> Callable[[Segment], Mask]:
        """Says which types of a segment may have one of these keys. A few others pass as well."""
        sieve = np.zeros(1 << _SIEVE_BITS, bool)
        shift = np.uint64(64 - _SIEVE_BITS)
        for some in keys:
            sieve[(some >> shift).view(np.int64)] = True
        return lambda segment: sieve.take((self.keys_of(segment) >> shift).view(np.int64))

    def of_types(self, segment: Segment, types: Numbers) -> Columns:
        """The key, form and example of some types."""
        values = self._values(segment)
        rows = values.rows_of(types)
        return {
            "key": self._row_keys(segment, rows),
            "form": values.lexicon.form_hashes(rows),
            "example": types.astype(np.int64) | self._numbers[segment] << _SEGMENT_SHIFT,
        }

    def summed(
        self, counts: Iterable[tuple[Segment, Mapping[str, Numbers]]], names: list[str]
    ) -> Iterator[Columns]:
        """Add up counts for each type of each segment. The first name decides a word's form.

        It gives one table or more, with a row for each word that was counted: `key`, `example`
        and the sums.
        """

        def rows() -> Iterator[Columns]:
            for segment, columns in counts:
                used = np.flatnonzero(np.logical_or.reduce([columns[n] != 0 for n in names]))
                for start in range(0, len(used), _TYPES_AT_ONCE):
                    types = used[start : start + _TYPES_AT_ONCE]
                    yield self.of_types(segment, types) | {n: columns[n].take(types) for n in names}

        for table in self._buckets(rows(), names):
            order, starts = _by_key(table)
            sums = {name: _reduced(np.add, table[name].take(order), starts) for name in names}
            yield _commonest(table, order, starts, table[names[0]]) | sums

    def forms_in(self, batch: HitBatch) -> tuple[Columns, Numbers]:
        """The distinct forms that were hit, each with its `uses`, in the order of their keys.

        Then the row of each hit's form. With a target in the query, only hits that have one count.
        """
        segment, (starts, ends) = batch.segment, batch.matches.nodes()
        if (ends - starts == 1).all():
            return self._distinct_types(segment, segment.types_at(starts))
        return self._distinct_sequences(segment, starts, ends)

    def in_texts(self, batch: HitBatch) -> tuple[Columns, Numbers, Numbers, Numbers]:
        """The forms that were hit; and for each word and text: its first row, text and hits."""
        forms, rows = self.forms_in(batch)
        firsts = group_starts(forms["key"])
        first_rows = np.repeat(firsts, np.diff(firsts, append=len(forms["key"])))
        texts = HitBatch(batch.run, Matches(*batch.matches.nodes())).texts()
        return forms, *distinct_pairs(first_rows.take(rows), texts)

    def spread(
        self, batches: Iterable[HitBatch], ranks: Columns | None = None
    ) -> Iterator[Columns]:
        """For each word that was hit: `key`, `example`, `hits`, `texts` and `writers`, the columns
        of `blog_dispersion`, and the same sums over texts. `ranks` has orders of the texts by
        name, each as a rank for each text; a word's lowest in each comes under that name.
        """
        index, ranks = self._scope.index, ranks or {}
        blogs, writers = index.column("blog").codes, index.text_numbers("writer")
        blog_tokens = row_sums(blogs, self._scope.sizes, blogs.max(initial=0) + 1)
        names = ["uses", "text", *_ADDED, *ranks]
        rows = (self._per_writer(batch, writers, ranks) for batch in batches)
        for table in self._buckets(rows, names):
            order, starts = _by_key(table)
            words = _commonest(table, order, starts, table["uses"])
            words |= {name: _reduced(np.add, table[name].take(order), starts) for name in _ADDED}
            words |= {name: _reduced(np.minimum, table[name].take(order), starts) for name in ranks}
            of_words = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
            has_hits = table["hits"].take(order) > 0
            of_words, order = of_words[has_hits], order[has_hits]
            texts, hits = table["text"].take(order), table["hits"].take(order)
            blog_hits = BlogCounts.of(of_words, blogs.take(texts), hits)
            words["writers"] = distinct_writers(of_words, writers.take(texts), len(starts))
            yield words | blog_dispersion(blog_hits, blog_tokens[blog_hits.blogs], len(starts))

    def labels(self, examples: Numbers) -> pa.Array:
        """The strings that some examples stand for."""
        order = np.argsort(examples)
        examples = examples[order]
        places, lengths = examples % (1 << _LENGTH_SHIFT), examples >> _LENGTH_SHIFT
        lengths %= 1 << _SEGMENT_SHIFT - _LENGTH_SHIFT
        bounds = [*group_starts(examples >> _SEGMENT_SHIFT, lengths == 0), len(examples)]
        pieces = [strings([])]
        for start, end in pairwise(bounds):
            segment = self._scope.index.segments[examples[start] >> _SEGMENT_SHIFT]
            pieces.append(self._spelt_out(segment, places[start:end], lengths[start:end]))
        return taken(pa.concat_arrays(pieces), np.argsort(order))

    def _values(self, segment: Segment) -> TypeValues:
        return self._scope.index.attribute(segment, self._attribute, self._scope.progress)

    def _row_keys(self, segment: Segment, rows: Numbers | slice) -> Numbers:
        """The keys of some rows of the lexicon."""
        return self._values(segment).lexicon.hashes(rows, ignore_case=self._ignore_case)

    def _buckets(self, tables: Iterable[Columns], names: list[str]) -> Iterator[Columns]:
        buckets = in_buckets(tables, self._scope.progress)
        kinds = _IDENTITY | dict.fromkeys(names, np.int32)
        yield next(buckets, {name: np.zeros(0, kind) for name, kind in kinds.items()})
        yield from buckets

    def _spelt_out(self, segment: Segment, places: Numbers, lengths: Numbers) -> pa.Array:
        values = self._values(segment)
        if not lengths[0]:
            return values.lexicon.forms(values.rows_of(places))
        types = segment.types_at(positions_in(places, places + lengths))
        forms = values.lexicon.forms(values.rows_of(types))
        sequences = pa.ListArray.from_arrays(numeric(bounds_of(lengths)), forms)
        return pc.binary_join(sequences, strings([" "])[0])

    def _distinct_types(self, segment: Segment, types: Numbers) -> tuple[Columns, Numbers]:
        distinct = np.sort(types)
        firsts = group_starts(distinct)
        distinct, uses = distinct[firsts], np.diff(firsts, append=len(types))
        forms = self.of_types(segment, distinct) | {"uses": uses.astype(np.int32)}
        order = np.argsort(forms["key"])
        rows = np.empty(segment.type_count, np.int32)
        rows[distinct[order]] = np.arange(len(order))
        return {name: column[order] for name, column in forms.items()}, rows.take(types)

    def _distinct_sequences(
        self, segment: Segment, starts: Numbers, ends: Numbers
    ) -> tuple[Columns, Numbers]:
        lengths = (ends - starts).astype(np.int64)
        hashes = {name: np.zeros(len(starts), np.uint64) for name in ("key", "form")}
        rows = np.arange(len(starts))
        for place in range(lengths.max()):
            rows = rows[lengths[rows] > place]
            tokens = self.of_types(segment, segment.types_at(starts[rows] + place))
            for name, column in hashes.items():
                column[rows] = scrambled(column[rows]) + tokens[name]
        _, firsts, rows, uses = np.unique(hashes["form"], True, True, True)
        order = np.argsort(hashes["key"][firsts])
        firsts = firsts[order]
        examples = starts[firsts] | lengths[firsts] << _LENGTH_SHIFT
        forms = {name: column[firsts] for name, column in hashes.items()}
        forms["example"] = examples | self._numbers[segment] << _SEGMENT_SHIFT
        return forms | {"uses": uses[order].astype(np.int32)}, np.argsort(order).take(rows)

    def _per_writer(self, batch: HitBatch, writers: Numbers, ranks: Columns) -> Columns:
        """A row for each word and run of one writer's texts, and for each further form."""
        forms, words, texts, hits = self.in_texts(batch)
        starts = group_starts(words, writers.take(texts))
        counted = {
            "text": texts[starts].astype(np.int32),
            "hits": _reduced(np.add, hits, starts).astype(np.int32),
            "texts": np.diff(starts, append=len(words)).astype(np.int32),
            "text_squares": _reduced(np.add, hits**2, starts),
            "text_products": _reduced(np.add, hits * self._scope.sizes.take(texts), starts),
        }
        for name, of_texts in ranks.items():
            counted[name] = _reduced(np.minimum, of_texts.take(texts), starts)
        is_further = np.ones(len(forms["key"]), bool)
        is_further[words := words[starts]] = False
        further = np.flatnonzero(is_further)
        table = {name: column.take(np.append(words, further)) for name, column in forms.items()}
        table["uses"][1 : len(words)] *= words[1:] != words[:-1]  # so that each counts once
        for name, column in counted.items():
            padding = np.full(len(further), _NEVER if name in ranks else 0, np.int32)
            table[name] = np.append(column, padding)
        return table


def rows_where(table: Columns, chosen: Mask) -> Columns:
    rows = np.flatnonzero(chosen)
    return {name: column.take(rows) for name, column in table.items()}


def as_table(columns: Columns) -> pa.Table:
    return pa.table({name: numeric(column, column.dtype) for name, column in columns.items()})


def _by_key(table: Columns) -> tuple[Numbers, Numbers]:
    """An order of the rows that brings each key's together, and where in it each key begins."""
    order, keys = order_of_hashes(table["key"])
    return order, group_starts(keys)


def _reduced(function: np.ufunc, column: Numbers, starts: Numbers) -> Numbers:
    return np.asarray(function.reduceat(column, starts, dtype=np.int64))


def _commonest(table: Columns, order: Numbers, starts: Numbers, uses: Numbers) -> Columns:
    """Each key with the example of its commonest form. In a tie, the key's own form wins."""
    chosen, forms = order[starts], table["form"].take(order)
    changes = np.zeros(len(order), bool)
    changes[1:] = forms[1:] != forms[:-1]
    changes[starts] = False
    mixed = np.unique(starts.searchsorted(np.flatnonzero(changes), "right") - 1)
    if len(mixed):
        ends = np.append(starts[1:], len(order))[mixed]
        rows = order[positions_in(starts[mixed], ends)]
        words = np.repeat(mixed, ends - starts[mixed])
        by_form = np.lexsort((table["form"][rows], words))
        rows, words = rows[by_form], words[by_form]
        firsts = group_starts(words, table["form"][rows])
        totals, rows, words = _reduced(np.add, uses[rows], firsts), rows[firsts], words[firsts]
        best = np.lexsort((table["form"][rows] != table["key"][rows], -totals, words))
        chosen[mixed] = rows[best[group_starts(words[best])]]
    return {name: table[name].take(chosen) for name in ("key", "example")}
