"""Tasks on a Dask cluster."""

import logging
import time
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from flux.engine.calls import WorkerDied, perform
from flux.engine.waiting import result_of
from flux.errors import FluxError, UsageError
from flux.version import DISTRIBUTION, FLUX_VERSION

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError(
                "--scheduler needs Dask: pip install 'flux-corpus[cluster]'."
            ) from None
        dask: Any = distributed
        self._address = address
        self._killed: type[Exception] = dask.KilledWorker
        self._workers, self._counted = 1, float("-inf")
        try:
            self._client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except ValueError as error:
            raise UsageError(f"{address!r} is no scheduler address: {error}") from None
        except (OSError, RuntimeError):
            raise FluxError(f"No Dask scheduler answers at {address}.") from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    @property
    def workers(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._require_scheduler()
            with suppress(OSError):
                self._workers = max(1, sum(self._client.nthreads().values()))
            self._counted = time.monotonic()
        return self._workers

    def submit(self, call: bytes) -> Future[bytes]:
        self._require_scheduler()
        future: Future[bytes] = self._executor.submit(perform, call)
        return future

    def answer(self, future: Future[bytes]) -> bytes:
        try:
            return result_of(future)
        except self._killed:
            raise WorkerDied from None
        except (CancelledError, OSError):
            raise self._lost() from None

    def close(self) -> None:
        dask_log = logging.getLogger("distributed.client")
        level = dask_log.level
        dask_log.setLevel(logging.CRITICAL)  # it logs a traceback if the scheduler is gone
        try:
            self._client.close()
        finally:
            dask_log.setLevel(level)

    def _check_workers(self) -> None:
        if not self._client.nthreads():
            log.warning("Waiting for a worker to join the scheduler at %s.", self._address)
            self._client.wait_for_workers(1)
        for worker, found in self._client.run(version, DISTRIBUTION, on_error="return").items():
            if found != FLUX_VERSION and not isinstance(found, OSError):
                raise FluxError(
                    f"Install {DISTRIBUTION} {FLUX_VERSION} for the Dask worker at {worker}."
                )

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> FluxError:
        return FluxError(f"Lost the Dask scheduler at {self._address}. Run again to resume.")
