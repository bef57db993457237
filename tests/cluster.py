"""A real Dask scheduler with worker processes, started as docs/clusters.md says, on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support import ROOT

# Without a dashboard Dask still serves HTTP, by default on every interface.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass
class Cluster:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]

    def kill_worker(self, pid=None):
        """Kill the worker with this process id, or the first. Nothing restarts it."""
        worker = next(w for w in self.workers if pid in (None, w.pid))
        worker.kill()
        worker.wait()


@contextmanager
def dask_cluster(workers=2):
    """Yield a `Cluster` once all its workers have joined."""
    from distributed import Client

    processes = []
    with tempfile.TemporaryDirectory() as scratch:
        described = Path(scratch, "scheduler.json")
        try:
            shared = ("--scheduler-file", described)
            processes.append(_start(scratch, "scheduler", "--port", "0", *shared))
            for _ in range(workers):
                processes.append(_start(scratch, "worker", "--nthreads=1", "--no-nanny", *shared))
            address = _address(described, processes[0])
            with Client(address, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=90)
            yield Cluster(address, processes[0], processes[1:])
        finally:
            for process in processes:
                process.kill()
                process.wait()


def _start(scratch, role, *options):
    environment = os.environ | {
        "DASK_DISTRIBUTED__SCHEDULER__WORKER_SATURATION": "1.0",
        "DASK_TEMPORARY_DIRECTORY": scratch,
        "PYTHONPATH": str(ROOT),  # for tasks that tests define
    }
    command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *map(str, options)]
    with Path(scratch, f"{role}.log").open("ab") as log:
        return subprocess.Popen(command, cwd=scratch, env=environment, stdout=log, stderr=log)


def _address(described, scheduler):
    deadline = time.monotonic() + 90
    while scheduler.poll() is None and time.monotonic() < deadline:
        try:
            return json.loads(described.read_text())["address"]
        except (FileNotFoundError, ValueError):
            time.sleep(0.05)
    raise RuntimeError(described.with_name("scheduler.log").read_text())
