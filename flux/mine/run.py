"""A mining run: scan each file, rank the hosts, write each file's output, and merge."""

import errno
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from flux.engine import Engine, Outcome
from flux.errors import FluxError
from flux.inputs.archive_lists import as_file, find_archives
from flux.inputs.sources import Source
from flux.mine import link_worker
from flux.mine.blogs import merge_blogs, write_found
from flux.mine.cap import quotas
from flux.mine.choices import BUILT_IN, choose_workers
from flux.mine.counts import Totals
from flux.mine.entities import merge_entities
from flux.mine.filters import Filters
from flux.mine.mining_report import write_report
from flux.mine.output_folder import claim, remove_others, require_shared
from flux.mine.part import MinedFile, digest
from flux.mine.plugins import Function, Worker
from flux.mine.publish import MiningJob, Publisher, publish, step_of, write_rows
from flux.mine.quad_cleaning import describe_cleaning
from flux.mine.scan import scan
from flux.mine.structured import describe_quads, write_quads
from flux.mine.table_worker import describe_tables, write_tables
from flux.mine.trust import Trust, trust_by_rank
from flux.mine.wishes import Wishes
from flux.net.pauses import Paused, Pauses, RefusedAlone
from flux.progress import Progress, silent
from flux.settings import Settings

log = logging.getLogger(__name__)


_MAX_PAUSE = Settings().max_pause
_PUBLISHERS: dict[str, Publisher] = {
    "blogs": write_found, "structured": write_quads, "tables": write_tables
}  # fmt: skip


def mine_archives(
    sources: Source | Iterable[Source],
    folder: Source,
    *,
    only: Sequence[str] | None = None,
    workers: Sequence[Worker | Function | str] | Worker | Function = (),
    clean: bool = False,
    max_domain_share: float | None = None,
    min_rank: float | None = None,
    entities: Sequence[str] = (),
    endpoint: str | None = None,
    allow_private: bool = False,
    keep_tdm_reserved: bool = False,
    encoding: str | None = None,
    max_pause: float = _MAX_PAUSE,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Mine web archives into `folder`, as `flux mine` does, and return the report.

    Finished work is not repeated. A file that fails is listed in the report while the others
    go on. `FluxError` is raised if none can be read, and after the report is written if a
    server has refused for longer than `max_pause` seconds.
    """
    filters = Filters(
        clean=clean,
        max_domain_share=max_domain_share,
        min_rank=min_rank,
        entities=(entities,) if isinstance(entities, str) else tuple(entities),
    )
    max_pause = Settings(max_pause=max_pause).max_pause
    own = workers if isinstance(workers, Sequence) and not isinstance(workers, str) else [workers]
    chosen = choose_workers([only] if isinstance(only, str) else only, own, filters)
    folder = Path(folder).resolve()
    named = [sources] if isinstance(sources, str | os.PathLike) else sources
    found = find_archives(named, endpoint=endpoint, allow_private=allow_private, encoding=encoding)
    with Engine(jobs, scheduler) as engine, claim(folder, chosen.keys() - BUILT_IN.keys()):
        parts = [MinedFile(as_file(source, folder / "work"), folder) for source in found]
        engine.workers_for(sum(part.is_large for part in parts))
        run = _Run(parts, folder, chosen, engine, progress)
        pauses = Pauses(folder / "work" / "pauses.json", max_pause)
        run.scan(allow_private, keep_tdm_reserved, pauses)
        graphs = run.link() if "links" in chosen else {}
        run.publish(filters)
        report = run.merge(filters) | graphs
        write_report(folder, report)
    run.require_no_pause()
    return report


def _read(
    part: MinedFile,
    workers: Sequence[tuple[Worker, str]],
    allow_private: bool,
    keep_tdm_reserved: bool,
    pauses: Pauses,
) -> None:
    require_shared(part.folder)
    scan(
        part,
        workers,
        allow_private=allow_private,
        keep_tdm_reserved=keep_tdm_reserved,
        pauses=pauses,
    )


class _Run:
    def __init__(
        self,
        parts: list[MinedFile],
        folder: Path,
        workers: dict[str, Worker],
        engine: Engine,
        progress: Progress,
    ) -> None:
        self._parts, self._folder, self._workers = parts, folder, workers
        self._engine, self._progress = engine, progress
        self._publishers = {
            name: _PUBLISHERS.get(name, write_rows) for name in workers if name != "links"
        }
        self._failed: dict[str, str] = {}
        self._paused: list[Paused] = []
        self._wishes = Wishes()

    def scan(self, allow_private: bool, keep_tdm_reserved: bool, pauses: Pauses) -> None:
        pauses.begin_run()
        signed = [(worker, digest(worker.signature())) for worker in self._workers.values()]
        task = partial(
            _read,
            workers=signed,
            allow_private=allow_private,
            keep_tdm_reserved=keep_tdm_reserved,
            pauses=pauses,
        )
        self._each("Reading archives", task, self._parts)
        self._wishes = Wishes.gather(self._parts, self._folder)

    def require_no_pause(self) -> None:
        if self._paused:
            waiting = f"{len(self._paused):,} files are still waiting"
            raise Paused(f"{self._paused[0]}. {waiting}: run this again later, or use --max-pause.")

    def link(self) -> dict[str, Any]:
        from flux.mine.graph import merge_graph  # loads NumPy and Arrow

        self._each("Linking", partial(link_worker.write_shares, wishes=self._wishes), self._parts)
        graphs = {}
        for done, level in enumerate(link_worker.LEVELS, 1):
            graphs[level] = merge_graph(level, self._parts, self._folder)
            self._progress("Ranking", done, len(link_worker.LEVELS))
        return {"links": graphs}

    def publish(self, filters: Filters) -> None:
        rank, share = filters.min_rank, filters.max_domain_share
        trust = Trust() if rank is None else trust_by_rank(self._folder, rank)
        allowed = quotas(self._parts, share, trust, self._wishes, self._engine) if share else {}
        jobs = [
            MiningJob(
                part, trust, self._wishes, filters.clean, filters.entities, allowed.get(part, {})
            )
            for part in self._parts
        ]
        self._each("Writing", partial(publish, publishers=self._publishers), jobs)
        for name in self._publishers.keys() - {"blogs"}:
            current = {file for part in self._parts for file in part.files(step_of(name))}
            remove_others(self._folder / ("quads" if name == "structured" else name), current)

    def merge(self, filters: Filters) -> dict[str, Any]:
        with closing(Totals()) as totals:
            for part in self._parts:
                for step in ("read", *self._workers, *map(step_of, self._publishers)):
                    totals.add(part.tally(step))
            report = {"input": self._describe_input(totals), "workers": self._describe_work(totals)}
            if "structured" in self._workers:
                report["structured"] = describe_quads(totals)
            if filters.clean:
                report["cleaning"] = describe_cleaning(totals)
            if "tables" in self._workers:
                report["tables"] = describe_tables(totals)
        if filters.entities:
            report["entities"] = {
                kind: merge_entities(kind, self._parts, self._folder) for kind in filters.entities
            }
        if "blogs" in self._workers:
            report["blogs"] = merge_blogs(self._parts, self._folder)
        return report

    def _describe_input(self, totals: Totals) -> dict[str, Any]:
        counts = totals.counts("input")
        return {
            "files": len(self._parts),
            **{name: counts[name] for name in ("responses", "damaged", "not_http", "revisit")},
            "failed": [{"source": s, "error": error} for s, error in sorted(self._failed.items())],
        }

    def _describe_work(self, totals: Totals) -> dict[str, Any]:
        work = {name: {"mined": 0, **+totals.counts(f"worker {name}")} for name in self._workers}
        for name in self._workers.keys() - BUILT_IN.keys():
            work[name]["rows"] = totals.counts("rows")[name]
        return work

    def _each(
        self, stage: str, task: Callable[[Any], None], items: Sequence[MinedFile | MiningJob]
    ) -> None:
        """Run a task for each file, and go on without those that fail."""
        self._progress(stage, 0, len(items))
        for done, outcome in enumerate(self._outcomes(task, items), 1):
            if error := outcome.error:
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                    raise error
                part = outcome.item.part if isinstance(outcome.item, MiningJob) else outcome.item
                self._failed[part.source] = message = _message(part.source, error)
                if isinstance(error, Paused):
                    self._paused.append(error)
                elif len(items) > 1:
                    log.error("%s", message)
            self._progress(stage, done, len(items))
        self._parts = [part for part in self._parts if part.source not in self._failed]
        if not self._parts:
            self.require_no_pause()
            first, *others = self._failed.values()
            raise FluxError(
                f"None of the {len(self._failed)} files could be mined." if others else first
            )

    def _outcomes(
        self, task: Callable[[Any], None], items: Sequence[Any]
    ) -> Iterator[Outcome[Any, None]]:
        """A file that gave way to the others during a pause gets another turn after them."""
        again = []
        for outcome in self._engine.run(task, items):
            if isinstance(outcome.error, RefusedAlone):
                again.append(outcome.item)
            else:
                yield outcome
        yield from self._engine.run(task, again)


def _message(source: str, error: Exception) -> str:
    text = str(error) if isinstance(error, FluxError | OSError) else repr(error)
    return text if source in text else f"{source}: {text}"
