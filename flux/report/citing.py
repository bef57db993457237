"""The citation of a corpus as it is now, or of some of its texts."""

import csv

from flux.corpus.reading import CorpusLike, snapshot_of
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.selecting import resolve_selection
from flux.corpus.texts.selection import EVERYTHING, Selection
from flux.report.citation import Citation, subcorpus_title
from flux.report.report_files import write_report


def cite_corpus(corpus: CorpusLike | Snapshot, selection: Selection = EVERYTHING) -> str:
    """One line. That of a subcorpus has its name and its filters."""
    with snapshot_of(corpus) as snapshot:
        name = selection.subcorpus if isinstance(selection.subcorpus, str) else None
        part = subcorpus_title(name, resolve_selection(selection, snapshot))
        if snapshot.deposit and not part:
            return snapshot.deposit.citation
        return str(Citation.of(snapshot.settings, _last_capture(snapshot), part))


def _last_capture(snapshot: Snapshot) -> str | None:
    totals = snapshot.root / "report" / "totals.csv"
    if not totals.exists():
        write_report(snapshot)
    with totals.open(encoding="utf-8-sig", newline="") as stream:
        return dict(csv.reader(stream)).get("last_capture")
