"""The two sides of a list of keywords.

A filter that narrowed one side alone would fill the list with its own effect: German comments
against posts of all languages give *und* and *der*. So the filters narrow both sides, but for
those that tell the sides apart.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.selection import Selection
from flux.corpus.texts.subcorpora import with_subcorpus_filters
from flux.search.questions import KeywordsQuestion
from flux.search.scope import QueryScope

# Unless they are all that is asked for, nobody means these to tell the sides apart.
_BACKGROUND = {"language", "type"}


class Side(NamedTuple):
    """What one side of a comparison consists of."""

    filters: str
    tokens: int
    texts: int
    writers: int
    blogs: int

    @classmethod
    def of(cls, filters: str, scope: QueryScope) -> "Side":
        texts, index = np.flatnonzero(scope.sizes), scope.index
        writers = np.sort(index.text_numbers("writer")[texts])
        blogs = np.count_nonzero(np.bincount(index.column("blog").codes[texts]))
        distinct = np.count_nonzero(writers[1:] != writers[:-1]) + min(len(writers), 1)
        return cls(filters, int(scope.sizes.sum()), len(texts), int(distinct), int(blogs))

    def __str__(self) -> str:
        sizes = f"tokens: {self.tokens:,}, texts: {self.texts:,}, writers: {self.writers:,}"
        return f"{self.filters} ({sizes}, blogs: {self.blogs:,})"


class Comparison(NamedTuple):
    focus: Selection
    reference: Selection
    is_rest: bool  # the reference is what `reference` selects and `focus` does not

    def described(self) -> tuple[str, str]:
        focus, reference = self.focus.described(), self.reference.described()
        if self.is_rest:
            reference = f"all other texts with {reference}" if reference else "all other texts"
        return focus or "all texts", reference or "all texts"


def comparison_of(question: KeywordsQuestion, snapshot: Snapshot) -> Comparison:
    """With the subcorpora looked up. A `Selection` as the reference is taken as it is."""
    focus, against = with_subcorpus_filters(question.focus, snapshot.path), question.against
    if isinstance(against, Selection):
        return Comparison(focus, with_subcorpus_filters(against, snapshot.path), is_rest=False)
    named = with_subcorpus_filters(Selection(subcorpus=against), snapshot.path)
    filters = replace(focus, subcorpus=None)
    contrast = _columns(filters) & _columns(named)
    if not (focus.subcorpus or contrast):
        contrast = _columns(filters) - _BACKGROUND or _columns(filters) - {"type"} or {"type"}
    shared = filters.without_columns(contrast)
    return Comparison(focus, replace(shared, subcorpus=named.subcorpus), is_rest=against is None)


def named_reference(question: KeywordsQuestion, snapshot: Snapshot) -> Selection | None:
    """The filters of the texts compared with, as they can be typed. None if those are the rest."""
    if question.against is None or isinstance(question.against, Selection):
        return question.against
    return replace(comparison_of(question, snapshot).reference, subcorpus=question.against)


def rest_of(everything: QueryScope, selection: Selection) -> QueryScope:
    """The texts with which the keywords of `selection` are compared, unless others are named."""
    comparison = comparison_of(KeywordsQuestion(selection), everything.index.snapshot)
    focus = everything.narrowed(comparison.focus)
    return everything.narrowed(comparison.reference).narrowed(~focus.texts)


def _columns(selection: Selection) -> set[str]:
    return {condition.facet for condition in selection.conditions}
