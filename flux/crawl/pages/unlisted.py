"""Reading the pages of the posts that may say `noindex`.

Neither the API nor the feed knows of a plugin's `noindex`. But such a plugin leaves the post out
of its sitemap, so a post that the sitemap lists needs no page, and any other does.
"""

from datetime import UTC, datetime

from detect.urls import url_key
from extract.lists.notes import UNREAD_NOTE
from flux.crawl.home_page import HomePage
from flux.crawl.pages.fetcher import PostFetcher
from flux.crawl.pages.sitemaps import WPCOM_SITEMAP_SIZE, SitemapPosts
from flux.crawl.visit import Visit
from flux.responses.capture import Capture


def hides_noindex(home_page: HomePage, sitemap: SitemapPosts) -> bool:
    """Whether a plugin can set `noindex` on a post without any sitemap showing that."""
    return home_page.has_seo_plugin and (sitemap.is_core or not sitemap.posts)


async def read_unlisted(
    visit: Visit, fetcher: PostFetcher, home_page: HomePage, sitemap: SitemapPosts
) -> None:
    """Fetch the pages of the posts from the API or the feed for which no sitemap vouches."""
    state = visit.state
    listed = set(map(url_key, sitemap.posts))
    if hides_noindex(home_page, sitemap) and not state.api_states_noindex:
        listed.clear()
    elif not listed:  # nothing on this blog sets noindex, or its API says where
        return
    if home_page.has_shared_api and len(listed) >= WPCOM_SITEMAP_SIZE:
        # The sitemap is cut, and on a blog without plugins a record tells of any noindex.
        listed |= fetcher.from_api
    for key, note in list(state.pages.items()):
        if note.from_feed and key not in listed:
            await fetcher.fetch(note.url, counts_as_edit=False)

    due = _due_posts(visit, fetcher, listed)
    try:
        for url, version in due.items():
            key = url_key(url)
            if await fetcher.fetch(url, counts_as_edit=False):
                state.pages_read_at[key] = version
    finally:  # also if the visit ends here
        _note_unread(visit, [url for url in due if not _was_answered(visit, url)])


def _due_posts(visit: Visit, fetcher: PostFetcher, listed: set[str]) -> dict[str, str]:
    """The URL and version of each post in the API whose page must be read, or read again."""
    state, due = visit.state, {}
    protected = set(state.protected)
    for post_id, version in state.post_versions().items():
        url = state.links[post_id]
        key = url_key(url)
        if key not in fetcher.from_api or post_id in protected or visit.removed.has_url(url):
            continue
        if key in listed:
            note = state.pages.get(key)
            if note and note.noindex:  # its author may have taken that back
                due[url] = version
            state.pages_read_at.pop(key, None)
        elif visit.rereads or state.pages_read_at.get(key) != version:
            due[url] = version
    return due


def _was_answered(visit: Visit, url: str) -> bool:
    note = visit.state.pages.get(url_key(url))
    return note is not None and (note.found or not note.shortfall)


def _note_unread(visit: Visit, urls: list[str]) -> None:
    """Tell extraction to hold these posts back until their pages have come."""
    if urls:
        note = Capture(
            url=visit.blog.url + UNREAD_NOTE,
            status=200,
            headers=(("Content-Type", "text/plain; charset=utf-8"),),
            body="\n".join(urls).encode(errors="replace"),
            time=datetime.now(UTC),
        )
        visit.archive(note)
