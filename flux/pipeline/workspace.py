"""Making a corpus folder, or taking one over for a run, without harm to what is there."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from flux.clean.filters import check_filters
from flux.clean.strata import check_balance
from flux.corpus.curation import CurationSummary
from flux.corpus.current import current_snapshot
from flux.corpus.decisions import copy_decisions, read_decisions
from flux.corpus.publication import require_decisions
from flux.corpus.snapshot import DERIVED
from flux.engine import Engine
from flux.errors import DamagedCorpus, UsageError
from flux.files import atomic_write, remove_drafts
from flux.options import coerce
from flux.pipeline.migration import migrate
from flux.progress import Progress, silent
from flux.rule_files import read_rules
from flux.settings import Settings
from flux.store.database import is_corruption
from flux.store.folder import (
    DEFAULT_SHARDS,
    DESCRIPTION,
    LOCK,
    MOST_SHARDS,
    SERVE,
    UNFINISHED,
    CorpusFolder,
    is_bag,
    was_a_corpus,
)
from flux.store.lock import exclusive
from flux.store.removals import enter_removals
from flux.store.shard import Shard

log = logging.getLogger(__name__)

_HARMLESS = {
    LOCK,
    SERVE,
    UNFINISHED,
    ".lock.holder",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    "lost+found",
}


def existing_corpus(folder: Path) -> CorpusFolder | None:
    """The corpus in `folder`; None if one may be made there."""
    if (folder / DESCRIPTION).exists() or was_a_corpus(folder) or is_bag(folder):
        return CorpusFolder(folder)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a new or an empty folder for the corpus.")
    for path in folder.iterdir() if folder.exists() else ():
        if path.name not in _HARMLESS and not path.match(".*.part"):
            raise UsageError(
                f"{folder} holds {path.name} and is not a corpus. Name a new or an empty folder."
            )
    return None


@contextmanager
def hold(folder: Path, engine: Engine | None = None, progress: Progress = silent) -> Iterator[None]:
    """Keep other runs out of a corpus, clear away what a killed one left, and migrate."""
    if is_bag(folder) or is_bag(folder.parent):
        CorpusFolder(folder).require_changeable()
    killed = (folder / f"{LOCK}.holder").exists()
    with exclusive(folder / LOCK, str(folder)):
        if killed:
            remove_drafts(folder)
        try:
            if corpus := existing_corpus(folder):
                migrate(corpus, engine or Engine(), progress)
                _require_state(corpus)
                require_decisions(corpus)
                copy_decisions(corpus.path)
                enter_removals(corpus)
            yield
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
            raise DamagedCorpus(folder, "a database in state/ or posts/ is corrupt") from error
        finally:
            for name in DERIVED:  # a killed reader's draft may hold text that is now removed
                with suppress(PermissionError):  # on Windows, that of a living one
                    remove_drafts(folder / name)


def _require_state(corpus: CorpusFolder) -> None:
    """Without its state, a shard's blogs would leave the corpus unnoticed."""
    with current_snapshot(corpus.path, corpus.path) as snapshot:
        if snapshot and snapshot.shard_count != corpus.shards:
            raise DamagedCorpus(corpus.path, f"{DESCRIPTION} has the wrong number of shards")
        for shard in range(corpus.shards):
            is_published = snapshot and shard in snapshot.shards
            if (is_published or corpus.has_data(shard)) and not corpus.has_state(shard):
                raise DamagedCorpus(corpus.path, f"state/{shard:03}.sqlite is missing or empty")
            if (
                snapshot
                and is_published
                and not corpus.has_posts(shard)
                and snapshot.parts_of(shard)
            ):
                log.warning("posts/%03d.sqlite is missing or empty, and is made again.", shard)


def _mark_cut_off_records(corpus: CorpusFolder) -> None:
    """A missing or shortened WARC file shows at no cost, and a visit then makes up for it."""
    for number in corpus.state_shards():
        with Shard(corpus, number) as shard:
            lost = [(key, entry) for key, entry in shard.captures.cut_off() if key]
            for key, entry in lost:
                shard.state.mark_damaged(key, entry.url, entry.place)
        for file in sorted({entry.file for _, entry in lost}):
            log.warning("%s is missing or cut off. Run flux check.", corpus.path / file)


def check_settings(settings: Settings, old: CorpusFolder | None, shards: int | None) -> list[str]:
    """Raise `UsageError` for whatever would fail later. Returns the texts of the rule files."""
    check_filters(settings)
    if settings.balance:
        check_balance(settings, CurationSummary.of(read_decisions(old.path) if old else ()).columns)
    coerce("shards", shards, int | None, min=1, max=MOST_SHARDS)
    if old and shards not in (None, old.shards):
        raise UsageError(
            f"This corpus has {old.shards} shards, not {shards}. Omit --shards or start a new one."
        )
    if old and settings.rules == old.settings.rules:
        return old.rule_texts()
    return read_rules(settings.rules)


def describe(
    folder: Path, settings: Settings, rules: list[str], shards: int | None, sources: Iterable[str]
) -> CorpusFolder:
    """Store the settings. The corpus gets its own copy of the rules, so that it can be moved."""
    old = existing_corpus(folder)
    names = tuple(f"rules/{number}.toml" for number in range(1, len(rules) + 1))
    settings = replace(settings, rules=names)
    for name in Settings.options() if old else ():
        if old and (before := getattr(old.settings, name)) != (now := getattr(settings, name)):
            log.info("The setting %s changes from %r to %r.", name, before, now)
    (folder / UNFINISHED).touch()
    corpus = CorpusFolder.create(
        folder,
        settings,
        old.shards if old else shards or DEFAULT_SHARDS,
        [*(old.sources if old else ()), *sources],
    )
    for name, text in zip(names, rules, strict=True):
        with atomic_write(folder / name) as stream:
            stream.write(text.encode())
    _mark_cut_off_records(corpus)
    return corpus
