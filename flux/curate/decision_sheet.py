"""Decisions in bulk, from a table such as an edited `flux status --blogs` or a CSV export."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flux.corpus.curation import ALL_FIELDS, FIELDS
from flux.corpus.texts.text import flat
from flux.curate.deciding import DecisionBatch
from flux.curate.fields import OF_FLUX, check_column, looks_mistyped
from flux.curate.row_stamps import ROW_STAMP, has_cell, has_minute, is_stamp, row_stamp
from flux.curate.sheet_dates import SheetDates
from flux.curate.spreadsheet import Cells, named_rows
from flux.curate.subjects import Subject
from flux.errors import UsageError
from flux.options import hint

log = logging.getLogger(__name__)

_TARGETS = ("target", "id", "url", "blog")  # the first that a row has counts
_ACTIONS = ("exclude", "keep", "undo")
_MOST_ERRORS = 10
_ONLY_IN_EXPORTS = "kind"  # a column that tells a table of flux's from one of the user's own


class _SheetRow(NamedTuple):
    place: str  # how a message names it
    target: str | None
    values: Cells  # the filled cells of fields and of the user's own columns
    action: str
    why: str | None
    stamp: str
    is_exported: bool


def read_sheet(path: str | os.PathLike[str], batch: DecisionBatch, encoding: str | None) -> None:
    """Add a table's decisions to `batch`. A cell that is empty or untouched decides nothing."""
    rows = list(_sheet_rows(path, batch, encoding))
    reader = _RowReader(batch, SheetDates(row.values.get("date", "") for row in rows))
    for row in rows:
        reader.read(row)
    reader.finish()


def _sheet_rows(
    path: str | os.PathLike[str], batch: DecisionBatch, encoding: str | None
) -> Iterator[_SheetRow]:
    header: list[str] = []
    settable: list[str] = []
    for place, cells in named_rows(path, _TARGETS, encoding):
        if header != list(cells):
            _refuse_concordance(path, cells)
            header, settable = list(cells), _settable(cells, batch)
        yield _SheetRow(
            place,
            next(filter(None, map(cells.get, _TARGETS)), None),
            {name: cells[name] for name in settable if cells[name]},
            cells.get("decision", "").lower(),
            cells.get("why"),
            cells.get(ROW_STAMP, ""),
            bool(cells.get(_ONLY_IN_EXPORTS)),
        )


def _refuse_concordance(path: str | os.PathLike[str], cells: Cells) -> None:
    """Its lines are hits, and their labels would land on whole posts."""
    if "hit" in cells or {"left", "match", "right"} <= cells.keys():
        raise UsageError(
            f"{path} is a concordance: its lines are hits, not texts. To take their labels, run "
            "flux label CORPUS SCHEME SHEET. To decide on whole texts, keep only the column id "
            "and your own. Nothing was changed."
        )


def _settable(cells: Cells, batch: DecisionBatch) -> list[str]:
    """The columns that hold values to set. An unknown one becomes the user's own."""
    known = [*ALL_FIELDS, *batch.columns, "decision", "why"]
    for name in (name for name in cells if name not in known and name not in OF_FLUX):
        if looks_mistyped(name, known):
            raise UsageError(
                f"There is no column {name!r}.{hint(name, known)} "
                f"To make it one of your own, add --column {name}."
            )
        batch.columns.add(check_column(name))
        log.info("%s becomes a column of your own.", name)
    return [name for name in cells if name in ALL_FIELDS or name in batch.columns]


class _RowReader:
    """Turns rows into decisions, and gathers their errors."""

    def __init__(self, batch: DecisionBatch, dates: SheetDates) -> None:
        self._batch, self._dates = batch, dates
        self._errors: list[str] = []
        self._set: dict[tuple[str, str], str] = {}  # by target and field, the cells of this table
        self._beside_comments: list[tuple[str, Subject, str, str]] = []  # place, field and cell

    def read(self, row: _SheetRow) -> None:
        with self._noting_errors(row.place):
            if row.action and row.action not in _ACTIONS:
                raise UsageError(f"{row.action!r} is no decision.{hint(row.action, _ACTIONS)}")
            if row.stamp and not is_stamp(row.stamp):
                raise UsageError(f"{row.stamp!r} is no {ROW_STAMP} that flux wrote.")
            action = "" if has_cell(row.stamp, "decision", row.action) else row.action
            edited = {
                n: cell for n, cell in row.values.items() if not self._has(row.stamp, n, cell)
            }
            has_new_reason = row.action and row.why and not has_cell(row.stamp, "why", row.why)
            if action or edited or has_new_reason:
                self._decide(row, action, edited)

    def finish(self) -> None:
        """Raise `UsageError` if any row was wrong."""
        for place, subject, field, cell in self._beside_comments:
            with self._noting_errors(place):
                post = subject.target.partition("_")[0]
                if cell not in (self._set.get((post, field)), self._set.get((subject.blog, field))):
                    raise UsageError(
                        f"a comment has its post's {field}, so it cannot get {cell!r}. "
                        "To hold a comment back, write exclude into the column decision."
                    )
        if self._errors:
            raise UsageError("\n".join([*self._errors, "Nothing was changed."]))

    def _decide(self, row: _SheetRow, action: str, edited: Cells) -> None:
        if not row.target:
            raise UsageError("the row names no blog, post or comment.")
        batch = self._batch
        subject = batch.subject(row.target)
        if action == "undo":
            if batch.standing(subject):
                batch.undo(subject, row.why)
            return
        standing = batch.standing(subject).get(None)
        if action or (standing and standing.action == row.action):
            batch.judge(subject, "keep" if row.action == "keep" else "exclude", row.why)
        for field, cell in edited.items():
            self._set[subject.target, field] = cell
            if self._is_present(subject, field, cell):
                continue
            if row.is_exported and not row.stamp and field in ALL_FIELDS:
                raise UsageError(
                    f"its {field} is not the corpus's, and without the column {ROW_STAMP} flux "
                    "cannot tell your edits from later updates. Edit a new export, or keep only "
                    "the column id and those that you have edited."
                )
            if subject.scope == "comment" and field not in FIELDS["comment"]:
                self._beside_comments.append((row.place, subject, field, cell))
            else:
                value = self._dates.meaning(cell) if field == "date" else cell
                batch.set(subject, field, value, None if row.action else row.why)

    def _has(self, stamp: str, field: str, cell: str) -> bool:
        if has_cell(stamp, field, cell):
            return True
        readings = self._dates.readings(cell) if field == "date" else ()
        return any(has_minute(stamp, reading) for reading in readings)

    def _is_present(self, subject: Subject, field: str, cell: str) -> bool:
        """Whether the corpus has this value. An export repeats a post's fields beside comments."""
        item = subject.item if field in FIELDS[subject.scope] else subject.post
        if item is None:
            return False
        present = flat(getattr(item, "attributes", {}).get(field) or getattr(item, field, None))
        # A legacy encoding saves each letter that it lacks as a question mark.
        is_garbled = len(cell) == len(present) and all(
            new == old or (new == "?" and not old.isascii())
            for new, old in zip(cell, present, strict=True)
        )
        return is_garbled or self._has(row_stamp({field: present}, [field]), field, cell)

    @contextmanager
    def _noting_errors(self, place: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self._errors.append(f"{place}: {error}")
            if len(self._errors) == _MOST_ERRORS:
                lines = [*self._errors, "The rest was not read. Nothing was changed."]
                raise UsageError("\n".join(lines)) from None
