"""A feed entry in the place of its post's page, where a crawl has noted that the two are alike."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from detect.urls import url_key
from extract.lists.feed_posts import NotedPost, digest_of, noted_fields, read_entry, terms_of
from extract.lists.syndication import FeedEntry
from extract.rules import load_rules
from flux.posts.html_posts import PostPage

_RULES = {
    **dict.fromkeys(("title", "author", "body", "categories", "tags"), "feed"),
    **dict.fromkeys(("date", "modified"), "listing"),
}


class Vouched(NamedTuple):
    noted: NotedPost
    rules: Sequence[str]  # the user's


def stand_in(vouched: Vouched, values: Iterable[object]) -> PostPage | None:
    """None if the bundle lacks the entry. Like any copy of a page, it yields to a later one."""
    noted, key = vouched.noted, url_key(vouched.noted.link)
    entries = (v for v in values if isinstance(v, FeedEntry) and url_key(v.permalink) == key)
    entry = next((entry for entry in entries if digest_of(entry) == noted.digest), None)
    if not (entry and entry.origin):
        return None
    post = read_entry(entry, load_rules(vouched.rules))
    post = replace(post, **noted_fields(noted, terms_of(entry)))  # type: ignore[arg-type]
    post = replace(
        post,
        rules={field: rule for field, rule in _RULES.items() if getattr(post, field)},
        provenance=replace(entry.origin, size=len((entry.markup or "").encode())),
    )
    time = datetime.fromisoformat(entry.origin.time)
    return PostPage(key, post, key, None, {}, time, is_view=False, nofollow=False)
