"""Merges a bundle of pieces into a post: all that the API, the pages and the feed say about it.

The API's record is the basis where there is one. The page fills its gaps, and the feed checks
the page. A bundle can give several posts, as when a theme shows one id on different pages.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from detect.urls import blog_key, url_key
from extract.comment_keys import letters, with_keys
from extract.lists.feed_posts import OF_THE_BLOG
from extract.lists.rest import ApiPost
from extract.lists.syndication import FeedEntry
from extract.model import Comment, Drop, Post
from flux.posts.api_posts import Absent, ApiComments, ApiPosts
from flux.posts.blog_profile import THREAD_CHOICE, BlogContext
from flux.posts.comment_dates import with_comment_dates
from flux.posts.feed import FeedPost, page_from_feed, with_feed
from flux.posts.html_posts import HtmlPosts, Miss, PostPage, unique_comments
from flux.posts.salvage import Lost, Salvage
from flux.posts.shared_comments import share_comments, with_each_comment_once
from flux.posts.withdrawals import Withdrawals
from flux.responses.opt_out import is_reserved
from flux.responses.status import GONE
from flux.store.state import Skip

# What a page and an API record may each fill in for the other.
_SHARED_FIELDS = (
    "author", "date", "categories", "tags", "comments_stated", "trackback_url", "licence",
    "declared_language", "blog_title",
)  # fmt: skip
# Verdicts on a page that came whole, but shows something else in the place of the text.
_TEXT_WITHHELD = (Drop.PROTECTED, Drop.PLACEHOLDER, Drop.REBLOG)


class Merged(NamedTuple):
    """What a bundle of pieces gives."""

    posts: list[Post]
    skips: list[Skip]
    names: list[str]  # the `name_key` of each author and term of the posts, or `THREAD_CHOICE`


def post_identifier(blog: str, post_id: int | None, url: str | None) -> str:
    """A post's id in the corpus: the same in every build, whether from the API or a page.

    It starts with a letter, as XML's ids must.
    """
    name = f"{blog_key(blog)} {post_id or url_key(url or '')}"
    return "d" + hashlib.blake2b(name.encode(), digest_size=8).hexdigest()


def merge(values: Iterable[object], context: BlogContext) -> Merged:
    """The posts in the values of a bundle's pieces, which come from the oldest to the newest."""
    values = list(values)
    sources = _Sources(values, context)
    records = sources.records
    posts: dict[str, Post] = {}  # by identifier
    skips: list[Skip] = []

    # Pages in the blog's own language come first, so that they keep an id that translations share.
    for page in sorted(sources.pages.posts(), key=lambda page: _is_foreign(page, context)):
        entry = sources.feed.get(url_key(page.url or ""))
        if entry:
            page = with_feed(page, entry, context.profile.habits)
        skips += _add_page(page, records, context, posts)
    for record in records.posts.values():
        post = records.named(record, context.names)
        identifier = post_identifier(context.blog, post.post_id, post.url)
        post = _with_page(post, posts.get(identifier), sources, context)
        posts[identifier] = replace(post, id=identifier)
    posts |= sources.salvage.posts()

    skips += records.skips({post.post_id for post in posts.values()}, context.blog)
    wanted = (post for post in posts.values() if not _is_removed(post, context))
    discussed = (_with_comments(post, sources, context) for post in wanted)
    finished = [_with_blog(sources.withdrawals.applied_to(post), context) for post in discussed]
    finished = [with_comment_dates(post, values, context.profile.habits) for post in finished]
    names = list(records.name_keys())
    if share_comments(finished):
        finished = with_each_comment_once(finished, context.thread_choice)
        names.append(THREAD_CHOICE)
    return Merged(finished, skips, names)


def url_of_bundle(values: Iterable[object]) -> str | None:
    """The URL of a bundle's post, for messages."""
    return next((v.post.url for v in values if isinstance(v, ApiPost | PostPage)), None)


class _Sources:
    """A bundle's values, sorted by where they come from."""

    def __init__(self, values: Sequence[object], context: BlogContext) -> None:
        self.records, self.pages = ApiPosts(), HtmlPosts()
        self.salvage = Salvage(context.stored, comments_lost=context.profile.comments_lost)
        self.withdrawals = Withdrawals()
        self.feed: dict[str, FeedEntry] = {}
        self.still_shown: set[int | None] = set()  # posts whose page came after the API lost them
        for value in values:
            if isinstance(value, FeedPost):
                value = page_from_feed(value, values)
            self.withdrawals.add(value)
            if isinstance(value, Miss) and context.is_missing_with_its_blog(value.key):
                continue
            if isinstance(value, ApiPost | ApiComments | Absent):
                self.records.add(value)
            elif isinstance(value, PostPage | Miss):
                self.pages.add(value)
            elif isinstance(value, FeedEntry):
                self.feed[url_key(value.permalink)] = value
            if isinstance(value, PostPage) and not value.post.drop:
                self.still_shown.add(value.post.post_id)
            elif isinstance(value, Absent) and value.collection != "comments":
                self.still_shown.discard(value.id)
            if isinstance(value, Lost | ApiPost | PostPage):
                self.salvage.add(value)


def _is_removed(post: Post, context: BlogContext) -> bool:
    return post.post_id in context.removed.ids or context.removed.has_url(post.url or "")


def _with_comments(post: Post, sources: _Sources, context: BlogContext) -> Post:
    """The post with the API's comments added to its page's, and without deleted or removed ones."""
    records, comments = sources.records, post.comments
    from_api = [*records.comments_on(post.post_id), *sources.salvage.comments_on(post)]
    if not _is_without_page(post) and 200 in context.statuses_after_api(post.url):
        from_api = _as_last_shown(from_api, post)
    if from_api:
        # A comment without an id cannot be matched with the API's, and would be there twice.
        from_page = [comment for comment in comments if comment.id]
        comments = unique_comments(from_api + from_page)
    comments = tuple(c for c in comments if c.id not in records.deleted_comments)
    kept = (c for c in with_keys(comments) if not context.removed.has_comment(post, c))
    return replace(post, comments=tuple(kept))


def _as_last_shown(from_api: list[Comment], page: Post) -> list[Comment]:
    """The comments of an API that has closed, without those edited or deleted on the page since."""
    shown = {comment.id: comment for comment in page.comments}
    if page.comments_stated is None:
        shows_all = any(shown)  # a page without comments may load them by a script
    else:
        shows_all = len(shown) >= page.comments_stated and None not in shown

    def still_holds(comment: Comment) -> bool:
        if comment.id not in shown:
            return not shows_all
        now = shown[comment.id]
        is_same_author = now.author is None or now.author == comment.author
        return is_same_author and letters(now.text) in ("", letters(comment.text))

    return list(filter(still_holds, from_api))


def _with_blog(post: Post, context: BlogContext) -> Post:
    """The post with the facts of its blog: title, licence, language and opt-outs."""
    profile = context.profile
    reserved = profile.home.opt_out.tdm_reserved or (
        _is_without_page(post) and is_reserved(post.url or "", profile.tdm_rules)
    )
    post = _filled(post, profile.home.post, OF_THE_BLOG)
    post = replace(
        post,
        blog=context.blog,
        blog_title=profile.title or post.blog_title,
        declared_language=post.declared_language or profile.language,
        tdm_reserved=post.tdm_reserved or reserved,
        signals=tuple(sorted({*post.signals, *context.signals(post.url or context.blog)})),
    )
    if any(export.shows_deletion(post) for export in profile.exports):
        post = replace(post, gone=True)
    if profile.has_co_authors and post.rules.get("author") == "api" and not post.drop:
        post = replace(post, doubts=tuple(sorted({*post.doubts, "author"})))
    return _apply_blog_opt_out(post, context)


def _is_without_page(post: Post) -> bool:
    return post.provenance is not None and post.provenance.route != "html"


def _apply_blog_opt_out(post: Post, context: BlogContext) -> Post:
    opt_out = context.profile.home.opt_out
    if opt_out.noindex or opt_out.nofollow:
        post = replace(
            post, drop=Drop.OPTED_OUT, drop_detail="the home page says noindex or nofollow"
        )
    elif post.url and context.forbids(post.url):
        post = replace(post, drop=Drop.OPTED_OUT, drop_detail="robots.txt disallows its page")
    return replace(post, body=(), comments=(), links=()) if post.drop == Drop.OPTED_OUT else post


def _is_foreign(page: Post, context: BlogContext) -> bool:
    """Whether a page declares another language than the home page."""
    own = context.profile.home.post.declared_language
    return bool(own and page.declared_language and page.declared_language != own)


def _is_translation(page: Post, others: Iterable[Post], context: BlogContext) -> bool:
    """Whether `page` is a translation of one of `others`, and so a post of its own.

    Some plugins serve all languages of a post under one id, at addresses that name the language.
    """
    if not _is_foreign(page, context):
        return False
    page_key = url_key(page.url or "")
    language = (page.declared_language or "").partition("-")[0].lower()
    if language not in re.split("[^a-z]+", page_key):
        return False
    return any(
        other.post_id == page.post_id
        and other.declared_language != page.declared_language
        and url_key(other.url or "") != page_key
        for other in others
    )


def _add_page(
    page: Post, records: ApiPosts, context: BlogContext, posts: dict[str, Post]
) -> Iterator[Skip]:
    """Put a page's post into `posts` under its identifier. Yields a skip if it has an older URL."""
    blog = context.blog
    post_id = records.ids.get(url_key(page.url or "")) or page.post_id
    page = replace(page, post_id=post_id)
    is_id_reliable = not page.drop or post_id in records.posts
    others = (*posts.values(), *(record.post for record in records.posts.values()))
    if is_id_reliable and not _is_translation(page, others, context):
        identifier = post_identifier(blog, post_id, page.url)
    else:
        identifier = post_identifier(blog, None, page.url)
    other = posts.get(identifier)
    if other:
        if _are_one_post(page, other):  # under an old and a new permalink
            other, page = sorted((other, page), key=_freshness)
            yield Skip(other.url or "", "superseded", f"by {page.url}")
        else:  # a theme that shows a wrong id must not cost a post
            identifier = post_identifier(blog, None, page.url)
    posts[identifier] = replace(page, id=identifier)


def _are_one_post(one: Post, other: Post) -> bool:
    """Whether two pages with one id share a canonical URL, a title, a body or a time of day."""
    shared = ("canonical_url", "title", "body")
    if any(getattr(one, name) and getattr(one, name) == getattr(other, name) for name in shared):
        return True
    return one.date == other.date and "T" in (one.date or "")


def _freshness(post: Post) -> tuple[bool, bool, str]:
    """Sorts the better of two copies last: not dropped, not gone, and captured later."""
    return not post.drop, not post.gone, post.provenance.time if post.provenance else ""


def _with_page(post: Post, page: Post | None, sources: _Sources, context: BlogContext) -> Post:
    """Combine the API's `post` with the post on its page.

    The API's record is preferred, unless the page is newer because the API has stopped answering.
    """
    statuses = context.statuses_after_api(post.url)
    if statuses and statuses[-1] in GONE:
        post = replace(post, gone=True)
    if page is None:
        return post
    if "opt_out" in page.rules:  # it says noindex, and was dropped for another reason too
        return replace(post, drop=Drop.OPTED_OUT, drop_detail="the page says noindex")
    is_gone_only_from_api = post.gone and not page.gone and post.post_id in sources.still_shown
    is_newer = (
        200 in context.statuses_after_api(page.url)
        or _is_from_later_feed(page, post)
        or is_gone_only_from_api
    )
    is_current = is_newer and (page.drop is None or page.drop in _TEXT_WITHHELD)
    # A membership plugin may cut the API's text without a notice, or forget to guard it.
    if is_current or page.drop == Drop.PAYWALLED or page.url in sources.pages.noindex:
        return _filled(page, post, _SHARED_FIELDS)
    if page.drop:
        return replace(post, comments=page.comments, tdm_reserved=page.tdm_reserved)
    if page.body and not post.body and not post.drop:  # a page builder keeps its text from the API
        post = replace(post, body=page.body, links=page.links, provenance=page.provenance)
    if context.profile.has_co_authors and page.author:  # of whom the API names only one
        post = replace(post, author=None, authors=())
    post = _filled(post, page, _SHARED_FIELDS)
    return replace(
        post, comments=page.comments, tdm_reserved=page.tdm_reserved, signals=page.signals
    )


def _is_from_later_feed(post: Post, other: Post) -> bool:
    if post.provenance is None or other.provenance is None:
        return False
    return post.provenance.route == "feed" and post.provenance.time > other.provenance.time


def _filled(post: Post, other: Post, names: tuple[str, ...]) -> Post:
    """`post`, with those of the named fields that it lacks taken from `other`."""
    lacking: dict[str, Any] = {
        name: getattr(other, name)
        for name in names
        if getattr(post, name) in (None, ()) and getattr(other, name) not in (None, ())
    }
    if not lacking:
        return post
    # The rule that found a value, and any doubt about it, come along with the value.
    rules = {name: other.rules[name] for name in lacking if name in other.rules}
    doubts = {name for name in post.doubts if name not in lacking}
    doubts.update(name for name in other.doubts if name in lacking)
    if "author" in lacking:
        lacking["authors"] = other.authors
    return replace(post, **lacking, rules={**post.rules, **rules}, doubts=tuple(sorted(doubts)))
