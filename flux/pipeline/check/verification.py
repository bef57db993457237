"""One pass over all that a corpus holds. It changes nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from extract.rules import RuleError, load_rules
from flux.clean.candidates import candidates_path
from flux.corpus.audit import AUDIT, read_audit
from flux.corpus.current import current_snapshot
from flux.corpus.decisions import DECISIONS, GarbledDecision, has_copy_of_decisions
from flux.corpus.labels import LABELS, has_copy_of_labels, labels_fault
from flux.corpus.publication import lost_decisions
from flux.corpus.snapshot import PUBLISHED, Snapshot
from flux.engine import Engine
from flux.errors import CorpusError, DamagedCorpus
from flux.pipeline.check.findings import REPAIR, Finding
from flux.pipeline.check.verify_outputs import (
    corrupt_ledger,
    stray_folders,
    verify_derived,
    verify_index,
    verify_published,
    verify_report,
    verify_tei,
)
from flux.pipeline.check.verify_shard import ShardHealth, verify_shard
from flux.progress import Progress
from flux.store.database import database_fault
from flux.store.folder import CorpusFolder
from flux.store.pseudonym_key import KEY_FILE, read_key
from flux.store.removals import REMOVALS, read_removals, removals_in_state

_WITHOUT_COPY = (
    "Restore it from a copy, or give up what is lost with flux check --repair --discard."
)


@dataclass(slots=True)
class CorpusHealth:
    snapshot: Snapshot | None = None  # valid for as long as the corpus is held
    shards: list[ShardHealth] = field(default_factory=list)
    outputs: dict[int, list[Finding]] = field(default_factory=dict)  # by shard; the snapshot's too
    general: list[Finding] = field(default_factory=list)
    irreparable: list[Finding] = field(default_factory=list)  # in the user's own files

    def findings(self, corpus: CorpusFolder) -> list[Finding]:
        return [
            *self.irreparable,
            *(finding for shard in self.shards for finding in shard.findings(corpus)),
            *self.general,
            *(finding for findings in self.outputs.values() for finding in findings),
        ]


def verify(corpus: CorpusFolder, engine: Engine, progress: Progress) -> CorpusHealth:
    health = CorpusHealth(irreparable=list(_own_files(corpus)))
    for finding in filter(None, (verify_decisions(corpus), verify_labels(corpus))):
        (health.general if finding.remedy == REPAIR else health.irreparable).append(finding)
    candidates = candidates_path(corpus.path)
    if candidates.exists() and (fault := database_fault(candidates)):
        health.general.append(Finding(f"posts/{candidates.name}", fault))
    try:
        with current_snapshot(corpus.path, corpus.path) as health.snapshot:
            if not (health.snapshot or corpus.is_unfinished() or corpus.needs_migration()):
                health.general.append(Finding(PUBLISHED, "is missing, or has no snapshot"))
    except DamagedCorpus:
        newest = max(corpus.path.glob(f"{PUBLISHED}/[0-9]*.snapshot"))
        health.general.append(Finding(f"{PUBLISHED}/{newest.name}", "is garbled"))

    folders: set[str] = set()
    knows_all_folders = not corpus.is_unfinished()
    snapshot = None if corpus.needs_migration() else health.snapshot  # else it is made anew
    task = partial(_verify_one, corpus, snapshot)
    for shard, outputs, seen in engine.map(task, range(corpus.shards)):
        health.shards.append(shard)
        health.outputs[shard.number] = outputs
        folders |= seen or set()
        knows_all_folders &= seen is not None
        progress("Checking", len(health.shards), corpus.shards)
    if snapshot:
        health.general += verify_index(snapshot)
    if snapshot and not corpus.is_unfinished():
        health.general += verify_report(snapshot)
        if knows_all_folders:
            health.general += stray_folders(snapshot, folders)
    if not corpus.needs_migration():
        sound = [
            s.number for s in health.shards if corpus.has_state(s.number) and not s.state_fault
        ]
        listed, stored = read_removals(corpus), removals_in_state(corpus, sound)
        if stored - listed:
            health.general.append(Finding(REMOVALS, "is missing, or lacks a removal"))
        if any(corpus.shard_of(removal.blog) in sound for removal in listed - stored):
            health.general.append(Finding(REMOVALS, "lists a removal that was not carried out"))
    return health


def verify_decisions(corpus: CorpusFolder) -> Finding | None:
    try:
        if not (lost := lost_decisions(corpus)):
            return None
        fault = f"has lost decisions ({lost:,})"
    except GarbledDecision as error:
        fault = f"is garbled in line {error.line}"
    if has_copy_of_decisions(corpus.path):
        return Finding(DECISIONS, fault)
    return Finding(DECISIONS, fault, _WITHOUT_COPY)


def verify_labels(corpus: CorpusFolder) -> Finding | None:
    if not (fault := labels_fault(corpus.path)):
        return None
    return Finding(LABELS, fault, REPAIR if has_copy_of_labels(corpus.path) else _WITHOUT_COPY)


def _verify_one(
    corpus: CorpusFolder, snapshot: Snapshot | None, number: int
) -> tuple[ShardHealth, list[Finding], set[str] | None]:
    """A shard's health, the findings in its outputs, and its folders in tei/ if they are known."""
    shard = verify_shard(corpus, snapshot, number)
    if not snapshot or number not in snapshot.shards:
        return shard, corrupt_ledger(corpus.path, number), set()
    if findings := verify_published(snapshot, number):
        return shard, findings + corrupt_ledger(corpus.path, number), None
    findings += verify_derived(snapshot, number)
    if corpus.is_unfinished():  # then the TEI files may lag behind
        return shard, findings + corrupt_ledger(corpus.path, number), None
    of_tei, folders = verify_tei(snapshot, number)
    return shard, findings + of_tei, folders


def _own_files(corpus: CorpusFolder) -> Iterator[Finding]:
    for name in corpus.settings.rules:
        try:
            load_rules([(corpus.path / name).read_text(encoding="utf-8")])
        except (FileNotFoundError, UnicodeError, RuleError):
            yield Finding(name, "is missing or garbled", "Copy your rule file there again.")
    readers: dict[str, Callable[[], object]] = {
        KEY_FILE: partial(read_key, corpus.path),
        AUDIT: partial(read_audit, corpus.path),
    }
    for name, read in readers.items():
        try:
            read()
        except CorpusError as error:
            yield Finding(name, "cannot be read or rebuilt", str(error))
