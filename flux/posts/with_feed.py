"""A page's post, checked against its entry in the blog's feed."""

from dataclasses import replace

from extract.body.convert import plain_text
from extract.fields.post_date import is_near_midnight
from extract.fields.titles import key
from extract.habits import Habits
from extract.lists.syndication import FeedEntry
from extract.model import Post
from flux.posts.agreement import agrees
from flux.posts.sample_page import Truth


def truth_of(entry: FeedEntry) -> Truth:
    """All but the body."""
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
    """The feed fills gaps and settles doubts. Where it contradicts the page, there is a doubt."""
    truth, doubts = truth_of(entry), set(post.doubts)
    for field in ("title", "author", "date"):
        if not (true := getattr(truth, field)):
            continue
        found = getattr(post, field) or ""
        if agrees(field, post, truth) or (field == "title" and _is_part(found, true)):
            is_utc_again = field == "date" and found.endswith("+00:00")
            doubts -= set() if is_utc_again else {field}
        elif found and field not in doubts and not (field == "date" and len(found) < 10):
            doubts.add(field)
        elif found or field != "title":  # a post may have no title, and feeds make one up
            post = _told(post, field, habits.local_time(true) if field == "date" else true)
            doubts.discard(field)
    if (
        post.rules.get("date") == "feed"
        and not habits.offsets
        and is_near_midnight(post.date or "")
    ):
        doubts.add("date")
    if post.comments_stated is None and entry.comments is not None:
        post = _told(post, "comments_stated", entry.comments)
    return replace(post, doubts=tuple(sorted(doubts)))


def _is_part(title: str, of_feed: str) -> bool:
    """Plugins add the number of comments, or the category, to the titles in a feed."""
    return bool(title) and key(title) in key(of_feed)


def _told(post: Post, field: str, value: str | int) -> Post:
    authors = () if field == "author" else post.authors
    values = {field: value, "authors": authors, "rules": {**post.rules, field: "feed"}}
    return replace(post, **values)  # type: ignore[arg-type]
