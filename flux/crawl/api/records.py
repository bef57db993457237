"""Keeping up with one collection of the API, while records come and go.

Collections are read from the highest id down. A new record then only repeats an old one on the
next page, and a deletion shows in the total.
"""

from typing import NamedTuple

from detect.urls import url_key
from extract.lists import rest
from extract.lists.rest import Item
from flux.batches import batches
from flux.crawl.api.query import PER_PAGE, ApiQuery
from flux.crawl.visit import Visit

_GAP = "gap"  # in `CrawlState.unfinished`, marks a record that lacks its text or author
_LONGEST_QUERY = 6000  # characters; servers commonly refuse an address of 8,000


class SyncResult(NamedTuple):
    """How far one collection of the API could be brought up to date."""

    answered: bool
    guarded: bool = False  # a firewall turned the request away
    whole: bool = False  # all that the API lists has been fetched
    total: int | None = None
    unlisted: int = 0  # records that the API counts, but has not given


class ApiRecords:
    """Fetches the new and changed records of a blog's API, and notes their versions."""

    def __init__(self, visit: Visit, root: str) -> None:
        self._visit, self._state, self._root = visit, visit.state, root
        self._changed_posts: list[str] = []  # their ids; such posts may show comments that they hid

    def query(self, name: str, fields: str, **params: str) -> ApiQuery:
        """A query for `fields` of the collection `name`, by default from the highest id down."""
        params = {"orderby": "id", "order": "desc", "_fields": fields} | params
        return ApiQuery(self._visit, self._root, name, **params)

    async def synchronise(self, name: str) -> SyncResult:
        """Bring `comments`, `posts`, or the collection of a custom type up to date."""
        if self._state.versions.get(name) or name in self._state.totals:
            listing, whole = await self._fetch_changes(name, to_the_end=self._visit.full)
        else:
            listing, whole = await self._fetch_all(name)
        if not listing.answered and not self._state.versions.get(name):
            return SyncResult(False, listing.guarded)
        if whole:
            self._state.totals[name] = listing.total or 0
        elif listing.answered:
            self._visit.broken_lists.add(listing.url)
        unlisted = (listing.total or 0) - len(self._state.versions[name])
        return SyncResult(listing.answered, listing.guarded, whole, listing.total, unlisted)

    async def ask_for(self, name: str, ids: list[str]) -> None:
        """Request these records. The archived answer proves that those which it lacks are gone."""
        by_id = self.query(name, _fields(name), include=",".join(ids))
        async for _ in by_id:
            pass
        if not by_id.whole:
            self._visit.broken_lists.add(by_id.url)

    async def unlisted_comments(self, comments: SyncResult) -> int | None:
        """How many comments on public posts the API has not given; None if it does not tell.

        The API's total includes comments on protected and private posts, which it never gives.
        So a difference is checked by counting the comments on the public posts alone.
        """
        state = self._state
        unlisted = max(0, comments.unlisted)
        if not comments.whole:
            return unlisted
        explained_earlier = unlisted == state.comments_withheld and not self._visit.full
        if not unlisted or explained_earlier:
            return 0
        stated = await self._count_public_comments()
        if stated is None:
            return None
        missing = stated - state.count_api_comments()
        if missing > 0:
            self._visit.note_break(self.query("comments", "").url, "a page was short", "api_error")
            return missing
        if missing < 0:
            return None
        state.comments_withheld = unlisted
        return 0

    async def _count_public_comments(self) -> int | None:
        """How many comments the API counts on posts without a password; None if it fails to."""
        public = sorted(set(self._state.present_ids()) - set(self._state.protected))
        id_length = max(map(len, public), default=1) + len(",")
        total = 0
        for batch in batches(public, _LONGEST_QUERY // id_length):
            count = await self.query("comments", "id", post=",".join(batch)).count()
            if count is None:
                return None
            total += count
            self._visit.checks += 1
        return total

    async def _fetch_all(self, name: str) -> tuple[ApiQuery, bool]:
        """Read a collection for the first time. Returns the query, and whether all arrived."""
        listing = self.query(name, _fields(name))
        async for items in listing:
            self._note_records(name, items)
            if name == "posts":  # so that completeness is known even if the visit ends here
                self._visit.blog.posts_stated = listing.total
        if listing.shifted or (listing.short and listing.whole and name != "comments"):
            return await self._fetch_changes(name, to_the_end=True)
        if name == "comments" and listing.whole and listing.pages > 1:
            # The total stays the same if as many comments were added as deleted on the way, so
            # the newest are listed again. For posts, the second list would show such a change.
            self._state.totals[name] = listing.total or 0
            self._visit.checks += 1
            return await self._fetch_changes(name, to_the_end=False)
        return listing, listing.whole

    async def _fetch_changes(self, name: str, *, to_the_end: bool) -> tuple[ApiQuery, bool]:
        """List ids and versions, and fetch the records that differ from the crawl state.

        Unless `to_the_end`, lists are read only until they reach a known record. Returns the query
        of ids, and whether all changes arrived.
        """
        known = self._state.versions.setdefault(name, {})
        listed: dict[str, Item] = {}
        fields = f"id,post,{_version_field(name)}"
        # A comment has no time of modification, so only its text shows an edit.
        with_texts = name == "comments" and to_the_end and self._visit.rereads
        listing = self.query(name, rest.COMMENT_FIELDS if with_texts else fields)
        whole = await self._read_ids(listing, name, listed, until_known=not to_the_end)
        if not listing.answered:
            return listing, False
        if not listing.ended and not await self._read_older_changes(name, fields, listed):
            whole = False
        expected = self._state.totals.get(name, 0) + len(listed.keys() - known.keys())
        if not (listing.ended or to_the_end) and listing.total != expected:
            # Older records were deleted or restored. Only the whole list of ids shows which.
            listing = self.query(name, fields)
            if not await self._read_ids(listing, name, listed, until_known=False):
                whole = False

        changed = [key for key, item in listed.items() if self._has_changed(name, item)]
        unlisted = sorted(known.keys() - listed.keys()) if listing.whole else []
        self._visit.changes += len(changed) + len(unlisted)
        for batch in batches([*changed, *unlisted], PER_PAGE):
            if not await self._fetch_by_id(name, batch, listed):
                whole = False
        return listing, whole

    async def _read_older_changes(self, name: str, fields: str, listed: dict[str, Item]) -> bool:
        """Add changes that the newest ids do not show. Returns whether no request failed.

        These are edits to old posts, or for comments those on the posts that have changed.
        """
        if name != "comments":
            edits = self.query(name, fields, orderby="modified")
            return await self._read_ids(edits, name, listed, until_known=True)
        whole = True
        for batch in batches(self._changed_posts, PER_PAGE):
            comments = self.query(name, fields, post=",".join(batch))
            if not await self._read_ids(comments, name, listed, until_known=False):
                whole = False
        return whole

    async def _fetch_by_id(self, name: str, ids: list[str], listed: dict[str, Item]) -> bool:
        """Fetch these records, and forget those that the API no longer has.

        Only a request by id proves that a record is gone, and its answer puts the proof into the
        archive. Returns whether the answer agrees with `listed`.
        """
        by_id = self.query(name, _fields(name), include=",".join(ids))
        received: set[str] = set()
        async for items in by_id:
            self._note_records(name, items)
            received.update(str(item["id"]) for item in items)
            if name != "comments":
                self._changed_posts += (
                    str(item["id"]) for item in items if not rest.is_protected(item)
                )
        if by_id.whole and (name == "comments" or not by_id.short):
            for key in set(ids) - received - listed.keys():
                del self._state.versions[name][key]
                if name != "comments":  # if another list still names it, its page decides
                    self._state.pages.pop(url_key(self._state.links[key]), None)
        return by_id.whole and received == listed.keys() & ids

    async def _read_ids(
        self, listing: ApiQuery, name: str, listed: dict[str, Item], *, until_known: bool
    ) -> bool:
        """Add a query's records to `listed`. Returns whether it was read as far as intended."""
        async for items in listing:
            for item in items:
                item.pop("content", None)  # it is archived, and would only fill the memory
                listed[str(item["id"])] = item
            if until_known and items and not self._has_changed(name, items[-1]):
                return True
        return listing.whole

    def _has_changed(self, name: str, item: Item) -> bool:
        return self._state.versions[name].get(str(item["id"])) != self._version(name, item)

    def _version(self, name: str, item: Item) -> str:
        """When a record last changed. Empty for a comment on something that is no post."""
        if name == "comments" and str(item.get("post")) not in self._state.links:
            return ""
        return str(item.get(_version_field(name)))

    def _note_records(self, name: str, items: list[Item]) -> None:
        versions = self._state.versions.setdefault(name, {})
        for item in items:
            versions[str(item["id"])] = self._version(name, item)
            if name != "comments":
                self._note_post(str(item["id"]), item)

    def _note_post(self, key: str, item: Item) -> None:
        """Keep a post's link and protection, and the names that it needs."""
        state = self._state
        link = state.links[key] = rest.rendered(item, "link")
        state.api_states_noindex = rest.robots_directives(item) is not None
        if key in state.protected:
            state.protected.remove(key)
        if rest.is_protected(item):
            state.protected.append(key)
        elif link:
            # Page builders keep their text where only the page shows it.
            needs_page = not rest.rendered(item, "content").strip() or "author" not in item
            gap = {_GAP: [0]} if needs_page else {}
            state.unfinished[link] = rest.named_ids(item) | gap


def _fields(name: str) -> str:
    return rest.COMMENT_FIELDS if name == "comments" else rest.POST_FIELDS


def _version_field(name: str) -> str:
    return "date_gmt" if name == "comments" else "modified_gmt"
