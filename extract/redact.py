"""Taking posts and comments out of the responses that hold many: API answers, feeds and pages."""

import codecs
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from urllib.parse import quote, unquote

from lxml import etree

from detect.address import split
from detect.api import parse_api_url
from detect.urls import UrlKind, classify, url_key
from extract.body.convert import absolute, plain_text
from extract.comment_keys import hashed_key
from extract.lists.navigation import ENTRIES, entry_links, page_kind
from extract.lists.rest import Item, number, read_items
from extract.lists.syndication import entry_url, parse_xml
from extract.markup.document import Document
from extract.markup.tree import Element
from extract.model import Comment, Post
from extract.redact_comments import blank_comments, comment_number, widget_items
from extract.redact_quotations import cut_quotations, may_quote, quotes_one_of
from extract.redact_teasers import blank_teasers
from extract.rules import load_rules

# What stays of an API record: enough for a list to keep its length, and for an update to know it.
_STUB = ("id", "post", "link", "date_gmt", "modified_gmt")
_MOST_MARKS = 100  # with more, a search for each costs as much as parsing
# The ends of a removal's URL besides #comment-NUMBER: a comment's hashed key, and its opening.
_HASHED_KEY = re.compile(r"#comment-(n[0-9a-f]+)$")
_OPENING = re.compile(r"#opening-([0-9a-f]+)$")


def is_comment_removal(url: str) -> bool:
    return bool(comment_number(url) or _HASHED_KEY.search(url))


def is_post_removal(url: str) -> bool:
    return not (is_comment_removal(url) or _OPENING.search(url))


@dataclass(frozen=True)
class Removed:
    """Posts and comments of one blog."""

    keys: frozenset[str] = frozenset()
    ids: frozenset[int] = frozenset()
    comments: frozenset[int] = frozenset()
    # The comments without a number: the URL key or the id of each one's post, and its own key.
    unnumbered: frozenset[tuple[str | int, str]] = frozenset()
    openings: frozenset[str] = frozenset()  # of removed comments: see `redact_quotations`
    threads: frozenset[str | int] = frozenset()  # the posts that have lost a comment
    rules: tuple[str, ...] = ()  # the user's extraction rules, which may be what finds comments

    @classmethod
    def of(cls, removals: Mapping[str, int | None], rules: Iterable[str] = ()) -> Self:
        """From URLs, each with the id of its post."""
        posts = {url: post for url, post in removals.items() if is_post_removal(url)}
        comments = [
            (name, _HASHED_KEY.search(url))
            for url in filter(is_comment_removal, removals)
            for name in (url_key(url), removals[url])
            if name
        ]
        return cls(
            frozenset(map(url_key, posts)),
            frozenset(filter(None, posts.values())),
            frozenset(filter(None, map(comment_number, removals))),
            frozenset((name, key[1]) for name, key in comments if key),
            frozenset(found[1] for found in map(_OPENING.search, removals) if found),
            frozenset(name for name, _ in comments),
            tuple(rules),
        )

    def has_comment(self, post: Post, comment: Comment) -> bool:
        if comment.id in self.comments:
            return True
        if not self.unnumbered:
            return False
        keys = self.unnumbered_on(post.url or "", post.post_id)
        return bool(keys) and hashed_key(comment) in keys

    def unnumbered_on(self, url: str, post_id: int | None = None) -> set[str]:
        """The keys of the removed comments without a number on the post that has this page."""
        if not self.unnumbered:
            return set()
        permalink = classify(url, split(url).folder(0)).post_url or url
        names = {url_key(url), url_key(permalink), post_id}
        return {key for name, key in self.unnumbered if name in names}

    def is_link_to_comment(self, link: str) -> bool:
        """Whether a link leads to a removed comment, or to a comment on a removed post."""
        return comment_number(link) is not None and self.is_target_of(link)

    def has_url(self, url: str) -> bool:
        """Whether this is the address of one of the posts, or of its parts, comments or feed."""
        if not self.keys:
            return False
        address = split(url)
        permalink = classify(url, address.folder(0)).post_url or url
        by_id = number(address.parameters.get("p")) in self.ids
        return by_id or not self.keys.isdisjoint({url_key(url), url_key(permalink)})

    def is_target_of(self, link: str) -> bool:
        return comment_number(link) in self.comments or self.has_url(link)

    def may_be_in(self, url: str, record: bytes) -> bool:
        """False only if `redact` would leave this response alone. `record` includes its URL."""
        if ("wp/v2" in url or "rest_route" in url) and parse_api_url(url):
            return bool(self._in_records.search(record))
        is_wide = b"<\0" in record[:4096]  # UTF-16
        if is_wide or self.unnumbered or len(self._marks) > _MOST_MARKS or self.is_named_in(record):
            return True
        return bool(self.openings) and may_quote(record, self.openings)

    def is_named_in(self, markup: bytes) -> bool:
        return any(text in markup and mark.search(markup) for text, mark in self._marks)

    @cached_property
    def _in_records(self) -> re.Pattern[bytes]:
        numbers = "|".join(map(str, self.ids | self.comments)) or "(?!)"
        return re.compile(rf'"(?:id|post)"\s*:\s*"?(?:{numbers})(?!\d)'.encode())

    @cached_property
    def _marks(self) -> list[tuple[bytes, re.Pattern[bytes]]]:
        """Patterns, each after a text that it needs and that is quicker to look for."""
        names = {spelling for key in self.keys for spelling in _spellings(key)}
        names |= {f"{start}{n}" for n in self.ids for start in ("post-", "postid-", "p=")}
        marks = [(name, rf"{name}(?![\w-])") for name in names]
        marks += [(f"{n}", rf"om(?:m\w*\W?(?:id\W)?|=){n}(?!\d)") for n in self.comments]
        return [(text.encode(), re.compile(mark.encode())) for text, mark in marks]


def _spellings(key: str) -> set[str]:
    """The longest name at the end of a post's URL, percent-encoded or not."""
    name = max(re.split(r"[^\w-]", unquote(re.split("[/?&]", key)[-1])), key=len)
    lower = re.sub("%..", lambda escape: escape[0].lower(), quote(name))
    return {name, quote(name), lower}


def redact(url: str, content: bytes, content_type: str, removed: Removed) -> bytes | None:
    """`content` without the removed posts and comments; None if it is all theirs."""
    if not any((removed.keys, removed.ids, removed.comments, removed.unnumbered, removed.openings)):
        return content
    if parse_api_url(url):
        return _redact_records(content, removed)
    if removed.has_url(url):
        return None
    if "html" not in content_type and (document := parse_xml(content)):
        items = document[0].iter("{*}item", "{*}entry")
        unwanted = [item for item in items if _is_removed_entry(item, removed)]
        _detach(unwanted)
        return etree.tostring(document[0], encoding="utf-8") if unwanted else content
    return _redact_page(url, content, content_type, removed)


def _is_removed_entry(item: Element, removed: Removed) -> bool:
    if any(map(removed.is_target_of, _addresses(item))):
        return True
    # A comment whose page shows no number has one in the feed of comments.
    if not (comment_number(entry_url(item)) and removed.unnumbered_on(entry_url(item))):
        return False
    texts = (plain_text(child.text or "") for child in item)
    return any(quotes_one_of(text, removed.openings) for text in texts)


def _addresses(item: Element) -> tuple[str, str]:
    """An entry's link, and its `?p=` address, which outlasts a change of the permalink."""
    return entry_url(item), item.findtext("{*}guid") or item.findtext("{*}id") or ""


def _redact_records(content: bytes, removed: Removed) -> bytes | None:
    if (items := read_items(content)) is None:
        return None if b'"rendered"' in content else content  # cut short, so it cannot be told
    kept = [_redact_record(item, removed) for item in items]
    return content if kept == items else json.dumps(kept).encode()


def _redact_record(item: Item, removed: Removed) -> Item:
    is_comment = "post" in item or "author_name" in item
    if "content" in item and (
        number(item["id"]) in (removed.comments if is_comment else removed.ids)
        or number(item.get("post")) in removed.ids
    ):
        return {name: item[name] for name in _STUB if name in item}
    embedded = item.get("_embedded")
    if isinstance(embedded, dict) and "replies" in embedded and removed.comments:  # not read here
        return item | {"_embedded": {k: v for k, v in embedded.items() if k != "replies"}}
    return item


def _redact_page(url: str, content: bytes, content_type: str, removed: Removed) -> bytes | None:
    document = Document(content, content_type)
    page, classes = document.root, set(document.classes)
    if any(f"postid-{identifier}" in classes for identifier in removed.ids):
        return None
    if document.error:  # no post is read from it, and it cannot be rewritten
        return None if removed.is_named_in(content) else content
    entries = ENTRIES(page)
    unwanted = [entry for entry in entries if _is_removed(entry, url, removed)]
    if classify(url, split(url).folder(0)).post_url and not classes & {"blog", "home", "archive"}:
        # Another post's page: it may quote the removed one in a nested entry, but is not it.
        unwanted = [e for e in unwanted if "wp-block-post" in e.get("class", "").split()]
    elif not entries:  # an unknown theme: the text could be anywhere
        targets = (absolute(link.get("href", ""), url) for link in page.iter("a"))
        if any(removed.has_url(target) for target in targets if target):
            unwanted = page.findall("body/*")
    unwanted += widget_items(page, lambda href: removed.is_target_of(absolute(href, url) or ""))
    rules = load_rules(removed.rules)
    keys = removed.unnumbered_on(url, page_kind(document)[1])
    blanked = blank_comments(document, url, rules, removed.comments, keys)
    _detach(unwanted)
    quoted = cut_quotations(
        page,
        url,
        rules,
        removed.openings,
        lambda href: "#" in href and removed.is_link_to_comment(absolute(href, url) or ""),
    )
    teased = bool(removed.keys) and blank_teasers(
        page,
        url,
        rules,
        lambda href: removed.has_url(absolute(href, url) or url),
        lambda href: _leads_to_posts(absolute(href, url) or url),
    )
    if not (unwanted or blanked or quoted or teased):
        return content
    return codecs.BOM_UTF8 + etree.tostring(page, encoding="utf-8", method="html")


def _leads_to_posts(link: str) -> bool:
    kind = classify(link, split(link).folder(0)).kind
    return kind in (UrlKind.POST, UrlKind.POST_PART, UrlKind.COMMENT_PAGE, UrlKind.LISTING)


def _is_removed(entry: Element, url: str, removed: Removed) -> bool:
    names = {entry.get("id"), *entry.get("class", "").split()}
    by_id = any(f"post-{identifier}" in names for identifier in removed.ids)
    return by_id or any(map(removed.has_url, entry_links(entry, url)))


def _detach(unwanted: list[Element]) -> None:
    for element in unwanted:
        if (parent := element.getparent()) is not None:
            parent.remove(element)
