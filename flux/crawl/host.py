"""All the work on one host, one request after the other: from seeds to blogs to their posts."""

import logging
from collections import Counter
from typing import NamedTuple

from detect.address import split
from detect.offline import read_url
from detect.urls import belongs_to, blog_key, host_key, url_key
from flux.corpus.filing import file_capture
from flux.corpus.shard import Shard
from flux.corpus.state import LED_SOMEWHERE, MOST_HOPS, Blog, BlogState, Seed, Skip
from flux.crawl.archives import archived_captures
from flux.crawl.blog import FATAL, visit_blog
from flux.crawl.journal import Budget, ShardJournal
from flux.crawl.memory import Memory
from flux.crawl.probe import probe
from flux.crawl.visit import describe_miss
from flux.net.client import Client
from flux.net.failure import Failure, Reason
from flux.settings import Settings

log = logging.getLogger(__name__)

MOST_MISSES = 5  # seeds in one folder of a host that are asked for before it is given up

_SUCCESS = set(LED_SOMEWHERE)
# An archive is no way around a blog that is there and says no.
_REFUSALS = {Reason.ROBOTS, Reason.CHALLENGE, Reason.CRAWL_DELAY, Reason.RATE_LIMITED, "removed"}
_OF_THE_WHOLE_ORIGIN = {
    Reason.DNS, Reason.PRIVATE_ADDRESS, Reason.CERTIFICATE, Reason.HOST_DOWN, Reason.CHALLENGE,
    Reason.ROBOTS_UNREACHABLE, Reason.RATE_LIMITED,
}  # fmt: skip
_STOCK_FOLDERS = {"index.php", "category", "tag", "author", "page", "feed", "wp-content", "wp-json"}


class Outcome(NamedTuple):
    kind: str
    detail: str | None = None


class Host:
    def __init__(
        self, name: str, shard: Shard, client: Client, settings: Settings, budget: Budget
    ) -> None:
        self._name, self._shard, self._client, self._settings = name, shard, client, settings
        self._journal = ShardJournal(shard, budget)
        self._session = client.session(self._journal)
        self._claims: dict[str, set[str]] = {}  # blog: the URL keys and folders that are its own
        self._misses: Counter[tuple[str, ...]] = Counter()
        self._given_up: dict[tuple[str, ...], Outcome] = {}
        self._from_archives: set[str] = set()
        self._warned: set[str] = set()

    async def crawl(self, *, seeds: bool = True) -> None:
        async with self._session:
            for blog in self._shard.state.blogs(self._name):
                if blog.state == BlogState.WAITING:
                    await self._visit(blog)
            while seeds and (batch := self._shard.state.waiting_seeds(self._name, 500)):
                for seed in batch:
                    await self._take_up(seed)

    async def _visit(self, blog: Blog) -> None:
        await visit_blog(blog, self._shard, self._session, self._journal, self._settings)
        self._claims.pop(blog.key, None)

    async def _take_up(self, seed: Seed) -> None:
        try:
            outcome = await self._settle(seed)
        except FATAL:
            raise
        except Exception as error:
            log.exception("%s: a fault in flux", seed.url)
            outcome = Outcome("error", repr(error))
        self._shard.state.settle_seed(seed.url, *outcome)
        if outcome.kind not in _SUCCESS | self._warned and not seed.depth:
            log.warning("%s: %s: %s", seed.url, outcome.kind.replace("_", " "), outcome.detail)
            self._warned.add(outcome.kind)
        blog = self._shard.state.blog(outcome.detail or "") if outcome.kind == "blog" else None
        if blog and blog.state == BlogState.WAITING:
            await self._visit(blog)

    async def _settle(self, seed: Seed) -> Outcome:
        if known := self._known(seed.url):
            return known
        outcomes = []
        for origin in self._settings.origins:
            outcome = await (self._live(seed) if origin == "live" else self._archived(seed, origin))
            if outcome.kind in _SUCCESS | _REFUSALS:
                return outcome
            outcomes.append(outcome)
        details = (outcome.detail or outcome.kind for outcome in outcomes)
        telling = next((o for o in outcomes if o.kind == "archive_error"), outcomes[0])
        return Outcome(telling.kind, "; ".join(details))

    def _known(self, url: str) -> Outcome | None:
        """Settle a seed without a request if it is plainly part of a blog that has been visited.

        Lying below a blog's base is not enough: the folder might be another blog.
        """
        around = (b for b in self._shard.state.blogs(self._name) if belongs_to(url, b.url))
        if not (blog := max(around, key=lambda blog: len(blog.key), default=None)):
            return None
        if blog.state == BlogState.REMOVED:
            return Outcome("removed", f"{blog.url} was removed from this corpus")
        if not (blog.first_visit or blog.key in self._from_archives):
            return None
        folder = _folder(url, blog.url)
        stock = not folder or folder.isdigit() or folder in _STOCK_FOLDERS
        if stock or not self._claims_of(blog).isdisjoint({url_key(url), folder}):
            return Outcome("alias", blog.url)
        return None

    def _claims_of(self, blog: Blog) -> set[str]:
        if blog.key not in self._claims:
            memory = Memory.load(self._shard.state.memory(blog.key))
            urls = [*memory.links.values(), *(note.url for note in memory.pages.values())]
            self._claims[blog.key] = {*map(url_key, urls), *(_folder(u, blog.url) for u in urls)}
        return self._claims[blog.key]

    async def _live(self, seed: Seed) -> Outcome:
        address = split(seed.url)
        origin, folder = (address.origin,), (address.origin, *address.segments[:-1][:1])
        if earlier := self._given_up.get(origin) or self._given_up.get(folder):
            return earlier
        outcome = await self._detect(seed)
        self._misses[folder] += outcome.kind not in _SUCCESS
        if outcome.kind in _OF_THE_WHOLE_ORIGIN:
            self._given_up[origin] = outcome
        elif self._misses[folder] >= MOST_MISSES and len(folder) > 1:
            self._given_up[folder] = outcome._replace(detail="like the other URLs in its folder")
        return outcome

    async def _detect(self, seed: Seed) -> Outcome:
        """Another host is left to its shard's owner, so that only one process ever talks to it."""

        def stays(url: str) -> bool:
            return host_key(url) == self._name

        self._journal.turn_to(None, seed.since)
        page = await self._session.fetch(seed.url, follow=stays)
        if isinstance(page, Failure):
            return Outcome(page.reason, page.detail)
        verdict = await probe(self._session, seed.url, follow=stays, first=page)
        if isinstance(verdict, Failure):
            return Outcome(verdict.reason, verdict.detail)
        if verdict.claimed and not verdict.blog:
            if seed.hops >= MOST_HOPS:
                return Outcome(Reason.REDIRECT_LOOP, f"it leads through {MOST_HOPS} hosts")
            return Outcome("moved", verdict.claimed)
        if verdict.claimed and seed.hops < MOST_HOPS:
            return Outcome("mirror", verdict.claimed)
        if verdict.blog:
            return self._confirm(verdict.blog, seed)
        if page.status == 200:
            return Outcome("not_wordpress", "no trace of WordPress in its page, login or feed")
        return Outcome(*describe_miss(page))

    def _confirm(self, base: str, seed: Seed) -> Outcome:
        blog = self._shard.state.blog(base) or Blog(url=base, depth=seed.depth)
        if blog.first_visit or blog.state == BlogState.REMOVED:
            return Outcome("alias", blog.url)
        blog.url, blog.state, blog.since = base, BlogState.WAITING, seed.since
        self._shard.state.save_blog(blog)
        return Outcome("blog", base)

    async def _archived(self, seed: Seed, origin: str) -> Outcome:
        """The seed stands in for the blog's base URL until a page says what that is."""
        hint = read_url(seed.url)
        waiting = [hint.base if hint and hint.base else seed.url.partition("?")[0]]
        found: dict[str, Blog] = {}
        errors: list[Skip] = []
        asked: set[str] = set()
        while waiting:
            asked.add(blog_key(base := waiting.pop()))
            await self._read_archive(base, origin, seed, found, errors)
            waiting = [blog.url for key, blog in found.items() if key not in asked][:1]
            waiting = [url for url in waiting if belongs_to(base, url)]
        self._shard.state.replace_skips(seed.url, origin, errors)
        if errors and (not found or any(skip.reason == "archive_error" for skip in errors)):
            return Outcome("archive_error", f"{origin}: {errors[0].detail}")
        self._from_archives.update(found)
        if not found:
            return Outcome("not_archived", f"{origin} has no WordPress page of it")
        return Outcome("blog", next(iter(found.values())).url)

    async def _read_archive(
        self, base: str, origin: str, seed: Seed, found: dict[str, Blog], errors: list[Skip]
    ) -> None:
        def have(url: str) -> bool:
            return (entry := self._shard.archive.latest(url)) is not None and entry.status == 200

        found |= {
            b.key: b
            for b in self._shard.state.blogs(self._name)
            if b.route == origin and belongs_to(base, b.url)
        }
        async with self._client.session() as session:
            async for capture in archived_captures(
                session, origin, base, self._settings, have=have
            ):
                if isinstance(capture, Failure):
                    reason = (
                        "archive_error"
                        if capture.transient or capture.url == base
                        else capture.reason
                    )
                    errors.append(Skip(capture.url, reason, str(capture)))
                elif isinstance(
                    filed := file_capture(self._shard, capture, origin, seed.depth), Blog
                ):
                    found[filed.key] = filed


def _folder(url: str, blog: str) -> str:
    """The first step of the path below the blog's base."""
    return "".join(split(url).segments[len(split(blog).segments) :][:1])
