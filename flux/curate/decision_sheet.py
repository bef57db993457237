"""Decisions in bulk, from a table such as an edited `flux status --blogs` or a CSV export."""

import logging
import os

from flux.corpus.curation import FIELDS
from flux.corpus.texts.text import flat
from flux.curate.deciding import DecisionBatch
from flux.curate.fields import ALL_FIELDS, OF_FLUX, check_column, looks_mistyped
from flux.curate.spreadsheet import Cells, named_rows
from flux.curate.subjects import Subject
from flux.errors import UsageError
from flux.options import hint

log = logging.getLogger(__name__)

_TARGETS = ("target", "id", "url", "blog")  # the first that a row has counts
_ACTIONS = ("exclude", "keep", "undo")
_ERRORS_SHOWN = 10


def read_sheet(path: str | os.PathLike[str], batch: DecisionBatch, encoding: str | None) -> None:
    """Add a table's decisions to `batch`. A cell that is empty or unchanged decides nothing."""
    errors, names = [], None
    for place, cells in named_rows(path, _TARGETS, encoding):
        if names is None or names.keys() != cells.keys():  # a new header
            names = _settable(cells, batch)
        try:
            _read_row(cells, [name for name, is_set in names.items() if is_set], batch)
        except UsageError as error:
            errors.append(f"{place}: {error}")
    if errors:
        lines = errors[:_ERRORS_SHOWN]
        if len(errors) > _ERRORS_SHOWN:
            lines.append(f"And {len(errors) - _ERRORS_SHOWN} more.")
        raise UsageError("\n".join([*lines, "Nothing was changed."]))


def _settable(cells: Cells, batch: DecisionBatch) -> dict[str, bool]:
    """For each column, whether it holds values to set. An unknown one becomes the user's own."""
    known = [*ALL_FIELDS, *batch.columns, "decision", "why"]
    for name in (name for name in cells if name not in known and name not in OF_FLUX):
        if looks_mistyped(name, known):
            raise UsageError(
                f"There is no column {name!r}.{hint(name, known)} "
                f"To make it one of your own, add --column {name}."
            )
        batch.columns.add(check_column(name))
        log.info("%s becomes a column of your own.", name)
    return {name: name in ALL_FIELDS or name in batch.columns for name in cells}


def _read_row(cells: Cells, settable: list[str], batch: DecisionBatch) -> None:
    action, why = cells.get("decision", "").lower(), cells.get("why")
    values = {name: cells[name] for name in settable if cells[name]}
    if action and action not in _ACTIONS:
        raise UsageError(f"{action!r} is no decision.{hint(action, _ACTIONS)}")
    if not (action or values):
        return
    if not (name := next(filter(None, map(cells.get, _TARGETS)), None)):
        raise UsageError("the row names no blog, post or comment.")
    subject = batch.subject(name)
    if action == "undo":
        if batch.standing(subject):
            batch.undo(subject, why)
        return
    if action:
        batch.judge(subject, "keep" if action == "keep" else "exclude", why)
    for field, value in values.items():
        if _differs(subject, field, value):
            batch.set(subject, field, value, None if action else why)


def _differs(subject: Subject, field: str, value: str) -> bool:
    """Whether a cell changes its subject. An export repeats a post's fields beside its comments."""
    if subject.item is None:
        return True
    if subject.scope == "comment" and field not in FIELDS["comment"]:
        return False
    present = getattr(subject.item, "attributes", {}).get(field) or getattr(
        subject.item, field, None
    )
    return flat(present) != " ".join(value.split())
