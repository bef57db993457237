"""An update: visit the blogs again, and fetch only what is new or changed."""

import logging
import os
import time
from collections import Counter
from collections.abc import Iterable

from flux.corpus.census import Census, take_census
from flux.engine import Engine
from flux.options import coerce
from flux.pipeline.crawling import pauses_of, reopen_for_more, require_no_pause, run_crawl
from flux.pipeline.outputs import extract_and_select, publish
from flux.pipeline.schedule import Due, due_blogs
from flux.pipeline.workspace import check_settings, describe, hold
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.store.folder import CorpusFolder
from flux.store.shard import Shards
from flux.store.state import BlogState

log = logging.getLogger(__name__)


def update_corpus(
    folder: str | os.PathLike[str],
    settings: Settings | None = None,
    *,
    budget: int | None = None,
    full: bool = False,
    reset: str | Iterable[str] = (),
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Census:
    """Fetch new and changed posts and comments, and mark the posts that have gone.

    With a `budget` of requests, the blogs that have probably changed most come first. Blogs that
    were only read from archives are left alone. With `full`, every list of every blog is read to
    its end, as it otherwise is every 90 days. `settings` and `reset` work as in `build_corpus`.
    """
    corpus = CorpusFolder(folder)
    budget = coerce("budget", budget, int | None, min=1)
    settings = corpus.settings.changed(settings, reset)
    rules = check_settings(settings, corpus, None)
    with Engine(jobs, scheduler) as engine, hold(corpus.path, engine, progress):
        reopen_for_more(corpus, settings)
        corpus = describe(corpus.path, settings, rules, None, ())
        _revisit(corpus, budget, engine, progress, full=full)
        extract_and_select(corpus, engine, progress)
        publish(corpus, engine, progress)
        require_no_pause(corpus, "flux update")
    return take_census(corpus)


def _revisit(
    corpus: CorpusFolder, budget: int | None, engine: Engine, progress: Progress, *, full: bool
) -> None:
    """Visits that an interrupted run left open end first, so that no blog is always the last."""
    sent, started = 0, time.time()
    pauses = pauses_of(corpus)
    pauses.begin_run()
    while (due := due_blogs(corpus, started)) and (budget is None or sent < budget):
        if pauses.given_up() and not (due := [blog for blog in due if not blog.is_open]):
            break
        due = [blog for blog in due if blog.is_open] or due
        shares = dict.fromkeys({blog.shard for blog in due}) if budget is None else {}
        if budget is not None:
            due = _affordable(due, budget - sent)
            shares |= _shares(due, budget - sent)
        _reopen(corpus, due, full=full)
        sent += run_crawl(corpus, engine, progress, shares, seeds=False)
    left = f"; {len(due)} blogs must wait for the next update" if due else ""
    log.info("Sent %d requests%s.", sent, left)


def _affordable(due: list[Due], budget: int) -> list[Due]:
    """The first blogs whose usual costs fit the budget; at least one."""
    for count, blog in enumerate(due):
        if (budget := budget - blog.cost) < 0:
            return due[: count or 1]
    return due


def _shares(due: list[Due], budget: int) -> dict[int, int]:
    costs: Counter[int] = Counter()
    for blog in due:
        costs[blog.shard] += blog.cost
    return {shard: budget * cost // costs.total() for shard, cost in costs.items()}


def _reopen(corpus: CorpusFolder, due: list[Due], *, full: bool) -> None:
    with Shards(corpus) as shards:
        for url in (blog.url for blog in sorted(due, key=lambda blog: blog.shard)):
            shard = shards.of(url)
            if (blog := shard.state.blog(url)) and blog.state != BlogState.WAITING:
                blog.state, blog.updating = BlogState.WAITING, True
                blog.since = shard.captures.last_id()
                blog.last_full_check = None if full else blog.last_full_check
                shard.state.save_blog(blog)
