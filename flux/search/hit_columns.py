"""The columns whose value belongs to a hit and not to its text, such as the word that it matched.

A table groups hits by such a column, and a concordance picks those of one row, through one class.
"""

from typing import Protocol

import numpy as np

from flux.corpus.texts.selection import LABEL
from flux.search.arrays import Numbers
from flux.search.attributes import LISTED_ATTRIBUTES
from flux.search.hit_labels import LabelColumn
from flux.search.matches import NO_TARGET
from flux.search.scope import HitBatch, QueryScope
from flux.search.word_counts import Words
from flux.text.keys import spelling, word_key


class HitColumn(Protocol):
    def values_in(self, batch: HitBatch) -> tuple[list[str | None], Numbers]:
        """Some values as they are written, and for each hit the place of its own; -1 for none."""

    def key(self, value: str) -> str:
        """The same for all spellings of a value."""


def is_hit_column(name: str) -> bool:
    return name in LISTED_ATTRIBUTES or name.startswith(LABEL)


def hit_column(scope: QueryScope, name: str, *, ignore_case: bool) -> HitColumn:
    if name.startswith(LABEL):
        return LabelColumn(scope.index, name)
    return _Matched(scope, name, ignore_case=ignore_case)


class _Matched:
    """The words, lemmas or parts of speech that a hit consists of, or those of its target."""

    def __init__(self, scope: QueryScope, attribute: str, *, ignore_case: bool) -> None:
        self._words = Words(scope, attribute, ignore_case=ignore_case)
        self._ignore_case = ignore_case

    def values_in(self, batch: HitBatch) -> tuple[list[str | None], Numbers]:
        found = batch.matches
        places = np.full(len(found.starts), -1)
        has_node = slice(None) if found.targets is None else found.targets != NO_TARGET
        if not len(places[has_node]):
            return [], places
        forms, places[has_node] = self._words.forms_in(batch)
        return self._words.labels(forms["example"]).to_pylist(), places

    def key(self, value: str) -> str:
        return " ".join(map(word_key if self._ignore_case else spelling, value.split(" ")))
