"""Reading and writing a study file, which is TOML with one [[question]] for each table."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import regex
import tomli_w

from extract.toml_text import parse_toml
from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from flux.files import atomic_write, is_device_name
from flux.rule_files import read_toml_text
from flux.search.questions import CountQuestion, NewWordsQuestion, Question, question_from_mapping

STUDY = "study.toml"  # in a deposit, and in a corpus for the questions kept in the browser


class NamedQuestion(NamedTuple):
    """A question of a study. Its name is that of its files."""

    name: str
    question: Question
    plot: bool = False

    @classmethod
    def of(cls, name: object, question: Question, plot: object = None) -> "NamedQuestion":
        """Unless `plot` says otherwise, a query that is counted over time gets a plot."""
        if not isinstance(name, str) or not regex.fullmatch(r"\w([\w .\-]{0,58}\w)?", name):
            raise UsageError("It needs a name of letters, digits and hyphens, for its files.")
        if is_device_name(name):
            raise UsageError(f"Windows reserves the name {name!r}. Choose another.")
        if plot and not isinstance(question, CountQuestion):
            raise UsageError("Only a count has a plot.")
        return cls(name, question, _is_trend(question) if plot is None else bool(plot))

    def as_mapping(self) -> dict[str, Any]:
        plot = {} if self.plot == _is_trend(self.question) else {"plot": self.plot}
        return {"name": self.name, **self.question.as_mapping(), **plot}

    def with_files(self, moved: Callable[[Path], Path]) -> "NamedQuestion":
        """The same question, with another path for each file that it names."""
        if not isinstance(self.question, NewWordsQuestion):
            return self
        known = tuple(moved(Path(file)).as_posix() for file in self.question.known)
        return self._replace(question=replace(self.question, known=known))

    def selections(self) -> Iterator[Selection]:
        """Its filters; for keywords, those of both sides."""
        for side in ("selection", "against"):
            if chosen := getattr(self.question, side, None):
                yield Selection(subcorpus=chosen) if isinstance(chosen, str) else chosen


def read_study(path: str | os.PathLike[str]) -> list[NamedQuestion]:
    """Its paths are relative to it. Raises `UsageError`, which names the wrong question."""
    try:
        tables = parse_toml(read_toml_text(Path(path)))
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    questions = tables.pop("question", [])
    if tables or not isinstance(questions, list):
        stray = next(iter(tables), "question")
        raise UsageError(f"{path}: {stray!r} is outside any question. Each begins [[question]].")
    by_name: dict[str, NamedQuestion] = {}
    for number, values in enumerate(questions, 1):
        try:
            named = _named_question(values).with_files(Path(path).absolute().parent.joinpath)
            if by_name.setdefault(named.name.lower(), named) is not named:  # as files on Windows
                raise UsageError(f"An earlier question is called {named.name!r} too.")
        except UsageError as error:
            raise UsageError(f"{path}, question {number}: {error}") from None
    return list(by_name.values())


def require_questions(study: str | os.PathLike[str]) -> list[NamedQuestion]:
    if not (questions := read_study(study)):
        raise UsageError(f"{study} has no [[question]].")
    return questions


def write_study(path: Path, questions: Iterable[NamedQuestion]) -> None:
    def relative(file: Path) -> Path:
        whole, folder = file.absolute(), path.absolute().parent
        return whole.relative_to(folder) if whole.is_relative_to(folder) else whole

    questions = (each.with_files(relative) for each in questions)
    tables = (f"[[question]]\n{tomli_w.dumps(each.as_mapping())}" for each in questions)
    with atomic_write(path) as stream:
        stream.write("\n".join(tables).encode())


def _named_question(values: object) -> NamedQuestion:
    if not isinstance(values, Mapping):
        raise UsageError("Begin it with [[question]].")
    options = dict(values)
    name, plot = options.pop("name", None), options.pop("plot", None)
    return NamedQuestion.of(name, question_from_mapping(options), plot)


def _is_trend(question: Question) -> bool:
    return isinstance(question, CountQuestion) and bool(question.queries) and question.is_over_time
