"""Reading the labels in a concordance that a coder has saved from a spreadsheet."""

import logging
import os

from flux.corpus.labels import DISPUTED
from flux.corpus.texts.hit_ids import HitId
from flux.corpus.texts.selection import LABEL
from flux.curate.spreadsheet import Cells, named_rows
from flux.errors import UsageError
from flux.options import hint
from flux.text.keys import name_key

log = logging.getLogger(__name__)

_UNDO = "undo"  # takes a label away, as it does a decision. Signs such as - are labels.


def read_label_sheet(
    path: str | os.PathLike[str], scheme: str, coder: str, encoding: str | None
) -> dict[HitId, str | None]:
    """Each hit with a filled cell. An empty one says nothing, so a sheet may be half done."""
    cells_by_hit: dict[HitId, str] = {}
    disputed = 0
    for place, cells in named_rows(path, ["hit"], encoding):
        cell = cells[_column(path, cells, scheme, coder)].strip()
        if name_key(cell) == DISPUTED:  # as `--label` wrote it
            disputed += 1
        elif cell:
            try:
                hit = _hit_of(cells)
                if name_key(cells_by_hit.setdefault(hit, cell)) != name_key(cell):
                    raise UsageError(f"An earlier line gives this hit {cells_by_hit[hit]!r}.")
            except UsageError as error:
                raise UsageError(f"{place}: {error} Nothing was labelled.") from None
    if disputed:
        log.warning("Lines that still say %s, and are passed over: %s.", DISPUTED, f"{disputed:,}")
    if not cells_by_hit:
        raise UsageError(f"{path} has no label in a column {scheme}.")
    return {hit: None if name_key(cell) == _UNDO else cell for hit, cell in cells_by_hit.items()}


def _column(path: str | os.PathLike[str], cells: Cells, scheme: str, coder: str) -> str:
    """The coder's own column comes before that of the scheme."""
    for name in (f"{scheme}:{coder}", scheme):
        for heading in (name, LABEL + name):
            if heading in cells:
                return heading
    raise UsageError(f"{path} has no column {scheme!r} with the labels.{hint(scheme, cells)}")


def _hit_of(cells: Cells) -> HitId:
    if not cells["hit"]:
        raise UsageError("The line has a label, but its cell in the column hit is empty.")
    hit = HitId.parse(cells["hit"].strip())
    if cells.get("id", "").strip() not in ("", hit.text):
        raise UsageError(
            "The hit is not that of the rest of the line. Were only some columns sorted or moved?"
        )
    return hit
