"""flux subcorpus"""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Quiet, RawCells
from flux.cli.terminal import progress_bars
from flux.corpus.texts.selection import Selection
from flux.errors import UsageError

log = logging.getLogger(__name__)


@with_options(Selection)
def command(
    selection: Selection,
    corpus: CorpusFolder,
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="With filters, it is saved; without, shown.")
    ] = None,
    delete: Annotated[bool, Option("--delete", help="Forget the name. The texts stay.")] = False,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Give a name to some filters, or list the subcorpora."""
    from flux.cli.tables import print_rows
    from flux.corpus.texts.subcorpora import define_subcorpus, delete_subcorpus, list_subcorpora
    from flux.search.rows import Row, Rows

    filters = selection.as_values()
    if not name and (filters or delete):
        raise UsageError("Give the subcorpus a name, as in: flux subcorpus CORPUS NAME --lang de")
    if name and delete:
        delete_subcorpus(corpus, name)
        return
    if name and filters:
        size = _size(corpus, selection)  # first, since it finds mistyped columns
        define_subcorpus(corpus, name, selection)
        sizes = {name: size}
    else:
        names = [name] if name else list(list_subcorpora(corpus))
        sizes = {each: _size(corpus, replace(selection, subcorpus=each)) for each in names}
    defined = list_subcorpora(corpus)
    rows: list[Row] = [
        {"name": each, **size, "filters": defined[each].described()} for each, size in sizes.items()
    ]
    if rows:
        print_rows(Rows(rows, rows[0], len(rows)), raw_cells)
    else:
        log.info("The corpus has no subcorpora. Make one with a name and filters.")


def _size(corpus: Path, selection: Selection) -> dict[str, int]:
    from flux.search.scope import open_scope

    with progress_bars() as progress, open_scope(corpus, selection, progress=progress) as scope:
        types = scope.index.column("type")
        return {
            "posts": int(scope.texts[types.in_row("post")].sum()),
            "comments": int(scope.texts[types.in_row("comment")].sum()),
            "tokens": int(scope.sizes.sum()),
        }
