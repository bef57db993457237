"""A running `flux serve`, and what its pages cost. Needs Linux."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

FLUX = Path(sys.executable).with_name("flux")


@contextmanager
def server_on(folder: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = [FLUX, "serve", folder, "--port", "0", "--no-browser", "--quiet"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with httpx.Client(base_url=address.split("?")[0], timeout=600, trust_env=False) as web:
                web.get(address.replace("/?", "/static/pages.js?"))
                yield web, server
        finally:
            server.terminate()


def cost(web: httpx.Client, server: psutil.Process, page: str, times: int) -> float:
    """The server's CPU seconds for one answer."""
    clock = ~server.pid << 3 | 2  # Linux's CPU clock of a process, which is finer than its ticks
    before = time.clock_gettime(clock)
    for _ in range(times):
        web.get(page).raise_for_status()
    return (time.clock_gettime(clock) - before) / times


def peak_megabytes(server: psutil.Process) -> float:
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024
