"""Whether one host has a living WordPress blog in a wanted language, in three requests.

As a rule two are enough: robots.txt, and the feed, which shows the software and the newest posts.
"""

from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import urlsplit

from detect.address import host_key, split
from detect.clues import in_headers
from detect.response import examine
from extract.lists.syndication import read_feed
from extract.markup.decode import decode
from flux.net.client import Client
from flux.net.session import Session
from flux.probe.languages import entry_markups, language_of_markup
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.robots import Robots
from flux.responses.status import is_unknown_blog, redirect_target

MOST_REQUESTS = 3


class HostOutcome(StrEnum):
    """What became of a candidate, in the words of the sampling method."""

    FOUND = "qualified"
    OTHER_LANGUAGE_IN_INDEX = "in another language by the index"
    SPAM = "spam or adult by their name"
    OTHER_LANGUAGE = "in another language"
    NO_TEXT = "without a post whose language can be told"
    NOT_WORDPRESS = "not WordPress"
    GONE = "deleted or private"
    MOVED = "moved to another host"
    REFUSED = "closed to flux"
    UNREACHABLE = "without an answer"
    PRIVATE_ADDRESS = "at a private address"
    UNDECIDED = "undecided after three requests"


class CheckedHost(NamedTuple):
    outcome: HostOutcome
    blog: str | None = None  # the base URL, if it qualifies
    last_post: str | None = None  # the day, if the blog has a feed


_OUTCOME_OF_FAILURE = {
    Reason.ROBOTS: HostOutcome.REFUSED,
    Reason.CRAWL_DELAY: HostOutcome.REFUSED,
    Reason.BLOCKED: HostOutcome.REFUSED,
    Reason.CHALLENGE: HostOutcome.REFUSED,
    Reason.RATE_LIMITED: HostOutcome.REFUSED,
    Reason.PRIVATE_ADDRESS: HostOutcome.PRIVATE_ADDRESS,
}


class _BudgetSpent(Exception):
    """The host has had its requests."""


class _NoHttps(Exception):
    """The first request by https got no response."""


class _RequestBudget:
    """A session's journal that counts every response, also redirects, retries and robots.txt."""

    def __init__(self) -> None:
        self.responses: list[Capture] = []
        self.limit = MOST_REQUESTS
        self.can_fall_back = False  # to http, which is then quicker than trying https again
        self._unanswered: str | None = None

    def recall(self, method: str, url: str) -> Capture | None:
        return next((each for each in reversed(self.responses) if each.url == url), None)

    def before_request(self, url: str) -> None:
        if len(self.responses) >= self.limit:
            raise _BudgetSpent
        if self.can_fall_back and url == self._unanswered and not self.responses:
            raise _NoHttps
        self._unanswered = url

    def record(self, capture: Capture) -> None:
        self.responses.append(capture)


async def check_host(client: Client, url: str, languages: Collection[str]) -> CheckedHost:
    """Check the host of `url`, which is where a blog would begin. Raises `Paused`."""
    budget = _RequestBudget()
    async with client.session(budget) as session:
        check = _HostCheck(session, budget, host_key(url), languages)
        try:
            return await check.run(url)
        except _BudgetSpent:
            return CheckedHost(check.outcome_so_far())


class _HostCheck:
    def __init__(
        self, session: Session, budget: _RequestBudget, host: str, languages: Collection[str]
    ) -> None:
        self._session = session
        self._budget = budget
        self._host = host
        self._languages = languages
        self._outcome = HostOutcome.UNDECIDED

    async def run(self, url: str) -> CheckedHost:
        base = await self._reach(url)
        if isinstance(base, Failure):
            return CheckedHost(_OUTCOME_OF_FAILURE.get(base.reason, HostOutcome.UNREACHABLE))
        waiting = [f"{base}feed/", f"{base}?feed=rss2", base]
        while waiting:
            answer = await self._session.fetch(waiting.pop(0), follow=self._stays_on_host)
            if isinstance(answer, Failure):
                self._outcome = _OUTCOME_OF_FAILURE.get(answer.reason, HostOutcome.UNREACHABLE)
                if answer.reason != Reason.ROBOTS:
                    break
            elif answer.status == 200:
                return self._judge(answer)
            else:
                self._outcome = _outcome_of_status(answer)
                if waiting:
                    waiting = _worth_trying(answer, base, waiting)
        return CheckedHost(self._outcome)

    def outcome_so_far(self) -> HostOutcome:
        if self._outcome != HostOutcome.UNDECIDED:
            return self._outcome
        last = self._budget.responses[-1]
        if host_key(redirect_target(last) or last.url) != self._host:
            return HostOutcome.MOVED
        return HostOutcome.UNREACHABLE if last.status >= 500 else HostOutcome.UNDECIDED

    async def _reach(self, url: str) -> str | Failure:
        """`url` with the scheme and the spelling of the host that robots.txt shows."""
        for base, is_last in _by_https_first(url):
            self._budget.can_fall_back = not is_last
            try:
                robots = await self._session.robots(base)
            except _NoHttps:
                continue
            if self._budget.responses or is_last:
                break
        if isinstance(robots, Failure):
            return robots
        base = self._as_last_served(base)
        other = self._other_spelling(base, robots)
        if other and not isinstance(await self._session.robots(other), Failure):
            return self._as_last_served(other)
        return base

    def _as_last_served(self, base: str) -> str:
        served = self._budget.responses[-1].url if self._budget.responses else base
        if host_key(served) != self._host:
            return base
        return base.replace(split(base).origin, split(served).origin, 1)

    def _other_spelling(self, base: str, robots: Robots) -> str | None:
        """`base` with or without www, if the answer for robots.txt calls the site so.

        WordPress names its sitemap there, or its API in a header. That spares the redirect.
        """
        if len(self._budget.responses) != 1:
            return None
        [answer] = self._budget.responses
        named = (*robots.sitemaps, *(clue.url for clue in in_headers(answer.url, answer.headers)))
        urls = (url for url in named if url and host_key(url) == self._host)
        names, own = {urlsplit(url).netloc for url in urls}, urlsplit(base).netloc
        return base.replace(own, min(names), 1) if names and own not in names else None

    def _stays_on_host(self, target: str) -> bool:
        """WordPress leads from example.org to www.example.org, but not for robots.txt.

        Where nothing has told so before, a fourth request is granted. The other name's robots.txt
        must be obeyed, and to give such hosts up would bias the sample.
        """
        if host_key(target) != self._host or is_unknown_blog(target) or _is_login(target):
            return False
        if split(target).origin != split(self._budget.responses[-1].url).origin:
            self._budget.limit = MOST_REQUESTS + 1
        return True

    def _judge(self, answer: Capture) -> CheckedHost:
        verdict = examine(answer.url, answer.status, answer.headers, answer.body)
        if verdict.wordpress != "yes":
            return CheckedHost(HostOutcome.NOT_WORDPRESS)
        entries = read_feed(answer.body)
        is_page = entries is None
        texts = (
            [decode(answer.body, answer.content_type)] if is_page else entry_markups(answer.body)
        )
        known = list(filter(None, map(language_of_markup, texts)))
        if not known:
            return CheckedHost(HostOutcome.NO_TEXT)
        if 2 * sum(1 for language in known if language in self._languages) < len(known):
            return CheckedHost(HostOutcome.OTHER_LANGUAGE)
        days = [entry.published.date().isoformat() for entry in entries or () if entry.published]
        return CheckedHost(HostOutcome.FOUND, verdict.blog, max(days, default=None))


def _by_https_first(url: str) -> Iterator[tuple[str, bool]]:
    """The URLs to try, and whether each is the last. By http, most hosts only redirect."""
    rest = url.partition("://")[2]
    if ":" in host_key(url):  # a port speaks one scheme
        yield url, True
    else:
        yield f"https://{rest}", False
        yield f"http://{rest}", True


def _is_login(url: str) -> bool:
    return any(name in ("wp-login.php", "log-in") for name in split(url).segments)


def _outcome_of_status(answer: Capture) -> HostOutcome:
    if target := redirect_target(answer):
        is_gone = is_unknown_blog(target) or _is_login(target)
        return HostOutcome.GONE if is_gone else HostOutcome.MOVED
    if answer.status in (401, 410):
        return HostOutcome.GONE
    if answer.status == 403:
        return HostOutcome.REFUSED
    return HostOutcome.UNREACHABLE if answer.status >= 500 else HostOutcome.NOT_WORDPRESS


def _worth_trying(answer: Capture, base: str, waiting: list[str]) -> list[str]:
    """The URLs that may yet show a blog, after a feed's URL gave this answer in place of a feed."""
    if _outcome_of_status(answer) == HostOutcome.GONE:
        return []
    if answer.status != 404:  # only the feed may be closed, or kept by a service for feeds
        return [base]
    blog = examine(answer.url, answer.status, answer.headers, answer.body).blog
    if blog is None:  # without pretty permalinks, WordPress never sees a request for /feed/
        return waiting
    return [base] if split(blog).segments == split(base).segments else [f"{blog}feed/"]
