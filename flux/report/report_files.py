"""Write a corpus's report folder and its data sheet."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from flux.corpus.audit import Accuracy, accuracies
from flux.corpus.census import census_of
from flux.corpus.current import current_snapshot
from flux.corpus.snapshot import Snapshot
from flux.corpus.tei_files import validation_results
from flux.editions import edition
from flux.engine import Engine
from flux.files import atomic_text
from flux.progress import Progress, silent
from flux.report import samples
from flux.report.citation import Citation
from flux.report.figures import Figures, ReportTable
from flux.report.render import render_datasheet, render_page
from flux.report.survey import cache_path, is_surveyed, survey_part
from flux.report.totals import SCHEMA, merge, merged_surveys, totals_path
from flux.store.database import connect, database_fault, delete_database, is_corruption
from flux.store.lock import exclusive
from flux.tables import write_table

FORMAT = 1  # of report.json
_LOCK = ".report.lock"
_PATIENCE = 3600  # seconds to wait for another process's report
_SUMMING = ("flux.report.blog_links", "flux.report.totals")  # the code that makes the totals
_DECISION_COLUMNS = ("action", "scope", "field", "decisions")


def write_report(
    snapshot: Snapshot,
    engine: Engine | None = None,
    progress: Progress = silent,
    *,
    seed: int | None = None,
) -> Path:
    """Write `report/` and `datasheet.md`, and return the path of the page.

    If the corpus has moved on from `snapshot`, the report is of its newest state.
    `seed` chooses the posts to read; by default it is the corpus's own.
    """
    with newest_for_report(snapshot) as snapshot:
        write = partial(_write_report, snapshot, engine or Engine(), progress, seed)
        try:
            write()
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
            delete_database(totals_path(snapshot.root))
            write()
    return snapshot.root / "report" / "index.html"


@contextmanager
def newest_for_report(snapshot: Snapshot) -> Iterator[Snapshot]:
    """Keep others from writing into `report/`, and give the newest snapshot as of then.

    A run writes its report after its snapshot, so no older state can overwrite that report.
    """
    with (
        exclusive(snapshot.root / _LOCK, "The report", patience=_PATIENCE),
        current_snapshot(snapshot.path, snapshot.root) as newest,
    ):
        yield newest if newest and newest.number > snapshot.number else snapshot


def _write_report(snapshot: Snapshot, engine: Engine, progress: Progress, seed: int | None) -> None:
    seed = snapshot.settings.seed if seed is None else seed
    folder, surveys = (
        snapshot.root / "report",
        {p: cache_path(snapshot, p) for p in snapshot.parts()},
    )
    with closing(_open_totals(snapshot, surveys.values())) as database:
        merged = merged_surveys(database)
        new = (part for part, path in surveys.items() if path.name not in merged)
        parts = [part for part in new if not is_surveyed(snapshot, part)]
        for done, _ in enumerate(engine.map(partial(survey_part, snapshot), parts), 1):
            progress("Report", done, len(parts))
        counts = merge(snapshot, database, list(surveys.values()))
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
        with atomic_text(snapshot.root / "datasheet.md") as stream:
            stream.write(render_datasheet(snapshot, totals, tables))


def _open_totals(snapshot: Snapshot, surveys: Iterable[Path]) -> sqlite3.Connection:
    """The totals of the last report; or empty ones, if a survey to subtract from them is lost."""
    path, method = totals_path(snapshot.root), int(edition(_SUMMING)[:7], 16)
    if path.exists():
        with closing(connect(path)) as old:
            is_usable = old.execute("PRAGMA user_version").fetchone()[0] == method and not any(
                database_fault(path.with_name(name), quick=True)
                for name in merged_surveys(old) - {survey.name for survey in surveys}
            )
        if not is_usable:
            delete_database(path)
    return connect(path, SCHEMA if path.exists() else f"{SCHEMA}; PRAGMA user_version = {method}")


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
            for number, record in enumerate(table.json_records()):
                stream.write(f"{',' if number else ''}\n    {record}")
            stream.write("\n  ]")
        stream.write("\n}\n")


def write_csv_table(path: Path, table: ReportTable) -> None:
    with atomic_text(path) as stream:
        write_table(stream, table.columns, table.rows)
