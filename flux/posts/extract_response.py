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

POST_URL_KINDS = (UrlKind.POST, UrlKind.POST_PART, UrlKind.COMMENT_PAGE, UrlKind.ATTACHMENT)


@dataclass(frozen=True, slots=True)
class Extracted:
    """The post on a page, and what is needed to join the page to the post's other pages."""

    post: Post  # with the opt-out applied
    opt_out: OptOut
    url: str  # of the page, without what only varies the view
    permalink: str
    slot: Slot | None  # None for the page at the permalink itself
    further: dict[Slot, str]  # the URLs of the post's other parts and comment pages
    themed: bool  # the page has the marks of a WordPress theme


def extract_response(
    capture: Capture,
    rules: RuleSet,
    place: Place | None = None,
    tdm_rules: Sequence[TdmRule] = (),
    post_types: Sequence[str] = (),
    habits: Habits = NO_HABITS,
    *,
    only_posts: bool = False,
) -> Extracted:
    """Extract one page. `place`, `tdm_rules` and `habits` are given where its blog is known.

    With `only_posts`, a page that is no post gives just its verdict.
    """
    document, post = _read_page(capture, rules, post_types, habits, only_posts)
    # /art/print/ looks like the print view of /art/, but is a post if it says so itself.
    is_canonical = url_key(post.canonical_url or "") == url_key(capture.url)
    url = place.url if place and place.kind in POST_URL_KINDS and not is_canonical else capture.url
    permalink, slot = locate(url, document, post.post_id)
    opt_out = read_opt_out(capture, document, tdm_rules)
    post = _apply_opt_out(post, opt_out, slot)
    is_unwanted = only_posts and post.drop == Drop.NOT_A_POST
    further = {} if is_unwanted else further_pages(document, permalink)
    return Extracted(post, opt_out, url, permalink, slot, further, is_themed(document))


def post_of_response(capture: Capture, rules: RuleSet) -> Post:
    """The `post` of `extract_response`, without the search for further pages."""
    document, post = _read_page(capture, rules)
    opt_out = read_opt_out(capture, document)
    slot = None
    if opt_out.noindex:  # only then does the slot matter
        _, slot = locate(capture.url, document, post.post_id)
    return _apply_opt_out(post, opt_out, slot)


def _read_page(
    capture: Capture,
    rules: RuleSet,
    post_types: Sequence[str] = (),
    habits: Habits = NO_HABITS,
    only_posts: bool = False,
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
        only_posts=only_posts,
    )


def _apply_opt_out(post: Post, opt_out: OptOut, slot: Slot | None) -> Post:
    # Plugins mark further pages noindex only to keep them from competing with the first.
    if opt_out.noindex and not slot:
        if post.drop:  # a curator can overrule that verdict, but must not overrule the opt-out
            post = replace(post, rules={**post.rules, "opt_out": "noindex"})
        else:
            post = replace(post, drop=Drop.OPTED_OUT, drop_detail="the page says noindex")
    links = () if opt_out.nofollow else post.links
    return replace(post, links=links, tdm_reserved=opt_out.tdm_reserved, signals=opt_out.signals)
