"""From a parsed page to a post."""

import logging
from collections.abc import Collection, Set
from typing import Any

from detect.post_types import is_wanted
from extract.comments.count import find_stated_count
from extract.comments.read import read_comments
from extract.comments.thread import Thread
from extract.fields import kinds, post_urls
from extract.fields.authors import find_authors
from extract.fields.evidence import Evidence, FieldValue
from extract.fields.last_resort import LAST_RESORT, last_resort
from extract.fields.locate import GENERIC, Located, locate_body
from extract.fields.names import split_names
from extract.fields.post_date import find_date, find_modified
from extract.fields.source import Source
from extract.fields.taxonomy import find_terms
from extract.fields.titles import find_blog_title, find_title
from extract.fields.trim import read_body
from extract.habits import NO_HABITS, Habits
from extract.markup.document import Document, NotMarkup
from extract.markup.scope import Scope
from extract.markup.tree import Element, Oversized, Unreadable
from extract.model import Drop, Post, Reason
from extract.rules import TITLE, RuleSet, load_rules

_log = logging.getLogger(__name__)


def extract_document(
    document: Document,
    url: str | None,
    *,
    status: int = 200,
    truncated: bool = False,
    rules: RuleSet | None = None,
    post_types: Collection[str] = (),
    habits: Habits = NO_HABITS,
    only_posts: bool = False,
) -> Post:
    """The post on a page, or a record whose `drop` says why there is none. Never raises.

    `post_types` are the custom types that count as posts too. With `only_posts`, a listing or
    another page that is no post gives its `drop` and none of its content.
    """
    try:
        source = Source(document, url, rules or load_rules(), habits)
        return _read(source, status, truncated, post_types, only_posts)
    except NotMarkup as error:
        return Post(url=url, drop=Drop.NOT_A_POST, drop_detail=str(error))
    except Oversized as error:
        return Post(url=url, drop=Drop.OVERSIZED, drop_detail=str(error))
    except Unreadable as error:
        drop, detail = kinds.by_status(status) or (Drop.UNREADABLE, str(error))
        return Post(url=url, drop=drop, drop_detail=detail)
    except Exception as error:  # one page must not end a run over millions
        _log.exception("cannot extract %s", url)
        return Post(url=url, drop=Drop.UNREADABLE, drop_detail=f"internal error: {error!r}")


class _Record:
    """The fields of a post so far, and the rule that gave each."""

    def __init__(self, **fields: Any) -> None:
        self.fields = fields
        self.rules: dict[str, str] = {}
        self.doubts: list[str] = []

    def note(self, field: str, found: FieldValue | tuple[Any, str] | None) -> Any:
        if found and found[0] is not None:
            self.fields[field], self.rules[field] = found[:2]
        if isinstance(found, FieldValue) and found.is_doubted:
            self.doubts.append(field)
        return self.fields.get(field)

    def post(self, reason: Reason | None) -> Post:
        drop, detail = reason or (None, None)
        doubts = tuple(sorted(self.doubts))
        return Post(**self.fields, rules=self.rules, doubts=doubts, drop=drop, drop_detail=detail)


def _read(
    source: Source, status: int, truncated: bool, post_types: Collection[str], only_posts: bool
) -> Post:
    record = _Record(url=source.url, blog=source.blog, declared_language=source.language)
    record.note("blog_title", find_blog_title(source))
    if reason := kinds.refusal(source, status):
        return record.post(reason)
    reason = kinds.other_content(source)
    if post_type := kinds.custom_type(source.classes):
        record.fields["post_type"] = post_type
        reason = None if is_wanted(post_type, post_types) else reason
    if reason and only_posts:
        return record.post(reason)
    thread = Thread(source)
    located = locate_body(source, thread.everything)
    parts = located.parts if located else []
    evidence = _evidence(source, located, thread.everything)
    _read_metadata(evidence, record)
    record.fields["comments"], is_doubted = read_comments(source, thread, record.fields.get("date"))
    if is_doubted:
        record.doubts.append("comments")
    if kinds.is_protected(source, parts):
        return record.post(reason or (Drop.PROTECTED, "password form"))
    if kinds.is_cut_short(source, {*parts, *thread.everything}, flagged=truncated):
        reason = reason or (Drop.TRUNCATED, "the page ends early")
    withheld = _read_text(evidence, located, thread.everything, record)
    reason = reason or withheld
    if record.rules.get("body") in (GENERIC, LAST_RESORT):
        record.doubts.append("text")
    if not (
        reason or record.fields.get("body") or source.post_id or (located and not located.is_guess)
    ):
        reason = Drop.NOT_A_POST, "no text"
    return record.post(reason)


def _evidence(source: Source, located: Located | None, comments: Set[Element]) -> Evidence:
    centres = [*located.parts, located.centre] if located else source.wrappers
    centre = next((element for element in centres if element is not None), source.root)
    wide = not (located and located.parts) or located.is_wide or centre in source.wrappers
    return Evidence(source, Scope(centre, source.post_id, comments), wide=wide)


def _read_text(
    evidence: Evidence, located: Located | None, comments: Set[Element], record: _Record
) -> Reason | None:
    """Returns why the page does not show the post's own text, if it does not."""
    if located:
        title, date = record.fields.get("title"), record.fields.get("date")
        body, links, reason, reblog_of = read_body(evidence, located, comments, title, date)
        record.note("body", (body, located.rule))
        record.fields |= {"links": links, "reblog_of": reblog_of}
        # A post can be just a picture, or empty.
        if body or reason or not located.is_guess or evidence.source.stated_id:
            return reason
    if body := last_resort(evidence.source, comments):
        record.note("body", (body, LAST_RESORT))
    return None


def _read_metadata(evidence: Evidence, record: _Record) -> None:
    source, scope = evidence.source, evidence.scope
    canonical = post_urls.canonical_url(source)
    record.fields |= {
        "post_id": source.post_id,
        "canonical_url": canonical,
        "trackback_url": post_urls.trackback_url(source),
        "licence": post_urls.licence_url(source, scope),
    }
    heading = find_title(evidence, record.fields.get("blog_title"))
    title = record.note(
        "title", heading and FieldValue(heading.text, heading.rule, heading.is_doubted)
    )
    if heading and heading.element is not None:
        scope.add_title(heading.element)
        source.index.mark(TITLE, heading.element)
        evidence.wide = evidence.wide or scope.is_in_body(heading.element)
    credit = find_authors(evidence, record.fields.get("blog_title"))
    if credit and credit.value:
        record.fields["authors"] = tuple(n for name in credit.value for n in split_names(name))
        credit = credit._replace(value=", ".join(credit.value))
    record.note("author", credit)
    permalinks = [url for url in (canonical, source.url) if url]
    modified = find_modified(evidence)
    record.note("date", find_date(evidence, permalinks, modified and modified.value))
    record.note("modified", modified)
    record.note("categories", find_terms(evidence, "categories"))
    record.note("tags", find_terms(evidence, "tags"))
    record.note("comments_stated", find_stated_count(evidence, title))
