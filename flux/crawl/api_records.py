"""Keeping up with one collection of the API, while records come and go.

Collections are read from the highest id down. A new record then only repeats an old one on the
next page, and a deletion shows in the total.
"""

from typing import NamedTuple

from detect.urls import url_key
from extract.lists import rest
from extract.lists.rest import Item
from flux.batches import batches
from flux.crawl.api_query import PER_PAGE, ApiQuery
from flux.crawl.visit import Visit

_GAP = "gap"  # stands among the ids of an unfinished post whose record lacks something
_LONGEST_QUERY = 6000  # characters; servers commonly refuse an address of 8,000


class Synchronised(NamedTuple):
    answered: bool
    guarded: bool = False
    whole: bool = False  # all that the API lists has been fetched
    total: int | None = None
    unlisted: int = 0  # records that it counts, and has not given


class ApiRecords:
    def __init__(self, visit: Visit, root: str) -> None:
        self._visit, self._state, self._root = visit, visit.state, root
        self._renewed: list[str] = []  # posts that have changed, and may show comments they hid

    def query(self, name: str, fields: str, **params: str) -> ApiQuery:
        params = {"orderby": "id", "order": "desc", "_fields": fields} | params
        return ApiQuery(self._visit, self._root, name, **params)

    async def synchronise(self, name: str) -> Synchronised:
        """Bring `comments`, `posts`, or the collection of a custom type up to date."""
        if self._state.versions.get(name) or name in self._state.totals:
            listing, whole = await self._fetch_changes(name, thorough=self._visit.full)
        else:
            listing, whole = await self._fetch_all(name)
        if not listing.answered and not self._state.versions.get(name):
            return Synchronised(False, listing.guarded)
        if whole:
            self._state.totals[name] = listing.total or 0
        elif listing.answered:
            self._visit.broken_lists.add(listing.url)
        unlisted = (listing.total or 0) - len(self._state.versions[name])
        return Synchronised(listing.answered, listing.guarded, whole, listing.total, unlisted)

    async def unlisted_comments(self, comments: Synchronised) -> int | None:
        """How many comments on public posts the API has not given; None if it does not tell.

        Its total includes those on protected and private posts, which it never gives.
        """
        state, unlisted = self._state, max(0, comments.unlisted)
        is_explained = unlisted == state.comments_withheld and not self._visit.full
        if not (unlisted and comments.whole) or is_explained:
            return 0 if comments.whole else unlisted
        public = sorted(set(state.present_ids()) - set(state.protected))
        stated = 0
        for batch in batches(public, _LONGEST_QUERY // (1 + max(map(len, public), default=1))):
            if (count := await self.query("comments", "id", post=",".join(batch)).count()) is None:
                return None
            stated += count
            self._visit.checks += 1
        if (missing := stated - sum(map(bool, state.versions["comments"].values()))) > 0:
            self._visit.note_break(self.query("comments", "").url, "a page was short", "api_error")
            return missing
        if missing < 0:
            return None
        state.comments_withheld = unlisted
        return 0

    async def _fetch_all(self, name: str) -> tuple[ApiQuery, bool]:
        listing = self.query(name, _fields(name))
        async for items in listing:
            self._note(name, items)
            if name == "posts":  # for the verdict on a visit that ends here
                self._visit.blog.posts_stated = listing.total
        if listing.shifted or (listing.short and listing.whole and name != "comments"):
            return await self._fetch_changes(name, thorough=True)
        if name == "comments" and listing.whole and listing.pages > 1:
            # As many may have come as have gone. For posts, the second list shows that.
            self._state.totals[name] = listing.total or 0
            self._visit.checks += 1
            return await self._fetch_changes(name, thorough=False)
        return listing, listing.whole

    async def _fetch_changes(self, name: str, *, thorough: bool) -> tuple[ApiQuery, bool]:
        """Unless `thorough`, lists are read only until they bring nothing new."""
        known = self._state.versions.setdefault(name, {})
        listed: dict[str, Item] = {}
        fields = f"id,post,{_version_field(name)}"
        listing = self.query(name, fields)
        whole = await self._list(listing, name, listed, until_known=not thorough)
        if not listing.answered:
            return listing, False
        if not listing.ended and name != "comments":
            edits = self.query(name, fields, orderby="modified")
            whole &= await self._list(edits, name, listed, until_known=True)
        if not listing.ended and name == "comments":
            for batch in batches(self._renewed, PER_PAGE):
                theirs = self.query(name, fields, post=",".join(batch))
                whole &= await self._list(theirs, name, listed, until_known=False)
        expected = self._state.totals.get(name, 0) + len(listed.keys() - known.keys())
        if not (listing.ended or thorough) and listing.total != expected:  # some went, or are back
            listing = self.query(name, fields)
            whole &= await self._list(listing, name, listed, until_known=False)

        changed = [key for key, item in listed.items() if self._is_news(name, item)]
        unlisted = sorted(known.keys() - listed.keys()) if listing.whole else []
        self._visit.changes += len(changed) + len(unlisted)
        for batch in batches([*changed, *unlisted], PER_PAGE):
            whole &= await self._fetch_by_id(name, batch, listed)
        return listing, whole

    async def _fetch_by_id(self, name: str, ids: list[str], listed: dict[str, Item]) -> bool:
        """Only this shows that a record is gone, and it puts the proof into the archive.

        Returns whether the answer bears out the list.
        """
        wanted = self.query(name, _fields(name), include=",".join(ids))
        got: set[str] = set()
        async for items in wanted:
            self._note(name, items)
            got.update(str(item["id"]) for item in items)
            if name != "comments":
                self._renewed += (str(item["id"]) for item in items if not rest.is_protected(item))
        if wanted.whole and (name == "comments" or not wanted.short):
            for key in set(ids) - got - listed.keys():
                del self._state.versions[name][key]
                if name != "comments":  # if another list still names it, its page decides
                    self._state.pages.pop(url_key(self._state.links[key]), None)
        return wanted.whole and got == listed.keys() & ids

    async def _list(
        self, listing: ApiQuery, name: str, listed: dict[str, Item], *, until_known: bool
    ) -> bool:
        """Returns whether it was read as far as it was meant to be."""
        async for items in listing:
            listed.update((str(item["id"]), item) for item in items)
            if until_known and items and not self._is_news(name, items[-1]):
                return True
        return listing.whole

    def _is_news(self, name: str, item: Item) -> bool:
        return self._state.versions[name].get(str(item["id"])) != self._version(name, item)

    def _version(self, name: str, item: Item) -> str:
        """When a record last changed. Empty for a comment on something that is no post."""
        if name == "comments" and str(item.get("post")) not in self._state.links:
            return ""
        return str(item.get(_version_field(name)))

    def _note(self, name: str, items: list[Item]) -> None:
        versions = self._state.versions.setdefault(name, {})
        for item in items:
            versions[str(item["id"])] = self._version(name, item)
            if name != "comments":
                self._note_post(str(item["id"]), item)

    def _note_post(self, key: str, item: Item) -> None:
        state = self._state
        link = state.links[key] = rest.rendered(item, "link")
        if key in state.protected:
            state.protected.remove(key)
        if rest.is_protected(item):
            state.protected.append(key)
        elif link:
            # Page builders keep their text where only the page shows it.
            whole = rest.rendered(item, "content").strip() and "author" in item
            state.unfinished[link] = rest.named_ids(item) | ({} if whole else {_GAP: [0]})


def _fields(name: str) -> str:
    return rest.COMMENT_FIELDS if name == "comments" else rest.POST_FIELDS


def _version_field(name: str) -> str:
    return "date_gmt" if name == "comments" else "modified_gmt"
