"""Fetching a post's comment feed, where its page shows comments without a date."""

from extract.lists.syndication import read_feed
from extract.markup.document import Document
from extract.page import extract_document
from flux.crawl.visit import Visit, is_page, with_query

_PAGES_TO_TRUST = 3  # with all comments dated, after which the theme is taken to date them
_MOST_FAILURES = 2  # in a row, after which the blog is taken to have no comment feeds


class CommentFeeds:
    """Archives the feeds. Extraction takes the dates from them."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._dated_pages = self._failures = 0
        self._has_seen_undated = False

    async def fetch_if_undated(self, url: str, page: Document) -> None:
        """`page` is the first page of a post that has comments."""
        visit = self._visit
        is_trusted = self._dated_pages >= _PAGES_TO_TRUST and not self._has_seen_undated
        api_has_dates = bool(visit.state.versions.get("comments"))
        if is_trusted or api_has_dates or self._failures >= _MOST_FAILURES:
            return
        post = extract_document(page, url, post_types=visit.settings.post_types)
        written = [c for c in post.comments if c.id and c.type == "comment"]
        if post.drop or not written:
            return
        if all(comment.date for comment in written):
            self._dated_pages += 1
            return
        self._has_seen_undated = True
        answer = await visit.ask(_feed_url(url), optional=True)
        is_feed = is_page(answer) and read_feed(answer.body) is not None
        self._failures = 0 if is_feed else self._failures + 1


def _feed_url(permalink: str) -> str:
    """As WordPress forms it, so that no redirect is needed."""
    if "?" in permalink:
        return with_query(permalink, "feed=rss2")
    return f"{permalink}feed/" if permalink.endswith("/") else f"{permalink}/feed"
