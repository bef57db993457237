"""All that one response gives: its post, its opt-out, and its links to the rest of the post."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from detect.urls import Place, UrlKind, url_key
from extract.habits import NO_HABITS, Habits
from extract.lists.navigation import Slot, further_pages, is_themed, locate
from extract.markup.document import Document
from extract.model import Drop, Post
from extract.page import extract_document
from extract.rules import RuleSet
from flux.responses.capture import Capture
from flux.responses.opt_out import OptOut, TdmRule, read_opt_out

OF_A_POST = (UrlKind.POST, UrlKind.POST_PART, UrlKind.COMMENT_PAGE, UrlKind.ATTACHMENT)


@dataclass(frozen=True, slots=True)
class Extracted:
    post: Post  # with the opt-out applied
    opt_out: OptOut
    url: str  # of the page, without what only varies the view
    permalink: str
    slot: Slot | None  # None for the page at the permalink itself
    further: dict[Slot, str]
    themed: bool


def extract_response(
    capture: Capture,
    rules: RuleSet,
    place: Place | None = None,
    tdm_rules: Sequence[TdmRule] = (),
    post_types: Sequence[str] = (),
    habits: Habits = NO_HABITS,
) -> Extracted:
    """`place`, `tdm_rules` and `habits` are given where the blog is known."""
    document, post = _read_page(capture, rules, post_types, habits)
    is_canonical = url_key(post.canonical_url or "") == url_key(capture.url)  # as /art/print/
    url = place.url if place and place.kind in OF_A_POST and not is_canonical else capture.url
    permalink, slot = locate(url, document, post.post_id)
    opt_out = read_opt_out(capture, document, tdm_rules)
    post = _apply_opt_out(post, opt_out, slot)
    return Extracted(
        post, opt_out, url, permalink, slot, further_pages(document, permalink), is_themed(document)
    )


def post_of_response(capture: Capture, rules: RuleSet) -> Post:
    """The `post` of `extract_response`, without the search for further pages."""
    document, post = _read_page(capture, rules)
    opt_out = read_opt_out(capture, document)
    slot = locate(capture.url, document, post.post_id)[1] if opt_out.noindex else None
    return _apply_opt_out(post, opt_out, slot)


def _read_page(
    capture: Capture, rules: RuleSet, post_types: Sequence[str] = (), habits: Habits = NO_HABITS
) -> tuple[Document, Post]:
    document = Document(capture.body, capture.content_type)
    return document, extract_document(
        document,
        capture.url or None,
        status=capture.status,
        truncated=bool(capture.truncated),
        rules=rules,
        post_types=post_types,
        habits=habits,
    )


def _apply_opt_out(post: Post, opt_out: OptOut, slot: Slot | None) -> Post:
    # Plugins mark further pages noindex only to keep them from competing with the first.
    if opt_out.noindex and not slot and not post.drop:
        post = replace(post, drop=Drop.OPTED_OUT, drop_detail="the page says noindex")
    elif opt_out.noindex and not slot:  # so that no decision can keep it
        post = replace(post, rules={**post.rules, "opt_out": "noindex"})
    links = () if opt_out.nofollow else post.links
    return replace(post, links=links, tdm_reserved=opt_out.tdm_reserved, signals=opt_out.signals)
