"""The pages that run a query. Each reads its question from the address, and shows the answer."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from threading import Semaphore
from typing import Any, TypeVar

from markupsafe import Markup
from starlette.responses import Response

from flux.corpus.reading import open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.report.plot import check_plottable, plot_counts
from flux.search.answers import table_for
from flux.search.attributes import LISTED_ATTRIBUTES
from flux.search.concordance import all_hits, page_of_hits
from flux.search.frequencies import counts_by_query
from flux.search.kwic import write_hits
from flux.search.questions import (
    CollocationsQuestion,
    CountQuestion,
    KeywordsQuestion,
    NewWordsQuestion,
    Question,
    SearchQuestion,
)
from flux.search.rows import Row, stacked
from flux.web.attachments import chart_attachment, csv_attachment, table_attachment
from flux.web.filter_form import FILTERS, filter_choices
from flux.web.page_request import PAGE, PageRequest

# These stay from one page to the next.
_QUERY = ("q", "cql", "match_case", "no_quoted", "with_code", *FILTERS)
_CONTEXT = 60
_turns = Semaphore(2)  # each query needs the memory of its command

Found = dict[str, Any]
Asked = TypeVar("Asked", bound=Question)


def concordance(request: PageRequest) -> Response:
    with _asking(request) as (snapshot, found):
        if request.get("q"):
            question = _question(request, SearchQuestion)
            if not request.get("context"):
                question = replace(question, context=_CONTEXT)
            if request.get("format") == "csv":
                hits = all_hits(snapshot, question, request.progress)
                return csv_attachment("concordance", lambda to: write_hits(hits, "csv", 0, to))
            page = page_of_hits(snapshot, question.page(request.offset, PAGE), request.progress)
            found |= {"hits": page.hits, "total": page.total}
            found["is_wide"] = question.context > _CONTEXT
            found["listed"] = min(page.total, question.sample or page.total)
            found["command"] = question.command_line(request.folder)
    return _page(request, "concordance.html", SearchQuestion, found)


def trend(request: PageRequest) -> Response:
    by = "month" if request.get("by") == "month" else "year"

    def lines_of(query: str, period: object) -> str:
        return _lines_with(request, by, period, q=query)

    with _asking(request) as (snapshot, found):
        if request.given(["q", "also"]):
            question = replace(_question(request, CountQuestion), by=by)
            check_plottable(len(question.queries))
            curves = counts_by_query(snapshot, question, request.progress)
            if request.get("format") == "csv":
                rows = stacked(curves)
                return table_attachment("trend", rows.header, rows)
            if request.get("format") == "svg":
                return chart_attachment("trend", plot_counts(curves))
            found |= {"plot": Markup(plot_counts(curves, link=lines_of)), "curves": curves}
            found["command"] = question.command_line(request.folder, "--plot", "trend.svg")
    return _page(request, "trend.html", CountQuestion, found | {"lines_of": lines_of, "by": by})


def counts(request: PageRequest) -> Response:
    def lines_of(question: CountQuestion, row: Row) -> str | None:
        cells = iter(row.values())
        query = next(cells) if question.also else question.query
        if (value := next(cells)) is None:
            return None
        if question.by in LISTED_ATTRIBUTES:
            return _lines_of_words(request, str(value), question.by, question.ignore_case)
        return _lines_with(request, question.by, value, "/search" if query else "/posts", q=query)

    return _table(request, CountQuestion, lines_of, is_asked=bool(request.values))


def collocations(request: PageRequest) -> Response:
    def lines_of(question: CollocationsQuestion, row: Row) -> str:
        return _lines_of_words(request, str(row["word"]), question.by, question.ignore_case)

    return _table(request, CollocationsQuestion, lines_of, is_asked=request.flag("q"))


def keywords(request: PageRequest) -> Response:
    def lines_of(question: KeywordsQuestion, row: Row) -> str:
        return _lines_of_words(request, str(row["word"]), question.by, question.ignore_case)

    is_asked = bool(request.given([*FILTERS, "against"]))
    return _table(request, KeywordsQuestion, lines_of, is_asked=is_asked)


def new_words(request: PageRequest) -> Response:
    def lines_of(question: NewWordsQuestion, row: Row) -> str:
        word = str(row["word"])
        return _lines_of_words(request, word, question.by, True, sort="date", since=None)

    return _table(request, NewWordsQuestion, lines_of, is_asked=request.flag("since"))


def _table(
    request: PageRequest,
    kind: type[Asked],
    lines_of: Callable[[Asked, Row], str | None],
    *,
    is_asked: bool,
) -> Response:
    """The page of a question whose answer is a table. `lines_of` gives the address behind a row."""
    with _asking(request) as (snapshot, found):
        if is_asked:
            question = _question(request, kind)
            if request.get("format") == "csv":
                rows = table_for(snapshot, question, request.progress).reporting(request.progress)
                return table_attachment(kind.command, rows.header, rows)
            up_to_this_page = replace(question, limit=request.offset + PAGE)
            rows = table_for(snapshot, up_to_this_page, request.progress)
            shown = list(islice(rows, request.offset, request.offset + PAGE))
            found |= {"rows": shown, "header": rows.header, "total": rows.total}
            found["lines_of"] = partial(lines_of, question)
            found["command"] = question.command_line(request.folder)
    return _page(request, f"{kind.command}.html", kind, found)


def _question(request: PageRequest, kind: type[Asked]) -> Asked:
    """It has no limit, since every row can be reached by turning the pages."""
    return replace(kind.from_form(request.values), limit=0)


@contextmanager
def _asking(request: PageRequest) -> Iterator[tuple[Snapshot, Found]]:
    with open_snapshot(request.folder) as snapshot, _turns, request.attempt() as found:
        found["own_columns"] = snapshot.curation.columns
        yield snapshot, found


def _page(request: PageRequest, template: str, kind: type[Question], found: Found) -> Response:
    options = kind.own_options()
    return request.page(
        template, options=options, lasting=_QUERY, **filter_choices(request), **found
    )


def _lines_with(
    request: PageRequest, column: str, value: object, path: str = "/search", **changes: object
) -> str:
    others = [clause for clause in request.all("where") if not clause.startswith(f"{column}=")]
    return request.link(path, _QUERY, where=[*others, f"{column}={value}"], **changes)


def _lines_of_words(
    request: PageRequest, words: str, attribute: str, ignore_case: bool, **changes: object
) -> str:
    escaped = (re.sub(r'([\\.^$*+?()[\]{}|"])', r"\\\1", word) for word in words.split(" "))
    query = " ".join(f'[{attribute}="{word}"{"%c" * ignore_case}]' for word in escaped)
    return request.link("/search", _QUERY, q=query, cql="on", match_case=None, **changes)
