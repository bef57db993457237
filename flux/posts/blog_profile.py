"""What merging must know of the whole blog, and which posts a change in it concerns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from detect.urls import url_key
from extract.habits import Habits
from extract.lists.rest import ApiPost
from extract.lists.syndication import FeedEntry
from extract.model import Post
from extract.redact import Removed
from flux.posts.api_posts import BLOG_NAME, ApiNames, HasCoAuthors, PostsListed
from flux.posts.html_posts import PostPage
from flux.posts.outline_store import OutlineStore
from flux.posts.piece_store import PieceStore
from flux.posts.read_capture import HomePage
from flux.posts.salvage import CommentsLost
from flux.posts.theme_sample import learnt_habits
from flux.responses.failure import Reason
from flux.responses.opt_out import TdmRule
from flux.responses.robots import Robots
from flux.responses.status import GONE

_NEVER = (float("inf"), 0)
_ROBOTS_LINE = re.compile(r"^[^#\r\n]+", re.MULTILINE)
_AUTHORS = f"""SELECT DISTINCT label FROM pieces
WHERE blog = :blog AND kind = '{ApiPost.__name__}' AND label NOT NULL"""
_BYLINE = f"""
SELECT told.label FROM pieces AS record CROSS JOIN links ON links.piece = record.id
CROSS JOIN links AS other USING (key) CROSS JOIN pieces AS told ON told.id = other.piece
CROSS JOIN readings AS r ON r.id = record.reading CROSS JOIN readings AS t ON t.id = told.reading
WHERE record.blog = :blog AND record.kind = '{ApiPost.__name__}' AND record.label = :author
AND told.kind IN {FeedEntry.__name__, PostPage.__name__} AND told.label NOT NULL
ORDER BY r.time, r.capture, record.id, told.kind, t.time DESC, t.capture DESC, told.id LIMIT 1"""
_NEXT_VISIT = f"""
SELECT time, capture FROM readings WHERE page = :home AND (time, capture) > (
    SELECT time, capture FROM pieces CROSS JOIN readings ON readings.id = reading
    WHERE pieces.blog = :blog AND kind = '{PostsListed.__name__}' ORDER BY 1 DESC, 2 DESC
) ORDER BY 1, 2 LIMIT 1"""


class Profile(NamedTuple):
    """What concerns every post of a blog. If it changes, all are made again."""

    title: str | None  # as the API has it
    home: HomePage
    tdm_rules: Sequence[TdmRule]
    robots: list[str]  # the lines of robots.txt, without comments
    comments_lost: bool
    habits: Habits
    has_co_authors: bool


class BlogContext:
    """All that a post depends on besides its own pieces."""

    def __init__(
        self, pieces: PieceStore, robots: Robots, tdm_rules: Sequence[TdmRule], removed: Removed
    ) -> None:
        self._pieces, self._robots = pieces, robots
        self.blog, self.removed = pieces.blog, removed
        self.names = _names(pieces)
        self.profile = Profile(
            title=self.names.get(BLOG_NAME),
            home=[HomePage(), *pieces.all_of(HomePage)][-1],
            tdm_rules=tdm_rules,
            robots=_ROBOTS_LINE.findall(robots.text),
            comments_lost=CommentsLost() in pieces.all_of(CommentsLost),
            habits=learnt_habits(pieces),
            has_co_authors=HasCoAuthors() in pieces.all_of(HasCoAuthors),
        )
        # The first visit since the API last answered. Each visit begins with the home page.
        visits = pieces.select(_NEXT_VISIT, home=pieces.hashed(url_key(self.blog)))
        self._after_api = tuple(next(visits, _NEVER))

    def touch_what_has_changed(self, outlines: OutlineStore) -> None:
        """Leave pending the posts that were made in another context."""
        pieces = self._pieces
        if pieces.swap("profile", self.profile) != self.profile:
            pieces.touch(outlines.anchors())
        if (names := pieces.swap("names", self.names) or {}) != self.names:
            pieces.touch(outlines.naming({key for key, _ in names.items() ^ self.names.items()}))
        removed = self.removed.keys | self.removed.ids
        pieces.touch(map(pieces.hashed, removed ^ (pieces.swap("removed", removed) or set())))
        if (before := pieces.swap("after_api", self._after_api) or _NEVER) != self._after_api:
            query = "SELECT page FROM readings WHERE blog = :blog AND page NOT NULL AND time >= :t"
            pieces.touch(row[0] for row in pieces.select(query, t=min(before, self._after_api)[0]))

    def forbids(self, url: str) -> bool:
        refusal = self._robots.refusal(url) if self.profile.robots else None
        return refusal is not None and refusal.reason == Reason.ROBOTS

    def signals(self, url: str) -> set[str]:
        return {*self.profile.home.opt_out.signals, *self._robots.signals(url)}

    def statuses_after_api(self, url: str | None) -> list[int]:
        """What a page has answered in the visits since the API last did: 200, or that it's gone."""
        if self._after_api == _NEVER:
            return []
        query = "SELECT time, capture, status FROM readings WHERE page = :page ORDER BY 1, 2"
        rows = self._pieces.select(query, page=self._pieces.hashed(url_key(url or "")))
        return [row[2] for row in rows if row[:2] >= self._after_api and row[2] in (200, *GONE)]

    def stored(self, identifier: str) -> Post | None:
        return self._pieces.store.extracted(identifier)


def _names(pieces: PieceStore) -> dict[str, str]:
    names: dict[str, str] = {}
    for of_answer in pieces.all_of(ApiNames):
        of_answer.add_to(names)
    # Where the API hides its users, the page or feed entry of one post names an author of many.
    for author in {row[0] for row in pieces.select(_AUTHORS)} - names.keys():
        names.update((author, row[0]) for row in pieces.select(_BYLINE, author=author))
    return names
