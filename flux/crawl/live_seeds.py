"""Asking a host whether its seeds lead to blogs."""

from collections import Counter
from functools import partial

from detect.address import split
from detect.urls import host_key
from flux.crawl.journal import ShardJournal
from flux.crawl.visit import describe_miss
from flux.net.refusals import is_from_wordpress_com
from flux.net.session import Session
from flux.probe.inquiry import by_either_scheme, probe
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.status import is_unknown_blog, redirect_target
from flux.store.state import LED_SOMEWHERE, MOST_HOPS, Blog, BlogState, Seed, SeedOutcome, State

MOST_MISSES = 5  # seeds in one folder of a host that are asked for before it is given up

_OF_THE_WHOLE_ORIGIN = {
    Reason.DNS, Reason.PRIVATE_ADDRESS, Reason.CERTIFICATE, Reason.HOST_DOWN, Reason.CHALLENGE,
    Reason.ROBOTS_UNREACHABLE, Reason.RATE_LIMITED,
}  # fmt: skip


class LiveSeeds:
    def __init__(self, host: str, state: State, session: Session, journal: ShardJournal) -> None:
        self._host, self._state, self._session, self._journal = host, state, session, journal
        self._misses: Counter[tuple[str, ...]] = Counter()
        self._given_up: dict[tuple[str, ...], SeedOutcome] = {}

    async def settle(self, seed: Seed) -> SeedOutcome:
        """A new blog is left waiting for its visit."""
        address = split(seed.url)
        origin, folder = (address.origin,), (address.origin, *address.segments[:-1][:1])
        if earlier := self._given_up.get(origin) or self._given_up.get(folder):
            return earlier
        outcome = await self._detect(seed)
        self._misses[folder] += outcome.kind not in LED_SOMEWHERE
        if outcome.kind in _OF_THE_WHOLE_ORIGIN:
            self._given_up[origin] = outcome
        elif self._misses[folder] >= MOST_MISSES and folder != origin:
            self._given_up[folder] = SeedOutcome(outcome.kind, "like the other URLs in its folder")
        return outcome

    def _stays(self, url: str) -> bool:
        """Another host is left to its shard's owner, so that only one process ever talks to it."""
        return host_key(url) == self._host and not is_unknown_blog(url)

    async def _detect(self, seed: Seed) -> SeedOutcome:
        self._journal.turn_to(None, seed.since)
        page = await by_either_scheme(seed.url, partial(self._session.fetch, follow=self._stays))
        if isinstance(page, Failure):
            return SeedOutcome(*describe_miss(page))
        if is_unknown_blog(redirect_target(page) or ""):
            return SeedOutcome("gone", "its platform has no blog of this name")
        verdict = await probe(self._session, seed.url, follow=self._stays, first=page)
        if isinstance(verdict, Failure):
            return SeedOutcome(*describe_miss(verdict))
        if verdict.blog and page.status != 200 and await self._is_deleted(verdict.blog):
            return SeedOutcome("gone", "the blog has been deleted")
        if verdict.claimed and seed.hops < MOST_HOPS:
            return SeedOutcome("mirror" if verdict.blog else "moved", verdict.claimed)
        if verdict.blog:
            return self._confirm(verdict.blog, seed)
        if verdict.claimed:
            return SeedOutcome(Reason.REDIRECT_LOOP, f"it leads through {MOST_HOPS} hosts")
        if page.status == 200:
            return SeedOutcome("not_wordpress", "no trace of WordPress in its page, login or feed")
        return SeedOutcome(*describe_miss(page))

    async def _is_deleted(self, base: str) -> bool:
        """WordPress.com answers for a deleted blog with its usual headers."""
        home = await self._session.fetch(base, follow=self._stays) if self._stays(base) else None
        if not isinstance(home, Capture):
            return False
        return home.status == 410 or (home.status == 404 and is_from_wordpress_com(home))

    def _confirm(self, base: str, seed: Seed) -> SeedOutcome:
        blog = self._state.blog(base) or Blog(url=base, depth=seed.depth)
        if blog.first_visit or blog.state == BlogState.REMOVED:
            return SeedOutcome("alias", blog.url)
        blog.url, blog.state, blog.since = base, BlogState.WAITING, seed.since
        self._state.save_blog(blog)
        return SeedOutcome("blog", base)
