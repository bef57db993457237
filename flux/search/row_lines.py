"""The search behind a row of a table. It gives as many lines as the row states."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flux.corpus.blog_descriptions import spelt
from flux.corpus.texts.selection import Selection
from flux.search.questions import (
    AssociationQuestion,
    CollocationsQuestion,
    CountQuestion,
    KeywordsQuestion,
    NewWordsQuestion,
    Question,
    SearchQuestion,
    column_heading,
)
from flux.search.word_patterns import quoted_literal


def lines_question(question: Question, row: Mapping[str, Any]) -> SearchQuestion:
    """The lines of a row's `hits`, of a collocate's `together`, or of a keyword's `frequency`."""
    shared: dict[str, Any] = {"quoted": question.quoted, "with_code": question.with_code}
    match question:
        case CountQuestion():
            return _of_count(question, row, shared)
        case CollocationsQuestion():
            names = "selection", "cql", "match_case", "ignore_case", "window", "side", "within"
            shared |= {name: getattr(question, name) for name in names}
            return SearchQuestion(
                question.query, collocate=f"{question.by}={row['word']}", **shared
            )
        case KeywordsQuestion():
            return _uses_of_word(question, row, question.focus)
        case NewWordsQuestion():
            pattern = f"[{question.by}={quoted_literal(*row['spellings'].split(' '))}%c]"
            shared["sort"] = "date" if question.doubtful else "certain"
            return SearchQuestion(pattern, cql=True, selection=question.selection, **shared)
    raise TypeError(f"The answer to {question.command} is no table.")


def collocate_uses(question: CollocationsQuestion, row: Mapping[str, Any]) -> SearchQuestion:
    """The lines of a collocate's `frequency`: all its uses, near a hit or not."""
    return _uses_of_word(question, row, question.selection)


def reference_lines(
    question: KeywordsQuestion, row: Mapping[str, Any], reference: Selection | None
) -> SearchQuestion:
    """The lines of a keyword's `reference_frequency`. `reference` is from `named_reference`."""
    if reference is None:
        return replace(_uses_of_word(question, row, question.focus), rest=True)
    return _uses_of_word(question, row, reference)


def _uses_of_word(
    question: AssociationQuestion, row: Mapping[str, Any], selection: Selection
) -> SearchQuestion:
    pattern = _token_pattern(question.by, row["word"], ignore_case=question.ignore_case)
    return SearchQuestion(
        pattern, cql=True, selection=selection, quoted=question.quoted, with_code=question.with_code
    )


def _of_count(
    question: CountQuestion, row: Mapping[str, Any], shared: dict[str, Any]
) -> SearchQuestion:
    values = {name: row[column_heading(name)] for name in question.by}
    query = row["query"] if question.also else question.query
    search = SearchQuestion("[]", cql=True, selection=question.selection, **shared)
    if query is not None:
        search = replace(search, query=query, cql=question.cql, match_case=question.match_case)
    elif "word" in values:  # which spares looking at every token
        pattern = _token_pattern("word", values.pop("word"), ignore_case=question.ignore_case)
        search = replace(search, query=pattern)
    cells = tuple(
        f"{name}={value if isinstance(value, str) else spelt(value)}"
        for name, value in values.items()
    )
    return replace(search, row=cells, ignore_case=question.ignore_case and bool(cells))


def _token_pattern(attribute: str, value: str, *, ignore_case: bool) -> str:
    return f"[{attribute}={quoted_literal(value)}{'%c' if ignore_case else ''}]"
