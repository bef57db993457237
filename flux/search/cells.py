"""The cells of a table that counts by columns of the texts: one for each combination of values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from flux.corpus.blog_descriptions import FRACTIONS
from flux.corpus.texts.described_blogs import figure_columns
from flux.corpus.texts.text import NUMBER_COLUMNS
from flux.search.arrays import Numbers, bounds_of, positions_in, taken
from flux.search.scope import QueryScope

_DENSE_CELLS = 1 << 24  # up to so many combinations are numbered without sorting


class Cells(NamedTuple):
    """`texts` and `cells` are pairs, in the order of the texts. A text can be in several cells."""

    texts: Numbers
    cells: Numbers
    values: dict[str, pa.Array]  # for each column, its value in each cell
    size: int  # the number of cells

    def of_texts(self, texts: Numbers) -> tuple[Numbers, Numbers]:
        """For some of its texts: which of them is meant, and the cell, for each cell of each."""
        starts, ends = (self.texts.searchsorted(texts, side) for side in ("left", "right"))
        which = np.repeat(np.arange(len(texts)), ends - starts)
        return which, self.cells[positions_in(starts, ends)]


def cells_of(scope: QueryScope, names: Sequence[str]) -> Cells:
    """Of the texts that have a token. One without a value in a column counts under null."""
    texts = np.flatnonzero(scope.sizes)
    cells, size = np.zeros(len(texts), np.int64), min(len(texts), 1)
    values: dict[str, pa.Array] = {}
    for name in names:
        column = scope.index.column_among(name, scope.texts)
        if column.texts is None:
            codes = column.codes[texts]
        else:
            bounds = bounds_of(np.bincount(column.texts))
            starts, ends = bounds[texts], bounds[texts + 1]
            texts, cells = np.repeat(texts, ends - starts), np.repeat(cells, ends - starts)
            codes = column.codes[positions_in(starts, ends)]
        combinations, cells = _numbered(cells * len(column.values) + codes)
        earlier, own = np.divmod(combinations, len(column.values))
        values = {each: taken(of_cells, earlier) for each, of_cells in values.items()}
        values[name] = taken(column.values, own)
        if name in NUMBER_COLUMNS:
            values[name] = values[name].cast(pa.int64())
        elif name in figure_columns(scope.index.snapshot):
            values[name] = values[name].cast(pa.float64() if name in FRACTIONS else pa.int64())
        size = len(combinations)
    return Cells(texts, cells, values, size)


def _numbered(combinations: Numbers) -> tuple[Numbers, Numbers]:
    """The distinct ones, and the place of each given one among them."""
    if combinations.max(initial=0) > _DENSE_CELLS:
        return np.unique(combinations, return_inverse=True)
    is_used = np.bincount(combinations) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[combinations]
