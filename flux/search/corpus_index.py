"""The index of a snapshot as one whole, however its segments lie.

The texts are numbered from 0 in the order of the corpus: blog by blog, each post by its date, and
its comments after it. Every array "for each text" is in that order. A change renumbers the texts.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from flux.corpus.blog_descriptions import described_blogs, spelt
from flux.corpus.reading import CorpusLike, snapshot_of
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.described_blogs import figure_columns
from flux.corpus.texts.selection import Condition
from flux.corpus.texts.text import THREAD_COLUMNS
from flux.errors import CorpusError, UsageError
from flux.progress import Progress, silent
from flux.search import thread_columns
from flux.search.array_files import ArrayFile, UnreadableFile
from flux.search.arrays import Mask, Numbers, bounds_of, encoded, strings, taken
from flux.search.attributes import MARKS, TypeValues, lemma_file, mark_values, stored_values
from flux.search.columns import Column, column_from
from flux.search.index import update_index
from flux.search.index_files import manifest_path, read_manifest, spacy_annotation
from flux.search.segment import TEXT_NUMBERS, Segment
from flux.shell import shell_word
from flux.text.lemmas import has_lemmas

log = logging.getLogger(__name__)

# Columns that are computed from others when they are asked for. A column that depends on the whole
# blog belongs here: a segment would keep a stale value when another part of the blog changes.
DERIVED_COLUMNS: dict[str, Callable[["CorpusIndex"], Column]] = {
    "role": thread_columns.role,
    "reply_to_role": thread_columns.reply_to_role,
    "newcomer": thread_columns.newcomer,
}
_NO_NAMES = frozenset(
    ("id", "post", "parent", "addressee", "addressees", "url", "blog", "date", "modified")
)


class Run(NamedTuple):
    """Texts that adjoin in a segment as they do in the corpus."""

    segment: Segment
    first_text: int  # among those of the segment
    end_text: int
    shift: int  # added to a text's number in the segment, it gives its number in the corpus

    @property
    def texts(self) -> slice:
        """The run's rows in an array for each text of the corpus."""
        return slice(self.first_text + self.shift, self.end_text + self.shift)

    @property
    def text_starts(self) -> Numbers:
        """The position at which each text begins, and that at which the last one ends."""
        return self.segment.starts_of("text")[self.first_text : self.end_text + 1]


class CorpusIndex:
    """Comes from `open_index`, and is valid within its block. Raises `UnreadableFile`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.annotation = spacy_annotation(snapshot)
        # A deposit stores the roles that its texts had among those that it lacks.
        stored = THREAD_COLUMNS if snapshot.deposit else ()
        self._derived = {name: make for name, make in DERIVED_COLUMNS.items() if name not in stored}
        self._derived |= {name: partial(_blog_figure, name) for name in figure_columns(snapshot)}
        manifest = manifest_path(snapshot)
        listings = read_manifest(manifest)
        names = dict.fromkeys(listing.segment for listing in listings)
        by_name = {name: Segment(manifest.with_name(name)) for name in names}
        self.segments = list(by_name.values())
        self.runs: list[Run] = []
        self.text_count = 0
        self._lacks_tags = False
        for name, first_part, end_part in listings:
            segment = by_name[name]
            first, end = segment.part_bounds[[first_part, end_part]].tolist()
            self.runs.append(Run(segment, first, end, self.text_count - first))
            self.text_count += end - first
            self._lacks_tags |= not all(p.tagged_by for p in segment.parts[first_part:end_part])
        self._columns: dict[str, Column] = {}
        self._lemma_files: dict[Segment, ArrayFile] = {}

    def close(self) -> None:
        """Let go of the mapped files, which Windows could not delete otherwise."""
        for held in (self.segments, self.runs, self._columns, self._lemma_files):
            held.clear()

    def for_each_text(self, of_segment: Callable[[Segment], Numbers], kind: type) -> Numbers:
        """Join arrays that have an item for each text of a segment."""
        joined: Numbers = np.empty(self.text_count, kind)
        for segment in self.segments:
            values = of_segment(segment)
            for run in self.runs_of(segment):
                joined[run.texts] = values[run.first_text : run.end_text]
        return joined

    def counted_texts(self) -> Mask:
        """For each text, whether it counts. Only a deposit's headings do not."""
        if self.snapshot.deposit and self.snapshot.deposit.headings:
            return self.meeting(Condition("type", lambda value: value != "heading"))
        return np.ones(self.text_count, bool)

    def runs_of(self, segment: Segment) -> list[Run]:
        return [run for run in self.runs if run.segment is segment]

    def text_numbers(self, name: str) -> Numbers:
        """A column of `TEXT_NUMBERS`, such as `published` or `modified`, for each text."""
        return self.for_each_text(lambda segment: segment.text_numbers(name), TEXT_NUMBERS[name])

    def column(self, name: str) -> Column:
        """A facet, a column of the user's or one of `DERIVED_COLUMNS`."""
        if name not in self._columns:
            derive = self._derived.get(name)
            self._columns[name] = derive(self) if derive else self._stored_column(name)
        return self._columns[name]

    def column_among(self, name: str, texts: Mask) -> Column:
        """A column for counting some texts. A name has the spelling that most of these have."""
        if name in self._derived or name in _NO_NAMES or texts.all():
            return self.column(name)
        return self._stored_column(name, texts)

    def values_at(self, name: str, texts: Numbers) -> pa.Array:
        """What some texts have for a facet with one value, or else "". No other text is read."""
        if name in self._derived:  # which are made for all texts at once
            column = self.column(name)
            return taken(pa.concat_arrays([strings([""]), column.values[1:]]), column.codes[texts])
        run_numbers = np.searchsorted([run.texts.stop for run in self.runs], texts, "right")
        order = np.argsort(run_numbers, kind="stable")
        bounds = bounds_of(np.bincount(run_numbers, minlength=len(self.runs)))
        pieces = [strings([])]
        for number in np.flatnonzero(np.diff(bounds)):
            run, chosen = self.runs[number], texts[order[bounds[number] : bounds[number + 1]]]
            values, rows = run.segment.facet(name)
            pieces.append(taken(values, rows[chosen - run.shift]))
        return taken(pa.concat_arrays(pieces), np.argsort(order))

    def meeting(self, condition: Condition) -> Mask:
        """For each text, whether it meets a condition."""
        if condition.facet in self._derived:
            return self.column(condition.facet).meeting(condition)
        accepts = cache(condition.accepts)
        met = self.for_each_text(lambda segment: segment.having(condition.facet, accepts), bool)
        return ~met if condition.negated else met

    def attribute(self, segment: Segment, name: str, progress: Progress = silent) -> TypeValues:
        """One of `attributes.ATTRIBUTES`, for the types of a segment."""
        if name == "word":
            return TypeValues(segment.words, None)
        if name in MARKS:
            return mark_values(segment, name)
        self._require_tags(name)
        if segment not in self._lemma_files:
            self._lemma_files[segment] = lemma_file(segment, progress, self.segments)
        return stored_values(self._lemma_files[segment], name)

    def languages_without(self, attribute: str) -> set[str]:
        """The languages that nothing gives a `lemma` or a `pos`."""
        languages = {language for segment in self.segments for language in segment.languages}
        if attribute == "lemma":
            languages = {language for language in languages if not has_lemmas(language)}
        return languages.difference(self.annotation.models if self.annotation else ())

    def _require_tags(self, attribute: str) -> None:
        command = f"flux annotate {shell_word(str(self.snapshot.path))}"
        if attribute == "pos" and not self.annotation:
            raise UsageError(f"The corpus has no pos yet. To add it, run: {command} --tagger spacy")
        if self.annotation and self._lacks_tags:
            self.annotation.require_taggers()
            raise CorpusError(f"Some texts have no annotation yet. To add it, run: {command}")

    def _stored_column(self, name: str, texts: Mask | None = None) -> Column:
        """All but the `texts` are left without a value."""
        dictionaries = [segment.facet(name)[0] for segment in self.segments]
        combinations, places = encoded(pa.concat_arrays([strings([]), *dictionaries]))
        shifts = dict(zip(self.segments, bounds_of(list(map(len, dictionaries))), strict=False))
        rows = self.for_each_text(lambda s: places[shifts[s] :].take(s.facet(name)[1]), np.int32)
        if texts is not None:
            rows[~texts] = len(combinations)
            combinations = pa.concat_arrays([combinations, strings([""])])
        return column_from(combinations, rows, are_names=name not in _NO_NAMES)


def _blog_figure(name: str, index: CorpusIndex) -> Column:
    """For each text, a figure of its blog."""
    blogs, described = index.column("blog"), described_blogs(index.snapshot)
    figures = (getattr(described.get(url), name, None) for url in blogs.values.to_pylist())
    return column_from(strings(map(spelt, figures)), blogs.codes, are_names=False)


Queried = CorpusLike | Snapshot | CorpusIndex


@contextmanager
def open_index(corpus: Queried, progress: Progress = silent) -> Iterator[CorpusIndex]:
    """The index of a corpus. What is missing, damaged or from another tokeniser is made first.

    To ask many questions, open it once and give it to each in the place of the corpus.
    """
    if isinstance(corpus, CorpusIndex):
        yield corpus
        return
    with snapshot_of(corpus) as snapshot:
        index = _opened(snapshot, progress)
        try:
            yield index
        finally:
            index.close()


def _opened(snapshot: Snapshot, progress: Progress) -> CorpusIndex:
    for _ in range(3):  # a run that is ending may delete a segment before its manifest is written
        with suppress(UnreadableFile):
            return CorpusIndex(snapshot)
        with suppress(UnreadableFile):
            update_index(snapshot, progress=progress, lemmas_from=None)
    raise CorpusError(f"The index of {snapshot.path} cannot be read. Run flux check --repair.")
