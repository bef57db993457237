"""A visit from start to end: opt-outs first, then the cheapest route to all of a blog's posts."""

from detect.api import WPCOM_HOST
from detect.urls import host_key
from detect.verdict import Verdict
from flux.crawl.api_check import check_api
from flux.crawl.api_route import ApiRoute, Coverage
from flux.crawl.front import Front
from flux.crawl.page_route import PageRoute
from flux.crawl.post_fetcher import PostFetcher
from flux.crawl.post_lists import ListName, forget_list
from flux.crawl.visit import PageMarks, Visit, VisitEnded, describe_miss, is_transient, parse_page
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.opt_out import read_opt_out, read_tdmrep, tdmrep_url
from flux.store.state import BlogState


async def download_blog(visit: Visit) -> None:
    """Archive all that is new. Raises `VisitEnded` if the blog refuses or fails."""
    front = await _ask_permission(visit)
    fetcher = PostFetcher(visit)
    coverage = await _download_records(visit, fetcher, front.verdict)
    if coverage is not Coverage.ALL or not await check_api(visit, fetcher, front):
        await PageRoute(visit, fetcher, front).run()
    await fetcher.refetch_lacking()


async def _download_records(visit: Visit, fetcher: PostFetcher, verdict: Verdict) -> Coverage:
    for root in _api_roots(visit, verdict):
        coverage = await ApiRoute(visit, fetcher, root).run()
        if coverage is Coverage.GUARDED:
            break
        if coverage is not Coverage.NONE:
            return coverage
    if ListName.API in visit.state.lists:  # it has closed, and the pages speak for its posts
        forget_list(visit.state, ListName.API)
        visit.full, visit.blog.posts_stated, visit.blog.comments_stated = True, None, None
        visit.state.doubts.clear()
    return Coverage.NONE


async def _ask_permission(visit: Visit) -> Front:
    """The home page speaks for the blog."""
    home = await visit.ask(visit.blog.url)
    if isinstance(home, Failure) and home.reason == Reason.ROBOTS:
        raise VisitEnded(BlogState.OPTED_OUT, home.reason, home.detail)
    if isinstance(home, Failure) or home.status >= 500 or 300 <= home.status < 404:
        raise VisitEnded(BlogState.FAILED, *describe_miss(home))
    page = parse_page(home)
    marks, front = PageMarks.of(home, page), Front.of(home, page, visit.blog.url)
    del page  # hundreds of blogs wait below at once, and a tree is several times its markup's size
    opt_out = front.opt_out
    if home.status == 200 and (opt_out.noindex or opt_out.nofollow):
        reason = "noindex" if opt_out.noindex else "nofollow"
        raise VisitEnded(BlogState.OPTED_OUT, reason, f"its home page says {reason}")
    tdmrep = await visit.session.fetch(
        tdmrep_url(home.url),
        follow=lambda url: host_key(url) == host_key(home.url),
        control=visit.blog.url,
    )
    if isinstance(tdmrep, Failure) and tdmrep.transient:  # a reservation must not go unseen
        raise VisitEnded(BlogState.FAILED, tdmrep.reason, f"tdmrep.json: {tdmrep.detail}")
    if is_transient(tdmrep):  # many sites answer any unknown path like this
        visit.skip(tdmrep.url, *describe_miss(tdmrep))
    visit.tdm_rules = read_tdmrep(tdmrep) if isinstance(tdmrep, Capture) else ()
    if visit.tdm_rules:
        opt_out = read_opt_out(home, parse_page(home), visit.tdm_rules)
    if opt_out.tdm_reserved and not visit.settings.keep_tdm_reserved:
        detail = "it reserves text and data mining; see --keep-tdm-reserved"
        raise VisitEnded(BlogState.OPTED_OUT, "tdm_reserved", detail)
    visit.marks = marks
    if home.status == 200 and visit.state.themed and not visit.marks.themed:
        raise VisitEnded(BlogState.FAILED, "unreadable", "its home page is not WordPress's")
    visit.state.themed |= visit.marks.themed
    return front


def _api_roots(visit: Visit, verdict: Verdict) -> list[str]:
    base, settings = visit.blog.url, visit.settings
    if verdict.hosted:
        visit.session.set_platform(base, "wordpress.com")
    if host_key(verdict.api_root or "") == WPCOM_HOST and verdict.api_root:
        origin = (settings.endpoint or f"https://{WPCOM_HOST}").rstrip("/")
        return [origin + verdict.api_root.partition(WPCOM_HOST)[2]] if settings.wpcom_api else []
    # A firewall or a missing rewrite rule often closes only one of the two forms.
    root = visit.state.api_root or verdict.api_root or f"{base}wp-json/"
    return [root] if "rest_route=" in root else [root, f"{base}?rest_route=/"]
