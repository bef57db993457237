"""What a deposit carries so that a study can be repeated: its questions, and what they refer to."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from flux.corpus.deposits import temporary_snapshot
from flux.corpus.labels import scheme_and_coder
from flux.corpus.texts.annotation import ANNOTATION
from flux.corpus.texts.selecting import resolve_selection
from flux.corpus.texts.selection import LABEL, NAME_COLUMNS, Selection
from flux.corpus.texts.subcorpora import SUBCORPORA, with_subcorpus_filters
from flux.errors import UsageError
from flux.export.deposited_labels import carry_labels
from flux.export.job import ExportJob
from flux.search.known_words import read_known_words
from flux.search.questions import CountQuestion, NewWordsQuestion, Question, SearchQuestion
from flux.store.folder import CorpusFolder
from flux.study.results import write_results
from flux.study.study_file import STUDY, NamedQuestion, write_study

RESULTS = "results"
KNOWN = "known"  # the folder for the lists of known words


def check_study(job: ExportJob) -> None:
    """Refuse a study that cannot be deposited, before any text is written."""
    for named in job.study:
        if isinstance(named.question, NewWordsQuestion):
            read_known_words(named.question.known, named.question.encoding)
        for selection in named.selections():
            try:
                resolved = resolve_selection(
                    selection, job.snapshot, has_query=named.question.has_query
                )
            except UsageError as error:
                raise UsageError(f"The question {named.name!r}: {error}") from None
            if job.pseudonymised and (resolved.names_people() or _is_of_a_writer(named.question)):
                raise UsageError(
                    f"The question {named.name!r} filters by a writer's name, which a "
                    "pseudonymised deposit does not have. Use role=owner, or another column."
                )


def _is_of_a_writer(question: Question) -> bool:
    """Whether it asks for the lines of one person's row in a count."""
    cells = question.row if isinstance(question, SearchQuestion) else ()
    return any(column in NAME_COLUMNS and name for column, name in (c.split("=", 1) for c in cells))


def carry_study(job: ExportJob, data: Path) -> None:
    """Add the study and its results to a deposit that has its texts and its description."""
    source = job.snapshot.path
    if (source / ANNOTATION).exists():
        shutil.copyfile(source / ANNOTATION, data / ANNOTATION)
    if not job.study:
        return
    for name in _subcorpora(selection for named in job.study for selection in named.selections()):
        (data / SUBCORPORA).mkdir(exist_ok=True)
        shutil.copyfile(source / SUBCORPORA / f"{name}.toml", data / SUBCORPORA / f"{name}.toml")
    study = _with_copied_files(job.study, data / KNOWN)
    write_study(data / STUDY, study)
    with temporary_snapshot(CorpusFolder(data), job.progress) as snapshot:
        if schemes := _schemes(job):
            carry_labels(job.snapshot, snapshot, schemes, data)
        write_results(snapshot, study, data / RESULTS, progress=job.progress)


def _with_copied_files(study: Iterable[NamedQuestion], folder: Path) -> list[NamedQuestion]:
    """The copies are numbered, since two files can have one name."""
    copies: dict[Path, Path] = {}

    def copied(file: Path) -> Path:
        if file not in copies:
            folder.mkdir(exist_ok=True)
            copies[file] = shutil.copyfile(file, folder / f"{len(copies) + 1}-{file.name}")
        return copies[file]

    return [named.with_files(copied) for named in study]


def _schemes(job: ExportJob) -> set[str]:
    """The schemes of labels that the questions show, count by or filter by."""
    columns: list[str] = []
    for named in job.study:
        question = named.question
        if isinstance(question, CountQuestion):
            columns += question.by
        if isinstance(question, SearchQuestion):
            columns += [LABEL + name.removeprefix(LABEL) for name in question.label]
            columns += [cell.partition("=")[0] for cell in question.row]
        for selection in named.selections():
            resolved = with_subcorpus_filters(selection, job.snapshot.path)
            columns += [condition.facet for condition in resolved.conditions]
    names = (name.removeprefix(LABEL) for name in columns if name.startswith(LABEL))
    return {scheme_and_coder(name)[0] for name in names}


def _subcorpora(selections: Iterable[Selection]) -> set[str]:
    return {each.subcorpus for each in selections if isinstance(each.subcorpus, str)}
