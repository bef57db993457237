"""The rows of an answer as a table for the screen, in which a count leads to its lines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from flux.corpus.texts.facets import TIMES
from flux.corpus.texts.selection import Selection
from flux.report.plot_series import value_name
from flux.search.questions import (
    CollocationsQuestion,
    CountQuestion,
    KeywordsQuestion,
    NewWordsQuestion,
    Question,
    SearchQuestion,
    WordQuestion,
    column_heading,
)
from flux.search.row_lines import collocate_uses, lines_question, reference_lines
from flux.web.addresses import readable_address
from flux.web.measures import MEASURES, Measure

Row = Mapping[str, Any]

_MOST_ACROSS = 12  # columns of a cross-table; with more, each combination is a row
_OWN_COUNT = {"collocations": "together", "keywords": "frequency"}  # otherwise it is `hits`
_RANKED_BY = {"count": "per_million", "new-words": "writers"}  # the others have a `sort`


class Cell(NamedTuple):
    text: str
    address: str | None = None
    share: float | None = None  # of the largest value on the page, for a bar
    rate: str = ""  # in a cross-table


class Line(NamedTuple):
    names: list[Cell]  # what the row is of
    figures: list[Cell]
    entry: str | None = None  # the address of a new word's own page


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultTable:
    names: list[str]  # the headings of the columns that say what a row is of
    measures: dict[str, Measure]
    lines: list[Line]
    total: int  # lines on all pages
    ranked_by: str | None = None  # a cross-table has none
    across: str = ""  # what the columns of a cross-table are values of


def listed_table(
    question: Question, rows: Sequence[Row], total: int, reference: Selection | None = None
) -> ResultTable:
    """A line for each of `rows`, which are those of one page. Keywords need their `reference`."""
    measures = dict(MEASURES[question.command])
    if isinstance(question, CountQuestion) and question.lists_words:
        del measures["tokens"]  # which all rows share
    ranked_by = getattr(question, "sort", None) or _RANKED_BY[question.command]
    largest = max((row[ranked_by] or 0 for row in rows), default=0)
    names = _dimensions(question) if isinstance(question, CountQuestion) else ["word"]
    lines = []
    for row in rows:
        searches = _searches(question, row, reference)
        figures = {name: Cell(_shown(row, name), _address(searches.get(name))) for name in measures}
        if largest > 0:
            share = max(row[ranked_by] or 0, 0) / largest
            figures[ranked_by] = figures[ranked_by]._replace(share=share)
        own = figures[_OWN_COUNT.get(question.command, "hits")].address
        cells = [Cell(_name(row, name), own) for name in names]
        lines.append(Line(cells, list(figures.values()), _entry(question, row)))
    headings = names if isinstance(question, CountQuestion) else [getattr(question, "by", "word")]
    return ResultTable(
        names=headings, measures=measures, lines=lines, total=total, ranked_by=ranked_by
    )


def cross_table(question: CountQuestion, rows: Sequence[Row], page: slice) -> ResultTable | None:
    """One column runs down, and the others across. None if there are too many for that."""
    dimensions = _dimensions(question)
    if len(dimensions) < 2:
        return None
    for down in sorted(dimensions, key=lambda name: (name not in TIMES, name == "query")):
        across = [name for name in dimensions if name != down]
        columns = _combinations(rows, across)
        if len(columns) <= _MOST_ACROSS:
            break
    else:
        return None
    by_place = {(row[down], tuple(row[name] for name in across)): row for row in rows}
    values = _combinations(rows, [down])
    lines = [
        Line(
            [Cell(_name(first, down))],
            [_crossed(question, by_place.get((value, column))) for column in columns],
        )
        for (value,), first in list(values.items())[page]
    ]
    measures = {
        str(number): Measure(", ".join(_name(first, name) for name in across), "")
        for number, first in enumerate(columns.values())
    }
    return ResultTable(
        names=[down], measures=measures, lines=lines, total=len(values), across=" and ".join(across)
    )


def _dimensions(question: CountQuestion) -> list[str]:
    columns = list(map(column_heading, question.by))
    return ["query", *columns] if question.also else columns


def _combinations(rows: Iterable[Row], names: Sequence[str]) -> dict[tuple[Any, ...], Row]:
    """Each with its first row. Queries keep their order; values are sorted, with none last."""
    found: dict[tuple[Any, ...], Row] = {}
    for row in rows:
        found.setdefault(tuple(row[name] for name in names), row)
    if names[0] == "query":
        return found
    order = sorted(found, key=lambda values: [(each is None, str(each)) for each in values])
    return {values: found[values] for values in order}


def _crossed(question: CountQuestion, row: Row | None) -> Cell:
    if row is None:
        return Cell("–")
    address = lines_question(question, row).address() if row["hits"] else None
    return Cell(_shown(row, "hits"), address, rate=_shown(row, "per_million"))


def _searches(
    question: Question, row: Row, reference: Selection | None
) -> dict[str, SearchQuestion]:
    """For each count of a row that is not 0, the search with so many lines."""
    found = {_OWN_COUNT.get(question.command, "hits"): lines_question(question, row)}
    if isinstance(question, CollocationsQuestion):
        found["frequency"] = collocate_uses(question, row)
    if isinstance(question, KeywordsQuestion):
        found["reference_frequency"] = reference_lines(question, row, reference)
    return {name: search for name, search in found.items() if row[name]}


def _entry(question: Question, row: Row) -> str | None:
    if not isinstance(question, NewWordsQuestion):
        return None
    return WordQuestion(
        row["word"],
        selection=question.selection,
        inflected=question.by == "lemma",
        quoted=question.quoted,
        with_code=question.with_code,
    ).address()


def _address(search: SearchQuestion | None) -> str | None:
    return search.address() if search else None


def _name(row: Row, column: str) -> str:
    value = row[column]
    return readable_address(value) if value and column == "blog" else value_name(value)


def _shown(row: Row, name: str) -> str:
    value = row[name]
    if value is None:
        return "–"
    if name == "per_million_low":
        return f"{_rate(value)} to {_rate(row['per_million_high'])}"
    if name == "top_blog_share":
        return f"{value:.0%}"
    if isinstance(value, str):
        return {"true": "yes", "false": "no"}.get(value, value[:10])
    if name.endswith("per_million"):
        return _rate(value)
    return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"


def _rate(value: float) -> str:
    """A rate that is not 0 never looks like it."""
    if 0 < value < 1:
        return f"{value:.2g}"
    return f"{value:,.0f}" if value >= 100 or not value else f"{value:.1f}"
