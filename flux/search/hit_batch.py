"""The hits of a query in some texts, and their places there."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from flux.search.arrays import Mask, Numbers, numeric
from flux.search.corpus_index import Run
from flux.search.matches import NO_TARGET, Matches
from flux.search.segment import Segment


class HitBatch(NamedTuple):
    """All hits in some texts that follow each other."""

    run: Run
    matches: Matches  # in positions of the run's segment

    @property
    def segment(self) -> Segment:
        return self.run.segment

    def only(self, chosen: Mask | Numbers | slice) -> "HitBatch":
        return HitBatch(self.run, self.matches.only(chosen))

    def texts(self) -> Numbers:
        """The number of each hit's text in the corpus."""
        return self.segment.units_at("text", self.matches.starts) + self.run.shift

    def offsets(self) -> Numbers:
        """How many tokens of its text come before each hit."""
        return np.asarray(self.matches.starts - self._text_starts())

    def sentences(self) -> Matches:
        """For each hit, the sentence or sentences that hold it."""
        borders, found = self.segment.starts_of("s"), self.matches
        first, last = (self.segment.units_at("s", each) for each in (found.starts, found.ends - 1))
        return Matches(borders[first], borders[last + 1])

    def _text_starts(self) -> Numbers:
        return self.segment.starts_of("text").take(self.texts() - self.run.shift)


def places_of(batch: HitBatch) -> pa.Table:
    """A row for each hit, with what `hits.hits_at` needs to find it in its text."""
    found, texts, first = batch.matches, batch.texts(), batch.offsets()
    whole = np.full(len(texts), -1)
    targets = whole
    if found.targets is not None:
        targets = np.where(found.targets == NO_TARGET, -1, first + (found.targets - found.starts))
    columns = {
        "text": texts,
        "shard": batch.segment.text_numbers("shard")[texts - batch.run.shift],
        "place": batch.segment.text_numbers("place")[texts - batch.run.shift],
        "first": first,
        "last": first + (found.ends - found.starts - 1),
        "first_term": whole if found.first_terms is None else found.first_terms,
        "last_term": whole if found.last_terms is None else found.last_terms,
        "target": targets,
    }
    return pa.table({name: numeric(column) for name, column in columns.items()})
