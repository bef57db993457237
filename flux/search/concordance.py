"""Finding a query in a corpus: all of its hits, or one page of them with the total."""

from collections.abc import Iterator
from dataclasses import dataclass

from flux.corpus.snapshot import Snapshot
from flux.progress import Progress, silent
from flux.search.chosen_hits import chosen_hits, search_scope
from flux.search.corpus_index import CorpusIndex, Queried
from flux.search.functions import public_function
from flux.search.hit_batch import places_of
from flux.search.hit_labels import shown_labels
from flux.search.hits import Hit, hits_at
from flux.search.places import first_places
from flux.search.queries import parse_query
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
    """Every occurrence in the kept posts and their comments, each in its context.

    `context` is a number of characters a side, or "sentence".
    `sample` draws so many at random; the same `seed` draws the same from the same corpus.
    """
    parsed = parse_query(question.query, cql=question.cql, match_case=question.match_case)
    source = corpus if isinstance(corpus, Snapshot | CorpusIndex) else CorpusFolder(corpus)

    def hits() -> Iterator[Hit]:
        with search_scope(source, question, progress) as scope:
            labels = shown_labels(scope.index.snapshot, question.label)
            batches = chosen_hits(scope, parsed, question)
            if question.sort or question.sample or question.limit:
                tables = iter([first_places(scope, batches, question, question.limit or None)[0]])
            else:
                tables = map(places_of, batches)
            for table in tables:
                yield from hits_at(scope.index, table, question.context, progress, labels)

    return hits()


def page_of_hits(corpus: Queried, page: SearchPage, progress: Progress = silent) -> Concordance:
    """`limit` of the hits of `search_corpus`, from `offset` on. Only their texts are read."""
    parsed = parse_query(page.query, cql=page.cql, match_case=page.match_case)
    with search_scope(corpus, page, progress) as scope:
        labels = shown_labels(scope.index.snapshot, page.label)
        places, total = first_places(
            scope, chosen_hits(scope, parsed, page), page, page.offset + page.limit
        )
        hits = hits_at(scope.index, places[page.offset :], page.context, progress, labels)
        return Concordance(list(hits), total)


search_corpus = public_function("search_corpus", SearchQuestion, all_hits)
concordance_page = public_function("concordance_page", SearchPage, page_of_hits)
