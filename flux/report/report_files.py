"""Write a corpus's report folder and its data sheet."""

import json
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from flux.corpus.audit import Accuracy, accuracies
from flux.corpus.census import census_of
from flux.corpus.snapshot import Snapshot
from flux.corpus.tei_files import validation_results
from flux.engine import Engine
from flux.files import atomic_text
from flux.progress import Progress, silent
from flux.report import samples
from flux.report.citation import Citation
from flux.report.figures import Figures, ReportTable
from flux.report.render import render_datasheet, render_page
from flux.report.survey import cache_path, is_surveyed, survey_part
from flux.report.totals import merge
from flux.store.database import connect_temporary
from flux.tables import write_table

FORMAT = 1  # of report.json
_DECISION_COLUMNS = ("action", "scope", "field", "decisions")


def write_report(
    snapshot: Snapshot,
    engine: Engine | None = None,
    progress: Progress = silent,
    *,
    seed: int | None = None,
) -> Path:
    """Write `report/` and `datasheet.md`, and return the path of the page.

    `seed` chooses the posts to read; by default it is the corpus's own.
    """
    seed = snapshot.settings.seed if seed is None else seed
    parts = [part for part in snapshot.parts() if not is_surveyed(snapshot, part)]
    for done, _ in enumerate((engine or Engine()).map(partial(survey_part, snapshot), parts), 1):
        progress("Report", done, len(parts))

    folder = snapshot.path / "report"
    with closing(connect_temporary()) as database:
        counts = merge(snapshot, database, [cache_path(snapshot, p) for p in snapshot.parts()])
        figures = Figures(database, counts, census_of(snapshot), validation_results(snapshot))
        totals, tables = figures.totals(), figures.tables()
        tables["samples"] = ReportTable(samples.COLUMNS, list(samples.sample_rows(snapshot, seed)))
        tables["decisions"] = ReportTable(_DECISION_COLUMNS, snapshot.curation.counts)
        tables["accuracy"] = ReportTable(Accuracy._fields, accuracies(snapshot))
        head = {"format": FORMAT, "name": snapshot.settings.name, "seed": seed, "totals": totals}
        citation = Citation.of(snapshot.settings, totals["last_capture"])
        write_tables(folder, head | {"citation": str(citation)}, tables)
        with atomic_text(folder / "index.html") as stream:
            stream.write(render_page(head, tables, figures, citation))
        with atomic_text(snapshot.path / "datasheet.md") as stream:
            stream.write(render_datasheet(snapshot, totals, tables))
    return folder / "index.html"


def write_tables(folder: Path, head: Mapping[str, Any], tables: Mapping[str, ReportTable]) -> None:
    """As report.json, and as a CSV file each. `head` has the totals."""
    _write_json(folder / "report.json", head, tables)
    totals = ReportTable(("figure", "value"), head["totals"].items())
    for name, table in {"totals": totals, **tables}.items():
        write_csv_table(folder / f"{name}.csv", table)


def _write_json(path: Path, head: Mapping[str, Any], tables: Mapping[str, ReportTable]) -> None:
    """One object, written row by row."""
    with atomic_text(path) as stream:
        stream.write(json.dumps(head, ensure_ascii=False, indent=2).removesuffix("\n}"))
        for name, table in tables.items():
            stream.write(f',\n  "{name}": [')
            for number, record in enumerate(table.records()):
                stream.write(
                    f"{',' if number else ''}\n    {json.dumps(record, ensure_ascii=False)}"
                )
            stream.write("\n  ]")
        stream.write("\n}\n")


def write_csv_table(path: Path, table: ReportTable) -> None:
    with atomic_text(path) as stream:
        write_table(stream, table.columns, table.rows)
