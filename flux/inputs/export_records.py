"""The public part of an export, as records in the shape that the REST API gives them.

Each record is built from named fields, so that nothing else can get into a corpus.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from detect.limits import Expansion
from detect.post_types import is_wanted
from extract.lists.rest import Item, number, number_of_name, read_json
from extract.lists.syndication import read_time
from extract.markup.tree import Element
from extract.model import Drop
from flux.errors import UsageError
from flux.inputs import wxr
from flux.inputs.typed_markup import is_oversized, to_markup
from flux.options import LARGEST
from seeds.typed_urls import BadUrl, parse_url

WITHOUT_ID = "id_missing_or_repeated"
# The reasons for which public text is left out, as a blog's detail names them.
LOSSES = {WITHOUT_ID: "have no id of their own", Drop.OVERSIZED.value: "are too large"}

_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
_TAXONOMIES = {"category": "category", "post_tag": "post_tag", "tag": "post_tag"}
# Plugins and editors keep private notes as comments of other types.
_COMMENT_TYPES = ("comment", "pingback", "trackback")
# The blocks and shortcodes with which Jetpack and membership plugins close a part of a post.
_FOR_SUBSCRIBERS = re.compile(
    r"<!-- wp:(?:jetpack/paywall|premium-content/)"
    r"|\[/(?:restrict|s2If|membership|mepr-active|members_access|wcm_restrict|swpm_protected)\]"
)
# The meta fields that close a whole post, each with a pattern for the values that do.
_CLOSING_FIELDS = {
    "_jetpack_newsletter_access": (Drop.PROTECTED, "^(?!everybody$)."),
    "_members_access_role": (Drop.PROTECTED, "."),
    "_is_paid": (Drop.PROTECTED, "^(?:1|on)$"),
    "rcp_access_level": (Drop.PROTECTED, "^[1-9]"),
    "patreon-level": (Drop.PROTECTED, "[1-9]"),
    "_yoast_wpseo_meta-robots-noindex": (Drop.OPTED_OUT, "^1$"),
    "rank_math_robots": (Drop.OPTED_OUT, '"noindex"'),
    "_aioseop_noindex": (Drop.OPTED_OUT, "^on$"),
    "_seopress_robots_index": (Drop.OPTED_OUT, "^yes$"),
    "_genesis_noindex": (Drop.OPTED_OUT, "^1$"),
    "jetpack_seo_noindex": (Drop.OPTED_OUT, "^1$"),
}
# The reasons to skip an item that also withdraw what the corpus has of it.
_WITHDRAWN_AS = {
    "not_published": Drop.GONE,
    "protected": Drop.PROTECTED,
    "opted_out": Drop.OPTED_OUT,
}
_FOOTNOTES = re.compile(r"<!-- wp:footnotes [^<>]{0,2000}>")
_ADDRESS = re.compile(r"[^\s@]{1,256}+@[^\s@]+\.\w+|\d{1,3}(?:\.\d{1,3}){3}")


@dataclass(slots=True)
class ExportedBlog:
    """What an export says besides its posts."""

    url: str = ""
    title: str = ""
    language: str = ""
    time: datetime | None = None
    authors: dict[str, str] = field(default_factory=dict)  # display names, by login
    patterns: dict[str, str] = field(default_factory=dict)  # the markup of synced patterns, by id
    last_comment: int = 0  # the highest id of any comment
    has_pages: bool = False
    post_ids: set[int] = field(default_factory=set)  # of its posts, whether public or not
    days: set[str] = field(default_factory=set)  # on which its public posts came out

    def note_item(self, item: Element) -> None:
        kind = wxr.field(item, "post_type")
        self.has_pages |= kind == "page"
        if kind == "post" and (identifier := number(wxr.field(item, "post_id"))):
            self.post_ids.add(identifier)
            if wxr.field(item, "status") == "publish" and (date := wxr.field(item, "post_date")):
                self.days.add(date[:10])
        ids = (number(wxr.field(each, "comment_id")) for each in item.iterfind("{*}comment"))
        self.last_comment = max([self.last_comment, *filter(None, ids)])


class ExportedPost(NamedTuple):
    """The records for one item of an export."""

    standing: Item  # see `flux.posts.withdrawals.Standing`; it holds only numbers
    post: Item | None = None  # None if it is not public
    comments: Sequence[Item] = ()


def read_blog(name: str, elements: Iterable[Element]) -> ExportedBlog:
    """The blog's own data. The whole export is read, so damage shows before anything is stored."""
    blog, texts = ExportedBlog(), {}
    for element in elements:
        tag = str(element.tag).rpartition("}")[2]
        if tag in ("author", "wp_author"):
            login = wxr.field(element, "author_login")
            blog.authors[login] = wxr.field(element, "author_display_name")
        elif tag == "item" and wxr.field(element, "post_type") == "guest-author":
            login, name = (_meta(element, f"cap-{key}") for key in ("user_login", "display_name"))
            blog.authors.setdefault(login, name)
        elif tag == "item" and wxr.field(element, "post_type") == "wp_block":
            if wxr.field(element, "status") == "publish":
                blog.patterns[wxr.field(element, "post_id")] = element.findtext(_CONTENT) or ""
        elif tag == "item":
            blog.note_item(element)
        elif element.text and element.text.strip():
            texts[tag] = element.text.strip()
    try:
        url = parse_url(texts.get("base_blog_url") or texts.get("link", ""))
    except BadUrl:
        raise UsageError(f"{name} names no address of its blog in <wp:base_blog_url>.") from None
    blog.url, blog.title = url.partition("?")[0].rstrip("/") + "/", texts.get("title", "")
    blog.language = texts.get("language", "")
    blog.time = read_time(texts.get("pubDate", ""))
    return blog


def public_records(
    blog: ExportedBlog,
    elements: Iterable[Element],
    left_out: Counter[str],
    post_types: Sequence[str],
) -> Iterator[ExportedPost]:
    """Each published post with its approved comments, and the ids of the posts that are not public.

    `left_out` counts what is skipped, by reason.
    """
    # None is taken from the start, so that a missing id counts like a repeated one.
    post_ids: set[int | None] = {None}
    comment_ids: set[int | None] = {None}
    expansion = Expansion(packed=sum(map(len, blog.patterns.values())))
    for item in (element for element in elements if element.tag == "item"):
        thread = item.findall("{*}comment")
        reason = _objection_to_post(item, post_types) or _claim_id(post_ids, item, "post_id")
        if not reason and is_oversized(item.findtext(_CONTENT) or "", blog.patterns, expansion):
            reason = Drop.OVERSIZED.value
        if reason:
            left_out.update({reason: 1, "comment_without_post": len(thread)})
            identifier = number(wxr.field(item, "post_id"))
            if reason in _WITHDRAWN_AS and identifier not in post_ids:
                yield ExportedPost({"id": identifier, "drop": _WITHDRAWN_AS[reason]})
            continue
        post, kept = _post(item, blog), []
        for comment in thread:
            reason = _objection_to_comment(comment) or _claim_id(comment_ids, comment, "comment_id")
            if not reason and is_oversized(wxr.field(comment, "comment_content"), {}, expansion):
                reason = Drop.OVERSIZED.value
            if reason:
                left_out[reason] += 1
            else:
                kept.append(_comment(comment, post["id"]))
        yield ExportedPost(_standing(post["id"], thread, blog), post, kept)


def _standing(post_id: int, thread: list[Element], blog: ExportedBlog) -> Item:
    """Which comments a post has. WordPress exports no spam, so absence counts as well.

    It does not count in an export without any comments, which may have been made so on purpose,
    nor beyond the last comment of one whose time is unknown.
    """
    approved = (each for each in thread if wxr.field(each, "comment_approved") == "1")
    ids = filter(None, (number(wxr.field(each, "comment_id")) for each in approved))
    up_to = LARGEST if blog.time and blog.last_comment else blog.last_comment
    return {"id": post_id, "comments": list(ids), "up_to": up_to}


def extent_of(blog: ExportedBlog, authors: Iterable[int]) -> Item | None:
    """See `flux.posts.withdrawals.ExportExtent`. `authors` are those of its public posts.

    Only an export of "All content" has both posts and pages, and only there does absence count.
    """
    if not (blog.time and blog.has_pages and blog.days):
        return None
    days = {"first_day": min(blog.days), "last_day": max(blog.days)}
    return {"ids": sorted(blog.post_ids), "authors": sorted(authors), **days}


def last_change(records: Iterable[Item]) -> datetime:
    times = [datetime.fromtimestamp(0, UTC)]
    for record in records:
        for name in ("date_gmt", "modified_gmt"):
            with suppress(KeyError, ValueError):
                times.append(datetime.fromisoformat(record[name]).replace(tzinfo=UTC))
    return max(times)


def _objection_to_post(item: Element, post_types: Sequence[str]) -> str | None:
    kind = wxr.field(item, "post_type")
    # Plugins keep orders and form entries as published items too, but give them no permalink.
    is_internal = f"post_type={kind}&" in (item.findtext("link") or "") and kind not in post_types
    if is_internal or not is_wanted(kind, post_types):
        return f"type_{re.sub(r'[^a-z0-9_-]', '', kind)[:20] or 'unknown'}"
    if wxr.field(item, "status") != "publish":
        return "not_published"
    if wxr.field(item, "post_password") or _FOR_SUBSCRIBERS.search(item.findtext(_CONTENT) or ""):
        return Drop.PROTECTED.value
    for meta in item.iterfind("{*}postmeta"):
        closing = _CLOSING_FIELDS.get(wxr.field(meta, "meta_key"))
        if closing and re.search(closing[1], wxr.field(meta, "meta_value")):
            return closing[0].value
    return None


def _objection_to_comment(comment: Element) -> str | None:
    if wxr.field(comment, "comment_approved") != "1":
        return "comment_not_approved"
    return None if _comment_type(comment) in _COMMENT_TYPES else "comment_of_other_type"


def _claim_id(taken: set[int | None], element: Element, name: str) -> str | None:
    """Add the element's id to `taken`. If it is there already, return the reason to skip."""
    identifier = number(wxr.field(element, name))
    if identifier in taken:
        return WITHOUT_ID
    taken.add(identifier)
    return None


def _post(item: Element, blog: ExportedBlog) -> Item:
    identifier, authors = int(wxr.field(item, "post_id")), _authors(item, blog)
    terms = [
        _named(term.text) | {"taxonomy": _TAXONOMIES[term.get("domain", "")]}
        for term in item.iterfind("category")
        if term.text and term.get("domain", "") in _TAXONOMIES
    ]
    ids = {
        kind: list(dict.fromkeys(term["id"] for term in terms if term["taxonomy"] == kind))
        for kind in ("category", "post_tag")
    }
    return {
        "id": identifier,
        "link": (item.findtext("link") or "").strip() or f"{blog.url}?p={identifier}",
        "type": wxr.field(item, "post_type"),
        "slug": wxr.field(item, "post_name"),
        **_times(item, "post_date", "date"),
        **_times(item, "post_modified", "modified"),
        "title": {"rendered": item.findtext("title") or ""},
        "content": {"rendered": to_markup(_with_footnotes(item), blog.patterns)},
        "author": [author["id"] for author in authors],
        "categories": ids["category"],
        "tags": ids["post_tag"],
        "_embedded": {"author": authors, "wp:term": [terms]},
    }


def _with_footnotes(item: Element) -> str:
    """A post's stored text. Its block of footnotes is empty, and a meta field has their texts."""
    text = item.findtext(_CONTENT) or ""
    notes = read_json(_meta(item, "footnotes").encode())
    entries = "".join(
        f"<li>{note.get('content') or ''}</li>"
        for note in (notes if isinstance(notes, list) else ())
        if isinstance(note, dict)
    )
    block = _FOOTNOTES.search(text) if entries else None
    if not block:
        return text
    listed = f'<ol class="wp-block-footnotes">{entries}</ol>'
    return text[: block.end()] + listed + text[block.end() :]


def _authors(item: Element, blog: ExportedBlog) -> list[Item]:
    """Plugins for co-authors keep a post's byline as terms, named by login or by display name.

    Where a post has such terms, its `creator` may be someone who only uploaded it.
    """
    terms = [(term.text or "").strip() for term in item.iterfind("category[@domain='author']")]
    logins = list(filter(None, terms)) or [wxr.field(item, "creator")]
    names = (_without_addresses(blog.authors.get(login) or login) for login in logins)
    return [_named(name) for name in dict.fromkeys(names) if name]


def _meta(item: Element, key: str) -> str:
    """The value of one of an item's custom fields."""
    fields = (meta for meta in item.iterfind("{*}postmeta") if wxr.field(meta, "meta_key") == key)
    return next((wxr.field(meta, "meta_value") for meta in fields), "")


def _comment(comment: Element, post_id: int) -> Item:
    return {
        "id": int(wxr.field(comment, "comment_id")),
        "post": post_id,
        "parent": number(wxr.field(comment, "comment_parent")) or 0,
        "type": _comment_type(comment),
        "author_name": _without_addresses(wxr.field(comment, "comment_author")),
        **_times(comment, "comment_date", "date"),
        "content": {"rendered": to_markup(wxr.field(comment, "comment_content"), {})},
    }


def _comment_type(comment: Element) -> str:
    return wxr.field(comment, "comment_type") or "comment"


def _times(element: Element, name: str, key: str) -> Item:
    return {key + zone: wxr.field(element, name + zone).replace(" ", "T") for zone in ("", "_gmt")}


def _named(name: str) -> Item:
    """The record of an author or a term."""
    return {"id": number_of_name(name), "name": name}


def _without_addresses(name: str) -> str:
    """`name` without e-mail and IP addresses, which logins and commenters' names often are."""
    return _ADDRESS.sub("", name).strip()
