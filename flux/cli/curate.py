"""flux curate"""

import logging
import re
import sys
from typing import Annotated, Literal

from typer import Argument, Option

from flux.cli.options import CorpusFolder, Encoding, Jobs, Quiet, RawCells
from flux.cli.terminal import progress_bars
from flux.errors import UsageError

log = logging.getLogger(__name__)

_TARGETS = "Blogs, posts or comments, by URL or id; for set also FIELD=VALUE; for import a table."
_ASSIGNMENT = re.compile(r"([\w -]+)=(.*)", re.DOTALL)


def command(
    corpus: CorpusFolder,
    action: Annotated[
        Literal["exclude", "keep", "set", "undo", "import", "log"],
        Argument(metavar="ACTION", help="exclude, keep, set, undo, import or log."),
    ],
    words: Annotated[list[str] | None, Argument(metavar="TARGET…", help=_TARGETS)] = None,
    why: Annotated[str | None, Option(metavar="TEXT", help="The reason, for the log.")] = None,
    field: Annotated[
        str | None, Option(metavar="NAME", help="Undo only what was set for this field.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME", help="Add a column of your own, such as genre.")
    ] = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """Set texts aside, rescue them or correct them. Nothing is erased."""
    from flux.pipeline.curating import curate_corpus, import_decisions

    words, columns = words or [], column or []
    if action == "log":
        _print_log(corpus, raw_cells)
        return
    if action == "import" and len(words) != 1:
        raise UsageError("Name one CSV, TSV or xlsx file to import.")
    assignments = {word: found for word in words if (found := _ASSIGNMENT.fullmatch(word))}
    with progress_bars() as progress:
        if action == "import":
            new = import_decisions(
                corpus, words[0], columns=columns, encoding=encoding, jobs=jobs, progress=progress
            )
        else:
            new = curate_corpus(
                corpus,
                action,
                [word for word in words if word not in assignments],
                {found[1]: found[2] for found in assignments.values()},
                why=why,
                field=field,
                columns=columns,
                jobs=jobs,
                progress=progress,
            )
    if new:
        log.info("Took %s.", "1 decision" if len(new) == 1 else f"{len(new):,} decisions")
    else:
        log.warning("Nothing changes: the corpus is already as you ask.")


def _print_log(corpus: CorpusFolder, raw_cells: bool) -> None:
    from flux.corpus.decisions import in_force, read_decisions
    from flux.store.folder import CorpusFolder
    from flux.tables import write_table

    decisions = read_decisions(CorpusFolder(corpus).path)
    standing = set(map(id, in_force(decisions)))
    names = ("time", "action", "scope", "target", "url", "field", "value", "why")
    rows = (
        [*(getattr(decision, name) for name in names), "yes" if id(decision) in standing else "no"]
        for decision in decisions
    )
    write_table(sys.stdout, [*names, "in_force"], rows, "tsv", raw_cells)
