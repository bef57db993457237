"""Taking the blog that a seed leads to from a web archive."""

from detect.offline import read_url
from detect.urls import belongs_to, host_key
from flux.crawl.archived.blog_pages import archived_captures
from flux.net.client import Client
from flux.responses.failure import Failure
from flux.settings import Settings
from flux.store.filing import file_capture
from flux.store.shard import Shard
from flux.store.state import Blog, Seed, SeedOutcome, Skip


class ArchivedSeeds:
    def __init__(self, shard: Shard, client: Client, settings: Settings) -> None:
        self._shard, self._client, self._settings = shard, client, settings
        self.read: set[str] = set()  # the keys of the blogs that this run has read whole

    async def settle(self, seed: Seed, origin: str) -> SeedOutcome:
        """The seed stands in for the blog's base URL until a page says what that is."""
        hint = read_url(seed.url)
        guess = hint.base if hint and hint.base else seed.url.partition("?")[0]
        skips = await self._copy(guess, seed, origin)
        blog = self._blog_for(guess)
        if blog and not belongs_to(blog.url, guess):
            skips += await self._copy(blog.url, seed, origin)
        self._shard.state.replace_skips(seed.url, origin, skips)

        if errors := [skip.detail for skip in skips if skip.reason == "archive_error"]:
            return SeedOutcome("archive_error", f"{origin}: {errors[0]}")
        if not blog:
            return SeedOutcome("not_archived", f"{origin} has no WordPress page of it")
        self.read.add(blog.key)
        return SeedOutcome("blog", blog.url)

    def _blog_for(self, url: str) -> Blog | None:
        """The archived blog that `url` is part of, or else one below it."""
        blogs = [blog for blog in self._shard.state.blogs(host_key(url)) if not blog.first_visit]
        around = (blog for blog in blogs if belongs_to(url, blog.url))
        below = (blog for blog in blogs if belongs_to(blog.url, url))
        return max(around, key=lambda blog: len(blog.key), default=None) or next(below, None)

    def _has(self, url: str) -> bool:
        """Whether an earlier run has copied this page. A parked domain's own does not count."""
        entry = self._shard.captures.latest(url, filed=True)
        return entry is not None and entry.status == 200

    async def _copy(self, base: str, seed: Seed, origin: str) -> list[Skip]:
        skips = []
        async with self._client.session() as session:
            async for found in archived_captures(session, origin, base, self._settings, self._has):
                if isinstance(found, Failure):
                    of_the_archive = found.transient or found.url == base
                    reason = "archive_error" if of_the_archive else found.reason
                    skips.append(Skip(found.url, reason, str(found)))
                elif isinstance(why := file_capture(self._shard, found, origin, seed.depth), str):
                    skips.append(Skip(found.url, why))
        return skips
