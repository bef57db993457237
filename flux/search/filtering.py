"""The texts of an index that meet some filters, and notes on what those did unasked."""

from collections.abc import Iterator

import numpy as np

from flux.corpus.texts.selection import Condition, Selection
from flux.search.arrays import Mask
from flux.search.corpus_index import CorpusIndex


def filtered(index: CorpusIndex, texts: Mask, selection: Selection) -> tuple[Mask, list[str]]:
    """Those of `texts` that a resolved selection has, and the notes. Labels are not looked at."""
    notes = []
    conditions = [each for each in selection.conditions if not each.is_on_labels]
    bounds = [each for each in conditions if each.is_bound]
    for condition in (each for each in conditions if not each.is_bound):
        is_met = index.meeting(condition)
        is_unknown = is_met.all() if condition.negated else not is_met.any()
        if condition.asked and is_unknown:  # a mistyped value would pass for a finding
            notes.append(f"No text of the corpus has the {condition.facet} {condition.asked}.")
        texts = texts & is_met
    for facet in dict.fromkeys(each.facet for each in bounds):
        if count := np.count_nonzero(texts & index.meeting(Condition(facet, bool, negated=True))):
            notes.append(f"Texts that are left out since their {facet} is not known: {count:,}.")
    for condition in bounds:
        texts = texts & index.meeting(condition)
    if conditions and not (notes or texts.any()):
        notes.append("No text meets these filters.")
    if selection.only_comments:
        notes += _on_pingbacks(index, texts)
    return texts, notes


def _on_pingbacks(index: CorpusIndex, texts: Mask) -> Iterator[str]:
    is_comment = index.meeting(Condition("type", "comment".__eq__))
    if (texts & is_comment).any() and (count := np.count_nonzero(texts & ~is_comment)):
        yield (
            f"Pingbacks and reactions among these comments: {count:,}. Their words were not "
            "written for the thread. --no-pingbacks leaves them out."
        )
