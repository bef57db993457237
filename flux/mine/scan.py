"""The one pass over an archive, in which every worker sees every page that it wants."""

import gzip
import logging
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from extract.markup.tree import Unreadable
from flux.corpus.withdrawn import Withdrawn, withdrawn_in
from flux.errors import FluxError
from flux.inputs.archive_lists import open_archive
from flux.mine import wishes
from flux.mine.counts import Tally
from flux.mine.mined_page import MinedPage, lists_posts, pages_in
from flux.mine.part import MinedFile, digest, packed, page_line
from flux.mine.plugins import Worker
from flux.net.pauses import Pauses
from flux.responses.capture import Capture
from flux.responses.wishes import TDMREP_PATH, read_wishes
from flux.store.erase import redacted
from flux.version import FLUX_VERSION
from flux.warc.reader import is_url, read_captures

log = logging.getLogger(__name__)

_WARNINGS = 3  # of each kind for one file; the rest is only counted


def scan(
    part: MinedFile,
    workers: Sequence[tuple[Worker, str]],
    *,
    allow_private: bool,
    keep_tdm_reserved: bool,
    pauses: Pauses,
) -> None:
    """Run those workers, each given with its signature, that have not finished this file."""
    file = None if is_url(part.source) else Path(part.source).stat()
    withdrawn = withdrawn_in(part.source, keep_tdm_reserved=keep_tdm_reserved)
    state = (FLUX_VERSION, file and (file.st_size, file.st_mtime_ns), keep_tdm_reserved, withdrawn)
    bases = {worker: digest((state, signature)) for worker, signature in workers}
    due = [worker for worker, basis in bases.items() if not part.is_done(worker.name, basis)]
    if not due and part.is_done("read", digest(state)):
        return
    with ExitStack() as stack:
        part.begin("read")
        noted = stack.enter_context(packed(part.rows_path(wishes.STEP), 1))
        reader = _PageReader(part.source, due, noted, withdrawn, keep_tdm_reserved)
        miners = []
        for worker in due:
            part.begin(worker.name)
            miners.append(
                _Miner(worker, stack.enter_context(packed(part.rows_path(worker.name), 1)))
            )
        for page in reader.pages(allow_private, pauses):
            for miner in miners:
                miner.mine(page)
    part.finish("read", digest(state), [part.rows_path(wishes.STEP)], reader.tally)
    for miner in miners:
        name = miner.worker.name
        part.finish(name, bases[miner.worker], [part.rows_path(name)], miner.tally)


class _PageReader:
    """Its counts do not depend on the workers, so that runs with other ones agree."""

    def __init__(
        self,
        source: str,
        workers: Sequence[Worker],
        noted_wishes: gzip.GzipFile,
        withdrawn: Withdrawn,
        keep_tdm_reserved: bool,
    ) -> None:
        self.tally = Tally()
        self._source = source
        self._workers = workers
        self._noted_wishes = noted_wishes
        self._withdrawn = withdrawn
        self._keep_tdm_reserved = keep_tdm_reserved

    def pages(self, allow_private: bool, pauses: Pauses) -> Iterator[MinedPage]:
        with open_archive(self._source, allow_private=allow_private, pauses=pauses) as stream:
            for capture in read_captures(stream, self._skip, accept=self._accept):
                if self._withdrawn.is_superseded(capture):
                    self.tally.add("input", "superseded")
                    continue
                is_closed, stated = read_wishes(capture, keep_tdm_reserved=self._keep_tdm_reserved)
                if stated:
                    self._noted_wishes.write(page_line(capture.url, stated))
                for page in self._pages_in(capture):
                    page.is_opted_out |= is_closed
                    yield page
        if self.tally.count("input", "damaged") and not self.tally.count("input", "responses"):
            raise FluxError(f"{self._source} is no WARC or ARC file, or is damaged throughout.")

    def _pages_in(self, capture: Capture) -> Iterator[MinedPage]:
        """The pages in a response, from which withdrawn posts and comments have been cut."""
        blog = self._withdrawn.of_response(capture)
        withdrawn = blog.in_response(capture) if blog else None
        if withdrawn is None:
            yield from pages_in(capture)
            return
        rest = redacted(capture, withdrawn)
        for page in pages_in(rest or capture):
            page.is_opted_out |= rest is None or withdrawn.has_url(page.url)
            yield page

    def _accept(self, url: str, media_type: str) -> bool:
        self.tally.add("input", "responses")
        wanted = (worker.reads(media_type.partition(",")[0]) for worker in self._workers)
        may_state_wishes = "html" in media_type or url.endswith(TDMREP_PATH)
        return not media_type or may_state_wishes or any(wanted) or lists_posts(url)

    def _skip(self, reason: str, detail: str) -> None:
        self.tally.add("input", reason)
        if self.tally.count("input", reason) <= _WARNINGS:
            log.warning("%s", detail)


class _Miner:
    def __init__(self, worker: Worker, stream: gzip.GzipFile) -> None:
        self.worker = worker
        self.tally = Tally()
        self._stream = stream
        self._group = f"worker {worker.name}"

    def mine(self, page: MinedPage) -> None:
        if not self.worker.reads(page.media_type):
            return
        if page.status != 200 or not page.body:
            self.tally.add(self._group, "no_content")
        elif page.is_opted_out:
            self.tally.add(self._group, "opted_out")
        elif not self.worker.matches(page):
            self.tally.add(self._group, "no_match")
        else:
            self._run(page)

    def _run(self, page: MinedPage) -> None:
        try:
            rows = self.worker.rows(page)
            line = page_line(page.url, rows)
        except Unreadable:
            self.tally.add(self._group, "unreadable")
        except Exception as error:
            self._fail(page, error)
        else:
            self.tally.add(self._group, "mined")
            self.tally.add(self._group, "truncated", page.truncated)
            if rows:
                self._stream.write(line)

    def _fail(self, page: MinedPage, error: Exception) -> None:
        self.tally.add(self._group, "failed")
        if self.tally.count(self._group, "failed") <= _WARNINGS:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}, line {place.lineno}"
            log.warning("%s failed on %s: %r (%s)", self.worker.name, page.url, error, where)
