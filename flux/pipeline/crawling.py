"""The second stage: crawl tasks, round after round, until nothing waits."""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Event, Thread
from uuid import uuid4

from flux.corpus.census import crawl_progress
from flux.crawl.crawl_state import CrawlState
from flux.crawl.running_tasks import RunningTasks
from flux.engine import Engine
from flux.net.pauses import Paused, Pauses
from flux.pipeline.intake import add_seeds
from flux.posts.work_ahead import work_ahead
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.shell import shell_word
from flux.store.folder import CorpusFolder
from flux.store.shard import MOST_OPEN, Shard, read_state
from flux.store.state import Blog, BlogState, Completeness

log = logging.getLogger(__name__)

_LARGE_CRAWL = 100  # seeds and blogs
# With fewer blogs a process is mostly idle, and still takes its share of each platform's rate.
_BLOGS_PER_PROCESS = 40


def crawl(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    """Crawl in rounds until no seed or blog is waiting.

    A seed that leads to another host becomes a seed of that host's shard, for the next round.
    """
    done, total = crawl_progress(corpus)
    if total - done >= _LARGE_CRAWL and not corpus.settings.contact:
        log.warning("A crawl of this size should tell site owners whom to ask: add --contact.")
    is_first = True
    while True:
        added = 0
        for shard in corpus.state_shards():
            with read_state(corpus, shard) as state:
                moved = state.moved_seeds()
            added += add_seeds(corpus, moved)
        _reopen_orphaned_mirrors(corpus)
        # Without new seeds, another round would only meet the same refusals.
        if not (is_first or added) and pauses_of(corpus).given_up():
            return
        shards = _busy_shards(corpus)
        if not shards:
            return
        is_first = False
        run_crawl(corpus, engine, progress, dict.fromkeys(shards))


def pauses_of(corpus: CorpusFolder) -> Pauses:
    return Pauses(corpus.pauses_path, corpus.settings.max_pause)


def require_no_pause(corpus: CorpusFolder, command: str) -> None:
    """Raise `Paused` if a refusal has left work undone, which `command` would go on with."""
    complaints = pauses_of(corpus).given_up()
    if complaints:
        done, total = crawl_progress(corpus)
        if done < total:
            raise Paused(
                f"{'; '.join(complaints)}. {total - done:,} seeds and blogs are still waiting; "
                f"the rest is in the corpus. Go on later with {command} "
                f"{shell_word(str(corpus.path))}, or wait longer with --max-pause."
            )


def run_crawl(
    corpus: CorpusFolder,
    engine: Engine,
    progress: Progress,
    budgets: Mapping[int, int | None],
    *,
    seeds: bool = True,
) -> int:
    """Crawl these shards, each with its share of the requests. Returns how many were sent."""
    # The HTTP client is slow to import, and a build from archives never needs it.
    from flux.crawl.crawl_shards import CrawlJob, crawl_shards

    shards = sorted(budgets)
    done, total = crawl_progress(corpus)
    useful_processes = math.ceil((total - done) / _BLOGS_PER_PROCESS)
    processes = min(engine.workers_for(useful_processes), len(shards))
    # A task keeps all its shards open, so many shards may need more tasks than processes.
    task_count = max(processes, math.ceil(len(shards) / MOST_OPEN))
    running = RunningTasks(corpus.path / "state" / "ended" / uuid4().hex, task_count, processes)
    jobs = []
    for group in (tuple(shards[start::task_count]) for start in range(task_count)):
        limits = (budgets[shard] for shard in group)
        shares = [limit for limit in limits if limit is not None]
        budget = sum(shares) if shares else None
        jobs.append(
            CrawlJob(
                corpus=corpus.path,
                shards=group,
                running=running,
                budget=budget,
                seeds=seeds,
                meanwhile=work_ahead,
            )
        )
    with _reporting_progress(corpus, progress):
        requests = sum(outcome.unwrap() for outcome in engine.run(crawl_shards, jobs))
    running.forget_rounds()
    return requests


def reopen_failures(corpus: CorpusFolder) -> None:
    """Queue again the seeds that failed, and the blogs that are damaged or not complete."""
    for number in corpus.state_shards():
        with Shard(corpus, number) as shard:
            since = shard.captures.last_id()
            shard.state.reopen_seeds(since)
            for blog in shard.state.blogs():
                if _needs_retry(blog, shard):
                    blog.state, blog.since = BlogState.WAITING, since
                    shard.state.save_blog(blog)


def _needs_retry(blog: Blog, shard: Shard) -> bool:
    if blog.state in (BlogState.WAITING, BlogState.REMOVED, BlogState.OTHER_LANGUAGE):
        return False
    if blog.reason:
        return True
    if not blog.first_visit:  # it came from an archive or an export
        return False
    return shard.state.has_damage(blog.key) or blog.completeness != Completeness.COMPLETE


def reopen_for_more(corpus: CorpusFolder, settings: Settings) -> None:
    """Queue the blogs again if the new `settings` want more of their types or languages."""
    old = corpus.settings
    same_blogs = settings.leaves_other_languages == old.leaves_other_languages
    same_languages = same_blogs and settings.lang == old.lang
    if same_languages and settings.post_types == old.post_types:
        return
    more_types = "all" not in old.post_types and set(settings.post_types) - set(old.post_types)
    for number in corpus.state_shards():
        with Shard(corpus, number) as shard:
            for blog in shard.state.blogs():
                if blog.state == BlogState.OTHER_LANGUAGE:
                    is_due = not same_languages
                elif blog.state == BlogState.DONE and blog.first_visit:
                    editions = CrawlState.load(shard.state.crawl_state(blog.key)).editions
                    unread = (language for language, is_read in editions.items() if not is_read)
                    is_due = bool(more_types) or any(map(settings.wants_language, unread))
                else:
                    continue
                if is_due:
                    corpus.mark_unfinished()
                    blog.state, blog.since = BlogState.WAITING, shard.captures.last_id()
                    shard.state.save_blog(blog)


def _reopen_orphaned_mirrors(corpus: CorpusFolder) -> None:
    """If the host that a blog calls its own has no blog, the blog is taken where it was found."""
    for number in corpus.state_shards():
        with read_state(corpus, number) as state:
            mirrors = state.mirrors()
        for url, claimed in mirrors:
            with read_state(corpus, corpus.shard_of(claimed)) as state:
                orphaned = state.has_failed(claimed)
            if orphaned:
                with Shard(corpus, number) as shard:
                    shard.state.keep_on_its_host(url)


def _busy_shards(corpus: CorpusFolder) -> list[int]:
    """The shards in which a seed or a blog is waiting."""
    busy = []
    for shard in corpus.state_shards():
        with read_state(corpus, shard) as state:
            if state.next_host(""):
                busy.append(shard)
    return busy


@contextmanager
def _reporting_progress(corpus: CorpusFolder, progress: Progress) -> Iterator[None]:
    """Report the crawl's progress from a thread, while the block runs.

    Tasks may run on other machines, so their progress is read from the shards.
    """
    if progress is silent:
        yield
        return
    finished = Event()

    def watch() -> None:
        progress("Downloading", *crawl_progress(corpus))
        while not finished.wait(2):
            progress("Downloading", *crawl_progress(corpus))

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
    progress("Downloading", *crawl_progress(corpus))
