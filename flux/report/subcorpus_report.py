"""The report on a subcorpus, or on two side by side. It lies apart from the corpus's own."""

import shutil
from contextlib import suppress
from pathlib import Path

from flux.corpus.reading import CorpusLike, open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.selecting import resolve_selection
from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from flux.files import atomic_text
from flux.progress import Progress, silent
from flux.report.portion import measure, selected_threads
from flux.report.render import render_subcorpora
from flux.report.report_files import FORMAT, newest_for_report, write_tables

_FOLDER = Path("report", "subcorpora")


def report_subcorpus(
    corpus: CorpusLike, name: str, against: str | None = None, *, progress: Progress = silent
) -> Path:
    """Write the report on one named subcorpus or on two, and return the path of its page."""
    if name == against:
        raise UsageError(f"{name!r} is on both sides. Name two subcorpora.")
    with open_snapshot(corpus) as opened, newest_for_report(opened) as snapshot:
        names = [name] if against is None else [name, against]
        selections = {
            each: resolve_selection(Selection(subcorpus=each), snapshot) for each in names
        }
        sides = {
            each: (selection, measure(snapshot, selected_threads(snapshot, selection, progress)))
            for each, selection in selections.items()
        }
        folder = snapshot.root / _FOLDER
        for each, (selection, portion) in sides.items():
            head = {"format": FORMAT, "name": each, "filters": selection.described()}
            write_tables(folder / each, head | {"totals": portion.totals}, portion.tables)
        page = folder / f"{'+'.join(names)}.html"  # no name has a plus
        with atomic_text(page) as stream:
            stream.write(render_subcorpora(snapshot.settings, sides))
    return page


def discard_subcorpus_reports(snapshot: Snapshot) -> None:
    """After a change their figures are out of date, and they may name what was removed."""
    with newest_for_report(snapshot), suppress(FileNotFoundError):
        shutil.rmtree(snapshot.root / _FOLDER)
