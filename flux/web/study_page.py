"""The study: the views that were kept as its questions, and all of their tables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.responses import Response

from flux.errors import UsageError
from flux.search.questions import Question, question_from_address
from flux.store.lock import exclusive
from flux.study.results import run_study
from flux.study.study_file import STUDY, NamedQuestion, read_study, write_study
from flux.web.attachments import attachment, folder_attachment
from flux.web.notices import Remedy
from flux.web.page_request import PageRequest

_LOCK = "state/study.lock"
_LONGEST_NAME = 50  # which leaves room for a number
_NAMING = ("query", "word", "also", "subcorpus", "since", "against", "by", "collocate")


def study(request: PageRequest) -> Response:
    questions = kept_questions(request.folder)
    with request.attempt():
        if request.get("format") == "toml" and questions:
            content = (request.folder / STUDY).read_bytes()
            return attachment(STUDY, "application/toml", lambda file: file.write(content))
        if request.get("format") == "zip" and questions:
            with TemporaryDirectory(prefix="flux-") as scratch:
                run_study(request.folder, None, scratch, progress=request.progress)
                return folder_attachment("tables", Path(scratch))
    return request.page(
        "study.html",
        questions=[(named, _address(named.question)) for named in questions],
        command=questions and request.command("study", [], ["-o", "tables"]),
    )


def keep(request: PageRequest) -> Response:
    question = question_from_address(request.get("question"))
    with _changing(request.folder) as questions:
        named = next((each for each in questions if each.question == question), None)
        note = "The study has this question already, as" if named else "Kept in the study as"
        if not named:
            named = NamedQuestion.of(_free_name(question, questions), question)
            questions.append(named)
    return request.done(f"{note} “{named.name}”.", "/study", Remedy("Open the study", "/study"))


def rename(request: PageRequest) -> Response:
    with request.attempt():
        with _changing(request.folder) as questions:
            place, name = _place_of(request.get("name"), questions), request.get("new_name")
            others = questions[:place] + questions[place + 1 :]
            if name.lower() in (each.name.lower() for each in others):
                raise UsageError(f"Another question is called “{name}”. Choose another name.")
            _, question, plot = questions[place]
            questions[place] = NamedQuestion.of(name, question, plot)
        return request.done(f"The question is now called “{name}”.", "/study")
    return study(request)


def remove(request: PageRequest) -> Response:
    name = request.get("name")
    asked = request.confirmation(
        f"Remove “{name}” from the study?", "The corpus stays as it is.", button="Remove"
    )
    if asked:
        return asked
    with _changing(request.folder) as questions:
        address = _address(questions.pop(_place_of(name, questions)).question)
    way_back = Remedy("Ask it again", address) if address else None
    return request.done(f"Removed “{name}” from the study.", "/study", way_back)


def kept_questions(folder: Path) -> list[NamedQuestion]:
    return read_study(folder / STUDY) if (folder / STUDY).exists() else []


def questions_on(folder: Path, subcorpus: str) -> list[str]:
    """The names of the kept questions that ask about a subcorpus."""
    return [
        named.name
        for named in kept_questions(folder)
        if any(selection.subcorpus == subcorpus for selection in named.selections())
    ]


@contextmanager
def _changing(folder: Path) -> Iterator[list[NamedQuestion]]:
    """The questions, to be changed in place. Two tabs take turns."""
    with exclusive(folder / _LOCK, f"{folder / STUDY}", patience=60):
        questions = kept_questions(folder)
        yield questions
        write_study(folder / STUDY, questions)


def _place_of(name: str, questions: list[NamedQuestion]) -> int:
    for place, named in enumerate(questions):
        if named.name == name:
            return place
    raise UsageError(f"The study has no question “{name}”. Another tab may have changed it.")


def _free_name(question: Question, questions: list[NamedQuestion]) -> str:
    """Such as count-water-year. It begins with the command, so Windows never reserves it."""
    values = question.as_values()
    words = re.findall(r"\w\w+|[^\x00-\x7f\W]", str([values.get(key, "") for key in _NAMING]))
    stem = "-".join([question.command, *dict.fromkeys(words)])[:_LONGEST_NAME].strip("-")
    taken = {each.name.lower() for each in questions}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name.lower() not in taken)


def _address(question: Question) -> str | None:
    """None for what only a file can ask, such as a list of known words."""
    with suppress(UsageError):
        question_from_address(question.address())
        return question.address()
    return None
