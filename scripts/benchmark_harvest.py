"""Time and peak memory of `flux harvest dump`, beside courlan's own check of the same URLs."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import courlan

PEER_SAMPLE = 100_000


def made_up_urls(count: int, blogs: int) -> Iterator[str]:
    """Permalinks in random order; 5% each are media, carry a tracker, or need escaping."""
    chance = random.Random(0)
    for _ in range(count):
        blog, post, kind = chance.randrange(blogs), chance.randrange(count), chance.randrange(20)
        base = f"https://blog{blog}.wordpress.com" if blog % 2 else f"http://www.site{blog}.at"
        path = f"/{2005 + post % 20}/{1 + post % 12:02}/a-post-about-{post}/"
        odd = (f"{path}photo.jpg", f"{path}?utm_source=feed", f"{path}gr%C3%BC%C3%9Fe/")
        yield base + (odd[kind] if kind < len(odd) else path)


def run_flux(dump: Path) -> tuple[float, float]:
    """CPU seconds, and peak resident megabytes."""
    command = [str(Path(sys.executable).with_name("flux")), "harvest", "dump", str(dump)]
    environment = os.environ | {"XDG_CACHE_HOME": str(dump.parent)}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("flux harvest failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def courlan_rate(dump: Path) -> float:
    with dump.open() as lines:
        urls = [line.rstrip() for line in islice(lines, PEER_SAMPLE)]
    start = time.process_time()
    for url in urls:
        courlan.check_url(url)
    return len(urls) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=10_000_000)
    parser.add_argument("--blogs", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder) / "urls.txt"
        with dump.open("w") as output:
            output.writelines(f"{url}\n" for url in made_up_urls(options.urls, options.blogs))
        seconds, megabytes = run_flux(dump)
        peer = courlan_rate(dump)
    rate = options.urls / seconds
    print(f"flux harvest dump  {rate:9,.0f} URLs a CPU second, {seconds:.0f} s, {megabytes:.0f} MB")
    print(
        f"courlan.check_url  {peer:9,.0f} URLs a CPU second; flux is {rate / peer:.1f} times that"
    )


if __name__ == "__main__":
    main()
