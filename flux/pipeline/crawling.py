"""The second stage: crawl tasks, round after round, until nothing waits."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from shlex import quote
from threading import Event, Thread

from flux.corpus.census import crawl_progress
from flux.crawl.crawl_shards import CrawlJob, crawl_shards
from flux.crawl.crawl_state import CrawlState
from flux.engine import Engine
from flux.net.pauses import Paused, Pauses
from flux.pipeline.intake import add_seeds
from flux.posts.work_ahead import work_ahead
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.store.folder import CorpusFolder
from flux.store.shard import MOST_OPEN, Shard, read_state
from flux.store.state import BlogState, Completeness

log = logging.getLogger(__name__)

_LARGE_CRAWL = 100  # seeds and blogs
# Fewer leave a process idle. And processes divide the shared budgets, whether they use them or not.
_BLOGS_A_PROCESS = 40


def crawl(corpus: CorpusFolder, engine: Engine, progress: Progress) -> None:
    """Seeds that lead to another host are taken up by that host's shard in the next round."""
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
        in_vain = not (is_first or added) and pauses_of(corpus).given_up()
        if in_vain or not (shards := _busy_shards(corpus)):
            return
        is_first = False
        run_crawl(corpus, engine, progress, dict.fromkeys(shards))


def pauses_of(corpus: CorpusFolder) -> Pauses:
    return Pauses(corpus.pauses_path, corpus.settings.max_pause)


def require_no_pause(corpus: CorpusFolder, command: str) -> None:
    """Raise `Paused` if a refusal has left work undone, which `command` would go on with."""
    if complaints := pauses_of(corpus).given_up():
        done, total = crawl_progress(corpus)
        if done < total:
            raise Paused(
                f"{'; '.join(complaints)}. {total - done:,} seeds and blogs are still waiting; "
                f"the rest is in the corpus. Go on later with {command} {quote(str(corpus.path))}"
                ", or wait longer with --max-pause."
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
    shards = sorted(budgets)
    done, total = crawl_progress(corpus)
    processes = min(engine.workers_for(-(-(total - done) // _BLOGS_A_PROCESS)), len(shards))
    count = max(processes, -(-len(shards) // MOST_OPEN))
    jobs = []
    for group in (tuple(shards[start::count]) for start in range(count)):
        shares = [share for shard in group if (share := budgets[shard]) is not None]
        budget = sum(shares) if shares else None
        jobs.append(
            CrawlJob(
                corpus=corpus.path,
                shards=group,
                processes=processes,
                budget=budget,
                seeds=seeds,
                meanwhile=work_ahead,
            )
        )
    with _watching(corpus, progress):
        return sum(outcome.unwrap() for outcome in engine.run(crawl_shards, jobs))


def reopen_failures(corpus: CorpusFolder) -> None:
    """Let the seeds that failed, and the blogs that are damaged or not complete, wait again."""
    for number in corpus.state_shards():
        with Shard(corpus, number) as shard:
            since = shard.captures.last_id()
            shard.state.reopen_seeds(since)
            for blog in shard.state.blogs():
                flawed = blog.reason or (blog.first_visit and shard.state.has_damage(blog.key))
                flawed = flawed or (blog.first_visit and blog.completeness != Completeness.COMPLETE)
                if flawed and blog.state not in (BlogState.WAITING, BlogState.REMOVED):
                    blog.state, blog.since = BlogState.WAITING, since
                    shard.state.save_blog(blog)


def reopen_for_more(corpus: CorpusFolder, settings: Settings) -> None:
    """Let the blogs wait that have a post type or a language which only `settings` ask for."""
    old = corpus.settings
    if (settings.post_types, settings.lang) == (old.post_types, old.lang):
        return
    more_types = "all" not in old.post_types and set(settings.post_types) - set(old.post_types)
    for number in corpus.state_shards():
        with Shard(corpus, number) as shard:
            for blog in shard.state.blogs():
                if blog.state != BlogState.DONE or not blog.first_visit:
                    continue
                editions = CrawlState.load(shard.state.crawl_state(blog.key)).editions
                unread = (language for language, is_read in editions.items() if not is_read)
                if more_types or any(map(settings.wants_language, unread)):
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
    busy = []
    for shard in corpus.state_shards():
        with read_state(corpus, shard) as state:
            busy += [shard] if state.next_host("") else []
    return busy


@contextmanager
def _watching(corpus: CorpusFolder, progress: Progress) -> Iterator[None]:
    """Tasks may run on other machines, so their progress is read from the shards."""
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
