"""The bookkeeping of a visit: what it starts from, and what it leaves in the shard."""

import logging
import sqlite3
import time

from flux.crawl.crawl_state import CrawlState
from flux.crawl.journal import BudgetSpent, ShardJournal
from flux.crawl.routes import download_blog
from flux.crawl.visit import Visit, VisitEnded
from flux.net.pauses import Paused
from flux.net.session import Session
from flux.settings import Settings
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState

log = logging.getLogger(__name__)

# These are no fault of one blog. They end the run, and the blog stays waiting.
FATAL = (BudgetSpent, Paused, OSError, sqlite3.Error, MemoryError)
FULL_CHECK_DAYS = 90  # after which an update reads all of a blog's lists again


async def visit_blog(
    blog: Blog, shard: Shard, session: Session, journal: ShardJournal, settings: Settings
) -> None:
    started = shard.captures.time_after(blog.since, blog.key) or time.time()
    journal.turn_to(blog.url, blog.since)
    state = CrawlState.load(shard.state.crawl_state(blog.key))
    damaged = shard.captures.damaged(blog.key) if shard.state.has_damage(blog.key) else []
    for entry in damaged:
        state.mark_damaged(entry.url, blog.url)
    is_due = started - (blog.last_full_check or 0) > FULL_CHECK_DAYS * 86_400
    full = is_due or not (blog.updating and state.complete)
    visit = Visit(session, blog, state, settings, journal.removed, full, journal.record)
    blog.state, blog.reason, blog.detail = await _ending(visit)
    if blog.reason:
        log.warning("%s: %s: %s", blog.url, blog.reason.replace("_", " "), blog.detail)

    state.complete = blog.state == BlogState.DONE and not visit.broken_lists
    if full and state.complete:
        blog.last_full_check = started
    if damaged and blog.reason is None:
        shard.checkpoint()  # what replaces the damaged records is safe before they are blanked
        shard.captures.erase(damaged)
    if blog.reason is None:
        shard.state.clear_damage(blog.key)
    if not blog.first_visit or (blog.updating and state.complete):
        state.current_at = started
    if blog.updating:
        blog.changes += visit.changes
        blog.cost = journal.requests
    blog.first_visit, blog.last_visit = blog.first_visit or started, started
    blog.updating = False
    shard.state.withdraw_skips(blog.key, visit.fetched, lists=full)
    shard.state.add_skips(blog.key, "crawl", visit.skips.values())
    shard.state.save_crawl_state(blog.key, state.dump())
    shard.state.save_blog(blog)


async def _ending(visit: Visit) -> tuple[BlogState, str | None, str | None]:
    try:
        await download_blog(visit)
    except VisitEnded as end:
        return end.state, end.reason, end.detail
    except FATAL:
        raise
    except Exception as error:
        log.exception("%s: a fault in flux", visit.blog.url)
        return BlogState.FAILED, "error", repr(error)
    if failed := visit.faults | visit.broken_lists:
        detail = f"{len(failed)} of its pages failed, such as {min(failed)}"
        return BlogState.DONE, "incomplete", detail
    if not visit.state.links and not visit.state.pages:
        return BlogState.DONE, "no_posts", "neither API, sitemap, feed nor listing gave a post"
    return BlogState.DONE, None, None
