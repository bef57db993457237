"""A corpus in a few lines: what was kept, and why the rest was not."""

import logging
from collections import Counter
from collections.abc import Iterator

from flux.corpus.census import Census, take_census
from flux.corpus.folder import Corpus


def print_summary(corpus: Corpus) -> None:
    if logging.getLogger("flux").isEnabledFor(logging.INFO):
        print(*summary_lines(take_census(corpus)), sep="\n")
        print(f"TEI       {corpus.path / 'tei'}")
        print(f"Report    {corpus.path / 'report' / 'index.html'}")


def summary_lines(census: Census) -> Iterator[str]:
    if census.seeds:
        yield f"Seeds     {census.seeds.total():,}: {_listed(census.seeds)}"
    states = (f"{n:,} {state}{_reasons(census, state)}" for state, n in census.blogs.most_common())
    yield f"Blogs     {', '.join(states) or 'none'}"
    yield f"Posts     {census.kept:,} kept"
    if census.dropped:
        yield f"Dropped   {census.dropped.total():,}: {_listed(census.dropped)}"
    if census.skipped:
        yield f"Skipped   {census.skipped.total():,}: {_listed(census.skipped)}"


def _reasons(census: Census, state: str) -> str:
    reasons = Counter({why: n for (of, why), n in census.reasons.items() if of == state})
    return f" ({_listed(reasons)})" if reasons else ""


def _listed(counts: Counter[str]) -> str:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{count:,} {name}" for name, count in ranked)
