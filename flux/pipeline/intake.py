"""The first stage: seeds go into their shards' state, and archived responses into their WARC."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, count
from pathlib import Path

from flux.batches import STEP_BYTES, STEP_ITEMS, batches
from flux.inputs.saved_pages import read_saved_pages
from flux.posts.disk_dict import DiskDict
from flux.progress import Progress
from flux.responses.capture import Capture
from flux.responses.status import GONE
from flux.store.filing import file_capture, home_of
from flux.store.folder import CorpusFolder
from flux.store.shard import Shards
from flux.store.state import Seed, Skip
from flux.warc.parsers import Record
from flux.warc.reader import read_captures
from flux.warc.revisits import Revisits

log = logging.getLogger(__name__)

_SEED_BATCH = 20_000


def add_seeds(corpus: CorpusFolder, seeds: Iterable[Seed]) -> int:
    """Add each seed to the shard of its host. Returns how many are new."""
    added = 0
    with Shards(corpus) as shards:
        for batch in batches(seeds, _SEED_BATCH):
            batch.sort(key=lambda seed: corpus.shard_of(seed.url))
            for seed in batch:
                shard = shards.of(seed.url)
                # Responses that were archived before the seed was added must not answer for it.
                if shard.state.add_seed(seed._replace(since=shard.captures.last_id())):
                    added += 1
    return added


def count_losses(corpus: CorpusFolder, source: str, losses: Counter[str]) -> None:
    """Store how much of a source was skipped, by reason, in place of its earlier counts."""
    if not losses and not corpus.has_state(corpus.shard_of("")):
        return
    with Shards(corpus) as shards:
        skips = (Skip(source, reason, "", times) for reason, times in losses.items())
        shards.of("").state.replace_skips(source, "intake", skips)


def copy_archives(corpus: CorpusFolder, names: Mapping[Path, str], progress: Progress) -> None:
    """Copy what these WARC files and folders of saved pages have of WordPress blogs.

    A second time, nothing is added. The original of a revisit is looked for in all the files, and
    then in the corpus itself.
    """
    losses: dict[str, Counter[str]] = {name: Counter() for name in names.values()}
    revisits = Revisits()
    with Shards(corpus) as shards, closing(DiskDict[tuple[str, Capture]]()) as missing:
        places = count()
        for path, name in names.items():
            captures = _read_archive(path, name, losses[name], revisits, progress)
            in_steps = batches(captures, STEP_ITEMS, size=_size, full_at=STEP_BYTES)
            for capture in chain.from_iterable(in_steps):
                if capture.status in GONE and not capture.blog:
                    # It withdraws a post, but need not show its blog, which may be in a later file.
                    missing.put(f"{next(places):020}", (name, capture))
                else:
                    _file_or_count(shards, capture, losses[name])
        for name, capture in missing.values():
            _file_or_count(shards, capture, losses[name])
        shard_numbers = {corpus.shard_of(url) for _, url in revisits.unresolved()}
        own_files = [
            file
            for n in sorted(shard_numbers)
            for file in corpus.path.glob(f"warc/{n:03}/*.warc.gz")
        ]
        for name, capture in revisits.resolve([*filter(Path.is_file, names), *own_files]):
            _file_or_count(shards, capture, losses[name])
    for name, _ in revisits.unresolved():
        losses[name]["revisit"] += 1
    for name, counts in losses.items():
        if counts["revisit"]:
            remedy = "Name the earlier crawl's files too."
            log.warning(
                "%s: %d revisit records lack their original. %s", name, counts["revisit"], remedy
            )
        count_losses(corpus, name, counts)


def _read_archive(
    path: Path, name: str, losses: Counter[str], revisits: Revisits, progress: Progress
) -> Iterator[Capture]:
    """The responses in a file or folder. Revisit records go to `revisits`, to be resolved later."""

    def on_skip(reason: str, detail: str) -> None:
        losses[reason] += 1
        if reason == "damaged":
            log.warning("%s", detail)

    def on_revisit(record: Record) -> None:
        if not revisits.add(name, record):
            losses["not_a_page"] += 1

    if path.is_dir():
        yield from read_saved_pages(path, on_skip, partial(progress, f"Reading {path.name}"))
        return
    size = path.stat().st_size
    for capture in read_captures(path, on_skip, on_revisit=on_revisit):
        yield capture
        progress(f"Reading {path.name}", capture.offset or 0, size)
    progress(f"Reading {path.name}", size, size)


def _file_or_count(shards: Shards, capture: Capture, losses: Counter[str]) -> None:
    """Store a response in its blog's shard, or count why it gives no page."""
    filed = file_capture(shards.of(home_of(capture)), capture, "warc")
    if isinstance(filed, str):
        losses[filed] += 1
    elif filed and capture.status >= 400 and not capture.source:
        losses["not_found" if capture.status in GONE else "http_error"] += 1


def _size(capture: Capture) -> int:
    return len(capture.body)
