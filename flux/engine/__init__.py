"""Run one task for each item: in this process, in a pool of processes, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Generic, Protocol, Self, TypeVar, cast

from flux.engine.calls import WorkerDied, pack_call, unpack_answer
from flux.engine.waiting import first_completed
from flux.errors import UsageError

__all__ = ["Engine", "Outcome", "WorkerDied"]

_WORTH_WORKERS = 1.5  # seconds of CPU in one stage; about what it costs to start them

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Outcome(Generic[Item, Result]):
    """What became of one item: a result, or else an error."""

    item: Item
    result: Result | None = None
    error: Exception | None = None

    def unwrap(self) -> Result:
        """The result; raises the error if there is one."""
        if self.error is not None:
            raise self.error
        return cast(Result, self.result)


class _Backend(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, call: bytes) -> Future[bytes]: ...

    def answer(self, future: Future[bytes]) -> bytes: ...

    def close(self) -> None: ...


class Engine:
    """Where tasks run. Workers start at the first task and serve until the engine is closed.

    A task whose worker dies is run again, so tasks must be safe to repeat. One that raises is
    not: its exception is its outcome.

    With `jobs=None` tasks run in this process until the work proves large, and from then on in
    as many as the machine has room for.
    """

    def __init__(self, jobs: int | None = 1, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"--jobs must be at least 1, not {jobs}.")
        self._backend: _Backend | None = None
        self._is_automatic = jobs is None and scheduler is None
        if scheduler is not None:
            from flux.engine.cluster import Cluster

            self._backend = Cluster(scheduler)
        elif jobs:
            self._open_pool(jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._backend:
            self._backend.close()

    @property
    def workers(self) -> int:
        """How many tasks can run at once."""
        return self._backend.workers if self._backend else 1

    def workers_for(self, long_tasks: int) -> int:
        """Announce work that is worth so many processes. Returns how many it should take."""
        if not self._is_automatic:
            return self.workers
        if long_tasks > 1 and not self._backend:
            from flux.engine.machine import room_for_workers

            self._open_pool(room_for_workers())
        return max(1, min(long_tasks, self.workers))

    def _open_pool(self, workers: int) -> None:
        if workers > 1:
            from flux.engine.pool import Pool

            self._backend = Pool(workers)

    def _share_out(self, items: Iterable[Item]) -> tuple[Iterator[Item], Iterator[Item]]:
        """The items to run in this process, and those that are then left for workers."""
        waiting, ahead = iter(items), list[Item]()

        def own() -> Iterator[Item]:
            started = time.thread_time()
            while True:
                if self._is_automatic and time.thread_time() - started > _WORTH_WORKERS:
                    ahead.extend(islice(waiting, 2 - len(ahead)))
                    self.workers_for(len(ahead))
                if self._backend:
                    return
                if not ahead:
                    ahead.extend(islice(waiting, 1))
                if not ahead:
                    return
                yield ahead.pop(0)

        return own(), chain(ahead, waiting)

    def run(
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Outcome[Item, Result]]:
        """Yield an outcome for each item, as they complete. Items are taken only as needed."""
        own, waiting = self._share_out(items)
        yield from (_run_here(task, item) for item in own)
        if not (backend := self._backend):
            return
        running: dict[Future[bytes], Item] = {}
        try:
            while True:
                # No backlog: Dask blames a death on every task that is queued at the worker.
                for item in islice(waiting, max(0, backend.workers - len(running))):
                    running[backend.submit(pack_call(task, item))] = item
                if not running:
                    return
                # The timeout lets workers that join a cluster get work.
                for future in first_completed(running, timeout=5):
                    yield _outcome(backend, future, running.pop(future))
        finally:
            for future in running:
                future.cancel()

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield results in the order of the items, and raise the first error."""
        own, waiting = self._share_out(items)
        yield from (task(item) for item in own)
        if not (backend := self._backend):
            return
        running: deque[tuple[Future[bytes], Item]] = deque()
        try:
            for item in waiting:
                running.append((backend.submit(pack_call(task, item)), item))
                if len(running) >= 3 * backend.workers:
                    yield _outcome(backend, *running.popleft()).unwrap()
            while running:
                yield _outcome(backend, *running.popleft()).unwrap()
        finally:
            for future, _ in running:
                future.cancel()


def _run_here(task: Callable[[Item], Result], item: Item) -> Outcome[Item, Result]:
    try:
        return Outcome(item, task(item))
    except Exception as error:
        return Outcome(item, error=error)


def _outcome(backend: _Backend, future: Future[bytes], item: Item) -> Outcome[Item, Any]:
    try:
        return Outcome(item, *unpack_answer(backend.answer(future)))
    except WorkerDied as error:
        return Outcome(item, error=error)
