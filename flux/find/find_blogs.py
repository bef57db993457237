"""Runs a search: draws hosts in rounds, has them checked, and sums up."""

import asyncio
import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from inspect import signature
from pathlib import Path
from typing import Any, ParamSpec, Protocol, cast, overload

from flux.batches import batches
from flux.engine.waiting import result_of
from flux.errors import FluxError, UsageError
from flux.files import delete_file
from flux.find.candidates import Candidates
from flux.find.checking import HOSTS_AT_ONCE, HostChecker
from flux.find.estimate import StretchCount, estimate_blogs
from flux.find.frame import SamplingFrame
from flux.find.host_check import HostOutcome
from flux.find.links import linked_hosts
from flux.find.options import BlogSearch
from flux.find.sample import BlogSample, FoundBlog, SearchRecord
from flux.find.sources import HostSources, SourceChoice
from flux.harvest.harvesting import as_usage_errors, spool_folder
from flux.net.background import background_loop
from flux.net.client import Client
from flux.net.pauses import Paused
from flux.progress import Progress, silent
from flux.text.language import check_language
from seeds.failures import BadQuery, ServiceError
from seeds.spool import forget_old

log = logging.getLogger(__name__)

Fields = ParamSpec("Fields")

_STATE_FORMAT = 1  # part of the state's name; raise it when rounds or keys change their meaning
# A stretch for each wanted blog keeps neighbours in the alphabet from crowding the sample.
_LEAST_STRETCHES, _MOST_STRETCHES = 30, 300  # of the first round
_LEAST_FOR_ESTIMATE = 10  # blogs


def draw_sample(search: BlogSearch, progress: Progress = silent) -> BlogSample:
    """Draw a seeded random sample of the living WordPress blogs in a language.

    If the sources have fewer blogs than were asked for, the sample has all of them. After an
    interruption or a `FluxError`, the same call goes on where it stopped.
    """
    languages = sorted(set(map(check_language, search.lang)))
    with as_usage_errors():
        sources = HostSources(search)
    client = Client(search.settings)
    path = _state_path(search, languages, sources.pattern.host)
    try:
        with closing(Candidates(path, search.seed)) as candidates, background_loop(client) as loop:
            run = _SearchRun(search, languages, sources, candidates, client, loop, progress)
            sample = run.draw()
    except BadQuery as error:
        delete_file(path)
        raise UsageError(f"{error}.") from error
    except (ServiceError, Paused) as error:
        advice = "The search is incomplete; run the same command again to resume"
        raise FluxError(f"{str(error).rstrip('.')}. {advice}.") from error
    delete_file(path)
    return sample


def _state_path(search: BlogSearch, languages: list[str], domain: str) -> Path:
    """Named after all that decides the sample, so that only the same search resumes."""
    sources = sorted(search.sources), search.crawl, search.graph, search.endpoint
    identity = _STATE_FORMAT, languages, domain, search.blogs, search.seed, search.allow_private
    name = hashlib.sha256(ascii((identity, sources)).encode()).hexdigest()[:32]
    path = spool_folder() / f"find-{name}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    forget_old(path.parent)
    if search.restart:
        delete_file(path)
    return path


class _SearchRun:
    """The rounds of one search. A resumed search takes the same steps, and skips what is stored."""

    def __init__(
        self,
        search: BlogSearch,
        languages: list[str],
        sources: HostSources,
        candidates: Candidates,
        client: Client,
        loop: asyncio.AbstractEventLoop,
        progress: Progress,
    ) -> None:
        self._search = search
        self._sources = sources
        self._candidates = candidates
        self._client = client
        self._loop = loop
        self._progress = progress
        self._round = 0
        self._checker = HostChecker(
            candidates,
            client,
            loop,
            languages=languages,
            wanted=search.blogs,
            require_network=sources.require_network,
            progress=progress,
        )
        if candidates.note("choice"):
            log.info("Resuming; --restart begins anew.")
        progress("Choosing sources", 0, None)
        choice = SourceChoice(*self._remembered("choice", sources.choose))
        self._frame = sources.frame(choice.crawls, choice.graph)
        self._record = SearchRecord(search, sources.pattern.host, choice, self._frame.stretches)

    def draw(self) -> BlogSample:
        self._draw_from_first_sources()
        if not self._checker.has_enough:
            self._draw_from_further_crawls()
        if "links" in self._search.sources:
            self._draw_from_links()
        if self._record.outcomes[HostOutcome.PRIVATE_ADDRESS]:
            log.warning("A private address was refused. --allow-private permits it.")
        return self._record.sample()

    def _draw_from_first_sources(self) -> None:
        record, counts = self._record, []
        for stretches in self._read_rounds(self._frame):
            hosts = self._candidates.count(self._round)
            checked_before = record.outcomes.total()
            found = self._check_round()
            share = (record.outcomes.total() - checked_before) / hosts if hosts else 1.0
            counts += [StretchCount(found[stretch], share) for stretch in stretches]
            record.hosts_drawn += hosts
        record.stretches_read, record.blogs_in_frame = len(counts), len(record.blogs)
        if self._checker.has_enough and len(record.blogs) >= _LEAST_FOR_ESTIMATE:
            record.estimate = estimate_blogs(counts, self._frame.stretches)

    def _draw_from_further_crawls(self) -> None:
        choice = self._record.choice
        crawls = self._remembered("further", lambda: self._sources.further_crawls(choice))
        self._record.further_crawls = crawls
        for _ in self._read_rounds(self._sources.frame(crawls)) if crawls else ():
            self._check_round()

    def _draw_from_links(self) -> None:
        """Each round follows the links of the blogs that the round before has found."""
        followed = 0
        while not self._checker.has_enough and (blogs := self._record.blogs[followed:]):
            log.info("Following the links of %s blogs.", f"{len(blogs):,}")
            followed += len(blogs)
            steps = list(batches(blogs, HOSTS_AT_ONCE))
            for step in self._steps_left("Reading links", len(steps)):
                pattern = self._sources.pattern
                reads = (linked_hosts(self._client, blog.url, pattern) for blog in steps[step])
                for job in [asyncio.run_coroutine_threadsafe(read, self._loop) for read in reads]:
                    self._candidates.add(self._round, result_of(job))
            self._check_round()

    def _read_rounds(self, frame: SamplingFrame) -> Iterator[list[int]]:
        """Store the hosts of one round after another, and yield the round's stretches."""
        first_size = min(max(self._search.blogs, _LEAST_STRETCHES), _MOST_STRETCHES)
        names = ", ".join([*frame.crawls, *([frame.graph.id] if frame.graph else [])])
        for stretches in frame.rounds(first_size):
            if self._checker.has_enough:
                return
            log.info("Reading %d of %d stretches of %s.", len(stretches), frame.stretches, names)
            for step in self._steps_left(
                "Reading the index", len(stretches) if frame.crawls else 0
            ):
                self._candidates.add(self._round, list(frame.hosts_in_crawls(stretches[step])))
            for _ in self._steps_left("Reading the graph", 1 if frame.graph else 0):
                for hosts in frame.hosts_in_graph(stretches):
                    self._candidates.add(self._round, hosts)
            yield stretches

    def _steps_left(self, stage: str, total: int) -> Iterator[int]:
        """The steps of this round's stage that no run has taken. Each is stored when it is done."""
        note = f"{stage} {self._round}"
        for step in range(self._candidates.note(note, 0), total):
            self._progress(stage, step, total)
            yield step
            self._candidates.set_note(note, step + 1)

    def _check_round(self) -> Counter[int]:
        """Check and record the round's hosts. Returns the blogs that each stretch gave."""
        self._checker.check_round(self._round)
        record, found = self._record, Counter[int]()
        for host, checked in self._candidates.in_order(self._round):
            if checked is None or len(record.blogs) == self._search.blogs:
                break
            record.outcomes[checked.outcome] += 1
            if checked.blog:
                record.blogs.append(FoundBlog(checked.blog, host.source, checked.last_post))
                found[host.stretch] += 1
        self._round += 1
        return found

    def _remembered(self, name: str, decide: Callable[[], Any]) -> Any:
        if (value := self._candidates.note(name)) is None:
            self._candidates.set_note(name, value := decide())
        return value


class _FindFunction(Protocol[Fields]):
    """A type checker holds the arguments to `BlogSearch`, unless `progress` is among them."""

    @overload
    def __call__(self, *args: Fields.args, **kwargs: Fields.kwargs) -> BlogSample: ...
    @overload
    def __call__(self, *, progress: Progress, **kwargs: Any) -> BlogSample: ...


def _function_of(kind: Callable[Fields, BlogSearch]) -> _FindFunction[Fields]:
    """The public function, whose parameters are the declared options."""

    def find_blogs(*, progress: Progress = silent, **options: Any) -> BlogSample:
        return draw_sample(cast("type[BlogSearch]", kind)(**options), progress)

    own = signature(find_blogs)
    parameters = [*signature(kind).parameters.values(), own.parameters["progress"]]
    find_blogs.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    find_blogs.__qualname__, find_blogs.__doc__ = "find_blogs", draw_sample.__doc__
    return cast("_FindFunction[Fields]", find_blogs)


find_blogs = _function_of(BlogSearch)
