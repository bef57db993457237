"""Runs a harvest: where it keeps its progress, and what it reports."""

import hashlib
import logging
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path

from flux.errors import FluxError, UsageError
from flux.harvest.redirects import resolve
from flux.settings import Settings
from seeds.batch import Harvester
from seeds.collect import FOUND, Collection, HarvestOptions
from seeds.failures import BadQuery, SeedError, ServiceError
from seeds.spool import Spool

log = logging.getLogger(__name__)

_SPOOL_FORMAT = 2  # part of a spool's name; raise it when positions or keys change their meaning


@dataclass(frozen=True, slots=True, kw_only=True)
class Harvest:
    harvester: Harvester
    identity: tuple[object, ...] | None  # all that decides what it finds; None if it cannot resume
    options: HarvestOptions = field(default_factory=HarvestOptions)
    resolve: Settings | None = None  # how to follow redirects, if at all
    restart: bool = False

    def urls(self) -> Iterator[str]:
        """The whole result, also when resumed. A failure is raised after what came before it."""
        with ExitStack() as stack:
            spool = stack.enter_context(self._spool())
            stages = [Collection(self.harvester, spool, self.options)]
            if self.resolve:
                resolver = partial(resolve, _started(stages[0].urls()), self.resolve)
                sample = spool.size, self.options.per_blog, self.options.limit
                targets = stack.enter_context(self._spool(*sample, self.resolve.allow_private))
                stages.append(Collection(resolver, targets, self.options))
            yield from stages[-1].urls()
            _report(stages, resumable=bool(spool.path and spool.position))

    @contextmanager
    def _spool(self, *stage: object) -> Iterator[Spool]:
        """The spool that an earlier run of this very harvest has left, or a new one."""
        cleaning = self.options.raw, self.options.seed, self.options.blocklist.digest
        identity = ascii((_SPOOL_FORMAT, self.identity, cleaning, stage))
        name = f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite"
        spool = Spool(spool_folder() / name if self.identity else None, restart=self.restart)
        if spool.position:
            log.info("Resuming after %s URLs; --restart begins anew.", f"{spool.counts[FOUND]:,}")
        keep = True
        try:
            yield spool
            keep = False
        except FluxError as error:
            keep = isinstance(error.__cause__, ServiceError)  # a damaged file will stay so
            raise
        finally:
            spool.close(keep=keep)


def spool_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "flux" / "harvest"


def _started(urls: Iterator[str]) -> Iterator[str]:
    """Run a collection up to its first URL, by when all of it is in its spool."""
    return chain(list(islice(urls, 1)), urls)


def _report(stages: list[Collection], *, resumable: bool) -> None:
    error = stages[0].error
    if isinstance(error, BadQuery):
        raise UsageError(f"{error}.") from error
    for stage, verb in zip(stages, ("found", "followed"), strict=False):
        if stage.counts or not error:
            log.info("URLs %s: %s", verb, _tally(stage.counts))
    if error and resumable and isinstance(error, ServiceError):
        advice = "The harvest is incomplete; run the same command again to resume"
        raise FluxError(f"{error}. {advice}.") from error
    if error:
        raise FluxError(f"{error}. The harvest is incomplete.") from error


def _tally(counts: Counter[str]) -> str:
    drops = {reason: count for reason, count in counts.items() if reason != FOUND}
    steps = drops | {"kept": counts[FOUND] - sum(drops.values())}
    return ", ".join([f"{counts[FOUND]:,}", *(f"{name}: {n:,}" for name, n in steps.items())])


@contextmanager
def as_usage_errors() -> Iterator[None]:
    """For reading what the user gave: patterns, dates, words and blocklists."""
    try:
        yield
    except SeedError as error:
        raise UsageError(f"{error}.") from error
