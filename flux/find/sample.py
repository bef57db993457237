"""The result of a search, and the words in which it says how it was drawn."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, TextIO

from babel import Locale

from flux.files import atomic_text
from flux.find.estimate import BlogEstimate
from flux.find.host_check import HostOutcome
from flux.find.links import LINK
from flux.find.options import BlogSearch
from flux.find.sources import SourceChoice
from flux.inputs.sampling_method import comment_lines
from flux.tables import write_table
from flux.text.language import check_language
from flux.version import FLUX_VERSION


class FoundBlog(NamedTuple):
    url: str
    source: str  # the id of a crawl or a host graph, or `link`
    last_post: str | None  # the day, if the blog has a feed


@dataclass(frozen=True, slots=True)
class BlogSample:
    """The blogs that `find_blogs` drew, in random order."""

    blogs: tuple[FoundBlog, ...]
    estimate: BlogEstimate | None  # None if the sources ran out, or too few blogs were drawn
    outcomes: Mapping[str, int]  # of the hosts that were checked
    method: str  # how they were drawn, in paragraphs for a methods section

    def write(self, target: TextIO | str | os.PathLike[str]) -> None:
        """Write the list that a build takes. Its comments carry `method` into the data sheet."""
        if isinstance(target, str | os.PathLike):
            with atomic_text(Path(target)) as stream:
                self.write(stream)
        else:
            target.writelines(comment_lines(self.method))
            write_table(target, FoundBlog._fields, self.blogs, "tsv")


@dataclass(slots=True)
class SearchRecord:
    """What a search did, as far as the last blog of its sample."""

    search: BlogSearch
    domain: str
    choice: SourceChoice
    stretches: int
    stretches_read: int = 0
    hosts_drawn: int = 0
    blogs_in_frame: int = 0  # the others came from further crawls or by links
    further_crawls: list[str] = field(default_factory=list)
    blogs: list[FoundBlog] = field(default_factory=list)
    outcomes: Counter[HostOutcome] = field(default_factory=Counter)
    estimate: BlogEstimate | None = None

    def sample(self) -> BlogSample:
        paragraphs = (self._what(), self._how(), self._checks(), self._size(), self._biases())
        method = "\n".join(" ".join(sentences) for sentences in paragraphs)
        outcomes = {outcome.name.lower(): count for outcome, count in self.outcomes.most_common()}
        return BlogSample(tuple(self.blogs), self.estimate, outcomes, method)

    def _what(self) -> Iterator[str]:
        codes = dict.fromkeys(map(check_language, self.search.lang))
        languages = " or ".join(Locale("en").languages.get(code, code) for code in codes)
        place = f" under {self.domain}" if self.domain else ""
        yield (
            f"Sample size: {len(self.blogs):,}. These living WordPress blogs in {languages}{place} "
            f"were drawn on {datetime.now(UTC):%Y-%m-%d} by flux {FLUX_VERSION} "
            f"with the seed {self.search.seed}."
        )
        if len(self.blogs) < self.search.blogs:
            yield f"The sources had fewer than the {self.search.blogs:,} that were asked for."

    def _how(self) -> Iterator[str]:
        sources = [f"the crawl {name}" for name in self.choice.crawls]
        if self.choice.graph:
            sources.append(f"the host graph {self.choice.graph}")
        yield f"Each host in {' or '.join(sources)} of Common Crawl had the same chance."
        yield from self.choice.remarks
        yield (
            f"The hosts were divided into stretches, of which {self.stretches_read:,} of "
            f"{self.stretches:,} were drawn at random. Their {self.hosts_drawn:,} hosts were "
            "checked in random order for as long as blogs were lacking."
        )
        linked = sum(1 for blog in self.blogs if blog.source == LINK)
        if further := len(self.blogs) - self.blogs_in_frame - linked:
            crawls = ", ".join(self.further_crawls)
            yield f"They ran out, and {further:,} more came from other crawls ({crawls})."
        if linked:
            yield f"The indexes ran out, and {linked:,} more came by links from the blogs found."

    def _checks(self) -> Iterator[str]:
        yield (
            "A host qualified if it answered as WordPress and at least half of the posts in its "
            "feed (or without a feed its home page) were in the language."
        )
        counts = "; ".join(f"{n:,} {outcome}" for outcome, n in self.outcomes.most_common())
        yield f"Hosts checked: {self.outcomes.total():,}{f' ({counts})' if counts else ''}."

    def _size(self) -> Iterator[str]:
        if self.estimate is None and self.blogs_in_frame == self.search.blogs:
            yield "The sample is too small to tell how many such blogs there are."
        elif self.estimate is None:
            yield (
                f"All hosts of the first sources were checked, and {self.blogs_in_frame:,} "
                f"qualified. So the number of such blogs is at least {len(self.blogs):,}."
            )
        else:
            blogs, low, high = (_rounded(number) for number in self.estimate)
            yield (
                f"These sources seem to hold about {blogs} such blogs (95% interval: {low} to "
                f"{high}). Blogs that they do not name are not counted."
            )

    def _biases(self) -> Iterator[str]:
        yield (
            "The sample is biased towards blogs that others link to (Common Crawl follows links) "
            "and towards those that are still online and open to crawlers."
        )
        if not self.choice.graph:
            year = max(self.choice.crawls).split("-")[2]
            yield f"It lacks blogs that began after the crawl of {year} or that ban its crawler."
        if any(blog.source == LINK for blog in self.blogs):
            yield "The blogs that came by links are no random sample: they favour close circles."
        yield (
            "It misses blogs that have changed their language or moved to another host and most "
            "of those in a folder of a larger site. A blog of ten posts had the same chance as "
            "one of ten thousand."
        )


def _rounded(number: int) -> str:
    """To three digits, since the rest of an estimate is noise."""
    return f"{round(number, min(0, 3 - len(str(number)))):,}"
