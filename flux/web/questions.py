"""The pages that run a query. Each reads its question from the address, and shows the answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from threading import Semaphore
from typing import Any, TypeVar

from markupsafe import Markup
from starlette.responses import Response

from flux.corpus.reading import open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.report.plot import plot_counts
from flux.report.plot_series import check_plottable
from flux.search.answers import table_for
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
from flux.search.row_lines import lines_question
from flux.search.rows import stacked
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
            found["is_wide"] = isinstance(question.context, str) or question.context > _CONTEXT
            found["listed"] = min(page.total, question.sample or page.total)
            found["command"] = question.command_line(request.folder)
    return _page(request, "concordance.html", SearchQuestion, found)


def trend(request: PageRequest) -> Response:
    by = "month" if request.get("by") == "month" else "year"

    def lines_of(query: str, period: object) -> str:
        question = replace(_question(request, CountQuestion), query=query, also=(), by=(by,))
        return lines_question(question, {by: period}).address()

    with _asking(request) as (snapshot, found):
        if request.given(["q", "also"]):
            question = replace(_question(request, CountQuestion), by=(by,))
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
    return _table(request, CountQuestion, is_asked=bool(request.values))


def collocations(request: PageRequest) -> Response:
    return _table(request, CollocationsQuestion, is_asked=request.flag("q"))


def keywords(request: PageRequest) -> Response:
    return _table(request, KeywordsQuestion, is_asked=bool(request.given([*FILTERS, "against"])))


def new_words(request: PageRequest) -> Response:
    return _table(request, NewWordsQuestion, is_asked=request.flag("since"))


def _table(request: PageRequest, kind: type[Question], *, is_asked: bool) -> Response:
    """The page of a question whose answer is a table."""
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
            found["lines_of"] = lambda row: lines_question(question, row).address()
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
