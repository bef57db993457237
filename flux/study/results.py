"""Answering a study's questions into files, and comparing such files."""

import filecmp
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TextIO

from flux.corpus.reading import CorpusLike
from flux.errors import UsageError
from flux.files import atomic_text, replace_file, require_closed
from flux.progress import Progress, silent
from flux.report.plot import plot_counts
from flux.search.answers import table_for
from flux.search.concordance import all_hits
from flux.search.corpus_index import CorpusIndex, Queried, open_index
from flux.search.frequencies import counts_by_query
from flux.search.kwic import write_hits
from flux.search.questions import CountQuestion, Question, SearchQuestion, WordQuestion
from flux.store.folder import CorpusFolder
from flux.study.study_file import STUDY, NamedQuestion, require_questions
from flux.study.word_page import render_word
from flux.study.word_profile import WordProfile, word_profile
from flux.tables import in_columns, write_table


class StudyResult(NamedTuple):
    """Whether a deposit's table is still what its texts give."""

    name: str  # of the question
    difference: str | None  # None if it is the same


def run_study(
    corpus: CorpusLike,
    study: str | os.PathLike[str] | None,
    output: str | os.PathLike[str],
    *,
    raw_cells: bool = False,
    progress: Progress = silent,
) -> list[Path]:
    """Write NAME.tsv for each question of a study file, NAME.svg for a plot, NAME.html for a word.

    All come from one state of the corpus. If a question fails, no file is written.
    Without a `study`, the questions are those that the corpus or deposit keeps.
    """
    questions = require_questions(study or CorpusFolder(corpus).path / STUDY)
    folder = Path(output)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the tables.")
    CorpusFolder(corpus).refuse_output(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".flux-study-", dir=folder) as stage:
        write_results(corpus, questions, Path(stage), raw_cells, progress)
        names = sorted(path.name for path in Path(stage).iterdir())
        for name in names:
            require_closed(folder / name)
        for name in names:
            replace_file(Path(stage, name), folder / name)
    return [folder / name for name in names]


def write_results(
    corpus: Queried,
    questions: Sequence[NamedQuestion],
    folder: Path,
    raw_cells: bool = False,
    progress: Progress = silent,
) -> None:
    with open_index(corpus, progress) as index:
        for done, (name, question, plot) in enumerate(questions):
            progress("Questions", done, len(questions))
            try:
                if isinstance(question, WordQuestion):
                    _write_word(word_profile(index, question, progress), folder, name, raw_cells)
                    continue
                with atomic_text(folder / f"{name}.tsv") as stream:
                    _write_table(index, question, stream, raw_cells, progress)
                if plot and isinstance(question, CountQuestion):
                    counts = counts_by_query(index, replace(question, limit=None), progress)
                    with atomic_text(folder / f"{name}.svg") as stream:
                        stream.write(plot_counts(counts))
            except UsageError as error:
                raise UsageError(f"The question {name!r}: {error}") from None
        progress("Questions", len(questions), len(questions))


def difference(deposited: Path, computed: Path) -> str | None:
    """Where two tables first differ."""
    if not deposited.is_file():
        return "the deposit lacks this table"
    if filecmp.cmp(deposited, computed, shallow=False):
        return None
    with deposited.open("rb") as old, computed.open("rb") as new:
        pairs = enumerate(zip_longest(old, new, fillvalue=b""), 1)
        number, lines = next((n, pair) for n, pair in pairs if pair[0] != pair[1])
    was, now = (line.decode(errors="replace").rstrip("\n") for line in lines)
    return f"line {number:,} was {was!r}, and is now {now!r}"


def _write_word(profile: WordProfile, folder: Path, name: str, raw_cells: bool) -> None:
    """The page, and the word's forms as the table that a deposit is verified by."""
    with atomic_text(folder / f"{name}.html") as stream:
        stream.write(render_word(profile))
    header = [column for column in profile.forms[0] if column != "lines"]
    with atomic_text(folder / f"{name}.tsv") as stream:
        write_table(stream, header, in_columns(header, profile.forms), "tsv", raw_cells)


def _write_table(
    index: CorpusIndex, question: Question, stream: TextIO, raw_cells: bool, progress: Progress
) -> None:
    if isinstance(question, SearchQuestion):
        hits = all_hits(index, question, progress)
        write_hits(hits, "tsv", question.context, stream, raw_cells)
    else:
        rows = table_for(index, question, progress)
        write_table(stream, rows.header, in_columns(rows.header, rows), "tsv", raw_cells)
