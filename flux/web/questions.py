"""The pages of Explore. Each reads its question from the address, and shows the answer."""

from dataclasses import replace
from itertools import islice
from typing import Any

from markupsafe import Markup
from starlette.responses import Response

from flux.corpus.texts.facets import TIMES
from flux.report.plot import plot_counts
from flux.report.plot_series import MOST_SERIES
from flux.search.answers import table_for
from flux.search.comparison import named_reference
from flux.search.concordance import all_hits, page_of_hits
from flux.search.corpus_index import CorpusIndex
from flux.search.frequencies import counts_by_query
from flux.search.kwic import write_hits
from flux.search.questions import (
    CollocationsQuestion,
    CountQuestion,
    KeywordsQuestion,
    NewWordsQuestion,
    Question,
    SearchQuestion,
    column_heading,
)
from flux.search.row_lines import lines_question
from flux.search.rows import Rows, stacked
from flux.web.asking import Found, about, asking, question_of, question_page, with_search_box
from flux.web.attachments import chart_attachment, csv_attachment, table_attachment
from flux.web.filter_form import FILTERS
from flux.web.page_request import PAGE, PageRequest
from flux.web.result_tables import ResultTable, cross_table, listed_table

_CONTEXT = 80  # characters, which fill a line of the screen
_MOST_CROSSED = 10_000  # rows of a query, up to which counts get a plot and a cross-table
# The tables of the page on threads: a heading, the columns, and the texts that have them.
_THREAD_TABLES = (
    ("Who writes", ("role", "type"), ()),
    ("Who answers whom", ("role", "reply_to_role"), ("type=comment",)),
    ("Visitors' first and later comments", ("newcomer",), ("type=comment", "role!=owner")),
)


@with_search_box
def concordance(request: PageRequest) -> Response:
    with asking(request) as (index, found):
        if request.get("q"):
            question = search_of(request)
            if request.get("format") == "csv":
                return concordance_file(request, index, question)
            found |= page_of_lines(request, index, question) | about(request, question)
    return question_page(request, "concordance.html", SearchQuestion, found)


def search_of(request: PageRequest) -> SearchQuestion:
    question = question_of(request, SearchQuestion)
    return question if request.get("context") else replace(question, context=_CONTEXT)


def concordance_file(
    request: PageRequest, index: CorpusIndex, question: SearchQuestion
) -> Response:
    hits = all_hits(index, question, request.progress)
    return csv_attachment("concordance", lambda to: write_hits(hits, "csv", 0, to))


def page_of_lines(request: PageRequest, index: CorpusIndex, question: SearchQuestion) -> Found:
    page = page_of_hits(index, question.page(request.offset, PAGE), request.progress)
    return {
        "hits": page.hits,
        "total": page.total,
        "listed": min(page.total, question.sample or page.total),
        "is_wide": isinstance(question.context, str) or question.context > _CONTEXT,
    }


@with_search_box
def trend(request: PageRequest) -> Response:
    return _counts(request, "trend.html", is_asked=bool(request.given(["q", "also"])))


@with_search_box
def counts(request: PageRequest) -> Response:
    return _counts(request, "count.html", is_asked=bool(request.values))


@with_search_box
def threads(request: PageRequest) -> Response:
    with asking(request) as (index, found):
        asked, parts = replace(question_of(request, CountQuestion), also=()), []
        for heading, by, where in _THREAD_TABLES:
            selection = replace(asked.selection, where=(*asked.selection.where, *where))
            question = replace(asked, by=by, selection=selection)
            answer = table_for(index, question, request.progress)
            parts.append((heading, question, listed_table(question, list(answer), answer.total)))
        found["parts"] = parts
    return question_page(request, "threads.html", CountQuestion, found)


@with_search_box
def collocations(request: PageRequest) -> Response:
    return _table(request, CollocationsQuestion, is_asked=request.flag("q"))


def keywords(request: PageRequest) -> Response:
    return _table(request, KeywordsQuestion, is_asked=bool(request.given([*FILTERS, "against"])))


def new_words(request: PageRequest) -> Response:
    return _table(request, NewWordsQuestion, is_asked=request.flag("since"))


def _table(request: PageRequest, kind: type[Question], *, is_asked: bool) -> Response:
    """The page of a question whose answer is a list of words."""
    with asking(request) as (index, found):
        if is_asked:
            question = question_of(request, kind)
            if request.get("format") == "csv":
                return _table_file(request, index, question)
            found |= _page_of_rows(request, index, question) | about(request, question)
    return question_page(request, f"{kind.command}.html", kind, found)


def _table_file(request: PageRequest, index: CorpusIndex, question: Question) -> Response:
    rows = table_for(index, question, request.progress).reporting(request.progress)
    return table_attachment(question.command, rows.header, rows)


def _page_of_rows(request: PageRequest, index: CorpusIndex, question: Question) -> Found:
    end = request.offset + PAGE
    answer = table_for(index, replace(question, limit=end), request.progress)
    rows, reference = list(islice(answer, request.offset, end)), None
    if isinstance(question, KeywordsQuestion):
        reference = named_reference(question, index.snapshot)
    table = listed_table(question, rows, answer.total, reference)
    return {"table": table, "sides": answer.sides, "is_total_exact": answer.is_total_exact}


def _counts(request: PageRequest, template: str, *, is_asked: bool) -> Response:
    with asking(request) as (index, found):
        if is_asked:
            question = question_of(request, CountQuestion)
            if request.get("format") == "csv":
                return _table_file(request, index, question)
            if request.get("format") == "svg":
                curves = counts_by_query(index, question, request.progress)
                return chart_attachment("counts", plot_counts(curves))
            found |= _counted(request, index, question)
            plotting = ("--plot", "counts.svg") if found.get("plot") else ()
            found |= about(request, question, *plotting)
    return question_page(request, template, CountQuestion, found)


def _counted(request: PageRequest, index: CorpusIndex, question: CountQuestion) -> Found:
    if question.lists_words:
        return _page_of_rows(request, index, question)
    page = slice(request.offset, request.offset + PAGE)
    enough = replace(question, limit=max(page.stop, _MOST_CROSSED))
    curves = counts_by_query(index, enough, request.progress)
    answer = stacked(curves)
    rows = list(answer)
    is_whole = len(rows) == answer.total
    table: ResultTable | None = None
    if is_whole and not request.flag("long"):
        table = cross_table(question, rows, page)
    return {
        "table": table or listed_table(question, rows[page], answer.total),
        "plot": _plot(question, curves) if is_whole else None,
    }


def _plot(question: CountQuestion, curves: dict[str, Rows]) -> Markup | None:
    """None if there is nothing to see: without a query, every rate is a million."""
    rows = [row for each in curves.values() for row in each]
    times = [name for name in question.by if name in TIMES]
    has_points = any(row["hits"] and all(row[name] for name in times) for row in rows)
    if not (question.queries and has_points) or len(curves) > MOST_SERIES:
        return None

    def lines_of(query: str, values: Any) -> str:
        cells = values if len(question.by) > 1 else [values]
        row = dict(zip(map(column_heading, question.by), cells, strict=True))
        return lines_question(question, row | {"query": query}).address()

    return Markup(plot_counts(curves, link=lines_of))
