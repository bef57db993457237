"""Posts, comments and names from the answers of WordPress's REST API."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from detect.post_types import is_custom_type
from extract.body.convert import convert_comment, convert_markup, plain_text
from extract.comments.kinds import kind_of_type
from extract.fields.titles import is_placeholder, key
from extract.markup.decode import decode
from extract.markup.text import printable_url
from extract.markup.tree import Oversized, Unreadable
from extract.model import Comment, Drop, Post
from extract.rules import RuleSet

Item = dict[str, Any]

CORE_POST_FIELDS = (
    "id,date,date_gmt,modified,modified_gmt,link,slug,title,content,author,categories,tags,type"
)
# Yoast SEO and All in One SEO add a post's robots directives to its record.
_SEO_FIELDS = ("yoast_head_json", "aioseo_head_json")
_JETPACK_NOINDEX = "jetpack_seo_noindex"  # in `meta`; also on WordPress.com
POST_FIELDS = ",".join(
    (CORE_POST_FIELDS, *(f"{name}.robots" for name in _SEO_FIELDS), f"meta.{_JETPACK_NOINDEX}")
)
COMMENT_FIELDS = "id,post,parent,author_name,date,date_gmt,content,type"
# A field of a post that holds ids, and the collection that has their names.
NAMED = {"author": "users", "categories": "categories", "tags": "tags"}

_JSON_START = re.compile(r'\[\s*(?:\{\s*"|\](?=\s*(?:<!--|$)))|\{\s*"')
_TAXONOMIES = {"category": "categories", "post_tag": "tags"}


@dataclass(frozen=True, slots=True)
class ApiPost:
    """A post whose author and terms are still numbers."""

    post: Post
    ids: dict[str, list[int]]  # by the fields in NAMED
    size: int  # of its markup


def read_json(content: bytes) -> Any:
    """The JSON in an answer, past PHP warnings before it and cache notes after it; or None."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        text = decode(content, "application/json; charset=utf-8")
    if (start := _JSON_START.search(text)) and "<html" not in text[: start.start()].lower():
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]
    return None


def read_items(content: bytes) -> list[Item] | None:
    """The records of a collection, or the one record of an answer. None if it holds neither."""
    value = read_json(content)
    items = value if isinstance(value, list) else [value]
    return (
        items if all(isinstance(item, dict) and number(item.get("id")) for item in items) else None
    )


def number(value: object) -> int | None:
    """An id, which plugins sometimes send as a string. WordPress writes 0 for none."""
    return int(str(value)) or None if re.fullmatch(r"[0-9]{1,18}", str(value)) else None


def named_ids(item: Item) -> dict[str, list[int]]:
    """The ids of a post's author, categories and tags."""
    values = {field: item.get(field) for field in NAMED}
    return {
        field: [n for n in map(number, value if isinstance(value, list) else [value]) if n]
        for field, value in values.items()
    }


def rendered(item: Item, field: str) -> str:
    value = item.get(field)
    value = value.get("rendered") if isinstance(value, dict) else value
    return value if isinstance(value, str) else ""


def is_protected(item: Item) -> bool:
    return isinstance(item.get("content"), dict) and bool(item["content"].get("protected"))


def robots_directives(item: Item) -> set[str] | None:
    """What an SEO plugin tells robots about a post; None if its record does not say."""
    if isinstance(meta := item.get("meta"), dict) and meta.get(_JETPACK_NOINDEX):
        return {"noindex"}
    heads = (item.get(name) for name in _SEO_FIELDS)
    stated = [head["robots"] for head in heads if isinstance(head, dict) and "robots" in head]
    values = [list(each.values()) if isinstance(each, dict) else each for each in stated]
    return set(re.findall(r"[\w:-]+", str(values).lower())) if stated else None


def read_post(item: Item, rules: RuleSet | None = None) -> ApiPost:
    link, markup = printable_url(rendered(item, "link")) or None, rendered(item, "content")
    post = Post(
        url=link,
        canonical_url=link,
        post_id=number(item["id"]),
        post_type=name if is_custom_type(name := rendered(item, "type")) else "post",
        date=_local_time(item, "date"),
        modified=_local_time(item, "modified"),
        drop=Drop.PROTECTED if is_protected(item) else None,
    )
    try:
        body, links, reason, reblog_of = convert_markup(markup, link, rules)
        post = replace(post, title=_title(item), body=body, links=links, reblog_of=reblog_of)
        if reason and not post.drop:
            post = replace(post, drop=reason[0], drop_detail=reason[1])
    except Unreadable as error:
        drop = Drop.OVERSIZED if isinstance(error, Oversized) else Drop.UNREADABLE
        post = replace(post, drop=drop, drop_detail=str(error))
    if "noindex" in (robots_directives(item) or ()):
        post = replace(post, drop=Drop.OPTED_OUT, drop_detail="its record says noindex")
    given = {
        field: "api" for field in ("title", "date", "modified", "body") if getattr(post, field)
    }
    return ApiPost(
        replace(post, rules=given), named_ids(item), len(markup.encode(errors="replace"))
    )


def read_comment(item: Item) -> Comment:
    """Raises `Unreadable` if its markup is beyond the parser's limits."""
    return Comment(
        id=number(item["id"]),
        parent=number(item.get("parent")),
        type=kind_of_type(rendered(item, "type")),
        author=plain_text(rendered(item, "author_name")) or None,
        date=_local_time(item, "date"),
        body=convert_comment(rendered(item, "content")),
    )


def read_name(item: Item) -> str:
    """The name of a user, a term or the blog."""
    return plain_text(rendered(item, "name"))


def embedded_names(item: Item) -> Iterator[tuple[str, int, str]]:
    """Collection, id and name of what `_embed` added to a post."""
    embedded = item.get("_embedded")
    if not isinstance(embedded, dict):
        return
    groups = [embedded.get("author"), *(embedded.get("wp:term") or ())]
    for position, group in enumerate(groups):
        for entry in group if isinstance(group, list) else ():
            if isinstance(entry, dict) and (identifier := number(entry.get("id"))):
                collection = _TAXONOMIES.get(str(entry.get("taxonomy"))) if position else "users"
                if collection:
                    yield collection, identifier, read_name(entry)


def _title(item: Item) -> str | None:
    """A theme's "Untitled" gets into the API too, but only an author's gets into the slug."""
    title, slug = plain_text(rendered(item, "title")), unquote(rendered(item, "slug"))
    if slug and is_placeholder(title) and _letters(title) not in _letters(slug):
        return None
    return title or None


def _letters(text: str) -> str:
    """Without accents, as in a slug."""
    return key(normalize("NFD", text.replace("ł", "l").replace("ı", "i")))


def _local_time(item: Item, field: str) -> str | None:
    """The API gives local time and UTC, both without an offset; their difference is the offset."""
    try:
        local = datetime.fromisoformat(item[field])
    except (KeyError, TypeError, ValueError):
        return None
    with suppress(KeyError, TypeError, ValueError):
        offset = local - datetime.fromisoformat(item[f"{field}_gmt"])
        if abs(offset) <= timedelta(hours=14) and not offset % timedelta(minutes=15):
            local = local.replace(tzinfo=timezone(offset))
    return local.isoformat(timespec="seconds")


def number_of_name(name: str) -> int:
    """An id for an author or a term of an export, which has none. It lies far above the API's."""
    return 2**48 + int.from_bytes(hashlib.blake2b(name.encode(), digest_size=6).digest())


def has_co_authors(index: object) -> bool:
    """Whether the API's root names a plugin that gives posts other authors than the API does."""
    namespaces = str(index.get("namespaces")) if isinstance(index, dict) else ""
    return any(name in namespaces for name in ("coauthors/v1", "publishpress-authors/v1"))
