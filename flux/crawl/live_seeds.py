"""Asking a host whether its seeds lead to blogs."""

from collections import Counter
from functools import partial

from detect.address import split
from detect.urls import host_key
from flux.crawl.journal import ShardJournal
from flux.crawl.visit import describe_miss
from flux.net.refusals import is_from_wordpress_com
from flux.net.session import Session
from flux.probe.folders import ends_like_a_post, folder_key
from flux.probe.inquiry import by_either_scheme, probe
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.status import is_unknown_blog, redirect_target
from flux.store.state import LED_SOMEWHERE, MOST_HOPS, Blog, BlogState, Seed, SeedOutcome, State

MAX_MISSES = 5  # seeds in one folder of a host that are asked for before it is given up

_ORIGIN_WIDE_FAILURES = {
    Reason.DNS, Reason.PRIVATE_ADDRESS, Reason.CERTIFICATE, Reason.HOST_DOWN, Reason.CHALLENGE,
    Reason.ROBOTS_UNREACHABLE, Reason.RATE_LIMITED, Reason.BLOCKED,
}  # fmt: skip

_Folder = tuple[str, str | None]  # an origin, and a `folder_key` or None for the whole origin


class LiveSeeds:
    """Resolves one host's seeds, and gives up on origins and folders that keep failing."""

    def __init__(self, host: str, state: State, session: Session, journal: ShardJournal) -> None:
        self._host, self._state, self._session, self._journal = host, state, session, journal
        self._misses: Counter[_Folder] = Counter()
        self._fruitful: set[_Folder] = set()  # where one blog is, there may be more
        self._given_up: dict[_Folder, SeedOutcome] = {}

    async def resolve(self, seed: Seed) -> SeedOutcome:
        """Find out where a seed leads. A new blog is stored as waiting for its visit."""
        origin = split(seed.url).origin
        # At the top of a host, or with a plain name, a seed may well be a blog of its own.
        path = folder_key(seed.url) if ends_like_a_post(seed.url) else ""
        folder = (origin, path)
        earlier = self._given_up.get((origin, None)) or self._given_up.get(folder)
        if earlier:
            return earlier
        outcome = await self._detect(seed)
        if outcome.kind in LED_SOMEWHERE:
            self._fruitful.add(folder)
        elif outcome.kind in _ORIGIN_WIDE_FAILURES:
            self._given_up[origin, None] = outcome
        elif path and folder not in self._fruitful:
            self._misses[folder] += 1
            if self._misses[folder] >= MAX_MISSES:
                detail = "like the other URLs in its folder"
                self._given_up[folder] = SeedOutcome(outcome.kind, detail)
        return outcome

    def _is_on_this_host(self, url: str) -> bool:
        """Whether a redirect may be followed here.

        Another host is left to its shard's owner, so that only one process ever talks to it.
        """
        return host_key(url) == self._host and not is_unknown_blog(url)

    async def _detect(self, seed: Seed) -> SeedOutcome:
        """Request the seed, and tell from the answers whether and where there is a blog."""
        self._journal.switch_to(None, seed.since)
        page = await by_either_scheme(
            seed.url, partial(self._session.fetch, follow=self._is_on_this_host)
        )
        if isinstance(page, Failure):
            return SeedOutcome(*describe_miss(page))
        if is_unknown_blog(redirect_target(page) or ""):
            return SeedOutcome("gone", "its platform has no blog of this name")
        detection = await probe(self._session, seed.url, follow=self._is_on_this_host, first=page)
        if isinstance(detection, Failure):
            return SeedOutcome(*describe_miss(detection))
        if detection.blog and page.status != 200 and await self._is_deleted(detection.blog):
            return SeedOutcome("gone", "the blog has been deleted")
        if detection.claimed and seed.hops < MOST_HOPS:
            return SeedOutcome("mirror" if detection.blog else "moved", detection.claimed)
        if detection.blog:
            return self._register_blog(detection.blog, seed)
        if detection.claimed:
            return SeedOutcome(Reason.REDIRECT_LOOP, f"it leads through {MOST_HOPS} hosts")
        if page.status == 200:
            return SeedOutcome("not_wordpress", "no trace of WordPress in its page, login or feed")
        return SeedOutcome(*describe_miss(page))

    async def _is_deleted(self, base: str) -> bool:
        """Whether the blog at `base` has been deleted.

        Detection cannot tell, since WordPress.com answers for a deleted blog with its usual
        headers.
        """
        home = (
            await self._session.fetch(base, follow=self._is_on_this_host)
            if self._is_on_this_host(base)
            else None
        )
        if not isinstance(home, Capture):
            return False
        return home.status == 410 or (home.status == 404 and is_from_wordpress_com(home))

    def _register_blog(self, base: str, seed: Seed) -> SeedOutcome:
        """Store the blog as waiting, unless it has been visited or removed."""
        blog = self._state.blog(base) or Blog(url=base, depth=seed.depth)
        if blog.first_visit or blog.state == BlogState.REMOVED:
            return SeedOutcome("alias", blog.url)
        blog.url, blog.state, blog.since = base, BlogState.WAITING, seed.since
        self._state.save_blog(blog)
        return SeedOutcome("blog", base)
