"""A corpus in a few lines: what was kept, and why the rest was not."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from flux.cli.terminal import is_quiet
from flux.corpus.census import Census, blog_summaries, take_census
from flux.settings import Settings
from flux.shell import shell_word
from flux.store.folder import CorpusFolder


def print_summary(corpus: CorpusFolder) -> None:
    if not is_quiet():
        print(*_summary_lines(take_census(corpus), corpus.settings), sep="\n")
        print(f"TEI       {corpus.path / 'tei'}")
        print(f"Report    {corpus.path / 'report' / 'index.html'}")


def status_lines(corpus: CorpusFolder, name: str) -> Iterator[str]:
    """The summary, with how far the download is. `name` is the folder as the user wrote it."""
    census = take_census(corpus)
    yield from _summary_lines(census, corpus.settings)
    if stated := [(b.posts_stated, b.posts) for b in blog_summaries(corpus) if b.posts_stated]:
        expected, got = map(sum, zip(*stated, strict=True))
        yield f"Expected  {expected:,} posts by the blogs' own count; got {got:,} of them"
    yield f"Requests  {census.requests:,}, {census.size / 1e6:,.1f} MB"
    if run := census.unfinished:
        waiting = run.seeds["waiting"] + run.blogs["waiting"]
        yield f"Run       at work or interrupted; {waiting:,} seeds and blogs are waiting"
        yield f"          Its posts count once it ends. To go on: flux build -o {shell_word(name)}"
    if census.seconds_left:
        left = timedelta(seconds=round(census.seconds_left))
        yield f"Rate      {census.rate:.1f} requests a second of late; about {left} left"
    if census.blogs["failed"] or census.blogs["parked"] or census.completeness["incomplete"]:
        yield f"To try again what failed or is missing: flux build -o {shell_word(name)} --retry"


def _summary_lines(census: Census, settings: Settings) -> Iterator[str]:
    if census.seeds:
        yield f"Seeds     {census.seeds.total():,}: {_listed(census.seeds)}"
    states = (f"{n:,} {state}{_reasons(census, state)}" for state, n in census.blogs.most_common())
    yield f"Blogs     {', '.join(states) or 'none'}"
    if census.completeness:
        missing = f"; missing: {_listed(census.missing)}" if census.missing else ""
        yield f"Verdicts  {_listed(census.completeness)}{missing}"
    yield f"Posts     {census.kept:,} kept"
    if census.custom_types:
        hint = "" if settings.post_types else "; --post-types collects them"
        yield f"Types     {_listed(census.custom_types)}{hint}"
    if census.dropped:
        yield f"Dropped   {census.dropped.total():,}: {_listed(census.dropped)}"
    if count := census.comments_dropped:
        advice = "; --keep-threads keeps short posts that have a discussion"
        yield (
            f"          With them went {count:,} comment{'s' * (count > 1)}"
            f"{advice * ('short' in census.dropped)}"
        )
    if census.skipped:
        yield f"Skipped   {census.skipped.total():,}: {_listed(census.skipped)}"


def _reasons(census: Census, state: str) -> str:
    reasons = Counter({why: n for (of, why), n in census.reasons.items() if of == state})
    return f" ({_listed(reasons)})" if reasons else ""


def _listed(counts: Counter[str]) -> str:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{count:,} {name}" for name, count in ranked)
