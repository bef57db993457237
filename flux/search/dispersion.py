"""Over how many texts, writers and blogs the hits of a table's rows are spread.

The sums are whole numbers, so they are the same however the hits came in batches.
"""

from typing import NamedTuple

import numpy as np

from flux.search.arrays import Numbers, group_starts, scrambled
from flux.search.buckets import Columns


class BlogCounts(NamedTuple):
    """A count for each pair of a row and a blog, in the order of the rows."""

    rows: Numbers
    blogs: Numbers
    counts: Numbers

    @classmethod
    def of(cls, rows: Numbers, blogs: Numbers, counts: Numbers) -> "BlogCounts":
        pairs = rows.astype(np.int64) << 32 | blogs
        runs = group_starts(pairs)  # a blog's texts adjoin, which leaves little to sort
        pairs, counts = pairs[runs], np.add.reduceat(counts, runs, dtype=np.int64)
        order = np.argsort(pairs)
        starts = group_starts(pairs[order])
        pairs, counts = pairs[order[starts]], np.add.reduceat(counts[order], starts)
        pairs, counts = pairs[counts > 0], counts[counts > 0]
        return cls(pairs >> 32, pairs & 0xFFFFFFFF, counts)

    def at(self, rows: Numbers, blogs: Numbers) -> Numbers:
        """The counts of some pairs, all of which it has."""
        own = self.rows << 32 | self.blogs
        return np.asarray(self.counts[own.searchsorted(rows.astype(np.int64) << 32 | blogs)])


def blog_dispersion(hits: BlogCounts, blog_tokens: Numbers, row_count: int) -> Columns:
    """For each row: its `blogs`, the `top` number of hits in one, and the sums for its interval.

    `blog_tokens` has an item for each pair of `hits`.
    """
    top = np.zeros(row_count, np.int64)
    np.maximum.at(top, hits.rows, hits.counts)
    return {
        "blogs": np.bincount(hits.rows, minlength=row_count),
        "top": top,
        "blog_squares": row_sums(hits.rows, hits.counts**2, row_count),
        "blog_products": row_sums(hits.rows, hits.counts * blog_tokens, row_count),
    }


def distinct_writers(rows: Numbers, writers: Numbers, row_count: int) -> Numbers:
    """For each row, how many different `writers` it has. Those are hashes."""
    pairs = scrambled(rows.astype(np.uint64)) + writers
    runs = group_starts(pairs)
    order = runs[np.argsort(pairs[runs])]
    return np.bincount(rows[order[group_starts(pairs[order])]], minlength=row_count)


def row_sums(rows: Numbers, values: Numbers, row_count: int) -> Numbers:
    sums = np.zeros(row_count, np.int64)
    np.add.at(sums, rows, values.astype(np.int64, copy=False))
    return sums
