"""The cheapest route to a blog's posts: the REST API, with pages to fill what it hides."""

from enum import Enum, auto

from detect.api import api_url
from detect.urls import url_key
from extract.lists import rest
from flux.batches import batches
from flux.crawl.api.post_types import api_collections
from flux.crawl.api.query import PER_PAGE
from flux.crawl.api.records import ApiRecords
from flux.crawl.pages.feeds import has_comments, read_whole_feed, refresh_commented
from flux.crawl.pages.fetcher import PostFetcher
from flux.crawl.post_lists import ListName, set_whole
from flux.crawl.visit import Visit, is_page


class Coverage(Enum):
    """How many of its counted posts the API gave."""

    GUARDED = auto()  # none, since a firewall is in the way
    NONE = auto()
    SOME = auto()
    ALL = auto()


class ApiRoute:
    """Reads one blog through the API at `root`."""

    def __init__(self, visit: Visit, fetcher: PostFetcher, root: str) -> None:
        self._visit, self._state, self._fetcher, self._root = visit, visit.state, fetcher, root
        self._records = ApiRecords(visit, root)

    async def run(self) -> Coverage:
        """Bring posts, custom types and comments up to date, and fetch pages for the gaps."""
        visit, state = self._visit, self._state
        posts = await self._records.synchronise("posts")
        if not posts.answered or not (state.links or state.api_root):
            return Coverage.GUARDED if posts.guarded else Coverage.NONE
        if not state.api_root:  # archive what the API says of the blog itself, once
            url = api_url(self._root, "", _fields="name,home,namespaces")
            index = await visit.ask(url, optional=True)
            state.has_co_authors = is_page(index) and rest.has_co_authors(
                rest.read_json(index.body)
            )
        state.api_root, visit.blog.route = self._root, "api"
        custom = [
            await self._records.synchronise(name)
            for name in await api_collections(visit, self._root)
        ]
        all_listed = all(result.whole and result.unlisted <= 0 for result in (posts, *custom))
        if posts.total:
            visit.blog.posts_stated = sum(result.total or 0 for result in (posts, *custom))
        else:
            visit.blog.posts_stated = posts.total
        if visit.changes or visit.full or ListName.API not in state.lists:
            state.lists[ListName.API] = list(map(url_key, state.present_links()))
            self._fetcher.api_has_news = True
        set_whole(state, ListName.API, all_listed)
        self._fetcher.from_api = set(state.lists[ListName.API])
        await self._fill_gaps(comments_known=await self._synchronise_comments())
        return Coverage.ALL if all_listed else Coverage.SOME

    async def _synchronise_comments(self) -> bool:
        """Returns whether the API has given all comments, so that no page need be read for them."""
        visit, state = self._visit, self._state
        comments = await self._records.synchronise("comments")
        known = state.versions.get("comments", {})
        if known:
            state.comments_hidden = False
        elif comments.whole and visit.full:
            state.comments_hidden = await has_comments(visit)  # a plugin may empty the list
        if not comments.answered or state.comments_hidden:
            visit.blog.comments_stated = None
            visit.set_doubt("comments", None)
            return False
        on_posts = state.count_api_comments()
        unexplained = await self._records.unlisted_comments(comments)
        visit.blog.comments_stated = on_posts + (unexplained or 0)
        is_counted = comments.total is not None and unexplained is not None
        visit.set_doubt(
            "comments", None if is_counted else "the API's comments could not be counted"
        )
        return comments.whole and not unexplained

    async def _fill_gaps(self, *, comments_known: bool) -> None:
        """Fetch the pages of the posts whose text, names or comments the API withholds."""
        unfinished = self._state.unfinished
        named = {field: await self._fetch_names(field) for field in rest.NAMED}
        authors_hidden = False
        for link, ids in list(unfinished.items()):
            unnamed = {
                field
                for field, numbers in ids.items()
                if not named.get(field, set()).issuperset(numbers)
            }
            needs_page = bool(unnamed) or not comments_known or self._state.has_co_authors
            if needs_page and not await self._fetcher.fetch(link):
                continue  # the post stays unfinished, for the next visit
            del unfinished[link]
            if "author" in unnamed:
                authors_hidden = True
            note = self._fetcher.note_of(link)
            if note and note.found:
                # One page gives the author's name for all of that author's posts.
                named["author"].update(ids["author"])
                self._state.named["author"] = sorted(named["author"])
        if authors_hidden and self._fetcher.reader.lacks_author_or_date:
            await read_whole_feed(self._visit)
        if not comments_known and self._visit.blog.updating:
            await self._refresh_comments()

    async def _refresh_comments(self) -> None:
        """Find new comments on the posts' pages, since the API does not give them.

        That includes the posts whose comments the API gave before it began to hide them.
        """
        feeds_could_tell = await refresh_commented(self._visit, self._fetcher)
        await self._fetcher.reread_discussed(map(url_key, self._state.present_links()))
        for link in self._state.present_links():
            if not (feeds_could_tell and self._fetcher.note_of(link)):
                await self._fetcher.fetch(link, if_changed=True)

    async def _fetch_names(self, field: str) -> set[int]:
        """Ask for the users or terms that new posts refer to. Returns all ids that have names."""
        named = set(self._state.named.get(field, ()))
        wanted = {number for ids in self._state.unfinished.values() for number in ids[field]}
        for batch in batches(map(str, sorted(wanted - named)), PER_PAGE):
            names = self._records.query(rest.NAMED[field], "id,name", include=",".join(batch))
            async for items in names:
                named.update(int(item["id"]) for item in items if item.get("name"))
            if not names.answered:
                break
        self._state.named[field] = sorted(named)
        return named
