"""Find out which URLs are on WordPress blogs, and on which."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing

from detect.response import examine
from flux.errors import UsageError
from flux.inputs.sources import Source, open_sources
from flux.probe.detection_table import Detection, DetectionTable
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.warc.reader import read_captures

__all__ = ["Detection", "detect_blogs"]


def detect_blogs(
    sources: Source | Iterable[Source],
    settings: Settings | None = None,
    *,
    offline: bool = False,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Iterator[Detection]:
    """A row for each URL of the sources, in their order; those of WARC files come last.

    A URL is probed under `settings`, unless `offline`; one in a WARC file is judged by the stored
    response. All sources are read before the first row. Lines that hold no URL are logged.
    """
    with closing(DetectionTable()) as table:
        arguments = [sources] if isinstance(sources, str | os.PathLike) else sources
        _fill(table, arguments, offline, encoding)
        total = table.count_waiting()
        done = 0
        if total:
            from flux.probe.probing import probe_rows  # HTTP takes long to import

            with closing(probe_rows(table, settings or Settings())) as batches:
                for size in batches:
                    done += size
                    progress("Probing", done, total)
                    yield from table.take_ready()
        yield from table.take_ready()


def _fill(
    table: DetectionTable, arguments: Iterable[Source], offline: bool, encoding: str | None
) -> None:
    with open_sources(arguments) as sources:
        has_urls = False
        for url in sources.urls(encoding=encoding):
            table.add(url, probe=not offline)
            has_urls = True
        if sources.rejected and not (has_urls or sources.archives):
            raise UsageError("The sources hold no URL.")
        for archive in sources.archives:
            for page in read_captures(archive):
                table.add_stored(page.url, examine(page.url, page.status, page.headers, page.body))
