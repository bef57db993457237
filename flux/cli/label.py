"""flux label"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flux.cli.options import CorpusFolder, Encoding, Quiet, RawCells
from flux.errors import UsageError

log = logging.getLogger(__name__)

_SCHEME = "What the labels tell, such as sense. Without a sheet, they are listed."
_SHEET = "A saved concordance with a column SCHEME: CSV, TSV or xlsx."
_CODER = "Who gave the labels. Those of the coder final settle disputes."


def command(
    corpus: CorpusFolder,
    scheme: Annotated[str | None, Argument(metavar="[SCHEME]", help=_SCHEME)] = None,
    sheet: Annotated[Path | None, Argument(metavar="[SHEET]", help=_SHEET)] = None,
    coder: Annotated[str | None, Option(metavar="NAME", help=_CODER)] = None,
    agreement: Annotated[
        bool, Option("--agreement", help="Say how far the coders agree, with Krippendorff's alpha.")
    ] = False,
    delete: Annotated[
        bool, Option("--delete", help="Delete the scheme's labels, or those of --coder.")
    ] = False,
    encoding: Encoding = None,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Take labels for hits from a spreadsheet, or compare their coders."""
    from flux.cli.tables import print_rows
    from flux.study.agreement import label_agreement, list_labels
    from flux.study.labelling import delete_labels, import_labels

    if len(list(filter(None, (sheet, agreement, delete)))) > 1:
        raise UsageError("Give only one of a sheet, --agreement and --delete.")
    if coder is not None and not (coder and (sheet or delete)):
        raise UsageError("--coder takes a name, and goes with a sheet or --delete.")
    if not (sheet or agreement or delete):
        print_rows(list_labels(corpus, scheme), raw_cells)
    elif not scheme:
        raise UsageError("Name the scheme, as in: flux label CORPUS sense --agreement")
    elif sheet:
        done = import_labels(corpus, scheme, sheet, coder=coder, encoding=encoding)
        message = "Labels added: %d, changed: %d, taken away: %d, as before: %d."
        log.info(message, done.added, done.changed, done.cleared, done.unchanged)
        if done.changed and not coder:
            log.warning("Earlier labels were replaced. Give a second coder's with --coder NAME.")
    elif delete:
        log.info("Labels deleted: %d.", delete_labels(corpus, scheme, coder=coder))
    else:
        print_rows(label_agreement(corpus, scheme), raw_cells)
