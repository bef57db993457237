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
    """Resolves one host's seeds by copying their blogs from web archives into the shard."""

    def __init__(self, shard: Shard, client: Client, settings: Settings) -> None:
        self._shard, self._client, self._settings = shard, client, settings
        self.copied_blogs: set[str] = set()  # the keys of those copied without error in this run

    async def resolve(self, seed: Seed, origin: str) -> SeedOutcome:
        """Copy the seed's blog from the archive that `origin` names.

        The blog's base URL is guessed from the seed until an archived page states it.
        """
        hint = read_url(seed.url)
        guessed_base = hint.base if hint and hint.base else seed.url.partition("?")[0]
        skips = await self._copy(guessed_base, seed, origin)
        blog = self._blog_for(guessed_base)
        if blog and not belongs_to(blog.url, guessed_base):  # the blog begins above the guess
            skips += await self._copy(blog.url, seed, origin)
        self._shard.state.replace_skips(seed.url, origin, skips)

        errors = [skip.detail for skip in skips if skip.reason == "archive_error"]
        if errors:
            return SeedOutcome("archive_error", f"{origin}: {errors[0]}")
        if not blog:
            return SeedOutcome("not_archived", f"{origin} has no WordPress page of it")
        self.copied_blogs.add(blog.key)
        return SeedOutcome("blog", blog.url)

    def _blog_for(self, url: str) -> Blog | None:
        """The archived blog that `url` is part of, or else one below it."""
        state = self._shard.state
        below = (blog for blog in state.blogs(host_key(url)) if belongs_to(blog.url, url))
        candidates = [*state.blogs_around(url), *below]
        return next((blog for blog in candidates if not blog.first_visit), None)

    def _is_copied(self, url: str) -> bool:
        """Whether an earlier run has copied this page. A parked domain's own does not count."""
        entry = self._shard.captures.latest(url, filed=True)
        return entry is not None and entry.status == 200

    async def _copy(self, base: str, seed: Seed, origin: str) -> list[Skip]:
        """Copy the archive's pages below `base` into the shard. Returns those that were skipped."""
        skips = []
        async with self._client.session() as session:
            captures = archived_captures(session, origin, base, self._settings, self._is_copied)
            async for found in captures:
                if isinstance(found, Failure):
                    is_archive_error = found.transient or found.url == base
                    reason = "archive_error" if is_archive_error else found.reason
                    skips.append(Skip(found.url, reason, str(found)))
                    continue
                filed = file_capture(self._shard, found, origin, seed.depth)
                if isinstance(filed, str):  # the reason why it was not stored
                    skips.append(Skip(found.url, filed))
        return skips
