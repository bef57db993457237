"""The steps of an audit: draw a sample, mark it, and state the corpus's accuracy."""

import logging
import os
from pathlib import Path

from flux.corpus.audit import Accuracy, accuracies, audit_origin
from flux.corpus.reading import CorpusLike, open_snapshot
from flux.curate.audit_sample import AuditSample
from flux.curate.auditing import SHEET, add_marks, draw_sample, read_marks, write_sheet
from flux.errors import UsageError
from flux.report.report_files import write_report

log = logging.getLogger(__name__)


def draw_audit(
    corpus: CorpusLike,
    folder: str | os.PathLike[str],
    *,
    sample: int = AuditSample.sample,
    seed: int = AuditSample.seed,
) -> Path:
    """Draw kept posts at random, and write a sheet to mark them in, beside their sources."""
    drawn = AuditSample(sample=sample, seed=seed)
    if (sheet := Path(folder, SHEET)).exists():
        raise UsageError(f"{sheet} exists, and may hold your marks. Name another folder.")
    with open_snapshot(corpus) as snapshot:
        return write_sheet(snapshot, draw_sample(snapshot, drawn.sample, drawn.seed), Path(folder))


def audit_corpus(
    corpus: CorpusLike, sheet: str | os.PathLike[str] | None = None, *, encoding: str | None = None
) -> list[Accuracy]:
    """Each field's accuracy. The marks in `sheet` are taken first, and enter the report."""
    with open_snapshot(corpus) as snapshot:
        if sheet is not None:
            add_marks(snapshot, read_marks(sheet, encoding))
            write_report(snapshot)
        if found := accuracies(snapshot):
            log.info("%s", audit_origin(snapshot))
        return found
