"""Checking that a deposit's texts still give the tables of its study."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from flux.corpus.deposits import temporary_snapshot
from flux.corpus.reading import CorpusLike
from flux.errors import CorpusError, UsageError
from flux.export.bag import changed_files
from flux.export.deposited_study import RESULTS
from flux.progress import Progress, silent
from flux.store.folder import CorpusFolder
from flux.study.results import StudyResult, difference, write_results
from flux.study.study_file import STUDY, read_study
from flux.version import FLUX_VERSION

log = logging.getLogger(__name__)


def verify_study(deposit: CorpusLike, *, progress: Progress = silent) -> list[StudyResult]:
    """Compute a deposit's tables again from its texts, and compare them with the deposited ones.

    Raises `CorpusError` if the tables agree, but a file of the deposit has been changed.
    """
    corpus = CorpusFolder(deposit)
    if not corpus.deposit:
        raise UsageError(f"{corpus.path} is no deposit. flux export --format deposit makes one.")
    if not (corpus.path / STUDY).is_file():
        raise UsageError(f"The deposit {corpus.path.parent} has no study. It needs --study FILE.")
    questions = read_study(corpus.path / STUDY)
    with temporary_snapshot(corpus, progress) as snapshot, TemporaryDirectory() as scratch:
        write_results(snapshot, questions, Path(scratch), progress=progress)
        tables = {each.name: f"{each.name}.tsv" for each in questions}
        results = [
            StudyResult(name, difference(corpus.path / RESULTS / table, Path(scratch, table)))
            for name, table in tables.items()
        ]
    if any(result.difference for result in results):
        if corpus.deposit.flux != FLUX_VERSION:
            message = "The deposit was made with flux %s, and this is %s. They may count otherwise."
            log.warning(message, corpus.deposit.flux, FLUX_VERSION)
    else:
        require_unchanged(corpus)
    return results


def require_unchanged(deposit: CorpusFolder) -> None:
    """Raise `CorpusError` unless each file of the deposit matches its checksum."""
    if changed := changed_files(deposit.path.parent):
        raise CorpusError(
            f"The deposit {deposit.path.parent} is not as it was made. "
            f"Changed, added or missing: {', '.join(changed[:10])}."
        )
