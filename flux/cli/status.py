"""flux status"""

import sys
from dataclasses import astuple, fields
from typing import Annotated

from typer import Option

from flux.cli.options import CorpusFolder, Quiet, RawCells
from flux.errors import UsageError
from flux.tables import write_table


def command(
    corpus: CorpusFolder,
    blogs: Annotated[bool, Option("--blogs", help="Describe every blog, as TSV.")] = False,
    skipped: Annotated[
        bool, Option("--skipped", help="List the seeds and pages that gave nothing, as TSV.")
    ] = False,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Show how far a corpus is, also while it is being built."""
    from detect.urls import blog_key
    from flux.cli.summary import status_lines
    from flux.corpus import census
    from flux.corpus.blog_descriptions import BlogDescription
    from flux.corpus.decisions import cells_of_blogs, read_decisions
    from flux.curate.row_stamps import ROW_STAMP, row_stamp
    from flux.store.folder import CorpusFolder

    if blogs and skipped:
        raise UsageError("--blogs and --skipped give different tables. Ask for one at a time.")
    opened = CorpusFolder(corpus)
    if blogs:
        header = [field.name for field in fields(census.BlogSummary)]
        header += BlogDescription._fields
        described = census.blog_descriptions(opened)
        decided = cells_of_blogs(read_decisions(opened.path))
        own = list(dict.fromkeys(name for cells in decided.values() for name in cells))

        def row(blog: census.BlogSummary) -> list[object]:
            cells = decided.get(blog_key(blog.url), {})
            description = described.get(blog.url, BlogDescription())
            return [*astuple(blog), *description, *map(cells.get, own), row_stamp(cells, own)]

        rows = map(row, census.blog_summaries(opened))
        write_table(sys.stdout, [*header, *own, ROW_STAMP], rows, "tsv", raw_cells)
    elif skipped:
        header = ["url", "reason", "detail"]
        write_table(sys.stdout, header, census.problems(opened), "tsv", raw_cells)
    else:
        print(*status_lines(opened, str(corpus)), sep="\n")
