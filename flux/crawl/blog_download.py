"""A visit from start to end: load the crawl state, check opt-outs, take a route, and save."""

import logging
import sqlite3
import time
from contextlib import nullcontext

from detect.api import WPCOM_HOST, api_url
from detect.urls import host_key
from detect.verdict import Verdict
from flux.crawl.api.check import check_api
from flux.crawl.api.route import ApiRoute, Coverage
from flux.crawl.api.shared_api import SharedApi
from flux.crawl.comment_services import doubt_comments_if_elsewhere
from flux.crawl.crawl_state import CrawlState
from flux.crawl.home_page import HomePage
from flux.crawl.inherited import recheck_inherited
from flux.crawl.journal import BudgetSpent, ShardJournal
from flux.crawl.language_sample import require_language
from flux.crawl.pages.fetcher import PostFetcher
from flux.crawl.pages.route import PageRoute
from flux.crawl.post_lists import ListName, forget_list
from flux.crawl.visit import PageMarks, Visit, VisitEnded, describe_miss, is_transient, parse_page
from flux.crawl.watching import WATCH
from flux.net.pauses import Paused
from flux.net.session import Session
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.opt_out import TdmRule, read_opt_out, read_tdmrep, tdmrep_url
from flux.responses.robots import Robots
from flux.responses.status import GONE
from flux.settings import Settings
from flux.store.captures import CaptureStore
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState

log = logging.getLogger(__name__)

# These are no fault of one blog. They end the run, and the blog stays waiting.
FATAL = (BudgetSpent, Paused, OSError, sqlite3.Error, MemoryError)
FULL_CHECK_DAYS = 90  # after which an update reads all of a blog's lists again


async def visit_blog(
    blog: Blog,
    shard: Shard,
    session: Session,
    journal: ShardJournal,
    settings: Settings,
    shared_api: SharedApi,
) -> None:
    """Visit a waiting blog, and store its new state, its crawl state and its skipped pages."""
    # A resumed visit counts as started when its first response was archived.
    started = shard.captures.time_after(blog.since, blog.key) or time.time()
    journal.switch_to(blog.url, blog.since)
    state = CrawlState.load(shard.state.crawl_state(blog.key))
    damaged = shard.captures.damaged(blog.key) if shard.state.has_damage(blog.key) else []
    for entry in damaged:
        state.mark_damaged(entry.url, blog.url)
    is_due = started - (blog.last_full_check or 0) > FULL_CHECK_DAYS * 86_400
    full = is_due or not (blog.updating and state.complete)
    visit = Visit(session, blog, state, settings, journal.removed, full, journal.record)
    visit.rereads = is_due and blog.updating
    blog.state, blog.reason, blog.detail = await _download_and_report(
        visit, shard.captures, shared_api
    )
    if blog.reason:
        log.warning("%s: %s: %s", blog.url, blog.reason.replace("_", " "), blog.detail)

    state.complete = blog.state == BlogState.DONE and not visit.broken_lists
    if state.complete:
        state.captures_seen = shard.captures.last_id()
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


async def _download_and_report(
    visit: Visit, archive: CaptureStore, shared_api: SharedApi
) -> tuple[BlogState, str | None, str | None]:
    """Download the blog. Returns its state afterwards, with the reason and detail of a flaw."""
    try:
        with WATCH.watching(visit):
            await _download_blog(visit, archive, shared_api)
    except VisitEnded as end:
        return end.state, end.reason, end.detail
    except FATAL:
        raise
    except Exception as error:
        log.exception("%s: a fault in flux", visit.blog.url)
        return BlogState.FAILED, "error", repr(error)
    failed = visit.faults | visit.broken_lists
    if failed:
        detail = f"{len(failed)} of its pages failed, such as {min(failed)}"
        return BlogState.DONE, "incomplete", detail
    if not visit.state.links and not visit.state.pages:
        return BlogState.DONE, "no_posts", "neither API, sitemap, feed nor listing gave a post"
    return BlogState.DONE, None, None


async def _download_blog(visit: Visit, archive: CaptureStore, shared_api: SharedApi) -> None:
    """Archive all that is new, by the cheapest route that gives every post.

    Raises `VisitEnded` if the blog refuses or fails.
    """
    home_page = await _read_home_page(visit)
    await require_language(visit, home_page)
    fetcher = PostFetcher(visit)
    coverage = await _try_api(visit, fetcher, home_page, shared_api)
    if coverage is not Coverage.ALL or not await check_api(visit, fetcher, home_page):
        await PageRoute(visit, fetcher, home_page).run()
    await recheck_inherited(visit, fetcher, archive)
    await fetcher.refetch_lacking()


async def _try_api(
    visit: Visit, fetcher: PostFetcher, home_page: HomePage, shared_api: SharedApi
) -> Coverage:
    """Take the API route at the first of the API's addresses that answers."""
    is_banned = await _is_api_banned(visit, home_page.detection)
    for root in [] if is_banned else _api_roots(visit, home_page.detection):
        if home_page.has_shared_api and not await shared_api.is_for(visit):
            break
        with shared_api.queueing() if home_page.has_shared_api else nullcontext():
            coverage = await ApiRoute(visit, fetcher, root).run()
        if coverage is Coverage.GUARDED:
            break
        if coverage is not Coverage.NONE:
            return coverage
    if ListName.API in visit.state.lists:  # the API has closed, so its posts now need their pages
        forget_list(visit.state, ListName.API)
        visit.full = True
        visit.blog.posts_stated = visit.blog.comments_stated = None
        visit.state.doubts.clear()
    return Coverage.NONE


async def _is_api_banned(visit: Visit, detection: Verdict) -> bool:
    """Whether robots.txt disallows the API at the address that the blog advertises.

    Its other address would often be allowed, but the owner meant to close the API.
    """
    root = detection.api_root or f"{visit.blog.url}wp-json/"
    if host_key(root) != host_key(visit.blog.url):
        return False
    robots = await visit.session.robots(visit.blog.url)
    addresses = (root, api_url(root, "wp/v2/posts", per_page=1))
    return isinstance(robots, Robots) and any(map(robots.refusal, addresses))


async def _read_home_page(visit: Visit) -> HomePage:
    """Fetch the home page, whose opt-outs hold for the whole blog.

    Raises `VisitEnded` if the blog opts out, or does not answer as a WordPress blog.
    """
    home = await visit.ask(visit.blog.url)
    if isinstance(home, Failure) and home.reason == Reason.ROBOTS:
        raise VisitEnded(BlogState.OPTED_OUT, home.reason, home.detail)
    if isinstance(home, Failure) or home.status >= 500 or 300 <= home.status < 404:
        raise VisitEnded(BlogState.FAILED, *describe_miss(home))
    page = parse_page(home)
    marks, home_page = PageMarks.of(home, page), HomePage.of(home, page, visit.blog.url)
    del page  # hundreds of blogs wait below at once, and a tree is several times its markup's size
    opt_out = home_page.opt_out
    if home.status == 200 and (opt_out.noindex or opt_out.nofollow):
        reason = "noindex" if opt_out.noindex else "nofollow"
        raise VisitEnded(BlogState.OPTED_OUT, reason, f"its home page says {reason}")
    visit.tdm_rules = await _fetch_tdm_rules(visit, home)
    if visit.tdm_rules:
        opt_out = read_opt_out(home, parse_page(home), visit.tdm_rules)
    if opt_out.tdm_reserved and not visit.settings.keep_tdm_reserved:
        detail = "it reserves text and data mining; see --keep-tdm-reserved"
        raise VisitEnded(BlogState.OPTED_OUT, "tdm_reserved", detail)
    if home.status in GONE and visit.state.themed and not marks.themed:
        raise VisitEnded(BlogState.FAILED, *describe_miss(home))  # the blog has died
    visit.marks = marks
    doubt_comments_if_elsewhere(visit, home)
    if home.status == 200 and visit.state.themed and not visit.marks.themed:
        raise VisitEnded(BlogState.FAILED, "unreadable", "its home page is not WordPress's")
    visit.state.themed |= visit.marks.themed
    return home_page


async def _fetch_tdm_rules(visit: Visit, home: Capture) -> tuple[TdmRule, ...]:
    """The host's reservations of text and data mining, from its tdmrep.json."""
    tdmrep = await visit.session.fetch(
        tdmrep_url(home.url),
        follow=lambda url: host_key(url) == host_key(home.url),
        control=visit.blog.url,
    )
    if isinstance(tdmrep, Failure) and tdmrep.transient:  # a reservation must not go unseen
        raise VisitEnded(BlogState.FAILED, tdmrep.reason, f"tdmrep.json: {tdmrep.detail}")
    if is_transient(tdmrep):  # many sites answer any unknown path like this
        visit.skip(tdmrep.url, *describe_miss(tdmrep))
    return read_tdmrep(tdmrep) if isinstance(tdmrep, Capture) else ()


def _api_roots(visit: Visit, detection: Verdict) -> list[str]:
    """The addresses at which to try the API, in order."""
    base, settings = visit.blog.url, visit.settings
    if detection.hosted:
        visit.session.set_platform(base, "wordpress.com")
    if host_key(detection.api_root or "") == WPCOM_HOST and detection.api_root:
        origin = (settings.endpoint or f"https://{WPCOM_HOST}").rstrip("/")
        return [origin + detection.api_root.partition(WPCOM_HOST)[2]] if settings.wpcom_api else []
    # A firewall or a missing rewrite rule often closes only one of the two forms.
    root = visit.state.api_root or detection.api_root or f"{base}wp-json/"
    return [root] if "rest_route=" in root else [root, f"{base}?rest_route=/"]
