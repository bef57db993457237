"""The two uses of a blog's feed: to check a page's post, and to stand in for a page.

An entry stands in only where the crawl found the blog's entries to be the same as its pages, and
left a note in the archive that it therefore did not fetch the page.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from detect.urls import url_key
from extract.body.convert import plain_text
from extract.fields.post_date import is_near_midnight
from extract.fields.titles import key
from extract.habits import Habits
from extract.lists.feed_posts import NotedPost, digest_of, noted_fields, read_entry, terms_of
from extract.lists.syndication import FeedEntry
from extract.model import Post
from extract.rules import load_rules
from flux.posts.html_posts import PostPage
from flux.posts.learn.sample import Truth, agrees

_RULES_OF_FEED_POST = {
    **dict.fromkeys(("title", "author", "body", "categories", "tags"), "feed"),
    **dict.fromkeys(("date", "modified"), "listing"),
}


def truth_of(entry: FeedEntry) -> Truth:
    """The title, author, date and terms that a feed entry states."""
    published = entry.published
    if published and entry.is_local:
        published = published.replace(tzinfo=None)
    return Truth(
        title=plain_text(entry.title or "") or None,
        author=plain_text(entry.author or "") or None,
        date=published.isoformat(timespec="seconds") if published else None,
        terms=tuple(map(plain_text, entry.terms)),
    )


def with_feed(post: Post, entry: FeedEntry, habits: Habits) -> Post:
    """A page's post, checked against its feed entry.

    The entry fills gaps and settles doubts. Where it contradicts a value that the page states
    clearly, the page's value stays and becomes doubtful.
    """
    truth, doubts = truth_of(entry), set(post.doubts)
    for field in ("title", "author", "date"):
        in_feed = getattr(truth, field)
        if not in_feed:
            continue
        on_page = getattr(post, field) or ""
        is_partial_date = field == "date" and len(on_page) < len("YYYY-MM-DD")
        is_same_title = field == "title" and _is_part_of_feed_title(on_page, in_feed)
        if agrees(field, post, truth) or is_same_title:
            # Two times in UTC that agree still do not tell the day on the blog's own clock.
            if not (field == "date" and on_page.endswith("+00:00")):
                doubts.discard(field)
        elif on_page and field not in doubts and not is_partial_date:
            doubts.add(field)
        elif on_page or field != "title":  # a post may have no title, and feeds make one up
            value = habits.local_time(in_feed) if field == "date" else in_feed
            post = _with_feed_value(post, field, value)
            doubts.discard(field)
    is_zone_unknown = post.rules.get("date") == "feed" and not habits.offsets
    if is_zone_unknown and is_near_midnight(post.date or ""):
        doubts.add("date")
    if post.comments_stated is None and entry.comments is not None:
        post = _with_feed_value(post, "comments_stated", entry.comments)
    return replace(post, doubts=tuple(sorted(doubts)))


def _is_part_of_feed_title(title: str, of_feed: str) -> bool:
    """Plugins add the number of comments, or the category, to the titles in a feed."""
    return bool(title) and key(title) in key(of_feed)


def _with_feed_value(post: Post, field: str, value: str | int) -> Post:
    authors = () if field == "author" else post.authors
    values = {field: value, "authors": authors, "rules": {**post.rules, field: "feed"}}
    return replace(post, **values)  # type: ignore[arg-type]


class FeedPost(NamedTuple):
    """A post that the crawl noted as taken from the feed, without a request for its page."""

    noted: NotedPost
    rules: Sequence[str]  # the user's extraction rules, in TOML


def page_from_feed(feed_post: FeedPost, values: Iterable[object]) -> PostPage | None:
    """The noted entry among a bundle's values, as if it were the post's page; None if it lacks.

    Like any copy of a page, the result is replaced by a later one.
    """
    noted = feed_post.noted
    entry = _noted_entry(noted, values)
    if entry is None or entry.origin is None:
        return None
    post = read_entry(entry, load_rules(feed_post.rules))
    post = replace(post, **noted_fields(noted, terms_of(entry)))  # type: ignore[arg-type]
    post = replace(
        post,
        rules={field: rule for field, rule in _RULES_OF_FEED_POST.items() if getattr(post, field)},
        provenance=replace(entry.origin, size=len((entry.markup or "").encode())),
    )
    page_key = url_key(noted.link)
    return PostPage(
        key=page_key,
        post=post,
        owner=page_key,
        slot=None,
        further={},
        time=datetime.fromisoformat(entry.origin.time),
        is_view=False,
        nofollow=False,
    )


def _noted_entry(noted: NotedPost, values: Iterable[object]) -> FeedEntry | None:
    """The version of the entry that the crawl saw, known by its digest."""
    page_key = url_key(noted.link)
    for entry in values:
        if not isinstance(entry, FeedEntry):
            continue
        if url_key(entry.permalink) == page_key and digest_of(entry) == noted.digest:
            return entry
    return None
