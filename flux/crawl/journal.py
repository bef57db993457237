"""The link between the downloader and a shard's archive."""

import logging
from dataclasses import dataclass, replace

from detect.urls import blog_key
from extract.redact import Removed
from flux.responses.capture import Capture
from flux.store.erase import redacted, removed_from
from flux.store.shard import Shard
from flux.warc.reader import DamagedRecord

log = logging.getLogger(__name__)


class BudgetSpent(Exception):
    """This run may send no more requests."""


@dataclass(slots=True)
class Budget:
    """The requests that a crawl task has sent, and may still send. None is no limit."""

    left: int | None = None
    spent: int = 0

    def spend(self) -> None:
        if self.left is not None:
            if self.left <= 0:
                raise BudgetSpent
            self.left -= 1
        self.spent += 1


class ShardJournal:
    """Archives each response, and answers from the archive what this visit has asked before."""

    def __init__(self, shard: Shard, budget: Budget) -> None:
        self._shard = shard
        self._budget = budget
        self.switch_to(None, 0)

    def switch_to(self, blog: str | None, since: int) -> None:
        """File what follows under `blog`, and recall only responses with ids above `since`."""
        self._blog = blog
        self._since = since
        self.removed = removed_from(self._shard, blog_key(blog)) if blog else Removed()
        self.requests = 0

    def recall(self, method: str, url: str) -> Capture | None:
        """The response that this visit has already archived for a request, if it is readable."""
        archive = self._shard.captures
        entry = archive.latest(url, method=method, after=self._since)
        if not entry:
            return None
        try:
            capture = archive.read(entry)
        except DamagedRecord as error:
            log.warning("%s Fetching %s again.", error, url)
            return None
        if self._blog and not archive.claim(entry, blog_key(self._blog)):
            self.record(capture)  # another blog on this host has linked to it
        return capture

    def before_request(self, url: str) -> None:
        self._budget.spend()
        self.requests += 1

    def record(self, capture: Capture) -> None:
        """Archive a response, without the posts and comments that the user has removed."""
        capture = replace(capture, blog=self._blog, source=capture.source or "live")
        kept = redacted(capture, self.removed)
        if kept:
            self._shard.captures.add(kept)
