"""Finding a query in a corpus: all of its hits, or one page of them with the total."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from flux.corpus.reading import CorpusLike
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.selection import EVERYTHING, Selection
from flux.progress import Progress, silent
from flux.search.covered import explain_no_hits, parse_query
from flux.search.hits import Hit, hits_at
from flux.search.places import Sort, check_order, first_places, places_in
from flux.search.query_scope import open_scope
from flux.store.folder import CorpusFolder


@dataclass(frozen=True, slots=True)
class Concordance:
    """Some of a query's hits, and how many there are in all."""

    hits: list[Hit]
    total: int  # before any sample is drawn


def search_corpus(
    corpus: CorpusLike | Snapshot,
    query: str,
    *,
    selection: Selection = EVERYTHING,
    context: int = 40,
    cql: bool = False,
    match_case: bool = False,
    quoted: bool = True,
    sort: Sort | None = None,
    sample: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Iterator[Hit]:
    """Every occurrence in the kept posts and their comments, with `context` characters a side.

    `sample` draws so many at random; the same `seed` draws the same from the same corpus.
    """
    check_order(sort, context=context, sample=sample)
    parsed = parse_query(query, cql=cql, match_case=match_case)
    source = corpus if isinstance(corpus, Snapshot) else CorpusFolder(corpus)

    def hits() -> Iterator[Hit]:
        with open_scope(source, selection, quoted, progress) as scope:
            tables = scope.each(partial(places_in, query=parsed, sort=sort, seed=seed))
            if sort or sample is not None:
                tables = iter([first_places(tables, sort=sort, sample=sample, most=None)[0]])
            found = False
            for table in filter(None, tables):
                found = True
                yield from hits_at(scope.snapshot, table, context)
        if not found:
            explain_no_hits(parsed)

    return hits()


def concordance_page(
    corpus: CorpusLike | Snapshot,
    query: str,
    *,
    offset: int = 0,
    limit: int = 100,
    selection: Selection = EVERYTHING,
    context: int = 40,
    cql: bool = False,
    match_case: bool = False,
    quoted: bool = True,
    sort: Sort | None = None,
    sample: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Concordance:
    """`limit` of the hits of `search_corpus`, from `offset` on. Only their texts are read."""
    check_order(sort, context=context, sample=sample, offset=offset, limit=limit)
    parsed = parse_query(query, cql=cql, match_case=match_case)
    with open_scope(corpus, selection, quoted, progress) as scope:
        tables = scope.each(partial(places_in, query=parsed, sort=sort, seed=seed))
        places, total = first_places(tables, sort=sort, sample=sample, most=offset + limit)
        if places is None:
            explain_no_hits(parsed)
            return Concordance([], 0)
        return Concordance(list(hits_at(scope.snapshot, places[offset:], context)), total)
