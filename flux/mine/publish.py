"""From a worker's rows for one file to its output files. Filters apply here, not in the scan."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flux.lines import json_line
from flux.mine.counts import Tally
from flux.mine.part import MinedFile, digest, packed
from flux.mine.trust import Trust
from flux.mine.wishes import Wishes

Pages = Iterator[tuple[str, list[Any]]]


@dataclass(frozen=True, slots=True)
class MiningJob:
    """One file, and the choices that shape its output."""

    part: MinedFile
    trust: Trust
    wishes: Wishes
    clean: bool = False
    entities: tuple[str, ...] = ()
    quota: Mapping[str, int] = field(default_factory=dict)  # pages, for capped domains


Publisher = Callable[[str, MiningJob, Pages, Tally], list[Path]]  # takes the worker's name


def step_of(worker: str) -> str:
    return f"{worker}.output"


def publish(job: MiningJob, publishers: Mapping[str, Publisher]) -> None:
    """Write each worker's output for one file, unless that is done."""
    part = job.part
    for worker, write in publishers.items():
        choices = (job.clean, job.entities, job.quota) if worker == "structured" else None
        basis = digest((part.basis(worker), job.trust.basis, job.wishes.basis, choices))
        if not part.is_done(step := step_of(worker), basis):
            part.begin(step)
            tally = Tally()
            part.finish(step, basis, write(worker, job, _trusted(worker, job, tally), tally), tally)


def write_rows(worker: str, job: MiningJob, pages: Pages, tally: Tally) -> list[Path]:
    """JSON lines, each with the URL of its page."""
    path = job.part.folder / worker / f"{job.part.name}.jsonl.gz"
    with packed(path) as stream:
        for url, rows in pages:
            tally.add("rows", worker, len(rows))
            for row in rows:
                record = {"url": url, **(row if isinstance(row, dict) else {"value": row})}
                stream.write(json_line(record).encode(errors="replace"))
    return [path]


def _trusted(worker: str, job: MiningJob, tally: Tally) -> Pages:
    passes = job.trust.test()
    with job.wishes.test() as may_mine:
        for url, rows in job.part.pages(worker):
            if not may_mine(url):
                tally.add(f"worker {worker}", "opted_out_elsewhere")
            elif not passes(url):
                tally.add(f"worker {worker}", "low_rank")
            else:
                yield url, rows
