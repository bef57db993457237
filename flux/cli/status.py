"""flux status"""

import csv
import sys
from collections.abc import Iterable
from dataclasses import astuple, fields
from datetime import timedelta
from typing import Annotated

from typer import Option

from flux.cli.options import CorpusFolder, Quiet


def command(
    corpus: CorpusFolder,
    blogs: Annotated[bool, Option("--blogs", help="List every blog, as TSV.")] = False,
    skipped: Annotated[
        bool, Option("--skipped", help="List the seeds and pages that gave nothing, as TSV.")
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Show how far a corpus is, also while it is being built."""
    from flux.cli.summary import summary_lines
    from flux.corpus import census
    from flux.corpus.folder import Corpus

    opened = Corpus(corpus)
    if blogs:
        header = [field.name for field in fields(census.BlogSummary)]
        _table(header, map(astuple, census.blog_summaries(opened)))
    if skipped:
        _table(["url", "reason", "detail"], census.problems(opened))
    if blogs or skipped:
        return

    totals = census.take_census(opened)
    print(*summary_lines(totals), sep="\n")
    stated = [(b.posts_stated, b.posts) for b in census.blog_summaries(opened) if b.posts_stated]
    if stated:
        expected, got = map(sum, zip(*stated, strict=True))
        print(f"Expected  {expected:,} posts by the blogs' own count; got {got:,} from those blogs")
    print(f"Requests  {totals.requests:,}, {totals.size / 1e6:,.1f} MB")
    if totals.seconds_left:
        left = timedelta(seconds=round(totals.seconds_left))
        print(f"Rate      {totals.rate:.1f} requests a second of late; about {left} left")
    if totals.blogs["failed"] or totals.blogs["parked"]:
        print(f"To try the failed and parked blogs again: flux build -o {corpus} --retry")


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(header)
    table.writerows(rows)
