"""All the work on one host, one request after the other: from seeds to blogs to their posts."""

import logging
from contextlib import suppress

from detect.address import split
from detect.response import examine
from detect.urls import belongs_to, blog_key
from flux.crawl.archived.archived_seeds import ArchivedSeeds
from flux.crawl.bookkeeping import FATAL, visit_blog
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
_FINAL = {*LED_SOMEWHERE, Reason.ROBOTS, Reason.CHALLENGE, Reason.CRAWL_DELAY, Reason.RATE_LIMITED}
_STOCK_FOLDERS = {"index.php", "category", "tag", "author", "page", "feed", "wp-content", "wp-json"}


class Host:
    def __init__(
        self, name: str, shard: Shard, client: Client, settings: Settings, budget: Budget
    ) -> None:
        self._name, self._shard, self._settings = name, shard, settings
        self._journal = ShardJournal(shard, budget)
        self._session = client.session(self._journal)
        self._live = LiveSeeds(name, shard.state, self._session, self._journal)
        self._archived = ArchivedSeeds(shard, client, settings)
        self._folders: dict[str, dict[str, str | None]] = {}  # by blog
        self._unremarkable = set(LED_SOMEWHERE)  # outcomes that need no warning, or no further one

    async def crawl(self, *, seeds: bool = True) -> None:
        async with self._session:
            for blog in self._shard.state.blogs(self._name):
                await self._visit(blog)
            while seeds and (batch := self._shard.state.waiting_seeds(self._name, 100)):
                for seed in batch:
                    await self._take_up(seed)

    async def _visit(self, blog: Blog | None) -> None:
        if blog and blog.state == BlogState.WAITING:
            await visit_blog(blog, self._shard, self._session, self._journal, self._settings)

    async def _take_up(self, seed: Seed) -> None:
        try:
            outcome = self._known(seed.url) or await self._settle(seed)
        except FATAL:
            raise
        except Exception as error:
            log.exception("%s: a fault in flux", seed.url)
            outcome = SeedOutcome("error", repr(error))
        self._shard.state.settle_seed(seed.url, outcome)
        if outcome.kind not in self._unremarkable and not seed.depth:
            log.warning("%s: %s: %s", seed.url, outcome.kind.replace("_", " "), outcome.detail)
            self._unremarkable.add(outcome.kind)
        if outcome.kind == "blog":
            await self._visit(self._shard.state.blog(outcome.detail))

    async def _settle(self, seed: Seed) -> SeedOutcome:
        outcomes = []
        for origin in self._settings.origins:
            if origin == "live":
                outcome = await self._live.settle(seed)
            else:
                outcome = await self._archived.settle(seed, origin)
            if outcome.kind in _FINAL:
                return outcome
            outcomes.append(outcome)
        telling = next((o for o in outcomes if o.kind == "archive_error"), outcomes[0])
        return SeedOutcome(telling.kind, "; ".join(outcome.detail for outcome in outcomes))

    def _known(self, url: str) -> SeedOutcome | None:
        """Settle a seed without a request if it is plainly part of a blog that has been visited.

        Lying below a blog's base is not enough: the folder might be another blog.
        """
        around = (b for b in self._shard.state.blogs(self._name) if belongs_to(url, b.url))
        if not (blog := max(around, key=lambda blog: len(blog.key), default=None)):
            return None
        if blog.state == BlogState.REMOVED:
            return SeedOutcome("removed", f"{blog.url} was removed from this corpus")
        if not (blog.first_visit or blog.key in self._archived.read):
            return None
        folder = _folder(url, blog.url)
        stock = not folder or folder.isdigit() or folder in _STOCK_FOLDERS
        return SeedOutcome("alias", blog.url) if stock or self._owns(blog, folder) else None

    def _owns(self, blog: Blog, folder: str) -> bool:
        """Whether a post of the blog lies there. A page that it only linked to is no proof."""
        if blog.key not in self._folders:
            state = CrawlState.load(self._shard.state.crawl_state(blog.key))
            unproven = {_folder(note.url, blog.url): note.url for note in state.pages.values()}
            proven = dict.fromkeys(_folder(link, blog.url) for link in state.links.values())
            self._folders[blog.key] = unproven | proven
        if not (witness := self._folders[blog.key].get(folder)):
            return folder in self._folders[blog.key]
        with suppress(DamagedRecord):
            if page := self._shard.captures.page_at(witness):
                named = examine(page.url, page.status, page.headers, page.body).blog
                return blog_key(named or blog.url) == blog.key
        return False


def _folder(url: str, blog: str) -> str:
    """The first step of the path below the blog's base."""
    return "".join(split(url).segments[len(split(blog).segments) :][:1])
