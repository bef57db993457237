"""Checking the API's posts against a second list, since plugins can hide posts from the API."""

from detect.urls import belongs_to, url_key
from flux.crawl.api.post_types import count_in_api
from flux.crawl.home_page import HomePage
from flux.crawl.pages.feeds import Feed
from flux.crawl.pages.fetcher import PostFetcher
from flux.crawl.pages.sitemaps import read_sitemaps
from flux.crawl.pages.unlisted import read_unlisted
from flux.crawl.post_lists import ListName, compare_lists, forget_list, set_whole
from flux.crawl.visit import Section, Visit

MAX_CHECK_REQUESTS = 4  # only a blog's further sitemap files may exceed this
_FEED_LENGTH = 10  # entries on a page, by default
_FEED_REQUESTS = 3  # to read a one-page feed to its end: a redirect, the page, and a blank one


async def check_api(visit: Visit, fetcher: PostFetcher, home_page: HomePage) -> bool:
    """Whether the API gives all of the blog's posts. If not, the page route must follow.

    If neither the API nor the home page shows a change, the lists of the last visit still hold.
    """
    state = visit.state
    if any(not _has_posts_of(edition, visit) for edition in home_page.editions(visit)):
        return False
    listed = set(state.present_ids())
    for post_id, url in home_page.posts.items():
        if str(post_id) not in listed and not fetcher.note_of(url):
            await fetcher.offer(url)
            fetcher.api_has_news = True
    if fetcher.api_has_news:
        await _read_second_list(visit, fetcher, home_page)
        await fetcher.follow_neighbours()
        await fetcher.recheck_unlisted()
    return not any(
        note.found
        and key not in fetcher.from_api
        and visit.settings.wants_type(note.kind or "post")
        for key, note in state.pages.items()
    )


def _has_posts_of(edition: Section, visit: Visit) -> bool:
    """Whether the API lists a post in this language. Some plugins let it list only one."""
    query = edition.home.partition("?")[2]
    links = visit.state.present_links()
    return any(query in link if query else belongs_to(link, edition.home) for link in links)


async def _read_second_list(visit: Visit, fetcher: PostFetcher, home_page: HomePage) -> None:
    """Read the sitemap, or a tiny blog's feed, and fetch the posts that the API lacks."""
    state = visit.state
    limit = visit.requests + MAX_CHECK_REQUESTS - visit.checks
    for name in (ListName.FEED, ListName.LISTING):
        forget_list(state, name)
    # Within so few requests, the feed can be read to its end only if it has a single page.
    is_tiny = len(fetcher.from_api) < _FEED_LENGTH
    sitemap = await read_sitemaps(visit, guesses=1 if is_tiny else 2)
    requests_left = limit - visit.requests
    await fetcher.offer_sitemap(sitemap)
    await read_unlisted(visit, fetcher, home_page, sitemap)
    if (
        is_tiny
        and requests_left >= _FEED_REQUESTS
        and not compare_lists(state, visit.settings).is_proof
    ):
        feed = Feed(visit)
        async for entries in feed:
            await fetcher.offer_all(ListName.FEED, (entry.permalink for entry in entries))
            if any(url_key(entry.permalink) not in fetcher.from_api for entry in entries):
                break
        set_whole(state, ListName.FEED, feed.whole)
    elif requests_left > 0 and visit.full and not (sitemap.posts and sitemap.only_posts):
        # No sitemap by post types has counted the custom types.
        await count_in_api(visit, state.api_root or "")
