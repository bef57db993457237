"""The tokens that a question covers, and what a query matches among them.

This is what answers are built on. docs/internals/index.md shows how to use it.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from flux.corpus.texts.selecting import resolve_selection
from flux.corpus.texts.selection import EVERYTHING, Condition, Selection
from flux.progress import Progress, silent
from flux.search.arrays import Mask, Numbers, group_starts
from flux.search.corpus_index import CorpusIndex, Queried, Run, open_index
from flux.search.filtering import filtered
from flux.search.hit_batch import HitBatch as HitBatch
from flux.search.hit_labels import LabelColumn
from flux.search.matches import Finder, Matches, step_for
from flux.search.patterns import CqlQuery
from flux.search.queries import Query, give_hints
from flux.search.questions import Question
from flux.search.segment import CODE, QUOTED, Segment
from flux.search.type_sets import TypeSet, TypeSets

log = logging.getLogger(__name__)

_TOKENS_COUNTED_AT_ONCE = 1 << 22


class QueryScope:
    """Some texts of a corpus, with or without their quotations and their listings of code.

    It calls `progress` several times a second. To stop the work, let that raise an exception.
    """

    def __init__(
        self,
        index: CorpusIndex,
        texts: Mask | None = None,
        *,
        quoted: bool = True,
        with_code: bool = False,
        progress: Progress = silent,
        label_conditions: tuple[Condition, ...] = (),
    ) -> None:
        self._label_conditions = label_conditions
        self.index, self.progress = index, progress
        self.texts = index.counted_texts() if texts is None else texts
        self._quoted, self._with_code = quoted, with_code
        self._left_out = (0 if quoted else QUOTED) | (0 if with_code else CODE)

    def narrowed(self, texts: Mask | Selection, *, has_query: bool = False) -> "QueryScope":
        """Those of the texts that are also in `texts`. A filter on labels narrows `hits`."""
        of_labels = self._label_conditions
        if isinstance(texts, Selection):
            resolved = resolve_selection(texts, self.index.snapshot, has_query=has_query)
            of_labels += tuple(each for each in resolved.conditions if each.is_on_labels)
            chosen, notes = filtered(self.index, self.texts, resolved)
            for note in notes:
                log.warning("%s", note)
        else:
            chosen = self.texts & texts
        return QueryScope(
            self.index,
            chosen,
            quoted=self._quoted,
            with_code=self._with_code,
            progress=self.progress,
            label_conditions=of_labels,
        )

    @cached_property
    def sizes(self) -> Numbers:
        """For each text of the corpus, how many of its tokens are covered."""

        def of_segment(segment: Segment) -> Numbers:
            sizes = segment.text_numbers("tokens").copy()
            starts, ends = segment.passages(self._left_out)
            np.subtract.at(sizes, segment.units_at("text", starts), ends - starts)
            return sizes

        return np.asarray(self.index.for_each_text(of_segment, np.int32) * self.texts)

    def hits(
        self, query: Query, runs: list[Run] | None = None, *, with_notes: bool = True
    ) -> Iterator[HitBatch]:
        """The hits in the order of the corpus, or of `runs`. Any notes are logged at the end."""

        def finder(segment: Segment) -> Finder:
            attribute = partial(self.index.attribute, segment, progress=self.progress)
            return query.finder(segment, attribute)

        labelled = [(LabelColumn(self.index, each.facet), each) for each in self._label_conditions]
        total = in_code = 0
        for batch in self._found(finder, self.index.runs if runs is None else runs):
            batch = batch if self._quoted else _outside(batch, QUOTED)
            in_code += len(batch.matches.starts)
            batch = batch if self._with_code else _outside(batch, CODE)
            in_code -= len(batch.matches.starts)
            total += len(batch.matches.starts)
            for column, condition in labelled:
                batch = batch.only(column.meeting(batch, condition))
            if len(batch.matches.starts):
                yield batch
        if with_notes:
            for column, condition in labelled:
                column.note_unknown(condition)
                column.note_disputes()
            self._note_hits(query, total, in_code)

    def types_hit(self, query: Query) -> dict[Segment, tuple[Numbers, Numbers]] | None:
        """The types whose tokens are the hits, and the hits of each, with the notes of `hits`.

        That spares finding each hit of a query such as `".*ung"`. None if a token's type alone
        does not decide.
        """
        if not (isinstance(query, CqlQuery) and query.token_test) or self._label_conditions:
            return None
        with_code = QueryScope(self.index, self.texts, quoted=self._quoted, with_code=True)
        found, total, in_code = {}, 0, 0
        for segment in self.index.segments:
            attribute = partial(self.index.attribute, segment, progress=self.progress)
            types = TypeSets(segment, attribute)[query.token_test].types
            hits = with_code.frequencies(segment).take(types)
            is_covered = segment.marks.take(types) & self._left_out == 0
            total, in_code = total + hits[is_covered].sum(), in_code + hits[~is_covered].sum()
            found[segment] = types[is_covered], hits[is_covered]
        self._note_hits(query, int(total), int(in_code))
        return found

    def _note_hits(self, query: Query, total: int, in_code: int) -> None:
        _note_code("Hits", in_code)
        self.note_untagged(query.attributes)
        give_hints(query, self.index, has_hits=total + in_code > 0)

    def tokens_of(self, types: Callable[[Segment], Mask | Numbers]) -> Iterator[HitBatch]:
        """Each covered token of the chosen types as a hit, one segment after the other."""

        def finder(segment: Segment) -> Finder:
            if (chosen := types(segment)).dtype == bool:
                return _TokenFinder(segment, chosen & self.covered_types(segment))
            return _TokenFinder(segment, chosen[segment.marks[chosen] & self._left_out == 0])

        batches = self._found(finder, self.runs_by_segment())
        return (batch for batch in batches if len(batch.matches.starts))

    def runs_by_segment(self) -> list[Run]:
        return [run for segment in self.index.segments for run in self.index.runs_of(segment)]

    def covered_types(self, segment: Segment) -> Mask:
        return np.asarray(segment.marks & self._left_out == 0)

    def frequencies(self, segment: Segment) -> Numbers:
        """For each type of a segment, how many of its tokens are covered."""
        is_chosen = np.zeros(segment.part_bounds[-1], bool)
        for run in self.index.runs_of(segment):
            is_chosen[run.first_text : run.end_text] = self.texts[run.texts]
        if segment.text_numbers("tokens")[is_chosen].sum() <= segment.size / 2:
            counts = self._counted(segment, is_chosen)
        else:
            counts = segment.postings.frequencies - self._counted(segment, ~is_chosen)
        return np.asarray(counts * self.covered_types(segment))

    def note_tokens_in_code(self) -> None:
        """Say what leaving out code has cost, when every token is a hit."""
        if not self._with_code and any(len(s.passages(CODE)[0]) for s in self.index.segments):
            with_code = QueryScope(self.index, self.texts, quoted=self._quoted, with_code=True)
            _note_code("Tokens", int(with_code.sizes.sum() - self.sizes.sum()))

    def note_untagged(self, attributes: Iterable[str]) -> None:
        """Say how many texts lack those of the attributes that need a tagger."""
        for attribute in sorted({"lemma", "pos"}.intersection(attributes)):
            if not (lacking := self.index.languages_without(attribute)):
                continue
            column = self.index.column("language")
            counts = np.bincount(column.codes[self.sizes > 0], minlength=len(column.values))
            texts = zip(column.values.to_pylist(), counts.tolist(), strict=True)
            untagged = +Counter(
                {code or "unknown": n for code, n in texts if (code or "") in lacking}
            )
            if untagged:
                log.warning(
                    "Texts without %s, for want of a tagger for their language: %s (%s).",
                    attribute,
                    f"{untagged.total():,}",
                    ", ".join(f"{code}: {count:,}" for code, count in untagged.most_common(5)),
                )

    def _found(self, finder_of: Callable[[Segment], Finder], runs: list[Run]) -> Iterator[HitBatch]:
        finders: dict[Segment, Finder] = {}
        last_runs = {run.segment: run for run in runs}
        done = 0
        for run in runs:
            chosen, starts = self.texts[run.texts], run.text_starts
            if chosen.any() and starts[0] < starts[-1]:
                if run.segment not in finders:
                    finders[run.segment] = finder_of(run.segment)
                finder = finders[run.segment]
                for first, end in _steps(starts, chosen, finder.step):
                    self.progress("Searching", done + first, self.index.text_count)
                    found = finder.find(int(starts[first]), int(starts[end]))
                    yield HitBatch(
                        run, _in_texts(found, starts[first : end + 1], chosen[first:end])
                    )
            done += len(chosen)
            if run is last_runs[run.segment]:
                finders.pop(run.segment, None)  # it holds positions
        self.progress("Searching", done, self.index.text_count)

    def _counted(self, segment: Segment, texts: Mask) -> Numbers:
        """The frequency of each type in some texts of a segment."""
        counts = np.zeros(segment.type_count, np.int32)
        starts = segment.starts_of("text")
        for first, end in _steps(starts, texts, _TOKENS_COUNTED_AT_ONCE):
            self.progress("Counting", self.index.segments.index(segment), len(self.index.segments))
            tokens = segment.tokens[starts[first] : starts[end]]
            if not texts[first:end].all():
                tokens = tokens[np.repeat(texts[first:end], np.diff(starts[first : end + 1]))]
            np.add.at(counts, tokens >> 2, np.int32(1))
        return counts


class _TokenFinder:
    def __init__(self, segment: Segment, types: Mask | Numbers) -> None:
        self._types = TypeSet(segment, types)
        self.step = 4 * step_for(segment, self._types.frequency)

    def find(self, start: int, stop: int) -> Matches:
        positions = self._types.positions(start, stop)
        return Matches(positions, positions + 1)


def _note_code(things: str, count: int) -> None:
    if count:
        message = "%s in listings of code, which are left out: %s. --with-code takes them in."
        log.warning(message, things, f"{count:,}")


def _steps(starts: Numbers, chosen: Mask, tokens: int) -> Iterator[tuple[int, int]]:
    """Ranges of texts with about so many tokens, each from a chosen text to a chosen text."""
    marks = np.arange(int(starts[0]), int(starts[-1]), tokens).astype(starts.dtype)
    for first, end in pairwise([*starts.searchsorted(marks).tolist(), len(chosen)]):
        if (some := chosen[first:end]).all():
            yield from [(first, end)] if first < end else []
        elif some.any():
            yield first + int(some.argmax()), end - int(some[::-1].argmax())


def _in_texts(found: Matches, starts: Numbers, chosen: Mask) -> Matches:
    if chosen.all() or not len(found.starts):
        return found
    if len(found.starts) < len(starts):
        return found.only(chosen[starts.searchsorted(found.starts, "right") - 1])
    return found.only(np.repeat(chosen, np.diff(found.starts.searchsorted(starts))))


def _outside(batch: HitBatch, marks: int) -> HitBatch:
    """The hits that touch no paragraph with these marks."""
    found = batch.matches
    starts, ends = batch.segment.passages(marks)
    if not (len(starts) and len(found.starts)):
        return batch
    following = ends.searchsorted(found.starts.astype(ends.dtype, copy=False), "right")
    is_clear = (following == len(starts)) | (found.ends <= starts.take(following, mode="clip"))
    return batch.only(is_clear)


@contextmanager
def open_scope(
    corpus: Queried,
    selection: Selection = EVERYTHING,
    *,
    quoted: bool = True,
    with_code: bool = False,
    progress: Progress = silent,
    has_query: bool = False,
) -> Iterator[QueryScope]:
    with open_index(corpus, progress) as index:
        everything = QueryScope(index, quoted=quoted, with_code=with_code, progress=progress)
        yield everything.narrowed(selection, has_query=has_query)


def scope_of(
    corpus: Queried, question: Question, selection: Selection, progress: Progress
) -> AbstractContextManager[QueryScope]:
    """`open_scope` with a question's options."""
    return open_scope(
        corpus,
        selection,
        quoted=question.quoted,
        with_code=question.with_code,
        progress=progress,
        has_query=question.has_query,
    )


def selected_posts(corpus: Queried, selection: Selection) -> list[tuple[int, pa.Array]]:
    """For each shard, the ids of the posts that are selected or have a selected comment."""
    with open_scope(corpus, selection) as scope:
        index, texts = scope.index, np.flatnonzero(scope.texts)
        posts = texts - index.text_numbers("place")[texts]
        posts = posts[group_starts(posts)]
        shards, ids = index.text_numbers("shard")[posts], index.values_at("id", posts)
    bounds = pairwise([*group_starts(shards).tolist(), len(posts)])
    return [(int(shards[first]), ids[first:end]) for first, end in bounds]
