"""flux audit"""

import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Encoding, Quiet
from flux.curate.audit_sample import AuditSample
from flux.errors import UsageError
from flux.tables import write_table

log = logging.getLogger(__name__)

_OUTPUT = "Draw a sample, and write a sheet to mark and the archived sources here."


@with_options(AuditSample)
def command(
    drawn: AuditSample,
    corpus: CorpusFolder,
    sheet: Annotated[
        Path | None, Argument(metavar="SHEET", help="A marked sheet, whose marks to take.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FOLDER", help=_OUTPUT)] = None,
    *,
    encoding: Encoding = None,
    quiet: Quiet = False,
) -> None:
    """Measure how accurate each field is, on a random sample."""
    from flux.corpus.audit import Accuracy
    from flux.pipeline.audit_steps import audit_corpus, draw_audit

    if output and sheet:
        raise UsageError("-o draws a sample, and a sheet brings its marks. Do one at a time.")
    if output:
        print(path := draw_audit(corpus, output, sample=drawn.sample, seed=drawn.seed))
        log.info("Write right or wrong into its column mark. Then: flux audit %s %s", corpus, path)
        return
    found = audit_corpus(corpus, sheet, encoding=encoding)
    write_table(sys.stdout, Accuracy._fields, found, "tsv")
    if not found:
        log.warning("Nothing is marked yet. To draw a sample: flux audit %s -o audit", corpus)
