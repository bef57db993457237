"""What one visit to a blog leaves for the next, so that an update fetches only changes.

The state is stored as JSON: `CrawlState` by the names of its fields, and `PageNote` by their order.
Changing either changes the corpus format.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum, auto
from typing import NamedTuple, Self

from detect.api import parse_api_url
from detect.urls import UrlKind, classify, url_key
from extract.lists.notes import FEED_NOTE


class Shortfall(StrEnum):
    """What went wrong when a post was last asked for."""

    REFUSED = auto()  # its page did not come
    PARTIAL = auto()  # one of its parts or comment pages did not
    CUT = auto()  # one of its pages ends early


class PageNote(NamedTuple):
    """The result of the last request for a post's pages."""

    url: str
    fetched: float  # by the server's clock
    lastmod: str = ""  # as the sitemap had it
    comments: Sequence[int] = ()  # their ids
    etag: str = ""
    last_modified: str = ""
    found: bool = True  # False if missing or moved; it is then asked for when next listed
    damaged: bool = False  # its copy in the archive is damaged
    kind: str = ""  # its post type, `page`, `attachment`, `listing` or `file`, if known
    post_id: int | None = None
    moved_to: str = ""  # the key of the URL that it redirects to
    neighbours: Sequence[str] = ()  # the keys of the previous and the next post
    shortfall: str = ""
    from_feed: bool = False  # its feed entry stands in for its page, which was never fetched
    noindex: bool = False  # the page says so


@dataclass(slots=True)
class CrawlState:
    """All that the crawler remembers of one blog.

    The state is saved only when a visit ends. A resumed visit thus makes the same requests again,
    and the archive answers those that were sent before.
    """

    complete: bool = False  # the last visit came to its end, and no list broke off
    current_at: float = 0  # all changes before this time have been seen
    captures_seen: int = 0  # the blog was asked about all in the responses up to this id
    themed: bool = False  # its home page has shown the marks of a theme
    api_root: str | None = None
    # For each collection of the API: its ids with their last change, and the total that it stated.
    versions: dict[str, dict[str, str]] = field(default_factory=dict)
    totals: dict[str, int] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # the API's posts: id to permalink
    protected: list[str] = field(default_factory=list)  # the ids of those with a password
    named: dict[str, list[int]] = field(default_factory=dict)  # users and terms already known
    # Posts from the API whose names and gaps are yet to be filled: permalink to their ids.
    unfinished: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    has_co_authors: bool = False  # by a plugin, so that only the pages name all authors
    comments_hidden: bool = False  # the API lists none, but there are some
    comments_withheld: int = 0  # the API counts them, and they were shown to be on no public post
    pages: dict[str, PageNote] = field(default_factory=dict)  # by URL key
    multipart: list[str] = field(default_factory=list)  # keys of posts with unlinked parts

    api_states_noindex: bool = False  # a plugin adds the robots directives to each record
    # The API's posts that no sitemap vouches for: the version at which each one's page was read.
    pages_read_at: dict[str, str] = field(default_factory=dict)
    discussed: list[str] = field(default_factory=list)  # keys of posts with unnumbered comments

    # The evidence for the blog's completeness: see post_lists.py.
    lists: dict[str, list[str]] = field(default_factory=dict)  # the keys that each list names
    whole_lists: list[str] = field(default_factory=list)  # those that were read to their end
    doubts: dict[str, str] = field(default_factory=dict)  # by subject: what could not be checked
    lacking: dict[str, int] = field(default_factory=dict)  # URL: visits that asked for it in vain
    type_counts: dict[str, int] = field(default_factory=dict)  # posts of each custom type
    editions: dict[str, bool] = field(default_factory=dict)  # other languages: whether each is read
    sampled_languages: list[str] = field(default_factory=list)  # if it was left for its language

    @classmethod
    def load(cls, stored: bytes | None) -> Self:
        state = cls(**json.loads(zlib.decompress(stored))) if stored else cls()
        state.pages = {key: PageNote(*note) for key, note in state.pages.items()}
        return state

    def present_ids(self) -> list[str]:
        """The ids of the posts, of any type, that the API last listed."""
        return list(self.post_versions())

    def post_versions(self) -> dict[str, str]:
        """When each of these posts last changed, by its id."""
        collections = (ids for name, ids in self.versions.items() if name != "comments")
        return {key: version for ids in collections for key, version in ids.items()}

    def present_links(self) -> list[str]:
        """The permalinks of the posts that the API last listed."""
        return [self.links[key] for key in self.present_ids() if self.links[key]]

    def count_api_comments(self) -> int:
        """How many comments on posts the API has given. Those on other pages have no version."""
        return sum(1 for version in self.versions.get("comments", {}).values() if version)

    def mark_damaged(self, url: str, blog: str) -> None:
        """Make the next visit fetch again whatever came from the damaged response for `url`."""
        self.complete = False
        api = parse_api_url(url)
        if api:
            name = api[1].rpartition("/")[2]
            if name not in self.versions:
                name = "posts"  # users and terms are fetched with the posts that name them
            self.versions[name] = dict.fromkeys(self.versions.get(name, ()), "damaged")
            self.named.clear()
        place = classify(url, blog)
        keys = {url_key(url), url_key(place.post_url or url)}
        if place.kind == UrlKind.FEED or url.endswith(FEED_NOTE):
            keys.update(key for key, note in self.pages.items() if note.from_feed)
        for key in keys:
            if key in self.pages:
                self.pages[key] = self.pages[key]._replace(damaged=True)

    def dump(self) -> bytes:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return zlib.compress(json.dumps(values).encode(), 1)
