"""The one converter from body markup to a body, for pages and for the REST API alike."""

from collections.abc import Iterable, Sequence, Set
from html import unescape
from typing import NamedTuple
from urllib.parse import urljoin

from extract.body.density import prose_length
from extract.body.forms import form_parts, unclosed_path
from extract.body.notation import list_tooltip_notes
from extract.body.reblogs import find_reblog
from extract.body.walk import Walk
from extract.body.withheld import Notices
from extract.markup.element_index import Index
from extract.markup.scope import is_foreign_name
from extract.markup.text import one_line
from extract.markup.tree import Element, parse_fragment
from extract.model import Body, Drop, Reason, paragraphs
from extract.rules import RuleSet, load_rules

_BULK = 1000  # characters of running text, more than any share box or author box has
_MOST_SPARED = 8


class Converted(NamedTuple):
    body: Body
    links: tuple[str, ...]  # absolute http(s) targets, each once, in reading order
    reason: Reason | None = None  # why this is not a post's own, whole text
    reblog_of: str | None = None


def convert_markup(
    markup: str, base_url: str | None = None, rules: RuleSet | None = None
) -> Converted:
    """Convert a fragment of HTML, without its clutter. Raises `extract.markup.tree.Oversized`."""
    root = parse_fragment(markup)
    if "easy-footnote" in markup:
        list_tooltip_notes(root)
    index = Index(root) if rules or "class" in markup or " id=" in markup else None
    return convert([root], index, rules or load_rules(), base_url)


def convert_comment(markup: str) -> Body:
    """The body of a comment. Raises `extract.markup.tree.Oversized`."""
    return Walk(load_rules(), is_comment=True).body(parse_fragment(markup))


def convert(
    parts: Sequence[Element],
    index: Index | None,
    rules: RuleSet,
    base_url: str | None,
    omit: Set[Element] = frozenset(),
) -> Converted:
    """The body that `parts` show, without `omit` and clutter. `index` is that of their page."""
    notices = Notices.within(parts, index, rules)
    reblog = find_reblog(parts, index) if index else None
    omit = {*omit, *notices.placeholder, *(reblog.foreign if reblog else ())}
    if index:
        omit.update(element for rule in rules["clutter"] for element in index.elements(rule))
    spared: set[Element] = set()
    while True:
        walk = Walk(rules, omit, spared, gaps=notices.paywall, own=reblog.own if reblog else ())
        body = walk.body(*parts)
        # A name such as `has-share-buttons` can also be that of the box around the whole text.
        bulk = {box for box in walk.clutter if _is_bulk(box, walk.blocks.written)}
        for box in walk.clutter:
            if path := unclosed_path(box):
                bulk.update(path[1:])
                omit.update(form_parts(path))
        if not bulk or len(spared) > _MOST_SPARED:
            break
        spared |= bulk
    links, reason = _absolute_links(walk.blocks.links, base_url), notices.reason(body)
    if not reblog:
        return Converted(body, links, reason)
    reason = reason if body else (Drop.REBLOG, "no words of its own")
    return Converted(body, links, reason, absolute(reblog.href, base_url) if reblog.href else None)


def _is_bulk(box: Element, written: int) -> bool:
    if "comment" in (names := f"{box.get('class')} {box.get('id')}") or is_foreign_name(names):
        return False
    return prose_length(box) > max(_BULK, 2 * written)


def plain_text(markup: str) -> str:
    """The text of a title or name, on one line. Raises `extract.markup.tree.Oversized`."""
    if "<" not in markup:
        return one_line(unescape(markup))
    return line_of(parse_fragment(markup))


def line_of(element: Element) -> str:
    """The text that `element` shows, on one line."""
    while len(element) == 1 and element[0].tag in ("a", "span", "b") and _has_only(element):
        element = element[0]
    if not len(element):
        return one_line(element.text or "")
    return " ".join(" ".join(paragraphs(Walk().body(element))).split())


def _has_only(element: Element) -> bool:
    """Whether all that `element` shows is its first child, as with a linked name."""
    child = element[0]
    return not f"{element.text or ''}{child.tail or ''}".strip() and child.get("style") is None


def absolute(href: str, base_url: str | None) -> str | None:
    """The web address that `href` leads to, if it leads to one."""
    href = href.strip()
    if not (href.isascii() and href.isprintable()):
        href = one_line(href.replace("\n", "").replace("\r", "").replace("\t", ""))
    if not href.startswith(("http://", "https://")):
        try:
            href = urljoin(base_url or "", href)
        except ValueError:
            return None
    return href.replace(" ", "%20") if href.startswith(("http://", "https://")) else None


def _absolute_links(hrefs: Iterable[str], base_url: str | None) -> tuple[str, ...]:
    """The targets of links that leave the page."""
    leaving = (href for href in hrefs if href[:1] != "#" and "/cdn-cgi/l/email-" not in href)
    return tuple(dict.fromkeys(filter(None, (absolute(href, base_url) for href in leaving))))
