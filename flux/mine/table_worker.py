"""The tables worker: relational tables as JSON lines, and their statistics."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from extract.structured.tables import Table, read_table
from flux.mine.counts import Tally, Totals
from flux.mine.hosts import domain_of, host_of
from flux.mine.mined_page import MinedPage
from flux.mine.plugins import Worker
from flux.mine.publish import MiningJob, Pages, write_rows


def _tables(page: MinedPage) -> Iterator[dict[str, object] | str]:
    """Each relational table, and for each other one the reason."""
    for index, element in enumerate(page.tree.iter("table")):
        if isinstance(table := read_table(element), Table):
            yield {
                "index": index,
                "caption": table.caption,
                "header": table.header,
                "rows": table.rows,
            }
        else:
            yield table.value


WORKER = Worker(_tables, name="tables", pattern=rb"(?i)<table")


def write_tables(worker: str, job: MiningJob, pages: Pages, tally: Tally) -> list[Path]:
    return write_rows(worker, job, _relational(pages, tally), tally)


def describe_tables(totals: Totals) -> dict[str, Any]:
    return {
        "relational": totals.counts("rows")["tables"],
        "with_header": totals.counts("tables")["with_header"],
        "layout": totals.counts("layout"),
        "rows": _spread(totals.counts("table rows")),
        "columns": _spread(totals.counts("table columns")),
        "header_labels": totals.top("header labels", "tables"),
    }


def _relational(pages: Pages, tally: Tally) -> Pages:
    for url, found in pages:
        for table in found:
            if isinstance(table, str):
                tally.add("layout", table)
                continue
            header, rows = table["header"], table["rows"]
            tally.add("tables", "with_header", header is not None)
            tally.add("table rows", str(len(rows)))
            tally.add("table columns", str(len(rows[0])))
            for label in dict.fromkeys(label.lower() for label in header or () if label):
                tally.add("header labels", label, domain=domain_of(host_of(url)))
            yield url, [table]


def _spread(histogram: Counter[str]) -> dict[str, float]:
    if not histogram:
        return {}
    sizes, counts = zip(*sorted((int(size), n) for size, n in histogram.items()), strict=True)
    total = sum(counts)
    median = sizes[bisect_left(list(accumulate(counts)), total / 2)]
    mean = sum(size * n for size, n in zip(sizes, counts, strict=True)) / total
    return {"min": sizes[0], "median": median, "mean": round(mean, 2), "max": sizes[-1]}
