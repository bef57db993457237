"""The tokens around the hits of a query. Those in several windows are taken once."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from flux.search.arrays import Mask, Numbers, group_starts, positions_in
from flux.search.matches import Matches
from flux.search.questions import WindowQuestion
from flux.search.scope import HitBatch
from flux.search.segment import Segment

Stretches = tuple[Numbers, Numbers]  # their starts, in order, and their ends


def nodes_of(batch: HitBatch) -> Stretches:
    """The hits, or their targets if the query has one."""
    starts, ends = batch.matches.nodes()
    return (starts, ends) if batch.matches.targets is None else (np.sort(starts), np.sort(ends))


def windows_around(segment: Segment, nodes: Stretches, question: WindowQuestion) -> Stretches:
    """Each node together with its window."""
    starts, ends = nodes
    borders, window = segment.starts_of(question.within), min(question.window, segment.size)
    if question.side != "right":
        starts = np.maximum(starts - window, borders[segment.units_at(question.within, starts)])
    if question.side != "left":
        ends = np.minimum(ends + window, borders[segment.units_at(question.within, ends - 1) + 1])
    return starts, ends


def positions_covered(stretches: Stretches) -> Iterator[Numbers]:
    """Each position once. However wide the windows are, a few million come at a time."""
    reached = np.maximum.accumulate(np.append(0, stretches[1]))
    starts, ends = np.maximum(stretches[0], reached[:-1]), reached[1:]
    cuts = group_starts(np.cumsum(ends - starts) >> 21)
    for first, end in pairwise([*cuts, len(starts)]):
        yield positions_in(starts[first:end], ends[first:end])


def collocates_in(batch: HitBatch, question: WindowQuestion, types: Mask) -> HitBatch:
    """Each token of these types that is in a window and in no node, as a hit of its own."""
    segment, nodes = batch.segment, nodes_of(batch)
    chunks = positions_covered(windows_around(segment, nodes, question))
    found = [each[types.take(segment.types_at(each))] for each in chunks]
    positions = np.concatenate([np.zeros(0, np.int64), *found])
    reached = np.maximum.accumulate(np.append(0, nodes[1]))
    positions = positions[positions >= reached[nodes[0].searchsorted(positions, "right")]]
    positions = positions.astype(batch.matches.starts.dtype)
    return HitBatch(batch.run, Matches(positions, positions + 1))
