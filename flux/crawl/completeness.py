"""The verdict on each blog: what its lists name, against the posts that were extracted."""

from collections import Counter
from pathlib import Path

from detect.post_types import is_custom_type
from detect.urls import url_key
from extract.model import Drop
from extract.redact_comments import comment_number
from flux.crawl.crawl_state import CrawlState, Shortfall
from flux.crawl.post_lists import ComparedLists, ListName, compare_lists
from flux.settings import Settings
from flux.store.folder import CorpusFolder
from flux.store.holdings import StoredPost, holdings_of, prepare_holdings
from flux.store.posts import PostStore
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState, Completeness, State


def judge_shard(corpus_path: Path, number: int) -> None:
    """The task that follows extraction. It also tells the next visit what to go after."""
    corpus = CorpusFolder(corpus_path)
    if not corpus.has_posts(number):
        return
    with Shard(corpus, number) as shard, PostStore(corpus.posts_path(number), write=True) as store:
        stamps, settings = store.stamps(), corpus.settings

        def basis(blog: Blog) -> str:
            return repr((stamps.get(blog.url), str(blog.state), blog.last_visit))

        if due := [blog for blog in shard.state.blogs() if blog.judged != basis(blog)]:
            prepare_holdings(store)
        for blog in due:
            if blog.state != BlogState.REMOVED:
                _judge(blog, shard.state, holdings_of(store, blog.url), settings)
            blog.judged = basis(blog)
            shard.state.save_blog(blog)


def _judge(blog: Blog, stored: State, holdings: list[StoredPost], settings: Settings) -> None:
    state = CrawlState.load(stored.crawl_state(blog.key))
    lacking = Stocktaking(blog, state, holdings, settings).give_verdict(stored.removals(blog.key))
    # The crawl state of corpus format 1 did not say which posts have a password.
    locked = {str(each.post_id) for each in holdings if each.flaw == Drop.PROTECTED}
    locked = (locked & state.links.keys()) - set(state.protected)
    if blog.state != BlogState.WAITING and (locked or lacking != state.lacking.keys()):
        state.lacking = {url: state.lacking.get(url, 0) for url in sorted(lacking)}
        state.protected += sorted(locked)
        stored.save_crawl_state(blog.key, state.dump())


class Stocktaking:
    def __init__(
        self, blog: Blog, state: CrawlState, holdings: list[StoredPost], settings: Settings
    ) -> None:
        self._blog, self._state, self._all = blog, state, holdings
        self._holdings = [each for each in holdings if settings.wants_type(each.post_type)]
        self._comparison = compare_lists(state, settings)
        self._from_api = self._comparison.lists.get(ListName.API, set())

    def give_verdict(self, removals: dict[str, int | None]) -> set[str]:
        """Fill the blog's columns. Returns the URLs of the posts that are worth asking for."""
        blog, notes = self._blog, self._state.pages
        got = [each for each in self._holdings if each.is_complete]
        missing = self._missing_posts(got, removals)
        taken_out = Counter(url_key(url) for url in removals if comment_number(url))
        short = Counter({each.key: each.comments_missing for each in got if each.comments_missing})
        short -= taken_out
        blog.posts_missing = len(missing)
        if blog.route in ("api", None):  # which counts posts that it may not have named
            uncovered = (blog.posts_stated or 0) - len(got) - len(removals)
            blog.posts_missing = max(len(missing), uncovered)
        blog.comments_missing = max(sum(short.values()), self._comments_beyond(removals))
        blog.checked_against = "export" if self._is_export else ",".join(self._comparison.lists)
        blog.checked_against = blog.checked_against or None
        blog.custom_types = ",".join(f"{n}={count}" for n, count in self._type_counts()) or None
        unsure = {key for key in self._comparison.posts - missing if self._is_unsure(key)}
        blog.completeness, blog.completeness_reason = self._verdict(len(unsure))
        return {notes[key].url for key in missing | short.keys() | unsure if key in notes}

    @property
    def _is_export(self) -> bool:
        return self._blog.route == "export"

    def _missing_posts(self, got: list[StoredPost], removals: dict[str, int | None]) -> set[str]:
        state, held = self._state, {each.key: each for each in self._all}
        keys = {each.key for each in got} | set(map(url_key, removals))
        ids = {each.post_id for each in got} | set(removals.values())
        unlisted = {each.post_id for each in got if each.key not in self._comparison.posts}
        unlisted |= set(removals.values())
        missing = set()
        for key in self._comparison.posts:
            note = None if key in self._from_api else state.pages.get(key)
            if key not in keys:
                # The same post may be stored under another of its addresses.
                is_elsewhere = (
                    note and note.post_id and note.post_id in unlisted and key not in held
                )
                is_other = note and not note.kind and key in held and held[key].is_no_post
                if not (is_elsewhere or is_other):
                    missing.add(key)
            elif note and note.shortfall in (Shortfall.REFUSED, Shortfall.PARTIAL):
                missing.add(key)
        if missing & self._from_api:  # stored from a page, or by id under an older permalink
            missing -= {url_key(link) for n, link in state.links.items() if int(n) in ids}
        if not self._comparison.lists:
            missing |= {each.key for each in self._holdings if each.is_broken}
        return missing

    def _comments_beyond(self, removals: dict[str, int | None]) -> int:
        """What the blog's own total has beyond the comments that were got."""
        # The comments of removed and opted-out posts are counted there, and are not missed.
        if removals or any(each.flaw == Drop.OPTED_OUT for each in self._holdings):
            return 0
        got = sum(each.comments for each in self._all if not each.gone)
        return max(0, (self._blog.comments_stated or 0) - got)

    def _is_unsure(self, key: str) -> bool:
        """A post that was got, though a page that may have more of it was not."""
        note = self._state.pages.get(key)
        return note is not None and bool(note.shortfall or not (note.found or note.moved_to))

    def _type_counts(self) -> list[tuple[str, int]]:
        met = Counter(note.kind for note in self._state.pages.values() if note.found)
        held = Counter(each.post_type for each in self._all if not each.gone)
        counts = met | held | Counter(self._state.type_counts)
        return sorted(c for c in counts.items() if is_custom_type(c[0]))

    def _verdict(self, unsure: int) -> tuple[Completeness, str]:
        blog, comparison = self._blog, self._comparison
        counts = {"posts": blog.posts_missing, "comments": blog.comments_missing}
        if missing := [f"{count:,} {name}" for name, count in counts.items() if count]:
            return Completeness.INCOMPLETE, f"{' and '.join(missing)} missing"
        if doubt := self._doubt(unsure) or _disagreement(comparison):
            return Completeness.UNKNOWN, doubt
        names = " and ".join(comparison.agreeing)
        return Completeness.COMPLETE, f"{names} name the same {len(comparison.posts):,} posts"

    def _doubt(self, unsure: int) -> str | None:
        blog = self._blog
        if blog.state != BlogState.DONE:
            return f"the blog is {blog.state.replace('_', ' ')}"
        if self._is_export:
            return "read from an export, which may be limited to an author or a period"
        if not blog.first_visit:
            return "read from an archive, which need not hold all of it"
        if unsure:
            return f"the pages of {unsure:,} posts did not come whole"
        return "; ".join(self._state.doubts.values()) or None


def _disagreement(comparison: ComparedLists) -> str | None:
    if comparison.is_proof:
        return None
    return "; ".join(comparison.objections()) or "no two lists of its posts were compared"
