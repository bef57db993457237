"""Checking a corpus, and repairing it."""

import logging
import os
from contextlib import ExitStack, suppress
from pathlib import Path

from flux.corpus.current import current_snapshot
from flux.corpus.decisions import DECISIONS, restore_decisions
from flux.corpus.labels import LABELS, restore_labels
from flux.corpus.snapshot import Snapshot
from flux.engine import Engine
from flux.errors import CorpusError, DamagedCorpus, UsageError
from flux.export.bag import changed_files
from flux.files import remove_drafts
from flux.pipeline.check.findings import REPAIR, Finding
from flux.pipeline.check.repair import repair_corpus
from flux.pipeline.check.verification import verify, verify_decisions, verify_labels
from flux.pipeline.migration import migrate
from flux.pipeline.old_formats import last_snapshot
from flux.progress import Progress, silent
from flux.store.folder import DESCRIPTION, LOCK, CorpusFolder
from flux.store.lock import exclusive
from flux.store.pseudonym_key import KEY_FILE

log = logging.getLogger(__name__)

_ROUNDS = 3  # the outputs can be checked only against a snapshot that is whole


def check_corpus(
    folder: str | os.PathLike[str],
    *,
    repair: bool = False,
    discard: bool = False,
    jobs: int | None = 1,
    progress: Progress = silent,
) -> list[Finding]:
    """Each damaged or missing file of a corpus; after a `repair`, those that are left.

    A repair needs no network. It marks damaged WARC records for the next update to fetch again,
    or with `discard` gives them up, and the posts that only they held.
    """
    if discard and not repair:
        raise UsageError("--discard is a part of a repair. Add --repair.")
    path = Path(folder).resolve()
    with suppress(DamagedCorpus):
        # This refuses a wrong folder or a newer format before a lock is made.
        if (corpus := CorpusFolder(folder)).deposit:
            return _check_deposit(corpus, repair=repair)
    with Engine(jobs) as engine, ExitStack() as stack:
        if is_held := repair or os.access(path, os.W_OK):
            stack.enter_context(exclusive(path / LOCK, str(path)))
        if findings := _check_description(path, repair=repair):
            return findings
        if repair:
            remove_drafts(path)
            _repair_decisions(CorpusFolder(path), discard=discard)
            _repair_labels(CorpusFolder(path), discard=discard)
        if is_held:
            with suppress(CorpusError):  # the findings say what stands in its way
                migrate(CorpusFolder(path), engine, progress)
        corpus = CorpusFolder(path)
        health = verify(corpus, engine, progress)
        findings = health.findings(corpus)
        for _ in range(_ROUNDS if repair else 0):
            is_blocked = any(finding.file != KEY_FILE for finding in health.irreparable)
            if is_blocked or not (findings or corpus.needs_migration()):
                break
            repair_corpus(corpus, health, engine, progress, discard=discard)
            health = verify(corpus := CorpusFolder(path), engine, progress)
            before, findings = findings, health.findings(corpus)
            for file in sorted({f.file for f in before} - {f.file for f in findings}):
                log.info("Repaired %s.", file)
            if all(finding.remedy != REPAIR for finding in findings):
                break
        if corpus.is_unfinished():
            log.warning("The last run has not ended. To go on: flux build -o %s", folder)
    return findings


def _check_deposit(deposit: CorpusFolder, *, repair: bool) -> list[Finding]:
    if repair:
        deposit.require_changeable()
    fault, remedy = "is not as it was deposited", "get another copy of the deposit"
    return [Finding(file, fault, remedy) for file in changed_files(deposit.path.parent)]


def _check_description(path: Path, *, repair: bool) -> list[Finding]:
    snapshot = _readable_snapshot(path)
    try:
        shards = CorpusFolder(path).shards
        if not snapshot or snapshot.shard_count == shards:
            return []
        fault = f"says {shards} shards, but the corpus has {snapshot.shard_count}"
    except DamagedCorpus as error:
        fault = error.cause.removeprefix(f"{DESCRIPTION} ")
    if not snapshot:
        return [Finding(DESCRIPTION, fault, "Correct it, or restore it from a copy.")]
    if not repair:
        return [Finding(DESCRIPTION, fault)]
    with suppress(FileNotFoundError):  # the user may have written into it
        (path / DESCRIPTION).replace(path / f"{DESCRIPTION}.damaged")
    format = last_snapshot(path)["format"]
    CorpusFolder.create(path, snapshot.settings, snapshot.shard_count, snapshot.sources, format)
    log.info("Repaired %s, with the settings of the last run that ended.", DESCRIPTION)
    return []


def _repair_decisions(corpus: CorpusFolder, *, discard: bool) -> None:
    if (finding := verify_decisions(corpus)) and (finding.remedy == REPAIR or discard):
        restore_decisions(corpus.path)
        log.info("Repaired %s.", DECISIONS)


def _repair_labels(corpus: CorpusFolder, *, discard: bool) -> None:
    if (finding := verify_labels(corpus)) and (finding.remedy == REPAIR or discard):
        restore_labels(corpus.path)
        log.info("Repaired %s.", LABELS)


def _readable_snapshot(path: Path) -> Snapshot | None:
    with suppress(DamagedCorpus), current_snapshot(path, path) as snapshot:
        return snapshot
    return None
