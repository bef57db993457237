"""All that the page of one word shows. Each figure comes with the search that gives its lines."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from extract.model import Post
from flux.corpus.texts.selecting import resolve_selection
from flux.errors import UsageError
from flux.progress import Progress, silent
from flux.report.citing import cite_corpus
from flux.search import queries, scope
from flux.search.answers import table_for
from flux.search.concordance import all_hits
from flux.search.corpus_index import CorpusIndex, Queried, open_index
from flux.search.hits import Hit
from flux.search.questions import (
    CollocationsQuestion,
    CountQuestion,
    Question,
    SearchQuestion,
    Side,
    Sort,
    WordQuestion,
)
from flux.search.row_lines import lines_question
from flux.search.word_queries import query_for_word

_FIRST_USES, _HITS_FOR_FIRST_USES = 5, 60
_COLLOCATES, _CANDIDATE_COLLOCATES = 8, 80
_MOST_YEARS_BY_MONTH = 2


class Attestation(NamedTuple):
    """A use in its sentence, with the post that is or holds its text."""

    hit: Hit
    post: Post

    @property
    def last_change(self) -> str | None:
        """The day on which the text was last changed, if it says so. No comment does."""
        return self.post.modified[:10] if self.hit.kind == "post" and self.post.modified else None

    @property
    def certain_from(self) -> str | None:
        """The day, or else month or year, that `--sort certain` goes by."""
        if self.hit.doubtful_date:
            return None
        return max((self.hit.date or "")[:10], self.last_change or "") or None

    @property
    def captured(self) -> str | None:
        """The day of the post's capture. A younger comment came with another, which is unknown."""
        day = self.post.provenance.time[:10] if self.post.provenance else ""
        is_younger = self.hit.kind == "comment" and (self.hit.date or "")[:10] > day
        return None if is_younger else day or None


@dataclass(frozen=True, kw_only=True)
class WordProfile:
    """Rows are those of `count_corpus` or `find_collocations`, each with its search as `lines`."""

    question: WordQuestion
    lines: SearchQuestion  # all uses
    totals: dict[str, Any]  # hits, tokens, texts, writers and blogs
    forms: list[dict[str, Any]]
    languages: list[dict[str, Any]]  # those with a use
    first_uses: list[Attestation]  # of the first threads in which the word is certain
    possibly_earlier: Attestation | None  # the earliest published, if that precedes them all
    period: str  # of the trend: year or month
    trend: list[dict[str, Any]]
    blogs: list[dict[str, Any]]  # also those without a use
    collocates: dict[str, list[dict[str, Any]]]  # left and right
    examples: list[Attestation]
    corpus_name: str
    filters: str  # for people; empty for the whole corpus
    citation: str  # of the corpus, or of the selected texts


def word_profile(
    corpus: Queried, question: WordQuestion, progress: Progress = silent
) -> WordProfile:
    """A word's forms, first uses, trend, spread, collocates and examples, from one snapshot.

    Raises `UsageError` if no selected text has the word.
    """
    with open_index(corpus, progress) as index, _each_note_once():
        with scope.scope_of(index, question, question.selection, progress) as selected:
            asker = _Asker(index, question, query_for_word(selected, question), progress)
        blogs = asker.counts("blog")
        if not any(row["hits"] for row in blogs):
            raise UsageError(f"No selected text has the word {question.word[:60]!r}.")
        languages = [row for row in asker.counts("language") if row["hits"]]
        years = asker.counts("year")
        known = [int(row["year"]) for row in years if row["year"]]
        period = "month" if known and known[-1] - known[0] < _MOST_YEARS_BY_MONTH else "year"
        first_uses = asker.first_uses()
        return WordProfile(
            question=question,
            lines=asker.lines,
            totals=_totals(blogs),
            forms=asker.counts("word"),
            languages=languages,
            first_uses=first_uses,
            possibly_earlier=asker.published_before(first_uses),
            period=period,
            trend=years if period == "year" else asker.counts(period),
            blogs=blogs,
            collocates={side: asker.collocates(side) for side in ("left", "right")},
            examples=asker.attestations("example", question.limit),
            corpus_name=index.snapshot.settings.name,
            filters=resolve_selection(question.selection, index.snapshot).described(),
            citation=cite_corpus(index.snapshot, question.selection),
        )


class _Asker:
    """Asks the ordinary questions about one query."""

    def __init__(
        self, index: CorpusIndex, question: WordQuestion, query: str, progress: Progress
    ) -> None:
        self._index, self._progress = index, progress
        self._shared: dict[str, Any] = {"query": query, "cql": True}
        self._shared |= {n: getattr(question, n) for n in ("selection", "quoted", "with_code")}
        self.lines = SearchQuestion(**self._shared)

    def counts(self, column: str) -> list[dict[str, Any]]:
        return self._rows(CountQuestion(**self._shared, by=[column]))

    def collocates(self, side: Side) -> list[dict[str, Any]]:
        """Without punctuation."""
        question = CollocationsQuestion(
            **self._shared, side=side, ignore_case=True, limit=_CANDIDATE_COLLOCATES
        )
        return [row for row in self._rows(question) if row["word"][0].isalnum()][:_COLLOCATES]

    def attestations(self, sort: Sort, limit: int) -> list[Attestation]:
        question = replace(self.lines, sort=sort, limit=limit, context="sentence")
        hits = list(all_hits(self._index, question, self._progress))
        posts = {each: self._index.snapshot.get(each or "") for each in {hit.post for hit in hits}}
        return [Attestation(hit, post) for hit in hits if (post := posts[hit.post])]

    def first_uses(self) -> list[Attestation]:
        by_thread: dict[str | None, Attestation] = {}
        for use in self.attestations("certain", _HITS_FOR_FIRST_USES):
            if use.certain_from:
                by_thread.setdefault(use.post.id, use)
        return list(by_thread.values())[:_FIRST_USES]

    def published_before(self, first_uses: list[Attestation]) -> Attestation | None:
        """Without any certain use, the earliest is given even if it has no date."""
        (earliest,) = self.attestations("date", 1)
        if not first_uses:
            return earliest
        first, day = first_uses[0], (earliest.hit.date or "")[:10]
        is_earlier = day and day < (first.certain_from or "") and earliest.hit.id != first.hit.id
        return earliest if is_earlier else None

    def _rows(self, question: Question) -> list[dict[str, Any]]:
        rows = table_for(self._index, question, self._progress)
        return [{**row, "lines": lines_question(question, row)} for row in rows]


def _totals(blogs: list[dict[str, Any]]) -> dict[str, Any]:
    """A text and a writer belong to one blog, so the blogs' figures add up."""
    names = "hits", "tokens", "texts", "writers", "blogs"
    return {name: sum(row[name] for row in blogs) for name in names}


@contextmanager
def _each_note_once() -> Iterator[None]:
    """Each question would repeat what the query leaves out, and hint at a query that none typed."""
    said: set[str] = set()
    thread = threading.get_ident()

    def is_news(record: logging.LogRecord) -> bool:
        if record.thread != thread:
            return True
        is_new = record.name == scope.log.name and record.getMessage() not in said
        said.add(record.getMessage())
        return is_new

    for log in (scope.log, queries.log):
        log.addFilter(is_news)
    try:
        yield
    finally:
        for log in (scope.log, queries.log):
            log.removeFilter(is_news)
