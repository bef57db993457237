"""Each blog's completeness: the posts that its lists name, compared with those extracted."""

from collections import Counter
from pathlib import Path

from detect.post_types import is_custom_type
from detect.urls import url_key
from extract.model import Drop
from extract.redact import is_comment_removal, is_post_removal
from flux.crawl.crawl_state import CrawlState, Shortfall
from flux.crawl.post_lists import ComparedLists, ListName, compare_lists
from flux.settings import Settings
from flux.store.folder import CorpusFolder
from flux.store.holdings import StoredPost, holdings_of, prepare_holdings
from flux.store.posts import PostStore
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState, Completeness, State

_PAGE_DID_NOT_COME = (Shortfall.REFUSED, Shortfall.PARTIAL)


def check_completeness(corpus_path: Path, number: int) -> None:
    """Store the completeness of each blog in a shard that has changed since its last check.

    This task follows extraction, since only that shows whether a fetched post is usable.
    """
    corpus = CorpusFolder(corpus_path)
    if not corpus.has_posts(number):
        return
    with Shard(corpus, number) as shard, PostStore(corpus.posts_path(number), write=True) as store:
        stamps, settings = store.stamps(), corpus.settings

        def fingerprint(blog: Blog) -> str:
            removals = len(shard.state.removals(blog.key))
            return f"{stamps.get(blog.url), str(blog.state), blog.last_visit}/{removals}"

        due = [blog for blog in shard.state.blogs() if blog.judged != fingerprint(blog)]
        if due:
            prepare_holdings(store)
        for blog in due:
            if blog.state != BlogState.REMOVED:
                before = blog.completeness
                _check_blog(blog, shard.state, holdings_of(store, blog.url), settings)
                if _has_new_removals(blog.judged, fingerprint(blog)):
                    _withhold_promotion(blog, before)
            blog.judged = fingerprint(blog)
            shard.state.save_blog(blog)


def _has_new_removals(old_fingerprint: str | None, new_fingerprint: str) -> bool:
    old, new = ((each or "").rpartition("/")[2] for each in (old_fingerprint, new_fingerprint))
    return old.isdigit() and old != new


def _withhold_promotion(blog: Blog, before: str | None) -> None:
    """What was missing may have gone with a removed post, but only a visit can show that."""
    if blog.completeness == Completeness.COMPLETE and before != Completeness.COMPLETE:
        blog.completeness = Completeness.UNKNOWN
        blog.completeness_reason = "it was not complete before a removal"


def _check_blog(blog: Blog, stored: State, holdings: list[StoredPost], settings: Settings) -> None:
    """Set the blog's completeness, and tell its next visit which posts to fetch again."""
    state = CrawlState.load(stored.crawl_state(blog.key))
    lacking = CompletenessCheck(blog, state, holdings, settings).run(stored.removals(blog.key))
    notes = ((post.key, state.pages.get(post.key)) for post in holdings if post.comments)
    discussed = sorted(key for key, note in notes if note and not note.comments)
    has_changed = lacking != state.lacking.keys() or discussed != state.discussed
    if blog.state != BlogState.WAITING and has_changed:
        state.discussed = discussed
        state.lacking = {url: state.lacking.get(url, 0) for url in sorted(lacking)}
        stored.save_crawl_state(blog.key, state.dump())


class CompletenessCheck:
    """Compares one blog's stored posts with its lists and with the totals that it states."""

    def __init__(
        self, blog: Blog, state: CrawlState, holdings: list[StoredPost], settings: Settings
    ) -> None:
        self._blog, self._state, self._all_posts = blog, state, holdings
        self._wanted_posts = [post for post in holdings if settings.wants_type(post.post_type)]
        self._comparison = compare_lists(state, settings)
        self._from_api = self._comparison.lists.get(ListName.API, set())

    def run(self, removals: dict[str, int | None]) -> set[str]:
        """Fill the blog's completeness columns. Returns the URLs worth fetching again.

        `removals` has the URL and the post id of whatever the user removed, which is not missing.
        """
        blog, notes = self._blog, self._state.pages
        complete = [post for post in self._wanted_posts if post.is_complete]
        removed_posts = {url: post for url, post in removals.items() if is_post_removal(url)}
        missing = self._missing_posts(complete, removed_posts)
        removed_comments = Counter(url_key(url) for url in removals if is_comment_removal(url))
        missing_comments = Counter(
            {post.key: post.comments_missing for post in complete if post.comments_missing}
        )
        missing_comments -= removed_comments

        blog.posts_missing = len(missing)
        if blog.route in ("api", None):  # the API counts posts that it may not have named
            unaccounted = (blog.posts_stated or 0) - len(complete) - len(removed_posts)
            blog.posts_missing = max(len(missing), unaccounted)
        blog.comments_missing = max(
            sum(missing_comments.values()),
            self._comments_short_of_total(bool(removed_posts), removed_comments.total()),
        )
        if self._is_export:
            blog.checked_against = "export"
        else:
            blog.checked_against = ",".join(self._comparison.lists) or None
        type_counts = [f"{name}={count}" for name, count in self._type_counts()]
        blog.custom_types = ",".join(type_counts) or None

        unsure = {key for key in self._comparison.posts - missing if self._is_unsure(key)}
        blog.completeness, blog.completeness_reason = self._completeness(len(unsure))
        to_refetch = missing | missing_comments.keys() | unsure
        return {notes[key].url for key in to_refetch if key in notes}

    @property
    def _is_export(self) -> bool:
        return self._blog.route == "export"

    def _missing_posts(
        self, complete: list[StoredPost], removals: dict[str, int | None]
    ) -> set[str]:
        """The keys of the listed posts that are neither stored completely nor removed."""
        state, listed = self._state, self._comparison.posts
        stored = {post.key: post for post in self._all_posts}
        removed_ids = set(removals.values())
        accounted_keys = {post.key for post in complete} | set(map(url_key, removals))
        accounted_ids = {post.post_id for post in complete} | removed_ids
        # The same post may be stored under another of its addresses, which no list names.
        unlisted_ids = {post.post_id for post in complete if post.key not in listed} | removed_ids

        missing = set()
        for key in listed:
            note = None if key in self._from_api else state.pages.get(key)
            if key in accounted_keys:
                is_missing = note is not None and note.shortfall in _PAGE_DID_NOT_COME
            elif note is None:
                is_missing = True
            elif key in stored:
                # Neither the crawl nor extraction found any sign that this URL is a post.
                is_other_page = not note.kind and stored[key].is_no_post
                is_missing = not is_other_page
            else:
                is_missing = not (note.post_id and note.post_id in unlisted_ids)
            if is_missing:
                missing.add(key)

        if missing & self._from_api:  # stored from a page, or by id under an older permalink
            for post_id, link in state.links.items():
                if int(post_id) in accounted_ids:
                    missing.discard(url_key(link))
        if not self._comparison.lists:
            missing |= {post.key for post in self._wanted_posts if post.is_broken}
        return missing

    def _comments_short_of_total(self, has_removed_posts: bool, removed_comments: int) -> int:
        """How many more comments the blog states in all than are stored or removed."""
        stated = self._blog.comments_stated or 0
        given = self._state.count_api_comments()
        never_given = stated - given if "comments" in self._state.versions else 0
        # The comments of removed and opted-out posts are counted there too, and are not missed.
        if has_removed_posts or any(post.flaw == Drop.OPTED_OUT for post in self._wanted_posts):
            return max(0, never_given)
        stored = sum(post.comments for post in self._all_posts if not post.gone)
        return max(0, stated - stored - removed_comments)

    def _is_unsure(self, key: str) -> bool:
        """Whether a page that may have more of this stored post failed to arrive whole."""
        note = self._state.pages.get(key)
        return note is not None and bool(note.shortfall or not (note.found or note.moved_to))

    def _type_counts(self) -> list[tuple[str, int]]:
        """The blog's custom post types, each with its number of posts."""
        fetched = Counter(note.kind for note in self._state.pages.values() if note.found)
        stored = Counter(post.post_type for post in self._all_posts if not post.gone)
        # The union of counters keeps the largest count of each type.
        counts = fetched | stored | Counter(self._state.type_counts)
        return sorted((name, count) for name, count in counts.items() if is_custom_type(name))

    def _completeness(self, unsure: int) -> tuple[Completeness, str]:
        """The blog's completeness and the reason. `unsure` counts the posts of `_is_unsure`."""
        blog, comparison = self._blog, self._comparison
        counts = {"posts": blog.posts_missing, "comments": blog.comments_missing}
        missing = [f"{count:,} {name}" for name, count in counts.items() if count]
        if missing:
            return Completeness.INCOMPLETE, f"{' and '.join(missing)} missing"
        doubt = self._doubt(unsure) or _disagreement(comparison)
        if doubt:
            return Completeness.UNKNOWN, doubt
        names = " and ".join(comparison.agreeing)
        return Completeness.COMPLETE, f"{names} name the same {len(comparison.posts):,} posts"

    def _doubt(self, unsure: int) -> str | None:
        """Why the blog cannot be called complete even if its lists agree; None if it can."""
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
    """Why the lists do not prove completeness; None if they do."""
    if comparison.is_proof:
        return None
    return "; ".join(comparison.objections()) or "no two lists of its posts were compared"
