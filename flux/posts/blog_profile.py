"""What merging must know of the whole blog, and which posts to merge again when that changes."""

import math
import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from detect.urls import url_key
from extract.habits import Habits
from extract.lists.rest import ApiPost
from extract.lists.syndication import FeedEntry
from extract.model import Post
from extract.redact import Removed
from flux.posts.api_posts import BLOG_LANGUAGE, BLOG_NAME, ApiNames, HasCoAuthors, PostsListed
from flux.posts.html_posts import PostPage
from flux.posts.outline_store import OutlineStore
from flux.posts.pieces import Key, PieceStore
from flux.posts.read_capture import HomePageFacts
from flux.posts.salvage import CommentsLost
from flux.posts.shared_comments import ThreadChoice
from flux.posts.theme_sample import learnt_habits
from flux.posts.withdrawals import ExportExtent
from flux.responses.failure import Reason
from flux.responses.opt_out import TdmRule
from flux.responses.robots import Robots
from flux.responses.status import GONE

THREAD_CHOICE = "thread-choice"  # among the names that a post depends on, if it shares comments

_NEVER = (float("inf"), 0)  # a time and a capture's id that sort after all real ones
_ROBOTS_LINE = re.compile(r"^[^#\r\n]+", re.MULTILINE)
# The label of an API post is its author's key, such as "users/1".
_AUTHOR_KEYS = f"""SELECT DISTINCT label FROM pieces
WHERE blog = :blog AND kind = '{ApiPost.__name__}' AND label NOT NULL"""
# The author's name on a page or feed entry that shares a key with a post by :author.
# The oldest such post counts, and of its sources the feed before the page, the newest first.
_BYLINE = f"""
SELECT byline.label FROM pieces AS record CROSS JOIN links ON links.piece = record.id
CROSS JOIN links AS other USING (key) CROSS JOIN pieces AS byline ON byline.id = other.piece
CROSS JOIN readings AS r ON r.id = record.reading
CROSS JOIN readings AS t ON t.id = byline.reading
WHERE record.blog = :blog AND record.kind = '{ApiPost.__name__}' AND record.label = :author
AND byline.kind IN {FeedEntry.__name__, PostPage.__name__}
AND byline.label NOT NULL
ORDER BY r.time, r.capture, record.id, byline.kind, t.time DESC, t.capture DESC, byline.id
LIMIT 1"""
# The first capture of the home page since the API last listed posts. Each visit begins there.
_FIRST_VISIT_AFTER_API = f"""
SELECT time, capture FROM readings WHERE page = :home AND (time, capture) > (
    SELECT time, capture FROM pieces CROSS JOIN readings ON readings.id = reading
    WHERE pieces.blog = :blog AND kind = '{PostsListed.__name__}'
    ORDER BY time DESC, capture DESC
) ORDER BY time, capture LIMIT 1"""
_STATUSES = "SELECT time, capture, status FROM readings WHERE page = :page ORDER BY time, capture"


class Profile(NamedTuple):
    """The facts about a blog that affect every post. If one changes, all posts are merged again."""

    title: str | None  # as the API has it
    language: str | None  # as an export has it
    home: HomePageFacts
    tdm_rules: Sequence[TdmRule]
    robots: list[str]  # the lines of robots.txt, without comments
    comments_lost: bool
    habits: Habits
    has_co_authors: bool
    outages: list[tuple[float, float]]  # from when until when its home page was gone
    exports: list[ExportExtent]


class BlogContext:
    """All that a post depends on besides its own pieces."""

    def __init__(
        self,
        pieces: PieceStore,
        robots: Robots,
        tdm_rules: Sequence[TdmRule],
        removed: Removed,
        thread_choice: ThreadChoice,
    ) -> None:
        self._pieces, self._robots = pieces, robots
        self.blog, self.removed = pieces.blog, removed
        self.names, self.thread_choice = _names(pieces), thread_choice
        home_pages = list(pieces.all_of(HomePageFacts))
        self.profile = Profile(
            title=self.names.get(BLOG_NAME),
            language=self.names.get(BLOG_LANGUAGE),
            home=home_pages[-1] if home_pages else HomePageFacts(),
            tdm_rules=tdm_rules,
            robots=_ROBOTS_LINE.findall(robots.text),
            comments_lost=CommentsLost() in pieces.all_of(CommentsLost),
            habits=learnt_habits(pieces),
            has_co_authors=HasCoAuthors() in pieces.all_of(HasCoAuthors),
            outages=_outages(self._history(self.blog)),
            exports=list(pieces.all_of(ExportExtent)),
        )
        visits = pieces.execute(_FIRST_VISIT_AFTER_API, home=pieces.hashed(url_key(self.blog)))
        self._after_api = tuple(next(visits, _NEVER))

    def mark_changes_pending(self, outlines: OutlineStore) -> None:
        """Compare the context with that of the last run, and mark the posts that it affects."""
        pieces = self._pieces
        if pieces.remember("profile", self.profile) != self.profile:
            pieces.mark_pending(outlines.anchors())

        old_names = pieces.remember("names", self.names) or {}
        if old_names != self.names:
            renamed = {key for key, _ in old_names.items() ^ self.names.items()}
            pieces.mark_pending(outlines.naming(renamed))

        if pieces.remember(THREAD_CHOICE, self.thread_choice) != self.thread_choice:
            pieces.mark_pending(outlines.naming({THREAD_CHOICE}))

        removed = self.removed.keys | self.removed.ids | self.removed.threads
        old_removed: Set[Key] = pieces.remember("removed", removed) or set()
        pieces.mark_pending(pieces.hashed(key) for key in removed ^ old_removed)

        # Pages outrank the API once it has stopped answering, so a shift of that moment matters.
        old_after_api = pieces.remember("after_api", self._after_api) or _NEVER
        if old_after_api != self._after_api:
            since, _ = min(old_after_api, self._after_api)
            query = """SELECT page FROM readings
                WHERE blog = :blog AND page NOT NULL AND time >= :since"""
            pieces.mark_pending(page for (page,) in pieces.execute(query, since=since))

    def forbids(self, url: str) -> bool:
        """Whether robots.txt disallows `url`."""
        refusal = self._robots.refusal(url) if self.profile.robots else None
        return refusal is not None and refusal.reason == Reason.ROBOTS

    def signals(self, url: str) -> set[str]:
        """The wishes about reuse that the home page and robots.txt state for `url`."""
        return {*self.profile.home.opt_out.signals, *self._robots.signals(url)}

    def statuses_after_api(self, url: str | None) -> list[int]:
        """A page's statuses, 200 or gone, in the visits since the API last answered."""
        if self._after_api == _NEVER:
            return []
        return [
            status
            for time, capture, status in self._history(url or "")
            if (time, capture) >= self._after_api
            and (status == 200 or (status in GONE and not self._was_down(time)))
        ]

    def is_missing_with_its_blog(self, key: str) -> bool:
        """Whether a page was missing only while the whole blog was, which withdraws nothing."""
        if not self.profile.outages:
            return False
        rows = self._pieces.execute(_STATUSES, page=self._pieces.hashed(key))
        while_up = [status for time, _, status in rows if not self._was_down(time)]
        return not while_up or while_up[-1] == 200

    def _was_down(self, time: float) -> bool:
        return any(start <= time < end for start, end in self.profile.outages)

    def _history(self, url: str) -> list[tuple[float, int, int]]:
        """The time, the id and the status of each capture of a page, the oldest first."""
        return list(self._pieces.execute(_STATUSES, page=self._pieces.hashed(url_key(url))))

    def stored(self, identifier: str) -> Post | None:
        return self._pieces.store.extracted(identifier)


def _outages(home_page: list[tuple[float, int, int]]) -> list[tuple[float, float]]:
    """The periods in which a home page that had been served was missing."""
    outages: list[tuple[float, float]] = []
    is_up = False
    for time, _, status in home_page:
        if status in GONE and is_up:
            outages.append((time, math.inf))
            is_up = False
        elif status == 200 and not is_up:
            if outages:
                outages[-1] = (outages[-1][0], time)
            is_up = True
    return outages


def _names(pieces: PieceStore) -> dict[str, str]:
    """The blog's title and the names of its users and terms, by their `name_key`."""
    names: dict[str, str] = {}
    for answer in pieces.all_of(ApiNames):
        answer.add_to(names)
    # Where the API hides its users, the page or feed entry of one post names an author of many.
    authors = {author for (author,) in pieces.execute(_AUTHOR_KEYS)}
    for author in authors - names.keys():
        for (name,) in pieces.execute(_BYLINE, author=author):
            names[author] = name
    return names
