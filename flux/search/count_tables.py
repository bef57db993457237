"""What every table of counts has: the sizes of its cells, its rates, and its order."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.texts.facets import TIMES
from flux.search.arrays import (
    Numbers,
    booleans,
    numeric,
    strings,
    taken,
)
from flux.search.buckets import Columns
from flux.search.cells import Cells
from flux.search.dispersion import BlogCounts, row_sums
from flux.search.intervals import UnitSums, rate_interval
from flux.search.questions import CountQuestion, column_heading
from flux.search.scope import QueryScope


def cell_sizes(scope: QueryScope, cells: Cells) -> tuple[Columns, BlogCounts]:
    """The tokens of each cell, with the sums for its intervals; and those of each blog in it."""
    tokens = scope.sizes[cells.texts].astype(np.int64)
    of_blogs = BlogCounts.of(cells.cells, scope.index.column("blog").codes[cells.texts], tokens)
    sizes = {
        "tokens": row_sums(of_blogs.rows, of_blogs.counts, cells.size),
        "all_texts": np.bincount(cells.cells, minlength=cells.size),
        "all_blogs": np.bincount(of_blogs.rows, minlength=cells.size),
        "text_sizes_squared": row_sums(cells.cells, tokens**2, cells.size),
        "blog_sizes_squared": row_sums(of_blogs.rows, of_blogs.counts**2, cells.size),
    }
    return sizes, of_blogs


def with_rates(values: dict[str, pa.Array], sums: Columns, pools: Numbers) -> pa.Table:
    def of_units(unit: str) -> UnitSums:
        names = "all_{}s", "{}s", "{}_squares", "{}_products", "{}_sizes_squared"
        return UnitSums(*(sums[name.format(unit)] for name in names))

    hits, tokens = sums["hits"], sums["tokens"]
    low, high, is_by_blog = rate_interval(hits, tokens, of_units("text"), of_units("blog"), pools)
    columns = {
        "hits": hits,
        "tokens": tokens,
        "per_million": 1e6 * hits / tokens,
        "texts": sums["texts"],
        "blogs": sums["blogs"],
        "per_million_low": 1e6 * low,
        "per_million_high": 1e6 * high,
    }
    share = numeric(sums["top"] / np.maximum(hits, 1), np.float64)
    return pa.table(
        values
        | {name: numeric(column, column.dtype) for name, column in columns.items()}
        | {
            "top_blog_share": pc.if_else(
                booleans(hits > 0), share, pa.nulls(len(hits), share.type)
            ),
            "writers": numeric(sums["writers"], np.int64),
            "sampled_unit": taken(strings(["text", "blog"]), is_by_blog),
        }
    )


def row_order(question: CountQuestion) -> dict[str, str]:
    """A cross-table keeps the rows of one value of its first column together."""
    ascending = {column_heading(name): "ascending" for name in question.by}
    is_ranked = len(question.by) == 1 and question.by[0] not in (*TIMES, "date")
    return {"hits": "descending"} | ascending if is_ranked else ascending
