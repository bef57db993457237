"""Taking decisions on a corpus, and bringing all its outputs up to them."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import get_args

from flux.corpus.decisions import Action, Decision, read_decisions, write_decisions
from flux.corpus.reading import CorpusLike, open_snapshot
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
            decide(batch := DecisionBatch(snapshot, earlier, columns))
        if batch.new or corpus.is_unfinished():
            corpus.mark_unfinished()
            write_decisions(corpus.path, [*earlier, *batch.new])
            finish_offline(corpus, engine, progress)
            _warn_of_consequences(corpus.path, batch.new)
    return batch.new


def _warn_of_consequences(corpus: Path, new: list[Decision]) -> None:
    """Decisions lie over the filters' verdicts, which they do not change."""
    with open_snapshot(corpus) as snapshot:
        for decision in new:
            is_on_a_post = decision.action == "set" and decision.scope == "post"
            if is_on_a_post and (post := snapshot.get(decision.target)) and post.drop:
                log.warning("%s stays dropped as %s, unless you keep it.", post.url, post.drop)
        if not any(decision.action == "exclude" for decision in new):
            return
        excluded, copies = set(), []
        for shard in snapshot.shards:
            with snapshot.catalogue(shard) as catalogue:
                query = (
                    "SELECT id, verdict, duplicate_of, url FROM posts WHERE verdict IN (?, ?, ?)"
                )
                for row in catalogue.execute(query, ("excluded", "duplicate", "near_duplicate")):
                    if row["verdict"] == "excluded":
                        excluded.add(row["id"])
                    else:
                        copies.append((row["duplicate_of"], row["url"]))
    if orphans := [url for original, url in copies if original in excluded]:
        log.warning(
            "%d copies of excluded posts stay dropped unless you keep them, such as %s",
            len(orphans),
            orphans[0],
        )
