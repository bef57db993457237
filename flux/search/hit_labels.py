"""The labels of hits as a column, by which they are counted and filtered.

Labels are kept by characters, and the index knows only tokens. So the labelled texts that have a
hit are read, and no others.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from flux.corpus.labels import (
    DISPUTED,
    FINAL,
    counted_labels,
    read_labels,
    require_scheme,
    scheme_and_coder,
)
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.hit_ids import HitId
from flux.corpus.texts.selection import LABEL, Condition
from flux.errors import UsageError
from flux.search.arrays import Mask, Numbers, group_starts, numbers, numeric
from flux.search.corpus_index import CorpusIndex
from flux.search.hit_batch import HitBatch, places_of
from flux.search.hits import Hit, ShownLabels, label_of, texts_at
from flux.search.lexicon import hashes_of
from flux.search.placed_tokens import PlacedTokens
from flux.text.keys import name_key

log = logging.getLogger(__name__)


class LabelColumn:
    """The column label:SCHEME or label:SCHEME:CODER. It is a `HitColumn`."""

    def __init__(self, index: CorpusIndex, name: str) -> None:
        scheme, coder = scheme_and_coder(name.removeprefix(LABEL))
        labels = read_labels(index.snapshot.path)
        require_scheme(labels, scheme, coder)
        self._index, self._scheme = index, scheme
        self._labels = counted_labels(labels, scheme, coder)
        self._by_text: dict[str, list[HitId]] = defaultdict(list)
        for hit in self._labels:
            self._by_text[hit.text].append(hit)
        self._text_hashes = hashes_of(self._by_text)
        self._values: list[str | None] = [None, *sorted(set(self._labels.values()))]
        self._places = {value: place for place, value in enumerate(self._values)}

    def values_in(self, batch: HitBatch) -> tuple[list[str | None], Numbers]:
        """The labels, and for each hit the place of its own. The first is None, for no label."""
        found = np.zeros(len(batch.matches.starts), np.int64)
        hashes = batch.segment.text_numbers("hash")[batch.texts() - batch.run.shift]
        chosen = np.flatnonzero(np.isin(hashes, self._text_hashes))
        if not len(chosen):
            return self._values, found
        places = places_of(batch.only(chosen))
        firsts, targets = numbers(places["first"]), numbers(places["target"])
        bounds = [*group_starts(numbers(places["text"])).tolist(), len(chosen)]
        sources = texts_at(self._index, places.take(numeric(bounds[:-1])))
        for (source, _), (first, end) in zip(sources, pairwise(bounds), strict=True):
            labelled = self._first_tokens(source)
            is_near = np.isin(firsts[first:end], labelled) | np.isin(targets[first:end], labelled)
            for number in (first + np.flatnonzero(is_near)).tolist():
                (row,) = places[number : number + 1].to_pylist()
                found[chosen[number]] = self._places[label_of(source, row, self._labels)]
        return self._values, found

    def key(self, value: str) -> str:
        return name_key(value)

    def meeting(self, batch: HitBatch, condition: Condition) -> Mask:
        """For each hit, whether its label meets a condition. No label is the empty one."""
        values, places = self.values_in(batch)
        is_met = [condition.accepts(value or "") != condition.negated for value in values]
        return np.asarray(np.array(is_met)[places])

    def note_unknown(self, condition: Condition) -> None:
        """A mistyped label would pass for one that these hits happen to lack."""
        if not any(condition.accepts(value or "") for value in self._values):
            log.warning("No hit has the %s %s.", self._scheme, condition.asked)

    def note_disputes(self) -> None:
        """Say what a filter on the labels may miss."""
        if disputed := sum(value == DISPUTED for value in self._labels.values()):
            message = "Hits on whose %s the coders disagree count as %r: %s. --coder %s settles it."
            log.warning(message, self._scheme, DISPUTED, f"{disputed:,}", FINAL)

    def _first_tokens(self, source: PlacedTokens) -> list[int]:
        """The numbers of the tokens in which the text's labelled hits begin."""
        spans = filter(None, map(source.places.span, self._by_text[source.text.id]))
        return [source.number_at(start) for start, _ in spans]


def shown_labels(snapshot: Snapshot, names: Iterable[str]) -> ShownLabels:
    """What `--label` adds to a concordance. A new scheme gives an empty column, to be filled."""
    shown = {}
    for name in names:
        scheme, coder = scheme_and_coder(name.removeprefix(LABEL))
        require_free_name(scheme)
        shown[name] = counted_labels(read_labels(snapshot.path), scheme, coder)
        if not shown[name]:
            log.info("No hit has a label for %s yet.", name)
    return shown


def require_free_name(scheme: str) -> None:
    if scheme in Hit.__slots__:
        raise UsageError(f"A concordance has a column {scheme} of its own. Rename the scheme.")
