"""All the work on one host, one request after the other: from seeds to blogs to their posts."""

import logging
from contextlib import suppress

from detect.address import split
from detect.response import examine
from detect.urls import blog_key
from flux.crawl.api.shared_api import SharedApi
from flux.crawl.archived.archived_seeds import ArchivedSeeds
from flux.crawl.blog_download import FATAL, visit_blog
from flux.crawl.crawl_state import CrawlState
from flux.crawl.journal import Budget, ShardJournal
from flux.crawl.live_seeds import LiveSeeds
from flux.net.client import Client
from flux.responses.failure import Reason
from flux.settings import Settings
from flux.store.shard import Shard
from flux.store.state import LED_SOMEWHERE, Blog, BlogState, Seed, SeedOutcome
from flux.warc.reader import DamagedRecord

log = logging.getLogger(__name__)

# An archive is no way around a blog that is there and says no.
_FINAL_OUTCOMES = {
    *LED_SOMEWHERE,
    Reason.ROBOTS,
    Reason.BLOCKED,
    Reason.CHALLENGE,
    Reason.CRAWL_DELAY,
    Reason.RATE_LIMITED,
}
# WordPress itself uses these below every blog, so they are never another blog's base.
_STOCK_FOLDERS = {"index.php", "category", "tag", "author", "page", "feed", "wp-content", "wp-json"}


class Host:
    """One host's seeds and blogs. They share a session, which keeps the delay between requests."""

    def __init__(
        self,
        name: str,
        shard: Shard,
        client: Client,
        settings: Settings,
        budget: Budget,
        shared_api: SharedApi,
    ) -> None:
        self._name, self._shard, self._settings = name, shard, settings
        self._shared_api = shared_api
        self._journal = ShardJournal(shard, budget)
        self._session = client.session(self._journal)
        self._live = LiveSeeds(name, shard.state, self._session, self._journal)
        self._archived = ArchivedSeeds(shard, client, settings)
        self._folders: dict[str, dict[str, str | None]] = {}  # caches `_known_folders`, by blog key
        # Successes need no warning, and each kind of failure gets one for the whole host.
        self._silent_outcomes = set(LED_SOMEWHERE)

    async def crawl(self, *, seeds: bool = True) -> None:
        """Visit the waiting blogs; with `seeds`, also those that the waiting seeds lead to."""
        async with self._session:
            for blog in self._shard.state.blogs(self._name):
                await self._visit_if_waiting(blog)
            if not seeds:
                return
            while batch := self._shard.state.waiting_seeds(self._name, 100):
                for seed in batch:
                    await self._handle_seed(seed)

    async def _visit_if_waiting(self, blog: Blog | None) -> None:
        if blog and blog.state == BlogState.WAITING:
            await visit_blog(
                blog, self._shard, self._session, self._journal, self._settings, self._shared_api
            )

    async def _handle_seed(self, seed: Seed) -> None:
        """Store the seed's outcome, and visit its blog if that is new."""
        try:
            outcome = self._outcome_if_known(seed.url) or await self._resolve(seed)
        except FATAL:
            raise
        except Exception as error:
            log.exception("%s: a fault in flux", seed.url)
            outcome = SeedOutcome("error", repr(error))
        self._shard.state.settle_seed(seed.url, outcome)
        if outcome.kind not in self._silent_outcomes and not seed.depth:
            log.warning("%s: %s: %s", seed.url, outcome.kind.replace("_", " "), outcome.detail)
            self._silent_outcomes.add(outcome.kind)
        if outcome.kind == "blog":
            await self._visit_if_waiting(self._shard.state.blog(outcome.detail))

    async def _resolve(self, seed: Seed) -> SeedOutcome:
        """Look for the seed's blog in each origin of `--from`, until one gives a final answer."""
        outcomes = []
        for origin in self._settings.origins:
            if origin == "live":
                outcome = await self._live.resolve(seed)
            else:
                outcome = await self._archived.resolve(seed, origin)
            if outcome.kind in _FINAL_OUTCOMES:
                return outcome
            outcomes.append(outcome)
        # An archive that failed may still hold the blog, which matters more than any other miss.
        archive_errors = (outcome for outcome in outcomes if outcome.kind == "archive_error")
        reported = next(archive_errors, outcomes[0])
        return SeedOutcome(reported.kind, "; ".join(outcome.detail for outcome in outcomes))

    def _outcome_if_known(self, url: str) -> SeedOutcome | None:
        """The outcome of a seed that is plainly part of a known blog, and so needs no request.

        Lying below a blog's base is not enough: the folder might be another blog.
        """
        blog = next(iter(self._shard.state.blogs_around(url)), None)
        if not blog:
            return None
        if blog.state == BlogState.REMOVED:
            return SeedOutcome("removed", f"{blog.url} was removed from this corpus")
        if not (blog.first_visit or blog.key in self._archived.copied_blogs):
            return None
        folder = _first_folder(url, blog.url)
        is_stock = not folder or folder.isdigit() or folder in _STOCK_FOLDERS
        return (
            SeedOutcome("alias", blog.url) if is_stock or self._owns_folder(blog, folder) else None
        )

    def _owns_folder(self, blog: Blog, folder: str) -> bool:
        """Whether a post of the blog lies in the folder. A merely linked page is no proof."""
        folders = self._known_folders(blog)
        if folder not in folders:
            return False
        page_url = folders[folder]
        if not page_url:
            return True
        with suppress(DamagedRecord):
            page = self._shard.captures.page_at(page_url)
            if page:
                named_blog = examine(page.url, page.status, page.headers, page.body).blog
                return blog_key(named_blog or blog.url) == blog.key
        return False

    def _known_folders(self, blog: Blog) -> dict[str, str | None]:
        """The folders met in the blog's visits, each with a page that can tell whose it is.

        A folder has None if the blog's own API lists a post there, which is proof enough.
        """
        if blog.key not in self._folders:
            state = CrawlState.load(self._shard.state.crawl_state(blog.key))
            unproven = {
                _first_folder(note.url, blog.url): note.url for note in state.pages.values()
            }
            proven = dict.fromkeys(_first_folder(link, blog.url) for link in state.links.values())
            self._folders[blog.key] = unproven | proven
        return self._folders[blog.key]


def _first_folder(url: str, blog: str) -> str:
    """The first segment of the URL's path below the blog's base; empty for the base itself."""
    below_base = split(url).segments[len(split(blog).segments) :]
    return below_base[0] if below_base else ""
