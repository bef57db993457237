"""Taking decisions on a corpus, and bringing all its outputs up to them."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from sqlite3 import Row
from typing import get_args

from flux.corpus.decisions import Action, Decision, read_decisions, write_decisions
from flux.corpus.reading import CorpusLike, open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.curate.deciding import DecisionBatch
from flux.curate.decision_sheet import read_sheet
from flux.engine import Engine
from flux.errors import UsageError
from flux.options import hint
from flux.pipeline.finishing import finish_offline
from flux.pipeline.workspace import hold
from flux.progress import Progress, silent
from flux.store.folder import CorpusFolder

log = logging.getLogger(__name__)


def curate_corpus(
    corpus: CorpusLike,
    action: Action,
    targets: str | Iterable[str],
    values: Mapping[str, str] | None = None,
    *,
    why: str | None = None,
    field: str | None = None,
    columns: Iterable[str] = (),
    jobs: int | None = 1,
    progress: Progress = silent,
) -> list[Decision]:
    """Exclude or keep blogs, posts or comments, set `values` on them, or undo their decisions.

    Targets are URLs or ids. `undo` takes back all decisions on them, or only that on `field`.
    `columns` names new columns of your own. Returns the new decisions. An error leaves none.
    """
    if action not in get_args(Action):
        raise UsageError(f"{action!r} is no decision.{hint(action, get_args(Action))}")
    if bool(values) != (action == "set"):
        raise UsageError("FIELD=VALUE goes with set, and set needs one.")
    names = [targets] if isinstance(targets, str) else list(targets)
    if not names:
        raise UsageError("Name a blog, post or comment, by its URL or id.")

    def decide(batch: DecisionBatch) -> None:
        for subject in map(batch.subject, names):
            if action == "undo":
                batch.undo(subject, why, field)
            elif action != "set":
                batch.judge(subject, action, why)
            for name, value in (values or {}).items():
                batch.set(subject, name, value, why)

    return _curate(CorpusFolder(corpus), decide, columns, jobs, progress)


def import_decisions(
    corpus: CorpusLike,
    table: str | os.PathLike[str],
    *,
    columns: Iterable[str] = (),
    encoding: str | None = None,
    jobs: int | None = 1,
    progress: Progress = silent,
) -> list[Decision]:
    """Take the decisions in a CSV, TSV or xlsx file: all of them or, after an error, none."""
    return _curate(
        CorpusFolder(corpus),
        lambda batch: read_sheet(table, batch, encoding),
        columns,
        jobs,
        progress,
    )


def curation_log(corpus: CorpusLike) -> list[Decision]:
    """Every decision, also those that were undone, the oldest first."""
    return read_decisions(CorpusFolder(corpus).path)


def _curate(
    corpus: CorpusFolder,
    decide: Callable[[DecisionBatch], None],
    columns: Iterable[str],
    jobs: int | None,
    progress: Progress,
) -> list[Decision]:
    with Engine(jobs) as engine, hold(corpus.path, engine, progress):
        earlier = read_decisions(corpus.path)
        with open_snapshot(corpus) as snapshot:
            with closing(DecisionBatch(snapshot, earlier, columns)) as batch:
                decide(batch)
            copies = _copies_of_excluded(snapshot, batch.new)
        if batch.new or corpus.is_unfinished():
            corpus.mark_unfinished()
            write_decisions(corpus.path, [*earlier, *batch.new])
            finish_offline(corpus, engine, progress)
            _warn_of_consequences(corpus.path, batch.new, copies)
    return batch.new


def _copies_of_excluded(snapshot: Snapshot, new: list[Decision]) -> list[str]:
    """The ids of the posts that were dropped as copies of those that are now excluded."""
    excluded = [each.target for each in new if (each.action, each.scope) == ("exclude", "post")]
    query = "id FROM posts WHERE duplicate_of IN (SELECT value FROM json_each(?))"
    return [row["id"] for row in _select(snapshot, query, excluded)]


def _warn_of_consequences(corpus: Path, new: list[Decision], copies: list[str]) -> None:
    corrected = [each.target for each in new if (each.action, each.scope) == ("set", "post")]
    query = "url, verdict FROM posts WHERE id IN (SELECT value FROM json_each(?))"
    with open_snapshot(corpus) as snapshot:
        dropped = [row for row in _select(snapshot, query, corrected) if row["verdict"]]
        kept = [row["url"] for row in _select(snapshot, query, copies) if not row["verdict"]]
    if dropped:
        message = "Corrected posts that are dropped: %d, such as %s (%s)."
        log.warning(message, len(dropped), dropped[0]["url"], dropped[0]["verdict"])
    if kept:
        message = "Posts with an excluded post's text that are now kept: %d, such as %s"
        log.warning(message, len(kept), kept[0])


def _select(snapshot: Snapshot, query: str, ids: list[str]) -> Iterator[Row]:
    for shard in snapshot.shards if ids else ():
        with snapshot.catalogue(shard) as catalogue:
            yield from catalogue.execute(f"SELECT {query}", (json.dumps(ids),))
