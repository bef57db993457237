"""Finding a query in a corpus: all of its hits, or one page of them with the total."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from flux.corpus.snapshot import Snapshot
from flux.progress import Progress, silent
from flux.search.covered import Query, explain_no_hits, parse_query
from flux.search.functions import Queried, public_function
from flux.search.hits import Hit, hits_at
from flux.search.places import first_places, places_in
from flux.search.query_scope import QueryScope, open_scope
from flux.search.questions import SearchPage, SearchQuestion
from flux.store.folder import CorpusFolder


@dataclass(frozen=True, slots=True)
class Concordance:
    """Some of a query's hits, and how many there are in all."""

    hits: list[Hit]
    total: int  # before any sample is drawn


def all_hits(
    corpus: Queried, question: SearchQuestion, progress: Progress = silent
) -> Iterator[Hit]:
    """Every occurrence in the kept posts and their comments, with `context` characters a side.

    `sample` draws so many at random; the same `seed` draws the same from the same corpus.
    """
    parsed = parse_query(question.query, cql=question.cql, match_case=question.match_case)
    source = corpus if isinstance(corpus, Snapshot) else CorpusFolder(corpus)
    sort, sample, most = question.sort, question.sample, question.limit or None

    def hits() -> Iterator[Hit]:
        with open_scope(source, question.selection, question.quoted, progress) as scope:
            tables = _places(scope, parsed, question)
            if sort or sample or most:
                tables = iter([first_places(tables, sort=sort, sample=sample, most=most)[0]])
            found = False
            for table in filter(None, tables):
                found = True
                yield from hits_at(scope.snapshot, table, question.context)
        if not found:
            explain_no_hits(parsed)

    return hits()


def page_of_hits(corpus: Queried, page: SearchPage, progress: Progress = silent) -> Concordance:
    """`limit` of the hits of `search_corpus`, from `offset` on. Only their texts are read."""
    parsed = parse_query(page.query, cql=page.cql, match_case=page.match_case)
    with open_scope(corpus, page.selection, page.quoted, progress) as scope:
        tables, most = _places(scope, parsed, page), page.offset + page.limit
        places, total = first_places(tables, sort=page.sort, sample=page.sample, most=most)
        if places is None:
            explain_no_hits(parsed)
            return Concordance([], 0)
        hits = hits_at(scope.snapshot, places[page.offset :], page.context)
        return Concordance(list(hits), total)


def _places(scope: QueryScope, query: Query, question: SearchQuestion) -> Iterator[pa.Table]:
    return scope.each(partial(places_in, query=query, sort=question.sort, seed=question.seed))


search_corpus = public_function("search_corpus", SearchQuestion, all_hits)
concordance_page = public_function("concordance_page", SearchPage, page_of_hits)
