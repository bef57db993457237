"""Leaves a blog whose samples, taken from all its years, show no post in a wanted language.

One such post is enough to download the blog, and so is a sample that fails or tells too little.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from detect.address import split
from detect.urls import belongs_to
from extract.lists.syndication import read_feed
from extract.markup.decode import decode
from extract.page import extract_document
from flux.crawl.home_page import HomePage
from flux.crawl.pages.sitemaps import WPCOM_SITEMAP_SIZE, read_sitemaps
from flux.crawl.visit import Visit, VisitEnded, is_absent, is_page, parse_page, with_query
from flux.probe.languages import entry_markups, language_of_markup
from flux.responses.opt_out import is_reserved
from flux.store.state import BlogState
from flux.text.language import normalise_language, with_languages

T = TypeVar("T")

# With robots.txt, the home page, tdmrep.json and a redirect of the first two, these make 20.
MAX_SAMPLE_REQUESTS = 15
_LEAST_PAGES = 5  # that must be left for the sitemap's posts
_FEED_LENGTH = 10  # entries on a page, by default
_YEAR_IN_PERMALINK = re.compile(r"/((?:19|20)\d\d)/")


class _MayBeWanted(Exception):
    """A post is in a wanted language, or a sample has failed that might have shown one."""


async def require_language(visit: Visit, home_page: HomePage) -> None:
    """Raise `VisitEnded` if the blog is not worth downloading for the languages of `--lang`."""
    state = visit.state
    earlier, state.sampled_languages = state.sampled_languages, []
    has_posts = state.links or state.pages or visit.blog.route  # whose deletions must be seen
    if not visit.settings.leaves_other_languages or has_posts:
        return
    sample = _LanguageSample(visit)
    if any(map(sample.is_wanted, (*earlier, *home_page.translations))):
        return
    try:
        await sample.check_home_page()
        if earlier:  # only the newest posts can have changed the picture
            state.sampled_languages = earlier
            await sample.take_newest()
        else:
            await sample.take_all_years(is_hosted=home_page.detection.hosted)
    except _MayBeWanted:
        state.sampled_languages = []
        return
    state.sampled_languages = sorted({*earlier, *filter(None, sample.languages)})
    detail = f"samples from all its years are in {', '.join(state.sampled_languages)}"
    raise VisitEnded(BlogState.OTHER_LANGUAGE, None, detail)


class _LanguageSample:
    """Reads posts of one blog within the budget. Its methods raise `_MayBeWanted`."""

    def __init__(self, visit: Visit) -> None:
        self.languages: list[str | None] = []  # of each post that was read
        self._visit = visit
        self._limit = visit.requests + MAX_SAMPLE_REQUESTS
        self._wanted = set(map(normalise_language, visit.settings.lang))
        self._feed = with_query(visit.blog.url, "feed=rss2")
        self._last_address = ""  # of a feed, after its redirects

    def is_wanted(self, language: str | None) -> bool:
        return language is not None and normalise_language(language) in self._wanted

    async def check_home_page(self) -> None:
        """Spare most wanted blogs any further request. The archive has this page already."""
        before = self._visit.requests
        home = await self._visit.ask(self._visit.blog.url)
        self._limit += self._visit.requests - before
        markup = decode(home.body, home.content_type) if is_page(home) else ""
        if self.is_wanted(language_of_markup(markup)):
            raise _MayBeWanted

    async def take_newest(self) -> dict[str, int] | None:
        """Read the first page of the feed, as `_read_feed` does."""
        newest = await self._read_feed(self._feed)
        if newest:
            self._feed = self._last_address
        return newest

    async def take_all_years(self, *, is_hosted: bool) -> None:
        if not await self._take_from_feeds():
            await self._take_from_sitemap(is_hosted)
        if 2 * self.languages.count(None) >= len(self.languages):
            raise _MayBeWanted

    @property
    def _requests_left(self) -> int:
        return self._limit - self._visit.requests

    def _note(self, language: str | None) -> None:
        if self.is_wanted(language):
            raise _MayBeWanted
        self.languages.append(language)

    async def _take_from_feeds(self) -> bool:
        """Read the newest and the oldest posts, and the end of each year. False if that fails."""
        newest = await self.take_newest()
        oldest = newest and await self._read_feed(with_query(self._feed, "order=ASC"))
        if not (newest and oldest):
            return False
        if list(oldest) == list(newest):  # the blog ignores the order, unless this is its only post
            return len(newest) == 1 and await self._is_end(with_query(self._feed, "paged=2"))
        if oldest.keys() & newest.keys():  # so these are all its posts
            return True
        # The newest posts are the end of their year, and the oldest may include that of theirs.
        years = range(max(oldest.values()), min(newest.values()))
        return await self._take_years(_spread(years, self._requests_left - 1), years.stop)

    async def _take_years(self, years: Sequence[int], last_year: int) -> bool:
        """Read the last posts of each year, and with what is left of the budget the first."""
        address = with_query(self._feed, "year={}")
        busy_years = [last_year]
        for year in years:
            posts = await self._read_feed(address.replace("{}", str(year)))
            if posts is None or (posts and year not in posts.values()):
                return False
            before, found, after = self._last_address.rpartition(f"/{year}/")
            if found:  # WordPress has redirected to /2012/feed/, which the other years are spared
                address = before + "/{}/" + after
            if len(posts) >= _FEED_LENGTH:
                busy_years.append(year)
        # The oldest posts were the beginning of the first year.
        later_years = sorted(year for year in busy_years if years and year > years[0])
        for year in _spread(later_years, self._requests_left):
            await self._read_feed(with_query(address.replace("{}", str(year)), "order=ASC"))
        return True

    async def _is_end(self, url: str) -> bool:
        return await self._read_feed(url) == {}

    async def _read_feed(self, url: str) -> dict[str, int] | None:
        """Note the languages in one page of a feed. Returns the year of each of its posts.

        None means that no usable feed came.
        """
        if self._requests_left <= 0:
            return None
        answer = await self._visit.ask(url, optional=True)
        self._last_address = answer.url
        if not is_page(answer):
            return {} if is_absent(answer) else None
        entries = read_feed(answer.body)
        if entries is None:
            return None
        for markup in entry_markups(answer.body):
            self._note(language_of_markup(markup))
        years = {entry.url: entry.published.year for entry in entries if entry.published}
        return years if len(years) == len(entries) else None

    async def _take_from_sitemap(self, is_hosted: bool) -> None:
        """Read the pages of single posts, spread over the years and within them."""
        visit = self._visit
        sitemap = await read_sitemaps(visit, guesses=2)
        is_whole = sitemap.whole or (is_hosted and 0 < len(sitemap.posts) < WPCOM_SITEMAP_SIZE)
        if not (is_whole and sitemap.all_files_read) or self._requests_left < _LEAST_PAGES:
            raise _MayBeWanted
        allowed = {
            url: lastmod
            for url, lastmod in sitemap.posts.items()
            if belongs_to(url, visit.blog.url) and not is_reserved(url, visit.tdm_rules)
        }
        for url in _spread_over_years(allowed, self._requests_left):
            if self._requests_left <= 0:  # redirects have taken the rest
                raise _MayBeWanted
            answer = await visit.ask(url, optional=True)
            if is_page(answer):
                post = extract_document(parse_page(answer), answer.url)
                self._note(None if post.drop else with_languages(post).language)
            elif not is_absent(answer):
                raise _MayBeWanted


def _spread_over_years(lastmods: dict[str, str], most: int) -> list[str]:
    """At most so many of a sitemap's URLs, with an equal share for each year.

    A post's year is that of its permalink or else of its last change, if either has one.
    """
    by_year = defaultdict(list)
    for url, lastmod in lastmods.items():
        found = _YEAR_IN_PERMALINK.search("/".join(("", *split(url).segments, "")))
        by_year[found[1] if found else lastmod[:4]].append(url)
    years = _spread(sorted(by_year), most)
    share = most // len(years) if years else 0
    return [url for year in years for url in _spread(by_year[year], share)]


def _spread(items: Sequence[T], most: int) -> list[T]:
    """At most so many of the items at even distances, with the first and the last."""
    if len(items) <= most:
        return list(items)
    step = (len(items) - 1) / max(most - 1, 1)
    return [items[round(place * step)] for place in range(most)]
